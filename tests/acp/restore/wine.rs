//! The harness that is built for Windows, under Wine.

use std::fs;
use std::path::Path;
use std::process::Command;

use scripted_model::{MODEL, Reply, ScriptedModel};
use serde_json::json;

use crate::client::Client;
use crate::world::{replace, write};

/// Wine shows the whole file system as drive Z.
fn on_windows(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

#[test]
#[ignore = "scripts/check-wine builds the program and runs this"]
fn a_turn_s_edits_are_restored_and_the_user_s_are_kept() {
    let (scratch, model) = (tempfile::tempdir().unwrap(), ScriptedModel::start());
    let project = scratch.path().join("my project é");
    let (file, new) = (project.join("src/a.txt"), project.join("docs/new.txt"));
    fs::create_dir_all(project.join("src")).unwrap();
    fs::write(&file, "one\r\n2\r\n3\r\n4\r\nfive\r\n").unwrap();
    model.answer_side_requests(Reply::empty());
    model.then(replace("src\\a.txt", "one", "agent")).then(write("docs/new.txt", "new")).then(Reply::text("Done."));

    let mut wine = Command::new("wine");
    wine.arg(std::env::var_os("BELAY_EXE").unwrap()).arg("acp").envs([
        ("BELAY_HOME", on_windows(&scratch.path().join("data"))),
        ("BELAY_PROVIDER", "openai-compatible".into()),
        ("BELAY_BASE_URL", model.base_url()),
        ("BELAY_MODEL", MODEL.into()),
    ]);
    let mut client = Client::start(wine);
    let mut ask = |method: &str, params| client.request(method, params).unwrap();
    ask("initialize", json!({"protocolVersion": 1}));
    let session = ask("session/new", json!({"cwd": on_windows(&project), "mcpServers": []}))["sessionId"].clone();
    ask("session/prompt", json!({"sessionId": session, "prompt": [{"type": "text", "text": "Edit"}]}));
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        "agent\r\n2\r\n3\r\n4\r\nfive\r\n",
        "{:?}",
        model.last_request().results()
    );
    assert!(new.exists() && model.last_request().text.contains("execute_pwsh"));

    fs::write(&file, "agent\r\n2\r\n3\r\n4\r\nmine\r\n").unwrap();
    let checkpoint = ask("_belay/checkpoint/list", json!({"sessionId": session}))["checkpoints"][0]["id"].clone();
    let plan = ask("_belay/restore/apply", json!({"sessionId": session, "checkpointId": checkpoint, "scope": "all"}));
    assert_eq!(fs::read_to_string(&file).unwrap(), "one\r\n2\r\n3\r\n4\r\nmine\r\n", "{plan}");
    assert!(!project.join("docs").exists(), "{plan}");
}
