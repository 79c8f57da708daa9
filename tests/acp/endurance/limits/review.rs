//! Diffs and commits.

use super::*;

#[test]
fn a_diff_says_what_it_leaves_out() {
    let mut world = capped();
    let lines = |count| format!("{}\n", letters(1023)).repeat(count);
    put(&world, "../large", lines(8192) + "a");
    put(&world, "../long", lines(8192));
    put(&world, "../whole", lines(8000));
    world.turn("go", [shell("cp ../large ../long ../whole .")]);
    let mut note = |path| world.call("_belay/changes/diff", json!({"path": path})).unwrap()["note"].to_string();
    names(&note("large"), "very large");
    names(&note("long"), "more lines are not shown");
    assert_eq!(note("whole"), "null");
}

#[test]
fn a_long_list_of_changes_has_names_only() {
    let mut world = capped();
    for (count, is_counted) in [(200, true), (201, false)] {
        world.turn("go", [shell(&format!("seq {count} | xargs touch"))]);
        let files = world.call("_belay/changes/list", json!({})).unwrap()["files"].take();
        assert_eq!((files.as_array().unwrap().len(), files[0]["lines"].is_object()), (count, is_counted));
    }
}

#[test]
fn a_large_commit_is_drafted_from_a_part_and_a_vast_one_refused() {
    let mut world = capped();
    git(&world, "init -q");
    let paths: Vec<_> = (0..250).map(|number| format!("file{number}")).collect();
    paths.iter().for_each(|path| _ = put(&world, path, "a line\n".repeat(1000)));
    world.model.answer_side_requests(Reply::text("Add files"));
    world.call("_belay/commit/draft", json!({"paths": paths})).unwrap();
    let read = world.model.other_requests().pop().unwrap().user_texts().concat();
    assert!((40_000..=48_000).contains(&read.len()), "{}", read.len());
    assert_eq!((read.matches("Created: file").count(), read.matches("New file").count()), (200, 40));

    crowd(&world, "many", 50_001 - paths.len());
    refused(world.call("_belay/commit/status", json!({})), "50000 files");
}
