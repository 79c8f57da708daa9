//! The tray icon: what the sessions are doing, and a way back to each.

use std::sync::Arc;

use belay_protocol::Status;
use tauri::image::Image;
use tauri::menu::{Menu, MenuBuilder, MenuEvent};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Manager, Wry, include_image};
use tokio::sync::watch;

use crate::live::LiveSessions;
use crate::logs::OrLog;
use crate::relay::{HostMessage, Relay};
use crate::{platform, quit, window};

const ID: &str = "belay";
const SHOW_ITEM: &str = "show";
const SESSION_ITEM: &str = "session:";
const TITLE_CHARS: usize = 48;

/// Keeps the icon true to `sessions`. A desktop with no tray is no error.
pub fn start(app: AppHandle, mut sessions: watch::Receiver<LiveSessions>) {
    tauri::async_runtime::spawn(async move {
        loop {
            let (handle, now) = (app.clone(), sessions.borrow_and_update().clone());
            app.run_on_main_thread(move || draw(&handle, &now).or_log("show the tray icon")).or_log("reach the tray");
            if sessions.changed().await.is_err() {
                return;
            }
        }
    });
}

/// Whether the user can see the icon now. May block.
pub fn is_shown(app: &AppHandle) -> bool {
    app.tray_by_id(ID).is_some() && platform::has_tray()
}

pub fn on_menu_event(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        quit::MENU_ITEM => quit::request(app),
        SHOW_ITEM => window::raise(app),
        item => {
            if let Some(session_id) = item.strip_prefix(SESSION_ITEM) {
                show(app, session_id);
            }
        }
    }
}

fn on_icon_event(tray: &TrayIcon, event: TrayIconEvent) {
    if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event {
        let app = tray.app_handle();
        let urgent = app.state::<Arc<Relay>>().sessions().borrow().most_urgent().cloned();
        match urgent {
            Some(session) => show(app, &session.id),
            None => window::raise(app),
        }
    }
}

fn show(app: &AppHandle, session_id: &str) {
    app.state::<Arc<Relay>>().post(HostMessage::Show { session_id });
    window::raise(app);
}

fn draw(app: &AppHandle, sessions: &LiveSessions) -> tauri::Result<()> {
    let status = sessions.most_urgent().map_or(Status::Idle, |session| session.status);
    let (icon, menu, tooltip) = (icon(status), menu(app, sessions)?, format!("Belay: {}", describe(status)));
    if let Some(tray) = app.tray_by_id(ID) {
        tray.set_icon_templated(Some(icon))?;
        tray.set_tooltip(Some(tooltip))?;
        return tray.set_menu(Some(menu));
    }
    let builder = TrayIconBuilder::with_id(ID).icon_templated(icon).tooltip(tooltip).menu(&menu);
    builder.show_menu_on_left_click(false).on_tray_icon_event(on_icon_event).build(app).map(drop)
}

fn menu(app: &AppHandle, sessions: &LiveSessions) -> tauri::Result<Menu<Wry>> {
    let mut menu = MenuBuilder::new(app).text(SHOW_ITEM, "Show Belay").separator();
    let mut titled = sessions.iter().filter_map(|session| Some((session, session.title.as_ref()?))).peekable();
    if titled.peek().is_some() {
        for (session, title) in titled {
            menu = menu.text(format!("{SESSION_ITEM}{}", session.id), label(title, session.status));
        }
        menu = menu.separator();
    }
    menu.text(quit::MENU_ITEM, "Quit Belay").build()
}

fn label(title: &str, status: Status) -> String {
    let mut short: String = title.chars().take(TITLE_CHARS).collect();
    if short.len() < title.len() {
        short.push('…');
    }
    // In a menu, a lone ampersand marks a shortcut and a tab starts an accelerator.
    format!("{} — {}", short.replace('&', "&&").replace(char::is_control, " "), describe(status))
}

fn describe(status: Status) -> &'static str {
    match status {
        Status::Idle => "idle",
        Status::Working => "working",
        Status::NeedsYou => "needs you",
        Status::Failed => "failed",
    }
}

fn icon(status: Status) -> Image<'static> {
    match status {
        Status::Idle | Status::Failed => include_image!("../icons/tray-idle.png"),
        Status::Working => include_image!("../icons/tray-working.png"),
        Status::NeedsYou => include_image!("../icons/tray-needs-you.png"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_stays_one_short_line_of_text() {
        assert_eq!(label("Q&A\tnow\n", Status::NeedsYou), "Q&&A now  — needs you");
        assert_eq!(label(&"é".repeat(60), Status::Idle), format!("{}… — idle", "é".repeat(TITLE_CHARS)));
    }
}
