//! The built harness under bad input, bad disks and long use.
#![cfg(target_os = "linux")]
#![expect(dead_code, clippy::unwrap_used, reason = "it borrows the protocol tests' client, and fails by panicking")]

#[path = "../client.rs"]
mod client;
#[path = "../socket.rs"]
mod socket;
#[path = "../world.rs"]
mod world;

mod fuzz;
mod limits;
mod puppet;
mod stored;
