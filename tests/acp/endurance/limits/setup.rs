//! Settings, `.kiro/` and Powers.

use super::*;

fn check(world: &World) -> String {
    run(world, &["check"], Stdio::null())
}

#[test]
fn a_file_past_a_limit_is_reported() {
    let world = capped();
    for (size, depth) in [((256 << 10) + 1, 129), (VAST, 20_000)] {
        file(&world, ".kiro/steering/large.md", size);
        file(&world, &format!(".kiro/steering/{}a.md", "a/".repeat(17)), 1);
        file(&world, ".kiro/specs/a/tasks.md", size.max(4_000_001));
        world.user_writes(".kiro/steering/nested.md", &format!("---\na: {}\n---\n", nested(depth)));
        world.user_writes(".kiro/steering/wide.md", &"#[[file:wide.md]]\n".repeat(201));
        let report = check(&world);
        for limit in ["256 kB", "16 folders deep", "4 MB", "not valid YAML", "references past 200"] {
            names(&report, limit);
        }
    }
}

#[test]
fn a_field_past_a_limit_is_reported() {
    let world = capped();
    let aliases: String = (1..10).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    let action = json!({"type": "command", "command": "true"});
    let hook = json!({"name": "a", "trigger": "PreToolUse", "matcher": letters(1000) + "$", "action": action});
    for (path, text, limit) in [
        ("steering/a.md", format!("---\ninclusion: fileMatch\nfileMatchPattern: {}\n---\na", letters(4097)), "4 kB"),
        ("steering/a.md", format!("---\na0: &a0 [a]\n{aliases}---\na"), "not valid YAML"),
        ("steering/a.md", format!("---\na: {}\n---\na", nested(65)), "not valid YAML"),
        ("hooks/a.json", json!({"version": "v1", "hooks": [hook]}).to_string(), "1,000 characters"),
        ("agents/a.json", nested(513), "nesting"),
        ("agents/a.json", nested(100_000), "nesting"),
    ] {
        let path = put(&world, &format!(".kiro/{path}"), text);
        names(&check(&world), limit);
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn a_setup_too_large_as_a_whole_is_read_in_part() {
    for (files, text, limit) in [(10_001, String::new(), "10,000 files"), (140, letters(250 << 10), "32 MB")] {
        let world = capped();
        (0..files).for_each(|number| _ = put(&world, &format!(".kiro/steering/{number}.md"), &text));
        names(&check(&world), limit);
    }
    let world = capped();
    (0..1100).for_each(|number| _ = put(&world, &format!(".kiro/agents/{number}.json"), "{"));
    let report: Value = serde_json::from_str(&run(&world, &["check", "--json"], Stdio::null())).unwrap();
    assert_eq!(report["problems"].as_array().unwrap().len(), 1000);
}

#[test]
fn rules_too_large_to_read_deny_every_call() {
    for path in [".kiroignore", ".kiro/settings/permissions.yaml"] {
        let mut world = capped();
        world.user_writes("a", "a");
        file(&world, path, VAST);
        names(&world.turn("go", [read("a")])[0], "256 kB");
    }
}

#[test]
fn what_the_model_is_given_stays_within_its_limits() {
    let mut world = capped_with(&[("BELAY_CONTEXT_WINDOW", "10000000")]);
    let skill = format!("---\nname: s\ndescription: {}\n---\n{}", "é".repeat(5000), "$ARGUMENTS ".repeat(20_000));
    put(&world, ".kiro/skills/s/SKILL.md", skill);
    put(&world, ".kiro/steering/a.md", "#[[file:many]]");
    (0..600).for_each(|number| _ = put(&world, &format!("many/{number}.listed"), ""));
    (0..60).for_each(|number| _ = put(&world, &format!(".kiro/agents/a{number}.json"), r#"{"description": "Helps"}"#));
    world.session = world.new_session();
    world.turn(&format!("/s {}", letters(100_000)), []);
    let sent = world.model.last_request().body.to_string();
    assert!((MB..2 * MB).contains(&sent.len()));
    assert_eq!((sent.matches('é').count(), sent.matches(".listed").count()), (1024, 500));
    assert!((40..=50).contains(&sent.matches(": Helps").count()));
}

#[test]
fn a_power_too_large_is_not_copied() {
    let mut world = capped();
    put(&world, "../power/POWER.md", "---\nname: a\ndescription: a\n---\n");
    file(&world, "../power/large", VAST);
    refused(world.call("_belay/powers/preview", json!({"source": world.root.with_file_name("power")})), "200 MB");
    fs::remove_file(world.root.join("../power/large")).unwrap();
    crowd(&world, "../power", 10_000);
    refused(world.call("_belay/powers/preview", json!({"source": world.root.with_file_name("power")})), "10,000 files");
}

#[test]
fn references_are_followed_only_so_far_and_agents_md_is_found_in_any_crowd() {
    let mut world = capped_with(&[("BELAY_CONTEXT_WINDOW", "10000000")]);
    crowd(&world, ".", 2001);
    put(&world, "AGENTS.md", "MIND-THE-ROPE");
    (0..6)
        .for_each(|number| _ = put(&world, &format!("part{number}"), format!("PART-{number} {}", letters(200 << 10))));
    put(&world, ".kiro/steering/a.md", (0..6).map(|number| format!("#[[file:part{number}]]\n")).collect::<String>());
    names(&check(&world), "past 512 kB");
    world.session = world.new_session();
    world.turn("go", []);
    let sent = world.model.last_request().text;
    assert_eq!(["MIND-THE-ROPE", "PART-1", "PART-3"].map(|text| sent.contains(text)), [true, true, false]);
}
