//! A desktop's notification server, which keeps what the app sends it over D-Bus.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use zbus::blocking::{Connection, connection};
use zbus::zvariant::OwnedValue;

use crate::{wait_for, wait_until};

const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

pub struct Notifications {
    bus: Connection,
    all: Arc<Mutex<Vec<Notification>>>,
}

#[derive(Clone, Debug)]
pub struct Notification {
    id: u32,
    pub summary: String,
    pub body: String,
    pub sound: Option<String>,
    withdrawn: bool,
}

impl Notifications {
    pub fn start() -> Self {
        let all = Arc::default();
        let bus = connection::Builder::session()
            .and_then(|bus| bus.serve_at(PATH, Server { all: Arc::clone(&all) })?.name(NAME)?.build());
        Self { bus: bus.expect("the session bus takes a notification server"), all }
    }

    #[track_caller]
    pub fn wait_for(&self, summary: &str) -> Notification {
        wait_for(summary, || self.all.lock().iter().rfind(|it| it.summary == summary).cloned())
    }

    pub fn click(&self, notification: &Notification) {
        let signal = (notification.id, "default");
        self.bus.emit_signal(None::<&str>, PATH, NAME, "ActionInvoked", &signal).expect("the click is sent");
    }

    #[track_caller]
    pub fn wait_until_withdrawn(&self, summary: &str) {
        wait_until(&format!("{summary} to be withdrawn"), || self.wait_for(summary).withdrawn);
    }

    pub fn summaries(&self) -> Vec<String> {
        self.all.lock().iter().map(|notification| notification.summary.clone()).collect()
    }
}

struct Server {
    all: Arc<Mutex<Vec<Notification>>>,
}

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Server {
    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions", "body", "body-markup", "sound"]
    }

    #[expect(clippy::too_many_arguments, reason = "the protocol's own")]
    fn notify(
        &self,
        _app: &str,
        _replaces: u32,
        _icon: &str,
        summary: String,
        body: String,
        _actions: Vec<String>,
        mut hints: HashMap<String, OwnedValue>,
        _timeout: i32,
    ) -> u32 {
        let mut all = self.all.lock();
        let id = all.last().map_or(1, |last| last.id + 1);
        let sound = hints.remove("sound-name").and_then(|name| name.try_into().ok());
        all.push(Notification { id, summary, body, sound, withdrawn: false });
        id
    }

    fn close_notification(&self, id: u32) {
        self.all.lock().iter_mut().filter(|it| it.id == id).for_each(|it| it.withdrawn = true);
    }
}
