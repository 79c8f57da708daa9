//! Checklists as people write them, and the laws of editing one.
#![cfg(test)]

use belay_specs::{Mark, Spellings, Tasks, Workflow, name_for, requirements, trace};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// A line for each task: its depth, box, star, number and title.
fn outline(file: &str) -> String {
    let line = |task: &belay_specs::Task| {
        let done = if task.mark == Mark::Completed { "x" } else { "" };
        let (star, number) = (if task.optional { "*" } else { "" }, task.number.as_deref().unwrap_or("_"));
        format!("{}{done}{star}{number} {}", ">".repeat(task.depth), task.title)
    };
    Tasks::parse(file.as_bytes()).list.iter().map(line).collect::<Vec<_>>().join("|")
}

fn order(file: &str) -> String {
    let tasks = Tasks::parse(file.as_bytes());
    let lane = |lane: &Vec<usize>| {
        lane.iter().map(|&task| tasks.list[task].number.clone().unwrap()).collect::<Vec<_>>().join(">")
    };
    let waves = tasks.waves(|task| !tasks.is_done(task));
    waves.iter().map(|wave| wave.iter().map(lane).collect::<Vec<_>>().join("+")).collect::<Vec<_>>().join(" ")
}

#[test]
fn numbers_give_the_hierarchy_and_indents_do_without_them() {
    assert_eq!(outline("- [ ] 1. A\n- [x] 1.1 B\n    - [ ]* 1.2 C\n- [ ] 10. D"), "1 A|>x1.1 B|>*1.2 C|10 D");
    assert_eq!(outline("* [ ] A\n\t+ [X] B\n\t\t- [ ] C\n - [ ] D"), "_ A|>x_ B|>>_ C|_ D");
    assert_eq!(outline("## One\n- [ ] 1.1 A\n\nProse.\n## Two\n- [ ] 2.1 B"), "1.1 A|2.1 B");
    assert_eq!(outline("### [ ] Task 1: A\n- [ ] B\n### [ ] C\n## Notes\n- [ ] D"), "1 A|>_ B|_ C|_ D");
    assert_eq!(outline("1. [ ] A\n2) [] **2b.** B\n- [ ]\\* 7 C\n  - [ ] D\n- [ ] 2FA"), "1 A|2b B|*7 C|>*_ D|_ 2FA");
}

#[test]
fn what_only_looks_like_a_task_is_none() {
    let file = "````md\n```\n- [ ] 1. In code\n```\n````\n<!--\n- [ ] 2. Out\n-->\n> - [ ] Quoted\n\
                - [x](http://link)\n- [ ]\n- [TODO] Tag\n- ```\n  - [ ] Code\n  ```\n- [ ] 3. Real ```x```";
    assert_eq!(outline(file), "3 Real ```x```");
    assert_eq!(Tasks::parse(b"- [ ] A\n```\n- [ ] B").problems[0].line, 2);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = "- [ ] 1. Café\n  - [x] 1.1 B\n    - _Requirements: 1.1_\n";
    let saved = [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{clean}")];
    for file in saved.iter().chain(&[clean.replace("  ", "\t"), clean.replace("  ", "\u{a0}\u{a0}")]) {
        assert_eq!(outline(file), outline(clean));
        assert_eq!(Tasks::parse(file.as_bytes()).list[1].cites, ["1.1"]);
    }
}

#[test]
fn a_task_is_found_again_after_an_edit_but_never_mistaken() {
    let tasks = Tasks::parse(b"- [ ] 1. New\n- [ ] 2. Key\n- [-] 3. Reworded\n- [ ] Test\n- [ ] Test");
    assert_eq!([tasks.find("1. Key"), tasks.find("3"), tasks.find("Test (2)")], [Some(1), Some(2), Some(4)]);
    assert_eq!([tasks.find_started("3. Old words"), tasks.find_started("1. Deleted")], [Some(2), None]);

    // Task 3 was a checkpoint too, until it was reworded or deleted.
    let reworded = Tasks::parse(b"- [-] 3. Run the tests\n- [ ] 6. Checkpoint");
    let deleted = Tasks::parse(b"- [ ] 6. Checkpoint");
    assert_eq!([reworded.find_started("3. Checkpoint"), deleted.find_started("3. Checkpoint")], [Some(0), None]);
    assert_eq!(Tasks::parse(b"- [ ] 3. New\n- [-] 4. Checkpoint").find_started("3. Checkpoint"), Some(1));
}

#[test]
fn a_task_with_steps_of_its_own_and_only_optional_tasks_under_it_is_work() {
    let file = "- [ ] 1. Model\n  - Write it\n- [ ]* 1.1 Fuzz\n- [ ] 2. Tests\n  - [ ]* 2.1 More\n- [ ] 3. Wire\n";
    assert_eq!((order(file), Tasks::parse(file.as_bytes()).progress()), ("1 1.1 2.1 3".into(), (0, 2)));
}

#[test]
fn a_group_follows_its_required_tasks() {
    let file = b"- [ ] 1. G\n  - [x] 1.1 A\n  - [ ] 1.2 B\n  - [ ]* 1.3 C\n";
    let usual = &Spellings::new();
    let ticked = Tasks::parse(file).with_mark(file, 2, Mark::Completed, usual);
    assert_eq!(ticked, b"- [x] 1. G\n  - [x] 1.1 A\n  - [x] 1.2 B\n  - [ ]* 1.3 C\n");
    let tasks = Tasks::parse(&ticked);
    assert_eq!(tasks.progress(), (2, 2));
    assert_eq!(tasks.with_mark(&ticked, 2, Mark::NotStarted, usual), file);
    assert!(tasks.with_mark(&ticked, 3, Mark::InProgress, usual).starts_with(b"- [x] 1. G"));
    assert_eq!(Tasks::parse(b"- [x] G\n  - [ ] A\n  - [ ] B\n- [x] H\n  - [x] C\n  - [ ] D").progress(), (3, 4));
    assert_eq!(Tasks::parse(b"- [x] G\n  - [ ] A\n  - [ ] B\n  - [x]* C").progress(), (3, 3));
}

#[test]
fn only_the_graph_lets_tasks_run_together() {
    let list =
        "- [ ] 1. A\n- [ ] 2. G\n  - [ ] 2.1 B\n  - [ ] 2.2 C\n- [ ] 3. D\n- [ ] 4. Check\n- [ ] 5. E\n- [x] 6. F\n";
    let with = |graph: &str| format!("{list}\n## Task Dependency Graph\n```json\n{graph}\n```\n");
    assert_eq!(order(list), "1 2.1 2.2 3 4 5");
    let graph = r#"{"waves": [{"wave": 2, "tasks": ["2", 3, "6", "9"]}, {"wave": 1, "tasks": ["1"]}, {"wave": 3, "tasks": ["5"]}]}"#;
    assert_eq!(order(&with(graph)), "1 2.1>2.2+3 4 5");
    let broken = with(r#"{"waves": [{"tasks": ["1", "3"]},]}"#);
    assert_eq!(order(&broken), order(list));
    assert!(Tasks::parse(broken.as_bytes()).problems[0].cause.contains("not valid JSON"));
}

#[test]
fn requirements_are_traced_both_ways() {
    let found = requirements(
        "## Introduction\n1. Not one\n### Requirement 1: Export\n#### Acceptance Criteria\n1. WHEN a\n   THEN b\n   1. Part\n2. C\n\
         3. D\n### 要件2\n1. E\n### Requirement 3\nJust a story.\n## Unchanged\n4.1 WHEN f\n"
            .as_bytes(),
    );
    assert_eq!(found.iter().map(|one| &one.id).collect::<Vec<_>>(), ["1.1", "1.2", "1.3", "2.1", "3", "4.1"]);
    assert_eq!(found[0].text, "WHEN a THEN b 1. Part");
    let tasks = Tasks::parse(
        b"- [ ] 1. Pin requirements.txt\n  - _Requirements: 1.1-1.2, 7.1_\n- [ ] 2. B\n  - **Validates: Requirement 2 and 4.1**\n\nRequirement 3",
    );
    let trace = trace(&found, &tasks);
    assert_eq!((trace.uncited, trace.unknown), (vec![2, 4], vec![(0, "7.1".to_owned())]));
}

#[test]
fn a_workflow_is_read_as_it_was_written() {
    for workflow in [Workflow::RequirementsFirst, Workflow::DesignFirst, Workflow::Bugfix, Workflow::Quick] {
        assert_eq!(Workflow::read(&workflow.config("id"), false), workflow);
    }
    assert_eq!([name_for("Export the invoices as CSV!"), name_for("../..")], ["export-invoices-csv", "spec"]);
}

/// Checklists among prose, fences and bytes that are not text.
fn files() -> impl Strategy<Value = Vec<u8>> {
    let task = "[ \t]{0,5}(-|\\*|1\\.|##) \\[([ xX~/✓-]| x |)\\]\\*? ([1-3](\\.[1-3]){0,2}\\.? )?[a-cé*\\[\\] ]{1,6}";
    let line = prop_oneof![
        6 => task.prop_map(String::into_bytes),
        2 => "(```|~~~|<!--|-->|# Head|  - _Requirements: 1.1-1.3_|)".prop_map(String::into_bytes),
        1 => prop::collection::vec(any::<u8>(), 0..12),
    ];
    let ended = (line, "\r?\n").prop_map(|(line, ending)| [line, ending.into_bytes()].concat());
    ("\u{feff}?", prop::collection::vec(ended, 0..24))
        .prop_map(|(mark, lines)| [mark.into_bytes(), lines.concat()].concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn ticking_and_clearing_any_box_gives_back_the_same_bytes(file in files()) {
        let tasks = Tasks::parse(&file);
        for (index, task) in tasks.list.iter().enumerate() {
            let other = if task.mark == Mark::Completed { Mark::NotStarted } else { Mark::Completed };
            let before = tasks.spellings(index);
            let edited = tasks.with_box(&file, index, other, &before);
            let again = Tasks::parse(&edited);
            if !before.contains_key(&task.id) {
                prop_assert_eq!(edited.iter().zip(&file).filter(|(new, old)| new != old).count(), 1);
            }
            prop_assert_eq!(&again.with_box(&edited, index, task.mark, &before), &file);
            prop_assert_eq!(again.list[index].mark, other);
            prop_assert!(again.list.iter().map(|task| &task.id).eq(tasks.list.iter().map(|task| &task.id)));
        }
    }

    #[test]
    fn each_task_has_its_own_id_and_one_place_in_the_order(file in files()) {
        let tasks = Tasks::parse(&file);
        let leaves: Vec<usize> = (0..tasks.list.len()).filter(|&task| tasks.list[task].leaf).collect();
        prop_assert_eq!(tasks.waves(|_| true).concat().concat(), leaves);
        for (index, task) in tasks.list.iter().enumerate() {
            prop_assert_eq!(tasks.find(&task.id), Some(index));
        }
        requirements(&file);
    }
}
