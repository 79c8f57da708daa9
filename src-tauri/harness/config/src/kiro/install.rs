//! Installs a Power in two steps, so that what is installed is the very copy that was shown. Follows no link.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jsonc_parser::cst::CstNode;
use serde_json::json;
use tempfile::TempDir;

use super::files::Files;
use super::server_edit::edit_json;
use super::{Power, Problem, Scope};

const MOST_ENTRIES: u64 = 10_000;
const MOST_BYTES: u64 = 200 << 20;

/// A copy of a Power that is not in use. Dropping it deletes the copy.
pub struct StagedPower {
    pub power: Power,
    /// Their paths are relative to the Power.
    pub problems: Vec<Problem>,
    global: PathBuf,
    stage: TempDir,
    copy: PathBuf,
}

impl StagedPower {
    /// Copies `source` to a hidden folder under `global`.
    pub fn new(source: &Path, global: &Path) -> Result<Self, Problem> {
        let failed = |error: io::Error| Problem::new(source, None, error);
        let is_manifest = |entry: fs::DirEntry| {
            ["plugin.json", "POWER.md"].iter().any(|name| entry.file_name().eq_ignore_ascii_case(name))
        };
        if !source.read_dir().map_err(failed)?.flatten().any(is_manifest) {
            return Err(Problem::new(source, None, "it is not a Power: it has neither plugin.json nor POWER.md"));
        }
        let powers = global.join("powers");
        let stage = fs::create_dir_all(&powers).and_then(|()| tempfile::tempdir_in(&powers)).map_err(failed)?;
        let copy = stage.path().join("new").join(source.file_name().unwrap_or_default());
        let mut problems = copy_tree(source, &copy).map_err(failed)?;
        let mut files = Files::new(&|_| true);
        let power = files.find(&copy, Scope::Global).and_then(|folder| Power::read(&mut files, &folder, global, false));
        let relative = |problem: Problem| Problem {
            file: problem.file.strip_prefix(&copy).unwrap_or(&problem.file).into(),
            ..problem
        };
        let found: Vec<Problem> = files.finish().0.into_iter().map(relative).collect();
        let Some(power) = power else {
            return Err(found
                .into_iter()
                .chain(problems)
                .next()
                .unwrap_or_else(|| failed(io::ErrorKind::NotFound.into())));
        };
        problems.extend(found);
        Ok(Self { power, problems, global: global.into(), stage, copy })
    }

    /// Replaces any Power in the same folder. If that fails, the old one stays.
    pub fn install(self) -> Result<(), Problem> {
        let (target, old) = (&self.power.folder, self.stage.path().join("old"));
        record(&self.global, &self.power.name, true)?;
        let swap = || {
            fs::create_dir_all(target.parent().unwrap_or(target))?;
            if target.symlink_metadata().is_ok() {
                fs::rename(target, &old)?;
            }
            fs::rename(&self.copy, target).inspect_err(|_| drop(fs::rename(&old, target)))
        };
        swap().map_err(|error| Problem::new(target, None, format!("it cannot be installed: {error}")))
    }
}

impl Power {
    /// Deletes the installed copy, and keeps what its servers have stored.
    pub fn remove(&self, global: &Path) -> Result<(), Problem> {
        record(global, &self.name, false)?;
        fs::remove_dir_all(&self.folder)
            .map_err(|error| Problem::new(&self.folder, None, format!("it cannot be removed: {error}")))
    }
}

/// Keeps Kiro's own list true.
fn record(global: &Path, name: &str, is_installed: bool) -> Result<(), Problem> {
    edit_json(&global.join("powers").join("installed.json"), |root| {
        if root.get("version").is_none() {
            root.append("version", "1.0.0".into());
        }
        let list = root.array_value_or_create("installedPowers").ok_or("`installedPowers` is not a list")?;
        let is_it = |entry: &CstNode| entry.to_serde_value().is_some_and(|entry| entry["name"] == name);
        list.elements().into_iter().filter(is_it).for_each(CstNode::remove);
        if is_installed {
            list.append(crate::settings::input(&json!({"name": name, "registryId": "user-added"})));
        }
        Ok(())
    })
}

/// Returns a problem for each thing that was left out.
fn copy_tree(source: &Path, copy: &Path) -> io::Result<Vec<Problem>> {
    let (mut waiting, mut left_out) = (vec![PathBuf::new()], Vec::new());
    let (mut entries, mut bytes) = (0, 0);
    while let Some(folder) = waiting.pop() {
        fs::create_dir_all(copy.join(&folder))?;
        for entry in source.join(&folder).read_dir()? {
            let entry = entry?;
            let (path, stat) = (folder.join(entry.file_name()), entry.metadata()?);
            (entries, bytes) = (entries + 1, bytes + stat.len());
            if entries > MOST_ENTRIES || bytes > MOST_BYTES {
                return Err(io::Error::other("it holds more than 10,000 files or 200 MB"));
            }
            if stat.is_file() {
                fs::copy(entry.path(), copy.join(path))?;
            } else if !stat.is_dir() {
                left_out.push(Problem::new(&path, None, "it is a link or a device, and is left out"));
            } else if entry.file_name() != ".git" {
                waiting.push(path);
            }
        }
    }
    Ok(left_out)
}
