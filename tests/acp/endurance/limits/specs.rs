//! A spec's files, and what its tasks are given.

use super::*;

#[test]
fn a_spec_is_read_however_deep_and_wide_it_is() {
    let mut world = capped();
    let deep: String = (0..1000).map(|depth| format!("{}- [ ] Task\n", "  ".repeat(depth))).collect();
    let wide = "- [ ] Task\n  - _Requirements: 1.1-1.4000000000_\n".repeat(5000);
    put(&world, ".kiro/specs/a/tasks.md", deep + &wide);
    put(&world, ".kiro/specs/a/requirements.md", "### Requirement 1\n\n1. WHEN a THEN b\n");
    assert!(world.call("_belay/spec/get", json!({"name": "a"})).unwrap().to_string().len() < 4 * MB);
}

#[test]
fn depth_and_cited_ranges_are_cut() {
    let mut world = capped();
    let deep: String = (0..20).map(|depth| format!("{}- [ ] Task\n", "  ".repeat(depth))).collect();
    let citing = [100, 101].map(|last| format!("- [ ] Task\n  - _Requirements: 1.1-1.{last}_\n"));
    put(&world, ".kiro/specs/a/tasks.md", deep + &citing.concat());
    let tasks = world.call("_belay/spec/get", json!({"name": "a"})).unwrap()["tasks"].take();
    assert_eq!([15, 16, 19].map(|task| &tasks[task]["depth"]), [15, 16, 16]);
    assert_eq!(tasks[20]["cites"].as_array().unwrap().len(), 100);
    assert_eq!(tasks[21]["cites"], json!(["1.1", "1.101"]));
}
