//! Gets a picture out of WebKitGTK, whose accelerated drawing stays blank or crashes with some drivers.
//!
//! A mark in the data folder stands from the window's creation to its first frame. A start that finds it draws without
//! acceleration, and so do later ones if that worked.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};

use crate::logs::OrLog;
use crate::preferences::Saved;
use crate::relay::Relay;
use crate::{webkit, window};

const FIRST_FRAME_DEADLINE: Duration = Duration::from_secs(20);
/// A busy or old computer gets longer: this many times what it took to make the empty window.
const SLOW_START_FACTOR: u32 = 10;
const NO_SHARED_BUFFERS: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
const NO_COMPOSITING: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";

pub struct Rendering {
    mark: Option<PathBuf>,
    /// The last start drew nothing.
    retrying: bool,
    safe: bool,
    began: Instant,
    drawn: AtomicBool,
}

impl Rendering {
    /// Call it before any thread is started.
    pub fn choose(data_folder: Option<&Path>, asked_for_safety: bool) -> Self {
        let mark = data_folder.filter(|_| cfg!(target_os = "linux")).map(|folder| folder.join("window-not-drawn"));
        let retrying = mark.as_deref().is_some_and(Path::exists);
        let safe = cfg!(target_os = "linux") && (asked_for_safety || retrying);
        // With NVIDIA's driver the page can run and still show nothing, which nobody but the user could notice.
        let nvidia = cfg!(target_os = "linux") && Path::new("/proc/driver/nvidia/version").exists();
        let wanted = [(NO_SHARED_BUFFERS, safe || nvidia || lacks_graphics_card()), (NO_COMPOSITING, safe)];
        webkit::configure(wanted.into_iter().filter_map(|(name, wanted)| wanted.then_some(name)));
        Self { mark, retrying, safe, began: Instant::now(), drawn: AtomicBool::new(false) }
    }

    fn leave_mark(&self) {
        self.mark.as_ref().map(|mark| std::fs::write(mark, "")).transpose().or_log("mark the window's start");
    }
}

/// Then the processor would imitate one, and draw the whole window again for each change, however small.
fn lacks_graphics_card() -> bool {
    let devices = || std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    cfg!(target_os = "linux") && !devices().any(|device| device.file_name().to_string_lossy().starts_with("render"))
}

/// Whether this system has a safer way to draw than the one in use.
pub fn can_be_safer() -> bool {
    cfg!(target_os = "linux") && std::env::var_os(NO_COMPOSITING).is_none()
}

/// Makes the window, and sees that it draws.
pub fn watch_over(app: AppHandle, make_window: impl FnOnce() -> tauri::Result<()>) -> tauri::Result<()> {
    let rendering = app.state::<Rendering>();
    if rendering.safe {
        tracing::info!("the window is drawn with safe rendering");
    }
    rendering.leave_mark();
    make_window()?;
    let patience = FIRST_FRAME_DEADLINE.max(rendering.began.elapsed() * SLOW_START_FACTOR);
    tauri::async_runtime::spawn(async move {
        let rendering = app.state::<Rendering>();
        loop {
            tokio::time::sleep(patience).await;
            if rendering.drawn.load(Ordering::SeqCst) {
                return;
            }
            // The page waits for the harness, and one that is out of sight draws no frame.
            let in_sight = window::find(&app).is_some_and(|window| window.is_focused().unwrap_or(false));
            if in_sight && app.state::<Arc<Relay>>().has_started() {
                return give_up(&app);
            }
        }
    });
    Ok(())
}

pub fn first_frame(app: &AppHandle) {
    let rendering = app.state::<Rendering>();
    if rendering.drawn.swap(true, Ordering::SeqCst) {
        return;
    }
    if rendering.retrying {
        app.state::<Saved>().change(|preferences| preferences.safe_rendering = true).or_log("keep safe rendering");
    }
    rendering.mark.as_ref().map(std::fs::remove_file).transpose().or_log("mark the first frame");
}

pub fn restart_safely(app: &AppHandle) {
    app.state::<Rendering>().leave_mark();
    app.request_restart();
}

fn give_up(app: &AppHandle) {
    // With no mark left, the next start would fail in the same way, for ever.
    if can_be_safer() && app.state::<Rendering>().mark.as_deref().is_some_and(Path::exists) {
        tracing::error!("the window has drawn nothing, so Belay starts again with safe rendering");
        return app.request_restart();
    }
    tracing::error!("the window has drawn nothing");
    let logs = app.state::<crate::logs::LogFolder>().0.clone();
    let logs = logs.map(|folder| format!(" The log is in {}.", folder.display())).unwrap_or_default();
    let message = format!("Belay's window has drawn nothing.{logs}\n\n`belay chat` runs the same agent in a terminal.");
    app.dialog().message(message).title("Belay cannot draw").kind(MessageDialogKind::Error).show(drop);
}
