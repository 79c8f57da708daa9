//! What checkpoints cover, merge and replace.

use super::*;

/// The plan to undo a command, after the user has done something too.
fn plan(world: &mut World, command: &str, user: impl FnOnce(&World)) -> Value {
    world.turn("go", [shell(command)]);
    user(world);
    let target = json!({"checkpointId": world.checkpoint(1), "scope": "turn"});
    world.call("_belay/restore/preview", target).unwrap()
}

fn paths(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["path"].as_str().unwrap()).collect()
}

#[test]
fn a_file_past_its_limit_is_named_and_not_covered() {
    let mut world = capped();
    put(&world, ".gitignore", "*.db");
    put(&world, "inner/.gitignore", format!("data/\n#{}", letters(MB)));
    let sizes = [("a", 32 * MB), ("b", 32 * MB + 1), ("c", VAST), ("d.db", MB), ("e.db", MB + 1)];
    let making = sizes.map(|(name, size)| format!("truncate -s {size} {name}; ")).concat();
    let plan = plan(&mut world, &(making + "mkdir inner/data; touch inner/data/f"), |_| {});
    assert_eq!(paths(&plan["files"]), ["a", "d.db", "inner/data/f"]);
    assert_eq!(paths(&plan["uncovered"]), ["b", "c", "e.db"]);
}

#[test]
fn only_the_first_uncovered_paths_are_named() {
    let mut world = capped();
    put(&world, ".gitignore", "*/");
    (0..400).for_each(|number| _ = file(&world, &format!("{number}/a"), 0));
    assert_eq!(paths(&plan(&mut world, "touch a", |_| {})["uncovered"]).len(), 300);
}

#[test]
fn a_file_too_large_to_merge_conflicts() {
    for (size, action) in [(8 * MB, "merge"), (8 * MB + 1, "conflict")] {
        let mut world = capped();
        let text = |first: u8, last: u8| format!("{first}\nb\nc\nd\n{}\ne\nf\ng\n{last}\n", letters(size - 17));
        put(&world, "a", text(1, 1));
        let plan = plan(&mut world, "sed -i 1s/1/2/ a", |world| _ = put(world, "a", text(2, 2)));
        assert_eq!(plan["files"][0]["action"], action);
    }
}

#[test]
fn a_file_too_large_to_save_is_not_replaced() {
    for size in [256 * MB + 1, VAST] {
        let mut world = capped();
        put(&world, "a", "old");
        let plan = plan(&mut world, "echo new > a", |world| _ = file(world, "a", size));
        let mut forced = json!({"scope": "turn", "planId": plan["planId"], "choices": {"a": "revert"}});
        forced["checkpointId"] = world.checkpoint(1);
        names(&world.call("_belay/restore/apply", forced).unwrap()["files"].to_string(), "cannot be replaced");
        assert_eq!(world.root.join("a").metadata().unwrap().len(), size as u64);
    }
}
