//! Each mistake gets a message that names its cause, and costs nothing.

use e2e::{App, isolated};
use scripted_model::{MODEL, Reply, ScriptedModel, json};

use crate::scene::*;

#[test]
fn a_missing_folder_and_a_dropped_file_are_named() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[("letter.txt", "Dear")]);
        let app = start(desktop, &model, &["nowhere"]);
        app.part(ALERT).shows("nowhere").shows("does not exist");

        let letter = project.0.join("letter.txt");
        let _source = desktop.drop_on_app(&letter, || app.whole().text().contains("Drop a folder to open it"));
        app.part(ALERT).shows("letter.txt").shows("folder");
        app.screenshot("dropped-file");
    });
}

#[test]
fn an_unreachable_server_keeps_the_draft() {
    isolated(|desktop| {
        Project::new(desktop, "project", &[]);
        let url = "http://127.0.0.1:7007/v1";
        let environment = [("BELAY_PROVIDER", "openai-compatible"), ("BELAY_BASE_URL", url), ("BELAY_MODEL", MODEL)];
        let app = App::start(desktop, &["project"], &environment);

        send(&app, "A prompt worth keeping");
        app.part(ALERT).shows("127.0.0.1:7007");
        app.whole().holds("Prompt", "A prompt worth keeping");
        app.screenshot("unreachable");

        let model = ScriptedModel::start_on(7007);
        model.then(Reply::text("Back up."));
        app.whole().click("Send");
        finish(&app, "Back up.");
        assert_eq!(model.last_request().text.matches("A prompt worth keeping").count(), 1);
    });
}

#[test]
fn a_model_s_broken_calls_and_markup_do_no_harm() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let markup = "<img src=x onerror=\"document.body.remove()\"> stays text.";
        model.then(Reply::tool("teleport", json!({})).raw_call("read_file", "{\"path\": ")).then(Reply::text(markup));
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);

        send(&app, "Go");
        finish(&app, markup);
        let results = model.last_request().results();
        assert!(results[0].1.contains("teleport") && results[1].1.contains("JSON"), "{results:?}");
    });
}
