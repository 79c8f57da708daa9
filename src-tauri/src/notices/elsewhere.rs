//! Notifications on macOS and Windows.

use notify_rust::{Notification, NotificationResponse};

use crate::live::Alert;

pub fn sound(alert: Alert) -> &'static str {
    let (macos, windows) = match alert {
        Alert::NeedsYou => ("Ping", "Reminder"),
        Alert::Finished => ("Glass", "Default"),
        Alert::Stopped | Alert::Failed => ("Basso", "IM"),
    };
    if cfg!(windows) { windows } else { macos }
}

/// Returns whether the user clicked it. The library cannot take one down on these systems.
pub async fn show(mut notice: Notification, app_id: &str, _pointless: impl Future) -> anyhow::Result<bool> {
    sign(&mut notice, app_id);
    let (send, clicked) = tokio::sync::oneshot::channel();
    // A plain thread, since it waits for as long as the notification is there.
    std::thread::spawn(move || {
        let mut clicked = false;
        let answer = |response: &NotificationResponse| clicked = response.is_default_action();
        let shown = notice.show().and_then(|shown| shown.wait_for_response(answer));
        send.send(shown.map(|()| clicked)).ok();
    });
    Ok(clicked.await??)
}

/// The installer registers this id with the app's shortcut.
#[cfg(windows)]
fn sign(notice: &mut Notification, app_id: &str) {
    notice.app_id(app_id);
}

#[cfg(target_os = "macos")]
fn sign(_: &mut Notification, app_id: &str) {
    // It can be set only once.
    notify_rust::set_application(app_id).ok();
}
