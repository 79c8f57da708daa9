//! The built app, started under WebKit's driver.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU16, Ordering};

use crate::{Desktop, Page, Process, running, wait_for, wait_until};

static NEXT_PORT: AtomicU16 = AtomicU16::new(4445);

pub(crate) const PROGRAM: &str = "BELAY_DESKTOP";

/// The app that `BELAY_DESKTOP` names, such as an installed one, or else the one that was built with this test.
pub fn program() -> PathBuf {
    let test = std::env::current_exe().expect("the test knows its own path");
    let built = test.ancestors().nth(2).expect("tests are two levels down").join("belay-desktop");
    let program = std::env::var_os(PROGRAM).map_or(built, PathBuf::from);
    assert!(program.exists() && program.with_file_name("belay").exists(), "build the whole workspace first");
    program
}

pub struct App {
    page: Page,
    log: PathBuf,
    _driver: Process,
}

impl App {
    /// Starts the app in the home folder, and waits until its window is usable.
    #[track_caller]
    pub fn start(desktop: &Desktop, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        Self::start_copy(&program(), desktop, arguments, environment)
    }

    #[track_caller]
    pub fn start_copy(program: &Path, desktop: &Desktop, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        let usable = || desktop.log().matches("the window is usable").count();
        let earlier_starts = usable();
        // A driver serves one session only.
        let port = NEXT_PORT.fetch_add(1, Ordering::Relaxed);
        let mut driver = Command::new("WebKitWebDriver");
        driver.arg(format!("--port={port}")).current_dir(&desktop.home);
        let driver = Process::start(driver.env("TAURI_WEBVIEW_AUTOMATION", "true").envs(environment.iter().copied()));
        wait_for("the driver", || std::net::TcpStream::connect(("127.0.0.1", port)).ok());

        let log = desktop.data_folder().join("logs/belay.log");
        let app = Self { page: Page::launch(port, program, arguments), log, _driver: driver };
        wait_until("a usable window", || usable() > earlier_starts);
        app
    }

    #[track_caller]
    pub fn wait_for_exit(self) {
        let is_gone = |program| running(program).is_empty();
        wait_until("the app and its harness to end", || is_gone("belay-desktop") && is_gone("belay"));
    }
}

impl Deref for App {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

impl Drop for App {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- The log\n{}", std::fs::read_to_string(&self.log).unwrap_or_default());
            eprintln!("--- The page\n{}", self.page.whole().text());
            self.page.save_pictures(&format!("failed-{}", std::thread::current().name().unwrap_or_default()));
        }
    }
}
