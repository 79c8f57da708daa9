//! Random histories of two owners and a user, against a model that only remembers whole trees.

use std::{collections::BTreeSet, fmt::Debug, fs, path::Path};

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed, TestRunner},
};

use super::world::*;
use crate::*;

/// Seeded. For a longer or different search, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.
pub fn check<T: Debug>(cases: u32, inputs: impl Strategy<Value = T>, law: impl Fn(T)) {
    let setting = |name| std::env::var(name).ok().and_then(|text| text.parse().ok());
    let config = Config {
        cases: setting("PROPTEST_CASES").unwrap_or(cases),
        rng_seed: RngSeed::Fixed(setting("PROPTEST_RNG_SEED").unwrap_or(1).into()),
        failure_persistence: None,
        max_shrink_iters: 1000,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        law(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// `d` and `d/e` can be files or folders.
const PATHS: [&str; 7] = ["a", "b", "c", "d/x", "d/e/y", "d", "d/e"];
const OWNERS: [&str; 2] = ["a", "b"];

#[derive(Clone, Debug)]
enum Act {
    Insert(&'static str, usize),
    Cut(&'static str, usize),
    Remove(&'static str),
    Move(&'static str, &'static str),
    Chmod(&'static str),
    MakeDir(&'static str),
}

#[derive(Clone, Debug)]
enum Event {
    User(Act),
    Edit(&'static str, &'static str, usize),
    Command(&'static str, Vec<Act>),
    /// Of everything since a place in the owner's log.
    Restore(&'static str, usize, Choice),
    /// Of one change set. Where that is a revert, this is Redo.
    Undo(&'static str, usize, Choice),
    Restart,
}

fn path() -> impl Strategy<Value = &'static str> {
    prop_oneof![Just("a"), prop::sample::select(&PATHS[..])]
}

fn act() -> impl Strategy<Value = Act> {
    prop_oneof![
        6 => (path(), 0..20_usize).prop_map(|(path, at)| Act::Insert(path, at)),
        2 => (path(), 0..20_usize).prop_map(|(path, at)| Act::Cut(path, at)),
        1 => path().prop_map(Act::Remove),
        2 => (path(), path()).prop_map(|(from, to)| Act::Move(from, to)),
        1 => path().prop_map(Act::Chmod),
        1 => path().prop_map(Act::MakeDir),
    ]
}

/// With no `others`, one owner is the only writer.
fn events(others: u32) -> impl Strategy<Value = Vec<Event>> {
    let owner = move || prop::sample::select(&OWNERS[..=others as usize]);
    let choice = || prop_oneof![4 => Just(Choice::Keep), 1 => Just(Choice::Revert), 1 => Just(Choice::Partial)];
    let event = prop_oneof![
        8 * others => act().prop_map(Event::User),
        4 => (owner(), path(), 0..20_usize).prop_map(|(owner, path, at)| Event::Edit(owner, path, at)),
        8 => (owner(), vec(act(), 1..4)).prop_map(|(owner, acts)| Event::Command(owner, acts)),
        4 => (owner(), 0..20_usize, choice()).prop_map(|(owner, at, choice)| Event::Restore(owner, at, choice)),
        4 => (owner(), 0..20_usize, choice()).prop_map(|(owner, at, choice)| Event::Undo(owner, at, choice)),
        1 => Just(Event::Restart),
    ];
    vec(event, 1..24)
}

/// One thing that happened. `set` is `None` for the user.
struct Moment {
    set: Option<(&'static str, ChangeSet)>,
    before: Snapshot,
    after: Snapshot,
}

#[test]
fn random_histories_keep_every_law() {
    check(60, (prop_oneof![1 => events(0), 3 => events(1)], any::<bool>()), |(events, watch)| {
        let start: Vec<_> = ["a", "b", "d/x"]
            .map(|path| (path, (0..12).map(|line| format!("user {path}{line}\n")).collect::<String>()))
            .into();
        let files: Vec<_> = start.iter().map(|(path, text)| (*path, text.as_str())).collect();
        let mut world = World::with_limits(Limits { watch, ..limits() }, &files);
        let mut past = Vec::new();
        for (count, event) in events.into_iter().enumerate() {
            let before = world.snapshot();
            let set = match event {
                Event::Restart => {
                    world = world.restart();
                    continue;
                }
                Event::User(act) => {
                    perform(&world.root, &act, &format!("user {count}"));
                    None
                }
                Event::Edit(owner, path, at) => {
                    let (path, line) = (world.root.join(path), format!("agent {count}"));
                    let old = fs::read(&path).ok();
                    let new = edited(&path, at, Some(&line));
                    world
                        .folder
                        .write(owner, "", &path, old.as_deref(), Some(new.as_bytes()))
                        .ok()
                        .map(|set| (owner, set))
                }
                Event::Command(owner, acts) => {
                    let window = world.window(owner);
                    acts.iter()
                        .enumerate()
                        .for_each(|(index, act)| perform(&world.root, act, &format!("agent {count}.{index}")));
                    window.close().unwrap().map(|set| (owner, set))
                }
                Event::Restore(owner, at, choice) | Event::Undo(owner, at, choice) => {
                    revert(&world, &mut past, owner, at, matches!(event, Event::Restore(..)), choice);
                    continue;
                }
            };
            let after = world.snapshot();
            if let Some((_, set)) = &set {
                let recorded = world.store.changes(&[set.id]).unwrap().into_iter().map(|change| change.path);
                assert_eq!(
                    BTreeSet::from_iter(recorded),
                    differing_files(&before, &after),
                    "a set holds what happened"
                );
            }
            past.extend((set.is_some() || before != after).then_some(Moment { set, before, after }));
        }
    });
}

/// Reverts, redoes, and for some histories redoes again. `choice` is made for every conflict.
fn revert(world: &World, past: &mut Vec<Moment>, owner: &'static str, at: usize, to_the_end: bool, choice: Choice) {
    let is_own = |moment: &Moment| moment.set.as_ref().is_some_and(|set| set.0 == owner);
    let own: Vec<_> = (0..past.len()).filter(|&index| is_own(&past[index])).collect();
    let Some(&first) = own.get(at % own.len().max(1)) else { return };
    let span = &past[first..if to_the_end { past.len() } else { first + 1 }];
    let reverted =
        || span.iter().filter(|moment| is_own(moment)).map(|moment| (moment, &moment.set.as_ref().unwrap().1));
    let plan = world.folder.plan(owner, &reverted().map(|(_, set)| set.id).collect::<Vec<_>>(), None).unwrap();
    let conflicts =
        plan.files.iter().filter(|file| matches!(file.action, Action::Conflict(why) if why != Conflict::Blocked));
    let choices: Choices = conflicts.map(|file| (file.path.clone(), choice)).collect();

    let before = world.snapshot();
    let preview = plan.files.iter().map(|file| {
        let choice = choices.get(&file.path).copied().unwrap_or(file.suggested);
        (file.path.clone(), world.folder.sides(&plan, &file.path, choice).unwrap().after)
    });
    let preview: Vec<_> = preview.collect();
    let set = match world.folder.apply(&plan, &choices, owner, "") {
        Ok(set) => set,
        Err(error) => {
            assert!(choice != Choice::Keep && error.to_string().contains("is in its way"), "{error}");
            return assert_eq!(world.snapshot(), before);
        }
    };
    let after = world.snapshot();

    let mut unexplained = differing_files(&before, &after);
    for (path, bytes) in preview {
        let now = after.get(&path).and_then(|(_, text)| text.clone()).map(String::into_bytes);
        assert_eq!(now, bytes, "the preview is what is applied to {path}");
        unexplained.remove(&path);
    }
    assert_eq!(unexplained, BTreeSet::new(), "only what the preview lists is touched");
    if to_the_end && span.iter().all(is_own) {
        assert_eq!(after, span[0].before, "with no other writer, Restore gives back the exact tree");
    }
    if choice == Choice::Keep {
        // To take back a revert is to choose to lose what that brought back.
        let redone = reverted().filter(|(_, set)| set.kind == Kind::Revert);
        let brought_back = redone.flat_map(|(moment, _)| &users_lines(&moment.after) - &users_lines(&moment.before));
        let allowed: BTreeSet<_> = brought_back.chain(users_lines(&after)).map(|(_, line)| line).collect();
        let lost: Vec<_> = users_lines(&before).into_iter().filter(|(_, line)| !allowed.contains(line)).collect();
        assert_eq!(lost, [], "no line of the user's goes unless they chose that: {}", actions(&plan));
    }

    let mut last = set.clone();
    past.push(Moment { set: Some((owner, set)), before: before.clone(), after: after.clone() });
    for (from, to) in [(&after, &before), (&before, &after)].into_iter().take(at % 3) {
        last = world
            .folder
            .apply(&world.folder.plan(owner, &[last.id], None).unwrap(), &Choices::new(), owner, "")
            .unwrap();
        assert_eq!(&world.snapshot(), to, "Redo after Restore is the identity");
        past.push(Moment { set: Some((owner, last.clone())), before: from.clone(), after: to.clone() });
    }
}

#[cfg(unix)]
#[test]
fn a_watched_observation_equals_a_full_scan() {
    let name = || prop::sample::select(&["a", "b", "a/a", "a/b", "b/a", "a/b/a", "a/a/b", "../out"][..]);
    let verbs =
        ["mkdir -p X", "echo $$ >> X", "rm -r X", "mv X Y", "cp -a X Y", "ln -s Y X", "chmod 700 X", "mkdir X/.git"];
    let ignoring = ["echo b/ > .gitignore", "echo a/ > X/.gitignore", "echo '!b/' > X/.gitignore", "rm .gitignore"];
    let verb = prop_oneof![4 => prop::sample::select(verbs.to_vec()), 1 => prop::sample::select(ignoring.to_vec())];
    let line = (verb, name(), name()).prop_map(|(verb, x, y)| verb.replace('X', x).replace('Y', y) + " || true\n");
    check(40, vec(vec(line, 1..5).prop_map(|lines| lines.concat()), 1..8), |scripts| {
        let watched = World::with_files(&[("a/a/b", "1"), ("a/b/a", "2"), ("b/a", "3")]);
        let data = watched.base.join("other data");
        let store = Store::with_limits(&data, &data, Limits { watch: false, ..limits() });
        let scanned = store.folder(&watched.root).unwrap();
        let (mut generation, mut followed) = (None, std::collections::BTreeMap::new());
        for script in scripts {
            let windows = [&watched.folder, &scanned].map(|folder| folder.open_window("a", "", "", &|| false).unwrap());
            watched.user_runs(&script);
            let [first, second] = windows.map(|window| Vec::from_iter(window.close().unwrap().map(|set| set.id)));
            assert_eq!(watched.store.changes(&first).unwrap(), store.changes(&second).unwrap());
            assert_eq!(watched.folder.coverage(), scanned.coverage());

            let listing = watched.folder.listing(generation).unwrap();
            assert_eq!(listing.whole, generation.replace(listing.generation).is_none());
            followed.extend(listing.paths);
            followed.retain(|_, held| *held != Held::Absent);
            assert_eq!(Vec::from_iter(followed.clone()), scanned.listing(None).unwrap().paths, "the changes add up");
        }
    });
}

/// An act that makes no sense for the tree as it is does nothing.
fn perform(root: &Path, act: &Act, line: &str) {
    let make_parent = |path: &str| fs::create_dir_all(root.join(path).parent().unwrap()).map(|()| root.join(path));
    _ = match *act {
        Act::Insert(path, at) => make_parent(path).and_then(|path| fs::write(&path, edited(&path, at, Some(line)))),
        Act::Cut(path, at) => fs::write(root.join(path), edited(&root.join(path), at, None)),
        Act::Remove(path) => fs::remove_file(root.join(path)).or_else(|_| fs::remove_dir_all(root.join(path))),
        Act::Move(from, to) => make_parent(to).and_then(|to| fs::rename(root.join(from), to)),
        Act::Chmod(path) => {
            platform::stat(&root.join(path)).and_then(|stat| platform::set_mode(&root.join(path), stat.mode ^ 0o044))
        }
        Act::MakeDir(path) => fs::create_dir_all(root.join(path)),
    };
}

/// The file with a line put in or taken out.
fn edited(path: &Path, at: usize, line: Option<&str>) -> String {
    let text = fs::read_to_string(path).unwrap_or_default();
    let mut lines: Vec<_> = text.lines().collect();
    let at = at % (lines.len() + 1);
    lines.splice(at..(at + usize::from(line.is_none())).min(lines.len()), line);
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn differing_files(before: &Snapshot, after: &Snapshot) -> BTreeSet<String> {
    let file = |tree: &Snapshot, path: &str| tree.get(path).filter(|(_, text)| text.is_some()).cloned();
    before.keys().chain(after.keys()).filter(|path| file(before, path) != file(after, path)).cloned().collect()
}

fn users_lines(tree: &Snapshot) -> BTreeSet<(String, String)> {
    let lines = tree
        .iter()
        .flat_map(|(path, (_, text))| text.iter().flat_map(|text| text.lines()).map(move |line| (path, line)));
    lines.filter(|(_, line)| line.starts_with("user")).map(|(path, line)| (path.clone(), line.to_owned())).collect()
}
