//! The space that the store takes, and giving it back.

use std::{fs, time::Duration};

use super::world::*;
use crate::*;

const MIB: usize = 1 << 20;

fn used_mib(world: &World) -> u64 {
    world.store.collect().unwrap();
    world.store.usage().unwrap().used >> 20
}

fn rewrite(world: &World, owner: &str, seed: u64) -> ChangeSet {
    world.agent_does(owner, || put(&world.root.join("large"), noise(seed, MIB)))
}

#[test]
fn identical_content_is_stored_once() {
    let world = World::with_files(&[]);
    world.agent_does("a", || (0..8).for_each(|copy| put(&world.root.join(format!("{copy}/file")), noise(0, MIB))));
    rewrite(&world, "a", 0);
    assert_eq!(used_mib(&world), 1);
}

#[test]
fn the_cap_expires_the_oldest_work_first_and_says_so() {
    let world = World::with_limits(Limits { keep_recent: Duration::ZERO, ..limits() }, &[]);
    let sets: Vec<_> = (0..8).map(|seed| rewrite(&world, "a", seed)).collect();
    world.store.set_cap(4 << 20).unwrap();
    let world = world.restart();
    let usage = world.store.usage().unwrap();
    assert!(usage.cap == 4 << 20 && usage.used <= usage.cap, "{usage:?}");
    let expired: Vec<_> = world.store.log("a").unwrap().iter().map(|set| set.expired).collect();
    assert_eq!(expired, [true, true, true, true, true, true, false, false]);
    let plan = world.plan_all("a");
    assert_eq!((plan.notes.expired.len(), gaps(&plan.uncovered)), (6, ".:Expired".into()));
    world.apply(&world.plan(&[&sets[6], &sets[7]]), &[]);
    assert!(fs::read(world.root.join("large")).unwrap() == noise(5, MIB));
}

#[test]
fn the_cap_spares_recent_work() {
    let world = World::with_files(&[("a", "old")]);
    let set = world.agent_writes("a", "new");
    world.store.set_cap(0).unwrap();
    world.undo(&set);
    assert_eq!(world.files(), "a=old");
}

#[test]
fn forgetting_an_owner_deletes_what_only_it_held() {
    let world = World::with_files(&[("neighbour", "shares a pack")]);
    let secret = noise(7, 64);
    world.agent_writes("shared", "first");
    world.store.inherit("a", "branch").unwrap();
    world.agent_does("a", || {
        put(&world.root.join("secret"), &secret);
        put(&world.root.join("stays"), noise(8, 64));
    });
    world.agent_runs("rm secret shared");
    let is_on_disk = || {
        let files =
            ["", "-wal"].map(|end| fs::read(world.base.join(format!("data/checkpoints/checkpoints.db{end}"))).unwrap());
        files.iter().any(|bytes| bytes.windows(secret.len()).any(|window| window == secret))
    };
    assert!(is_on_disk());
    world.store.forget("a").unwrap();
    assert!(!is_on_disk() && world.ids("a").is_empty());
    let inherited = &world.store.changes(&world.ids("branch")).unwrap()[0];
    assert_eq!(world.store.reader().read(inherited.after.unwrap()).unwrap(), b"first");
    world.undo(&world.agent_runs("rm stays"));
    assert_eq!(fs::read(world.root.join("stays")).unwrap(), noise(8, 64));
}

#[test]
fn clearing_keeps_only_what_open_folders_need() {
    let world = World::with_files(&[]);
    put(&world.base.join("closed/file"), noise(9, MIB));
    world.store.folder(&world.base.join("closed")).unwrap().open_window("a", "", "", &|| false).unwrap();
    (0..3).for_each(|seed| drop(rewrite(&world, "a", seed)));
    let window = world.window("a");
    fs::remove_file(world.root.join("large")).unwrap();
    assert_eq!(used_mib(&world), 4);
    world.second_process().store.clear().unwrap();
    assert!(used_mib(&world) == 1 && world.store.log("a").unwrap().iter().all(|set| set.expired));
    world.undo(&window.close().unwrap().unwrap());
    assert!(fs::read(world.root.join("large")).unwrap() == noise(2, MIB));
}

#[test]
fn damaged_content_is_never_written_back() {
    let world = World::with_files(&[("a", "old")]);
    let set = world.agent_runs("echo new > a");
    let db = rusqlite::Connection::open(world.base.join("data/checkpoints/checkpoints.db")).unwrap();
    db.execute("UPDATE packs SET data = ?", [zstd::bulk::compress(b"odd", 1).unwrap()]).unwrap();
    let error = world.folder.apply(&world.plan(&[&set]), &Choices::new(), "a", "").unwrap_err();
    assert!(error.to_string().ends_with("a stored file is damaged"), "{error}");
    assert_eq!(world.files(), "a=new");
}
