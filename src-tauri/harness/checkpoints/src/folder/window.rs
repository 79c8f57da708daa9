//! The time in which something opaque runs. What changes in it is its owner's.

use std::time::Duration;

use rusqlite::Connection;

use super::{Folder, Shared, attribute, observe::Extent};
use crate::{
    ChangeSet, ChangeSetId, Doubt, Kind, Result, Status,
    git::{self, Head},
    platform::{self, Time},
    store::{
        db::Sql,
        log::{self, Context, Draft, Role},
        outside,
    },
};

/// An open observation. Dropping it closes it too.
pub struct Window(Option<Opened>);

struct Opened {
    folder: Folder,
    /// `None` while coverage is shrunk.
    id: Option<ChangeSetId>,
    owner: String,
    label: String,
    head: Head,
    since: Time,
}

impl Window {
    pub(super) fn open(folder: &Folder, owner: &str, label: &str, command: &str) -> Result<Window> {
        let shared = folder.shared();
        let locked = shared.lock()?;
        let head = git::head(&shared.tree.root);
        let id = shared.observe_then(&locked, Extent::Whole, |db| {
            outside::join(db, shared.tree.id, owner)?;
            let id = log::create(db, shared.tree.id, &draft(owner, label, &head))?;
            let role = Role::Window { moves: attribute::mentions_moving(command) };
            log::hold_open(db, id, &locked.process, role).map(|()| id)
        })?;
        id.inspect(|&id| shared.set_live(id, true));
        let (owner, label) = (owner.to_owned(), label.to_owned());
        Ok(Window(Some(Opened { folder: folder.clone(), id, owner, label, head, since: platform::now() })))
    }

    /// Logs what changed since the window opened, if anything did. After a failure, the next observation logs it,
    /// as if there had been a crash.
    pub fn close(mut self) -> Result<Option<ChangeSet>> {
        self.0.take().map_or(Ok(None), Opened::close)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // A failure shows in the folder's coverage.
        _ = self.0.take().map(Opened::close);
    }
}

impl Opened {
    fn close(self) -> Result<Option<ChangeSet>> {
        let closed = self.record();
        self.id.inspect(|&id| self.folder.shared().set_live(id, false));
        closed
    }

    fn record(&self) -> Result<Option<ChangeSet>> {
        let shared = self.folder.shared();
        let tree = &shared.tree;
        // After a failure the folder is opened anew, and its watcher knows only part of it until that is done.
        if shared.board.status() == Status::Capturing {
            shared.wait_for_capture(&|| false)?;
        }
        let locked = shared.lock()?;
        let close = |db: &Connection, id| -> Sql<_> {
            let head_after = git::head(&tree.root);
            let length = Duration::from_nanos(platform::now().abs_diff(self.since));
            let long = (length > tree.limits.short_window).then_some(Doubt::LongWindow);
            let doubt = (head_after != self.head).then_some(Doubt::HeadMoved).max(long);
            log::set_context(db, id, &Context { head_before: self.head.clone(), head_after, reverts: Vec::new() })?;
            attribute::close_window(db, id, doubt)
        };
        if let Some(id) = self.id {
            // Its owner has been forgotten.
            if locked.open.iter().all(|set| set.id != id) {
                return Ok(None);
            }
            if let Some(closed) = shared.observe_then(&locked, Extent::Whole, |db| close(db, id))? {
                return Ok(closed);
            }
        }
        tree.db.write(|db| {
            let id =
                self.id.map_or_else(|| log::create(db, tree.id, &draft(&self.owner, &self.label, &self.head)), Ok)?;
            attribute::note_shrunk(db, id)?;
            close(db, id)
        })
    }
}

impl Shared {
    pub(super) fn set_background_job(&self, owner: &str, label: Option<&str>) -> Result<()> {
        let locked = self.lock()?;
        let old = locked.open.iter().find(|set| set.role == Role::Job && set.owner == owner).map(|set| set.id);
        if old.is_some() && label.is_none() && self.board.status() != Status::Capturing {
            self.observe(&locked, Extent::Whole)?;
        }
        let new = self.tree.db.write(|db| {
            old.map(|id| log::discard(db, id)).transpose()?;
            let Some(label) = label else { return Ok(None) };
            let id = log::create(db, self.tree.id, &draft(owner, label, &git::head(&self.tree.root)))?;
            log::hold_open(db, id, &locked.process, Role::Job).map(|()| Some(id))
        })?;
        old.inspect(|&id| self.set_live(id, false));
        new.inspect(|&id| self.set_live(id, true));
        Ok(())
    }
}

fn draft<'a>(owner: &'a str, label: &'a str, head: &Head) -> Draft<'a> {
    Draft { owner, label, kind: Kind::Command, context: Context::at(head.clone()) }
}
