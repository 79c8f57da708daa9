//! What the user chose for the desktop app itself. The shell keeps it, since it is needed before any harness or page.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

const ZOOMS: [u16; 10] = [50, 67, 80, 90, 100, 110, 125, 150, 175, 200];

/// `Preferences` of `ui/src/host/desktop.ts`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Preferences {
    pub theme: Theme,
    /// In percent.
    zoom: u16,
    pub tray: bool,
    pub notifications: bool,
    pub sound: bool,
    pub safe_rendering: bool,
    /// The `belay` to run in place of the bundled one.
    pub harness: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Theme {
    System,
    Light,
    Dark,
}

/// What the page may change. It cannot name the harness: only the user can, in a dialog of the system's.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    Theme(Theme),
    Zoom(Zoom),
    Tray(bool),
    Notifications(bool),
    Sound(bool),
    SafeRendering(bool),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Zoom {
    In,
    Out,
    Reset,
}

impl Default for Preferences {
    fn default() -> Self {
        let (theme, harness) = (Theme::System, None);
        Self { theme, zoom: 100, tray: true, notifications: true, sound: false, safe_rendering: false, harness }
    }
}

impl Preferences {
    pub fn apply(&mut self, change: Change) {
        let now = self.zoom;
        match change {
            Change::Theme(theme) => self.theme = theme,
            Change::Zoom(Zoom::In) => self.zoom = ZOOMS.into_iter().find(|zoom| *zoom > now).unwrap_or(now),
            Change::Zoom(Zoom::Out) => self.zoom = ZOOMS.into_iter().rfind(|zoom| *zoom < now).unwrap_or(now),
            Change::Zoom(Zoom::Reset) => self.zoom = 100,
            Change::Tray(on) => self.tray = on,
            Change::Notifications(on) => self.notifications = on,
            Change::Sound(on) => self.sound = on,
            Change::SafeRendering(on) => self.safe_rendering = on,
        }
    }

    pub fn zoom_factor(&self) -> f64 {
        f64::from(self.zoom.clamp(ZOOMS[0], ZOOMS[ZOOMS.len() - 1])) / 100.0
    }
}

/// The preferences, and `desktop.json` in the data folder.
pub struct Saved {
    file: Option<PathBuf>,
    current: watch::Sender<Preferences>,
    /// Why the file could not be read. It is then left as it is, and changes last for this run.
    pub problem: Option<String>,
}

impl Saved {
    pub fn open(data_folder: Option<&Path>) -> Self {
        let file = data_folder.map(|folder| folder.join("desktop.json"));
        match file.as_deref().map(read).transpose() {
            Ok(found) => Self { file, current: watch::Sender::new(found.unwrap_or_default()), problem: None },
            Err(problem) => {
                tracing::warn!("{problem}");
                Self { file: None, current: watch::Sender::default(), problem: Some(problem) }
            }
        }
    }

    pub fn get(&self) -> Preferences {
        self.current.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<Preferences> {
        self.current.subscribe()
    }

    /// The change takes effect even if it cannot be saved.
    pub fn change(&self, change: impl FnOnce(&mut Preferences)) -> Result<(), String> {
        let mut saved = Ok(());
        self.current.send_if_modified(|preferences| {
            let before = preferences.clone();
            change(preferences);
            let changed = *preferences != before;
            if let Some(file) = self.file.as_ref().filter(|_| changed) {
                saved = write(file, preferences).map_err(|cause| format!("Cannot save {}: {cause}", file.display()));
            }
            changed
        });
        saved
    }
}

fn read(file: &Path) -> Result<Preferences, String> {
    let parse = |text: String| Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?);
    match std::fs::read_to_string(file).and_then(parse) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Preferences::default()),
        read => read.map_err(|cause| {
            format!("Cannot read {}: {cause}. Until it is mended or deleted, nothing here is saved.", file.display())
        }),
    }
}

fn write(file: &Path, preferences: &Preferences) -> io::Result<()> {
    let draft = file.with_extension("new");
    std::fs::write(&draft, serde_json::to_vec_pretty(preferences)?)?;
    std::fs::rename(draft, file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zoom_moves_in_steps_and_stops_at_each_end() {
        let mut preferences = Preferences::default();
        let mut press = |zoom: fn() -> Zoom, times| {
            (0..times).for_each(|_| preferences.apply(Change::Zoom(zoom())));
            preferences.zoom_factor()
        };
        assert_eq!([press(|| Zoom::In, 2), press(|| Zoom::In, 20), press(|| Zoom::Out, 20)], [1.25, 2.0, 0.5]);
        assert_eq!(press(|| Zoom::Reset, 1), 1.0);
    }

    #[test]
    fn a_file_saved_by_an_editor_is_read_and_a_broken_one_is_named_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (file, open) = (folder.path().join("desktop.json"), || Saved::open(Some(folder.path())));
        std::fs::write(&file, "\u{feff}{\r\n\"tray\": false\r\n}").unwrap();
        open().change(|preferences| preferences.sound = true).unwrap();
        assert_eq!(open().get(), Preferences { tray: false, sound: true, ..Preferences::default() });

        std::fs::write(&file, "{\"tray\": no}").unwrap();
        let saved = open();
        saved.change(|preferences| preferences.sound = true).unwrap();
        assert!(saved.get().sound && saved.problem.unwrap().contains("at line 1"));
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "{\"tray\": no}");
    }
}
