//! The app runs another `belay` than its own, and always has a way back.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use e2e::{App, Desktop, isolated, program, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel};

use crate::scene::*;

const PICKER: &str = "Choose the belay program";

fn install(desktop: &Desktop, name: &str, script: &str) -> PathBuf {
    let path = desktop.home.join(name);
    std::fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// The real harness, which does not advertise the methods whose names hold one of `lacking`.
fn older_harness(desktop: &Desktop, lacking: &str) -> PathBuf {
    let belay = program().with_file_name("belay");
    install(
        desktop,
        "older",
        &format!(r#"'{}' "$@" | sed -uE '1s,"_[a-z/]*({lacking})[a-zA-Z/]*","gone",g'"#, belay.display()),
    )
}

fn open_settings(app: &App) {
    app.part(SESSIONS).click("Settings");
    app.part(DIALOG).click("Desktop");
}

#[test]
fn another_harness_takes_over_and_what_it_lacks_is_hidden() {
    isolated(|desktop| {
        let (model, gate) = (ScriptedModel::start(), Gate::new());
        model.then(Reply::text("Thinking").hold(&gate)).then(Reply::text("From the other one."));
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        send(&app, "Take your time");
        app.part(PANEL).shows("Project setup").shows("Compact now");
        open_settings(&app);
        app.part(DIALOG).shows("The one bundled with the app").shows("Permissions");
        app.screenshot("settings-desktop");

        app.part(DIALOG).click("Choose…");
        desktop.pick_folder(PICKER, &install(desktop, "wrong", "echo hello"));
        app.part(DIALOG).shows("wrong is not the belay program").click("Choose…");
        desktop.pick_folder(PICKER, &older_harness(desktop, "setup|compact|permissions|storage"));
        desktop.press("Restart?", &["Return"]);

        app.part(DIALOG).shows("/older").lacks("Permissions").shows("is running");
        app.screenshot("settings-other-harness");
        app.part(DIALOG).click("General").shows("Web search").lacks("Checkpoint space").click("Close");
        app.part(PANEL).lacks("Project setup").lacks("Compact now");
        send(&app, "Who is there?");
        finish(&app, "From the other one.");
        assert!(model.last_request().text.contains("Take your time"));
        app.whole().lacks("unexpectedly");

        open_settings(&app);
        app.part(DIALOG).click("Use the bundled one").shows("The one bundled").shows("Permissions");
    });
}

#[test]
fn a_chosen_harness_that_no_longer_starts_is_named_and_given_up() {
    isolated(|desktop| {
        let chosen = older_harness(desktop, "tour");
        let app = App::start(desktop, &[], &[]);
        app.whole().shows("Take the tour");
        open_settings(&app);
        app.part(DIALOG).click("Choose…");
        desktop.pick_folder(PICKER, &chosen);
        app.part(DIALOG).shows("/older").click("Close");
        app.whole().lacks("Take the tour");
        desktop.close_window();
        app.wait_for_exit();

        std::fs::remove_file(&chosen).unwrap();
        let app = App::start(desktop, &[], &[]);
        app.part(ALERT).shows(&format!("{} cannot be started", chosen.display())).shows("Use the bundled agent");
        app.screenshot("chosen-harness-missing");
        app.part(ALERT).click("Use the bundled agent");
        app.whole().shows("Take the tour").lacks("stopped");
        let saved = desktop.data_folder().join("desktop.json");
        wait_until("the choice to be forgotten", || !std::fs::read_to_string(&saved).unwrap().contains("older"));
    });
}
