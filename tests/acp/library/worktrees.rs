//! Sessions in git worktrees of their own.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::world::{World, read, shell, write};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n";

fn git(folder: &Path, line: &str) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(line.split(' '));
    let output = command.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(folder).output().unwrap();
    assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn put(folder: &Path, path: &str, text: &str) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::write(folder.join(path), text).unwrap();
}

fn repository(files: &[(&str, &str)]) -> World {
    let world = World::new();
    files.iter().for_each(|(path, text)| put(&world.root, path, text));
    for line in ["init -q -b main", "add -A", "commit -q -m first"] {
        git(&world.root, line);
    }
    world
}

/// Makes it the world's session.
fn worktree(world: &mut World) -> PathBuf {
    let made = world.client.request("_belay/worktree/create", json!({"folder": world.root})).unwrap();
    world.session = made["sessionId"].as_str().unwrap().into();
    world.load();
    made["cwd"].as_str().unwrap().into()
}

fn actions(plan: &Value) -> String {
    let files = plan["files"].as_array().unwrap().iter();
    let words = files.map(|file| format!("{}:{}", file["path"].as_str().unwrap(), file["action"].as_str().unwrap()));
    words.collect::<Vec<_>>().join(" ")
}

fn merge(world: &mut World, mut request: Value) -> String {
    request["planId"] = world.call("_belay/worktree/preview", request.clone()).unwrap()["planId"].clone();
    actions(&world.call("_belay/worktree/apply", request).unwrap())
}

fn unmerged(world: &mut World) -> Value {
    world.call("_belay/worktree/status", json!({})).unwrap()["unmerged"].clone()
}

#[test]
fn it_starts_as_the_project_is_and_runs_nothing() {
    let ignored = ".env\nbig.bin\nnode_modules/\n.kiro/\n";
    let mut world =
        repository(&[("a", "old"), ("gone", ""), (".gitignore", ignored), (".gitattributes", "a filter=x\n")]);
    let (root, ran) = (world.root.clone(), world.root.with_file_name("ran"));
    let big = "x".repeat(2 << 20);
    let files = [
        ("a", "new"),
        ("d/new", "n"),
        (".env", "K=1"),
        ("big.bin", &big),
        ("node_modules/m", ""),
        (".kiro/steering/s.md", "s"),
    ];
    files.iter().for_each(|(path, text)| put(&root, path, text));
    fs::remove_file(root.join("gone")).unwrap();
    std::os::unix::fs::symlink("a", root.join("link")).unwrap();
    for hook in ["post-checkout", "reference-transaction", "post-index-change", "program"] {
        put(&root, &format!(".git/hooks/{hook}"), &format!("#!/bin/sh\necho {hook} >>{}\n", ran.display()));
        fs::set_permissions(root.join(".git/hooks").join(hook), PermissionsExt::from_mode(0o755)).unwrap();
    }
    for key in ["core.fsmonitor", "filter.x.clean", "filter.x.smudge"] {
        git(&root, &format!("config {key} {}/.git/hooks/program", root.display()));
    }

    let made = world.client.request("_belay/worktree/create", json!({"folder": root, "setUp": "touch ready"})).unwrap();
    let folder = PathBuf::from(made["cwd"].as_str().unwrap());
    let has = |path: &str| folder.join(path).exists();
    assert_eq!(fs::read_to_string(folder.join("link")).unwrap(), "new");
    assert_eq!(["d/new", ".env", ".kiro/steering/s.md"].map(has), [true; 3]);
    assert_eq!(["gone", "big.bin", "node_modules", "ready"].map(has), [false; 4]);
    assert_eq!(world.client.request("_belay/worktree/offer", json!({"folder": root})).unwrap()["setUp"], "touch ready");

    world.session = made["sessionId"].as_str().unwrap().into();
    world.prompt(made["prompt"].as_str().unwrap()).unwrap();
    assert_eq!(unmerged(&mut world), json!(["ready"]));
    world.call("session/delete", json!({"_meta": {"belay": {"discardWork": true}}})).unwrap();
    assert_eq!(fs::read_to_string(ran).ok(), None);
    assert!(!folder.parent().unwrap().exists() && !root.join(".git/worktrees").exists());
}

#[test]
fn its_work_merges_again_and_again_and_is_undone() {
    let mut world = repository(&[("both", LINES), ("clash", "base\n"), ("gone", "g"), ("mine", "m")]);
    let (root, folder) = (world.root.clone(), worktree(&mut world));
    world.turn("go", [shell("sed -i.bak s/1/one/ both; rm both.bak gone; echo agent >clash; mkdir d; echo v1 >d/new")]);
    git(&folder, "commit -q -am committed");
    for (path, text) in [("both", &*LINES.replace('7', "seven")), ("clash", "user\n"), ("mine", "edited")] {
        world.user_writes(path, text);
    }
    // The base is no checkpoint, and does not expire with them.
    world.client.request("_belay/storage/clear", json!({})).unwrap();

    let plan = world.call("_belay/worktree/preview", json!({})).unwrap();
    let diff =
        world.call("_belay/worktree/diff", json!({"planId": plan["planId"], "path": "both", "choice": "revert"}));
    assert_eq!(diff.unwrap()["hunks"][0]["lines"][1], "+one");
    put(&folder, "late", "l");
    let refusal = world.call("_belay/worktree/apply", json!({"planId": plan["planId"]})).unwrap_err();
    assert_eq!(refusal["data"]["code"], "stalePlan");

    let first = merge(&mut world, json!({"choices": {"late": "keep"}}));
    assert_eq!(first, "both:merge clash:conflict d/new:recreate gone:delete late:recreate");
    let merged = "one\n2\n3\n4\n5\n6\nseven\n";
    assert_eq!(
        ["both", "clash", "d/new", "mine"].map(|path| world.text_of(path)),
        [merged, "user\n", "v1\n", "edited"]
    );
    assert_eq!(unmerged(&mut world), json!(["clash", "late"]));
    assert_eq!(git(&root, "log --format=%s") + &git(&root, "diff --cached"), "first\n");

    // The same line changes again, which is no conflict.
    put(&folder, "d/new", "v2\n");
    assert_eq!(merge(&mut world, json!({"choices": {"clash": "revert"}})), "clash:conflict d/new:revert late:recreate");
    assert_eq!((world.text_of("clash"), unmerged(&mut world)), ("agent\n".into(), json!([])));

    world.kill_and_restart();
    merge(&mut world, json!({"undo": true}));
    assert_eq!(["clash", "d/new"].map(|path| world.text_of(path)), ["user\n", "v1\n"]);
    merge(&mut world, json!({"undo": true}));
    assert_eq!((world.text_of("both"), world.text_of("gone")), (LINES.replace('7', "seven"), "g".into()));
    assert!(!root.join("d").exists());
    assert_eq!(unmerged(&mut world), json!(["both", "clash", "d/new", "gone", "late"]));
}

#[test]
fn a_folder_that_becomes_ignored_is_not_taken_for_deleted() {
    let mut world = repository(&[("a", "a")]);
    put(&world.root, "docs/a", "a");
    let folder = worktree(&mut world);
    put(&folder, ".gitignore", "docs/\n");
    assert_eq!(merge(&mut world, json!({})), ".gitignore:recreate");
    assert_eq!(world.text_of("docs/a"), "a");
}

#[test]
fn deleting_refuses_to_lose_work_and_keeps_commits() {
    let mut world = repository(&[("a", "a")]);
    let folder = worktree(&mut world);
    world.turn("go", [write("b", "b")]);
    git(&folder, "add b");
    git(&folder, "commit -q -m second");
    let checkpoint = json!({"checkpointId": world.checkpoint(1)});
    let branch = world.call("_belay/session/rewind", checkpoint).unwrap();
    world.call("session/delete", json!({})).unwrap();

    // The session that was rewound from it is the last one there.
    world.session = branch["sessionId"].as_str().unwrap().into();
    let refusal = world.call("session/delete", json!({})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("1 file that the project lacks"));
    merge(&mut world, json!({}));
    world.call("session/delete", json!({})).unwrap();
    assert!(!folder.exists());
    assert_eq!(git(&world.root, "log --all --format=%s"), "second\nfirst\n");
}

#[test]
fn work_that_no_merge_brings_back_counts_until_it_is_copied() {
    let files = [("app/a", "a"), ("app/old/b", "b"), ("lib/l", "l"), ("lib/mine", "m"), (".gitignore", ".kiro/\n")];
    let mut world = repository(&files);
    let top = world.root.clone();
    put(&top, "app/.kiro/steering/s.md", "s");
    put(&top, "lib/mine", "uncommitted");
    world.root.push("app");
    let folder = worktree(&mut world);
    put(&top, "lib/mine", "edited since");
    assert_eq!(unmerged(&mut world), json!([]));

    put(&folder, "../lib/l", "changed");
    put(&folder, ".kiro/specs/x/design.md", "d");
    fs::rename(folder.join("old"), folder.join("../lib/moved")).unwrap();
    let notes = world.call("_belay/worktree/preview", json!({})).unwrap()["notes"].to_string();
    assert!(notes.contains("../lib/l") && notes.contains(folder.to_str().unwrap()), "{notes}");
    merge(&mut world, json!({}));
    assert_eq!(unmerged(&mut world), json!([".kiro/specs/x/design.md", "../lib/l", "../lib/moved/b"]));
    assert!(world.call("session/delete", json!({})).is_err());

    for (path, text) in [("lib/l", "changed"), ("lib/moved/b", "b"), ("app/.kiro/specs/x/design.md", "d")] {
        put(&top, path, text);
    }
    assert_eq!(unmerged(&mut world), json!([]));
    fs::rename(&folder, folder.with_file_name("web")).unwrap();
    assert!(world.call("session/delete", json!({})).is_err());
}

#[test]
fn every_kind_of_change_beside_the_project_counts() {
    let beside = ["gone", "removed", "replaced", "script", "source"];
    let mut world = repository(&[&beside.map(|name| (name, name))[..], &[("app/a", "a")]].concat());
    let top = world.root.clone();
    world.root.push("app");
    let folder = worktree(&mut world);
    let change = |top: &Path| {
        let line = "rm gone; git rm -q removed; mv source replaced; chmod +x script; ln -s app link";
        assert!(Command::new("sh").args(["-ec", line]).current_dir(top).status().unwrap().success());
    };
    change(folder.parent().unwrap());
    let named = ["../gone", "../link", "../removed", "../replaced", "../script", "../source"];
    assert_eq!(unmerged(&mut world), json!(named));
    assert!(world.call("session/delete", json!({})).is_err());
    change(&top);
    world.call("session/delete", json!({})).unwrap();
}

#[test]
fn work_in_ignored_places_counts_but_what_a_build_makes_does_not() {
    let ignored = "notes/\nnode_modules/\ntarget/\n*.db\n.env\n";
    let mut world = repository(&[("app/Cargo.toml", ""), (".gitignore", ignored), (".env", "K=1")]);
    let top = world.root.clone();
    world.root.push("app");
    let folder = worktree(&mut world);
    for built in ["node_modules/m/i.js", "target/debug/a", "notes/__pycache__/n.pyc", "../node_modules/i.js"] {
        put(&folder, built, "built");
    }
    assert_eq!(unmerged(&mut world), json!([]));

    let large = "x".repeat(2 << 20);
    let work = [("notes/deep/idea.md", "i"), ("large.db", &large), ("../.env", "K=2"), ("../notes/n", "n")];
    work.iter().for_each(|(path, text)| put(&folder, path, text));
    assert_eq!(unmerged(&mut world), json!(["../.env", "large.db", "notes/", "../notes/"]));
    let refusal = world.call("session/delete", json!({})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("../notes/"), "{refusal}");

    work.iter().for_each(|(path, text)| put(&top.join("app"), path, text));
    world.call("session/delete", json!({})).unwrap();
}

#[test]
fn what_an_edit_tool_wrote_counts_even_in_a_builds_folder() {
    let mut world = repository(&[("app/package.json", "{}"), (".gitignore", "dist/\nnode_modules/\n")]);
    world.root.push("app");
    let folder = worktree(&mut world);
    let work = ["dist/report.md", "../node_modules/m/patched.js"];
    let beside = folder.with_file_name("node_modules/m/patched.js");
    world.turn("go", [write(work[0], "work"), write(beside.to_str().unwrap(), "work"), write("dist/gone", "")]);
    put(&folder, "dist/built.js", "built");
    fs::remove_file(folder.join("dist/gone")).unwrap();
    assert_eq!(unmerged(&mut world), json!(work));
    assert!(world.call("session/delete", json!({})).is_err());

    work.iter().for_each(|path| put(&world.root, path, "work"));
    world.call("session/delete", json!({})).unwrap();
}

#[test]
fn a_tools_folder_is_no_work_however_git_comes_to_ignore_it() {
    let made =
        [(".venv/.gitignore", "*"), (".venv/pyvenv.cfg", ""), (".venv/lib/m.py", ""), ("node_modules/m/i.js", "")];
    for project in ["", "app"] {
        let mut world = repository(&[("app/a", "a")]);
        let (top, excludes) = (world.root.clone(), world.root.with_file_name("excludes"));
        fs::write(&excludes, "node_modules/\n").unwrap();
        git(&top, &format!("config core.excludesFile {}", excludes.display()));
        world.root.extend(Path::new(project));
        let folder = worktree(&mut world);
        for place in [&*folder, folder.ancestors().find(|above| above.join(".git").exists()).unwrap()] {
            made.iter().for_each(|(path, text)| put(place, path, text));
        }
        // Git shows this one as new, so it is somebody's.
        put(&folder, ".build/ci.sh", "work");
        assert_eq!(merge(&mut world, json!({})), ".build/ci.sh:recreate");
        assert_eq!(unmerged(&mut world), json!([]));
        world.turn("go", [write("node_modules/m/patched.js", "work")]);
        assert_eq!(unmerged(&mut world), json!(["node_modules/m/patched.js"]));
        fs::remove_file(folder.join("node_modules/m/patched.js")).unwrap();
        world.call("session/delete", json!({})).unwrap();

        made.iter().for_each(|(path, text)| put(&world.root, path, text));
        assert!(!worktree(&mut world).join(".venv").exists());
    }
}

#[test]
fn commits_on_a_detached_head_outlive_the_worktree() {
    let mut world = repository(&[("a", "a")]);
    for last in ["status", "commit -q --allow-empty -m second"] {
        let folder = worktree(&mut world);
        git(&folder, "checkout -q --detach");
        git(&folder, last);
        world.call("session/delete", json!({})).unwrap();
    }
    assert_eq!(git(&world.root, "branch --format=%(subject)"), "second\nfirst\n");
}

#[test]
fn rules_trust_and_mode_are_the_projects() {
    let hook = json!({"version": "v1", "hooks": [
        {"name": "mark", "trigger": "UserPromptSubmit", "action": {"type": "command", "command": "touch hooked"}}
    ]});
    let mut world =
        repository(&[("one/p", "PRIVATE"), ("two/p", "PRIVATE"), (".kiro/hooks/h.json", &hook.to_string())]);
    let setup = world.call("_belay/setup/get", json!({})).unwrap();
    world.call("_belay/setup/trust", json!({"digest": setup["trust"]["digest"], "trusted": true})).unwrap();
    let patterns = json!(["./one", world.root.join("two")]);
    let rule = json!({"scope": "workspace", "effect": "deny", "capability": "fs_read", "patterns": patterns});
    world.call("_belay/permissions/add", rule).unwrap();
    world.set("mode", "autopilot");

    let folder = worktree(&mut world);
    let original = world.root.join("one/p");
    let results = world.turn("go", [read("one/p"), read("two/p"), read(original.to_str().unwrap()), write("new", "n")]);
    assert!(!results.concat().contains("PRIVATE"), "{results:?}");
    assert!(folder.join("hooked").exists() && folder.join("new").exists());
    assert_eq!(world.client.all("session/request_permission"), [Value::Null; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn git_works_in_the_sandbox_and_the_project_is_out_of_reach() {
    let mut world = repository(&[("app/a", "a\n"), ("other", "o"), (".gitignore", ".env\n")]);
    world.root.push("app");
    world.user_writes(".env", "SECRET");
    world.session = world.new_session();
    world.set("mode", "autopilot");
    let (root, folder) = (world.root.clone(), worktree(&mut world));
    let line =
        format!("echo b >a; git status --short; git log --format=%s; cd {}; cat .env; echo b >a; true", root.display());
    put(&folder, "run.sh", &line);
    let output = world.turn("go", [shell("sh run.sh")]).concat();
    assert!(output.contains(" M a\n?? run.sh\nfirst") && !output.contains("SECRET"), "{output}");
    assert_eq!((world.text_of("a"), world.client.all("session/request_permission").len()), ("a\n".into(), 0));
    assert_eq!(merge(&mut world, json!({})), "a:revert run.sh:recreate");
}

#[test]
fn it_follows_a_moved_project() {
    let mut world = repository(&[("a", "a")]);
    let folder = worktree(&mut world);
    world.turn("go", [write("b", "b")]);
    let new = world.root.with_file_name("renamed");
    fs::rename(&world.root, &new).unwrap();
    assert!(world.call("session/delete", json!({})).is_err());
    world.client.request("_belay/project/move", json!({"from": world.root, "to": new})).unwrap();
    assert_eq!(git(&folder, "status --short"), "?? b\n");
    merge(&mut world, json!({}));
    assert!(new.join("b").exists());
}

#[test]
fn a_project_that_cannot_have_one_says_why() {
    let mut world = World::new();
    for cause in ["a git repository", "a commit"] {
        let refusal = world.client.request("_belay/worktree/create", json!({"folder": world.root})).unwrap_err();
        assert!(refusal["message"].as_str().unwrap().contains(cause), "{refusal}");
        git(&world.root, "init -q");
    }
    let mut world = repository(&[(".gitignore", "scratch/\n"), ("scratch/a", "a")]);
    let refusal = world.client.request("_belay/worktree/create", json!({"folder": world.root.join("scratch")}));
    assert!(refusal.unwrap_err()["message"].as_str().unwrap().contains("ignores it"));
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_taken_for_deleted() {
    let mut world = repository(&[("in/a", "old"), ("in/gone", ""), ("out/b", "")]);
    git(&world.root, "sparse-checkout set in");
    put(&world.root, "in/a", "new");
    fs::remove_file(world.root.join("in/gone")).unwrap();
    let folder = worktree(&mut world);
    assert_eq!(git(&folder, "status --porcelain"), " M in/a\n D in/gone\n");
}
