//! Tests through the public surface, on real folders. They are part of the crate only so that `crashes` can stop a
//! process at each step.

mod attribution;
mod coverage;
pub mod crashes;
mod edits;
mod laws;
mod merges;
#[cfg(target_os = "linux")]
mod mounts;
mod restores;
mod space;
mod world;
