//! The meters, compaction and background jobs.

use e2e::{isolated, running, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel, json};

use crate::scene::*;

#[test]
fn compacting_empties_the_meter_but_not_the_spend_and_its_summary_can_be_read() {
    isolated(|desktop| {
        let (model, writing) = (ScriptedModel::start(), Gate::new());
        Project::new(desktop, "project", &[]);
        let app = start(desktop, &model, &["project"]);
        for turn in 1..=4 {
            let thought = "A long train of thought. ".repeat(1600);
            let reply = Reply::text(&format!("Answer {turn}.")).reasoning(&thought);
            model.then(reply.usage(turn * 10_000, 100).cached(turn * 9_000));
            send(&app, &format!("Leave the API alone, part {turn}"));
            finish(&app, &format!("Answer {turn}."));
        }
        app.part("[aria-label='Checkpoint 4']").shows("40.1k tokens · 90% cached");
        app.part(PANEL).shows("40.1k of").shows("Compacts at 80%").shows("100k in").shows("Read from cache 90%");

        model.answer_side_requests(Reply::text("The limiter is half built.").hold(&writing));
        app.part(PANEL).click("Compact now");
        app.part(CONVERSATION).shows("Compacting the conversation");
        writing.release();
        app.part(CONVERSATION).click("Compacted the conversation").shows("The limiter is half built.");
        app.part(PANEL).shows("about").lacks("40.1k of").shows("Spend");
        app.screenshot("compacted");

        model.then(Reply::text("Going on."));
        send(&app, "Go on");
        finish(&app, "Going on.");
        assert!(model.last_request().user_texts()[0].contains("The limiter is half built."));
    });
}

#[test]
fn instructions_that_crowd_the_window_are_named() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        Project::new(desktop, "project", &[("AGENTS.md", &"A rule. ".repeat(30_000))]);
        let app = start(desktop, &model, &["project"]);
        model.then(Reply::text("Hello.").usage(150_000, 2));
        send(&app, "Hi");
        finish(&app, "Hello.");
        app.part(PANEL).shows("compaction cannot shrink them").shows("see Project setup");
        app.screenshot("crowded");
    });
}

#[test]
fn a_background_job_shows_its_output_as_it_comes_and_can_be_stopped() {
    isolated(|desktop| {
        const JOBS: &str = "[aria-label='Background jobs']";
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[("server.log", "Listening\n")]);
        let app = start(desktop, &model, &["project"]);
        let line = "touch started && tail -f server.log";
        model.then(Reply::tool("execute_bash", json!({"command": line, "run_in_background": true})));
        model.then(Reply::tool("control_process", json!({"id": 1, "action": "output"}))).then(Reply::text("It is up."));
        send(&app, "Start the server");
        allow(&app, line);
        finish(&app, "It is up.");
        app.part(CONVERSATION).shows("Read the output of job 1");

        app.part(JOBS).shows("1 running").click("touch started").shows("Listening");
        project.write("server.log", "Listening\nGET /health 200\n");
        app.part(JOBS).shows("GET /health 200");
        app.screenshot("jobs");
        app.part(JOBS).click("Stop job 1").shows("ended");
        wait_until("the job to end", || running("tail").is_empty());
    });
}
