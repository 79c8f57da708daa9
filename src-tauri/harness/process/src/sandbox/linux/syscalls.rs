//! The system calls that would reach past the namespaces. They fail as if the kernel lacked them.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

/// On x86-64, each call has a second number with this bit set.
const X32: i64 = 0x4000_0000;

/// The filter, as `--seccomp` reads it.
pub(super) fn filter() -> io::Result<&'static [u8]> {
    static FILTER: LazyLock<Result<Vec<u8>, BackendError>> =
        LazyLock::new(|| Ok(program()?.iter().flat_map(encode).collect()));
    FILTER.as_deref().map_err(|error| io::Error::other(error.to_string()))
}

fn program() -> Result<BpfProgram, BackendError> {
    let first_argument = |test, value| {
        SeccompRule::new(vec![SeccompCondition::new(0, SeccompCmpArgLen::Dword, test, value)?]).map(|rule| vec![rule])
    };
    // In a user namespace of its own, a command could shed the mounts that pin folders.
    let new_user = first_argument(SeccompCmpOp::MaskedEq(libc::CLONE_NEWUSER as u64), libc::CLONE_NEWUSER as u64)?;
    let refused = [
        (libc::SYS_clone, new_user.clone()),
        (libc::SYS_unshare, new_user),
        // A virtual machine's line to its host belongs to no network namespace.
        (libc::SYS_socket, first_argument(SeccompCmpOp::Eq, libc::AF_VSOCK as u64)?),
        // These do the same in ways that a filter cannot read. Callers fall back on the calls above.
        (libc::SYS_clone3, vec![]),
        (libc::SYS_io_uring_setup, vec![]),
        // The kernel's keyrings hold the user's credentials.
        (libc::SYS_add_key, vec![]),
        (libc::SYS_keyctl, vec![]),
        (libc::SYS_request_key, vec![]),
    ];
    let rules: BTreeMap<_, _> =
        refused.into_iter().flat_map(|(call, rules)| [(call, rules.clone()), (call | X32, rules)]).collect();
    let missing = SeccompAction::Errno(libc::ENOSYS as u32);
    SeccompFilter::new(rules, SeccompAction::Allow, missing, std::env::consts::ARCH.try_into()?)?.try_into()
}

fn encode(step: &sock_filter) -> Vec<u8> {
    [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
}
