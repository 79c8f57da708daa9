//! Takes out of an environment what an AppImage put there for its own programs. The system's would break on it.

use std::env::{join_paths, split_paths};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::environment::Variables;

/// Set by the image's runtime. With `ARGV0`, zsh would start every program under the image's name.
const RUNTIME: &[&str] = &["APPDIR", "APPIMAGE", "APPIMAGE_GTK_THEME", "ARGV0", "OWD"];
/// Overwritten by the image's launcher, with values that do not name the image.
const FORCED: &[&str] = &["GDK_BACKEND", "GTK_THEME", "PYTHONDONTWRITEBYTECODE"];

/// Does nothing outside an AppImage.
pub(crate) fn leave(variables: &mut Variables) {
    let Some(image) = variables.get(OsStr::new("APPDIR")).map(PathBuf::from) else { return };
    // `APPDIR` alone may be the user's own name for anything. An unpacked image has no `APPIMAGE`.
    let is_image = variables.contains_key(OsStr::new("APPIMAGE")) || image.join("AppRun").exists();
    if !is_image || !image.is_absolute() || image.parent().is_none() {
        return;
    }
    variables.retain(|name, value| {
        if RUNTIME.iter().chain(FORCED).any(|known| name == known) {
            return false;
        }
        if !split_paths(value).any(|entry| entry.starts_with(&image)) {
            return true;
        }
        // A list that the user had not set ends in an empty entry, which would stand for the project's folder.
        let own = split_paths(value).filter(|entry| !entry.starts_with(&image) && entry != Path::new(""));
        *value = join_paths(own).unwrap_or_default();
        !value.is_empty()
    });
}
