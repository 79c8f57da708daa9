//! The tools that change a file. They only propose: the gate shows, asks and writes.

mod loose;
mod nearest;
mod replace;
mod splice;
mod typography;

use std::fs;
use std::path::{Path, PathBuf};

use belay_permissions::resolve;

use crate::arguments::Arguments;
use crate::document::{Document, lines};
use crate::target::{FILE_BYTES, Target};
use crate::{Call, Fingerprint, Result, ToolError, counted, fail};
use replace::Replace;

/// A call of `fs_write`, `str_replace` or `delete_file`.
#[derive(Clone, Debug)]
pub struct Edit {
    pub(crate) target: Target,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Write(String),
    Replace(Replace),
    /// Holds the link itself, if the path names one.
    Delete(Option<PathBuf>),
}

/// What an edit would do to the file as it is now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    /// Resolved: a link's target is edited, and the link kept.
    pub path: PathBuf,
    /// `None` if there is no file yet.
    pub before: Option<Vec<u8>>,
    /// `None` to delete the file.
    pub after: Option<Vec<u8>>,
    /// `path` is a link, which is to be removed itself. `before` is then the text of its target.
    pub removes_link: bool,
    /// For the model, once the change is made.
    pub message: String,
    /// What the model will then know of the file. `None` if it will not know all of it: forget the path.
    pub fingerprint: Option<Fingerprint>,
}

/// The bytes of a file that holds `disk`, were it to hold `text`: its byte-order mark and its line endings are kept.
pub fn as_saved(disk: &[u8], text: &str) -> Vec<u8> {
    Document::new(disk).map_or_else(|| text.into(), |document| document.encode(&splice::rewrite(&document.body, text)))
}

impl Edit {
    /// Edits what `unsaved` gives for the file, if anything, instead of what is on disk.
    #[must_use]
    pub fn over(mut self, unsaved: impl FnOnce(&Path) -> Option<Vec<u8>>) -> Self {
        self.target.unsaved = unsaved(self.path());
        self
    }

    /// The resolved path, under which to look up what the model has seen.
    pub fn path(&self) -> &Path {
        if let Kind::Delete(Some(link)) = &self.kind { link } else { &self.target.resolved }
    }

    pub fn is_delete(&self) -> bool {
        matches!(self.kind, Kind::Delete(_))
    }

    /// Blocks, and writes nothing. `seen` is what the model last read or wrote at [`Self::path`].
    pub fn propose(&self, seen: Option<&Fingerprint>) -> Result<Proposal> {
        let target = &self.target;
        target.check_unmoved()?;
        if let Kind::Delete(Some(link)) = &self.kind {
            return self.remove_link(link);
        }
        let before = target.read()?;
        let is_known =
            before.as_deref().is_none_or(|before| before.is_empty() || seen == Some(&Fingerprint::of(before)));
        let shown = &target.shown;
        let (after, message) = match (&self.kind, &before) {
            (Kind::Write(text), None) => {
                (Some(text.as_bytes().into()), format!("Created {shown} ({}).", line_count(text)))
            }
            (_, None) => return Err(target.missing()),
            (Kind::Delete(_), Some(_)) => (None, format!("Deleted {shown}.")),
            (Kind::Write(text), Some(before)) => {
                let document = self.editable(before)?;
                self.check_overwrite(&document, is_known, seen.is_some())?;
                let after = document.encode(&splice::rewrite(&document.body, text));
                (Some(after), format!("Wrote {shown} ({}).", line_count(text)))
            }
            (Kind::Replace(replace), Some(before)) => {
                let document = self.editable(before)?;
                let (body, message) = replace.apply(&document, shown)?;
                (Some(document.encode(&body)), message)
            }
        };
        if after == before {
            return fail(format!(
                "{shown} already has this content, so nothing was written. Line endings are always kept: \
                 use a command to convert them."
            ));
        }
        check_size(after.as_ref().map_or(0, Vec::len))?;
        let fingerprint = after.as_deref().filter(|_| is_known).map(Fingerprint::of);
        Ok(Proposal { path: target.resolved.clone(), before, after, removes_link: false, message, fingerprint })
    }

    pub(crate) fn write(arguments: &Arguments) -> Result<Call> {
        if arguments.text("path")?.ends_with(std::path::is_separator) {
            return fail("fs_write: `path` names a folder. Write a file in it, and its folders are created too.");
        }
        Ok(Call::Edit(Self { target: arguments.file()?, kind: Kind::Write(arguments.text("text")?.into()) }))
    }

    pub(crate) fn replace(arguments: &Arguments) -> Result<Call> {
        Ok(Call::Edit(Self { target: arguments.file()?, kind: Kind::Replace(Replace::parse(arguments)?) }))
    }

    pub(crate) fn delete(arguments: &Arguments) -> Result<Call> {
        let mut target = arguments.file()?;
        let link = match (target.written.parent(), target.written.file_name()) {
            (Some(folder), Some(name)) if target.written.is_symlink() => {
                Some(resolve(folder).map_err(|error| target.error(&error))?.join(name))
            }
            _ => None,
        };
        // The gate must judge the folder that the link is really in, not only where it points.
        if let Some(link) = &link {
            target.written.clone_from(link);
        }
        Ok(Call::Edit(Self { target, kind: Kind::Delete(link) }))
    }

    pub(crate) fn title(&self) -> String {
        let verb = match self.kind {
            Kind::Write(_) => "Write",
            Kind::Replace(_) => "Edit",
            Kind::Delete(_) => "Delete",
        };
        format!("{verb} {}", self.target.shown)
    }

    fn remove_link(&self, link: &Path) -> Result<Proposal> {
        let points_to = fs::read_link(link).map_err(|error| self.target.error(&error))?;
        Ok(Proposal {
            path: link.into(),
            message: format!("Deleted the link {}, not its target {}.", self.target.shown, points_to.display()),
            before: Some(points_to.into_os_string().into_encoded_bytes()),
            after: None,
            removes_link: true,
            fingerprint: None,
        })
    }

    fn editable<'a>(&self, bytes: &'a [u8]) -> Result<Document<'a>> {
        let shown = &self.target.shown;
        // An atomic replace would succeed regardless, and overrule whoever protected the file.
        if self.target.metadata().is_ok_and(|found| found.permissions().readonly()) {
            return fail(format!("{shown} is read-only, so nothing was written."));
        }
        Document::new(bytes).ok_or_else(|| ToolError(format!("{shown} is a binary file; only text can be edited.")))
    }

    fn check_overwrite(&self, document: &Document, is_known: bool, was_read: bool) -> Result<()> {
        let why = if !document.is_unicode() {
            "is not UTF-8, and overwriting it would damage its other characters. Use str_replace"
        } else if is_known {
            return Ok(());
        } else if was_read {
            "has changed since you read it. Read it again, and keep those changes"
        } else {
            "exists, and you have not read all of it as it is now. Use str_replace, or read it first if it fits in one call"
        };
        fail(format!("Nothing was written: {} {why}.", self.target.shown))
    }
}

fn line_count(text: &str) -> String {
    counted(lines(text.as_bytes()).count(), "line")
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes <= FILE_BYTES {
        return Ok(());
    }
    fail(format!("Nothing was written: the file would be over {} MB.", FILE_BYTES / 1_000_000))
}
