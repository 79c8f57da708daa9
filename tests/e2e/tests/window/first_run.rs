//! The other ways in: a local server, a keychain that is missing or locked, and the tour.

use std::path::PathBuf;

use e2e::{App, isolated};
use scripted_model::{Reply, ScriptedModel};

use crate::scene::*;

#[test]
fn a_local_server_is_found_and_a_folder_is_picked() {
    isolated(|desktop| {
        let model = ScriptedModel::start_on(8080);
        model.answer_side_requests(Reply::text("OK")).then(Reply::text("Hello from next door."));
        let project = Project::new(desktop, "picked", &[]);
        let app = App::start(desktop, &[], &[]);

        app.whole().shows("Found on this computer");
        app.screenshot("local-server");
        app.whole().click("Use this model").click("Choose a folder");
        desktop.pick_folder("Open a project folder", &project.0);
        app.whole().shows("What shall we do in picked?");
        send(&app, "Hello");
        finish(&app, "Hello from next door.");
        assert_eq!(model.last_request().key(), None);
    });
}

#[test]
fn with_no_keychain_a_key_is_held_for_this_run_only() {
    isolated(|desktop| {
        const KEY: &str = "sk-held-77c01d5e9ab34f62";
        let model = ScriptedModel::start();
        model.require_key(KEY).answer_side_requests(Reply::text("OK")).then(Reply::text("The key works."));
        let project = Project::new(desktop, "project", &[]);
        let app = App::start(desktop, &[], &[]);

        test_key(&app, &model, KEY);
        app.whole().click("Connect").shows("No keychain is running");
        app.screenshot("no-keychain");
        app.whole().click("Keep for this run only").shows("Drop a project folder here");
        desktop.launch_again(&project.0, &["."]);
        send(&app, "Hello");
        finish(&app, "The key works.");
        desktop.close_window();
        app.wait_for_exit();
        assert_eq!(desktop.files_holding(KEY), "");

        let app = App::start(desktop, &["project"], &[]);
        app.whole().shows("What shall we do in project?");
        send(&app, "Hello again");
        app.part(ALERT).shows("key");
        app.whole().holds("Prompt", "Hello again");
    });
}

#[test]
fn a_key_can_be_forgotten_and_a_locked_keychain_is_explained() {
    isolated(|desktop| {
        desktop.start_keychain();
        let model = ScriptedModel::start();
        model.require_key("sk-brief").answer_side_requests(Reply::text("OK"));
        let app = App::start(desktop, &[], &[]);
        test_key(&app, &model, "sk-brief");
        app.whole().click("Connect").shows("Drop a project folder here").click("Settings");
        app.part(DIALOG).shows("Forget key");
        app.screenshot("settings");
        assert!(desktop.saved_key(&model.origin()).is_some());

        app.part(DIALOG).click("Forget key").click("Forget this server’s key").lacks("Forget");
        assert_eq!(desktop.saved_key(&model.origin()), None);

        desktop.lock_keychain();
        app.part(DIALOG).click("Edit Anthropic").fill("API key", "sk-brief").click("Test and save");
        app.part(DIALOG).shows("The keychain is locked").shows("Keep for this run only");
    });
}

#[test]
fn the_tour_shows_approvals_and_a_restore_with_no_model() {
    isolated(|desktop| {
        let app = App::start(desktop, &[], &[]);
        app.whole().click("Take the tour").shows("This tour is a recording").click("Send");
        let folder = app.evaluate("return document.querySelector('header .folder').title", vec![]);
        let project = Project(PathBuf::from(folder.as_str().unwrap()));
        let (hours, draft) = (project.read("site/hours.js").unwrap(), project.read("drafts/route-ideas.md").unwrap());

        allow(&app, "hours.js");
        allow(&app, "rm -r drafts");
        finish(&app, "The drafts are gone.");
        assert_ne!(project.read("site/hours.js").unwrap(), hours);
        assert_eq!(project.read("drafts/route-ideas.md"), None);
        app.screenshot("tour");

        app.whole().click("Restore to checkpoint 1");
        confirm(&app, "Restore 3 files");
        assert_eq!(project.read("site/hours.js").unwrap(), hours);
        assert_eq!(project.read("drafts/route-ideas.md").unwrap(), draft);
        app.whole().click("Finish the tour").shows("Welcome to Belay");
    });
}
