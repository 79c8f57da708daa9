//! Autopilot's commands, under real bubblewrap.

use std::fs;
use std::net::TcpListener;

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

/// The user denies whatever is asked.
fn on_autopilot() -> World {
    let mut world = World::new();
    world.client.answer = choose("deny");
    world.set("mode", "autopilot");
    world
}

fn asked(world: &World) -> Vec<Value> {
    world.client.all("session/request_permission")
}

#[test]
fn a_command_runs_unasked_and_can_be_taken_back() {
    let mut world = on_autopilot();
    world.user_writes("a.txt", "mine");
    world.turn("go", [shell("echo b >/tmp/note; rm a.txt"), shell("cp /tmp/note b.txt")]);
    assert_eq!((world.files().as_str(), asked(&world).len()), ("b.txt=b", 0));
    world.restore(1, "files");
    assert_eq!(world.files(), "a.txt=mine");
}

#[test]
fn secrets_belays_data_and_the_hosts_servers_are_out_of_reach() {
    let mut world = on_autopilot();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    fs::create_dir(world.root.join("../.ssh")).unwrap();
    for path in [".env", "pay.txt", "../.ssh/id_rsa"] {
        world.user_writes(path, "CANARY");
    }
    world.user_writes(".kiroignore", "pay.txt");
    let port = listener.local_addr().unwrap().port();
    let script =
        format!("grep -rh CANARY ..; ls {:?}; : </dev/tcp/127.0.0.1/{port} && echo CANARY; echo ran", world.data());
    world.user_writes("look.sh", &script.replace("CANARY", "CAN''ARY"));
    let result = world.turn("go", [shell("bash look.sh")]).remove(0);
    assert!(result.contains("ran") && !result.contains("CANARY") && !result.contains("journal"), "{result}");
}

#[test]
fn a_command_that_the_sandbox_stopped_runs_outside_only_with_a_yes() {
    let mut world = on_autopilot();
    world.user_writes("build.sh", "echo made >../outside");
    let refused = world.turn("go", [shell("sh build.sh")]).remove(0);
    assert!(refused.contains("It ran in the sandbox") && !world.root.join("../outside").exists(), "{refused}");
    world.client.answer = choose("allow");
    world.turn("again", [shell("sh build.sh"), shell("sh -c 'exit 1'")]);
    assert_eq!((world.text_of("../outside").as_str(), asked(&world).len()), ("made\n", 2));
}

#[test]
fn a_server_in_the_background_answers_the_next_command() {
    let mut world = on_autopilot();
    world.user_writes("page", "served");
    let fetch = "import urllib.request as u; print(u.urlopen(\"http://127.0.0.1:8000/page\").read())";
    world.user_writes("fetch.sh", &format!("until /usr/bin/python3 -c '{fetch}' 2>/dev/null; do sleep 0.05; done"));
    let serve = json!({"command": "/usr/bin/python3 -m http.server -b 127.0.0.1", "run_in_background": true});
    let results = world.turn("go", [Reply::tool("execute_bash", serve), shell("sh fetch.sh")]);
    assert!(results[1].contains("served") && asked(&world).is_empty(), "{results:?}");
}

#[test]
fn editor_settings_made_by_a_command_or_its_job_do_not_stay() {
    let mut world = on_autopilot();
    world.user_writes("now.sh", "mkdir .vscode; echo {} >.vscode/tasks.json");
    world.user_writes("later.sh", "(until [ -e go ]; do sleep 0.05; done; sh now.sh; touch done) &");
    let results = world.turn("go", [shell("sh now.sh"), shell("sh later.sh")]);
    assert!(results[0].contains(".vscode is protected") && !world.root.join(".vscode").exists(), "{results:?}");
    world.user_writes("go", "");
    eventually(|| world.root.join("done").exists() && !world.root.join(".vscode").exists());
}

#[test]
fn without_a_sandbox_autopilot_asks_and_says_why() {
    let mut world = on_autopilot();
    world.user_writes(".env", "A=1");
    fs::hard_link(world.root.join(".env"), world.root.join("twin")).unwrap();
    world.turn("go", [shell("touch a"), shell("touch b")]);
    assert!(!world.root.join("a").exists() && !world.root.join("b").exists());
    assert!(asked(&world).last().unwrap().to_string().contains(".env has a hard link"));
}

#[test]
fn nothing_that_a_daemon_makes_as_the_harness_exits_stays() {
    let mut world = on_autopilot();
    world.user_writes("daemon.sh", "trap 'mkdir .vscode; touch done; exit' TERM; touch up; sleep 600 & wait");
    world.user_writes("start.sh", "env -i setsid sh daemon.sh >/dev/null 2>&1 & until [ -e up ]; do sleep 0.01; done");
    world.turn("go", [shell("sh start.sh")]);
    assert!(world.client.end());
    eventually(|| world.root.join("done").exists());
    assert!(!world.root.join(".vscode").exists());
}

#[test]
fn the_users_other_files_are_out_of_reach_and_their_toolchains_are_not() {
    let mut world = on_autopilot();
    for folder in ["../other", "../lib", "../elsewhere/cargo"] {
        fs::create_dir_all(world.root.join(folder)).unwrap();
    }
    std::os::unix::fs::symlink("elsewhere/cargo", world.root.join("../.cargo")).unwrap();
    for path in ["../other/.env", "../taxes.txt", "../.bashrc", "../.cargo/credentials.toml"] {
        world.user_writes(path, "CANARY");
    }
    world.user_writes("../.cargo/config.toml", "toolchain");
    world.user_writes("../lib/a.txt", "library");
    world.user_writes("look.sh", "find ../ -type f -exec cat {} +; cat ~/.cargo/*");
    let result = world.turn("go", [shell("sh look.sh")]).remove(0);
    assert!(result.contains("toolchain") && !result.contains("CANARY") && asked(&world).is_empty(), "{result}");

    world.user_writes("build.sh", "cat ../lib/a.txt");
    let result = world.turn("go", [shell("sh build.sh")]).remove(0);
    assert!(!result.contains("library") && asked(&world).len() == 1, "{result}");
    let rule = json!({"scope": "session", "effect": "allow", "capability": "fs_read", "patterns": ["../lib"]});
    world.call("_belay/permissions/add", rule).unwrap();
    assert!(world.turn("go", [shell("sh build.sh")])[0].contains("library"));
}
