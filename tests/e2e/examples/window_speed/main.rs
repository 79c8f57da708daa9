//! Measures a long session in the real window, and prints each figure beside its target. `scripts/bench-window` runs it.

#[cfg(target_os = "linux")]
mod measures;
#[cfg(target_os = "linux")]
mod sessions;
#[cfg(target_os = "linux")]
mod tree;

fn main() {
    #[cfg(target_os = "linux")]
    e2e::isolated(measures::run);
}
