//! Many sessions in many projects: the list, search, export, worktrees and a project that moves.

use std::path::Path;
use std::process::Command;

use e2e::{App, isolated, wait_for};
use scripted_model::{Reply, ScriptedModel};

use crate::scene::*;

const SEARCH: &str = "dialog[aria-label='Search sessions']";
const WORKTREE: &str = "[aria-label=Worktree]";

#[track_caller]
fn act(app: &App, session: &str, action: &str) {
    app.part(SESSIONS).click(&format!("Actions for {session}"));
    app.part("[role=menu]").click(action);
}

#[track_caller]
fn ask(app: &App, model: &ScriptedModel, prompt: &str, answer: &str) {
    model.then(Reply::text(answer));
    send(app, prompt);
    finish(app, answer);
}

fn run(folder: &Path, program: &str, arguments: &[&str]) {
    assert!(Command::new(program).args(arguments).current_dir(folder).status().unwrap().success());
}

#[test]
fn sessions_are_named_pinned_archived_found_exported_and_deleted() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        Project::new(desktop, "storefront", &[]);
        Project::new(desktop, "billing", &[]);
        let app = start(desktop, &model, &["storefront"]);
        ask(&app, &model, "Rate-limit the API", "Each key now has a <b>tokenBucket</b> of its own.");
        model.then(Reply::text(&format!("{}That is all.", "A paragraph.\n\n".repeat(60))));
        send(&app, "Now explain it");
        finish(&app, "That is all.");
        app.part(SESSIONS).click("New session");
        app.whole().shows("What shall we do");
        ask(&app, &model, "Upgrade Vite", "Upgraded.");
        desktop.launch_again(&desktop.home, &["billing"]);
        app.whole().shows("What shall we do in billing");
        ask(&app, &model, "Explain retries", "It waits for the bucket to fill.");

        act(&app, "Upgrade Vite", "Rename");
        app.part(DIALOG).holds("Name", "Upgrade Vite");
        app.screenshot("rename");
        desktop.press("Belay", &["v", "8", "Return"]);
        act(&app, "v8", "Pin");
        app.part("[aria-label=Pinned]").shows("v8");
        act(&app, "Rate-limit the API", "Archive");
        app.part(SESSIONS).shows("Archived").lacks("Rate-limit").click("Actions for Explain retries");
        app.screenshot("session-menu");
        app.part("[role=menu]").click("Export");
        let file = desktop.home.join("retries.md");
        desktop.press("Save as", &["ctrl+a", "BackSpace"]);
        desktop.pick_folder("Save as", &file);
        let markdown = wait_for("the export", || std::fs::read_to_string(&file).ok().filter(|text| !text.is_empty()));
        assert!(markdown.starts_with("# Explain retries") && markdown.contains("bucket to fill"), "{markdown}");

        // After a reload, the session that is found has not been opened.
        app.reload();
        app.part(SESSIONS).shows("v8").click("Search sessions");
        app.part(SEARCH).fill("Words to find", "nowhere").shows("No session has those words");
        app.part(SEARCH).fill("Words to find", "bucket").shows("Found in 2 sessions").shows("<b>tokenBucket</b>");
        app.screenshot("search");
        desktop.press("Belay", &["Down", "Down", "Down", "Return"]);
        app.part(HEADER).shows("Rate-limit the API");
        app.whole().shows("Jump to latest");
        app.part(CONVERSATION).shows("tokenBucket");
        app.screenshot("search-result");

        act(&app, "Rate-limit the API", "Delete");
        confirm(&app, "Delete");
        app.part(SESSIONS).lacks("Archived");
        app.part("[aria-label='Recent projects']").shows("storefront").shows("billing");
        app.screenshot("recent-projects");
        app.part("[aria-label='Recent projects']").click("storefront");
        app.whole().shows("What shall we do in storefront");
    });
}

#[test]
fn a_worktrees_work_is_previewed_brought_back_undone_and_not_lost_unawares() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let files =
            [("limits.ts", "a\nb\nc\nd\ne\n"), ("port.ts", "80\n"), (".gitignore", ".env\ndeps/\n"), (".env", "K=1")];
        let project = Project::new(desktop, "storefront", &files);
        let app = start(desktop, &model, &["storefront"]);
        app.part(SESSIONS).click("Start a worktree of storefront");
        app.part(DIALOG).shows("needs a git repository").click("Cancel");
        let commit =
            "git init -qb trunk && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm first";
        run(&project.0, "sh", &["-c", commit]);
        app.reload();
        app.part(HEADER).shows("storefront · trunk");

        app.part(SESSIONS).click("Start a worktree of storefront");
        app.part(DIALOG).fill("Set-up command", "mkdir deps && cat .env");
        app.screenshot("new-worktree");
        confirm(&app, "Start");
        finish(&app, "mkdir deps");
        app.part(WORKTREE).shows("Nothing to bring back");
        model.then(command("sed -i s/a/A/ limits.ts; echo 81 >port.ts; cp .env new.ts")).then(Reply::text("Done."));
        send(&app, "Rate-limit the API");
        allow(&app, "sed");
        finish(&app, "Done.");
        project.write("limits.ts", "a\nb\nc\nd\nE\n");
        project.write("port.ts", "82\n");
        app.part(WORKTREE).shows("3 files not in storefront yet");
        app.screenshot("worktree");

        app.part(WORKTREE).click("Bring back");
        app.part(DIALOG).shows("Keeps your edit").shows("Conflict").shows("Created in the worktree");
        app.screenshot("bring-back");
        confirm(&app, "Bring back 2 files");
        project.comes_to_hold("limits.ts", Some("A\nb\nc\nd\nE\n"));
        assert_eq!((project.read("new.ts").unwrap(), project.read("port.ts").unwrap()), ("K=1".into(), "82\n".into()));

        app.part(WORKTREE).shows("1 file not in").click("Undo bringing back");
        confirm(&app, "Undo 2 files");
        project.comes_to_hold("limits.ts", Some("a\nb\nc\nd\nE\n"));
        project.comes_to_hold("new.ts", None);

        act(&app, "Rate-limit the API", "Delete");
        app.part(DIALOG).shows("3 files were never brought back").shows("deps");
        app.screenshot("delete-unmerged");
        confirm(&app, "Delete anyway");
        app.part(SESSIONS).lacks("Rate-limit");
        assert!(!project.0.join(".git/worktrees").exists());
    });
}

#[test]
fn a_renamed_project_is_located_among_five_thousand_sessions() {
    isolated(|desktop| {
        let model = ScriptedModel::start();
        let project = Project::new(desktop, "shop", &[]);
        let app = start(desktop, &model, &["shop"]);
        ask(&app, &model, "First", "One.");
        let many = "import sqlite3
with sqlite3.connect('journal.db') as db:
    db.executemany('''INSERT INTO sessions (id, project, title, tour, updated, choices)
        VALUES (?1, 1, 'Task ' || ?1 || '.', 0, ?1, '{}')''', [(n,) for n in range(5000)])";
        run(&desktop.data_folder(), "python3", &["-c", many]);
        std::fs::rename(&project.0, desktop.home.join("storefront")).unwrap();
        app.reload();

        app.part(SESSIONS).shows("Missing").shows("Task 4999.").lacks("Task 4990.");
        app.part("main").shows("This project is no longer at").click("Locate");
        app.part(DIALOG).shows("the same folder, under a new name");
        app.screenshot("locate");
        confirm(&app, "Use this folder");
        app.part(SESSIONS).shows("storefront").lacks("Missing");
        ask(&app, &model, "Second", "Two.");

        app.part(SESSIONS).click("Search sessions");
        desktop.place_window(0, 0, 700, 600);
        app.part(SEARCH).fill("Words to find", "task 1234.").shows("Found in 1 session.");
        app.screenshot("search-narrow");
        app.part(SEARCH).click("Task 1234.");
        app.part(HEADER).shows("Task 1234.");
    });
}
