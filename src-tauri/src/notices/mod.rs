//! Tells a user who is elsewhere that a session needs them or has ended, and leads them there.
//!
//! A notice names the session and its project, and nothing that was said or run: a locked screen may show it.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;

use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use notify_rust::{Notification, Timeout};
use tauri::{AppHandle, Manager, UserAttentionType};
use tokio::sync::watch;

use crate::live::{Alert, LiveSession};
use crate::logs::OrLog;
use crate::preferences::Saved;
use crate::relay::Relay;
use crate::window;

/// A turn that is followed at once by a queued one has not finished anything, and a user who is just leaving a session
/// has not seen it.
const SETTLE: Duration = Duration::from_millis(400);

/// Where the user is looking.
#[derive(Default)]
pub struct Attention(watch::Sender<Gaze>);

#[derive(Default)]
struct Gaze {
    window_has_focus: bool,
    session: Option<String>,
}

impl Attention {
    pub fn focus(&self, focused: bool) {
        self.0.send_modify(|gaze| gaze.window_has_focus = focused);
    }

    pub fn show(&self, session: Option<String>) {
        self.0.send_modify(|gaze| gaze.session = session);
    }
}

pub fn start(app: AppHandle) {
    let mut sessions = app.state::<Arc<Relay>>().sessions();
    tauri::async_runtime::spawn(async move {
        let mut told = 0;
        while sessions.changed().await.is_ok() {
            let since = told;
            for session in sessions.borrow_and_update().iter().filter(|session| session.moved > since) {
                told = told.max(session.moved);
                if let Some(alert) = session.alert {
                    tauri::async_runtime::spawn(tell(app.clone(), session.clone(), alert));
                }
            }
        }
    });
}

async fn tell(app: AppHandle, session: LiveSession, alert: Alert) {
    let mut pointless = pin!(becomes_pointless(&app, &session));
    let preferences = app.state::<Saved>().get();
    tokio::time::sleep(SETTLE).await;
    if !preferences.notifications || tokio::time::timeout(Duration::ZERO, &mut pointless).await.is_ok() {
        return;
    }
    let (word, timeout) = match alert {
        Alert::NeedsYou => ("Needs you", Timeout::Never),
        Alert::Finished => ("Finished", Timeout::Default),
        Alert::Stopped => ("Stopped early", Timeout::Default),
        Alert::Failed => ("Failed", Timeout::Default),
    };
    let project = Path::new(&session.folder).file_name().unwrap_or_default().to_string_lossy();
    let mut notice = Notification::new();
    notice.appname("Belay").summary(&format!("{word}: {}", session.name())).body(&project).timeout(timeout);
    if preferences.sound {
        notice.sound_name(system::sound(alert));
    }
    if let Some(window) =
        window::find(&app).filter(|window| alert == Alert::NeedsYou && window.is_focused().is_ok_and(|it| !it))
    {
        window.request_user_attention(Some(UserAttentionType::Informational)).or_log("mark the window");
    }
    match system::show(notice, &app.config().identifier, pointless).await {
        Ok(true) => window::show_session(&app, &session.id),
        unanswered => unanswered.or_log("show a notification"),
    }
}

/// Returns when the user looks at the session, or it has moved on.
async fn becomes_pointless(app: &AppHandle, session: &LiveSession) {
    let (mut sessions, mut gaze) = (app.state::<Arc<Relay>>().sessions(), app.state::<Attention>().0.subscribe());
    tokio::select! {
        _ = sessions.wait_for(|now| !now.iter().any(|it| it.id == session.id && it.moved == session.moved)) => {}
        _ = gaze.wait_for(|gaze| gaze.window_has_focus && gaze.session.as_ref() == Some(&session.id)) => {}
    }
}
