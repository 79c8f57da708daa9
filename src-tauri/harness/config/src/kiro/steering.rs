//! Standing instructions for the agent: `steering/**/*.md` and `AGENTS.md`.

use std::path::{Path, PathBuf};

use super::files::Files;
use super::node::{Fault, Node};
use super::{Found, Globs, Kiro, Origin, Readable, Scope};
use crate::slashed;

#[derive(Clone, Debug)]
pub struct Steering {
    /// What `#name` and `/name` take: its own `name`, or else the file's.
    pub name: String,
    pub description: String,
    pub origin: Origin,
    pub inclusion: Inclusion,
    /// Without front matter, and with its references as written.
    pub text: String,
    /// How many of the file's lines come before `text`.
    pub(super) lines_above: u32,
    /// Where its links lead.
    pub(super) real: PathBuf,
}

#[derive(Clone, Debug)]
pub enum Inclusion {
    Always,
    FileMatch(Globs),
    Manual,
    /// When the model finds its description relevant.
    Auto,
}

impl Kiro {
    /// The `AGENTS.md` of one of the project's subfolders, or its `CLAUDE.md` if it has none.
    pub fn instructions_in(&self, folder: &Path, readable: Readable<'_>) -> Option<Steering> {
        instructions_in(&mut Files::new(readable), &self.roots.project, folder)
    }
}

pub(super) fn in_folder(files: &mut Files<'_>, kiro: &Found) -> Vec<Steering> {
    let found = files.below(kiro, "steering");
    found.iter().filter(|file| file.has_extension("md")).filter_map(|file| Steering::read(files, file)).collect()
}

pub(super) fn instructions_in(files: &mut Files<'_>, project: &Path, folder: &Path) -> Option<Steering> {
    const MOST_NAMES: usize = 2_000;
    let folder = files.find(folder, Scope::Project)?;
    let file = files.child(&folder, "AGENTS.md").or_else(|| {
        let entries = folder.real.read_dir().ok()?.flatten().take(MOST_NAMES);
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let wanted =
            names.filter(|name| name.eq_ignore_ascii_case("AGENTS.md") || name.eq_ignore_ascii_case("CLAUDE.md"));
        files.child(&folder, &wanted.min_by_key(|name| name.to_lowercase()).unwrap_or_else(|| "CLAUDE.md".into()))
    })?;
    let name = slashed(file.path.strip_prefix(project).unwrap_or(&file.path));
    Some(Steering { name, ..Steering::plain(&file, &files.prose(&file)?) })
}

impl Steering {
    /// A whole file, always included.
    pub(super) fn plain(file: &Found, text: &str) -> Self {
        Self {
            name: file.stem().into(),
            description: String::new(),
            origin: file.origin(None),
            inclusion: Inclusion::Always,
            text: text.trim_end().into(),
            lines_above: 0,
            real: file.real.clone(),
        }
    }

    pub(super) fn read(files: &mut Files<'_>, file: &Found) -> Option<Self> {
        let text = files.prose(file)?;
        let parsed = Node::front_matter(&text).map_err(|fault| fault.costing("it is always included"));
        let Some((fields, body)) = files.keep(file, parsed).filter(|_| !file.stem().eq_ignore_ascii_case("AGENTS"))
        else {
            return Some(Self::plain(file, &text));
        };
        let body = body.trim_start_matches('\n');
        let mut steering = Self::plain(file, body);
        steering.lines_above = text[..text.len() - body.len()].matches('\n').count() as u32;
        steering.description = super::skills::description(&fields).unwrap_or_default();
        if let Some(name) = fields.text_of("name").filter(|name| !name.contains(char::is_whitespace)) {
            steering.name = name;
        }
        let mode = inclusion(&fields).map_err(|fault| fault.costing("it is included only when you name it"));
        steering.inclusion = files.keep(file, mode).unwrap_or(Some(Inclusion::Manual)).unwrap_or_else(|| {
            let cause = "it is always included: `inclusion` is not one of always, fileMatch, manual and auto";
            files.report(&file.path, fields.get("inclusion").map(|mode| mode.line), cause);
            Inclusion::Always
        });
        Some(steering)
    }

    /// Its own name and its file's, in lower case.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let of_file = [self.origin.path.file_stem(), self.origin.path.file_name()].into_iter().flatten();
        of_file.filter_map(|name| name.to_str()).chain([&*self.name]).map(str::to_lowercase)
    }
}

/// `None` for an unknown mode.
fn inclusion(fields: &Node) -> Result<Option<Inclusion>, Fault> {
    let key = ["fileMatchPattern", "fileMatchPatterns"].into_iter().find(|key| fields.get(key).is_some());
    let mode = fields.get("inclusion");
    let at = mode.unwrap_or(fields);
    let word = mode.map(|mode| mode.text().unwrap_or_default().to_lowercase().replace(['-', '_', ' '], ""));
    Ok(Some(match (word.as_deref(), key) {
        (Some("always"), _) | (None, None) => Inclusion::Always,
        (Some("manual"), _) => Inclusion::Manual,
        (Some("auto"), _) if fields.text_of("description").is_some() => Inclusion::Auto,
        (Some("auto"), _) => return Err(at.fault("`auto` needs a `description`")),
        (_, Some(key)) => {
            let globs = Globs::new(&fields.list_of(key)?);
            Inclusion::FileMatch(globs.map_err(|cause| fields.get(key).unwrap_or(at).fault(cause))?)
        }
        (Some("filematch"), None) => return Err(at.fault("`fileMatch` needs a `fileMatchPattern`")),
        (Some(_), None) => return Ok(None),
    }))
}
