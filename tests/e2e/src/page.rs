//! The page as a user meets it: things are found by their words and roles, and each step waits until it can be done.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::isolation::SCREENSHOTS;
use crate::wait::PATIENCE;
use crate::{wait_for, wait_until};

const FINDERS: &str = include_str!("finders.js");
const ACCESS: &str = include_str!("access.js");
/// What acts on the press may be gone before the release.
const WATCH_CLICK: &str = "const [control] = arguments, seen = new Set();
    for (const type of ['pointerdown', 'click']) control.addEventListener(type, () => seen.add(type), { once: true });
    window.wasClicked = () =>
        seen.has('click') || (seen.has('pointerdown') && !control.isConnected) || control.matches('option');";
const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/node_modules/axe-core/axe.min.js");

pub struct Page {
    client: Client,
    runtime: Runtime,
}

/// All the elements that match a CSS selector.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    page: &'a Page,
    selector: &'a str,
}

impl Page {
    pub(crate) fn launch(port: u16, program: &Path, arguments: &[&str]) -> Self {
        Self::connect(port, json!({ "webkitgtk:browserOptions": { "binary": program, "args": arguments } }))
    }

    pub(crate) fn connect(port: u16, capabilities: Value) -> Self {
        let runtime = Runtime::new().expect("a runtime starts");
        let capabilities = serde_json::from_value(capabilities).expect("capabilities are an object");
        let client = runtime.block_on(async {
            let mut builder = ClientBuilder::new(HttpConnector::new());
            let driver = format!("http://127.0.0.1:{port}");
            tokio::time::timeout(PATIENCE, builder.capabilities(capabilities).connect(&driver)).await
        });
        Self { client: client.expect("the app starts in time").expect("the driver starts the app"), runtime }
    }

    pub fn whole(&self) -> Part<'_> {
        self.part("body")
    }

    pub fn part<'a>(&'a self, selector: &'a str) -> Part<'a> {
        Part { page: self, selector }
    }

    pub fn visit(&self, url: &str) {
        self.attempt(self.client.goto(url)).expect("the page loads");
    }

    pub fn reload(&self) {
        self.attempt(self.client.refresh()).expect("the page reloads");
    }

    /// Runs the body of a JavaScript function. Null if it fails.
    pub fn evaluate(&self, script: &str, arguments: Vec<Value>) -> Value {
        self.attempt(self.client.execute(script, arguments)).unwrap_or_default()
    }

    /// Captures a scene: axe-core must find nothing in either theme, and `BELAY_SCREENSHOTS` gets a picture of each.
    #[track_caller]
    pub fn screenshot(&self, name: &str) {
        if self.evaluate("return 'axe' in window", vec![]) != true {
            self.evaluate(&std::fs::read_to_string(AXE).expect("the window's packages are installed"), vec![]);
        }
        let found = wait_for("axe-core to finish", || self.evaluate(ACCESS, vec![]).as_array().cloned());
        self.save_pictures(name);
        let found: Vec<&str> = found.iter().filter_map(Value::as_str).collect();
        assert!(found.is_empty(), "axe-core finds this in the scene {name}:\n{}", found.join("\n"));
    }

    pub(crate) fn save_pictures(&self, name: &str) {
        let Some(folder) = std::env::var_os(SCREENSHOTS).map(PathBuf::from) else { return };
        for theme in ["dark", "light"] {
            self.evaluate("document.documentElement.dataset.theme = arguments[0]", vec![theme.into()]);
            // For the picture's sake only: colours fade, and an approval's buttons wake late.
            std::thread::sleep(Duration::from_millis(600));
            // The driver takes its picture at the next paint, and a window at rest has none.
            self.evaluate("document.body.animate({ opacity: [0.999, 1] }, 1000)", vec![]);
            if let Some(png) = self.attempt(self.client.screenshot()) {
                let file = folder.join(format!("{}-{theme}.png", name.replace("::", "-")));
                std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(file, png)).expect("a writable folder");
            }
        }
    }

    fn attempt<T, E>(&self, command: impl Future<Output = Result<T, E>>) -> Option<T> {
        self.runtime.block_on(async { tokio::time::timeout(PATIENCE, command).await.ok()?.ok() })
    }
}

impl Part<'_> {
    /// The visible text, with each run of white space as one space.
    pub fn text(self) -> String {
        self.find("text", "").as_str().unwrap_or_default().to_owned()
    }

    #[track_caller]
    pub fn shows(self, text: &str) -> Self {
        wait_until(&format!("{} to show {text:?}", self.selector), || self.text().contains(text));
        self
    }

    #[track_caller]
    pub fn lacks(self, text: &str) -> Self {
        wait_until(&format!("{} to lose {text:?}", self.selector), || {
            self.find("text", "").as_str().is_some_and(|shown| !shown.contains(text))
        });
        self
    }

    /// Clicks the last control whose name is, or else starts with, `name`.
    #[track_caller]
    pub fn click(self, name: &str) -> Self {
        wait_for(&format!("a click on {name:?} in {}", self.selector), || {
            let control = self.control(name)?;
            self.page.evaluate(WATCH_CLICK, vec![json!(control)]);
            self.page.attempt(control.click())?;
            // It may have moved, or been disabled, between the driver's aim and its click.
            (self.page.evaluate("return wasClicked()", vec![]) != false).then_some(())
        });
        self
    }

    /// Types over what the field holds.
    #[track_caller]
    pub fn fill(self, name: &str, text: &str) -> Self {
        const SELECT_ALL: &str = "\u{e009}a";
        wait_until(&format!("the field {name:?} to take {text:?}"), || {
            // WebKit lets go of Control only at the end of a call.
            for keys in [SELECT_ALL, text] {
                self.control(name).and_then(|field| self.page.attempt(field.send_keys(keys)));
            }
            self.find("value", name) == text
        });
        self
    }

    #[track_caller]
    pub fn holds(self, name: &str, text: &str) -> Self {
        wait_until(&format!("the field {name:?} to hold {text:?}"), || self.find("value", name) == text);
        self
    }

    fn control(self, name: &str) -> Option<Element> {
        let found = self.find("control", name);
        let id = found.as_object()?.values().next()?.as_str()?;
        Some(Element::from_element_id(self.page.client.clone(), id.to_owned().into()))
    }

    fn find(self, finder: &str, name: &str) -> Value {
        self.page.evaluate(FINDERS, vec![finder.into(), self.selector.into(), name.into()])
    }
}
