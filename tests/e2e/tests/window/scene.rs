//! What the stories share: a project on disk, the parts of the window, and the user's usual steps.

use std::path::PathBuf;
use std::process::Command;

use e2e::{App, Desktop, Page, wait_until};
use scripted_model::{MODEL, Reply, ScriptedModel, json};

pub const SESSIONS: &str = "nav[aria-label=Sessions]";
pub const HEADER: &str = "main header";
pub const CONVERSATION: &str = "[aria-label=Conversation]";
pub const APPROVAL: &str = "[role=dialog]";
pub const DIALOG: &str = "dialog[open]";
pub const DIALOG_BUTTONS: &str = "dialog[open] footer";
pub const LAST_TURN: &str = "[aria-label='Last turn']";
pub const COMPOSER: &str = ".composer";
pub const PANEL: &str = "aside[aria-label=Session]";
pub const WAITING: &str = "[aria-label='Waiting messages']";
pub const ALERT: &str = "[role=alert]";

pub struct Project(pub PathBuf);

impl Project {
    pub fn new(desktop: &Desktop, name: &str, files: &[(&str, &str)]) -> Self {
        let project = Self(desktop.home.join(name));
        std::fs::create_dir_all(&project.0).unwrap();
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.0.join(path)).ok()
    }

    #[track_caller]
    pub fn comes_to_hold(&self, path: &str, text: Option<&str>) {
        wait_until(&format!("{path} to hold {text:?}"), || self.read(path).as_deref() == text);
    }
}

/// Starts the app with the model already set up.
#[track_caller]
pub fn start(desktop: &Desktop, model: &ScriptedModel, arguments: &[&str]) -> App {
    let url = model.base_url();
    let environment = [("BELAY_PROVIDER", "openai-compatible"), ("BELAY_BASE_URL", &url), ("BELAY_MODEL", MODEL)];
    App::start(desktop, arguments, &environment)
}

/// Types the key for a server that speaks Anthropic's API, the first in the list, and has it tested.
#[track_caller]
pub fn test_key(app: &App, model: &ScriptedModel, key: &str) {
    app.whole().fill("Server address", &model.base_url()).fill("API key", key).click("Test connection");
}

#[track_caller]
pub fn send(app: &Page, prompt: &str) {
    app.whole().fill("Prompt", prompt).click("Send");
}

/// Chooses from one of the composer's menus.
#[track_caller]
pub fn choose(app: &App, menu: &str, choice: &str) {
    app.part(COMPOSER).click(&format!("{menu}:"));
    app.part("[role=menu]").click(choice);
    app.part(COMPOSER).shows(choice);
}

/// Waits for an approval that shows `subject`, and allows it.
#[track_caller]
pub fn allow(app: &Page, subject: &str) {
    app.part(APPROVAL).shows(subject).click("Allow once");
}

/// Waits for the turn to end with `answer`.
#[track_caller]
pub fn finish(app: &Page, answer: &str) {
    app.part(CONVERSATION).shows(answer);
    app.part(COMPOSER).shows("Send");
}

/// Presses the dialog's button, and waits for the dialog to close.
#[track_caller]
pub fn confirm(app: &Page, button: &str) {
    app.part(DIALOG_BUTTONS).click(button).lacks("Cancel");
}

pub fn replace(path: &str, old: &str, new: &str) -> Reply {
    Reply::tool("str_replace", json!({"path": path, "oldStr": old, "newStr": new}))
}

pub fn command(line: &str) -> Reply {
    Reply::tool("execute_bash", json!({"command": line}))
}

/// Resizes the window, and checks that nothing then sticks out sideways.
#[track_caller]
pub fn resize(desktop: &Desktop, app: &App, width: u32, height: u32) {
    let window = desktop.window("Belay").unwrap();
    Command::new("xdotool").args(["windowsize", &window, &width.to_string(), &height.to_string()]).status().unwrap();
    wait_until("the new width", || app.evaluate("return innerWidth", vec![]) == width);
    holds(app);
}

#[track_caller]
pub fn holds(app: &App) {
    let fits = "return [...document.querySelectorAll('button, input, textarea, dialog')].every((it) => {
        const [{ left, right }, box] = [it, it.closest('.composer, dialog, nav, aside, body')].map((it) => it.getBoundingClientRect());
        return left === right || (left >= box.left && right <= Math.min(box.right, innerWidth));
    })";
    wait_until("every control to fit", || app.evaluate(fits, vec![]) == true);
}
