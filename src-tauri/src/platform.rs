//! What the shell must do differently on each system.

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

/// Windows would open a console for a console program that a windowed one starts.
#[cfg(windows)]
pub fn hide_console(command: &mut Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NO_WINDOW);
}

#[cfg(not(windows))]
pub fn hide_console(_: &mut Command) {}
