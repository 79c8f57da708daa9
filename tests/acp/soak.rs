//! Eight sessions in one folder, among a user's edits, cancels, restores, provider errors and kills.
//!
//! `BELAY_SOAK="TURNS KILLS SEED"` sets the length of the run.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use scripted_model::{Reply, Request};
use serde_json::{Value, json};

use crate::world::*;

const SESSIONS: usize = 8;

struct Soak {
    world: World,
    random: TestRng,
    sessions: Vec<String>,
    /// For each session, the prompts that were answered and that no restore has taken back.
    answered: Vec<Vec<String>>,
    user_lines: usize,
    turns: usize,
    restores: usize,
    redone: usize,
}

/// A prompt such as `write t7` says what the model does, and names the file that it makes.
fn model(request: &Request) -> Reply {
    if request.tool_names().is_empty() {
        return Reply::text("A summary.");
    }
    if request.messages().last().is_some_and(|message| message["role"] == "tool") {
        return Reply::chunks(["Do", "ne."]);
    }
    let said = request.user_texts().pop().unwrap();
    let mut prompts = said.lines().filter_map(|line| line.strip_prefix("soak ")?.split_once(' '));
    match prompts.next_back() {
        Some(("write", name)) => write(&format!("made/{name}"), name),
        Some(("shell", name)) => shell(&format!("mkdir -p made; echo {name} | tee made/{name}")),
        Some(("refused", _)) => Reply::error(400, "The provider is having a bad day"),
        Some(("flaky", _)) if request.text.len().is_multiple_of(2) => Reply::text("Half an ans").output_limit(),
        _ => Reply::chunks(["Just ", "words."]),
    }
}

impl Soak {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn about(&mut self, session: usize, method: &str, mut params: Value) -> Result<Value, Value> {
        params["sessionId"] = json!(self.sessions[session]);
        self.world.client.request(method, params)
    }

    fn user_edits(&mut self) {
        let file = OpenOptions::new().append(true).create(true).open(self.world.root.join("mine.txt"));
        file.unwrap().write_all(format!("line {}\n", self.user_lines).as_bytes()).unwrap();
        self.user_lines += 1;
    }

    fn users_work_is_whole(&self) -> bool {
        let written: String = (0..self.user_lines).map(|line| format!("line {line}\n")).collect();
        fs::read_to_string(self.world.root.join("mine.txt")).is_ok_and(|text| text == written)
    }

    /// Prompts all sessions at once. One of them may be restored instead, while the others work.
    fn round(&mut self, kill: bool) {
        let restored = self.below(SESSIONS * 3);
        let mut running = Vec::new();
        for session in (0..SESSIONS).filter(|session| *session != restored) {
            self.turns += 1;
            let kind = ["write", "write", "shell", "shell", "shell", "talk", "refused", "flaky"][self.below(8)];
            let prompt = format!("soak {kind} t{}", self.turns);
            self.world.session = self.sessions[session].clone();
            running.push((session, self.world.begin_prompt(&prompt), prompt));
            if self.below(10) == 0 {
                std::thread::sleep(Duration::from_millis(self.below(10) as u64));
                self.world.cancel();
            }
        }
        if restored < SESSIONS {
            self.restore(restored);
        }
        let awaited = if kill { self.below(running.len()) } else { running.len() };
        for (session, id, prompt) in running.into_iter().take(awaited) {
            self.user_edits();
            match self.world.client.finish(id) {
                Ok(answer) if answer["stopReason"] == "end_turn" => self.answered[session].push(prompt),
                Ok(_) => {}
                Err(error) => assert!(error["message"].to_string().contains("bad day"), "{prompt}: {error}"),
            }
        }
        if kill {
            std::thread::sleep(Duration::from_millis(self.below(20) as u64));
            self.world.kill_and_restart();
        }
        self.world.client.received.clear();
    }

    fn checkpoints(&mut self, session: usize) -> Vec<Value> {
        self.about(session, "_belay/checkpoint/list", json!({})).unwrap()["checkpoints"].as_array().unwrap().clone()
    }

    fn restore(&mut self, session: usize) {
        let checkpoints = self.checkpoints(session);
        let dropped = &checkpoints[checkpoints.len().saturating_sub(1 + self.below(3))..];
        let Some(first) = dropped.first() else { return };
        let target = json!({"checkpointId": first["id"], "scope": "all"});
        let restored = self.about(session, "_belay/restore/apply", target).unwrap();
        self.restores += 1;
        // A save in the moment that a command ran alone cannot be told from the command's own. Redo brings it back.
        if !self.users_work_is_whole() || self.below(4) == 0 {
            self.redone += usize::from(!self.users_work_is_whole());
            self.about(session, "_belay/restore/redo", json!({"restoreId": restored["restoreId"]})).unwrap();
        } else {
            self.answered[session].retain(|prompt| dropped.iter().all(|checkpoint| checkpoint["prompt"] != *prompt));
        }
        assert!(self.users_work_is_whole(), "after {restored}");
    }

    fn check(&mut self) {
        assert!(self.users_work_is_whole());
        for session in 0..SESSIONS {
            self.about(session, "session/load", json!({"cwd": self.world.root, "mcpServers": []})).unwrap();
            let checkpoints = self.checkpoints(session);
            let mut saved = checkpoints.iter().map(|checkpoint| checkpoint["prompt"].as_str().unwrap());
            for prompt in &self.answered[session] {
                assert!(saved.any(|saved| saved == prompt), "`{prompt}` is gone from its session");
                if let [_, "write" | "shell", name] = prompt.split(' ').collect::<Vec<_>>()[..] {
                    let text = fs::read_to_string(self.world.root.join("made").join(name)).unwrap_or_default();
                    assert_eq!(text.trim(), name, "the work of `{prompt}` is gone");
                }
            }
        }
    }

    /// The harness's open files, and its own memory in kB.
    fn holdings(&self) -> (usize, usize) {
        let process = format!("/proc/{}", self.world.client.process.id());
        let status = fs::read_to_string(format!("{process}/status")).unwrap();
        let memory = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        (
            fs::read_dir(format!("{process}/fd")).unwrap().count(),
            memory.trim_matches([' ', '\t', 'k', 'B']).parse().unwrap(),
        )
    }
}

#[test]
fn nothing_written_or_answered_is_lost_and_nothing_is_left() {
    let plan = std::env::var("BELAY_SOAK").unwrap_or_else(|_| "240 6 1".into());
    let [turns, kills, seed] = plan.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<usize>>()[..] else {
        panic!("BELAY_SOAK is three numbers: turns, kills and a seed")
    };
    let mut world = World::with(|setup| drop(setup.variables.insert("BELAY_CONTEXT_WINDOW", "16000".into())));
    world.model.answer_with(model);
    let sessions = (0..SESSIONS).map(|_| world.new_session()).collect();
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed as u8; 32]);
    let answered = vec![Vec::new(); SESSIONS];
    let mut soak = Soak { world, random, sessions, answered, user_lines: 0, turns: 0, restores: 0, redone: 0 };
    soak.user_edits();

    // The kills come in the first half, so that one process lives through the second.
    let mut killed = 0;
    while killed < kills {
        let kill = soak.turns * 2 * kills >= killed * turns;
        killed += usize::from(kill);
        soak.round(kill);
    }
    soak.check();
    let mut holdings = Vec::new();
    for quarter in [3, 4] {
        while soak.turns * 4 < turns * quarter {
            soak.round(false);
        }
        holdings.push(soak.holdings());
    }
    soak.check();
    println!("{} turns, {kills} kills, {} restores", soak.turns, soak.restores);
    println!("{} restores took back a save made during a command, and Redo returned it", soak.redone);
    println!("open files and kB of memory, at three quarters and at the end: {holdings:?}");
    assert!(holdings[1].0 <= holdings[0].0 + SESSIONS * 2 && holdings[1].1 <= holdings[0].1 * 3 / 2);

    soak.world.client.process.kill().unwrap();
    let home = format!("HOME={}\0", soak.world.setup.variables["HOME"]);
    let environments =
        || fs::read_dir("/proc").unwrap().flatten().flat_map(|entry| fs::read(entry.path().join("environ")));
    eventually(|| !environments().any(|variables| String::from_utf8_lossy(&variables).contains(&home)));
}
