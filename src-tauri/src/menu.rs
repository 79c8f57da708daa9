//! The application menu. The system's own items are here; the rest are the page's commands, which it lists itself.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::menu::{
    AboutMetadata, HELP_SUBMENU_ID, Menu, MenuEvent, MenuId, MenuItem, Submenu, SubmenuBuilder, WINDOW_SUBMENU_ID,
};
use tauri::{AppHandle, Manager, Wry};

use crate::logs::OrLog;
use crate::relay::{HostMessage, Relay};
use crate::{quit, rendering, tray, window};

const ON_MAC: bool = cfg!(target_os = "macos");

/// What an item does, in this menu or the tray's. It is the item's id.
#[derive(Serialize, Deserialize)]
pub enum Action {
    Command(String),
    Show(String),
    Stop(String),
    Raise,
    Reload,
    FullScreen,
    RenderSafely,
    Quit,
}

impl From<Action> for MenuId {
    fn from(action: Action) -> Self {
        Self(serde_json::to_string(&action).expect("an action is plain data"))
    }
}

pub fn on_event(app: &AppHandle, event: MenuEvent) {
    let Ok(action) = serde_json::from_str(event.id().as_ref()) else { return };
    match action {
        Action::Command(id) => {
            app.state::<Arc<Relay>>().post(HostMessage::Command { id: &id });
            // On macOS the menu is there while the window is hidden.
            if ON_MAC {
                window::raise(app);
            }
        }
        Action::Show(session) => window::show_session(app, &session),
        Action::Stop(session) => tray::stop_session(app, &session),
        Action::Raise => window::raise(app),
        Action::Reload => window::find(app).map(|window| window.reload()).transpose().or_log("reload the page"),
        Action::FullScreen => window::toggle_full_screen(app).or_log("fill the screen"),
        Action::RenderSafely => quit::once_agreed(app, quit::Reason::Restart, rendering::restart_safely),
        Action::Quit => quit::request(app),
    }
}

/// In a menu, a lone ampersand marks a shortcut.
pub fn literal(text: &str) -> String {
    text.replace('&', "&&")
}

/// `MenuEntry` of `ui/src/host/desktop.ts`.
#[derive(Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    command: Command,
    enabled: bool,
}

#[derive(PartialEq, Deserialize)]
struct Command {
    id: String,
    name: String,
    menu: Place,
    shortcut: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum Place {
    File,
    Edit,
    View,
    Session,
    Help,
}

/// It is whole before the window is shown, so the page is never moved by a bar that comes late.
pub struct Bar {
    /// The menu named after the app, which only macOS has.
    own: Option<Submenu<Wry>>,
    /// In the order of [`Place`].
    places: [Submenu<Wry>; 5],
    listed: Mutex<Vec<(Command, MenuItem<Wry>)>>,
}

impl Bar {
    pub fn install(app: &AppHandle) -> tauri::Result<Self> {
        let item = |action: Action, name: &str, keys: Option<&str>| MenuItem::with_id(app, action, name, true, keys);
        let titled = |title: &str| SubmenuBuilder::new(app, title);
        let quit = item(Action::Quit, "Quit Belay", Some("CmdOrCtrl+Q"))?;
        let about = Some(AboutMetadata {
            name: Some("Belay".to_owned()),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            icon: app.default_window_icon().cloned(),
            ..AboutMetadata::default()
        });

        let mut file = titled("&File").separator();
        let edit = titled("&Edit").undo().redo().separator().cut().copy().paste().select_all().separator();
        let mut view = titled("&View").separator().item(&item(Action::Reload, "Reload", None)?);
        let mut help = SubmenuBuilder::with_id(app, HELP_SUBMENU_ID, "&Help");
        let mut own = None;
        if ON_MAC {
            let first = titled("Belay").about(about).separator().separator().services().separator();
            own = Some(first.hide().hide_others().show_all().separator().item(&quit).build()?);
            (file, view) = (file.close_window(), view.fullscreen());
        } else {
            (file, view) = (file.item(&quit), view.item(&item(Action::FullScreen, "Full screen", Some("F11"))?));
            if rendering::can_be_safer() {
                help = help.item(&item(Action::RenderSafely, "Restart with safe rendering", None)?);
            }
            help = help.separator().about_with_text("About Belay", about);
        }
        let places = [file.build()?, edit.build()?, view.build()?, titled("&Session").build()?, help.build()?];

        let bar = Menu::new(app)?;
        own.iter().chain(&places).try_for_each(|menu| bar.append(menu))?;
        if ON_MAC {
            let windows = SubmenuBuilder::with_id(app, WINDOW_SUBMENU_ID, "Window").minimize().maximize().build()?;
            bar.insert(&windows, places.len())?;
        }
        app.set_menu(bar)?;
        Ok(Self { own, places, listed: Mutex::default() })
    }

    /// Shows the page's commands. While they are the same ones, an open menu is not disturbed.
    pub fn list(&self, app: &AppHandle, entries: Vec<Entry>) -> tauri::Result<()> {
        let mut listed = self.listed.lock();
        if listed.iter().map(|(command, _)| command).eq(entries.iter().map(|entry| &entry.command)) {
            return listed.iter().zip(entries).try_for_each(|((_, item), entry)| item.set_enabled(entry.enabled));
        }
        for (command, item) in listed.drain(..) {
            self.home(&command).0.remove(&item)?;
        }
        for Entry { command, enabled } in entries {
            let action = Action::Command(command.id.clone());
            let item = MenuItem::with_id(app, action, literal(&command.name), enabled, command.shortcut.as_ref())?;
            let (menu, first) = self.home(&command);
            let earlier = listed.iter().filter(|(other, _)| self.home(other).0.id() == menu.id()).count();
            menu.insert(&item, first + earlier)?;
            listed.push((command, item));
        }
        Ok(())
    }

    /// A command's menu, and how many of the system's items come before the commands there.
    fn home(&self, command: &Command) -> (&Submenu<Wry>, usize) {
        match (&self.own, command.menu) {
            (Some(own), _) if command.id == "settings" => (own, 2),
            (_, place) => (&self.places[place as usize], if place == Place::Edit { 8 } else { 0 }),
        }
    }
}
