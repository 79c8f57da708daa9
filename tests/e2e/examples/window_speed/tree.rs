//! What the app's whole process tree uses. The display, the driver and the model are not part of it.

use std::fs::{read_dir, read_to_string};
use std::time::Duration;

use e2e::{running, wait_until};

/// As the kernel shortens their names.
const PROGRAMS: [&str; 5] = ["belay-desktop", "empty", "belay", "WebKitWebProces", "WebKitNetworkPr"];

fn processes() -> impl Iterator<Item = u32> {
    PROGRAMS.into_iter().flat_map(running)
}

/// Proportional set size, in MiB.
pub fn memory() -> f64 {
    let kibibytes = |id| {
        let rollup = read_to_string(format!("/proc/{id}/smaps_rollup")).ok()?;
        rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.split_whitespace().next()?.parse::<f64>().ok())
    };
    processes().filter_map(kibibytes).sum::<f64>() / 1024.0
}

/// The share of one core that is used over `period`, in percent.
pub fn cpu_percent(period: Duration) -> f64 {
    let nanoseconds = || -> f64 {
        let threads = processes().filter_map(|id| read_dir(format!("/proc/{id}/task")).ok()).flatten().flatten();
        let stats = threads.filter_map(|thread| read_to_string(thread.path().join("schedstat")).ok());
        stats.filter_map(|stat| stat.split(' ').next()?.parse::<f64>().ok()).sum()
    };
    // In steps, since a thread that ends takes its count along.
    let mut last = nanoseconds();
    let steps = (0..period.as_secs()).map(|_| {
        std::thread::sleep(Duration::from_secs(1));
        let before = std::mem::replace(&mut last, nanoseconds());
        (last - before).max(0.0)
    });
    100.0 * steps.sum::<f64>() / period.as_nanos() as f64
}

pub fn end() {
    running("belay-desktop").into_iter().chain(running("empty")).for_each(e2e::kill);
    wait_until("the app's processes to end", || processes().next().is_none());
}
