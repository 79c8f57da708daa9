//! The tray icon: what the sessions are doing, a way back to each, and a way to stop it.

use std::cmp::Reverse;
use std::sync::Arc;

use belay_protocol::Status;
use serde_json::json;
use tauri::image::Image;
use tauri::menu::{Menu, MenuBuilder, SubmenuBuilder};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Manager, Wry, include_image};

use crate::live::{LiveSession, LiveSessions};
use crate::logs::OrLog;
use crate::menu::{self, Action};
use crate::preferences::Saved;
use crate::relay::Relay;
use crate::{platform, window};

const ID: &str = "belay";
/// Every session that was looked at stays live, so those at rest are listed only while they are recent.
const RESTING_LISTED: usize = 8;

/// All that the tray shows. Drawing it again closes an open menu on some systems, so that waits for a difference.
#[derive(Clone, PartialEq)]
struct Picture {
    status: Status,
    entries: Vec<Entry>,
}

#[derive(Clone, PartialEq)]
struct Entry {
    session: String,
    name: String,
    state: String,
    busy: bool,
}

/// Keeps the icon true to the sessions, while the user wants one. A desktop with no tray is no error.
pub fn start(app: AppHandle) {
    let (mut sessions, mut preferences) = (app.state::<Arc<Relay>>().sessions(), app.state::<Saved>().watch());
    tauri::async_runtime::spawn(async move {
        let mut drawn = None;
        loop {
            let wanted = preferences.borrow_and_update().tray;
            let picture = wanted.then(|| Picture::of(&sessions.borrow_and_update()));
            if picture != drawn {
                drawn.clone_from(&picture);
                let handle = app.clone();
                let redraw = move || match picture {
                    Some(picture) => draw(&handle, &picture).or_log("show the tray icon"),
                    None => drop(handle.remove_tray_by_id(ID)),
                };
                app.run_on_main_thread(redraw).or_log("reach the tray");
            }
            tokio::select! {
                Ok(()) = sessions.changed() => {}
                Ok(()) = preferences.changed() => {}
                else => return,
            }
        }
    });
}

/// Whether the user can see the icon now. May block.
pub fn is_shown(app: &AppHandle) -> bool {
    app.tray_by_id(ID).is_some() && platform::has_tray()
}

pub fn stop_session(app: &AppHandle, session: &str) {
    app.state::<Arc<Relay>>().notify("session/cancel", json!({ "sessionId": session }));
}

fn on_icon_event(tray: &TrayIcon, event: TrayIconEvent) {
    if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event {
        let app = tray.app_handle();
        let urgent = app.state::<Arc<Relay>>().sessions().borrow().most_urgent().cloned();
        match urgent {
            Some(session) => window::show_session(app, &session.id),
            None => window::raise(app),
        }
    }
}

impl Picture {
    fn of(sessions: &LiveSessions) -> Self {
        let mut resting: Vec<_> = sessions.iter().filter(|it| !it.is_busy() && it.title.is_some()).collect();
        resting.reverse();
        resting.sort_by_key(|session| Reverse(session.moved));
        resting.truncate(RESTING_LISTED);
        let entries = sessions.iter().filter(|session| session.is_busy()).chain(resting).map(Entry::of).collect();
        Self { status: sessions.most_urgent().map_or(Status::Idle, |session| session.status), entries }
    }
}

impl Entry {
    fn of(session: &LiveSession) -> Self {
        let progress = session.progress.map(|(done, total)| format!(", {done} of {total}")).unwrap_or_default();
        let context = session.context_percent.map(|percent| format!(" · {percent}% of context")).unwrap_or_default();
        Self {
            session: session.id.clone(),
            name: menu::literal(&session.name()),
            state: format!("{}{progress}{context}", describe(session.status)),
            busy: session.is_busy(),
        }
    }
}

fn draw(app: &AppHandle, Picture { status, entries }: &Picture) -> tauri::Result<()> {
    let (icon, menu, tooltip) = (icon(*status), menu(app, entries)?, format!("Belay: {}", describe(*status)));
    if let Some(tray) = app.tray_by_id(ID) {
        tray.set_icon_templated(Some(icon))?;
        tray.set_tooltip(Some(tooltip))?;
        return tray.set_menu(Some(menu));
    }
    let builder = TrayIconBuilder::with_id(ID).icon_templated(icon).tooltip(tooltip).menu(&menu);
    builder.show_menu_on_left_click(false).on_tray_icon_event(on_icon_event).build(app).map(drop)
}

fn menu(app: &AppHandle, entries: &[Entry]) -> tauri::Result<Menu<Wry>> {
    let mut menu = MenuBuilder::new(app).text(Action::Raise, "Show Belay").separator();
    let mut stop = SubmenuBuilder::new(app, "Stop");
    for Entry { session, name, state, busy } in entries {
        menu = menu.text(Action::Show(session.clone()), format!("{name} — {state}"));
        if *busy {
            stop = stop.text(Action::Stop(session.clone()), format!("Stop “{name}”"));
        }
    }
    if entries.iter().any(|entry| entry.busy) {
        menu = menu.item(&stop.build()?);
    }
    if !entries.is_empty() {
        menu = menu.separator();
    }
    menu.text(Action::Quit, "Quit Belay").build()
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
    use crate::live::tests::{after, status};

    fn labels(sessions: &LiveSessions) -> Vec<String> {
        Picture::of(sessions).entries.iter().map(|entry| format!("{} — {}", entry.name, entry.state)).collect()
    }

    #[test]
    fn an_entry_is_one_short_line_with_state_progress_and_context() {
        let sessions = after([
            ("a", json!({ "sessionUpdate": "usage_update", "used": 367, "size": 1000 })),
            ("a", status("working", "Q&A\tnow")),
            ("a", json!({ "kind": "progress", "done": 4, "total": 9 })),
            ("b", status("idle", "Old name")),
            ("b", json!({ "sessionUpdate": "session_info_update", "title": "é".repeat(60) })),
        ]);
        let long = format!("{}… — idle", "é".repeat(48));
        assert_eq!(labels(&sessions), ["Q&&A now — working, 4 of 9 · 37% of context", &long]);
    }

    #[test]
    fn every_busy_session_is_listed_and_the_latest_of_the_rest() {
        let opened = |n: usize| (n.to_string(), status(if n < 10 { "working" } else { "idle" }, &n.to_string()));
        let labels = labels(&after((0..100).map(opened)));
        assert_eq!((labels.len(), &*labels[9], &*labels[10]), (10 + RESTING_LISTED, "9 — working", "99 — idle"));
    }
}
