//! The tray and notifications, for a user who is in another session or another app.

use e2e::{App, Notifications, Tray, isolated, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel};

use crate::scene::*;

fn new_session(app: &App) {
    app.part(SESSIONS).click("New session");
    app.whole().shows("What shall we do");
}

fn switch(app: &App, option: &str) {
    app.part(SESSIONS).click("Settings");
    app.part(DIALOG).click("Desktop").click(option).click("Close");
}

#[test]
fn notifications_differ_lead_to_the_place_and_spare_a_user_who_is_looking() {
    isolated(|desktop| {
        let (tray, notifications, model) = (Tray::start(), Notifications::start(), ScriptedModel::start());
        let gates = [Gate::new(), Gate::new(), Gate::new()];
        let asking = |gate, line: &str| {
            Reply::text("Well").hold(gate).call("execute_bash", serde_json::json!({"command": line}))
        };
        model.then(command("touch seen")).then(Reply::text("Seen."));
        model.then(asking(&gates[0], "touch first")).then(asking(&gates[1], "touch second"));
        model.then(Reply::text("Nearly").hold(&gates[2]));
        Project::new(desktop, "<b>R&D", &[]);
        let app = start(desktop, &model, &["<b>R&D"]);
        desktop.press("Belay", &["shift"]);
        send(&app, "Tidy up");
        allow(&app, "touch seen");
        finish(&app, "Seen.");

        // In another session.
        send(&app, "Go on");
        app.part(CONVERSATION).shows("Well");
        new_session(&app);
        gates[0].release();
        let needs_you = notifications.wait_for("Needs you: Tidy up");
        assert_eq!((needs_you.body.as_str(), &needs_you.sound), ("&lt;b&gt;R&amp;D", &None));
        assert_eq!(notifications.summaries().len(), 1);
        switch(&app, "Play a sound");
        tray.choose("Tidy up — needs you");
        notifications.wait_until_withdrawn("Needs you: Tidy up");
        allow(&app, "touch first");

        // In another app, with the window closed.
        desktop.close_window();
        wait_until("the window to hide", || desktop.window("Belay").is_none());
        gates[1].release();
        wait_until("a second request", || notifications.summaries().len() == 2);
        let needs_you = notifications.wait_for("Needs you: Tidy up");
        wait_until("the window to return", || {
            notifications.click(&needs_you);
            desktop.window("Belay").is_some()
        });
        allow(&app, "touch second");
        app.part(CONVERSATION).shows("Nearly");
        new_session(&app);
        gates[2].release();
        let finished = notifications.wait_for("Finished: Tidy up");
        assert!(needs_you.sound.is_some() && finished.sound.is_some() && needs_you.sound != finished.sound);
        wait_until("the session to be shown", || {
            notifications.click(&finished);
            app.part(HEADER).text().contains("Tidy up")
        });
        assert_eq!(notifications.summaries().len(), 3);
    });
}

#[test]
fn the_tray_shows_context_use_stops_a_session_and_can_be_turned_off() {
    isolated(|desktop| {
        let (tray, notifications, model) = (Tray::start(), Notifications::start(), ScriptedModel::start());
        let gate = Gate::new();
        model.then(Reply::text("Thinking").hold(&gate));
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        send(&app, "Take your time");
        let working = tray.wait_for_session("Take your time", "working");
        new_session(&app);

        tray.choose("Stop “Take your time”");
        assert_ne!(tray.wait_for_session("Take your time", "idle"), working);
        tray.choose("Take your time — idle");
        app.part(HEADER).shows("Take your time");
        app.part(COMPOSER).shows("Send");
        let labels = tray.labels();
        assert!(labels.iter().any(|label| label.ends_with("% of context")), "{labels:?}");
        assert!(!labels.contains(&"Stop".to_owned()), "{labels:?}");

        switch(&app, "Show the tray icon");
        wait_until("the icon to go", || tray.labels().is_empty());
        switch(&app, "Show the tray icon");
        tray.wait_for_icon();
        switch(&app, "Show the tray icon");
        wait_until("the icon to go", || tray.labels().is_empty());
        assert_eq!(notifications.summaries(), [""; 0]);
        desktop.close_window();
        app.wait_for_exit();
    });
}
