//! Data folders that earlier versions made, in `stored/`. Never change one: every later version must open it whole.
//!
//! When a format changes, `BELAY_STORE=NAME cargo test --workspace --test endurance stored` adds the present one.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::world::*;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/acp/endurance/stored");

fn copy(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-RT").args([from, to]).status().unwrap().success());
}

fn end(world: &mut World) {
    world.client.process.kill().unwrap();
    world.client.process.wait().unwrap();
}

/// Leaves `data` and `project` in `folder`.
fn store(folder: &Path) {
    let mut world = World::new();
    world.user_writes("a.txt", "one\ntwo\nthree\nfour\nfive\n");
    world.user_writes("gone.txt", "mine");
    world.turn("Edit", [read("a.txt").reasoning("Hm."), replace("a.txt", "one", "ONE")]);
    world.turn("Abandoned", [write("dropped.txt", "dropped")]);
    world.restore(2, "all");
    world.turn("Run", [shell("rm gone.txt; echo made > made.txt")]);
    world.user_writes("a.txt", "ONE\ntwo\nthree\nfour\nFIVE\n");
    world.call("_belay/session/arrange", json!({"title": "Kept", "pinned": true})).unwrap();
    let rule = json!({"scope": "session", "effect": "deny", "capability": "shell", "patterns": ["curl *"]});
    world.call("_belay/permissions/add", rule).unwrap();
    let connection =
        json!({"provider": "llama-cpp", "baseUrl": "http://127.0.0.1:9/v1", "model": "small", "usesKey": false});
    world.client.request("_belay/connection/save", connection).unwrap();
    world.set("mode", "plan");
    end(&mut world);
    for database in ["journal.db", "checkpoints/checkpoints.db"] {
        rusqlite::Connection::open(world.data().join(database)).unwrap().execute_batch("VACUUM").unwrap();
    }
    ["locks", "checkpoints/locks"].iter().for_each(|locks| fs::remove_dir_all(world.data().join(locks)).unwrap());
    fs::create_dir_all(folder).unwrap();
    copy(world.data(), &folder.join("data"));
    copy(&world.root, &folder.join("project"));
}

fn opens_whole(folder: &Path) {
    let mut world = World::new();
    end(&mut world);
    fs::remove_dir_all(world.data()).unwrap();
    copy(&folder.join("data"), world.data());
    copy(&folder.join("project"), &world.root);
    world.client = world.setup.start();

    let listed = world.client.request("session/list", json!({})).unwrap()["sessions"][0].take();
    assert!(listed["title"] == "Kept" && listed["_meta"]["belay"]["pinned"] == true, "{listed}");
    world.client.request("_belay/project/move", json!({"from": listed["cwd"], "to": world.root})).unwrap();
    world.session = listed["sessionId"].as_str().unwrap().to_owned();
    let opened = world.call("session/load", json!({"cwd": world.root, "mcpServers": []})).unwrap();
    assert_eq!(opened["configOptions"][0]["currentValue"], "plan");
    assert_eq!(world.client.text("user_message_chunk"), "EditRun");
    assert_eq!(world.client.text("agent_thought_chunk"), "Hm.");
    assert!(world.client.request("_belay/settings/get", json!({})).unwrap().to_string().contains("127.0.0.1:9/v1"));
    assert!(world.call("_kiro/permissions/list", json!({"scope": "session"})).unwrap().to_string().contains("curl *"));
    assert!(
        world
            .client
            .request("_belay/library/search", json!({"query": "Edit"}))
            .unwrap()
            .to_string()
            .contains(&world.session)
    );
    assert!(world.told().contains("Run"));

    let restore = world.client.events("restored")[0].clone();
    world.restore(1, "files");
    assert_eq!(world.files(), "a.txt=one\ntwo\nthree\nfour\nFIVE gone.txt=mine");
    let redo = json!({"restoreId": restore["restoreId"], "choices": {}});
    world.call("_belay/restore/redo", redo).unwrap();
    assert_eq!(world.text_of("dropped.txt"), "dropped");
}

#[test]
fn what_this_and_every_earlier_version_stored_opens_whole() {
    let scratch = tempfile::tempdir().unwrap();
    let present = std::env::var("BELAY_STORE").map_or(scratch.path().into(), |name| Path::new(STORED).join(name));
    store(&present);
    opens_whole(&present);
    let earlier: Vec<_> = fs::read_dir(STORED).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!earlier.is_empty());
    earlier.iter().for_each(|folder| opens_whole(folder));
}
