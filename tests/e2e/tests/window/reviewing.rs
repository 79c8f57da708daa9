//! Reading the agent's changes, answering them, and committing them.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use e2e::{App, isolated, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel, json};

use crate::scene::*;

const FILE: &str = "[aria-label='Chosen file']";
const FILES: &str = "dialog [aria-label=Files]";
/// The dialog that a review has opened over itself.
const UPPER: &str = "dialog[open] ~ dialog[open]";

fn server(limit: u32, port: u32) -> String {
    let routes: String = (1..=24).map(|n| format!("app.get(\"/v1/item{n}\", handlers.item{n});\n")).collect();
    format!("const app = express();\napp.use(limiter({{ perMinute: {limit} }}));\n{routes}app.listen({port});\n")
}

fn script(project: &Project, path: &str, text: &str) {
    project.write(path, &format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(project.0.join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

/// One turn that changes both ends of the server and adds a file.
fn work(app: &App, model: &ScriptedModel) {
    choose(app, "Mode", "Autopilot");
    model.then(replace("src/server.ts", &server(10, 8080), &server(100, 9090)));
    model.then(Reply::tool("fs_write", json!({"path": "tests/limit.ts", "text": "export const tested = true;\n"})));
    model.then(Reply::text("Raised."));
    send(app, "Raise the limit");
    finish(app, "Raised.");
}

#[test]
fn a_hunk_and_a_file_are_taken_back_and_the_editor_opens_at_the_change() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[("src/server.ts", &server(10, 8080))]);
        let programs = Project::new(desktop, "bin", &[]);
        script(&programs, "code", "echo \"$@\" >\"$(dirname \"$0\")/opened\"");
        let (url, path) = (model.base_url(), format!("{}:{}", programs.0.display(), std::env::var("PATH").unwrap()));
        let model_at =
            [("BELAY_PROVIDER", "openai-compatible"), ("BELAY_BASE_URL", &url), ("BELAY_MODEL", scripted_model::MODEL)];
        let app = App::start(desktop, &["project"], &[&model_at[..], &[("PATH", &path)]].concat());
        work(&app, &model);
        let mine = |text: String| text.replace("item12)", "mine)");
        project.write("src/server.ts", &mine(server(100, 9090)));

        app.part(LAST_TURN).click("Review");
        app.part("dialog .marked").shows("10 100 8080 9090");
        app.screenshot("review-unified");
        app.part(DIALOG).click("Side by side");
        app.part("dialog .sides").shows("27 - app.listen(8080); 27 + app.listen(9090);");
        app.part(FILE).lacks("item9").click("18 unchanged lines").shows("item9").click("Open line 27");
        programs.comes_to_hold("opened", Some(&format!("--goto {}/src/server.ts:27\n", project.0.display())));

        app.part(FILE).click("Take back change 2").shows("Taken back");
        project.comes_to_hold("src/server.ts", Some(&mine(server(100, 8080))));
        app.screenshot("review-side-by-side");
        desktop.place_window(0, 0, 700, 800);
        wait_until("a narrow window", || app.evaluate("return innerWidth", vec![]) == 700);
        app.screenshot("review-narrow");
        app.part(DIALOG_BUTTONS).shows("Took back a change in src/server.ts").click("Redo");
        project.comes_to_hold("src/server.ts", Some(&mine(server(100, 9090))));

        // What the user has rewritten goes only after a look at the preview.
        app.part(FILE).lacks("Taken back");
        project.write("src/server.ts", &mine(server(250, 9090)));
        app.part(FILE).click("Take back change 1");
        app.part(UPPER).shows("Conflict").click("Cancel");
        desktop.press("Belay", &["j"]);
        app.part(FILE).shows("tested = true").click("Take back this file");
        project.comes_to_hold("tests/limit.ts", None);
        assert_eq!(project.read("src/server.ts"), Some(mine(server(250, 9090))));
        app.part(DIALOG_BUTTONS).click("Close");
        app.part(CONVERSATION).shows("Took back a change in src/server.ts").shows("Took back tests/limit.ts");
    });
}

#[test]
fn comments_are_written_by_keyboard_outlast_a_reload_and_steer_the_agent() {
    isolated(|desktop| {
        let (model, working) = (ScriptedModel::start(), Gate::new());
        Project::new(desktop, "project", &[("src/server.ts", &server(10, 8080))]);
        let app = start(desktop, &model, &["project"]);
        work(&app, &model);
        model.then(Reply::text("Going on.").hold(&working)).then(Reply::text("Heard."));
        send(&app, "Go on");
        app.part(CONVERSATION).shows("Going on.");

        desktop.press("Belay", &["ctrl+shift+r"]);
        app.part(FILE).shows("perMinute");
        desktop.press("Belay", &["n"]);
        app.part("[role=group]:focus").shows("Open line 2");
        desktop.press("Belay", &["Tab", "Tab", "Tab", "Down", "Return"]);
        app.part("textarea:focus + button").shows("Done");
        desktop.press("Belay", &["j", "u", "n", "k", "Escape"]);
        app.part("[aria-label='Comment on line 2']").shows("junk");
        app.part(FILE).click("Comment on removed line 27").fill("Your comment", "Keep this port");
        app.screenshot("review-comments");

        app.reload();
        app.part("[aria-label='Unsent comments']").shows("2 review comments");
        app.screenshot("unsent-comments");
        app.whole().click("Show");
        app.part(FILE).shows("Keep this port");
        app.part(DIALOG_BUTTONS).click("Steer with 2 comments");
        app.part(WAITING).shows("My comments");
        working.release();
        finish(&app, "Heard.");
        let heard = model.last_request().user_texts().pop().unwrap();
        let expected = "src/server.ts:2\n> app.use(limiter({ perMinute: 100 }));\njunk\n\n\
                        src/server.ts:27 (a line that was removed there)\n> app.listen(8080);\nKeep this port";
        assert!(heard.ends_with(expected), "{heard}");
        app.whole().lacks("not sent yet");
    });
}

#[test]
fn chosen_files_are_committed_with_a_drafted_message_once_the_hook_agrees() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "project", &[("src/server.ts", &server(10, 8080))]);
        let shell = |line: &str| {
            String::from_utf8(Command::new("sh").args(["-c", line]).current_dir(&project.0).output().unwrap().stdout)
                .unwrap()
        };
        shell("git init -qb main; git config user.name Tester; git config user.email tester@example.com");
        shell("git add .; git commit -qm Begin; echo mine >notes.md; git add notes.md; echo KEY=1 >.env");
        script(&project, ".git/hooks/pre-commit", "echo 'src/server.ts: 1 lint error'; exit 1");
        let app = start(desktop, &model, &["project"]);
        work(&app, &model);

        model.answer_side_requests(Reply::text("Raise the rate limit\n\nTen a minute locked real clients out."));
        app.whole().click("Review turn 1");
        app.part(FILES).shows("limit.ts");
        app.part(DIALOG_BUTTONS).click("Commit…");
        let commit = app.part(UPPER).shows("Commit to main").shows("2 of 4");
        commit.holds("Commit message", "Raise the rate limit\n\nTen a minute locked real clients out.");
        commit.click("tests/limit.ts").click("Commit 1 file").shows("pre-commit hook failed").shows("1 lint error");
        app.screenshot("commit");

        shell("rm .git/hooks/pre-commit");
        commit.click("Commit 1 file");
        app.part(CONVERSATION).shows("git commit -m \"Raise the rate limit\"");
        app.screenshot("committed");
        assert_eq!(shell("git show --format=%s --name-only"), "Raise the rate limit\n\nsrc/server.ts\n");
        assert_eq!(shell("git status -s"), "A  notes.md\n?? .env\n?? tests/\n");
    });
}

#[test]
fn only_what_is_in_view_is_drawn_of_a_huge_diff_among_thousands_of_files() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let old: String = (1..=20_000).map(|n| format!("const value{n} = compute({n});\n")).collect();
        Project::new(desktop, "project", &[("big.ts", &old)]);
        let app = start(desktop, &model, &["project"]);
        app.whole()
            .fill("Prompt", "!sed -i '0~2s/compute/measure/' big.ts; for n in $(seq 3000); do echo $n >f$n; done");
        app.whole().click("Run");
        app.part(LAST_TURN).shows("3,001 files").click("Review");
        app.part(FILE).shows("+10,000").shows("value2 = measure(2)");
        app.part(DIALOG).click("Side by side");
        wait_until("the diff's end", || {
            app.evaluate("document.querySelector('[aria-label^=\"Diff of\"]').scrollTop = 1e9", vec![]);
            app.part(FILE).text().contains("measure(20000)")
        });
        app.screenshot("review-huge");
        let drawn = app.evaluate("return document.querySelectorAll('dialog :is(.line, .entry)').length", vec![]);
        assert!(drawn.as_u64().unwrap() < 600, "{drawn}");
        app.part(DIALOG).fill("Filter files", "f2999");
        app.part(FILE).shows("+ 2999");
    });
}
