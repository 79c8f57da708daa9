//! The page's commands that only a desktop has; `ui/src/host/desktop.ts` describes them.

use serde::Serialize;
use tauri::{AppHandle, Manager, State, WebviewWindow};

use crate::logs::OrLog;
use crate::menu::{Bar, Entry};
use crate::notices::Attention;
use crate::preferences::{Change, Preferences, Saved};
use crate::{harness, pickers, platform, window};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DesktopSettings {
    preferences: Preferences,
    problem: Option<String>,
    has_tray: bool,
    has_safe_rendering: bool,
}

#[tauri::command(async)]
pub fn desktop_settings(saved: State<'_, Saved>) -> DesktopSettings {
    DesktopSettings {
        preferences: saved.get(),
        problem: saved.problem.clone(),
        has_tray: platform::has_tray(),
        has_safe_rendering: cfg!(target_os = "linux"),
    }
}

#[tauri::command]
pub fn prefer(window: WebviewWindow, saved: State<'_, Saved>, change: Change) -> Result<(), String> {
    let before = saved.get();
    let kept = saved.change(|preferences| preferences.apply(change));
    window::dress(&window, &before, &saved.get()).or_log("apply the theme and zoom");
    kept
}

#[tauri::command]
pub async fn choose_harness(window: WebviewWindow) -> Result<(), String> {
    let Some(path) = pickers::file(&window, "Choose the belay program").await else { return Ok(()) };
    harness::check(&path).await?;
    harness::switch(window.app_handle(), Some(path)).await
}

#[tauri::command]
pub async fn use_bundled_harness(app: AppHandle) -> Result<(), String> {
    harness::switch(&app, None).await
}

#[tauri::command]
pub fn set_menu(app: AppHandle, bar: State<'_, Bar>, entries: Vec<Entry>) {
    bar.list(&app, entries).or_log("fill the menu");
}

#[tauri::command]
pub fn showing(attention: State<'_, Attention>, session_id: Option<String>) {
    attention.show(session_id);
}
