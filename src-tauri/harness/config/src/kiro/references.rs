//! Follows `#[[file:...]]` and `#[[folder:...]]`, each file at most once, and only to what could be read unasked.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::files::Files;
use super::{Found, Kiro, Problem, Readable, Roots, Scope, Steering};

const MOST_REFERENCES: usize = 200;
const MOST_BYTES: usize = 512 << 10;
const MOST_NAMES: usize = 500;

struct Reference {
    is_folder: bool,
    target: String,
    /// From 1, and inclusive.
    lines: Option<(usize, usize)>,
    /// Where it is written.
    file: PathBuf,
    line: u32,
}

impl Kiro {
    /// Each one's text, followed by what it refers to. What several of them refer to is given once.
    pub fn expand(&self, steering: &[&Steering], readable: Readable<'_>) -> (Vec<String>, Vec<Problem>) {
        let mut files = Files::new(readable);
        let mut given: HashSet<_> = steering.iter().map(|one| (one.real.clone(), None)).collect();
        let mut expand = |steering: &&Steering| {
            let mut text = steering.text.clone();
            let mut waiting = references(&text, &steering.origin.path, steering.lines_above);
            let mut followed = 0;
            while let Some(reference) = waiting.pop_front() {
                followed += 1;
                if followed > MOST_REFERENCES || text.len() > MOST_BYTES {
                    let cause = "references past 200, or past 512 kB in all, are not followed";
                    files.report(&steering.origin.path, None, cause);
                    break;
                }
                let found = reference.find(&mut files, &self.roots, steering.origin.scope);
                let Some(found) = found.filter(|found| given.insert((found.real.clone(), reference.lines))) else {
                    continue;
                };
                let Some(content) = reference.read(&mut files, &found, readable) else { continue };
                if found.has_extension("md") && reference.lines.is_none() {
                    waiting.extend(references(&content, &found.path, 0));
                }
                let lines =
                    reference.lines.map(|(first, last)| format!(" lines=\"{first}-{last}\"")).unwrap_or_default();
                let (kind, path) = (if found.is_dir { "folder" } else { "file" }, self.roots.shown(&found.path));
                text += &format!("\n\n<{kind} path={path:?}{lines}>\n{}\n</{kind}>", content.trim_end());
            }
            text
        };
        (steering.iter().map(&mut expand).collect(), files.finish().0)
    }
}

/// Those in code are examples, and stay as they are.
fn references(text: &str, file: &Path, lines_above: u32) -> VecDeque<Reference> {
    let mut found = VecDeque::new();
    if !text.contains("#[[") {
        return found;
    }
    let mut fence: Option<&str> = None;
    for (line, words) in (lines_above + 1..).zip(text.lines()) {
        let start = words.trim_start();
        let mark = &start[..start.len() - start.trim_start_matches(['`', '~']).len()];
        match fence {
            Some(open) if mark.starts_with(open) => fence = None,
            Some(_) => {}
            None if mark.len() >= 3 => fence = Some(mark),
            None => {
                let opened = words.split('`').step_by(2).flat_map(|prose| prose.split("#[[").skip(1));
                found.extend(opened.filter_map(|rest| Reference::parse(rest.split_once("]]")?.0, file, line)));
            }
        }
    }
    found
}

impl Reference {
    fn parse(inner: &str, file: &Path, line: u32) -> Option<Self> {
        let (kind, target) = inner.split_once(':')?;
        let is_folder = kind.trim().eq_ignore_ascii_case("folder");
        let ranged = target.rsplit_once(':').and_then(|(path, range)| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Some((path, Some((first.trim().parse().ok()?, last.trim().parse().ok()?))))
        });
        let (target, lines) = ranged.unwrap_or((target, None));
        let reference = Self { is_folder, target: target.trim().replace('\\', "/"), lines, file: file.into(), line };
        (is_folder || kind.trim().eq_ignore_ascii_case("file")).then_some(reference)
    }

    /// Looks where Kiro does, and then where else the author may have meant.
    fn find(&self, files: &mut Files<'_>, roots: &Roots, scope: Scope) -> Option<Found> {
        let root = match (scope, &roots.global) {
            (Scope::Global, Some(global)) => global.join("steering"),
            _ => roots.project.clone(),
        };
        let mut bases = [&*root, self.file.parent().unwrap_or(&root)];
        if !self.file.starts_with(roots.folder(scope)?) {
            bases.reverse();
        }
        let found = bases.iter().find_map(|base| files.find(&roots.absolute(base, &self.target), scope));
        if found.is_none() {
            files.report(&self.file, Some(self.line), format!("it refers to {}, which does not exist", self.target));
        }
        found
    }

    fn read(&self, files: &mut Files<'_>, found: &Found, readable: Readable<'_>) -> Option<String> {
        let content = match (readable(found), found.is_dir) {
            (false, _) => Err("the agent may not read unasked"),
            (true, false) if self.is_folder => Err("is not a folder"),
            (true, false) => self.excerpt(files.prose(found)?).ok_or("has no such lines"),
            (true, true) => {
                let entries = files.list(found).into_iter().filter(readable).take(MOST_NAMES);
                Ok(entries.map(|entry| format!("{}{}\n", entry.name(), if entry.is_dir { "/" } else { "" })).collect())
            }
        };
        let cause = |why| format!("it refers to {}, which {why}", self.target);
        content.map_err(|why| files.report(&self.file, Some(self.line), cause(why))).ok()
    }

    fn excerpt(&self, text: String) -> Option<String> {
        let Some((first, last)) = self.lines else { return Some(text) };
        let lines: Vec<&str> = text.lines().take(last).skip(first.saturating_sub(1)).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}
