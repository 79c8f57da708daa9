//! Gives freed memory back to the system. Only glibc keeps it: each thread's heap stays at its highest mark.

/// Blocks for about a millisecond, and does nothing if it has just run.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn release() {
    use std::time::{Duration, Instant};

    use parking_lot::Mutex;

    const PAUSE: Duration = Duration::from_secs(1);
    static LAST: Mutex<Option<Instant>> = Mutex::new(None);

    #[expect(unsafe_code, reason = "glibc's own function, which takes no pointer and locks each heap itself")]
    unsafe extern "C" {
        safe fn malloc_trim(keep: usize) -> std::ffi::c_int;
    }

    let mut last = LAST.lock();
    if last.is_none_or(|last| last.elapsed() > PAUSE) {
        *last = Some(Instant::now());
        malloc_trim(0);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn release() {}
