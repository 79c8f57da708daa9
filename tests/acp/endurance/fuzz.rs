//! Damaged samples of all that the harness parses. It may refuse them, but must answer, and go on working.
//!
//! `BELAY_FUZZ="CASES SEED"` searches further. Nothing damaged is trusted or approved, so none of it runs.

use std::fs;
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use scripted_model::Reply;
use serde_json::{Value, json};

use crate::client::choose;
use crate::world::*;

const NOISE: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "\0",
    "\u{feff}",
    "é",
    "İ",
    "🧗",
    "\u{202e}",
    "---\n",
    "- ",
    ": ",
    "#",
    "*",
    "**/",
    "&a ",
    "*a",
    "|",
    "\"",
    "'",
    "`",
    "```\n",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    "$(",
    "${",
    "<<",
    "<",
    ">",
    "..",
    "/",
    "~",
    "null",
    "-1",
    "1e999",
    "18446744073709551615",
    "4000000000",
    "\\ud800",
    "#[[file:",
    "[ ]",
    "[x]",
    "//",
    "/*",
];

const FILES: &[(&str, &str)] = &[
    (
        ".kiro/steering/a.md",
        "---\ninclusion: fileMatch\nfileMatchPattern: ['**/*.{ts,sql}', '!a/(b|c)']\n---\nSee #[[file:a.txt:1-2]].\n",
    ),
    (".kiro/skills/s/SKILL.md", "---\nname: s\ndescription: >\n  Does it: well\n---\nRun $ARGUMENTS.\n"),
    (
        ".kiro/hooks/h.json",
        r#"{"version": "v1", "hooks": [{"name": "h", "trigger": "PreToolUse", "matcher": "^fs_(write|x)$", "timeout": 5,
        "action": {"type": "command", "command": "sh 'a.txt' x"}}]}"#,
    ),
    (
        ".kiro/hooks/old.kiro.hook",
        r#"{"name": "o", "when": {"type": "fileEdited", "patterns": ["*.rs"]}, "then": {"type": "askAgent", "prompt": "p"}}"#,
    ),
    (
        ".kiro/agents/a.json",
        r#"{"name": "a", "prompt": "file://./a.txt", "tools": ["read", "@s/t*"], "allowedTools": ["fs_read"],
        "resources": ["file://**/*.md"], "toolsSettings": {"shell": {"allowedCommands": ["git (log|diff).*"]}}}"#,
    ),
    (".kiro/agents/b.md", "---\ndescription: b\ntools: [read, shell]\npermissions:\n  rules: []\n---\nBe brief.\n"),
    (
        ".kiro/settings/mcp.json",
        r#"// Servers
        {"mcpServers": {"s": {"command": "true", "args": ["${A:-b}"], "env": {"K": "${K}"}, "autoApprove": ["*"]},}}"#,
    ),
    (
        ".kiro/settings/permissions.yaml",
        "rules:\n  - capability: filesystem\n    match: ['**/{a,b}[c-d]*', ~/x]\n    exclude: [a/**]\n    effect: deny\n",
    ),
    (".kiro/settings/sandbox.json", r#"{"enabled": true}"#),
    (".kiroignore", "# Private\n/private/\n!keep\n**/*.{pem,key}\n\\#a\n"),
    (
        ".kiro/specs/s/tasks.md",
        "# Plan\n\n- [x] 1. A\n- [ ] 2. B\n  - [ ]* 2.1 C\n    - _Requirements: 1.2, 3_\n```\n- [ ] 4\n```\n\
         ```json\n{\"waves\": [{\"id\": 0, \"tasks\": [\"1\", \"2.1\"]}]}\n```\n",
    ),
    (".kiro/specs/s/requirements.md", "### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a THEN b\n2. IF c\n"),
];

const LINES: &[&str] = &[
    "cd src && A=1 timeout -k 1 5 git -C a log -p -- b 2>/dev/null | grep -rn --include='*.rs' \"$(pwd)\" . >>out",
    "for f in *.{a,b}; do cat <<E $f\n`ls` ${x:-$'a\\''}\nE\ndone; find . -name '*.é' -exec sh -c 'rm {}' \\;",
    "env -i xargs -n1 bash -lc \"eval 'sed -i s/a/b/ a.txt'\" <(tar czf a ~/b) & case $a in b) cp -r . ..;; esac",
];

const WRITTEN: &[&str] = &[
    "<think>Hm.</think><tool_call>{\"name\": \"read_file\", \"arguments\": {\"path\": \"a.txt\"}}</tool_call>",
    "<function=read_file><parameter=path>a.txt</parameter><parameter=limit>2</parameter></function>",
    "```json\n[{\"name\": \"list_directory\", \"arguments\": {}}]\n```",
];

const CALLS: &[(&str, &str)] = &[
    ("read_file", r#"{"path": "a.txt", "offset": 1, "limit": 2}"#),
    ("grep_search", r#"{"query": "(é|\\w+)$", "includePattern": "**/*.{txt,md}"}"#),
    ("file_search", r#"{"query": "a*.t?t"}"#),
    ("str_replace", r#"{"path": "a.txt", "oldStr": "  “two” é \nthree", "newStr": "\t2\r\n3"}"#),
];

/// The seed of each case.
fn cases(usual: u64) -> impl Iterator<Item = u64> {
    let plan = std::env::var("BELAY_FUZZ").unwrap_or_else(|_| format!("{usual} 1"));
    let (cases, seed) = plan.split_once(' ').unwrap();
    let first = seed.parse::<u64>().unwrap() << 32;
    first..first + cases.parse::<u64>().unwrap()
}

fn pick<T: Copy>(samples: &[T], case: u64) -> T {
    samples[case as usize % samples.len()]
}

fn damaged(sample: &[u8], case: u64) -> Vec<u8> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &case.to_le_bytes().repeat(4));
    let (mut below, mut bytes) = (|limit: usize| random.next_u32() as usize % limit, sample.to_vec());
    for _ in 0..=below(3) {
        let start = below(bytes.len() + 1);
        let end = bytes.len().min(start + below(12));
        let (end, new) = match below(10) {
            0 => (bytes.len(), Vec::new()),
            1 => (end, Vec::new()),
            2 => (end, vec![below(256) as u8]),
            3 => (start, bytes[start..end].repeat(below(300))),
            4 => (start, NOISE[below(NOISE.len())].repeat(below(3000)).into()),
            5 | 6 => (end, NOISE[below(NOISE.len())].into()),
            _ => (start, NOISE[below(NOISE.len())].into()),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

fn damaged_text(sample: &str, case: u64) -> String {
    String::from_utf8_lossy(&damaged(sample.as_bytes(), case)).into_owned()
}

fn wary(provider: &str) -> World {
    let mut world = World::with(|setup| drop(setup.variables.insert("BELAY_PROVIDER", provider.into())));
    world.client.answer = choose("deny");
    world.user_writes("a.txt", "one\r\n\t\"two\" é\r\nthree\r\n");
    world
}

/// Returns once it is answered, well or badly. A panic in the harness leaves it unanswered.
fn answered(world: &mut World, case: u64, method: &str, params: Value) {
    let asked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(world.call(method, params))));
    assert!(asked.is_ok(), "case {case} got no answer to {method}");
    world.client.received.clear();
}

/// In a session of its own, since a damaged reply may stay in the history.
fn replied(world: &mut World, reply: Reply) {
    world.model.forget_requests();
    world.model.drop_script().then(reply).then(Reply::text("Done."));
    let prompt = world.begin_prompt("go");
    let is_answer = |message: &Value| message["id"] == prompt && message.get("method").is_none();
    world.client.wait_for(|message| is_answer(message) || message["params"]["event"]["kind"] == "retrying");
    world.cancel();
    world.client.wait_for(is_answer);
    world.call("session/delete", json!({})).unwrap();
    world.session = world.new_session();
    world.client.received.clear();
}

#[test]
fn files_in_a_project() {
    let mut world = wary("openai-compatible");
    for case in cases(120) {
        let (name, sample) = pick(FILES, case);
        let path = world.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, damaged(sample.as_bytes(), case)).unwrap();
        answered(&mut world, case, "_belay/setup/get", json!({}));
        answered(&mut world, case, "_kiro/permissions/explain", json!({"resource": "private/a.key"}));
        answered(&mut world, case, "_belay/spec/list", json!({}));
        fs::write(&path, sample).unwrap();
    }
    assert!(world.turn("go", [read("a.txt")])[0].contains("three"));
}

#[test]
fn shell_lines_and_a_repositorys_own_files() {
    let mut world = wary("openai-compatible");
    for git in ["init -q", "add a.txt"] {
        assert!(Command::new("git").args(git.split(' ')).current_dir(&world.root).status().unwrap().success());
    }
    let explain = |line: &str| json!({"capability": "shell", "resource": line});
    for case in cases(200) {
        answered(&mut world, case, "_kiro/permissions/explain", explain(&damaged_text(pick(LINES, case), case)));
        let path = world.root.join(".git").join(pick(&["index", "config", "HEAD"], case));
        let sample = fs::read(&path).unwrap();
        fs::write(&path, damaged(&sample, case)).unwrap();
        answered(&mut world, case, "_kiro/permissions/explain", explain("git diff"));
        fs::write(&path, sample).unwrap();
    }
    assert_eq!(world.call("_kiro/permissions/explain", explain("git diff")).unwrap()["effect"], "allow");
}

#[test]
fn streams_of_each_api() {
    for provider in ["anthropic", "openai", "openai-compatible", "ollama"] {
        let mut world = wary(provider);
        for case in cases(15) {
            let reply = Reply::text("Let me look.").reasoning("Hm.").call("read_file", json!({"path": "a.txt"}));
            replied(&mut world, reply.usage(900, 20).damaged(case, damaged_text));
        }
        world.model.drop_script();
        assert!(world.turn("go", [read("a.txt")])[0].contains("three"));
    }
}

#[test]
fn calls_as_arguments_and_as_text() {
    let mut world = wary("openai-compatible");
    for case in cases(30) {
        let (tool, arguments) = pick(CALLS, case);
        replied(&mut world, read("a.txt").raw_call(tool, &damaged_text(arguments, case)));
        replied(&mut world, Reply::text(&damaged_text(pick(WRITTEN, case), case)).split(case));
    }
    assert_eq!(world.text_of("a.txt"), "one\r\n\t\"two\" é\r\nthree\r\n");
}

#[test]
fn messages_from_a_client() {
    let mut world = wary("openai-compatible");
    world.turn("go", []);
    let params =
        json!({"sessionId": world.session, "checkpointId": world.checkpoint(1), "scope": "all", "query": "é a"});
    for case in cases(200) {
        let method = pick(&["_belay/restore/preview", "_belay/files/find", "_belay/library/search"], case);
        let message = json!({"jsonrpc": "2.0", "id": "fuzz", "method": method, "params": params});
        world.client.write(damaged_text(&message.to_string(), case).as_bytes());
        answered(&mut world, case, "_belay/checkpoint/list", json!({}));
    }
    assert_eq!(world.told(), "go\nnext");
}
