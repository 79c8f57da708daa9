//! Taking the agent's work back keeps the user's.

use e2e::{App, Desktop, isolated};
use scripted_model::{Reply, ScriptedModel, json};

use crate::scene::*;

const POEM: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n";

struct Scene {
    app: App,
    model: ScriptedModel,
    project: Project,
}

impl Scene {
    fn new(desktop: &Desktop) -> Self {
        let project = Project::new(desktop, "project", &[("a.txt", POEM), ("b.txt", POEM)]);
        let model = ScriptedModel::start();
        Self { app: start(desktop, &model, &["project"]), model, project }
    }

    /// One turn, in which the agent puts `word` in capitals in each file.
    fn shout(&self, word: &str, files: &[&str]) {
        for file in files {
            self.model.then(Reply::tool("read_file", json!({"path": file})));
            self.model.then(replace(file, word, &word.to_uppercase()));
        }
        self.model.then(Reply::text(&format!("Shouted {word}.")));
        send(&self.app, &format!("Shout {word}"));
        for file in files {
            allow(&self.app, file);
        }
        finish(&self.app, &format!("Shouted {word}."));
    }

    fn user_edits(&self, file: &str, old: &str, new: &str) {
        self.project.write(file, &self.project.read(file).unwrap().replace(old, new));
    }
}

#[test]
fn restore_merges_one_file_and_leaves_a_conflict_until_the_user_forces_it() {
    isolated(|desktop| {
        let scene = Scene::new(desktop);
        let Scene { app, project, .. } = &scene;
        scene.shout("two", &["a.txt", "b.txt"]);
        scene.user_edits("a.txt", "nine", "mine");
        scene.user_edits("b.txt", "TWO", "TWO, and mine");

        app.whole().click("Restore to checkpoint 1");
        app.part(DIALOG).shows("Keeps your edit").shows("Conflict");
        app.screenshot("merge");
        app.part(DIALOG).click("b.txt").shows("Take back anyway");
        app.screenshot("conflict");
        confirm(app, "Restore 1 file");
        assert_eq!(project.read("a.txt").unwrap(), POEM.replace("nine", "mine"));
        assert_eq!(project.read("b.txt").unwrap(), POEM.replace("two", "TWO, and mine"));

        app.part(CONVERSATION).shows("1 conflict left").click("Revisit");
        app.part(DIALOG).click("Take back b.txt");
        confirm(app, "Restore 1 file");
        assert_eq!(project.read("b.txt").unwrap(), POEM);

        // Even a line that the user chose to lose can be had again.
        app.part(CONVERSATION).shows("Restored files").click("Redo");
        confirm(app, "Redo 1 file");
        assert_eq!(project.read("b.txt").unwrap(), POEM.replace("two", "TWO, and mine"));
    });
}

#[test]
fn any_turn_can_be_undone_and_redone() {
    isolated(|desktop| {
        let scene = Scene::new(desktop);
        let Scene { app, project, model } = &scene;
        scene.shout("two", &["a.txt"]);
        scene.shout("eight", &["a.txt"]);

        // The timeline follows its end until the reader leaves it, which the driver's own scrolling does not count as.
        app.part(LAST_TURN).shows("a.txt");
        app.evaluate(r#"document.querySelector('[aria-label^="Undo turn 1"]').focus()"#, vec![]);
        app.whole().shows("Jump to latest").click("Undo turn 1");
        confirm(app, "Undo 1 file");
        assert_eq!(project.read("a.txt").unwrap(), POEM.replace("eight", "EIGHT"));
        app.part(CONVERSATION).shows("Undone").shows("Shouted eight.");
        app.screenshot("undone");

        scene.shout("five", &["b.txt"]);
        assert!(model.last_request().user_texts().concat().contains("a.txt"), "the model is told of the Undo");
        app.part(CONVERSATION).click("Redo");
        confirm(app, "Redo 1 file");
        assert_eq!(project.read("a.txt").unwrap(), POEM.replace("two", "TWO").replace("eight", "EIGHT"));

        scene.shout("six", &["b.txt"]);
        app.part(LAST_TURN).shows("b.txt").click("Undo");
        project.comes_to_hold("b.txt", Some(&POEM.replace("five", "FIVE")));
    });
}

#[test]
fn redo_brings_back_files_and_conversation_after_a_restart() {
    isolated(|desktop| {
        let scene = Scene::new(desktop);
        scene.shout("two", &["a.txt"]);
        let Scene { app, project, model } = scene;
        app.whole().click("Restore to checkpoint 1");
        confirm(&app, "Restore 1 file");
        app.part(CONVERSATION).shows("1 turn dropped here").lacks("Shouted two.");
        assert_eq!(project.read("a.txt").unwrap(), POEM);
        desktop.close_window();
        app.wait_for_exit();

        let app = start(desktop, &model, &[]);
        app.part(SESSIONS).click("Shout two");
        app.part(CONVERSATION).click("Redo");
        confirm(&app, "Redo 1 file");
        app.part(CONVERSATION).shows("Shouted two.");
        assert_eq!(project.read("a.txt").unwrap(), POEM.replace("two", "TWO"));
    });
}

#[test]
fn rewind_branches_the_conversation_and_leaves_the_files() {
    isolated(|desktop| {
        let scene = Scene::new(desktop);
        let Scene { app, project, model } = &scene;
        scene.shout("two", &["a.txt"]);
        scene.shout("eight", &["a.txt"]);

        app.whole().click("Rewind to checkpoint 2");
        confirm(app, "Rewind");
        app.whole().holds("Prompt", "Shout eight");
        app.part(CONVERSATION).shows("Shouted two.").lacks("Shouted eight.");
        app.part(SESSIONS).shows("Branch:");
        assert_eq!(project.read("a.txt").unwrap(), POEM.replace("two", "TWO").replace("eight", "EIGHT"));
        app.screenshot("rewound");

        model.then(Reply::text("Whispered."));
        send(app, "Whisper instead");
        finish(app, "Whispered.");
        let sent = model.last_request().text;
        assert!(sent.contains("Shouted two.") && !sent.contains("Shouted eight."));

        app.part(SESSIONS).click("Shout two");
        app.part(CONVERSATION).shows("Shouted eight.");
    });
}
