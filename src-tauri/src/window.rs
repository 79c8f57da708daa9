//! The one window. It shows only the app's own page, and is hidden only while a tray offers a way back.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tauri::plugin::TauriPlugin;
use tauri::utils::config::BackgroundThrottlingPolicy;
use tauri::webview::{NewWindowResponse, PermissionResponse};
use tauri::window::Color;
use tauri::{
    AppHandle, DragDropEvent, LogicalSize, Manager, Theme, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Window,
    WindowEvent, Wry,
};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};
use url::Url;

use crate::logs::OrLog;
use crate::notices::Attention;
use crate::preferences::{self, Preferences};
use crate::relay::{Dragged, HostMessage, Relay};
use crate::{platform, quit, tray};

const LABEL: &str = "main";
/// The page's own backgrounds, shown until it has drawn.
const LIGHT: Color = Color(0xff, 0xff, 0xff, 0xff);
const DARK: Color = Color(0x1a, 0x19, 0x17, 0xff);
const TRAY_CHECK: Duration = Duration::from_secs(3);
const REMEMBERED: StateFlags = StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);

/// Puts the window back where it was, if that is still on a screen.
pub fn memory(data_folder: Option<&Path>) -> TauriPlugin<Wry> {
    let file = data_folder.unwrap_or(Path::new("")).join("window.json");
    tauri_plugin_window_state::Builder::new().with_state_flags(REMEMBERED).with_filename(file.to_string_lossy()).build()
}

pub fn create(app: &AppHandle, data_folder: Option<PathBuf>, preferences: &Preferences) -> tauri::Result<()> {
    platform::steady_caret();
    let mut builder = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Belay")
        .inner_size(1400.0, 860.0)
        .min_inner_size(700.0, 500.0)
        .prevent_overflow_with_margin(LogicalSize::new(32.0, 48.0))
        .center()
        .visible(false)
        .theme(theme(preferences))
        .background_throttling(BackgroundThrottlingPolicy::Disabled)
        .general_autofill_enabled(false)
        .on_navigation(is_own_page)
        .on_download(|_, _| false)
        .on_permission_request(|_, _| PermissionResponse::Deny)
        .on_new_window(|_, _| NewWindowResponse::Deny);
    if let Some(data_folder) = data_folder {
        // The page stores drafts, which are as private as the journal.
        builder = builder.data_directory(data_folder.join("webview"));
    }
    let window = builder.build()?;
    platform::give_page_shortcuts_first(&window)?;
    paint(&window, window.theme()?)?;
    window.set_zoom(preferences.zoom_factor())?;
    window.show()
}

/// The frame, the menu and what shows before the page has drawn all follow the page's theme.
pub fn dress(window: &WebviewWindow, before: &Preferences, now: &Preferences) -> tauri::Result<()> {
    if now.theme != before.theme {
        window.set_theme(theme(now))?;
        paint(window, window.theme()?)?;
    }
    window.set_zoom(now.zoom_factor())
}

fn theme(preferences: &Preferences) -> Option<Theme> {
    match preferences.theme {
        preferences::Theme::System => None,
        preferences::Theme::Light => Some(Theme::Light),
        preferences::Theme::Dark => Some(Theme::Dark),
    }
}

fn paint(window: &WebviewWindow, theme: Theme) -> tauri::Result<()> {
    let colour = Some(if theme == Theme::Dark { DARK } else { LIGHT });
    // GTK's menu bar shows the window's background, under text in the desktop's own colour.
    if cfg!(target_os = "linux") {
        window.as_ref().set_background_color(colour)
    } else {
        window.set_background_color(colour)
    }
}

pub fn find(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

pub fn raise(app: &AppHandle) {
    if let Some(window) = find(app) {
        window.show().and_then(|()| window.unminimize()).and_then(|()| window.set_focus()).or_log("raise the window");
    }
}

pub fn show_session(app: &AppHandle, session_id: &str) {
    app.state::<Arc<Relay>>().post(HostMessage::Show { session_id });
    raise(app);
}

pub fn toggle_full_screen(app: &AppHandle) -> tauri::Result<()> {
    find(app).map_or(Ok(()), |window| window.set_fullscreen(!window.is_fullscreen()?))
}

pub fn on_event(window: &Window, event: &WindowEvent) {
    let relay = window.state::<Arc<Relay>>();
    match event {
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            let window = window.clone();
            // Asking the desktop about its tray can take a while.
            std::thread::spawn(move || close(&window));
        }
        WindowEvent::Focused(focused) => {
            window.state::<Attention>().focus(*focused);
            if *focused {
                window.request_user_attention(None).or_log("unmark the window");
            } else {
                // Logging out can end the app with no chance to save.
                window.app_handle().save_window_state(REMEMBERED).or_log("remember the window's place");
            }
        }
        WindowEvent::ThemeChanged(theme) => {
            find(window.app_handle()).map(|window| paint(&window, *theme)).transpose().or_log("follow the theme");
        }
        // Dragged text has no paths.
        WindowEvent::DragDrop(DragDropEvent::Enter { paths, .. }) => {
            let what = if paths.iter().all(|path| path.is_file()) { Dragged::Files } else { Dragged::Folder };
            relay.post(HostMessage::Dragging { what: (!paths.is_empty()).then_some(what) });
        }
        WindowEvent::DragDrop(DragDropEvent::Leave) => relay.post(HostMessage::Dragging { what: None }),
        WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) => {
            relay.post(HostMessage::Dragging { what: None });
            let (files, folders): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| path.is_file());
            if !files.is_empty() {
                relay.post(HostMessage::Dropped { files: files.iter().map(|path| path.to_string_lossy()).collect() });
            }
            relay.open(&folders);
        }
        _ => {}
    }
}

fn close(window: &Window) {
    let app = window.app_handle();
    if !tray::is_shown(app) {
        return quit::request(app);
    }
    window.hide().or_log("hide the window");
    // The panel that shows the tray can end while the window is hidden.
    loop {
        std::thread::sleep(TRAY_CHECK);
        if window.is_visible().unwrap_or(true) {
            return;
        }
        if !tray::is_shown(app) {
            return raise(app);
        }
    }
}

fn is_own_page(url: &Url) -> bool {
    let origin = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == origin && url.port().is_none()
}
