//! How much of a command line and of a repository is followed. Past it, what would be allowed asks.

use super::*;

fn effect(world: &mut World, line: &str) -> Value {
    world.call("_kiro/permissions/explain", json!({"capability": "shell", "resource": line})).unwrap()["effect"].take()
}

#[test]
fn a_line_is_multiplied_only_so_far() {
    let mut world = capped();
    let rule = json!({"scope": "session", "effect": "allow", "capability": "shell", "patterns": ["cat *", "cd *"]});
    world.call("_belay/permissions/add", rule).unwrap();
    let words = |count: usize, gap| (0..count).map(|number| format!("a{number}")).collect::<Vec<_>>().join(gap);
    let braces = |count| format!("cat {{{}}}", words(count, ","));
    let rounds = |count| format!("for f in {}; do cat $f; done", words(count, " "));
    let folders = |count: usize| (0..count).map(|number| format!("cd a{number}; ")).collect::<String>() + "cat a";
    let named = |count| format!("cat {}", "a ".repeat(count));
    for (within, past, far_past) in [
        (braces(64), braces(65), format!("cat {}", "{a,b}".repeat(1000))),
        (rounds(16), rounds(17), rounds(10_000)),
        // Each `cd` may fail, which doubles the folders that the next may start in.
        (folders(5), folders(6), folders(1000)),
        (named(1000), named(20_001), named(30_000)),
    ] {
        assert_eq!(effect(&mut world, &within), "allow", "{within:.80}");
        assert_eq!(effect(&mut world, &past), "ask", "{past:.80}");
        assert_ne!(effect(&mut world, &far_past), "allow", "{far_past:.80}");
    }
}

#[test]
fn a_repository_too_large_to_read_asks() {
    let mut world = capped();
    world.user_writes("a", "a");
    git(&world, "init -q");
    git(&world, "add a");
    for (name, most) in [("index", 256 * MB), ("config", MB)] {
        let path = world.root.join(".git").join(name);
        let sound = fs::read(&path).unwrap();
        for size in [most + 1, VAST] {
            File::options().write(true).open(&path).unwrap().set_len(size as u64).unwrap();
            assert_eq!(effect(&mut world, "git diff"), "ask", "{name}");
        }
        fs::write(path, sound).unwrap();
        assert_eq!(effect(&mut world, "git diff"), "allow");
    }
}

#[test]
fn an_index_whose_names_grow_without_end_asks() {
    // In version 4 each name may be the one before, and more.
    const ENTRIES: u32 = 100_000;
    let mut world = capped();
    git(&world, "init -q");
    let entry = [&[0; 63][..], letters(40).as_bytes(), &[0]].concat();
    let index = [&b"DIRC\0\0\0\x04"[..], &ENTRIES.to_be_bytes(), &entry.repeat(ENTRIES as usize), &[0; 20]].concat();
    fs::write(world.root.join(".git/index"), index).unwrap();
    assert_eq!(effect(&mut world, "git diff"), "ask");
}

#[test]
fn submodules_are_followed_four_deep() {
    let mut world = capped();
    git(&world, "init -q");
    for depth in 1..=5 {
        let outer = format!("-C ./{}", "s/".repeat(depth - 1));
        git(&world, &format!("{outer} init -q s"));
        git(&world, &format!("{outer} update-index --add --cacheinfo 160000,{},s", "1".repeat(40)));
        assert_eq!(effect(&mut world, "git status"), if depth <= 4 { "allow" } else { "ask" }, "{depth}");
    }
}

#[test]
fn a_line_that_reaches_too_many_paths_asks() {
    let mut world = capped();
    let rule = json!({"scope": "session", "effect": "allow", "capability": "shell", "patterns": ["grep *"]});
    world.call("_belay/permissions/add", rule).unwrap();
    crowd(&world, "d", 1000);
    // The filter spares the time of judging each path, which counts all the same.
    let search = |times| format!("grep -r --include=none a {}", "d ".repeat(times));
    assert_eq!(effect(&mut world, &search(190)), "allow");
    assert_eq!(effect(&mut world, &search(201)), "ask");
}
