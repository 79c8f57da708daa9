//! Specs, from an idea to finished tasks.

use e2e::{App, Tray, isolated, wait_until};
use scripted_model::{Gate, Reply, ScriptedModel, json};

use crate::scene::*;

const TASK_LIST: &str = "[aria-label=Tasks]";
const TASKS_FILE: &str = ".kiro/specs/export-invoices/tasks.md";
const REQUIREMENTS: &str = "# Requirements Document\n\n## Requirements\n\n### Requirement 1: Export\n\n\
    **User Story:** As an accountant, I want a CSV file, so that I can close the month.\n\n#### Acceptance Criteria\n\n\
    1. WHEN the user exports THE system SHALL write one row for each invoice\n2. IF a field holds a comma THEN THE system SHALL quote it\n";
const DESIGN: &str = "# Design\n\n## Architecture\n\n```mermaid\nflowchart LR\n  A[Export button] --> B{Any invoices?}\n  \
    B -->|yes| C[CSV writer<br>with quoting]\n  B -->|no| D[\"<img src=x onerror=window.ran=1>Empty file\"]\n  \
    click C \"https://example.invalid\"\n  style A stroke:#c2480f,stroke-width:2px\n```\n\n## Flow\n\n```mermaid\nsequenceDiagram\n  \
    Page->>Server: GET /invoices.csv\n  Server-->>Page: rows\n```\n\n```mermaid\nnot a diagram\n```\n";
const TASKS: &str = "# Plan\n\n- [ ] 1. Write the file\n  - [ ] 1.1 Rows\n    - _Requirements: 1.1_\n  - [ ] 1.2 Quoting\n    \
    - Quote commas and line breaks in `quote.ts`\n    - _Requirements: 1.2, 7.1_\n  - [ ]* 1.3 Property test\n- [ ] 2. Add the button\n";

fn write(path: &str, text: &str) -> Reply {
    Reply::tool("fs_write", json!({"path": path, "text": text}))
}

fn open_specs(app: &App) {
    app.part(PANEL).click("Specs");
}

#[test]
fn an_idea_becomes_finished_tasks_and_a_middle_one_is_undone() {
    isolated(|desktop| {
        let (model, working) = (ScriptedModel::start(), Gate::new());
        let project = Project::new(desktop, "billing", &[("app.ts", "app")]);
        let tray = Tray::start();
        let app = start(desktop, &model, &["billing"]);
        let more = format!("{REQUIREMENTS}3. WHEN there are none THE system SHALL write the header\n");
        for (file, text) in
            [("requirements", REQUIREMENTS), ("requirements", &more), ("design", DESIGN), ("tasks", TASKS)]
        {
            model.then(write(&format!(".kiro/specs/export-invoices/{file}.md"), text));
            model.then(Reply::text(&format!("I wrote the {file}.")));
        }
        open_specs(&app);
        app.part(PANEL).shows("No specs yet").click("New spec");
        app.part(DIALOG).fill("What should it do?", "Export the invoices");
        app.screenshot("spec-new");
        confirm(&app, "Start planning");

        app.part(APPROVAL).shows("requirements.md is ready").fill("Feedback", "Cover the empty case");
        app.screenshot("spec-approval");
        app.part(APPROVAL).click("Revise");
        project.comes_to_hold(".kiro/specs/export-invoices/requirements.md", Some(&more));
        app.part(APPROVAL).click("Read it");
        app.part(DIALOG).shows("SHALL write the header").click("Approve and write design.md");

        app.part(APPROVAL).shows("design.md is ready").click("Read it");
        app.part(DIALOG).shows("Architecture");
        app.part(DIALOG).shows("This diagram cannot be drawn");
        let in_diagrams = |selector: &str| {
            let script = "return [...document.querySelectorAll('.picture')].flatMap((host) => \
                [...host.shadowRoot.querySelectorAll(arguments[0])]).map((found) => found.textContent)";
            app.evaluate(script, vec![selector.into()]).to_string()
        };
        wait_until("both diagrams", || {
            ["CSV", "GET /invoices.csv"].iter().all(|label| in_diagrams("text").contains(label))
        });
        assert_eq!(in_diagrams("a, img, image, script, foreignObject, [onerror], [href]"), "[]");
        assert_eq!(app.evaluate("return 'ran' in window", vec![]), false);
        app.screenshot("spec-design");
        app.part(DIALOG).click("Approve and write tasks.md");
        app.part(APPROVAL).shows("tasks.md is ready").click("Approve");
        app.part(PANEL).shows("0 of 3").shows("1 requirement without a task");
        app.part(PANEL).shows("Unknown requirements in 1 task");

        choose(&app, "Mode", "Autopilot");
        model.then(write("rows.ts", "rows")).then(Reply::text("Rows are written."));
        model.then(write("quote.ts", "quote")).then(Reply::text("Fields are quoted.").hold(&working));
        model.then(write("button.ts", "button")).then(Reply::text("The button is there."));
        app.part(PANEL).click("Run all").shows("1 of 3");
        working.wait_until_reached();
        app.part(SESSIONS).shows("1 of 3");
        tray.shows("working, 1 of 3");
        app.part(TASK_LIST).click("1.2 Quoting, Running").shows("SHALL quote it");
        app.screenshot("spec-running");
        working.release();
        app.part(PANEL).shows("3 of 3");
        finish(&app, "Task 2. Add the button");

        app.part(TASK_LIST).click("Diff");
        app.part(DIALOG).shows("quote.ts").lacks("rows.ts").click("Close");
        app.part(TASK_LIST).click("Timeline").click("Undo");
        app.part(DIALOG).shows("Undo task 1.2 Quoting").shows("quote.ts");
        app.screenshot("spec-undo");
        confirm(&app, "Undo 1 file");
        project.comes_to_hold("quote.ts", None);
        assert!(project.read("rows.ts").is_some() && project.read("button.ts").is_some());
        let ticked = TASKS.replace("[ ] 1.1", "[x] 1.1").replace("[ ] 2.", "[x] 2.");
        project.comes_to_hold(TASKS_FILE, Some(&ticked));
        app.part(PANEL).shows("2 of 3").shows("Undone");
        let offered = "return [...document.querySelectorAll('[aria-label^=\"Undo Task\"]')].map((it) => it.ariaLabel)";
        wait_until("the timeline to offer Undo for the other tasks alone", || {
            let offered = app.evaluate(offered, vec![]).to_string();
            offered.contains("Add the button") && !offered.contains("Quoting")
        });
        app.screenshot("spec-undone");

        project.write(TASKS_FILE, &format!("{ticked}- [ ] 3. Added in an editor\n"));
        model.then(Reply::text("TASK FAILED: the tests do not build."));
        app.part(TASK_LIST)
            .click("Run 3 Added in an editor")
            .click("3 Added in an editor, Failed")
            .shows("do not build");
        app.screenshot("spec-failed");
        app.part(TASK_LIST).click("1.2 IF a field");
        app.part(DIALOG).shows("close the month");
        app.screenshot("spec-requirements");

        resize(desktop, &app, 700, 600);
        app.part(DIALOG).click("Design").shows("Architecture");
        holds(&app);
        app.screenshot("spec-design-narrow");
        app.part(DIALOG).click("Close");
        app.part(HEADER).click("Side panel");
        app.part(PANEL).shows("2 of 4");
        holds(&app);
        app.screenshot("spec-tasks-narrow");
    });
}

/// Two hundred specs, the last with 2,000 tasks.
fn crowd(project: &Project) -> String {
    let task = |task: usize| match task % 10 {
        0 => format!("- [ ] {}. Group\n", task / 10),
        step => format!(
            "  - [ ] {}.{step} Step {task}\n    - Change `file{task}.ts` and test it\n    - _Requirements: 1.1_\n",
            task / 10
        ),
    };
    let tasks: String = (10..2010).map(task).collect();
    (0..199).for_each(|number| project.write(&format!(".kiro/specs/feature-{number}/tasks.md"), "- [x] a\n- [ ] b\n"));
    project.write(".kiro/specs/large/requirements.md", REQUIREMENTS);
    project.write(".kiro/specs/large/tasks.md", &tasks);
    tasks
}

#[test]
fn only_the_specs_and_tasks_in_view_are_drawn() {
    isolated(|desktop| {
        let (model, project) = (ScriptedModel::start(), Project::new(desktop, "project", &[]));
        let tasks = crowd(&project);
        let app = start(desktop, &model, &["project"]);
        open_specs(&app);
        app.part(PANEL).shows("feature-0 1 of 2");
        app.screenshot("spec-list");
        app.part(PANEL).fill("Find a spec", "large").click("large").shows("0 of 1800");
        project.write(".kiro/specs/large/tasks.md", &tasks.replacen("[ ] 1.1", "[x] 1.1", 1));
        app.part(PANEL).shows("1 of 1800").click("Tasks");
        app.part(DIALOG).shows("Step 11");
        assert!(app.evaluate("return document.querySelectorAll('*').length", vec![]).as_u64().unwrap() < 3000);
    });
}
