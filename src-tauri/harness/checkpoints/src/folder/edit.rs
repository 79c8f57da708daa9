//! The writes that Belay makes itself: an edit, and an applied plan. Their change sets are exact.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::{Component, Path, PathBuf},
};

use super::{Folder, Locked, Shared, observe::Extent, resolve};
use crate::{
    ChangeSet, Choices, Content, Error, Gap, Kind, Plan, Result, Status,
    api::At,
    git, paths, platform,
    revert::{
        disk::Disk,
        intent::{self, Intent, Writer},
        steps,
        texts::Made,
    },
    state::{NATURAL_MODE, State},
    store::{
        index,
        log::{Context, Draft},
    },
};

pub enum Edit<'a> {
    File { expected: Option<&'a [u8]>, new: Option<&'a [u8]> },
    RemoveLink,
}

impl Folder {
    /// As [`Self::write`], but once the old content is saved, `writer` has another program write the file. What that
    /// leaves there is the change. If it leaves the file as it was, `new` is written after all.
    pub fn write_through(
        &self,
        owner: &str,
        label: &str,
        path: &Path,
        expected: Option<&[u8]>,
        new: &[u8],
        writer: &dyn Fn() -> io::Result<()>,
    ) -> Result<ChangeSet> {
        self.shared().edit_by(owner, label, path, Edit::File { expected, new: Some(new) }, Some(&|| writer().at(path)))
    }
}

impl Shared {
    pub(super) fn edit(&self, owner: &str, label: &str, given: &Path, edit: Edit<'_>) -> Result<ChangeSet> {
        self.edit_by(owner, label, given, edit, None)
    }

    fn edit_by(
        &self,
        owner: &str,
        label: &str,
        given: &Path,
        edit: Edit<'_>,
        writer: Option<Writer<'_>>,
    ) -> Result<ChangeSet> {
        let path = self.real_path(given)?;
        let locked = self.lock()?;
        let mut disk = Disk::new(&self.tree.root);
        let path = disk.respell(&path);
        let before = disk.look(&path).0;
        let mut made = Made::new();
        let after = match (edit, before) {
            (Edit::RemoveLink, State::Link { .. }) => State::Absent,
            (Edit::RemoveLink, _) => return Err(Error::Changed { path: given.to_owned() }),
            (_, State::Unknown(gap @ (Gap::Unreadable | Gap::TooLarge))) => {
                return Err(io::Error::other(format!("its content cannot be saved first: {gap}"))).at(given);
            }
            (_, State::Dir { .. } | State::Link { .. } | State::Unknown(_)) => {
                return Err(Error::NotAFile { path: given.to_owned() });
            }
            (Edit::File { expected, .. }, _) if expected.map(Content::of) != before.content() => {
                return Err(Error::Changed { path: given.to_owned() });
            }
            (_, State::File { mode, .. }) if platform::is_read_only(&path, mode) => {
                return Err(Error::ReadOnly { path: given.to_owned() });
            }
            (Edit::File { new: None, .. }, _) => State::Absent,
            (Edit::File { new: Some(bytes), .. }, _) => {
                let content = Content::of(bytes);
                made.insert(content, bytes.to_vec());
                State::File { content, mode: if let State::File { mode, .. } = before { mode } else { NATURAL_MODE } }
            }
        };
        let wanted = BTreeMap::from_iter((before != after).then_some((path, (before, after))));
        let (steps, blocked) = steps::arrange(wanted, &mut disk);
        if !blocked.is_empty() {
            return Err(io::Error::new(io::ErrorKind::NotADirectory, "one of its folders is a file or a link"))
                .at(given);
        }
        let draft = Draft { owner, label, kind: Kind::Edit, context: Context::at(git::head(&self.tree.root)) };
        self.write_steps(&locked, Intent { draft, steps: &steps, made: &made, writer })
    }

    pub(super) fn apply(&self, plan: &Plan, choices: &Choices, owner: &str, label: &str) -> Result<ChangeSet> {
        let root = &self.tree.root;
        let locked = self.lock()?;
        let context = Context { reverts: plan.detail.sets.clone(), ..Context::at(git::head(root)) };
        let draft = Draft { owner, label, kind: Kind::Revert, context };
        let steps = steps::chosen(plan, choices, &mut Disk::new(root))?;
        let intent = Intent { draft, steps: &steps, made: &plan.detail.made, writer: None };
        self.write_steps(&locked, intent).map_err(|error| match error {
            Error::Changed { path } => Error::StalePlan { path: paths::key_of(root, &path) },
            error => error,
        })
    }

    fn write_steps(&self, locked: &Locked, intent: Intent<'_>) -> Result<ChangeSet> {
        let tree = &self.tree;
        // What others did in these folders comes first in time, and must not be mistaken for part of this write.
        let mut dirs = BTreeSet::new();
        for step in intent.steps {
            let key = paths::key_of(&tree.root, &step.path);
            if let Some((dir, _)) = paths::split(&key) {
                dirs.insert(dir.to_owned());
                dirs.extend(step.before.is_dir().then_some(key));
            }
        }
        if !dirs.is_empty() && tree.root.exists() && tree.db.read(|db| index::is_ready(db, tree.id))? {
            self.observe(locked, Extent::Dirs(dirs))?;
        }
        let set = intent::carry_out(tree, locked, intent)?;
        if self.board.status() == Status::Full {
            // The write is done and logged, whether or not the count can be read.
            _ = self.post_full();
        }
        Ok(set)
    }

    /// The path with its links resolved, except for one at its end.
    fn real_path(&self, given: &Path) -> Result<PathBuf> {
        let root = &self.tree.root;
        let path = root.join(given);
        let real = match (path.parent(), path.file_name()) {
            (Some(dir), Some(name)) if path.is_symlink() => resolve(dir).join(name),
            _ => resolve(&path),
        };
        if real.components().any(|part| part == Component::ParentDir) {
            return Err(io::ErrorKind::NotFound.into()).at(given);
        }
        // A working folder may itself be kept in the data folder.
        let closed = &self.tree.closed;
        if real.starts_with(closed) && !(root.starts_with(closed) && real.starts_with(root)) {
            return Err(Error::Closed { path: given.to_owned() });
        }
        Ok(real)
    }
}
