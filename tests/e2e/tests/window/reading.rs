//! Reading a long session: its pages, find, and holding the place while an answer streams.

use e2e::{App, Desktop, Harness, isolated, wait_for, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel, Value, json};

use crate::scene::*;

const TURNS: usize = 150;
const FIND: &str = "[aria-label='In this session']";

/// Stores a session of many turns, with a large output in the third, and opens it.
fn open_long_session(desktop: &Desktop, model: &ScriptedModel) -> App {
    let project = Project::new(desktop, "project", &[]);
    let mut harness = Harness::start(model);
    let session = harness.new_session(&project.0);
    for turn in 1..=TURNS {
        if turn == 3 {
            model.then(command("seq 3000; echo A NEEDLE | tr A-Z a-z; seq 1500"));
        }
        let needle = if turn == 70 || turn == TURNS - 1 { " Mind the **Needle**." } else { "" };
        model.then(Reply::text(&format!("Answer {turn}.{needle}")));
        harness.prompt(&session, &format!("Question {turn}?"));
    }
    drop(harness);
    let app = start(desktop, model, &[]);
    app.part(SESSIONS).click("Question 1?");
    finish(&app, &format!("Answer {TURNS}."));
    app
}

fn in_conversation(app: &App, script: &str) -> Value {
    app.evaluate(&format!("const list = document.querySelector(arguments[0]); {script}"), vec![CONVERSATION.into()])
}

/// Where the heading of a checkpoint is in the window, if it is drawn.
fn top_of(app: &App, checkpoint: usize) -> Option<f64> {
    let script =
        format!("return list.querySelector('[aria-label=\"Checkpoint {checkpoint}\"]').getBoundingClientRect().top");
    in_conversation(app, &script).as_f64()
}

/// The words of the match on show, with those of its row, once nothing covers it.
fn current_match(app: &App) -> String {
    let script = "let range; CSS.highlights.get('current').forEach((it) => (range = it));
        const row = range.startContainer.parentElement.closest('[data-entry]');
        const { x, y } = range.getBoundingClientRect();
        return row.contains(document.elementFromPoint(x + 2, y + 4)) ? `${range} in ${row.textContent.trim().slice(0, 11).trim()}` : ''";
    in_conversation(app, script).as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_long_session_opens_at_its_end_and_can_be_read_back_to_its_start_and_restored_there() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let app = open_long_session(desktop, &model);
        app.part(CONVERSATION).shows(&format!("Checkpoint {TURNS}")).lacks("Question 1?");

        // A page that arrives above the reader moves nothing.
        in_conversation(&app, "list.scrollTop = 0");
        app.whole().shows("Jump to latest");
        wait_until("an older page", || in_conversation(&app, "return list.scrollTop > 1000") == true);
        app.part(CONVERSATION).shows("Checkpoint 121");

        wait_until("the first turn", || {
            in_conversation(&app, "list.scrollTop = 0");
            top_of(&app, 1).is_some()
        });
        app.whole().click("Jump to latest").lacks("Jump to latest");
        app.part(CONVERSATION).shows(&format!("Answer {TURNS}."));

        // A screen reader moves the view in small steps, with no key, pointer or focus.
        wait_until("the end to be let go", || {
            in_conversation(&app, "list.scrollTop -= 8");
            app.whole().text().contains("Jump to latest")
        });

        app.reload();
        send(&app, "/checkpoints");
        app.part(DIALOG).shows("Question 150?").click("Close");
        send(&app, "/restore 2 conversation");
        app.part(DIALOG).shows("149 turns");
        confirm(&app, "Restore");
        app.part(CONVERSATION).shows("Answer 1.").lacks("Answer 2.");
    });
}

#[test]
fn find_reaches_every_match_in_the_session_loaded_or_not() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let app = open_long_session(desktop, &model);
        desktop.press("Belay", &["--delay", "0", "ctrl+f", "z", "q"]);
        app.part(FIND).shows("No matches");
        assert_eq!(app.evaluate("return document.activeElement.value", vec![]), "zq");
        app.part(FIND).fill("Find in session", "needle").shows("1 of 4");
        wait_until("the newest match", || current_match(&app) == "Needle in Answer 149.");
        desktop.press("Belay", &["Return"]);
        wait_until("a match in an older page", || current_match(&app) == "Needle in Answer 70.");
        app.part(CONVERSATION).shows("Checkpoint 70");
        app.screenshot("find");

        desktop.press("Belay", &["ctrl+g"]);
        wait_until("a match deep in a closed output", || current_match(&app).starts_with("needle in seq 3000"));
        app.part(FIND).shows("3 of 4").click("Newer match").shows("2 of 4");
        wait_until("the match before", || current_match(&app) == "Needle in Answer 70.");

        // From an old page, scrolling down reads on until it meets the newest.
        desktop.press("Belay", &["ctrl+f", "Escape"]);
        wait_until("the marks to go", || app.evaluate("return CSS.highlights.size", vec![]) == 0);
        wait_until("the last turn", || {
            in_conversation(&app, "list.scrollTop += 2000");
            top_of(&app, TURNS).is_some()
        });

        // A result of the search over all sessions leads to its entry.
        desktop.press("Belay", &["ctrl+k"]);
        app.part(DIALOG).fill("Words to find", "33. answer").shows("Answer 133. The agent: Answer 33. Found in 1");
        app.part(DIALOG).click("The agent:");
        app.part(CONVERSATION).shows("Checkpoint 33");
        wait_until("the result to be marked", || current_match(&app).ends_with("in Answer 33."));
    });
}

#[test]
fn the_reading_place_holds_while_an_answer_streams_and_jumping_follows_it_again() {
    isolated(|desktop| {
        let (model, first, second) = (ScriptedModel::start(), Gate::new(), Gate::new());
        let app = open_long_session(desktop, &model);
        let more = "More of it.\n\n".repeat(40);
        let reply =
            Reply::text("It begins.\n\n").hold(&first).and_text(&more).and_text("The middle.\n\n").hold(&second);
        model.then(reply.and_text(&more).and_text("The end."));
        send(&app, "Go on at length");
        app.part(CONVERSATION).shows("It begins.");

        in_conversation(&app, "list.focus()");
        desktop.press("Belay", &["Up", "Up", "Up"]);
        app.whole().shows("Jump to latest");
        let mut last = None;
        let place = wait_for("the scrolling to end", || {
            std::thread::sleep(std::time::Duration::from_millis(300));
            let before = std::mem::replace(&mut last, top_of(&app, TURNS));
            last.filter(|_| before == last)
        });
        first.release();
        app.part(CONVERSATION).shows("The middle.");
        let grow = "const above = list.querySelector('[data-entry]'), height = list.scrollHeight; above.style.height = '400px';
            return new Promise((done) => setInterval(() => list.scrollHeight > height && done(true), 200))";
        assert_eq!(in_conversation(&app, grow), json!(true));
        assert!((top_of(&app, TURNS).unwrap() - place).abs() <= 1.0, "the place moved from {place}");

        app.whole().click("Jump to latest");
        second.release();
        finish(&app, "The end.");
        let at_end = "return list.scrollHeight - list.scrollTop - list.clientHeight <= 4";
        wait_until("the end", || in_conversation(&app, at_end) == true);
    });
}

#[test]
fn a_very_long_answer_is_drawn_only_near_the_view_and_all_of_it_can_be_found() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[]);
        let prose = "One more **point**, with words enough to make a line of it.\n\n".repeat(400);
        let code = "let filler = 1;\n".repeat(1000);
        let answer =
            format!("Its start. A **needle**.\n\n{prose}```rust\n{code}let needle = 2;\n{code}```\n\nIts end.");
        model.then(Reply::text(&answer));
        let app = start(desktop, &model, &[&project.0.to_string_lossy()]);
        send(&app, "Go on at length");
        finish(&app, "Its end.");
        let is_light = || in_conversation(&app, "return list.querySelectorAll('p, pre').length < 500") == true;
        wait_until("what is far away to be left out", is_light);

        desktop.press("Belay", &["ctrl+f"]);
        app.part(FIND).fill("Find in session", "needle").shows("1 of 2");
        let drawn_in = |tag: &str| {
            let script = "let range; CSS.highlights.get('current').forEach((it) => (range = it));
                return range.startContainer.parentElement.closest('strong, pre').localName";
            current_match(&app).starts_with("needle") && in_conversation(&app, script) == tag
        };
        wait_until("the match in the code", || drawn_in("pre"));
        desktop.press("Belay", &["Return"]);
        wait_until("the match at the start", || drawn_in("strong"));
        wait_until("the code to be left out again", is_light);
        app.screenshot("long-answer");
    });
}
