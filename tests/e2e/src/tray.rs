//! A panel's tray, which reads the app's icon and menu over D-Bus as a real one does.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use zbus::blocking::{Connection, Proxy, connection};
use zbus::message::Header;
use zbus::zvariant::{OwnedValue, Value};

use crate::{wait_for, wait_until};

type MenuItem = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);
type Pixmaps = Vec<(i32, i32, Vec<u8>)>;

/// Dropping it is a panel that ends.
pub struct Tray {
    bus: Connection,
    item: Arc<Mutex<Option<String>>>,
}

impl Tray {
    pub fn start() -> Self {
        let item = Arc::default();
        let bus = connection::Builder::session()
            .and_then(|bus| bus.serve_at("/StatusNotifierWatcher", Watcher { item: Arc::clone(&item) }))
            .and_then(|bus| bus.name("org.kde.StatusNotifierWatcher")?.build());
        Self { bus: bus.expect("the session bus takes a tray"), item }
    }

    /// Waits for a menu entry, and returns the icon's pixels once its tooltip agrees with that entry.
    #[track_caller]
    pub fn wait_for_session(&self, title: &str, status: &str) -> Vec<u8> {
        self.entry(&format!("{title} — {status}"));
        wait_for("the icon to agree with the menu", || {
            let (_, mut icon, _, text): (String, Pixmaps, String, String) =
                self.icon()?.get_property("ToolTip").ok()?;
            text.ends_with(status).then_some(icon.pop()?.2)
        })
    }

    #[track_caller]
    pub fn click_icon(&self) {
        wait_for("the tray icon", || self.icon()?.call_method("Activate", &(0, 0)).ok());
    }

    #[track_caller]
    pub fn choose(&self, label: &str) {
        let event = (self.entry(label), "clicked", Value::from(0), 0_u32);
        // The app may be gone before it could answer Quit.
        self.menu().expect("the menu is there").call_noreply("Event", &event).expect("the click is sent");
    }

    #[track_caller]
    pub fn wait_for_icon(&self) {
        wait_until("the tray icon", || self.entries().is_some());
    }

    /// Those of submenus too. Empty if there is no icon.
    pub fn labels(&self) -> Vec<String> {
        self.entries().unwrap_or_default().into_iter().map(|(label, _)| label).collect()
    }

    #[track_caller]
    pub fn shows(&self, text: &str) {
        wait_for(&format!("the tray to show {text}"), || self.entries()?.into_iter().find(|it| it.0.contains(text)));
    }

    /// The first entry whose label starts so.
    #[track_caller]
    fn entry(&self, start: &str) -> i32 {
        wait_for(&format!("the tray entry {start}"), || {
            self.entries()?.into_iter().find_map(|(label, id)| label.starts_with(start).then_some(id))
        })
    }

    fn entries(&self) -> Option<Vec<(String, i32)>> {
        let (_, root): (u32, MenuItem) = self.menu()?.call("GetLayout", &(0, -1, vec!["label"])).ok()?;
        Some(flatten(root))
    }

    fn icon(&self) -> Option<Proxy<'static>> {
        self.proxy("/StatusNotifierItem", "org.kde.StatusNotifierItem")
    }

    fn menu(&self) -> Option<Proxy<'static>> {
        self.proxy("/MenuBar", "com.canonical.dbusmenu")
    }

    fn proxy(&self, path: &'static str, interface: &'static str) -> Option<Proxy<'static>> {
        let item = self.item.lock().clone()?;
        Proxy::new_owned(self.bus.clone(), item, path, interface).ok()
    }
}

fn flatten((id, mut properties, children): MenuItem) -> Vec<(String, i32)> {
    let own = properties.remove("label").and_then(|label| Some((label.try_into().ok()?, id)));
    own.into_iter().chain(children.into_iter().flat_map(MenuItem::try_from).flat_map(flatten)).collect()
}

struct Watcher {
    item: Arc<Mutex<Option<String>>>,
}

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, _service: &str, #[zbus(header)] header: Header<'_>) {
        *self.item.lock() = header.sender().map(ToString::to_string);
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}
