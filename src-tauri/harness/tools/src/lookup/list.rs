//! `list_directory`: the names in one folder, ignored and secret ones too. Follows no link in it.

use std::fs::{self, DirEntry};

use super::{Output, fitting};
use crate::target::{Target, slashed};
use crate::{Result, counted, fail};

const ENTRIES: usize = 500;

pub(super) fn list(target: &Target) -> Result<Output> {
    if !target.metadata()?.is_dir() {
        return fail(format!("{} is not a folder. Use read_file.", target.shown));
    }
    let entries = fs::read_dir(&target.resolved).and_then(|entries| entries.map(|entry| Ok(row(&entry?))).collect());
    let mut rows: Vec<String> = entries.map_err(|error| target.error(&error))?;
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
