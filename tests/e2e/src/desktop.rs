//! A display with a window manager and a session bus, and what a user does there outside the page.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::isolation::SCREENSHOTS;
use crate::process::run;
use crate::{Process, program, wait_for, wait_until};

const CLIPBOARD: &str = include_str!("clipboard.py");
const DRAG_SOURCE: &str = include_str!("drag_source.py");
const SCREEN: &str = include_str!("screen.py");

/// Like the stock session bus, but it starts no service by itself: a desktop with no keychain has none.
const BUS_CONFIG: &str = r#"<busconfig>
  <type>session</type>
  <listen>unix:runtime=yes</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;

pub struct Desktop {
    pub home: PathBuf,
    services: Vec<Process>,
}

impl Desktop {
    pub(crate) fn start() -> Self {
        run("ip", &["link", "set", "lo", "up"]).expect("the namespace's loopback comes up");
        let mut desktop = Self { home: std::env::home_dir().expect("HOME is set"), services: Vec::new() };
        let config = desktop.home.with_file_name("bus.conf");
        std::fs::write(&config, BUS_CONFIG).expect("the temporary folder is writable");
        desktop.serve(Command::new("dbus-daemon").arg("--config-file").arg(config));
        // With no lock and no socket file, the display exists only in this network namespace.
        let display = ":77 -screen 0 1600x1000x24 -nolock -nolisten unix -noreset";
        desktop.serve(Command::new("Xvfb").args(display.split(' ')));
        wait_for("the display", || run("xdotool", &["getmouselocation"]));
        desktop.serve(&mut Command::new("openbox"));
        wait_for("the window manager", || run("xdotool", &["get_desktop"]));
        wait_until("the session bus", || zbus::blocking::Connection::session().is_ok());
        desktop
    }

    fn serve(&mut self, command: &mut Command) -> &mut Process {
        self.services.push_mut(Process::start(command.stderr(Stdio::null())))
    }

    /// Starts GNOME Keyring, unlocked.
    pub fn start_keychain(&mut self) {
        let mut daemon = Command::new("gnome-keyring-daemon");
        daemon.args(["--foreground", "--unlock", "--components=secrets"]).stdin(Stdio::piped());
        let input = self.serve(&mut daemon).0.stdin.take();
        input.expect("stdin is piped").write_all(b"password").expect("the keyring reads its password");
        run("gdbus", &["wait", "--session", "--timeout=60", "org.freedesktop.secrets"]).expect("the keyring starts");
    }

    /// This desktop has no prompt that could unlock it again.
    pub fn lock_keychain(&self) {
        let lock = "call --session --dest org.freedesktop.secrets --object-path /org/freedesktop/secrets \
            --method org.freedesktop.Secret.Service.Lock ['/org/freedesktop/secrets/collection/login']";
        run("gdbus", &lock.split(' ').collect::<Vec<_>>()).expect("the keyring locks");
    }

    /// Asks the keychain through a client that shares no code with Belay.
    pub fn saved_key(&self, account: &str) -> Option<String> {
        run("secret-tool", &["lookup", "service", "Belay", "username", account])
    }

    /// The files in the home folder that hold `text`, one a line.
    pub fn files_holding(&self, text: &str) -> String {
        // WebKit stores strings as UTF-16, so a zero byte may follow each letter.
        let pattern: String = text.chars().map(|letter| format!(r"\Q{letter}\E\x00?")).collect();
        let search = r#"LC_ALL=C grep -rlaP -- "$0" "$HOME"; [ $? -le 1 ]"#;
        run("sh", &["-c", search, &pattern]).expect("the home folder can be searched")
    }

    pub fn data_folder(&self) -> PathBuf {
        self.home.join(".local/share/belay")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.data_folder().join("logs/belay.log")).unwrap_or_default()
    }

    /// The id of the visible window with this title.
    pub fn window(&self, title: &str) -> Option<String> {
        let found =
            run("xdotool", &["search", "--onlyvisible", "--name", &format!("^{}$", title.replace('?', "[?]"))])?;
        found.lines().next().map(str::to_owned)
    }

    /// Presses keys, as `xdotool` spells them, in a window of the desktop.
    #[track_caller]
    pub fn press(&self, title: &str, keys: &[&str]) {
        wait_until(&format!("the window {title} to take the focus"), || {
            self.window(title).is_some_and(|id| {
                run("xdotool", &["windowactivate", &id]);
                run("xdotool", &["getactivewindow"]).is_some_and(|active| active.trim() == id)
            })
        });
        run("xdotool", &[&["key"], keys].concat()).expect("keys can be pressed");
    }

    #[track_caller]
    pub fn close_window(&self) {
        self.press("Belay", &["alt+F4"]);
    }

    #[track_caller]
    pub fn place_window(&self, x: u32, y: u32, width: u32, height: u32) {
        let id = wait_for("the window", || self.window("Belay"));
        let steps = format!("windowsize {id} {width} {height} windowmove {id} {x} {y}");
        run("xdotool", &steps.split(' ').collect::<Vec<_>>()).expect("the window moves");
    }

    /// The window's position and size, as `xdotool` words them.
    #[track_caller]
    pub fn window_place(&self) -> String {
        let id = wait_for("the window", || self.window("Belay"));
        run("xdotool", &["getwindowgeometry", &id]).expect("the window is there").replace(&id, "")
    }

    /// Saves the whole screen, with frames and menus, if `BELAY_SCREENSHOTS` names a folder.
    pub fn screenshot(&self, name: &str) {
        if let Ok(folder) = std::env::var(SCREENSHOTS) {
            run("python3", &["-c", SCREEN, &folder, name]).expect("the screen can be saved");
        }
    }

    /// The colour in the middle of the screen, such as `1a1917`.
    pub fn colour(&self) -> String {
        run("python3", &["-c", SCREEN]).expect("the screen can be read").trim().to_owned()
    }

    /// From now on WebKit's page process hangs unless it is started without acceleration, as with a bad driver.
    pub fn break_accelerated_drawing(&self) {
        const SCRIPT: &str = r#"set -e; real=$(ls /usr/lib*/*/webkit2gtk-4.1/WebKitWebProcess); cp "$real" ~/real
            echo '#!/bin/sh
            [ "$WEBKIT_DISABLE_COMPOSITING_MODE" ] || exec sleep 600; exec ~/real "$@"' >~/broken
            chmod +x ~/broken; mount --bind ~/broken "$real""#;
        run("sh", &["-c", SCRIPT]).expect("the test's own mount namespace takes a stand-in");
    }

    /// Types a path into the desktop's picker of folders or files.
    #[track_caller]
    pub fn pick_folder(&self, title: &str, path: &Path) {
        self.press(title, &["ctrl+l"]);
        run("xdotool", &["type", &path.to_string_lossy()]).expect("keys can be pressed");
        // The picker ignores Return until it has looked the path up.
        wait_until("the picker to close", || {
            self.window(title).is_none() || run("xdotool", &["key", "Return", "sleep", "0.5"]).is_none()
        });
    }

    /// Launches the app from `cwd` while it is running, and waits until that launch has handed over.
    #[track_caller]
    pub fn launch_again(&self, cwd: &Path, arguments: &[&str]) {
        let mut launch = Process::start(Command::new(program()).args(arguments).current_dir(cwd));
        assert!(wait_for("the second launch to end", || launch.0.try_wait().ok()?).success());
    }

    /// Has another program copy a picture, which can be pasted for as long as it runs.
    #[track_caller]
    pub fn copy_picture(&self) -> Process {
        self.copy(None)
    }

    #[track_caller]
    pub fn copy_text(&self, text: &str) -> Process {
        self.copy(Some(text))
    }

    #[track_caller]
    fn copy(&self, text: Option<&str>) -> Process {
        let copied = self.home.with_file_name("copied");
        let owner = Process::start(Command::new("python3").args(["-c", CLIPBOARD]).arg(&copied).args(text));
        wait_until("the copy to be made", || std::fs::remove_file(&copied).is_ok());
        owner
    }

    /// Drags `path` from another program, and lets go over the app once `is_noticed`.
    #[track_caller]
    pub fn drop_on_app(&self, path: &Path, mut is_noticed: impl FnMut() -> bool) -> Process {
        let source = Process::start(Command::new("python3").args(["-c", DRAG_SOURCE]).arg(path));
        let id = wait_for("the drag source", || self.window("Drag source"));
        let mouse = |steps: &str| run("xdotool", &steps.split(' ').collect::<Vec<_>>()).expect("the mouse moves");
        mouse(&format!("mousemove --window {id} 40 40 mousedown 1"));
        // A drag is a conversation that only goes on while the pointer moves.
        let mut places = ["mousemove 700 400", "mousemove 720 420"].into_iter().cycle();
        wait_until("the app to notice the drag", || places.next().map(mouse).is_some() && is_noticed());
        mouse("mouseup 1");
        source
    }
}
