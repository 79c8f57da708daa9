//! Kills, closed input, and two processes on one data folder.

use scripted_model::{Gate, Reply};
use serde_json::json;

use crate::world::*;

/// Starts a command that writes its process id and then waits, and returns a test for its being alive.
fn run_a_long_command(world: &mut World) -> impl Fn() -> bool + use<> {
    world.model.then(shell("echo $$ > pid.txt; echo ready; sleep 600"));
    world.begin_prompt("LONG");
    world.client.wait_for(|message| message["params"]["event"]["kind"] == "output");
    let pid = world.text_of("pid.txt");
    move || {
        let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
        !matches!(state.trim_ascii(), [] | [b'Z', ..])
    }
}

#[test]
fn a_kill_in_mid_command_loses_nothing_and_leaves_nothing() {
    let mut world = World::new();
    let alive = run_a_long_command(&mut world);
    assert!(alive());
    world.kill_and_restart();
    eventually(|| !alive());
    assert!(world.client.timeline().pop().unwrap().contains("interrupted") && world.told().contains("LONG"));
    assert!(world.model.last_request().last_result().unwrap().contains("interrupted after it started"));
    let target = json!({"checkpointId": world.checkpoint(1), "scope": "files"});
    let file = world.call("_belay/restore/apply", target.clone()).unwrap()["files"][0].clone();
    assert!(file["doubtful"] == true && file["suggested"] == "keep" && world.root.join("pid.txt").exists(), "{file}");
    world.apply(json!({"checkpointId": target["checkpointId"], "choices": {"pid.txt": "revert"}}));
    assert_eq!(world.files(), "");
}

#[test]
fn asked_to_end_the_harness_ends_its_commands_too() {
    let mut world = World::new();
    let alive = run_a_long_command(&mut world);
    assert!(world.client.end());
    eventually(|| !alive());
}

#[test]
fn a_kill_between_a_restores_files_and_its_entry_is_finished_on_load() {
    let mut world = World::new();
    world.turn("DROPPED", [write("a.txt", "agent")]);
    world.restore(1, "all");
    world.client.process.kill().unwrap();
    world.client.process.wait().unwrap();
    let journal = rusqlite::Connection::open(world.data().join("journal.db")).unwrap();
    assert_eq!(journal.execute(r#"DELETE FROM entries WHERE body LIKE '{"restore"%'"#, []).unwrap(), 1);
    world.kill_and_restart();
    assert_eq!((world.files().as_str(), world.told().as_str()), ("", "next"));
}

#[test]
fn one_process_drives_a_session_at_a_time_and_an_idle_one_lets_go() {
    let (mut world, gate) = (World::new(), Gate::new());
    world.model.then(Reply::text("Working").hold(&gate));
    let prompt = world.begin_prompt("FIRST");
    gate.wait_until_reached();
    let mut first = std::mem::replace(&mut world.client, world.setup.start());
    world.load();
    assert_eq!(world.prompt("too soon").unwrap_err()["data"]["code"], "busy");
    gate.release();
    first.finish(prompt).unwrap();
    world.turn("SECOND", []);
    world.client = first;
    assert_eq!(world.told(), "FIRST\nSECOND\nnext");
}
