//! Settings: several connections, and the rules that decide what is asked.

use std::process::Command;

use e2e::{App, isolated, wait_until};
use scripted_model::{MODEL, Reply, ScriptedModel};

use crate::scene::*;

const RULES: &str = "section[aria-label=Rules]";
const EXPLANATION: &str = "section[aria-label='What would happen']";
const USER_RULES: &str = ".kiro/settings/permissions.yaml";

#[test]
fn two_connections_keep_their_own_keys_and_share_a_session() {
    isolated(|desktop| {
        const FIRST_KEY: &str = "sk-first-41d7c09be2";
        const SECOND_KEY: &str = "sk-second-9a03f6e51c";
        const TOKEN: &str = "gate-5be81d02c7";
        desktop.start_keychain();
        let (first, second) = (ScriptedModel::start(), ScriptedModel::start());
        first.require_key(FIRST_KEY).answer_side_requests(Reply::text("OK")).then(Reply::text("The first speaks."));
        second.require_key(SECOND_KEY).answer_side_requests(Reply::text("OK")).then(Reply::text("The second speaks."));
        let project = Project::new(desktop, "project", &[]);
        let app = App::start(desktop, &[], &[]);
        test_key(&app, &first, FIRST_KEY);
        app.whole().click("Connect").shows("Drop a project folder here");
        desktop.launch_again(&project.0, &["."]);
        send(&app, "Hello");
        finish(&app, "The first speaks.");

        let settings = app.part(DIALOG);
        app.whole().click("Settings");
        settings.click("Add a connection").fill("Provider", "openai-compatible");
        test_key(&app, &second, "sk-mistyped");
        app.part(ALERT).shows("key");
        settings.fill("API key", SECOND_KEY).click("More options").fill("Connection name", "Gateway");
        settings.click("Add a header").fill("Name of header 1", "X-Gate").fill("Value of header 1", TOKEN);
        settings.click("Test connection").shows("lists 1 model");
        app.screenshot("settings-new-connection");
        settings.click("Connect").shows("1 header").holds("Default model", &format!("Anthropic/{MODEL}"));
        let gateway = app.part("section[aria-label=Gateway]");
        gateway.click("Add a model").fill("Model", "big-model").click("Test and add").shows("Window unknown");
        gateway.click("Edit big-model").fill("Context window", "64000");
        gateway.fill("Input price", "2.5").fill("Output price", "10");
        app.screenshot("settings-model");
        gateway.click("Save").shows("64k window").shows("$2.50 in, $10 out");
        gateway.click("Test Gateway").shows("answers.");
        app.screenshot("settings-models");
        settings.click("Close");

        choose(&app, "Model", "big-model");
        app.part(".composer").shows("big-model");
        send(&app, "And you?");
        finish(&app, "The second speaks.");
        let request = second.last_request();
        assert_eq!((request.key(), request.header("x-gate")), (Some(SECOND_KEY), Some(TOKEN)));
        assert_eq!(request.assistant_texts(), ["The first speaks."]);
        for request in [first.requests(), first.other_requests()].concat() {
            assert_eq!((request.key(), request.header("x-gate")), (Some(FIRST_KEY), None));
        }
        assert_eq!([FIRST_KEY, SECOND_KEY, TOKEN].map(|secret| desktop.files_holding(secret)), ["", "", ""]);

        // A new key leaves the rest as it was.
        second.require_key("sk-rotated");
        app.whole().click("Settings");
        settings.click("Edit Gateway").fill("API key", "sk-rotated");
        app.screenshot("settings-edit-connection");
        settings.click("Test and save");
        gateway.shows("200k window").shows("64k window").click("Test Gateway").shows("answers.");

        let accounts = [second.origin(), format!("{} x-gate", second.origin())];
        assert!(accounts.iter().all(|account| desktop.saved_key(account).is_some()));
        gateway.click("Remove Gateway").click("Remove it and its key");
        settings.lacks("Gateway");
        wait_until("its secrets to go", || accounts.iter().all(|account| desktop.saved_key(account).is_none()));
        assert_eq!(desktop.saved_key(&first.origin()).as_deref(), Some(FIRST_KEY));
    });
}

#[test]
fn a_rule_is_added_explained_obeyed_and_revoked() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        model.then(command("touch one")).then(Reply::text("Made one."));
        model.then(command("touch two")).then(Reply::text("Made two."));
        let project = Project::new(desktop, "project", &[("Cargo.toml", "[package]\n")]);
        let app = start(desktop, &model, &["project"]);

        open_permissions(&app);
        app.part(EXPLANATION).fill("Command or path", " pwd && touch one").shows("Asks you first");
        assert_eq!(app.part("dialog mark").text(), "touch one");
        app.part(RULES).shows("No rules of your own").click("Add a rule").fill("Pattern", "touch *");
        app.screenshot("settings-new-rule");
        app.part(RULES).click("Save rule").shows("touch *").shows("permissions.yaml");
        app.part(EXPLANATION).fill("Command or path", "touch one").shows("Goes ahead").shows("This project");
        app.screenshot("settings-rule");
        app.part(DIALOG).click("Close");
        send(&app, "Make one");
        finish(&app, "Made one.");
        assert!(project.read("one").is_some());

        open_permissions(&app);
        app.part(RULES).click("Revoke allow shell touch *").click("Revoke this rule").shows("No rules of your own");
        app.part(DIALOG).click("Close");
        send(&app, "Make two");
        allow(&app, "touch two");
        finish(&app, "Made two.");

        open_permissions(&app);
        app.part(DIALOG).click("Allow for this project").lacks("Build and test");
        app.part(EXPLANATION).fill("Command or path", "cargo test --lib").shows("Goes ahead");
    });
}

#[test]
fn a_preset_holds_while_it_is_on() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        model.then(replace("a.txt", "one", "two")).then(Reply::text("Now two."));
        model.then(replace("a.txt", "two", "three")).then(Reply::text("Now three."));
        let project = Project::new(desktop, "project", &[("a.txt", "one")]);
        let app = start(desktop, &model, &["project"]);

        open_permissions(&app);
        app.part(DIALOG).click("allow-all: Everywhere").shows("without asking");
        app.screenshot("settings-presets");
        app.part(DIALOG).click("Cancel").click("edit-workspace: This session");
        app.part(RULES).shows("preset edit-workspace").lacks("allow-all");
        app.part(DIALOG).click("Close");
        send(&app, "Count on");
        finish(&app, "Now two.");
        assert_eq!(project.read("a.txt").unwrap(), "two");

        open_permissions(&app);
        app.part(DIALOG).click("edit-workspace: This session");
        app.part(RULES).shows("No rules of your own");
        app.part(DIALOG).click("Close");
        send(&app, "Count on");
        allow(&app, "a.txt");
        finish(&app, "Now three.");
    });
}

#[test]
fn one_rule_in_a_thousand_is_found_and_a_broken_file_is_named() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let home = Project(desktop.home.clone());
        let rule = |serial| format!("  - capability: shell\n    match: [\"tool{serial} *\"]\n    effect: deny\n");
        home.write(USER_RULES, &format!("# Mine.\nrules:\n{}", (0..1000).map(rule).collect::<String>()));
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);

        open_permissions(&app);
        app.part(RULES).shows("1,000 rules").shows("tool0 *").lacks("tool777");
        app.part(EXPLANATION).fill("Command or path", "pwd; tool777 go").shows("Is refused").shows("line 2334");
        app.screenshot("settings-many-rules");
        app.part(RULES).fill("Search rules", "tool777").click("Revoke deny shell tool777 *").click("Revoke this rule");
        app.part(EXPLANATION).shows("Asks you first");
        let kept = home.read(USER_RULES).unwrap();
        assert!(kept.starts_with("# Mine.") && kept.contains("tool778") && !kept.contains("tool777"));

        home.write(USER_RULES, "rules:\n  - capability: shell\n    effect: perhaps\n");
        app.part(DIALOG).click("General").shows("Checkpoint space");
        app.screenshot("settings-general");
        app.part(DIALOG).click("Permissions").shows("permissions.yaml").shows("perhaps");
        app.screenshot("settings-broken-rules");
        home.write(USER_RULES, "rules: []\n");
        app.part(DIALOG).click("Check again").lacks("perhaps");
    });
}

#[test]
fn settings_work_by_keyboard_in_the_smallest_window() {
    isolated(|desktop| {
        let (first, second) = (ScriptedModel::start_on(8080), ScriptedModel::start_on(8000));
        for model in [&first, &second] {
            model.answer_side_requests(Reply::text("OK"));
        }
        let project = Project::new(desktop, "project", &[(".env", "A=1")]);
        let app = App::start(desktop, &[], &[]);
        let settings = app.part(DIALOG);
        let focus_is_on = |name: &str| {
            let script = "const it = document.activeElement; return it.ariaLabel ?? it.innerText";
            wait_until(&format!("the focus on {name}"), || {
                app.evaluate(script, vec![]).as_str().is_some_and(|focused| focused.trim() == name)
            });
        };
        app.part("section[aria-label='llama.cpp']").click("Use this model");
        app.whole().shows("Drop a project folder here");
        let window = desktop.window("Belay").unwrap();
        Command::new("xdotool").args(["windowsize", &window, "900", "585"]).status().unwrap();
        wait_until("the smallest window", || app.evaluate("return innerWidth", vec![]) == 900);

        desktop.press("Belay", &["ctrl+comma"]);
        settings.click("Add a connection").shows("already among your connections").click("Use this model");
        settings.fill("Default model", "auto").shows("Auto takes the first").click("Let Auto use");
        let saved = Project(desktop.data_folder());
        wait_until("consent to be saved", || saved.read("settings.json").unwrap().contains("\"autoMayLeave\": true"));
        settings.click(&format!("Remove {MODEL}"));
        focus_is_on("Cancel");
        app.screenshot("settings-small-models");
        desktop.press("Belay", &["shift+Tab", "Return"]);
        settings.lacks("vLLM").click("Models");
        desktop.press("Belay", &["Down"]);
        settings.shows("Open a session");
        desktop.press("Belay", &["Escape"]);

        desktop.launch_again(&project.0, &["."]);
        app.whole().shows("What shall we do in project?");
        desktop.press("Belay", &["ctrl+comma"]);
        settings.shows("Connections");
        desktop.press("Belay", &["Tab", "Tab", "Down"]);
        settings.shows("Sandbox");
        desktop.press("Belay", &["Tab", "period", "e", "n", "v"]);
        app.part(EXPLANATION).shows("Asks you first");
        desktop.press("Belay", &["Tab", "Tab", "Tab", "Return"]);
        focus_is_on("Pattern");
        desktop.press("Belay", &["shift+Tab", "shift+Tab", "d", "Tab", "r", "Tab", "period", "e", "n", "v"]);
        app.screenshot("settings-small-new-rule");
        desktop.press("Belay", &["Return"]);
        app.part(EXPLANATION).shows("Is refused");
        focus_is_on("Add a rule");
        desktop.press("Belay", &["Tab", "Tab", "Return"]);
        focus_is_on("Cancel");
        desktop.press("Belay", &["shift+Tab", "Return"]);
        app.part(RULES).shows("No rules of your own");
        desktop.press("Belay", &["Tab", "Return"]);
        app.part(RULES).shows("Built in");
        app.screenshot("settings-small-built-in");
    });
}

#[track_caller]
fn open_permissions(app: &App) {
    app.whole().click("Settings");
    app.part(DIALOG).click("Permissions").shows("Sandbox");
}
