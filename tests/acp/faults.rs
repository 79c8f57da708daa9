//! Full disks, and data folders that are read-only, damaged or too new. Each is named, and nothing is overwritten.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use scripted_model::Reply;
use serde_json::json;

use crate::client::Client;
use crate::world::*;

/// The harness in namespaces of its own, after `prelude` has run there.
fn harness(world: &World, prelude: &str) -> Command {
    let mut command = Command::new("unshare");
    command.args(["-rm", "sh", "-ec", &format!("{prelude}; exec \"$0\" acp"), env!("CARGO_BIN_EXE_belay")]);
    command.env_clear().envs(&world.setup.variables);
    command
}

fn restart_after(world: &mut World, prelude: &str) {
    world.client = Client::start(harness(world, prelude));
    let hello = json!({"protocolVersion": 1, "clientCapabilities": world.setup.capabilities});
    world.client.request("initialize", hello).unwrap();
    world.session = world.new_session();
}

/// A world whose harness has made one change and then ended.
fn used() -> World {
    let mut world = World::new();
    world.user_writes("a.txt", "mine");
    world.turn("go", [shell("echo agent > a.txt")]);
    world.client.process.kill().unwrap();
    world.client.process.wait().unwrap();
    for database in ["journal.db", "checkpoints/checkpoints.db"] {
        let database = rusqlite::Connection::open(world.data().join(database)).unwrap();
        database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).unwrap();
    }
    world
}

fn refusal_to_start(world: &World, prelude: &str) -> String {
    let output = harness(world, prelude).stdin(Stdio::null()).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn damage(path: &Path) {
    fs::write(path, "This is no database. ".repeat(500)).unwrap();
}

fn date_forward(path: &Path) {
    rusqlite::Connection::open(path).unwrap().pragma_update(None, "user_version", 99).unwrap();
}

type Spoiler = fn(&Path);

const SPOILERS: [(Spoiler, &str); 2] = [(damage, "is damaged"), (date_forward, "newer")];

#[test]
fn a_damaged_or_newer_journal_is_named_and_left_as_it_is() {
    for (spoil, cause) in SPOILERS {
        let world = used();
        let journal = world.data().join("journal.db");
        spoil(&journal);
        let before = fs::read(&journal).unwrap();
        let said = refusal_to_start(&world, ":");
        assert!(said.contains(cause) && said.contains(journal.to_str().unwrap()), "{said}");
        assert!(fs::read(&journal).unwrap() == before);
    }
}

#[test]
fn with_damaged_or_newer_checkpoints_history_opens_and_no_file_changes() {
    for (spoil, cause) in SPOILERS {
        let mut world = used();
        let store = world.data().join("checkpoints/checkpoints.db");
        spoil(&store);
        let before = fs::read(&store).unwrap();
        world.kill_and_restart();
        assert_eq!(world.client.text("user_message_chunk"), "go");
        world.model.then(shell("rm a.txt")).then(write("b.txt", "b")).then(Reply::text("Done."));
        let answer = world.prompt("more");
        let said = format!("{answer:?} {:?}", world.client.received);
        assert!(said.contains(cause), "{said}");
        assert!(world.files() == "a.txt=agent" && fs::read(&store).unwrap() == before);
    }
}

#[test]
fn a_read_only_data_folder_is_named() {
    let world = used();
    let said = refusal_to_start(&world, "mount --bind -o ro \"$BELAY_HOME\" \"$BELAY_HOME\"");
    assert!(said.to_lowercase().contains("read-only") && said.contains(world.data().to_str().unwrap()), "{said}");
}

#[test]
fn a_full_disk_refuses_the_prompt_and_work_goes_on_once_there_is_room() {
    let mut world = World::new();
    restart_after(&mut world, "mount -t tmpfs -o size=8m,mode=700 none \"$BELAY_HOME\"");
    world.turn("FIRST", []);
    let filler = PathBuf::from(format!("/proc/{}/root{}/filler", world.client.process.id(), world.data().display()));
    fs::write(&filler, vec![1; 8 << 20]).unwrap_err();
    let error = world.prompt(&"lost ".repeat(20_000)).unwrap_err();
    assert!(
        error["message"].to_string().contains("disk is full") && error["data"]["promptWithdrawn"] == true,
        "{error}"
    );
    fs::remove_file(&filler).unwrap();
    assert_eq!(world.told(), "FIRST\nnext");
}

#[test]
fn with_no_watches_left_checkpoints_say_so_and_still_work() {
    let mut world = World::new();
    world.user_writes("a.txt", "mine");
    restart_after(&mut world, "echo 0 > /proc/sys/user/max_inotify_watches");
    world.turn("go", [shell("rm a.txt")]);
    world.restore(1, "files");
    assert_eq!(world.files(), "a.txt=mine");
    world.client.wait_for(|message| message.to_string().contains("max_user_watches"));
}

#[test]
fn a_deleted_project_is_named_and_not_made_again() {
    let mut world = World::new();
    world.turn("go", [write("a.txt", "agent")]);
    let checkpoint = json!({"checkpointId": world.checkpoint(1), "scope": "all"});
    fs::remove_dir_all(&world.root).unwrap();
    for error in [world.prompt("more").unwrap_err(), world.call("_belay/restore/apply", checkpoint).unwrap_err()] {
        assert!(error["message"].to_string().contains("project is gone"), "{error}");
    }
    world.kill_and_restart();
    assert!(world.client.text("user_message_chunk") == "go" && !world.root.exists());
}
