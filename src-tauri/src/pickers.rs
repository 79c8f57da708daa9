//! The system's own file dialogs. Each gives nothing if the user cancels.

use std::path::PathBuf;

use tauri::{WebviewWindow, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};

type Answer = Box<dyn FnOnce(Option<FilePath>) + Send>;

pub async fn folder(window: &WebviewWindow, title: &str) -> Option<PathBuf> {
    ask(window, title, FileDialogBuilder::pick_folder).await
}

pub async fn file(window: &WebviewWindow, title: &str) -> Option<PathBuf> {
    ask(window, title, FileDialogBuilder::pick_file).await
}

/// The dialog asks before it gives a file that exists.
pub async fn new_file(window: &WebviewWindow, name: &str) -> Option<PathBuf> {
    ask(window, "Save as", |picker, answer| picker.set_file_name(name).save_file(answer)).await
}

async fn ask(
    window: &WebviewWindow,
    title: &str,
    show: impl FnOnce(FileDialogBuilder<Wry>, Answer),
) -> Option<PathBuf> {
    let (send, picked) = tokio::sync::oneshot::channel();
    let mut picker = window.dialog().file().set_parent(window).set_title(title);
    // GTK would start in "Recent", where it takes no typed path. The other systems remember the last place.
    if let Some(home) = std::env::home_dir().filter(|_| cfg!(target_os = "linux")) {
        picker = picker.set_directory(home);
    }
    show(picker, Box::new(move |path| drop(send.send(path))));
    picked.await.ok()??.simplified().into_path().ok()
}
