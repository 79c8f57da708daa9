//! Quitting and restarting, which never stop a running turn unasked.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};

use crate::relay::Relay;
use crate::window;

static ASKING: AtomicBool = AtomicBool::new(false);

pub enum Reason {
    Quit,
    Restart,
}

pub fn request(app: &AppHandle) {
    once_agreed(app, Reason::Quit, |app| app.exit(0));
}

/// Does `act` at once if no session is at work, and otherwise only if the user agrees.
pub fn once_agreed(app: &AppHandle, reason: Reason, act: impl FnOnce(&AppHandle) + Send + 'static) {
    let (title, doing, button) = match reason {
        Reason::Quit => ("Quit Belay?", "Quitting", "Stop and quit"),
        Reason::Restart => ("Restart?", "Restarting", "Stop and restart"),
    };
    let busy = app.state::<Arc<Relay>>().sessions().borrow().busy_count();
    let question = match busy {
        0 => return act(app),
        1 => format!("A session is still at work. {doing} stops it."),
        _ => format!("{busy} sessions are still at work. {doing} stops them."),
    };
    window::raise(app);
    if ASKING.swap(true, Ordering::SeqCst) {
        return;
    }
    let mut dialog = app
        .dialog()
        .message(format!("{question} What was done so far is saved, and can be restored."))
        .title(title)
        .kind(MessageDialogKind::Warning)
        .buttons(MessageDialogButtons::OkCancelCustom(button.to_owned(), "Keep working".to_owned()));
    if let Some(window) = window::find(app) {
        dialog = dialog.parent(&window);
    }
    let app = app.clone();
    dialog.show(move |confirmed| {
        ASKING.store(false, Ordering::SeqCst);
        if confirmed {
            act(&app);
        }
    });
}
