//! Quitting, which never stops a running turn unasked.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tauri::menu::{MenuItem, MenuItemKind};
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};

use crate::relay::Relay;
use crate::window;

pub const MENU_ITEM: &str = "quit";

static ASKING: AtomicBool = AtomicBool::new(false);

pub fn request(app: &AppHandle) {
    let busy = app.state::<Arc<Relay>>().sessions().borrow().busy_count();
    let question = match busy {
        0 => return app.exit(0),
        1 => "A session is still at work. Quitting stops it.".to_owned(),
        _ => format!("{busy} sessions are still at work. Quitting stops them."),
    };
    window::raise(app);
    if ASKING.swap(true, Ordering::SeqCst) {
        return;
    }
    let mut dialog = app
        .dialog()
        .message(format!("{question} What was done so far is saved, and can be restored."))
        .title("Quit Belay?")
        .kind(MessageDialogKind::Warning)
        .buttons(MessageDialogButtons::OkCancelCustom("Stop and quit".to_owned(), "Keep working".to_owned()));
    if let Some(window) = window::find(app) {
        dialog = dialog.parent(&window);
    }
    let app = app.clone();
    dialog.show(move |confirmed| {
        ASKING.store(false, Ordering::SeqCst);
        if confirmed {
            app.exit(0);
        }
    });
}

/// Only macOS has an app menu. Its stock Quit, the last item of the first menu, would end the app at once.
pub fn guard_app_menu(app: &AppHandle) -> tauri::Result<()> {
    if let Some(bar) = app.menu()
        && let Some(MenuItemKind::Submenu(menu)) = bar.items()?.first()
        && let Some(stock) = menu.items()?.last()
    {
        menu.remove(stock)?;
        menu.append(&MenuItem::with_id(app, MENU_ITEM, "Quit Belay", true, Some("CmdOrCtrl+Q"))?)?;
    }
    Ok(())
}
