//! How much of a folder's git-ignored files is covered, so that a data set cannot use up the project's limit.

use std::io;

use crate::{
    Limits,
    platform::{Node, Stat},
};

/// The size up to which the ignored files among `found` are covered: the smallest, for as long as they fit.
///
/// Files of one size are all in or all out, so the answer depends on no order and on no earlier scan.
pub fn largest_covered(
    found: &[(String, io::Result<Stat>)],
    limits: &Limits,
    is_ignored: impl Fn(&str) -> bool,
) -> u64 {
    let small = found.iter().filter_map(|(name, stat)| {
        let stat = stat.as_ref().ok().filter(|stat| stat.node == Node::File)?;
        (stat.size <= limits.ignored_file_bytes).then_some((name, stat.size))
    });
    // Nearly every folder fits whole, and then no pattern has to be matched.
    if small.clone().map(|(_, size)| size).sum::<u64>() <= limits.ignored_bytes_per_folder {
        return limits.ignored_file_bytes;
    }
    let mut sizes: Vec<_> = small.filter(|(name, _)| is_ignored(name)).map(|(_, size)| size).collect();
    sizes.sort_unstable();
    let mut total = 0;
    let first_left_out = sizes.into_iter().find(|size| {
        total += size;
        total > limits.ignored_bytes_per_folder
    });
    first_left_out.map_or(limits.ignored_file_bytes, |size| size - 1)
}
