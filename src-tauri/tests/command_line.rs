//! What needs no display. Having this test also makes `cargo test` build the app for the end-to-end tests.

use std::process::Command;

#[test]
fn an_unknown_option_gets_the_usage() {
    let output = Command::new(env!("CARGO_BIN_EXE_belay-desktop")).arg("--nonsense").output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2));
    assert!(complaint.contains("no option --nonsense") && complaint.contains("[DIR]"), "{complaint}");
}
