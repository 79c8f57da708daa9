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

#[test]
fn four_tasks_run_at_once_each_with_a_part_of_a_long_document() {
    let mut world = capped_with(&[("BELAY_CONTEXT_WINDOW", "1000000")]);
    let tasks: String = (1..=6).map(|number| format!("- [ ] {number}. Task\n")).collect();
    let graph = json!({"waves": [{"id": 0, "tasks": ["1", "2", "3", "4", "5", "6"]}]});
    put(&world, ".kiro/specs/a/tasks.md", format!("{tasks}\n```json\n{graph}\n```\n"));
    put(&world, ".kiro/specs/a/design.md", "é".repeat(1_000_000));
    assert_eq!(most_at_once(&mut world, "/spec run a", 4, 6), 4);
    let given = world.model.last_request().user_texts().concat().matches('é').count() * 'é'.len_utf8();
    assert!((79_000..=80_000).contains(&given), "{given}");
}
