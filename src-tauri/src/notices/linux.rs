//! Notifications on the session bus.

use notify_rust::{Hint, Notification};

use crate::live::Alert;

/// Names from the freedesktop sound theme.
pub fn sound(alert: Alert) -> &'static str {
    match alert {
        Alert::NeedsYou => "message-new-instant",
        Alert::Finished => "complete",
        Alert::Stopped | Alert::Failed => "dialog-warning",
    }
}

/// Returns whether the user clicked it. It is taken down once it is `pointless`.
pub async fn show(mut notice: Notification, _app_id: &str, pointless: impl Future) -> anyhow::Result<bool> {
    let abilities = tauri::async_runtime::spawn_blocking(notify_rust::get_capabilities).await??;
    if abilities.iter().any(|ability| ability == "body-markup") {
        notice.body = notice.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    }
    let silent = !notice.hints.iter().any(|hint| matches!(hint, Hint::SoundName(_)));
    notice.icon("belay-desktop").hint(Hint::DesktopEntry("Belay".to_owned())).hint(Hint::SuppressSound(silent));
    let shown = notice.action("default", "Open").show_async().await?;
    let mut clicked = false;
    tokio::select! {
        () = shown.wait_for_action_async(|response| clicked = response.is_default_action()) => {}
        () = async { drop(pointless.await) } => shown.close_async().await,
    }
    Ok(clicked)
}
