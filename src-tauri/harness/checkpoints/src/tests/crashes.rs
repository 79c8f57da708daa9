//! A real process is killed at each step of a capture, a command, an edit, a restore and a collection.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    sync::atomic::{AtomicI64, Ordering::SeqCst},
    thread,
};

use super::world::*;
use crate::*;

const STOPPED: &str = "stopped at the step";

/// Counts down to the step at which to stop. It is only ever set in a child.
static STEPS_LEFT: AtomicI64 = AtomicI64::new(i64::MAX);

pub fn reach_point() {
    if STEPS_LEFT.fetch_sub(1, SeqCst) <= 0 {
        println!("{STOPPED}");
        loop {
            thread::park();
        }
    }
}

/// Starts the calling test again in a process of its own, under `wrapper`.
pub fn this_test_again(wrapper: &[&str]) -> Command {
    let program = env::current_exe().unwrap();
    let mut words = wrapper.iter().map(Path::new).chain([program.as_path()]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).args([thread::current().name().unwrap(), "--exact", "--nocapture"]);
    command
}

/// For each step of `work` in turn: prepares a folder, kills a child there, and checks what the next start makes of it.
/// `work` calls its second argument when the steps are to start counting. Returns what `check` said each time.
fn kill_at_each_step<T>(
    prepare: impl Fn(&Path),
    work: impl Fn(&Path, &dyn Fn()),
    check: impl Fn(&Path) -> T,
) -> Vec<T> {
    if let (Some(base), Ok(step)) = (env::var_os("CRASH_IN"), env::var("CRASH_AT")) {
        work(base.as_ref(), &|| STEPS_LEFT.store(step.parse().unwrap(), SeqCst));
        std::process::exit(0);
    }
    let mut outcomes = Vec::new();
    loop {
        let base = tempfile::tempdir().unwrap();
        prepare(&base.path().join("project"));
        let mut command = this_test_again(&[]);
        command.env("CRASH_IN", base.path()).env("CRASH_AT", outcomes.len().to_string()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stopped =
            BufReader::new(child.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap().ends_with(STOPPED));
        if stopped {
            child.kill().unwrap();
        }
        assert_eq!(child.wait().unwrap().success(), !stopped);
        outcomes.push(check(base.path()));
        if !stopped {
            return outcomes;
        }
    }
}

fn started(base: &Path) -> World {
    let world = World::at(base, limits());
    world.observe();
    world
}

fn three_files(root: &Path) {
    ["a", "dir/b", "swap"].iter().for_each(|path| put(&root.join(path), format!("old {path}")));
}

const OLD: &str = "a=old a dir/b=old dir/b swap=old swap";
const NEW: &str = "a=new made/c=new swap/inner=new";

fn change_three_files(world: &World) {
    fs::remove_dir_all(world.root.join("dir")).unwrap();
    fs::remove_file(world.root.join("swap")).unwrap();
    ["a", "made/c", "swap/inner"].iter().for_each(|path| world.user_writes(path, "new"));
}

#[test]
fn a_first_capture_that_is_killed_is_taken_up_again() {
    let prepare = |root: &Path| (0..5).for_each(|seed| put(&root.join(format!("{seed}/file")), noise(seed, 300_000)));
    let work = |base: &Path, count: &dyn Fn()| {
        count();
        started(base);
    };
    let outcomes = kill_at_each_step(prepare, work, |base| {
        let world = started(base);
        let before = world.snapshot();
        world.undo(&world.agent_does("a", || fs::remove_dir_all(&world.root).unwrap()));
        assert!(world.snapshot() == before);
        world.store.collect().unwrap();
        assert!(world.store.usage().unwrap().used < 2_000_000, "leftovers are removed");
    });
    assert!(outcomes.len() > 8);
}

#[test]
fn a_window_that_a_kill_left_open_is_closed_as_doubtful() {
    let work = |base: &Path, count: &dyn Fn()| {
        let world = started(base);
        count();
        world.agent_does("a", || {
            change_three_files(&world);
            crash_point();
        });
    };
    let mut outcomes = kill_at_each_step(three_files, work, |base| {
        let world = World::at(base, limits());
        world.folder.recover("a").unwrap();
        let (log, plan) = (world.store.log("a").unwrap(), world.plan_all("a"));
        assert!(plan.files.iter().all(|file| file.doubt.is_some() == (file.suggested == Choice::Keep)));
        world.apply(&plan, &plan.files.iter().map(|file| (file.path.as_str(), Choice::Revert)).collect::<Vec<_>>());
        assert_eq!(world.files(), OLD);
        log.iter().map(|set| (set.label.clone(), set.doubt)).collect::<Vec<_>>()
    });
    outcomes.dedup();
    assert_eq!(outcomes, [vec![], vec![("command".into(), Some(Doubt::Crash))], vec![("command".into(), None)]]);
}

#[test]
fn a_restore_that_is_killed_is_finished_or_never_happened() {
    let work = |base: &Path, count: &dyn Fn()| {
        let world = started(base);
        let plan = world.plan(&[&world.agent_does("a", || change_three_files(&world))]);
        count();
        world.apply(&plan, &[]);
    };
    let mut outcomes = kill_at_each_step(three_files, work, |base| {
        for (path, (_, text)) in
            snapshot(&base.join("project")).into_iter().filter(|(path, _)| !path.contains(".belay-"))
        {
            assert!(text.is_none_or(|text| text == "new" || text == format!("old {path}")), "{path} is torn");
        }
        // Opening the folder is enough, whoever does it.
        let world = World::at(base, limits());
        assert_eq!(world.window("somebody else").close().unwrap(), None);
        let (files, log) = (world.files(), world.store.log("a").unwrap());
        assert!(world.folder.outside_edits("a").unwrap().is_empty());
        if let Some(restore) = log.get(1) {
            assert_eq!((restore.kind, restore.label.as_str()), (Kind::Revert, "restore"));
            world.undo(restore);
            assert_eq!(world.files(), NEW);
        }
        (files, log.len())
    });
    assert!(outcomes.len() > 20);
    outcomes.dedup();
    assert_eq!(outcomes, [(NEW.into(), 1), (OLD.into(), 2)]);
}

#[test]
fn what_the_user_writes_after_a_killed_restore_is_not_overwritten() {
    let prepare = |root: &Path| ["a", "b"].iter().for_each(|path| put(&root.join(path), "old"));
    let work = |base: &Path, count: &dyn Fn()| {
        let world = started(base);
        let plan = world.plan(&[&world.agent_runs("echo new > a; echo new > b")]);
        count();
        world.apply(&plan, &[]);
    };
    kill_at_each_step(prepare, work, |base| {
        put(&base.join("project/b"), "mine");
        assert!(["a=new b=mine", "a=old b=mine"].contains(&started(base).files().as_str()));
    });
}

#[test]
fn an_edit_that_is_killed_is_logged_or_never_happened() {
    let work = |base: &Path, count: &dyn Fn()| {
        let world = started(base);
        count();
        world.agent_writes("a", "new");
    };
    let mut outcomes = kill_at_each_step(three_files, work, |base| {
        let world = World::at(base, limits());
        world.folder.recover("a").unwrap();
        let outcome = (world.read("a"), world.ids("a").len());
        world.restore("a");
        assert_eq!(world.files(), OLD);
        outcome
    });
    outcomes.dedup();
    assert_eq!(outcomes, [("old a".into(), 0), ("new".into(), 1)]);
}

#[test]
fn a_collection_that_is_killed_loses_nothing_that_is_needed() {
    let work = |base: &Path, count: &dyn Fn()| {
        let world = started(base);
        world.user_writes("dir/passing", "packed with what is needed");
        world.user_writes("dir/b", "needed");
        world.observe();
        fs::remove_file(world.root.join("dir/passing")).unwrap();
        world.agent_does("a", || change_three_files(&world));
        count();
        world.store.collect().unwrap();
    };
    let outcomes = kill_at_each_step(three_files, work, |base| {
        let world = started(base);
        world.restore("a");
        assert_eq!(world.files(), "a=old a dir/b=needed swap=old swap");
    });
    assert!(outcomes.len() > 6);
}
