//! Messages that are sent while the agent works.

use e2e::{App, Tray, isolated};
use scripted_model::{Gate, Reply, ScriptedModel, json};

use crate::scene::*;

fn write(app: &App, message: &str, button: &str) {
    app.part(COMPOSER).fill("Prompt", message).click(button);
    app.part(WAITING).shows(message);
}

#[test]
fn messages_steer_or_wait_and_can_be_changed_until_they_enter() {
    isolated(|desktop| {
        let (model, working) = (ScriptedModel::start(), Gate::new());
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        model.then(Reply::text("Looking.").hold(&working).call("list_directory", json!({"path": "."})));
        model.then(Reply::text("Tabs it is.")).then(Reply::text("Documented."));
        send(&app, "Format the code");

        write(&app, "Then document it", "Steer");
        app.part(WAITING).click("Queue instead").shows("After this turn");
        write(&app, "Use spaces", "Steer");
        app.part(WAITING).click("Edit").fill("Waiting message", "Use tabs").click("Save").shows("Use tabs");
        write(&app, "Never mind", "Queue");
        app.whole().fill("Prompt", "One more thing");
        app.screenshot("queue");
        app.part(WAITING).click("Withdraw").lacks("Never mind");
        working.release();
        finish(&app, "Documented.");

        let heard: Vec<_> = model.requests().iter().map(|request| request.user_texts().pop().unwrap()).collect();
        assert!(heard[1].ends_with("Use tabs") && heard[2] == "Then document it", "{heard:?}");
        assert!(!model.last_request().text.contains("Never mind"));
        app.part("[aria-label='Checkpoint 2']").shows("Then document it");
        app.part(CONVERSATION).shows("Use tabs").lacks("Checkpoint 3");
        app.screenshot("steered");
    });
}

#[test]
fn waiting_messages_outlast_a_stop_and_a_restart() {
    isolated(|desktop| {
        let (model, stuck, tray) = (ScriptedModel::start(), Gate::new(), Tray::start());
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        model.then(Reply::text("Hm").hold(&stuck)).then(Reply::status(529, "Overloaded").header("retry-after", "50"));
        send(&app, "Go");
        app.part(CONVERSATION).shows("Hm");
        write(&app, "Keep this", "Queue");
        write(&app, "Try the other way", "Queue");
        app.part(COMPOSER).click("Stop");
        app.part(WAITING).shows("Not sent").click("Send now").lacks("Try the other way");

        app.part(CONVERSATION).shows("Retry 1 in");
        app.screenshot("retry");
        assert!(model.last_request().text.contains("Try the other way"));
        app.part(CONVERSATION).click("Cancel").lacks("Retry 1");
        app.part(WAITING).shows("Not sent Keep this");

        tray.choose("Quit Belay");
        app.wait_for_exit();
        start(desktop, &model, &[]).part(WAITING).shows("Not sent Keep this");
    });
}
