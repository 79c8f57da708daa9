//! `list_directory`: the names in one folder, git-ignored and secret ones too, but none that the filter hides.

use std::fs::{self, DirEntry};
use std::path::Path;

use belay_permissions::{Seen, resolve, slashed};

use super::{Filter, Output, fitting};
use crate::target::Target;
use crate::{Result, counted, fail};

const ENTRIES: usize = 500;

pub(super) fn list(target: &Target, filter: &Filter<'_>) -> Result<Output> {
    if !target.metadata()?.is_dir() {
        return fail(format!("{} is not a folder. Use read_file.", target.shown));
    }
    let entries = fs::read_dir(&target.resolved).and_then(Iterator::collect);
    let entries: Vec<DirEntry> = entries.map_err(|error| target.error(&error))?;
    let shows = |path: &Path, is_dir| filter(path, Seen { start: &target.resolved, is_dir, listed: true });
    let is_shown = |entry: &&DirEntry| match entry.file_type() {
        // A link's row names its target.
        Ok(kind) if kind.is_symlink() => {
            shows(&entry.path(), false) && resolve(&entry.path()).map_or(true, |end| shows(&end, end.is_dir()))
        }
        kind => shows(&entry.path(), kind.is_ok_and(|kind| kind.is_dir())),
    };
    let mut rows: Vec<String> = entries.iter().filter(is_shown).map(row).collect();
    // Folders come first, so that the cap hides none of the project's shape.
    rows.sort_unstable_by(|a, b| (!a.ends_with('/'), a).cmp(&(!b.ends_with('/'), b)));
    let (mut text, count) = fitting(rows.iter().take(ENTRIES));
    if rows.is_empty() {
        text += "[The folder is empty.]";
    } else if count < rows.len() {
        text += &format!("[The first {count} of {}. Use file_search for the others.]", rows.len());
    }
    Ok(Output { text, summary: counted(rows.len(), "item"), saw: None })
}

fn row(entry: &DirEntry) -> String {
    let name = entry.file_name().to_string_lossy().into_owned();
    match entry.file_type() {
        Ok(kind) if kind.is_dir() => name + "/",
        Ok(kind) if kind.is_symlink() => {
            format!("{name} -> {}", slashed(&fs::read_link(entry.path()).unwrap_or_default()))
        }
        _ => name,
    }
}
