//! Gives freed memory back to the system. Only glibc keeps it: each thread's heap stays at its highest mark.

pub use platform::{limit_heaps, release};

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod platform {
    use std::ffi::c_int;
    use std::time::{Duration, Instant};

    use parking_lot::Mutex;

    #[expect(unsafe_code, reason = "glibc's own functions, which take no pointer and lock each heap themselves")]
    unsafe extern "C" {
        safe fn malloc_trim(keep: usize) -> c_int;
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }

    /// Left alone, both thresholds follow the largest block ever freed, and `release` cannot reach a thread's top.
    pub fn limit_heaps() {
        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        mallopt(M_TRIM_THRESHOLD, 256 << 10);
        mallopt(M_MMAP_THRESHOLD, 256 << 10);
    }

    /// Blocks for about a millisecond, and does nothing if it has just run.
    pub fn release() {
        const PAUSE: Duration = Duration::from_secs(1);
        static LAST: Mutex<Option<Instant>> = Mutex::new(None);

        let mut last = LAST.lock();
        if last.is_none_or(|last| last.elapsed() > PAUSE) {
            *last = Some(Instant::now());
            malloc_trim(0);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod platform {
    pub fn limit_heaps() {}

    pub fn release() {}
}
