//! All that the page can ask of the shell; `ui/src/host/tauri.ts` is the other end. No key is ever returned.

use std::path::PathBuf;
use std::sync::Arc;

use belay_credentials::KeychainError;
use serde_json::Value;
use tauri::ipc::{Invoke, Response};
use tauri::{AppHandle, Manager, State, WebviewWindow};
use url::Url;

use crate::logs::{LogFolder, OrLog};
use crate::preferences::Saved;
use crate::relay::{Detached, Relay};
use crate::{desktop, editor, harness, pickers, rendering};

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        attach,
        receive,
        request,
        notify,
        answer,
        pick_folder,
        save_text,
        save_key,
        hold_key,
        forget_key,
        open_link,
        open_file,
        open_logs,
        restart_harness,
        ready,
        desktop::desktop_settings,
        desktop::prefer,
        desktop::choose_harness,
        desktop::use_bundled_harness,
        desktop::set_menu,
        desktop::showing,
    ]
}

type Shared<'a> = State<'a, Arc<Relay>>;

#[tauri::command]
async fn attach(relay: Shared<'_>, page: String) -> Result<Response, Detached> {
    relay.attach(&page);
    receive(relay, page).await
}

#[tauri::command]
async fn receive(relay: Shared<'_>, page: String) -> Result<Response, Detached> {
    relay.receive(&page).await.map(Response::new)
}

#[tauri::command]
fn request(relay: Shared<'_>, ticket: String, method: &str, params: Value) {
    relay.request(ticket, method, params);
}

#[tauri::command]
fn notify(relay: Shared<'_>, method: &str, params: Value) {
    relay.notify(method, params);
}

#[tauri::command]
fn answer(relay: Shared<'_>, approval_id: &str, result: Value) {
    relay.answer(approval_id, result);
}

#[tauri::command]
async fn pick_folder(window: WebviewWindow, title: &str) -> Result<Option<PathBuf>, ()> {
    Ok(pickers::folder(&window, title).await)
}

/// The user names the file, so the page cannot write where it likes.
#[tauri::command]
async fn save_text(window: WebviewWindow, name: &str, text: &str) -> Result<bool, String> {
    let Some(path) = pickers::new_file(&window, name).await else { return Ok(false) };
    tokio::fs::write(&path, text).await.map_err(|cause| format!("Cannot save {}: {cause}", path.display()))?;
    Ok(true)
}

#[tauri::command]
async fn save_key(account: String, key: String) -> Result<(), String> {
    belay_credentials::set(&account, &key).await.map_err(report)
}

#[tauri::command]
fn hold_key(account: &str, key: &str) {
    belay_credentials::hold(account, key);
}

#[tauri::command]
async fn forget_key(account: String) -> Result<(), String> {
    belay_credentials::delete(&account).await.map_err(report)
}

fn report(problem: KeychainError) -> String {
    tracing::warn!("{problem}");
    problem.to_string()
}

#[tauri::command(async)]
fn open_link(url: &str) {
    match safe_link(url) {
        // The error would quote the link, which is part of a message.
        Some(url) => editor::hand_over(url.as_str().as_ref()).map_err(|error| error.kind()).or_log("open a link"),
        None => tracing::warn!("refused a link that is not http, https or mailto"),
    }
}

/// Links come from models and tools, and another scheme could start a program.
fn safe_link(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

#[tauri::command]
async fn open_file(path: PathBuf, line: Option<u32>) -> Result<(), String> {
    let open = move || editor::open(&path, line).map_err(|cause| format!("Cannot open {}: {cause}", path.display()));
    tauri::async_runtime::spawn_blocking(open).await.map_err(|error| error.to_string())?
}

#[tauri::command(async)]
fn open_logs(folder: State<'_, LogFolder>) {
    if let Some(folder) = &folder.0 {
        editor::hand_over(folder.as_os_str()).or_log("open the log folder");
    }
}

#[tauri::command]
async fn restart_harness(app: AppHandle) {
    harness::switch(&app, app.state::<Saved>().get().harness).await.or_log("restart the harness");
}

/// The start-up benchmark reads this line's time.
#[tauri::command]
fn ready(app: AppHandle) {
    rendering::first_frame(&app);
    tracing::info!("the window is usable");
}

#[cfg(test)]
mod tests {
    use super::safe_link;

    #[test]
    fn only_web_and_mail_links_open() {
        for link in ["https://example.com/a?b=c&d", "HTTP://example.com", "mailto:a@example.com"] {
            assert!(safe_link(link).is_some(), "{link}");
        }
        for link in ["file:///bin/sh", "javascript:alert(1)", "ms-msdt:/id", "/bin/sh", "C:\\a.exe", "--help", ""] {
            assert_eq!(safe_link(link), None, "{link}");
        }
    }
}
