//! The command palette, shortcuts, copying, and the layout at each width.

use e2e::{App, Desktop, isolated, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel};

use crate::scene::*;

const ANSWER: &str = "Call it like this:\n\n```ts\nlimit(100);\n```\n\n| Key | Rate |\n|---|---|\n| free | 10 |";

/// A session with an edit, a command and an answer.
fn worked_session(desktop: &Desktop, model: &ScriptedModel) -> (App, Project) {
    let project = Project::new(desktop, "storefront", &[("server.ts", "app.use(auth);\n")]);
    let app = start(desktop, model, &["storefront"]);
    model.then(replace("server.ts", "auth", "auth, limiter")).then(command("echo 48 passed | tee test.log"));
    model.then(Reply::text(ANSWER));
    send(&app, "Rate-limit the API");
    allow(&app, "server.ts");
    allow(&app, "echo 48 passed");
    finish(&app, "Call it like this");
    (app, project)
}

#[test]
fn the_palette_and_the_shortcuts_run_the_commands_that_are_available() {
    isolated(|desktop| {
        let (model, working) = (ScriptedModel::start(), Gate::new());
        let (app, project) = worked_session(desktop, &model);
        app.whole().fill("Prompt", "A draft");
        desktop.press("Belay", &["ctrl+shift+p"]);
        app.part(DIALOG).shows("New session Ctrl+N").lacks("Stop the turn");
        app.screenshot("palette");
        app.part(DIALOG).fill("Command or session", "xyzzy").shows("No command or session has that name.");
        app.screenshot("palette-empty");
        app.part(DIALOG).fill("Command or session", "mode auto").shows("Mode: Autopilot");
        desktop.press("Belay", &["Return"]);
        app.part(COMPOSER).shows("Autopilot").holds("Prompt", "A draft");

        desktop.press("Belay", &["ctrl+n"]);
        app.whole().shows("What shall we do in storefront?");
        desktop.press("Belay", &["ctrl+shift+p"]);
        app.part(DIALOG).fill("Command or session", "rate").click("Rate-limit the API");
        app.part(HEADER).shows("Rate-limit the API");

        desktop.press("Belay", &["ctrl+shift+p"]);
        app.part(DIALOG).click("Restore the last checkpoint");
        confirm(&app, "Restore");
        project.comes_to_hold("server.ts", Some("app.use(auth);\n"));

        model.then(Reply::text("Thinking it over").hold(&working));
        send(&app, "Try again");
        app.part(COMPOSER).shows("Stop");
        working.wait_until_reached();
        desktop.press("Belay", &["ctrl+period"]);
        working.wait_for_hang_up();
    });
}

#[test]
fn any_message_or_block_can_be_copied() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let (app, _project) = worked_session(desktop, &model);
        let clipboard_holds = |text: &str| {
            wait_until(&format!("the clipboard to hold {text:?}"), || {
                desktop.press("Belay", &["ctrl+l", "ctrl+a", "ctrl+v"]);
                app.evaluate("return document.querySelector('[aria-label=Prompt]').value", vec![]) == text
            })
        };
        app.part(CONVERSATION).click("echo 48 passed");
        for (what, text) in [
            ("message", "Rate-limit the API"),
            ("diff", "--- a/server.ts\n+++ b/server.ts\n@@ -1,1 +1,1 @@\n-app.use(auth);\n+app.use(auth, limiter);\n"),
            ("command", "echo 48 passed | tee test.log"),
            ("output", "48 passed"),
            ("answer", ANSWER),
            ("code", "limit(100);"),
        ] {
            app.part(CONVERSATION).click(&format!("Copy {what}"));
            clipboard_holds(text);
        }
        desktop.press("Belay", &["ctrl+shift+c"]);
        clipboard_holds(ANSWER);
    });
}

#[test]
fn the_layout_holds_from_700_pixels_to_a_large_monitor() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let (app, _project) = worked_session(desktop, &model);
        model.then(command("git status -s && npm install ioredis")).then(Reply::text("Left as it was."));
        send(&app, "Keep the buckets in Redis so that it works across instances.");
        app.part(APPROVAL).shows("npm install ioredis");
        resize(desktop, &app, 2560, 960);
        app.screenshot("layout-large");
        resize(desktop, &app, 1400, 860);
        app.screenshot("layout-usual");

        resize(desktop, &app, 700, 600);
        app.part(PANEL).lacks("Context");
        app.screenshot("layout-narrow");
        app.part(HEADER).click("Side panel");
        app.part(PANEL).shows("Context");
        app.part(SESSIONS).lacks("storefront");
        holds(&app);
        app.screenshot("layout-narrow-panel");
        app.part(HEADER).click("Session list");
        app.part(SESSIONS).shows("storefront");
        app.part(PANEL).lacks("Context");

        app.part(APPROVAL).click("Deny");
        finish(&app, "Left as it was.");
        app.part(LAST_TURN).shows("Undo");
        app.part(CONVERSATION).click("Restore to checkpoint 2");
        app.part(DIALOG).shows("Cancel");
        holds(&app);
        app.screenshot("layout-narrow-restore");
        confirm(&app, "Cancel");
        desktop.press("Belay", &["ctrl+comma"]);
        for section in ["Models", "Permissions", "General"] {
            app.part(DIALOG).click(section);
            holds(&app);
            app.screenshot(&format!("layout-narrow-{}", section.to_lowercase()));
        }
    });
}
