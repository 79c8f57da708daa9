//! Whose a change is, and when that is in doubt.

use std::{fs, thread, time::Duration};

use super::world::*;
use crate::*;

fn doubts(plan: &Plan) -> String {
    let doubt =
        |file: &PlannedFile| format!("{}:{:?}:{:?}", file.path, file.doubt.map(|doubt| doubt.0), file.suggested);
    plan.files.iter().map(doubt).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_change_that_keeps_size_and_time_is_seen() {
    for watch in [true, false] {
        let world = World::with_limits(Limits { watch, ..limits() }, &[("a", "0000")]);
        let path = world.root.join("a");
        let time = fs::metadata(&path).unwrap().modified().unwrap();
        for text in ["1111", "2222", "3333"] {
            world.agent_does("a", || {
                fs::write(&path, text).unwrap();
                fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
            });
        }
        world.restore("a");
        assert_eq!(world.files(), "a=0000");
    }
}

#[test]
fn sessions_that_share_a_folder_take_back_only_their_own_work() {
    let world = World::with_files(&[("a", "old"), ("b", "old")]);
    let other = world.second_process();
    let window = world.window("a");
    world.user_writes("a", "by a");
    other.folder.write("b", "", &other.root.join("b"), Some(b"old"), Some(b"by b")).unwrap();
    other.folder.write("b", "", &other.root.join("new/c"), None, Some(b"by b")).unwrap();
    assert_eq!(window.close().unwrap().unwrap().doubt, None);
    other.agent_does("b", || other.user_writes("d", "by b"));
    world.restore("c");
    assert_eq!(world.files(), "a=by a b=by b d=by b new/c=by b");
    world.restore("a");
    assert_eq!(world.files(), "a=old b=by b d=by b new/c=by b");
}

#[test]
fn what_changes_while_two_windows_are_open_is_doubtful_in_both() {
    let world = World::with_files(&[]);
    let other = world.second_process();
    let first = world.window("a");
    world.user_writes("alone", "");
    let second = other.window("b");
    world.user_writes("shared", "");
    assert_eq!(second.close().unwrap().unwrap().doubt, Some(Doubt::Overlapped));
    first.close().unwrap();
    assert_eq!(doubts(&world.plan_all("a")), "alone:None:Revert shared:Some(Overlapped):Keep");
}

#[test]
fn an_edit_inside_the_owners_own_window_keeps_its_place_in_time() {
    let world = World::with_files(&[("a", "1")]);
    world.agent_does("a", || {
        world.user_writes("a", "2");
        world.agent_writes("a", "3");
        world.agent_does("b", || world.user_writes("b", ""));
        world.user_writes("a", "4");
    });
    assert_eq!(doubts(&world.plan_all("a")), "a:None:Revert b:Some(Overlapped):Keep");
    world.restore("a");
    assert_eq!(world.files(), "a=1 b=");
}

#[test]
fn a_long_window_is_reverted_except_where_the_user_has_been_editing() {
    let world =
        World::with_limits(Limits { short_window: Duration::ZERO, ..limits() }, &[("mine", "1"), ("other", "1")]);
    world.observe();
    world.user_writes("mine", "2");
    let plan = world.plan(&[&world.agent_runs("echo 3 > mine; echo 3 > other")]);
    assert_eq!(doubts(&plan), "mine:Some(LongWindow):Keep other:Some(LongWindow):Revert");
    world.folder.apply(&plan, &plan.keep_doubtful(), "a", "").unwrap();
    assert_eq!(world.files(), "mine=3 other=3");
    world.apply(&plan, &[]);
    assert_eq!(world.files(), "mine=3 other=1");
}

#[test]
fn a_window_in_which_head_moved_is_doubtful() {
    let world = World::with_files(&[("a", "1")]);
    world.user_runs("git init -q; git add a; git commit -qm one; git worktree add -q ../tree");
    assert_eq!(world.agent_runs("echo 2 > a; git add a").doubt, None);
    assert_eq!(world.agent_runs("echo 3 > a; git commit -qam two").doubt, Some(Doubt::HeadMoved));
    let tree = world.store.folder(&world.base.join("tree")).unwrap();
    let window = tree.open_window("a", "", "", &|| false).unwrap();
    world.user_runs("cd ../tree; echo 4 > a; git commit -qam three");
    assert_eq!(window.close().unwrap().unwrap().doubt, Some(Doubt::HeadMoved));
}

#[test]
fn a_file_moved_in_from_an_uncovered_place_is_kept() {
    let world =
        World::with_files(&[(".gitignore", "build/"), ("build/out", "built"), ("inner", "text"), ("../loose", "only")]);
    world.user_writes("../far", "only too");
    // Files have to be older than a tick of the file system's clock.
    let written = platform::stat(&world.base.join("far")).unwrap().changed;
    while !platform::is_surely_before(written, platform::now()) {
        thread::sleep(Duration::from_millis(5));
    }
    // Between file systems, `mv` copies the file with its times and deletes it.
    let set = world.agent_runs(
        "mv ../loose loose; mv build/out out; cp -p ../far far; rm ../far; mv inner moved; echo more >> moved; echo x > new",
    );
    assert_eq!(
        doubts(&world.plan(&[&set])),
        "far:Some(MovedIn):Keep inner:None:Revert loose:Some(MovedIn):Keep moved:None:Revert new:None:Revert \
         out:Some(MovedIn):Keep"
    );
}

#[test]
fn changes_while_only_a_background_job_runs_are_its_owners_but_kept() {
    let world = World::with_files(&[("dir/gone", "")]);
    let window = world.window("a");
    world.folder.set_background_job("a", Some("server")).unwrap();
    window.close().unwrap();
    world.user_runs("echo x > during; rm -r dir");
    world.folder.set_background_job("a", None).unwrap();
    world.user_writes("after", "");
    assert_eq!(world.folder.outside_edits("a").unwrap(), ["after"]);
    assert_eq!(world.store.log("a").unwrap()[0].label, "server");
    assert_eq!(doubts(&world.plan_all("a")), "dir/gone:Some(Background):Keep during:Some(Background):Keep");
    world.restore("a");
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["after", "during"]);
}

#[test]
fn each_owner_hears_once_of_the_users_edits_and_of_nobody_elses() {
    for watch in [true, false] {
        let world =
            World::with_limits(Limits { watch, ..limits() }, &[("a", "1"), ("b", "1"), (".gitignore", "*.log")]);
        world.agent_writes("early", "written while the first capture runs");
        world.observe();
        world.folder.recover("b").unwrap();
        world.agent_writes("new/edit", "agent");
        world.undo(&world.agent_runs("echo agent > command"));
        world.user_runs("echo 2 > a; rm b; echo noise > server.log");
        world.observe();
        for owner in ["a", "b"] {
            assert_eq!(world.folder.outside_edits(owner).unwrap(), ["a", "b"]);
            assert!(world.folder.outside_edits(owner).unwrap().is_empty());
        }

        let world = world.restart_after(|root| put(&root.join("while closed"), ""));
        world.folder.recover("newcomer").unwrap();
        world.observe();
        assert_eq!(world.folder.outside_edits("a").unwrap(), ["while closed"]);
        assert!(world.folder.outside_edits("newcomer").unwrap().is_empty());
    }
}

#[cfg(unix)]
#[test]
fn the_scan_after_a_turn_finds_what_no_event_told() {
    let world = World::with_files(&[("a", "1")]);
    fs::hard_link(world.root.join("a"), world.base.join("other name")).unwrap();
    world.observe();
    fs::write(world.base.join("other name"), "2").unwrap();
    world.folder.settle();
    eventually(|| world.folder.outside_edits("a").unwrap() == ["a"]);
}

#[test]
fn more_changes_than_the_event_queue_holds_are_all_seen() {
    let world = World::with_files(&[("a", ""), ("b", ""), ("quiet/last", "old")]);
    let set = world.agent_does("a", || {
        let files = ["a", "b"].map(|name| fs::File::options().write(true).open(world.root.join(name)).unwrap());
        (0..20_000).for_each(|count| files[count % 2].set_len(0).unwrap());
        world.user_writes("quiet/last", "new");
    });
    assert_eq!(world.changed(&[set.id]), "quiet/last:Modified");
}

#[test]
fn processes_that_work_at_once_lose_nothing() {
    let world = World::with_files(&[]);
    thread::scope(|scope| {
        for owner in ["a", "b", "c"] {
            let process = world.second_process();
            scope.spawn(move || {
                for count in 0..15 {
                    let (path, window) = (process.root.join(format!("dir/{owner}{count}")), process.window(owner));
                    process.folder.write(owner, "", &path, None, Some(path.to_str().unwrap().as_bytes())).unwrap();
                    assert_eq!(window.close().unwrap(), None);
                    process.folder.settle();
                }
                process.store.collect().unwrap();
            });
        }
    });
    let before = world.snapshot();
    let restores = ["a", "b", "c"].map(|owner| world.restore(owner));
    assert_eq!(world.files(), "");
    world.apply(&world.plan(&restores.each_ref()), &[]);
    assert_eq!((before.len(), world.snapshot()), (46, before));
}
