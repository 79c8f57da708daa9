//! `.kiro/` files as people write them, through the public surface.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use belay_config::kiro::*;
use serde_json::json;
use tempfile::TempDir;

struct Project(PathBuf, #[expect(dead_code, reason = "deletes the folder when dropped")] TempDir);

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let project = Self(dunce::canonicalize(scratch.path()).unwrap(), scratch);
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.0.join(path).parent().unwrap()).unwrap();
        fs::write(self.0.join(path), bytes).unwrap();
    }

    fn load(&self) -> Kiro {
        Kiro::load(Roots { project: self.0.clone(), global: Some(self.0.join("global")), home: None }, &readable)
    }
}

fn readable(found: &Found) -> bool {
    !found.real.ends_with(".env")
}

fn causes(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(|problem| format!("{}: {}", problem.line.unwrap_or(0), problem.cause)).collect()
}

fn rules(agent: &CustomAgent) -> Vec<String> {
    let rules = agent.rules.rules.iter().map(|(_, rule)| rule);
    rules.map(|rule| format!("{} {} {}", rule.effect.id(), rule.capability.id(), rule.patterns.join(","))).collect()
}

#[test]
fn patterns_are_read_as_meant() {
    let spellings = [
        "'*.ts, *.sql'",
        "\"*.ts|*.sql\"",
        "*.sql",
        "'**/*.(ts|sql)'",
        "{*.ts,db/**/*.sql}",
        "['./db/', '!*.md']",
        "\n  - *.ts\n  - **/*.sql",
    ];
    for pattern in spellings {
        let text = format!("\u{feff}\r\n---\r\nInclusion: file-match\r\nfileMatchPattern: {pattern}\r\n--- \r\nRULE");
        let kiro = Project::with(&[(".kiro/steering/deep/sql.MD", &text)]).load();
        let Inclusion::FileMatch(globs) = &kiro.steering[0].inclusion else { panic!("{pattern}: {:?}", kiro.problems) };
        assert_eq!((globs.matches("db/a/b.sql"), globs.matches("db/a.md")), (true, false), "{pattern}");
        assert_eq!((&*kiro.steering[0].text, kiro.problems.len()), ("RULE", 0));
    }
}

#[test]
fn instructions_read_the_same_however_they_were_saved() {
    let utf16: Vec<u8> = "\u{feff}Tabs.\r\nCafé.\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [("AGENTS.md", "Tabs.\nCafé.\n".as_bytes()), ("Agents.MD", &utf16), ("CLAUDE.md", &utf16)] {
        let project = Project::with(&[("CLAUDE.md", "Other.")]);
        project.write(name, bytes);
        assert_eq!(project.load().steering.iter().map(|one| &*one.text).collect::<Vec<_>>(), ["Tabs.\nCafé."]);
    }
}

#[test]
fn references_are_followed_once_and_never_to_a_secret() {
    let text = "---\ninclusion: always\n---\n#[[file:a.md]] #[[file:n.txt:2-3]] #[[folder:src]]\n\
        #[[file:.env]]\n#[[file:gone]]\n`#[[file:example]]`\n```\n#[[file:example]]\n```";
    let project = Project::with(&[
        (".kiro/steering/s.md", text),
        ("a.md", "AAA #[[file:b.md]]"),
        ("b.md", "BBB #[[file:a.md]] #[[file:.kiro/steering/s.md]]"),
        ("n.txt", "one\ntwo\nthree\nfour"),
        ("src/lib.rs", ""),
        (".env", "SECRET"),
    ]);
    let kiro = project.load();
    let (texts, problems) = kiro.expand(&[&kiro.steering[0]], &readable);
    let counts = ["AAA", "BBB", ">\ntwo\nthree\n<", "lib.rs", "SECRET"].map(|part| texts[0].matches(part).count());
    assert_eq!(counts, [1, 1, 1, 1, 0]);
    let refused = "5: it refers to .env, which the agent may not read unasked";
    assert_eq!(causes(&problems), [refused, "6: it refers to gone, which does not exist"]);
}

#[test]
fn bombs_and_huge_files_cost_only_themselves() {
    let levels: String = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
    let kiro = Project::with(&[
        (".kiro/skills/bomb/SKILL.md", &format!("---\nk0: &k0 [x]\n{levels}---\nBody")),
        (".kiro/skills/deep/SKILL.md", &format!("---\nk: {}\n---\nBody", "[".repeat(100_000))),
        (".kiro/skills/huge/SKILL.md", &"x".repeat(300_000)),
        (".kiro/skills/good/skill.md", "---\ndescription: Use when: asked\n---\nShip ${2} for $ARGUMENTS at $5"),
        (".kiro/hooks/deep.json", &"[".repeat(100_000)),
    ])
    .load();
    let [skill] = &kiro.skills[..] else { panic!("{:?}", kiro.skills) };
    assert_eq!((&*skill.name, &*skill.description, kiro.problems.len()), ("good", "Use when: asked", 4));
    assert_eq!(skill.filled("${2} 'a b'"), "Ship a b for ${2} 'a b' at $5");
}

#[cfg(unix)]
#[test]
fn links_are_followed_unless_they_loop_or_lead_to_a_secret() {
    let project = Project::with(&[(".kiro/steering/own.md", "OWN"), ("docs/a.md", "LINKED"), (".env", "SECRET")]);
    for (name, target) in [("a.md", "../../docs/a.md"), ("env.md", "../../.env"), ("up", "."), ("me.md", "me.md")] {
        std::os::unix::fs::symlink(target, project.0.join(".kiro/steering").join(name)).unwrap();
    }
    let kiro = project.load();
    assert_eq!(kiro.steering.iter().map(|one| &*one.text).collect::<Vec<_>>(), ["LINKED", "OWN"]);
    assert_eq!(kiro.problems.len(), 3, "{:?}", kiro.problems);
}

#[test]
fn one_bad_hook_costs_only_itself() {
    let current = r#"{"version": "v1", "hooks": [ // Guards.
        {"name": "guard", "trigger": "preToolUse", "matcher": "shell|write", "action": {"type": "command", "command": "g", "timeout": 5}},
        {"name": "odd", "trigger": "Timer", "action": {"type": "command", "command": "x"}},
        {"name": "ts", "trigger": "PostFileSave", "matcher": "^(?!dist/).*\\.ts$", "action": {"type": "agent", "prompt": "p"}},
        {"name": "glob", "trigger": "fileEdited", "matcher": "*.ts", "timeout": 0, "action": {"command": "x"}},
    ]}"#;
    let legacy =
        r#"{"when": {"type": "fileCreated", "patterns": ["docs/*.md"]}, "then": {"type": "askAgent", "prompt": "p"}}"#;
    let kiro = Project::with(&[(".kiro/hooks/a.json", current), (".kiro/hooks/docs.kiro.hook", legacy)]).load();
    assert_eq!(causes(&kiro.problems), ["3: the hook \"odd\" is skipped: there is no trigger `Timer`"]);
    let [guard, ts, glob, docs] = &kiro.hooks[..] else { panic!("{:?}", kiro.hooks) };
    let tools = [("execute_bash", "shell"), ("str_replace", "write"), ("read_file", "read")];
    assert_eq!(tools.map(|(id, tag)| guard.matches_tool(id, &[tag])), [true, true, false]);
    assert_eq!((guard.timeout, glob.timeout), (Some(Duration::from_secs(5)), None));
    assert_eq!(
        ["a/b.ts", "dist/b.ts"].map(|path| (ts.matches_path(path), glob.matches_path(path))),
        [(true, true), (false, true)]
    );
    assert_eq!((&*docs.name, docs.format, docs.matches_path("docs/a.md")), ("docs", HookFormat::Legacy, true));
}

#[test]
fn a_2x_agent_is_translated_never_more_freely() {
    let agent = json!({
        "prompt": "file://old.md",
        "tools": ["fs_read", "fs_write", "@notes/search"],
        "allowedTools": ["fs_read", "@notes"],
        "toolsSettings": {
            "execute_bash": {"allowedCommands": ["git status.*", "(a|b)"], "deniedCommands": ["rm\\s+.*", "[a-z]+ -f"]},
            "fs_write": {"allowedPaths": [], "deniedPaths": ["vault/**"]},
        },
        "hooks": {"preToolUse": [{"matcher": "fs_write", "command": "check"}]},
    });
    let kiro =
        Project::with(&[(".kiro/agents/team/old.json", &agent.to_string()), (".kiro/agents/team/old.md", "PROMPT")])
            .load();
    let [agent] = &kiro.agents[..] else { panic!("{:?}", kiro.problems) };
    assert_eq!((&*agent.name, &*agent.prompt, kiro.problems.len()), ("team/old", "PROMPT", 2));
    let wanted =
        ["allow mcp notes/*", "allow shell git status*", "deny shell rm *", "ask shell ", "deny fs_write vault/**"];
    assert_eq!(rules(agent), wanted);
    let tools = [("str_replace", "write"), ("mcp_notes_search", "@notes/search"), ("execute_bash", "shell")];
    assert_eq!(tools.map(|(id, tag)| agent.has_tool(id, &[tag])), [true, true, false]);
    assert!(agent.hooks[0].matches_tool("str_replace", &["write"]) && agent.wants_server("notes"));
    assert_eq!(agent.hooks[0].event_name(), "preToolUse");
}

#[test]
fn an_agent_whose_limits_cannot_be_read_is_skipped() {
    let agent =
        |rule: &str| format!("---\ntools: read, subagent/lint\npermissions:\n  rules:\n    - {rule}\n---\nPROMPT");
    let kiro = Project::with(&[
        (".kiro/agents/good.md", &agent("{capability: shell, match: ['rm *'], effect: deny, comment: no}")),
        (".kiro/agents/bad.md", &agent("{capability: shell, matches: ['ls'], effect: allow}")),
    ])
    .load();
    let [good] = &kiro.agents[..] else { panic!("{:?}", kiro.problems) };
    assert_eq!((rules(good), good.rules.rules[0].0), (vec!["deny shell rm *".to_owned()], 5));
    assert_eq!(
        (good.has_tool("invoke_sub_agent", &[]), good.may_call("lint"), good.may_call("other")),
        (true, true, false)
    );
    assert!(
        causes(&kiro.problems)[0].starts_with("5: the agent is skipped: unknown field `matches`"),
        "{:?}",
        kiro.problems
    );
}

#[test]
fn editing_servers_keeps_comments_and_line_ends() {
    let text = "{\r\n  // Ours.\r\n  \"mcpServers\": {\r\n    \"a\": {\"command\": \"a\", \"timeout\": 60},\r\n    \"bad\": {}\r\n  }\r\n}\r\n";
    let project = Project::with(&[(".kiro/settings/mcp.json", text)]);
    let file = project.0.join(".kiro/settings/mcp.json");
    let add = |entry| ServerEdit::Add { name: "b".into(), entry }.apply(&file);
    assert!(add(json!({"args": []})).is_err());
    add(json!({"url": "https://example.org/${PATH}"})).unwrap();
    assert!(add(json!({"command": "again"})).is_err());
    ServerEdit::SetDisabled { name: "a".into(), disabled: true }.apply(&file).unwrap();
    assert!(fs::read_to_string(&file).unwrap().starts_with("{\r\n  // Ours.\r\n"));
    let kiro = project.load();
    let servers: Vec<_> =
        kiro.servers.iter().map(|server| (server.line(), server.disabled, server.timeout.as_secs())).collect();
    assert_eq!(servers, [("a".into(), true, 60), ("https://example.org/${PATH}".into(), false, 60)]);
    assert_eq!(kiro.problems.len(), 1);
}

#[test]
fn a_command_line_names_its_scripts() {
    let hook = |line: &str| json!({"trigger": "Stop", "action": {"command": line}}).to_string();
    let line = "X=1 ./ci/guard && sh -c 'node --no-warnings \"${WORKSPACE_ROOT}/a.js\"' >> log.txt; pytest t.py; bash ../out.sh";
    let project = Project::with(&[(".kiro/hooks/a.json", &hook(line))]);
    let named = CommandLine::of_hook(&project.load().hooks[0], &project.0);
    assert!(["ci/guard", "a.js"].iter().all(|name| named.scripts.contains(&project.0.join(name))));
    assert!(
        ["log.txt", "t.py"]
            .map(|name| project.0.join(name))
            .iter()
            .all(|path| named.others.contains(path) && !named.scripts.contains(path))
    );
    assert!(named.scripts.iter().all(|path| !path.ends_with("out.sh")));
}

#[cfg(unix)]
#[test]
fn it_is_stale_only_once_something_changed() {
    let project = Project::with(&[(".kiro/steering/a.md", "one")]);
    let age = || {
        for path in ["", ".kiro", ".kiro/steering", ".kiro/steering/a.md"] {
            fs::File::open(project.0.join(path)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
    };
    for changed in [".kiro/steering/a.md", ".kiro/steering/b.md", ".kiro/hooks/a.json", "global/steering/a.md"] {
        fs::remove_file(project.0.join(".kiro/steering/b.md")).ok();
        fs::remove_dir_all(project.0.join(".kiro/hooks")).ok();
        age();
        let before = project.load();
        assert!(!before.is_stale() && before.is_same(&project.load()), "{changed}");
        project.write(changed, "two");
        assert!(before.is_stale() && !before.is_same(&project.load()), "{changed}");
    }
}
