//! The answers to an approval, and to a question.

use e2e::isolated;
use scripted_model::{Gate, Reply, ScriptedModel, json};

use crate::scene::*;

#[test]
fn always_allow_is_narrow_and_a_command_can_be_edited_or_denied_for_good() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        for line in ["pwd && git init -q", "git init --quiet", "git commit -m first", "mkdir junk", "mkdir more"] {
            model.then(command(line));
        }
        model.then(Reply::text("Done."));
        send(&app, "Start a repository");

        app.part(APPROVAL).shows("Always allow git init * in this project");
        assert_eq!(app.part("[role=dialog] mark").text(), "git init -q");
        app.screenshot("approval");
        app.part(APPROVAL).click("Always allow");

        // The second `git init` did not ask.
        app.part(APPROVAL).shows("git commit -m first").click("Edit the command").fill("Command", "echo mine > a.txt");
        app.screenshot("approval-edit");
        app.part(APPROVAL).click("Run");
        project.comes_to_hold("a.txt", Some("mine\n"));

        app.part(APPROVAL).shows("mkdir junk").click("Deny with a note").fill("Note", "No new folders.");
        app.part(APPROVAL).click("Always deny").fill("Commands that match", "mkdir *");
        app.part("[role=dialog] [aria-label=Where]").click("This session");
        app.screenshot("approval-rule");
        app.part(APPROVAL).click("Always deny");
        finish(&app, "Done.");

        app.part("[aria-label='Command mkdir more']").shows("Refused").shows("mkdir *").shows("session");
        let results = model.last_request().results();
        assert!(results[2].1.contains("echo mine") && results[3].1.contains("No new folders."), "{results:?}");
        assert!(!project.0.join("junk").exists() && !project.0.join("more").exists());
        app.screenshot("refused");
        app.part(CONVERSATION).click("See the rule");
        app.part(DIALOG).shows("mkdir *").shows("git init *");
    });
}

#[test]
fn keys_on_their_way_never_answer_and_a_toolchain_is_allowed_with_one_click() {
    isolated(|desktop| {
        let (model, typing) = (ScriptedModel::start(), Gate::new());
        Project::new(desktop, "project", &[("Makefile", "test check:\n\t@echo $@ passed\n")]);
        let app = start(desktop, &model, &["project"]);
        model.then(Reply::empty().hold(&typing).call("execute_bash", json!({"command": "make test"})));
        model.then(command("make check")).then(Reply::text("Both pass."));
        send(&app, "Test it");
        app.whole().fill("Prompt", "Be quick");
        typing.release();

        app.part(APPROVAL).shows("make check");
        desktop.press("Belay", &["space", "Return"]);
        app.part(WAITING).shows("Be quick");
        app.screenshot("toolchain");
        assert_eq!(model.requests().len(), 1);
        app.part(APPROVAL).click("Allow Make builds and tests");
        finish(&app, "Both pass.");
        assert!(model.last_request().last_result().unwrap().contains("check passed"));
    });
}

#[test]
fn a_question_takes_an_answer_on_offer_or_the_user_s_own() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        let ask = |question| Reply::tool("ask_user", json!({"question": question, "options": ["Redis", "SQLite"]}));
        model.then(ask("Where do the buckets go?")).then(ask("And the sessions?")).then(Reply::text("Noted."));
        send(&app, "Add a store");

        app.part(APPROVAL).shows("Where do the buckets go?").click("SQLite");
        app.part(APPROVAL).shows("And the sessions?").fill("Your answer", "In a cookie");
        app.screenshot("question");
        app.part(APPROVAL).click("Answer");
        finish(&app, "Where do the buckets go? SQLite And the sessions? In a cookie Noted.");
        let results = model.last_request().results();
        assert!(results[0].1.contains("SQLite") && results[1].1.contains("In a cookie"), "{results:?}");
    });
}

#[test]
fn a_broken_rules_file_is_named_until_it_is_fixed() {
    isolated(|desktop| {
        const RULES: &str = ".kiro/settings/permissions.yaml";
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[(RULES, "rules:\n  - capability: shell\n    effect: nope\n")]);
        let app = start(desktop, &model, &["project"]);
        app.part(ALERT).shows("permissions.yaml").shows("nope");
        app.screenshot("broken-rules");
        project.write(RULES, "rules: []\n");
        app.part(ALERT).click("Check again").lacks("permissions.yaml");
    });
}
