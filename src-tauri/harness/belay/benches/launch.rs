//! Times launch until the model has the first prompt, for `belay chat --no-interactive` beside `belay acp`.
//!
//! `cargo bench -p belay --bench launch [-- RUNS]`. `BELAY_BIN` names another build to time.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use scripted_model::{Reply, ScriptedModel};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let runs = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(50);
    let (scratch, model) = (tempfile::tempdir()?, ScriptedModel::start());
    let project = scratch.path().join("project");
    std::fs::create_dir(&project)?;
    (0..100).try_for_each(|number| std::fs::write(project.join(format!("{number}.txt")), "text\n"))?;
    let belay = || {
        let mut command = Command::new(std::env::var_os("BELAY_BIN").unwrap_or(env!("CARGO_BIN_EXE_belay").into()));
        command.current_dir(&project).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env("BELAY_HOME", scratch.path().join("data")).env("KIRO_HOME", scratch.path().join("kiro"));
        command.env("BELAY_PROVIDER", "openai-compatible").env("BELAY_BASE_URL", model.base_url());
        command.env("BELAY_MODEL", scripted_model::MODEL);
        command
    };
    let time = |launch: &dyn Fn() -> Result<Child>| {
        model.then(Reply::text("Done."));
        let (count, start) = (model.requests().len() + 1, Instant::now());
        let process = launch()?;
        model.wait_for_request(count);
        let took = start.elapsed();
        process.wait_with_output()?;
        Result::Ok(took)
    };
    let (mut acp, mut chat) = (Vec::new(), Vec::new());
    // In turns, after one of each that makes the data folder.
    for _ in 0..=runs {
        acp.push(time(&|| prompt_over_acp(belay().arg("acp").spawn()?, json!(project)))?);
        chat.push(time(&|| Ok(belay().args(["chat", "--no-interactive", "go"]).spawn()?))?);
    }
    let [acp, chat] = [acp, chat].map(|mut times: Vec<Duration>| {
        times.remove(0);
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    });
    println!("belay acp: {acp:.2} ms\nbelay chat --no-interactive: {chat:.2} ms ({:+.0}%)", (chat / acp - 1.0) * 100.0);
    Ok(())
}

/// Returns as soon as the prompt is sent.
fn prompt_over_acp(mut process: Child, project: Value) -> Result<Child> {
    let (Some(input), Some(output)) = (&mut process.stdin, &mut process.stdout) else { return Err("no pipes".into()) };
    let mut lines = BufReader::new(output).lines();
    let mut send = |id: u32, method: &str, params: Value| {
        input.write_all(
            format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).as_bytes(),
        )
    };
    let mut answer = || loop {
        let message: Value = serde_json::from_str(&lines.next().ok_or("the harness has ended")??)?;
        if message.get("id").is_some() {
            break Result::Ok(message);
        }
    };
    send(1, "initialize", json!({"protocolVersion": 1}))?;
    answer()?;
    send(2, "session/new", json!({"cwd": project, "mcpServers": []}))?;
    let session = answer()?["result"]["sessionId"].take();
    send(3, "session/prompt", json!({"sessionId": session, "prompt": [{"type": "text", "text": "go"}]}))?;
    Ok(process)
}
