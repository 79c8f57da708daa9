//! WebKitGTK's switches. Its processes read them from the environment, which no other child must inherit.

use std::process::Command;

/// Left alone, the script engine keeps about 100 MB of garbage and optimised code, which this page's short scripts
/// never repay. The last one collects after every 8 MB that is allocated: any less costs frames.
const THRIFT: [(&str, &str); 3] =
    [("JSC_forceMiniVMMode", "true"), ("JSC_useDFGJIT", "false"), ("JSC_gcMaxHeapSize", "8388608")];

/// Names the variables that were set here, so that they are told from the user's after a restart too.
const OURS: &str = "BELAY_WEBKIT_SWITCHES";

/// Turns on `switches`, and saves memory. A variable that the user has set stays. Call it before any thread is started.
pub fn configure<'a>(switches: impl Iterator<Item = &'a str>) {
    if !cfg!(target_os = "linux") {
        return;
    }
    let wanted = switches.map(|name| (name, "1")).chain(THRIFT);
    let unset: Vec<_> = wanted.filter(|(name, _)| std::env::var_os(name).is_none()).collect();
    let ours = unset.iter().fold(std::env::var(OURS).unwrap_or_default(), |names, (name, _)| names + " " + name);
    for (name, value) in unset.into_iter().chain([(OURS, ours.as_str())]) {
        #[expect(unsafe_code, reason = "WebKit has no other way to take them")]
        // SAFETY: there is no other thread yet.
        unsafe {
            std::env::set_var(name, value);
        }
    }
}

/// The user's browser or editor may be built on WebKit too, and so may what the agent runs.
pub fn keep_from(command: &mut Command) -> &mut Command {
    for name in std::env::var(OURS).unwrap_or_default().split_whitespace() {
        command.env_remove(name);
    }
    command.env_remove(OURS)
}
