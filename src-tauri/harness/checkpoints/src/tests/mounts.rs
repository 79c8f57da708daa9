//! Full disks and too few watches. Each test runs itself again in namespaces of its own, where it may mount.

use std::{env, fs, path::Path, process::Command};

use super::{crashes::this_test_again, world::*};
use crate::*;

/// `mounts` are the folders of a world that get a small file system of their own, and its size.
fn in_namespace(mounts: &[(&str, &str)], test: impl Fn(&Path)) {
    let Some(base) = env::var_os("MOUNT_IN") else {
        let base = tempfile::tempdir().unwrap();
        let output = this_test_again(&["unshare", "-rm"]).env("MOUNT_IN", base.path()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        return assert!(output.status.success() && said.contains("1 passed"), "{said}");
    };
    for (dir, size) in mounts {
        let dir = Path::new(&base).join(dir);
        fs::create_dir(&dir).unwrap();
        let mounted =
            Command::new("mount").args(["-t", "tmpfs", "-o", &format!("size={size}"), "none"]).arg(dir).status();
        assert!(mounted.unwrap().success());
    }
    test(base.as_ref());
}

/// Leaves about `free` bytes on the file system of `filler`.
fn fill(filler: &Path, free: u64) {
    _ = fs::remove_file(filler);
    let size = platform::free_bytes(filler.parent().unwrap()).unwrap().saturating_sub(free);
    fs::write(filler, vec![1; size as usize]).unwrap();
}

#[test]
fn a_full_project_disk_stops_a_restore_or_an_edit_before_it_changes_anything() {
    in_namespace(&[("project", "1m")], |base| {
        let world = World::at(base, limits());
        (0..4).for_each(|seed| put(&world.root.join(format!("file{seed}")), noise(seed, 100_000)));
        world.user_writes(".gitignore", "ignored/");
        world.user_writes("ignored/filler", "");
        let old = world.snapshot();
        let set = world.agent_runs("echo new | tee file0 file1 file2 file3");
        fill(&world.root.join("ignored/filler"), 250_000);
        let before = world.snapshot();
        let error = world.folder.apply(&world.plan(&[&set]), &Choices::new(), "a", "").unwrap_err().to_string();
        assert!(error.contains("project/file") && error.contains("No space left"), "{error}");
        let error = world.folder.write("a", "", &world.root.join("file0"), Some(b"new\n"), Some(&noise(9, 300_000)));
        assert!(error.unwrap_err().to_string().contains("file0: No space left"));
        assert!(world.snapshot() == before && world.ids("a") == [set.id]);
        world.user_writes("ignored/filler", "");
        world.undo(&set);
        assert!(world.snapshot() == old);
    });
}

#[test]
fn however_little_room_the_store_has_a_restore_happens_wholly_or_not_at_all() {
    in_namespace(&[("data", "8m")], |base| {
        let (world, filler) = (World::at(base, limits()), base.join("data/filler"));
        world.user_writes("a", "old");
        let mut outcomes = Vec::new();
        for free in (0..40).map(|pages| pages * 8192) {
            let set = world.agent_runs("echo new > a; echo new > b");
            world.store.collect().unwrap();
            fill(&filler, free);
            let applied = world.folder.apply(&world.plan(&[&set]), &Choices::new(), "a", "");
            assert_eq!(world.files(), if applied.is_ok() { "a=old" } else { "a=new b=new" });
            outcomes.push(applied.map(drop).map_err(|error| error.to_string().ends_with("disk is full")));
            fs::remove_file(&filler).unwrap();
            world.observe();
            world.undo(&set);
            assert_eq!(world.files(), "a=old");
        }
        outcomes.dedup();
        assert_eq!(outcomes, [Err(true), Ok(())]);
    });
}

#[test]
fn a_capture_that_fills_the_store_fails_aloud_and_catches_up_later() {
    in_namespace(&[("data", "8m")], |base| {
        let filler = base.join("data/filler");
        put(&base.join("project/first"), noise(0, 500_000));
        fill(&filler, 300_000);
        let world = World::at(base, limits());
        let error = world.folder.open_window("a", "", "", &|| false).err().unwrap().to_string();
        assert!(error.contains("checkpoints") && error.ends_with("disk is full"), "{error}");
        assert!(matches!(world.folder.coverage().status, Status::Failed { .. }));
        fs::remove_file(&filler).unwrap();

        let window = world.window("a");
        world.store.collect().unwrap();
        fill(&filler, 100_000);
        put(&world.root.join("first"), noise(1, 500_000));
        assert!(window.close().is_err());
        assert!(world.folder.write("a", "", &world.root.join("first"), Some(&noise(1, 500_000)), None).is_err());
        fs::remove_file(&filler).unwrap();
        world.observe();
        world.apply(&world.plan_all("a"), &[("first", Choice::Revert)]);
        assert!(fs::read(world.root.join("first")).unwrap() == noise(0, 500_000));
    });
}

#[test]
fn a_first_capture_stops_at_the_free_space_floor() {
    in_namespace(&[("data", "16m")], |base| {
        (0..10).for_each(|seed| put(&base.join(format!("project/{seed}")), noise(seed, 1 << 20)));
        let world = World::at(base, Limits { free_bytes: 12 << 20, ..limits() });
        world.window("a").close().unwrap();
        assert_eq!(world.folder.coverage().status, Status::Shrunk(Limit::FreeSpace));
        assert!(world.store.usage().unwrap().used < 1 << 20);
        world.undo(&world.agent_writes("edit", "still covered"));
    });
}

#[test]
fn with_too_few_watches_observations_scan() {
    in_namespace(&[], |base| {
        // This limit belongs to the user namespace.
        fs::write("/proc/sys/user/max_inotify_watches", "3").unwrap();
        let world = World::at(base, limits());
        world.agent_runs("mkdir 1 2 3 4 5");
        let set = world.agent_runs("touch 1/a 2/a 3/a 4/a 5/a");
        assert_eq!(world.store.changes(&[set.id]).unwrap().len(), 5);
    });
}
