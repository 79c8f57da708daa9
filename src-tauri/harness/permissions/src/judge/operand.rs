//! The paths that a command names. An allow rule for the command covers ordinary files, but lifts no bar.

use std::path::Path;

use super::path::{Located, softened};
use super::{Hidden, Judge, quoted};
use crate::Capability::{FsRead, FsWrite};
use crate::programs::{Access, Usage, launched};
use crate::shell::{Folders, Value, Word};
use crate::{Part, Verdict, resolve};

/// No system takes a longer path.
const PATH_BYTES: usize = 4096;
/// Resolving a path costs about as much as this many steps of a walk.
const OPERAND_COST: usize = 10;

impl Judge<'_> {
    pub(super) fn redirection(&mut self, target: &Word, writes: bool, folders: &Folders) {
        if !target.is_plain() {
            return self.unknown(target, Hidden::Path);
        }
        for folder in folders.iter().filter(|_| !is_stream(&target.text)) {
            self.open(&folder.join(&target.text), if writes { FsWrite } else { FsRead }, Some(target.span.clone()));
        }
    }

    /// Returns whether they are all in the project.
    pub(super) fn operands(&mut self, usage: &Usage, words: &[Word]) -> bool {
        let start = || match launched(words).next() {
            Some(_) => String::new(),
            None => format!("{} ", words[0].text.rsplit('/').next().unwrap_or_default().to_lowercase()),
        };
        let mut are_inside = true;
        for (word, access) in &usage.operands {
            self.budget = self.budget.saturating_sub(OPERAND_COST);
            if self.budget == 0 {
                let reason = "This line reaches more paths than Belay checks.".into();
                self.doubt(&word.typed, word.span.clone(), reason, Hidden::Path);
                return false;
            } else if word.value == Value::Unknown {
                self.unknown(word, Hidden::Argument(start()));
            } else if word.text.len() <= PATH_BYTES && !is_stream(&word.text) {
                are_inside &= self.operand(word, access, &usage.folder);
            }
        }
        are_inside
    }

    pub(super) fn is_inside(&self, folder: &Path) -> bool {
        let layout = &self.snapshot.rules.layout;
        folder == layout.project.resolved || resolve(folder).is_ok_and(|folder| layout.holds(&folder))
    }

    fn operand(&mut self, word: &Word, access: &Access, folder: &Path) -> bool {
        let layout = &self.snapshot.rules.layout;
        let is_mention = matches!(access, Access::Mention);
        // The shell expands `~` after `=` too.
        let path = if word.text.starts_with("~/") { layout.absolute(&word.text) } else { folder.join(&word.text) };
        let could_be_made = || word.text.contains('/') && path.parent().is_some_and(Path::exists);
        if is_mention && path.symlink_metadata().is_err() && !could_be_made() {
            return true;
        }
        // What cannot be resolved cannot be opened either.
        let Ok(path) = Located::new(&path) else { return true };
        let span = Some(word.span.clone());
        let part = match access {
            Access::Write | Access::WriteTree(_) => self.barred(&path, FsWrite),
            // A secret's name is no secret.
            Access::Name | Access::ListTree(_) => {
                self.barred(&path, FsRead).filter(|part| part.rule.is_some() || part.verdict == Verdict::Deny)
            }
            _ => self.barred(&path, FsRead),
        };
        let is_found = word.value == Value::Found;
        match part {
            Some(part) if is_found || is_mention && !word.text.contains(['/', '.']) => {
                let is_hidden = self.snapshot.rules.layout.holds(&path.resolved);
                self.find(Part { span, ..softened(part) }, is_hidden)
            }
            Some(part) => self.find(Part { span, ..part }, false),
            None if is_mention => {
                if let Some(part) = self.barred(&path, FsWrite).filter(|part| part.rule.is_some()) {
                    let reason =
                        format!("The command names {} and could change it. {}", quoted(&part.resource), part.reason);
                    self.find(Part { span, reason, ..softened(part) }, true);
                }
            }
            None => self.reach(word, &path, access),
        }
        matches!(access, Access::Tracked { .. }) || layout.holds(&path.resolved)
    }

    /// No checkpoint reaches outside the project, so a pattern for a command does not cover what it changes there.
    pub(super) fn changes_outside(&mut self, usage: &Usage) {
        let layout = &self.snapshot.rules.layout;
        let written = usage.operands.iter().filter(|(word, access)| {
            matches!(access, Access::Write | Access::WriteTree(_)) && word.is_plain() && !is_stream(&word.text)
        });
        for (word, _) in written {
            let path =
                if word.text.starts_with("~/") { layout.absolute(&word.text) } else { usage.folder.join(&word.text) };
            let is_home = |path: &Path| layout.home.as_ref().is_some_and(|home| path.starts_with(&home.resolved));
            let is_scratch =
                |path: &Path| !is_home(path) && ["/tmp", "/private/tmp"].iter().any(|tmp| path.starts_with(tmp));
            if resolve(&path).is_ok_and(|path| !layout.holds(&path) && !is_scratch(&path)) {
                self.open(&path, FsWrite, Some(word.span.clone()));
            }
        }
    }

    fn unknown(&mut self, word: &Word, hidden: Hidden) {
        let reason =
            format!("What {} stands for cannot be told beforehand, so it could name any file.", quoted(&word.typed));
        self.doubt(&word.typed, word.span.clone(), reason, hidden);
    }
}

fn is_stream(path: &str) -> bool {
    let is_descriptor = |number: &str| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    path.strip_prefix("/dev/").is_some_and(|name| {
        matches!(name, "null" | "stdin" | "stdout" | "stderr") || name.strip_prefix("fd/").is_some_and(is_descriptor)
    })
}
