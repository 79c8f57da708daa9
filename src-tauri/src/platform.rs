//! What the shell must do differently on each system.

use tauri::WebviewWindow;
use tokio::process::Command;

/// Whether anything on this desktop shows tray icons: making one succeeds even where nothing does.
#[cfg(target_os = "linux")]
pub fn has_tray() -> bool {
    use zbus::blocking::{Proxy, connection};

    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    let ask = || -> zbus::Result<bool> {
        let bus = connection::Builder::session()?.method_timeout(std::time::Duration::from_secs(2)).build()?;
        Proxy::new(&bus, WATCHER, "/StatusNotifierWatcher", WATCHER)?.get_property("IsStatusNotifierHostRegistered")
    };
    ask().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
pub fn has_tray() -> bool {
    true
}

/// WebKitGTK blinks the caret for ever, and draws the window again each time. With blinking switched off it spins a
/// timer instead, so the blink is made days long. Call it on the main thread.
#[cfg(target_os = "linux")]
pub fn steady_caret() {
    use gtk::prelude::GtkSettingsExt;

    const BLINK_MILLISECONDS: i32 = 1_000_000_000;
    if let Some(settings) = gtk::Settings::default() {
        settings.set_gtk_cursor_blink(true);
        settings.set_gtk_cursor_blink_time(BLINK_MILLISECONDS);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn steady_caret() {}

/// GTK gives a shortcut to the menu, whose command would reach the page after the keys that follow it: what is typed
/// right after Ctrl+F would miss the field. So the page goes first, and WebKit sends again a key that it did not use.
#[cfg(target_os = "linux")]
pub fn give_page_shortcuts_first(window: &WebviewWindow) -> tauri::Result<()> {
    use gtk::gdk::ModifierType;
    use gtk::glib::Propagation;
    use gtk::prelude::{GtkWindowExt, WidgetExt};

    window.gtk_window()?.connect_key_press_event(|window, key| {
        if !key.state().contains(ModifierType::CONTROL_MASK) {
            return Propagation::Proceed;
        }
        _ = window.propagate_key_event(key) || window.activate_key(key);
        Propagation::Stop
    });
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn give_page_shortcuts_first(_: &WebviewWindow) -> tauri::Result<()> {
    Ok(())
}

/// Windows would open a console for a console program that a windowed one starts.
#[cfg(windows)]
pub fn hide_console(command: &mut Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NO_WINDOW);
}

#[cfg(not(windows))]
pub fn hide_console(_: &mut Command) {}
