//! The desktop shell: a window, a tray icon and the keychain around the harness, which runs as a sidecar.
//!
//! It never links the agent or reads the journal. All that it knows arrives over ACP.

#![windows_subsystem = "windows"]

mod commands;
mod desktop;
mod editor;
mod harness;
mod launch;
mod live;
mod logs;
mod menu;
mod notices;
mod pickers;
mod platform;
mod preferences;
mod quit;
mod relay;
mod rendering;
mod sidecar;
mod tray;
mod webkit;
mod window;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use tauri::{App, AppHandle, Manager, RunEvent};

use crate::harness::Program;
use crate::launch::{Launch, NoLaunch, USAGE};
use crate::preferences::Saved;
use crate::relay::Relay;
use crate::rendering::Rendering;
use crate::sidecar::Sidecar;

fn main() -> ExitCode {
    match Launch::parse(std::env::args_os().skip(1), &std::env::current_dir().unwrap_or_default()) {
        Ok(launch) => return run(launch),
        Err(NoLaunch::Help) => println!("{USAGE}"),
        Err(NoLaunch::Version) => println!("belay-desktop {}", env!("CARGO_PKG_VERSION")),
        Err(NoLaunch::Unknown(option)) => {
            eprintln!("belay-desktop has no option {option}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

fn run(launch: Launch) -> ExitCode {
    // With no usable data folder the window still opens, and shows why the harness cannot start.
    let data_folder = belay_credentials::create_data_folder().inspect_err(|error| eprintln!("{error}")).ok();
    let log_folder = logs::start(data_folder.as_deref());
    let preferences = Saved::open(data_folder.as_deref());
    let rendering =
        Rendering::choose(data_folder.as_deref(), launch.safe_rendering || preferences.get().safe_rendering);
    let relay = Arc::new(Relay::default());
    relay.open(&launch.paths);

    let app = tauri::Builder::default()
        .manage(relay)
        .manage(log_folder)
        .manage(preferences)
        .manage(rendering)
        .manage(notices::Attention::default())
        // First, so that a second launch hands over and exits before anything else starts.
        .plugin(tauri_plugin_single_instance::init(take_over_launch))
        .plugin(tauri_plugin_dialog::init())
        .plugin(window::memory(data_folder.as_deref()))
        .enable_macos_default_menu(false)
        .invoke_handler(commands::handler())
        .on_window_event(window::on_event)
        .on_menu_event(menu::on_event)
        .setup(move |app| Ok(start(app, data_folder)?))
        .build(tauri::generate_context!());
    match app {
        Ok(app) => {
            app.run(on_run_event);
            ExitCode::SUCCESS
        }
        Err(error) => {
            tracing::error!("cannot start: {error}");
            eprintln!("Belay cannot start: {error}");
            ExitCode::FAILURE
        }
    }
}

fn start(app: &App, data_folder: Option<PathBuf>) -> anyhow::Result<()> {
    tracing::info!("Belay {} starts", env!("CARGO_PKG_VERSION"));
    let relay = app.state::<Arc<Relay>>().inner().clone();
    let preferences = app.state::<Saved>().get();
    // The harness comes up while the webview does.
    app.manage(Sidecar::start(Program::new(preferences.harness.clone())?, relay));
    app.manage(menu::Bar::install(app.handle())?);
    rendering::watch_over(app.handle().clone(), || window::create(app.handle(), data_folder, &preferences))?;
    tray::start(app.handle().clone());
    notices::start(app.handle().clone());
    Ok(())
}

fn take_over_launch(app: &AppHandle, arguments: Vec<String>, cwd: String) {
    if let Ok(launch) = Launch::parse(arguments.into_iter().skip(1).map(Into::into), Path::new(&cwd)) {
        app.state::<Arc<Relay>>().open(&launch.paths);
    }
    window::raise(app);
}

fn on_run_event(app: &AppHandle, event: RunEvent) {
    match event {
        RunEvent::Exit => {
            if let Some(sidecar) = app.try_state::<Sidecar>() {
                tauri::async_runtime::block_on(sidecar.stop());
            }
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::raise(app),
        _ => {}
    }
}
