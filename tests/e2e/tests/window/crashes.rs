//! Any of the three processes can end at a bad moment: the harness, the page and the shell.

use e2e::{App, isolated, kill, program, running, wait_until};
use scripted_model::{Reply, ScriptedModel};

use crate::scene::*;

#[test]
fn a_killed_harness_is_shown_and_the_session_goes_on() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        model.then(command("echo made > first.txt")).then(command("touch never.txt")).then(Reply::text("Going on."));
        let project = Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        send(&app, "Make two files");
        allow(&app, "first.txt");
        app.part(APPROVAL).shows("never.txt");

        kill(running("belay")[0]);

        app.whole().shows("stopped unexpectedly and was restarted").shows("SIGKILL");
        app.part(APPROVAL).lacks("never.txt");
        app.part(CONVERSATION).shows("Make two files");
        app.screenshot("harness-killed");
        send(&app, "Carry on");
        finish(&app, "Going on.");
        assert!(model.last_request().text.contains("Make two files"));
        assert_eq!(project.read("never.txt"), None);

        app.whole().click("Restore to checkpoint 1");
        confirm(&app, "Restore 1 file");
        assert_eq!(project.read("first.txt"), None);
    });
}

#[test]
fn a_missing_harness_is_named_and_can_be_started_once_it_is_there() {
    isolated(|desktop| {
        let alone = desktop.home.join("belay-desktop");
        std::fs::copy(program(), &alone).unwrap();
        let app = App::start_copy(&alone, desktop, &[], &[]);
        app.part(ALERT).shows(&format!("there is no {}", desktop.home.join("belay").display()));
        app.screenshot("harness-missing");

        std::os::unix::fs::symlink(program().with_file_name("belay"), desktop.home.join("belay")).unwrap();
        app.whole().click("Start it again").shows("Welcome to Belay");
    });
}

#[test]
fn an_approval_outlives_a_reload_and_nothing_outlives_a_killed_app() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        model.then(command("echo $((6 * 7)) so far; sleep 600"));
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        send(&app, "Take your time");
        app.part(APPROVAL).shows("sleep 600");

        app.reload();
        allow(&app, "sleep 600");
        app.part(CONVERSATION).shows("42 so far");
        wait_until("the command to run", || !running("sleep").is_empty());

        kill(running("belay-desktop")[0]);
        app.wait_for_exit();
        wait_until("the command to end", || running("sleep").is_empty());
    });
}
