//! Writing in the composer: what is kept, what is recalled, and what is pasted, dropped or run.

use e2e::{App, isolated};
use scripted_model::{Gate, Reply, ScriptedModel};

use crate::scene::*;

const CHIPS: &str = ".composer [aria-label=Attachments]";

fn log() -> String {
    (1..=120).map(|n| format!("!error {n}\n")).collect()
}

#[test]
fn a_draft_with_all_that_was_pasted_and_a_queue_stay_with_their_session_through_a_switch_and_a_restart() {
    isolated(|desktop| {
        let (model, stuck) = (ScriptedModel::start(), Gate::new());
        Project::new(desktop, "project", &[]);
        let other = Project::new(desktop, "other", &[]);
        let app = start(desktop, &model, &["project"]);
        model.then(Reply::text("Hm").hold(&stuck)).then(Reply::text("Queued one done.")).then(Reply::text("Seen."));
        send(&app, "Start");
        app.part(CONVERSATION).shows("Hm");
        app.part(COMPOSER).fill("Prompt", "Afterwards").click("Queue");
        app.whole().fill("Prompt", "Half a thought");
        for (copy, chip) in [(Some(log()), "Pasted text, 120 lines"), (None, "Pasted image")] {
            let _owner = copy.map_or_else(|| desktop.copy_picture(), |text| desktop.copy_text(&text));
            desktop.press("Belay", &["ctrl+v"]);
            app.part(CHIPS).shows(chip);
        }
        app.part(CHIPS).click("Pasted text");
        app.part(COMPOSER).shows("!error 3").holds("Prompt", "Half a thought");
        app.screenshot("pasted");

        let _source = desktop.drop_on_app(&other.0, || app.whole().text().contains("Drop to open"));
        app.part(HEADER).shows("other");
        app.whole().holds("Prompt", "").lacks("Afterwards");
        app.part(SESSIONS).click("Start");
        let is_whole = |app: &App| {
            app.whole().holds("Prompt", "Half a thought");
            app.part(CHIPS).shows("Pasted text, 120 lines").shows("Pasted image");
            app.part(WAITING).shows("Afterwards");
        };
        is_whole(&app);

        app.part(COMPOSER).click("Stop").shows("Send");
        desktop.close_window();
        app.wait_for_exit();
        let app = start(desktop, &model, &[]);
        is_whole(&app);
        app.part(WAITING).shows("Not sent").click("Send now");
        finish(&app, "Queued one done.");
        app.part(COMPOSER).click("Send");
        finish(&app, "Seen.");
        let request = model.last_request();
        assert!(request.images().len() == 1 && request.user_texts().pop().unwrap().contains(&log()));
    });
}

#[test]
fn a_picture_steers_a_turn_and_a_restored_or_rewound_prompt_comes_back_with_its_attachments() {
    isolated(|desktop| {
        let (model, working) = (ScriptedModel::start(), Gate::new());
        Project::new(desktop, "project", &[("notes.md", "")]);
        let app = start(desktop, &model, &["project"]);
        model.then(Reply::text("Looking.").hold(&working)).then(Reply::text("Both seen."));
        let _owner = desktop.copy_picture();
        app.whole().fill("Prompt", "See @no");
        desktop.press("Belay", &["Tab", "ctrl+v"]);
        app.part(CHIPS).shows("notes.md").shows("Pasted image");
        app.part(COMPOSER).click("Send");
        app.part(CONVERSATION).shows("Looking.");
        desktop.press("Belay", &["ctrl+v"]);
        app.part(CHIPS).shows("Pasted image");
        app.part(COMPOSER).click("Steer");
        app.part(WAITING).shows("Pasted image");
        working.release();
        finish(&app, "Both seen.");
        assert_eq!(model.last_request().images().len(), 2);

        app.whole().click("Restore to checkpoint 1");
        confirm(&app, "Restore conversation");
        app.part(CHIPS).shows("notes.md").shows("Pasted image");
        model.then(Reply::text("Again."));
        app.whole().holds("Prompt", "See @notes.md").click("Send");
        finish(&app, "Again.");
        assert_eq!(model.last_request().images().len(), 1);

        app.whole().click("Rewind to checkpoint 1");
        confirm(&app, "Rewind");
        app.part(CHIPS).shows("notes.md").shows("Pasted image");
    });
}

#[test]
fn own_commands_history_and_slash_commands_work_by_keyboard_and_a_pasted_command_does_not_run() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        app.part(COMPOSER).fill("Prompt", "!expr 6 + 36 | tee made.txt").shows("Runs in your shell");
        app.screenshot("own-command");
        desktop.press("Belay", &["Return"]);
        app.part(LAST_TURN).shows("made.txt");
        app.part("[aria-label=Output]").shows("42");
        app.screenshot("own-command-ran");
        assert!(model.requests().is_empty());

        model.then(Reply::text("It says 42."));
        let _owner = desktop.copy_text("!touch pasted");
        desktop.press("Belay", &["ctrl+v"]);
        app.whole().holds("Prompt", " !touch pasted");
        desktop.press("Belay", &["Return"]);
        finish(&app, "It says 42.");
        assert!(model.last_request().text.contains("42") && project.read("pasted").is_none());

        for (key, text) in
            [("Up", " !touch pasted"), ("Up", "!expr 6 + 36 | tee made.txt"), ("Down", " !touch pasted"), ("Down", "")]
        {
            desktop.press("Belay", &[key]);
            app.whole().holds("Prompt", text);
        }
        desktop.press("Belay", &["slash", "Down", "Down"]);
        app.part("[role=option][aria-selected=true]").shows("/undo");
        desktop.press("Belay", &["Tab"]);
        app.whole().holds("Prompt", "/undo ");
        desktop.press("Belay", &["Up"]);
        app.whole().holds("Prompt", "/undo ");
    });
}

/// WebKit on macOS ends the composition first, then reports its Enter as an ordinary key.
const LATE_ENTER: &str = "const field = document.activeElement;
    field.dispatchEvent(new CompositionEvent('compositionend', {bubbles: true}));
    field.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', keyCode: 229, bubbles: true, cancelable: true}));";

#[test]
fn the_enter_that_confirms_an_input_methods_text_submits_no_field_and_the_next_one_does() {
    isolated(|desktop| {
        let (model, working) = (ScriptedModel::start(), Gate::new());
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        model.then(Reply::text("Working.").hold(&working));
        // GTK's own input method: a character by its code, confirmed with Enter.
        let compose = |field: &str, text: &str| {
            desktop.press("Belay", &["ctrl+shift+u", "6", "5", "e", "5", "Return"]);
            app.whole().holds(field, text);
            app.evaluate(LATE_ENTER, vec![]);
            desktop.press("Belay", &["x"]);
            app.whole().holds(field, &format!("{text}x"));
            desktop.press("Belay", &["Return"]);
        };
        app.whole().fill("Prompt", "a");
        compose("Prompt", "a日");
        app.part(CONVERSATION).shows("a日x").shows("Working.");

        app.part(COMPOSER).fill("Prompt", "later").click("Queue");
        app.part(WAITING).click("Edit").fill("Waiting message", "b");
        compose("Waiting message", "b日");
        app.part(WAITING).shows("After this turn b日x");
    });
}
