//! Autopilot and plan mode.

use e2e::isolated;
use scripted_model::{Reply, ScriptedModel, json};

use crate::scene::*;

#[test]
fn autopilot_works_unasked_in_the_sandbox_and_leaves_it_with_one_click() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[]);
        let outside = Project::new(desktop, "outside", &[("notes.txt", "")]);
        let app = start(desktop, &model, &["project"]);
        model.then(command("echo in > made.txt")).then(command("echo out > ../outside/notes.txt || exit 1"));
        model.then(Reply::text("Done."));
        choose(&app, "Mode", "Autopilot");
        send(&app, "Go");

        app.part(APPROVAL).shows("Run it outside the sandbox?");
        app.part("[aria-label='Command echo in > made.txt']").shows("Sandboxed");
        assert_eq!((project.read("made.txt").unwrap(), outside.read("notes.txt").unwrap()), ("in\n".into(), "".into()));
        app.screenshot("retry-outside");
        app.part(APPROVAL).click("Run outside");
        finish(&app, "Done.");
        assert_eq!(outside.read("notes.txt").unwrap(), "out\n");
    });
}

#[test]
fn with_no_sandbox_autopilot_says_why_and_offers_the_toolchain() {
    isolated(|desktop| {
        const NO_SANDBOX: &str = "[aria-label='No sandbox']";
        let model = ScriptedModel::start();
        // A whole home folder gets no sandbox.
        Project::new(desktop, "", &[("Makefile", "test:\n\t@echo passed\n")]);
        let app = start(desktop, &model, &["."]);
        choose(&app, "Mode", "Autopilot");
        app.part(NO_SANDBOX).shows("still asks").shows("home folder").shows("make test");
        app.screenshot("no-sandbox");
        app.part(NO_SANDBOX).click("Allow these Make commands").lacks("make test");

        model.then(command("make test")).then(Reply::text("It passes."));
        send(&app, "Test it");
        finish(&app, "It passes.");
        assert!(model.last_request().last_result().unwrap().contains("passed"));
    });
}

#[test]
fn a_plan_changes_nothing_until_one_click_turns_it_into_work() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        let write = || Reply::tool("fs_write", json!({"path": "bucket.ts", "text": "export {};\n"}));
        model.then(write()).then(Reply::text("1. Write `bucket.ts`.\n2. Test it."));
        app.part(COMPOSER).click("Mode:");
        app.screenshot("mode-menu");
        desktop.press("Belay", &["Down", "Down", "Return"]);
        app.part(COMPOSER).shows("Plan");
        send(&app, "Plan a rate limit");
        finish(&app, "Test it.");
        app.part(CONVERSATION).shows("Refused");
        assert_eq!(project.read("bucket.ts"), None);
        app.screenshot("plan-ready");

        let steps = [("Write the bucket", "completed"), ("Test it", "in_progress"), ("Document it", "pending")];
        let steps = steps.map(|(text, status)| json!({"text": text, "status": status}));
        model.then(write().call("update_plan", json!({"steps": steps}))).then(Reply::text("Written."));
        app.part("[aria-label='Plan ready']").click("Go ahead in autopilot");
        finish(&app, "Written.");
        assert!(project.read("bucket.ts").is_some());
        app.part(PANEL).shows("Plan 1 of 3 Write the bucket Test it Document it");
        app.screenshot("plan-at-work");

        app.whole().click("Restore to checkpoint 2");
        confirm(&app, "Restore 1 file");
        app.part(PANEL).lacks("Write the bucket");
    });
}
