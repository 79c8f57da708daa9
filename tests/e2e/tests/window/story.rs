//! The app's main job, from the first start to the second.

use e2e::{App, Desktop, Tray, isolated, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel, json};

use crate::scene::*;

const KEY: &str = "sk-right-5f1c9a77d2e04b68";
const WRONG_KEY: &str = "sk-wrong-0b7e31c6a94d52f8";
const QUESTION: &str = "What does this project do?";
const FIX: &str = "The total is one short. Fix it and run the tests.";
const BUGGY: &str = "# Adds up the numbers from 1 to n.\ndef total(n):\n    return sum(range(1, n))\n";
const TEST: &str = "from maths import total\n\nassert total(4) == 10\nprint(f'total(4) is {total(4)}')\n";
const NOTES: &str = "My only copy.\n";
const RUN_TESTS: &str = "python3 -B test_maths.py | tee report.txt && rm notes.txt";

#[test]
fn drop_a_folder_prompt_approve_watch_and_restore() {
    isolated(|desktop| {
        desktop.start_keychain();
        let tray = Tray::start();
        let model = ScriptedModel::start();
        model.require_key(KEY).answer_side_requests(Reply::text("OK"));
        let files = [("maths.py", BUGGY), ("test_maths.py", TEST), ("notes.txt", NOTES)];
        let project = Project::new(desktop, "my sums é#1", &files);

        let app = App::start(desktop, &[], &[]);
        connect(&app, desktop, &model);
        let _source = desktop.drop_on_app(&project.0, || app.whole().text().contains("Drop to open this folder"));
        app.whole().shows("What shall we do in my sums é#1?");

        ask_a_question(&app, &model);
        have_it_fixed(&app, desktop, &tray, &model, &project);
        restore(&app, &project);

        tray.choose("Quit Belay");
        app.wait_for_exit();
        for key in [KEY, WRONG_KEY] {
            assert_eq!(desktop.files_holding(key), "");
        }
        assert!(desktop.log().contains("the harness has stopped") && !desktop.log().contains(FIX));

        // The second run gets the key from the keychain, and the model hears nothing of the dropped turn.
        let app = App::start(desktop, &[], &[]);
        app.part(SESSIONS).click(QUESTION);
        app.part(CONVERSATION).shows("It adds up numbers.").shows("1 turn dropped here");
        model.then(Reply::text("Still here."));
        send(&app, "Are you there?");
        finish(&app, "Still here.");
        let request = model.last_request();
        assert_eq!(request.key(), Some(KEY));
        assert!(request.text.contains(QUESTION) && !request.text.contains(FIX));
    });
}

fn connect(app: &App, desktop: &Desktop, model: &ScriptedModel) {
    app.whole().shows("No model server was found");
    app.screenshot("welcome");
    test_key(app, model, WRONG_KEY);
    let complaint = app.part(ALERT).shows("key").text();
    assert!(!complaint.contains(WRONG_KEY), "{complaint}");
    assert_eq!(desktop.saved_key(&model.origin()), None);
    app.screenshot("wrong-key");

    test_key(app, model, KEY);
    app.whole().click("Connect").shows("Drop a project folder here");
    assert_eq!(desktop.saved_key(&model.origin()).as_deref(), Some(KEY));
}

fn ask_a_question(app: &App, model: &ScriptedModel) {
    let midway = Gate::new();
    model.then(Reply::text("It adds ").hold(&midway).and_text("up numbers.").usage(4_000, 10));
    send(app, QUESTION);
    app.part(CONVERSATION).shows("It adds");
    midway.release();
    finish(app, "It adds up numbers.");
    app.part("[role=meter]").shows("3%");
}

fn have_it_fixed(app: &App, desktop: &Desktop, tray: &Tray, model: &ScriptedModel, project: &Project) {
    let idle = tray.wait_for_session(QUESTION, "idle");
    let thinking = Gate::new();
    model
        .then(Reply::text("I'll find where the total is made.").call("grep_search", json!({"query": "def total"})))
        .then(Reply::tool("read_file", json!({"path": "maths.py"})))
        .then(replace("maths.py", "range(1, n)", "range(1, n + 1)"))
        .then(command("pip install pytest"))
        .then(Reply::empty().hold(&thinking).call("execute_bash", json!({"command": RUN_TESTS})))
        .then(Reply::text("Fixed: `range` stops **before** its end. The test passes.").usage(49_000, 10));
    send(app, FIX);

    app.part(APPROVAL).shows("Make this edit?").shows("range(1, n + 1)");
    assert_eq!(project.read("maths.py").unwrap(), BUGGY);
    app.screenshot("approve-edit");
    allow(app, "maths.py");

    app.part(APPROVAL).shows("pip install pytest").click("Deny with a note");
    app.part(APPROVAL).fill("Note", "Install nothing; use plain Python.").click("Deny");
    thinking.wait_until_reached();
    let results = model.last_request().results();
    assert!(results[0].1.contains("maths.py") && results[1].1.contains("sum(range(1, n))"), "{results:?}");
    assert!(results[3].1.contains("Install nothing; use plain Python."), "{results:?}");

    // The window is closed on another page, so the click must find the session again.
    app.part(SESSIONS).click("Belay");
    app.whole().shows("Drop a project folder here");
    desktop.close_window();
    wait_until("the window to hide", || desktop.window("Belay").is_none());
    let working = tray.wait_for_session(QUESTION, "working");
    thinking.release();
    let needs_you = tray.wait_for_session(QUESTION, "needs you");
    assert!(idle != working && working != needs_you && needs_you != idle);
    tray.click_icon();
    wait_until("the window to return", || desktop.window("Belay").is_some());

    app.part(APPROVAL).shows("Run this command?");
    app.screenshot("approve-command");
    allow(app, RUN_TESTS);
    finish(app, "Fixed: range stops before its end.");
    assert!(model.last_request().last_result().unwrap().contains("total(4) is 10"));
    assert_eq!(project.read("notes.txt"), None);
    app.part("[role=meter]").shows("25%");
    app.part(LAST_TURN).shows("3 files changed");
    app.screenshot("session");
}

fn restore(app: &App, project: &Project) {
    app.whole().click("Restore to checkpoint 2");
    app.part(DIALOG).shows("maths.py").shows("notes.txt").shows("report.txt");
    app.screenshot("restore");
    assert_eq!(project.read("notes.txt"), None);
    confirm(app, "Restore 3 files");

    assert_eq!(project.read("maths.py").unwrap(), BUGGY);
    assert_eq!(project.read("notes.txt").unwrap(), NOTES);
    assert_eq!(project.read("report.txt"), None);
    app.part(CONVERSATION).shows("1 turn dropped here").shows("It adds up numbers.").lacks("Fixed:");
    app.whole().holds("Prompt", FIX);
    app.screenshot("restored");
}
