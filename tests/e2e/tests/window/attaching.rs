//! Mentioned, dropped and pasted attachments.

use e2e::isolated;
use scripted_model::{Reply, ScriptedModel};

use crate::scene::*;

const CHIPS: &str = ".composer [aria-label=Attachments]";

#[test]
fn a_mention_a_dropped_file_and_a_pasted_picture_reach_the_model() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let files = [("src/token bucket#1.ts", "THE BUCKET"), ("src/table.ts", ""), ("README.md", "")];
        Project::new(desktop, "my project", &files);
        let elsewhere = Project::new(desktop, "Downloads", &[("crash.log", "THE LOG")]);
        let app = start(desktop, &model, &["my project"]);

        app.whole().fill("Prompt", "Explain @");
        app.part("[role=listbox]").shows("README.md");
        app.screenshot("mentions");
        desktop.press("Belay", &["t", "k", "b", "k", "Return"]);
        app.whole().holds("Prompt", "Explain @src/token bucket#1.ts ");

        let _owner = desktop.copy_picture();
        desktop.press("Belay", &["ctrl+v"]);
        app.part(CHIPS).shows("Pasted image");
        let log = elsewhere.0.join("crash.log");
        let _source = desktop.drop_on_app(&log, || app.whole().text().contains("Drop to attach"));
        app.part(CHIPS).shows("crash.log");

        // A prompt that reaches no model comes back whole.
        model.then(Reply::error(401, "Wrong key")).then(Reply::text("It is a bucket."));
        app.whole().click("Send");
        app.part(ALERT).shows("key");
        app.part(CHIPS).shows("bucket#1.ts").shows("Pasted image").shows("crash.log");
        app.screenshot("attachments");
        app.whole().click("Send");
        finish(&app, "It is a bucket.");

        let request = model.last_request();
        assert!(request.text.contains("THE BUCKET") && request.text.contains("THE LOG"), "{}", request.text);
        assert_eq!(request.images().len(), 1);
        app.part("[aria-label='Checkpoint 1'] [aria-label=Attachments]").shows("bucket#1.ts").shows("Image 1");
        app.screenshot("attached");
    });
}
