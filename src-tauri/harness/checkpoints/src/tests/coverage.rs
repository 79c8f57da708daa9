//! What is covered, and that what is not is said and left alone.

use std::{fs, sync::mpsc, time::Duration};

use super::world::*;
use crate::*;

#[test]
fn small_ignored_files_are_covered_and_ignored_folders_are_named() {
    let files = [(".gitignore", "\u{feff}build/\r\n.env\r\n*.json\r\n"), (".env", "KEY=1"), ("build/keep.o", "old")];
    let world = World::with_files(&files);
    world.agent_writes("build/config.json", "edit");
    world.agent_runs("rm .env; echo new > build/new.o");
    let plan = world.plan_all("a");
    assert_eq!(actions(&plan), ".env:Recreate build/config.json:Delete");
    assert_eq!(gaps(&plan.uncovered), "build:IgnoredFolder");
    world.apply(&plan, &[]);
    assert_eq!([".env", "build/keep.o", "build/new.o"].map(|path| world.read(path)), ["KEY=1", "old", "new\n"]);
}

#[test]
fn what_git_tracks_is_covered_though_a_pattern_names_it() {
    let large = "x".repeat(50);
    let files = [
        (".gitignore", "lib/\nlogs/\n*.bin\n"),
        ("src/lib/deep/util.ts", "old"),
        ("src/lib/small", "old"),
        ("src/lib/deep-cache/a", ""),
        ("src/lib/large", &large),
        ("logs/.gitkeep", ""),
        ("model.bin", &large),
    ];
    let world = World::with_limits(Limits { ignored_file_bytes: 40, ..limits() }, &files);
    world.user_runs("git init -q; git add -f src/lib/deep logs model.bin");
    let before = world.snapshot();
    let plan = world.plan(&[&world.agent_runs("rm -r src/lib/deep model.bin; echo new > src/lib/small")]);
    let left_out = "logs:IgnoredFolder src/lib/deep-cache:IgnoredFolder src/lib/large:LargeIgnoredFile";
    assert_eq!(gaps(&plan.uncovered), left_out);
    world.apply(&plan, &[]);
    assert_eq!(world.snapshot(), before);

    // The index may be that of a repository around the project.
    let inner = world.store.folder(&world.root.join("src")).unwrap();
    inner.open_window("b", "", "", &|| false).unwrap();
    assert_eq!(gaps(&inner.coverage().uncovered), "lib/deep-cache:IgnoredFolder lib/large:LargeIgnoredFile");
}

#[test]
fn many_ignored_files_in_a_folder_cost_the_project_no_coverage() {
    for ignore in ["data/", "data/*\n!data/README"] {
        let limits = Limits { ignored_bytes_per_folder: 250, folder_bytes: 1000, ..limits() };
        let files = [(".gitignore", ignore), ("a", "old"), ("data/README", &"r".repeat(300)), ("data/z.env", "KEY")];
        let world = World::with_limits(limits, &files).restart_after(|root| {
            (0..20).for_each(|name| put(&root.join(format!("data/{name}")), noise(name, 100)));
        });
        world.user_runs("git init -q; git add -f data/README");
        let plan = world.plan(&[&world.agent_runs("rm a data/README data/z.env")]);
        assert_eq!(actions(&plan), "a:Recreate data/README:Recreate data/z.env:Recreate");
        assert_eq!(plan.uncovered.len(), 20);
        world.apply(&plan, &[]);

        // A file that comes to fit was not created, and one that stops fitting was not deleted.
        assert_eq!(actions(&world.plan(&[&world.agent_runs("rm data/1? data/[2-9]")])), "");
        assert_eq!(gaps(&world.folder.coverage().uncovered), "");
        let more = world.agent_runs("for name in $(seq 2 19); do cp data/0 data/$name; done");
        assert_eq!(actions(&world.plan(&[&more])), "");
    }
}

#[test]
fn ignoring_a_whole_folder_does_not_read_what_was_left_out_of_it() {
    let limits = Limits { ignored_file_bytes: 10, folder_bytes: 100, ..limits() };
    let world = World::with_limits(limits, &[(".gitignore", "*.db"), ("data/a.db", &"x".repeat(200))]);
    world.agent_runs("echo data/ > .gitignore");
    assert_eq!(gaps(&world.folder.coverage().uncovered), "data:IgnoredFolder");
}

#[test]
fn coverage_follows_the_index_though_no_file_changes() {
    for watch in [true, false] {
        let files = [("nested/.gitignore", "lib/"), ("nested/lib/a", "old")];
        let world = World::with_limits(Limits { watch, ..limits() }, &files);
        world.user_runs("git init -q; git init -q nested");
        world.folder.recover("a").unwrap();
        world.observe();
        world.user_runs("git -C nested add -f lib");
        world.undo(&world.agent_runs("echo new > nested/lib/a"));
        assert_eq!(world.read("nested/lib/a"), "old");
        world.user_writes("nested/lib/a", "mine");
        world.observe();
        assert_eq!(world.folder.outside_edits("a").unwrap(), ["nested/lib/a"]);

        world.user_runs("git -C nested rm -qrf --cached lib");
        let world = world.restart();
        world.observe();
        assert_eq!(gaps(&world.folder.coverage().uncovered), "nested/lib:IgnoredFolder");
        assert!(world.plan_all("a").files.iter().all(|file| file.suggested == Choice::Keep));
    }
}

#[test]
fn what_leaves_the_index_stays_covered() {
    for ignore in ["dist/", ""] {
        let world = World::with_files(&[(".gitignore", ignore), ("dist/k", "committed")]);
        world.user_runs("git init -q; git add -f .; git commit -qm first; echo mine > dist/k");
        world.agent_runs("echo dist/ >> .gitignore; git rm -qrf --cached .; git add .");
        world.agent_runs("git reset -q --hard; touch done");
        world.restore("a");
        assert_eq!(world.read("dist/k"), "mine\n");
    }
}

#[test]
fn what_a_command_made_out_of_sight_is_not_brought_back_unasked() {
    let world = World::with_files(&[(".gitignore", "dist/")]);
    world.user_runs(
        "git init -qb main; git add .; git commit -qm first; git checkout -qb pages; mkdir -p dist/deep
         echo page > dist/deep/p; echo other > dist/edited; git add -f dist; git commit -qm pages; git checkout -q main
         mkdir dist; echo mine > dist/mine",
    );
    let born = platform::now();
    eventually(|| platform::is_surely_before(born, platform::now()));
    let world = world.restart();
    world.agent_runs("git checkout -q pages");
    world.user_writes("dist/edited", "mine too");
    world.agent_runs("rm dist/edited dist/mine");
    world.agent_runs("git checkout -qf main");
    let plan = world.plan_all("a");
    let doubts: Vec<_> = plan.files.iter().map(|file| (&*file.path, file.doubt.map(|(doubt, _)| doubt))).collect();
    assert_eq!(doubts, [("dist/deep/p", Some(Doubt::Unseen)), ("dist/edited", None), ("dist/mine", None)]);
    assert_eq!(gaps(&plan.uncovered), "dist:IgnoredFolder");
    world.apply(&plan, &[]);
    assert_eq!(world.files(), ".gitignore=dist/ dist/edited=mine too dist/mine=mine");
    assert!(!world.root.join("dist/deep").exists());
}

#[test]
fn a_folder_that_stops_being_ignored_was_not_created() {
    let world = World::with_files(&[(".gitignore", "build/"), ("build/deep/old", "old")]);
    let plan = world.plan(&[&world.agent_runs("rm .gitignore")]);
    assert_eq!((actions(&plan), gaps(&plan.uncovered)), (".gitignore:Recreate".into(), "build:IgnoredFolder".into()));
    let set = world.agent_runs("echo new > build/deep/old");
    assert_eq!(world.changed(&[set.id]), "build/deep/old:Modified");
}

#[test]
fn a_command_cannot_hide_its_work_by_ignoring_it() {
    let world = World::with_files(&[("src/a", "1"), ("src/deep/b", "2"), ("src/same", "3")]);
    let before = world.snapshot();
    let set = world.agent_runs("echo src/ > .gitignore; rm src/a; echo new > src/deep/b");
    assert_eq!(world.changed(&[set.id]), ".gitignore:Created src/a:Deleted src/deep/b:Modified");
    world.undo(&set);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn rules_come_from_the_repository_that_holds_each_folder() {
    let world = World::with_files(&[]);
    world.user_runs(
        "mkdir -p ../mono/.git ../mono/pkg; cd ../mono; printf 'out/\\n/pkg/top/\\n/hidden/\\n' > .gitignore
         mkdir -p pkg/out pkg/top pkg/sub/top pkg/nested/.git pkg/nested/out hidden/out",
    );
    for (root, expected) in [("pkg", "out:IgnoredFolder top:IgnoredFolder"), ("hidden", "")] {
        let folder = world.store.folder(&world.base.join("mono").join(root)).unwrap();
        folder.open_window("a", "", "", &|| false).unwrap();
        assert_eq!(gaps(&folder.coverage().uncovered), expected);
    }
}

#[test]
fn a_nested_repository_comes_back_without_its_git_data_and_says_so() {
    let world = World::with_files(&[("clone/a", "work"), ("clone/.git/HEAD", "ref"), ("module/.git", "gitdir: x")]);
    let plan = world.plan(&[&world.agent_runs("rm -r clone")]);
    assert_eq!((actions(&plan), gaps(&plan.uncovered)), ("clone/a:Recreate".into(), "clone/.git:Git".into()));
}

#[test]
fn large_files_are_named_and_never_deleted() {
    let limits = Limits { file_bytes: 20, ignored_file_bytes: 10, ..limits() };
    let large = "x".repeat(30);
    let world = World::with_limits(
        limits,
        &[("large", &large), ("grows", "small"), (".gitignore", "*.db"), ("a.db", &large[..15])],
    );
    world.observe();
    assert_eq!(gaps(&world.folder.coverage().uncovered), "a.db:LargeIgnoredFile large:TooLarge");
    let plan = world.plan(&[&world.agent_runs("cp large grows; cp large made; echo cut > large")]);
    assert_eq!(actions(&plan), "grows:Conflict(Binary)");
    assert_eq!(gaps(&plan.uncovered), "a.db:LargeIgnoredFile grows:TooLarge large:TooLarge made:TooLarge");
    let forced = world.apply(&plan, &[("grows", Choice::Revert)]);
    assert_eq!(["grows", "large", "made"].map(|path| world.read(path)), ["small", "cut\n", &large]);
    world.undo(&forced);
    assert_eq!(world.read("grows"), large);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_captured() {
    let world = World::with_files(&[("a", "old"), ("secret", "s"), ("vault/key", "k")]);
    let world = world.restart_after(|root| {
        ["secret", "vault"].iter().for_each(|path| platform::set_mode(&root.join(path), 0).unwrap());
    });
    world.user_runs("mkfifo pipe");
    world.observe();
    let coverage = world.folder.coverage();
    assert_eq!((coverage.files, coverage.uncovered_count), (1, 3));
    assert_eq!(gaps(&coverage.uncovered), "pipe:Special secret:Unreadable vault:Unreadable");
    world.agent_runs("echo new > a; chmod 700 secret vault");
    assert_eq!(gaps(&world.plan_all("a").uncovered), "pipe:Special secret:Unreadable vault:Unreadable");
    world.restore("a");
    assert_eq!((world.files(), world.folder.coverage().files), ("a=old secret=s vault/key=k".into(), 3));
}

#[test]
fn folders_nested_too_deeply_are_named() {
    let deepest = "d/".repeat(128);
    let world = World::with_files(&[(&format!("{deepest}in"), ""), (&format!("{deepest}d/out"), "")]);
    world.observe();
    assert_eq!(gaps(&world.folder.coverage().uncovered), format!("{deepest}d:TooLarge"));
    world.undo(&world.agent_does("a", || fs::remove_dir_all(world.root.join("d")).unwrap()));
    assert_eq!(world.files(), format!("{deepest}in="));
}

#[test]
fn the_data_folder_is_never_captured_or_written() {
    let world = World::with_files(&[("a", "")]);
    let home = world.store.folder(&world.base).unwrap();
    assert_eq!(home.open_window("a", "", "", &|| false).unwrap().close().unwrap(), None);
    assert_eq!((home.coverage().files, gaps(&home.coverage().uncovered)), (1, "data:DataFolder".into()));
    let refused = home.write("a", "", &world.base.join("project/../data/new"), None, Some(b""));
    assert!(matches!(refused, Err(Error::Closed { .. })));
}

#[test]
fn past_a_limit_coverage_shrinks_visibly_and_edits_are_still_undone() {
    let small = [
        (Limits { folder_files: 2, ..limits() }, Limit::Files),
        (Limits { folder_bytes: 5, ..limits() }, Limit::Bytes),
    ];
    for (limits, limit) in small {
        let world = World::with_limits(limits, &[("a", "old"), ("b", "old"), ("c", "old")]);
        world.agent_runs("echo new > a");
        assert_eq!(world.folder.coverage().status, Status::Shrunk(limit));
        world.agent_writes("b", "new");
        assert_eq!(gaps(&world.plan_all("a").uncovered), ".:Shrunk");
        world.restore("a");
        assert_eq!(world.files(), "a=new b=old c=old");
    }
}

#[test]
fn a_capture_that_keeps_a_command_waiting_too_long_shrinks_coverage() {
    let world = World::with_limits(Limits { capture_time: Duration::ZERO, ..limits() }, &[]);
    // Far more than a scan gets through before it calls for more threads, which is when its time is first checked.
    world.agent_does("a", || (0..40).for_each(|seed| put(&world.root.join(format!("{seed}/a")), noise(seed, 1 << 20))));
    assert_eq!(world.folder.coverage().status, Status::Shrunk(Limit::Time));
}

#[test]
fn a_command_that_outgrows_the_limits_shrinks_coverage() {
    let world = World::with_limits(Limits { folder_bytes: 1000, ..limits() }, &[("a", "old")]);
    let set = world.agent_does("a", || put(&world.root.join("huge"), noise(0, 2000)));
    assert_eq!(world.folder.coverage().status, Status::Shrunk(Limit::Bytes));
    assert_eq!(gaps(&world.plan(&[&set]).uncovered), ".:Shrunk");
}

#[test]
fn a_failed_capture_names_its_path_and_is_tried_again() {
    let world = World::with_files(&[("a", "old")]);
    world.observe();
    fs::rename(&world.root, world.base.join("away")).unwrap();
    for _ in 0..2 {
        let error = world.folder.open_window("a", "", "", &|| false).err().unwrap();
        assert!(error.to_string().starts_with(world.root.to_str().unwrap()), "{error}");
        assert!(matches!(world.folder.coverage().status, Status::Failed { .. }));
    }
    fs::rename(world.base.join("away"), &world.root).unwrap();
    world.undo(&world.agent_runs("echo new > a"));
    assert_eq!((world.files(), world.folder.coverage().status), ("a=old".into(), Status::Full));
}

#[test]
fn only_a_window_waits_for_the_first_capture_and_it_can_be_cancelled() {
    let world = World::with_files(&[]);
    put(&world.base.join("slow/a"), "old");
    // As if another process were in the middle of capturing it.
    let root = fs::canonicalize(world.base.join("slow")).unwrap();
    let locks = store::locks::Locks::new(&world.base.join("data/checkpoints"));
    let busy = locks.exclusive(&format!("capture_{}", store::index::id_of(&root))).unwrap();
    let folder = world.store.folder(&root).unwrap();
    let (sender, heard) = mpsc::channel();
    folder.on_coverage(move |coverage| sender.send(coverage.clone()).is_ok());

    folder.recover("a").unwrap();
    let edit = folder.write("a", "", &root.join("a"), Some(b"old"), Some(b"new")).unwrap();
    folder.apply(&folder.plan("a", &[edit.id], None).unwrap(), &Choices::new(), "a", "").unwrap();
    assert!(matches!(folder.open_window("a", "", "", &|| true), Err(Error::Cancelled)));
    assert_eq!(folder.coverage().status, Status::Capturing);
    drop(busy);
    assert_eq!(heard.iter().find(|coverage| coverage.status == Status::Full).unwrap().files, 1);
    assert!(folder.outside_edits("a").unwrap().is_empty());
    drop(folder);
    assert_eq!(heard.iter().count(), 0, "the listener went with the folder");
}
