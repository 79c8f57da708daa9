//! A project's `.kiro/`: trust, hooks, MCP servers, agents, skills and Powers, and the tab that shows them.

use std::path::Path;
use std::process::Command;

use e2e::{App, Desktop, Process, isolated, wait_for};
use scripted_model::{Reply, ScriptedModel, json};

use crate::scene::*;

const TRUST: &str = "section[aria-label=Trust]";
const SERVERS: &str = "[aria-label='MCP servers']";
const TEST_SERVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../acp/mcp-servers");

/// Makes `line` the desktop's program for a type of file or link. Returns the home folder.
fn choose_program(desktop: &Desktop, kind: &str, line: &str) -> Project {
    let entry = format!("[Desktop Entry]\nType=Application\nName=Chosen\nMimeType={kind};\nExec={line}\n");
    let choice = format!("[Default Applications]\n{kind}=chosen.desktop\n");
    Project::new(
        desktop,
        "",
        &[(".local/share/applications/chosen.desktop", &entry), (".config/mimeapps.list", &choice)],
    )
}

fn open_tab(app: &App) {
    app.part(PANEL).click("Project setup");
}

fn hooks(hooks: &[(&str, &str, &str)]) -> String {
    let hook = |(name, trigger, line): &(&str, &str, &str)| json!({"name": name, "trigger": trigger, "action": {"type": "command", "command": line}});
    json!({"version": "v1", "hooks": hooks.iter().map(hook).collect::<Vec<_>>()}).to_string()
}

#[test]
fn hooks_run_only_once_trusted_and_the_question_is_never_put_twice() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let both = [("branch", "UserPromptSubmit", "echo On main"), ("stamp", "Manual", "echo done > stamp.txt")];
        let project = Project::new(desktop, "project", &[(".kiro/hooks/team.json", &hooks(&both))]);
        let app = start(desktop, &model, &["project"]);
        app.part(APPROVAL).shows("Trust this project?").shows("echo On main").shows(".kiro/hooks/team.json");
        assert_eq!(app.evaluate("return document.activeElement.ariaLabel", vec![]), "Prompt");
        open_tab(&app);
        app.screenshot("trust-question");

        // Passed over, the question comes with the first prompt instead.
        model.then(Reply::text("Without."));
        send(&app, "Go");
        app.part(SESSIONS).shows("Needs you");
        assert_eq!(app.part(APPROVAL).shows("echo On main").text().matches("Trust this project?").count(), 1);
        app.part(APPROVAL).click("Work without these");
        finish(&app, "Without.");
        assert!(!model.last_request().user_texts().concat().contains("On main"));
        app.part(TRUST).shows("Declined").click("Review").click("Trust this project").shows("Trusted");

        model.then(Reply::text("With."));
        send(&app, "Again");
        finish(&app, "With.");
        assert!(model.last_request().user_texts().concat().contains("On main"));
        app.part(CONVERSATION).click("Hook branch").shows("echo On main");

        app.part(PANEL).click("Run stamp");
        app.part("[aria-label='Hook stamp']").shows("Changed 1 file");
        assert_eq!(project.read("stamp.txt").unwrap(), "done\n");
        app.screenshot("hooks");
        model.then(Reply::text("Stamped."));
        send(&app, "And?");
        finish(&app, "Stamped.");
        send(&app, "/undo ");
        project.comes_to_hold("stamp.txt", None);

        // What has changed is asked about by itself.
        project.write(".kiro/hooks/team.json", &hooks(&[both[0], ("stamp", "Manual", "echo other")]));
        app.reload();
        app.part(APPROVAL).shows("echo other").lacks("On main").click("Trust this project").lacks("echo other");
    });
}

#[test]
fn a_server_is_added_in_the_tab_and_called_and_its_form_is_filled_in() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        open_tab(&app);
        app.part(PANEL).shows("Make the agent at home here");
        app.screenshot("setup-empty");
        let add = |name, line: &str| {
            app.part(SERVERS).click("Add a server");
            app.part(DIALOG).fill("Name", name).fill("Command or address", line);
            app.screenshot("add-server");
            confirm(&app, "Add");
        };
        add("broken", "sh -c 'echo no such database >&2; exit 1'");
        app.part(SERVERS).shows("Failed").shows("no such database");
        let everything =
            Path::new(TEST_SERVERS).join("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
        // The app takes its path from a login shell, which may not know where Node is.
        let node =
            String::from_utf8(Command::new("node").args(["-p", "process.execPath"]).output().unwrap().stdout).unwrap();
        add("all", &format!("'{}' '{}' stdio", node.trim(), everything.display()));
        app.part(SERVERS).shows("Ready");
        assert!(project.read(".kiro/settings/mcp.json").unwrap().contains("server-everything"));

        model.then(Reply::tool("mcp_all_get_sum", json!({"a": 2, "b": 3})));
        model.then(Reply::tool("mcp_all_trigger_elicitation_request", json!({}))).then(Reply::text("Done."));
        send(&app, "Add them");
        app.part(APPROVAL).shows("Call all: get-sum?");
        app.screenshot("mcp-approval");
        allow(&app, r#""a": 2, "b": 3"#);
        allow(&app, "trigger-elicitation-request");
        app.part(APPROVAL).shows("The MCP server “all” asks").fill("String", "Ada");
        app.screenshot("mcp-form");
        app.part(APPROVAL).click("Send answer");
        finish(&app, "Done.");
        assert!(model.last_request().last_result().unwrap().contains("Name: Ada"));
        app.part(CONVERSATION).click("all: get-sum").shows("The sum of 2 and 3 is 5.");
        app.part("li[aria-label=all]").click("all").shows("Restart");
        app.screenshot("mcp-called");
        app.part(PANEL).click("Session").shows("MCP tools");

        open_tab(&app);
        app.part("li[aria-label=broken]").click("Switch off").shows("Off").lacks("Failed");
    });
}

#[test]
fn a_custom_agent_is_chosen_and_its_subagent_s_work_shows_under_it() {
    isolated(|desktop| {
        const SUBAGENT: &str = "[aria-label='Subagent general']";
        let model = ScriptedModel::start();
        let agent =
            json!({"name": "lead", "description": "Hands out work", "prompt": "Always delegate.", "tools": ["*"]});
        let project =
            Project::new(desktop, "project", &[(".kiro/agents/lead.json", &agent.to_string()), ("a.txt", "one\n")]);
        let app = start(desktop, &model, &["project"]);
        choose(&app, "Agent", "lead");
        model.then(Reply::tool("invoke_sub_agent", json!({"name": "general", "prompt": "Count up in a.txt"})));
        model.then(Reply::tool("read_file", json!({"path": "a.txt"}))).then(replace("a.txt", "one", "two"));
        model.then(Reply::text("It now says **two**.")).then(Reply::text("Done."));
        send(&app, "Go");
        app.part(APPROVAL).shows("Make this edit?").shows("Subagent general");
        app.part(SUBAGENT).shows("Read a.txt");
        app.screenshot("subagent-asks");
        allow(&app, "a.txt");
        finish(&app, "Done.");
        assert!(model.last_request().system().contains("Always delegate."));
        assert_eq!(project.read("a.txt").unwrap(), "two\n");

        app.reload();
        app.part(SUBAGENT).shows("2 steps").click("Subagent general").shows("Read a.txt").shows("It now says two.");
        app.screenshot("subagent-replayed");
    });
}

#[test]
fn a_skill_is_picked_from_the_slash_menu_and_a_broken_file_opens_as_text() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let skill = "---\nname: release-notes\ndescription: Write release notes\n---\nGroup changes by area.\n";
        let files = [(".kiro/skills/release-notes/SKILL.md", skill), (".kiro/hooks/lint.json", "{\n  \"hooks\": [,\n")];
        let project = Project::new(desktop, "project", &files);
        project.write(".kiro/steering/voice.md", "---\ninclusion: manual\n---\nBe plain.\n");
        for number in 0..199 {
            project.write(&format!(".kiro/steering/rule-{number:03}.md"), "Keep it short.\n");
        }
        let home = choose_program(desktop, "text/plain", "cp %f opened.txt");
        let app = start(desktop, &model, &["project"]);
        open_tab(&app);
        app.part(PANEL).lacks("rule-198").click("Show all 200").shows("rule-198").click("Show fewer");
        app.part("[aria-label=Problems]").shows("lint.json:2").click("Open .kiro/hooks/ lint.json");
        home.comes_to_hold("opened.txt", Some(files[1].1));

        model.then(Reply::text("Written."));
        app.whole().fill("Prompt", "/re");
        app.part("[role=listbox]").shows("/restore").shows("Write release notes");
        app.screenshot("slash-menu");
        app.part("[role=listbox]").click("/release-notes");
        app.whole().holds("Prompt", "/release-notes ");
        send(&app, "/release-notes in our #voice");
        finish(&app, "Written.");
        assert!(model.last_request().user_texts().concat().contains("Group changes by area."));
        app.part(CONVERSATION).shows("Loaded: Steering");
        app.part(PANEL).fill("Filter", "rule-15").shows("Steering 10").lacks("release-notes");
    });
}

#[test]
fn a_power_shows_what_it_would_run_before_it_is_installed_and_can_be_removed() {
    isolated(|desktop| {
        const POWERS: &str = "[aria-label=Powers]";
        let model = ScriptedModel::start();
        Project::new(desktop, "project", &[]);
        let about = "---\nname: charts\ndescription: Draws charts\nkeywords: [chart]\n---\nUse the server.\n";
        let servers = json!({"mcpServers": {"plot": {"command": "plot-mcp", "args": ["--stdio"]}}}).to_string();
        let power = Project::new(desktop, "charts", &[("POWER.md", about), ("mcp.json", &servers)]);
        let app = start(desktop, &model, &["project"]);
        open_tab(&app);
        app.part(POWERS).click("Install a Power");
        app.part(DIALOG)
            .fill("Folder or git URL", power.0.to_str().unwrap())
            .click("Preview")
            .shows("plot-mcp --stdio");
        app.screenshot("power-preview");
        confirm(&app, "Install");
        app.part(POWERS).click("charts").shows("Draws charts").click("Remove");
        confirm(&app, "Remove");
        app.part(POWERS).lacks("charts");
    });
}

#[test]
fn a_server_that_needs_a_sign_in_says_so_and_the_browser_completes_it() {
    isolated(|desktop| {
        desktop.start_keychain();
        let model = ScriptedModel::start();
        let (home, script) = (Project::new(desktop, "", &[]), format!("{TEST_SERVERS}/guarded.js"));
        let mut serve = Command::new("sh");
        let _server = Process::start(serve.args(["-c", r#"exec node "$0" > "$HOME/port""#, &script]));
        let port = wait_for("the server's port", || Some(home.read("port")?.strip_suffix('\n')?.to_owned()));
        let servers = json!({"mcpServers": {"wiki": {"url": format!("http://127.0.0.1:{port}/mcp")}}});
        Project::new(desktop, "project", &[(".kiro/settings/mcp.json", &servers.to_string())]);
        choose_program(desktop, "x-scheme-handler/http", "node browser.js %u");
        home.write("browser.js", "fetch(process.argv[2]);");
        let app = start(desktop, &model, &["project"]);
        app.part(APPROVAL).shows(&port).click("Trust this project");
        app.part(".dock").shows("The MCP server wiki").click("Show");
        app.part(SERVERS).shows("Needs you to sign in");
        app.screenshot("mcp-sign-in");
        app.part(SERVERS).click("Sign in").shows("Ready, 1 tool");
        app.part(SERVERS).click("wiki").click("Sign out").shows("Needs you to sign in");
    });
}

#[test]
fn a_fetch_shows_its_whole_address_and_a_hook_that_blocks_says_why() {
    isolated(|desktop| {
        let (model, site) = (ScriptedModel::start(), ScriptedModel::start());
        site.route("/notes", Reply::status(200, json!({"note": "Tuesday"})));
        let address = format!("{}/notes?day=2", site.origin());
        let guard = hooks(&[("guard", "PreToolUse", "if grep -q deploy; then echo Not on Fridays >&2; exit 2; fi")]);
        Project::new(desktop, "", &[(".kiro/hooks/mine.json", &guard), ("project/a.txt", "")]);
        let app = start(desktop, &model, &["project"]);
        model.then(command("./deploy")).then(Reply::tool("web_fetch", json!({"url": address})));
        model.then(Reply::text("Done."));
        send(&app, "Go");
        app.part("[role=group][aria-label='Hook guard']").shows("Exit 2");
        app.part(CONVERSATION).shows("Blocked by the hook guard. Not on Fridays");
        app.part(APPROVAL).shows("Fetch this address?").shows("private address");
        open_tab(&app);
        app.screenshot("fetch-and-block");
        allow(&app, &address);
        finish(&app, "Done.");
        app.part(CONVERSATION).shows(&format!("Fetched {address}"));
        assert!(model.last_request().last_result().unwrap().contains("Tuesday"));
    });
}
