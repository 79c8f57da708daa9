//! Restore, Undo and Redo.

use std::fs;

use super::world::*;
use crate::*;

#[cfg(unix)]
#[test]
fn everything_that_a_command_did_is_reversed_exactly() {
    let names = ["edit.txt", "gone.txt", "moved.txt", "dir/deep/f.txt", "script.sh", "swap", "private/key", "fold/x"];
    let texts = names.map(|name| format!("{name}\r\n"));
    let world = World::with_files(&names.into_iter().zip(texts.iter().map(String::as_str)).collect::<Vec<_>>());
    put(&world.root.join("image.bin"), noise(1, 300_000));
    world.user_runs("chmod 600 image.bin; chmod 700 private; chmod 755 script.sh; ln -s edit.txt link; mkdir empty");
    let before = world.snapshot();
    let set = world.agent_runs(
        "echo x > edit.txt; rm -r gone.txt image.bin swap dir private fold empty; mv moved.txt there.txt; echo f > fold
         chmod 644 script.sh; ln -sfn script.sh link; mkdir -p swap locked; echo x > swap/inner
         echo y > locked/y; chmod 555 locked",
    );
    let after = world.snapshot();
    let plan = world.plan(&[&set]);
    assert_eq!(world.snapshot(), after, "a plan writes nothing");
    assert_eq!(
        actions(&plan),
        "dir/deep/f.txt:Recreate edit.txt:Revert fold:Delete fold/x:Recreate gone.txt:Recreate image.bin:Recreate \
         link:Revert locked/y:Delete moved.txt:Recreate private/key:Recreate script.sh:Revert swap:Recreate \
         swap/inner:Delete there.txt:Delete"
    );
    let restore = world.apply(&plan, &[]);
    assert_eq!(world.snapshot(), before);
    let redo = world.undo(&restore);
    assert_eq!(world.snapshot(), after);
    world.undo(&redo);
    assert_eq!(world.changed(&world.ids("a")), "");
}

#[test]
fn the_users_edits_survive_even_in_the_same_file() {
    let world = World::with_files(&[("a.txt", &lines(&[]))]);
    world.agent_writes("a.txt", &lines(&[(5, "agent")]));
    world.user_writes("a.txt", &lines(&[(5, "agent"), (20, "mine")]));
    world.agent_does("a", || world.user_writes("a.txt", &lines(&[(5, "agent"), (20, "mine"), (35, "agent")])));
    world.user_writes("notes.md", "mine");
    let saved = || fs::metadata(world.root.join("notes.md")).unwrap().modified().unwrap();
    let (plan, time) = (world.plan_all("a"), saved());
    assert_eq!(actions(&plan), "a.txt:Merge");
    assert!(plan.files[0].edited_since && plan.files[0].sets == world.ids("a"));
    world.apply(&plan, &[]);
    assert_eq!((world.read("a.txt"), saved()), (lines(&[(20, "mine")]), time));
    assert_eq!(world.changed(&world.ids("a")), "", "the user's line is not the agent's work");
}

#[test]
fn a_conflict_is_left_alone_unless_chosen_and_can_be_revisited() {
    let world = World::with_files(&[("a.txt", "old\n")]);
    world.agent_writes("a.txt", "agent\n");
    world.user_writes("a.txt", "mine\n");
    assert_eq!(actions(&world.plan_all("a")), "a.txt:Conflict(Overlap)");
    world.restore("a");
    assert_eq!(world.files(), "a.txt=mine");
    let forced = world.apply(&world.plan_all("a"), &[("a.txt", Choice::Revert)]);
    assert_eq!((world.files(), actions(&world.plan_all("a"))), ("a.txt=old".into(), String::new()));
    world.undo(&forced);
    assert_eq!(world.files(), "a.txt=mine");
}

#[test]
fn each_kind_of_conflict_is_named() {
    let world = World::with_files(&[("binary", "\0old"), ("deleted", "old"), ("kind", "old"), ("taken", "old name")]);
    let set = world.agent_runs("printf '\\0new' > binary; echo 1 > deleted; echo 2 > kind; rm taken; echo 3 > made");
    world.user_runs(
        "printf '\\0my' > binary; rm deleted kind; mkdir kind; touch kind/x; echo my > taken; echo my >> made",
    );
    let (plan, before) = (world.plan(&[&set]), world.snapshot());
    assert_eq!(
        actions(&plan),
        "binary:Conflict(Binary) deleted:Conflict(Deleted) kind:Conflict(Blocked) made:Conflict(Edited) \
         taken:Conflict(Recreated)"
    );
    world.apply(&plan, &[("kind", Choice::Revert)]);
    assert_eq!(world.snapshot(), before, "a file is never forced over a folder with contents");
}

#[test]
fn undoing_a_middle_turn_keeps_later_turns_even_when_forced() {
    let world = World::with_files(&[("a.txt", &lines(&[]))]);
    let middle = world.agent_writes("a.txt", &lines(&[(5, "middle"), (20, "middle")]));
    world.agent_writes("a.txt", &lines(&[(5, "middle"), (20, "last"), (35, "last")]));
    let plan = world.plan(&[&middle]);
    assert_eq!(actions(&plan), "a.txt:Conflict(Overlap)");
    world.apply(&plan, &[("a.txt", Choice::Revert)]);
    assert_eq!(world.read("a.txt"), lines(&[(35, "last")]));
}

#[test]
fn a_second_undo_of_the_same_turn_needs_nothing() {
    let world = World::with_files(&[("a", "1"), ("b", &lines(&[]))]);
    let turn = [("a", "2"), ("a", "3"), ("b", &lines(&[(5, "agent")])), ("c", "new")]
        .map(|(path, text)| world.agent_writes(path, text));
    world.user_writes("b", &lines(&[(5, "agent"), (30, "mine")]));
    world.apply(&world.plan(&turn.each_ref()), &[]);
    assert_eq!(actions(&world.plan(&turn.each_ref())), "");
}

#[test]
fn the_halves_of_a_move_conflict_together() {
    for moves in [&["mv notes archive"][..], &["mv notes step", "mv step archive"]] {
        let world = World::with_files(&[("notes", "the only copy")]);
        moves.iter().for_each(|script| drop(world.agent_runs(script)));
        world.user_writes("notes", "new");
        assert_eq!(actions(&world.plan_all("a")), "archive:Conflict(Move) notes:Conflict(Recreated)");
        world.restore("a");
        assert_eq!(world.files(), "archive=the only copy notes=new");
    }
}

#[test]
fn code_that_moved_to_another_file_is_not_lost_from_both() {
    let world = World::with_files(&[("a", "stays\nfn moved() {\n    body\n}\n"), ("other", "old")]);
    world.agent_writes("b", "header\nfn moved() {\nbody\n}\n");
    world.agent_writes("a", "stays\n");
    world.agent_writes("other", "new");
    world.user_writes("a", "stays\nmine\n");
    assert_eq!(actions(&world.plan_all("a")), "a:Conflict(Overlap) b:Conflict(Move) other:Revert");
}

#[test]
fn a_name_that_the_user_took_after_an_undo_is_theirs() {
    let world = World::with_files(&[]);
    world.undo(&world.agent_writes("a", "agent"));
    world.user_writes("a", "mine");
    assert_eq!(actions(&world.plan_all("a")), "");
}

#[test]
fn a_conflict_midway_offers_the_state_reached() {
    let world = World::with_files(&[("a", &lines(&[]))]);
    world.agent_writes("a", &lines(&[(5, "first")]));
    world.agent_writes("a", &lines(&[(5, "first"), (30, "second")]));
    world.user_writes("a", &lines(&[(5, "mine"), (30, "second")]));
    let plan = world.plan_all("a");
    assert!(plan.files[0].has_partial);
    let after = |choice| String::from_utf8(world.folder.sides(&plan, "a", choice).unwrap().after.unwrap()).unwrap();
    assert_eq!(
        [Choice::Keep, Choice::Partial, Choice::Revert].map(after),
        [world.read("a"), lines(&[(5, "mine")]), lines(&[])]
    );
    world.apply(&plan, &[("a", Choice::Partial)]);
    assert_eq!(world.read("a"), lines(&[(5, "mine")]));
}

#[test]
fn a_new_folder_goes_only_when_empty_and_a_kept_file_keeps_its_folder() {
    let world = World::with_files(&[]);
    world.agent_runs("mkdir -p a/b c/d e; echo 1 > a/b/x; echo 2 > c/d/y; echo 3 > e/z");
    world.user_writes("a/mine", "mine");
    world.apply(&world.plan_all("a"), &[("e/z", Choice::Keep)]);
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["a", "a/mine", "e", "e/z"]);
}

#[test]
fn one_file_can_be_taken_back_alone() {
    let world = World::with_files(&[("keep", "old")]);
    world.agent_runs("mkdir new; echo x > new/file; echo new > keep");
    let plan = world.folder.plan("a", &world.ids("a"), Some(&["new/file".to_owned()])).unwrap();
    world.apply(&plan, &[]);
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["keep"]);
    assert_eq!(world.changed(&world.ids("a")), "keep:Modified");
}

#[test]
fn keeping_a_file_that_is_in_anothers_way_is_refused() {
    let world = World::with_files(&[("swap", "file")]);
    let plan = world.plan(&[&world.agent_runs("rm swap; mkdir swap; echo x > swap/inner")]);
    let error = world.folder.apply(&plan, &[("swap/inner".into(), Choice::Keep)].into(), "a", "").unwrap_err();
    assert!(error.to_string().contains("swap: a file that is being kept is in its way"), "{error}");
    assert_eq!(world.files(), "swap/inner=x");
}

#[test]
fn a_plan_that_is_no_longer_true_is_refused() {
    let world = World::with_files(&[("a", "old"), ("b", "old")]);
    let set = world.agent_runs("echo new > a; echo new > b");
    let plan = world.plan(&[&set]);
    world.user_writes("unrelated", "mine");
    assert_eq!(world.plan(&[&set]).id, plan.id);
    world.user_writes("b", "mine");
    assert_ne!(world.plan(&[&set]).id, plan.id);
    let refused = world.folder.apply(&plan, &Choices::new(), "a", "");
    assert!(matches!(refused, Err(Error::StalePlan { path }) if path == "b"));
    assert_eq!((world.files(), world.ids("a")), ("a=new b=mine unrelated=mine".into(), vec![set.id]));
}

#[cfg(unix)]
#[test]
fn a_restore_never_writes_through_a_link() {
    let world = World::with_files(&[("dir/a", "old")]);
    let set = world.agent_runs("rm dir/a");
    let early = world.plan(&[&set]);
    world.user_runs("mkdir ../elsewhere; rmdir dir; ln -s ../elsewhere dir");
    assert!(matches!(world.folder.apply(&early, &Choices::new(), "a", ""), Err(Error::StalePlan { .. })));
    let plan = world.plan(&[&set]);
    assert_eq!(actions(&plan), "dir/a:Conflict(Blocked)");
    world.apply(&plan, &[("dir/a", Choice::Revert)]);
    assert!(snapshot(&world.base.join("elsewhere")).is_empty());
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_written_rolls_the_others_back_and_is_named() {
    for (command, culprit) in [("echo new > m/sixth", "m/sixth"), ("echo new > m/made", "m/made")] {
        let world = World::with_files(&[("a", "old"), ("m/sixth", "old"), ("z", "old")]);
        let set = world.agent_runs(&format!("echo new > a; rm z; echo new > zz; {command}"));
        world.user_runs("chmod 555 m");
        let before = world.snapshot();
        let error = world.folder.apply(&world.plan(&[&set]), &Choices::new(), "a", "").unwrap_err().to_string();
        assert!(error.contains(culprit) && error.contains("Permission denied"), "{error}");
        assert_eq!((world.snapshot(), world.ids("a")), (before, vec![set.id]));
        world.user_runs("chmod 755 m");
    }
}

#[test]
fn redo_works_after_more_work_and_a_restart() {
    let world = World::with_files(&[]);
    let first = world.agent_runs("echo work > a");
    let restore = world.undo(&first);
    let later = world.agent_writes("b", "other");
    let world = world.restart();
    let plan = world.plan(&[&restore, &later]);
    assert_eq!(plan.notes.brings_back, [first.id]);
    world.apply(&plan, &[]);
    assert_eq!(world.files(), "a=work");
}

#[test]
fn git_is_left_alone_and_its_moves_are_noted() {
    let world = World::with_files(&[("a", &lines(&[])), ("b", "old"), ("nested/c", "old")]);
    world.user_runs("git init -qb main; git add -A; git commit -qm one; git -C nested init -q");
    world.agent_does("a", || {
        world.user_writes("a", &lines(&[(5, "agent")]));
        world.user_runs("echo new > b; echo new > nested/c");
    });
    world.user_runs("git commit -qam two; git pack-refs --all; git checkout -qb other");
    world.user_writes("a", &lines(&[(5, "agent"), (30, "mine")]));
    world.user_runs("git add a");
    let git = || [".git", "nested/.git"].map(|dir| snapshot(&world.root.join(dir)));
    let (plan, before) = (world.plan_all("a"), git());
    assert_eq!(actions(&plan), "a:Conflict(BranchSwitched) b:Revert nested/c:Revert");
    assert!(plan.notes.head_moved && plan.notes.branch_switched == Some(("main".into(), "other".into())));
    world.apply(&plan, &[]);
    assert_eq!((world.read("b"), world.read("nested/c")), ("old".into(), "old".into()));
    assert_eq!(git(), before);
}

#[test]
fn a_rewound_session_inherits_the_log() {
    let world = World::with_files(&[]);
    world.agent_writes("a", "first");
    world.store.inherit("a", "branch").unwrap();
    world.agent_writes("a", "the original goes on");
    let notes = world.plan_all("branch").notes;
    assert_eq!((notes.shared_with, notes.later_owners), (vec!["a".to_owned()], vec!["a".to_owned()]));
    assert_eq!(world.ids("branch"), world.ids("a")[..1]);
}

#[test]
fn a_restore_follows_a_renamed_project() {
    let world = World::with_files(&[("a", "old")]);
    let set = world.agent_runs("echo new > a");
    let world = world.restart_after(|root| fs::rename(root, root.with_file_name("renamed")).unwrap());
    let folder = world.store.folder(&world.base.join("renamed")).unwrap();
    folder.apply(&folder.plan("a", &[set.id], None).unwrap(), &Choices::new(), "a", "").unwrap();
    assert_eq!(fs::read(world.base.join("renamed/a")).unwrap(), b"old");
}

#[test]
fn a_command_that_deletes_the_whole_project_is_undone() {
    let world = World::with_files(&[("a", "1"), ("dir/b", "2")]);
    world.undo(&world.agent_does("a", || fs::remove_dir_all(&world.root).unwrap()));
    assert_eq!(world.files(), "a=1 dir/b=2");
    world.undo(&world.agent_runs("echo 3 > dir/b"));
    assert_eq!(world.files(), "a=1 dir/b=2");
}

#[test]
fn a_rename_that_changes_only_the_letter_case_is_undone() {
    let world = World::with_files(&[("readme", "the only copy"), ("docs/a", "inside")]);
    let set = world.agent_does("a", || {
        for (from, to) in [("readme", "step"), ("step", "README"), ("docs", "step"), ("step", "Docs")] {
            fs::rename(world.root.join(from), world.root.join(to)).unwrap();
        }
    });
    let undo = world.undo(&set);
    assert_eq!(world.files(), "docs/a=inside readme=the only copy");
    world.undo(&undo);
    assert_eq!(world.files(), "Docs/a=inside README=the only copy");
}

#[test]
fn long_and_odd_paths_come_back() {
    let long = format!("{}file", format!("{}/", "d".repeat(60)).repeat(8));
    let world = World::with_files(&[(&long, "deep"), ("caf\u{e9} \u{fffd}00ff", "odd")]);
    #[cfg(target_os = "linux")]
    put(&world.root.join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff\xfe/\xff\n")), "bytes");
    let before = world.snapshot();
    let set = world.agent_does("a", || {
        for path in fs::read_dir(&world.root).unwrap().map(|entry| entry.unwrap().path()) {
            fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).unwrap();
        }
    });
    world.undo(&set);
    assert_eq!(world.snapshot(), before);
}

#[cfg(windows)]
#[test]
fn a_junction_comes_back_and_is_never_entered() {
    let world = World::with_files(&[("real/a", "text")]);
    junction::create(world.root.join("real"), world.root.join("joined")).unwrap();
    let set = world.agent_does("a", || fs::remove_dir(world.root.join("joined")).unwrap());
    assert_eq!(world.changed(&[set.id]), "joined:Deleted");
    world.undo(&set);
    assert_eq!(world.read("joined/a"), "text");
}

#[cfg(windows)]
#[test]
fn a_file_that_another_program_holds_is_retried_and_then_named() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ_ONLY: u32 = 1;

    let world = World::with_files(&[("held", "old"), ("other", "old")]);
    let set = world.agent_runs("echo new > held; echo new > other");
    let held = fs::File::options().read(true).share_mode(SHARE_READ_ONLY).open(world.root.join("held")).unwrap();
    let error = world.folder.apply(&world.plan(&[&set]), &Choices::new(), "a", "").unwrap_err();
    assert!(error.to_string().contains("held"), "{error}");
    assert_eq!(world.files(), "held=new other=new");
    std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually(|| fs::read(world.root.join("other")).is_ok_and(|bytes| bytes == b"old"));
            drop(held);
        });
        world.undo(&set);
    });
    assert_eq!(world.files(), "held=old other=old");
}
