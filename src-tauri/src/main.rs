//! The desktop shell: a window, a tray icon and the keychain around the harness, which runs as a sidecar.
//!
//! It never links the agent or reads the journal. All that it knows arrives over ACP.

#![windows_subsystem = "windows"]

mod commands;
mod editor;
mod launch;
mod live;
mod logs;
mod pickers;
mod platform;
mod quit;
mod relay;
mod sidecar;
mod tray;
mod window;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use tauri::{App, AppHandle, Manager, RunEvent};

use crate::launch::{Launch, NoLaunch, USAGE};
use crate::relay::Relay;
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
    let relay = Arc::new(Relay::default());
    relay.open(&launch.paths);

    let app = tauri::Builder::default()
        .manage(relay)
        .manage(log_folder)
        // First, so that a second launch hands over and exits before anything else starts.
        .plugin(tauri_plugin_single_instance::init(take_over_launch))
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(commands::handler())
        .on_window_event(window::on_event)
        .on_menu_event(tray::on_menu_event)
        .setup(move |app| Ok(start(app, data_folder, launch.tray)?))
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

fn start(app: &App, data_folder: Option<PathBuf>, with_tray: bool) -> anyhow::Result<()> {
    tracing::info!("Belay {} starts", env!("CARGO_PKG_VERSION"));
    let relay = app.state::<Arc<Relay>>().inner().clone();
    let harness = std::env::current_exe()?.with_file_name(format!("belay{}", std::env::consts::EXE_SUFFIX));
    // The harness comes up while the webview does.
    app.manage(Sidecar::start(harness, relay.clone()));
    window::create(app.handle(), data_folder)?;
    quit::guard_app_menu(app.handle())?;
    if with_tray {
        tray::start(app.handle().clone(), relay.sessions());
    }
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
