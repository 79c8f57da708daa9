//! Work is never stopped unasked, and a hidden window always has a way back.

use e2e::{Tray, isolated, running, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel};

use crate::scene::*;

const QUESTION: &str = "Quit Belay?";

#[test]
fn with_no_tray_closing_the_window_asks_before_it_stops_work() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let gate = Gate::new();
        model.then(
            Reply::text("Thinking").hold(&gate).call("execute_bash", serde_json::json!({"command": "sleep 600"})),
        );
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        send(&app, "Take your time");
        app.part(CONVERSATION).shows("Thinking");

        desktop.close_window();
        desktop.press(QUESTION, &["Escape"]);
        wait_until("the question to go", || desktop.window(QUESTION).is_none());
        gate.release();
        allow(&app, "sleep 600");
        wait_until("the command to run", || !running("sleep").is_empty());

        desktop.close_window();
        desktop.press(QUESTION, &["Return"]);
        app.wait_for_exit();
        wait_until("the command to end", || running("sleep").is_empty());
    });
}

#[test]
fn the_tray_leads_to_each_session_and_its_end_brings_the_window_back() {
    isolated(|desktop| {
        let (tray, model) = (Tray::start(), ScriptedModel::start());
        model.then(Reply::text("Done.")).then(command("touch made"));
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        send(&app, "R&D on snake_case");
        finish(&app, "Done.");
        app.part(SESSIONS).click("New session");
        app.whole().shows("What shall we do");
        send(&app, "Second");
        tray.wait_for_session("Second", "needs you");

        // The menu's protocol doubles an underscore that is no shortcut.
        tray.choose("R&D on snake__case — idle");
        app.part(HEADER).shows("R&D on snake_case");

        tray.choose("Quit Belay");
        desktop.press(QUESTION, &["Escape"]);
        wait_until("the question to go", || desktop.window(QUESTION).is_none());

        desktop.close_window();
        wait_until("the window to hide", || desktop.window("Belay").is_none());
        drop(tray);
        wait_until("the window to return", || desktop.window("Belay").is_some());
    });
}
