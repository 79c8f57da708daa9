//! A working folder under observation.
//!
//! Whoever observes it or writes to it holds its lock, in any process, so each change is seen once and has one place
//! in time.

mod attribute;
mod background;
mod edit;
mod fork;
mod observe;
mod status;
mod window;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;

use self::{background::Threads, status::Board};
pub use self::{fork::Merge, window::Window};
use crate::{
    ChangeSet, ChangeSetId, Choice, Choices, Coverage, Error, Limits, Listing, Plan, Result, Sides, Status, paths,
    platform::Watcher,
    revert::{self, plan},
    scan::{Rules, Tree},
    store::{
        db::Db,
        index,
        locks::{Lock, Presence},
        log::{self, Open},
        outside,
    },
};

/// A working folder under observation. A cheap clone; its threads end with the last one.
#[derive(Clone)]
pub struct Folder(pub(crate) Arc<Handle>);

/// Background threads hold only the `Shared`, so this is dropped with the caller's last clone.
pub struct Handle(Arc<Shared>);

pub struct Shared {
    pub tree: Tree,
    watcher: OnceLock<Watcher>,
    board: Board,
    threads: Threads,
    presence: Mutex<Option<Presence>>,
    /// The open sets that this `Folder` is still going to close.
    live: Mutex<HashSet<ChangeSetId>>,
    /// Owners that arrived during the opening scan, and start to follow outside edits when it ends.
    newcomers: Mutex<HashSet<String>>,
}

impl Folder {
    pub(crate) fn open(db: Arc<Db>, root: &Path, closed: &Path, limits: Limits) -> Result<Folder> {
        let closed = resolve(closed);
        if root == closed {
            return Err(Error::Closed { path: closed });
        }
        let (ignores, tracked, waiting, stopped) = Default::default();
        let tree = Tree {
            db,
            id: index::id_of(root),
            root: root.to_owned(),
            closed,
            limits,
            ignores,
            tracked,
            waiting,
            stopped,
        };
        let (watcher, board, threads, presence, live, newcomers) = Default::default();
        let shared = Arc::new(Shared { tree, watcher, board, threads, presence, live, newcomers });
        shared.start_opening();
        Ok(Folder(Arc::new(Handle(shared))))
    }

    /// Never waits.
    pub fn coverage(&self) -> Coverage {
        self.shared().board.coverage()
    }

    /// Calls `listener` from any thread when coverage changes (progress: a few times a second), until it returns false.
    /// The listener must not call into this crate, except for [`Folder::coverage`].
    pub fn on_coverage(&self, listener: impl Fn(&Coverage) -> bool + Send + Sync + 'static) {
        self.shared().board.listen(Box::new(listener));
    }

    /// The folder as last observed: every path whose kind or link target changed after the generation `since`, or all
    /// of them. Unless coverage is full, it holds just the root, as uncovered.
    pub fn listing(&self, since: Option<u64>) -> Result<Listing> {
        self.shared().listing(since)
    }

    /// Whether git ignores whatever is put in `folder`, which is given from the root.
    pub fn ignores_all_in(&self, folder: &Path) -> bool {
        Rules::name_all_in(&self.shared().tree, &paths::key_of("".as_ref(), folder))
    }

    /// Starts the after-turn scan, sync and collection, and returns at once.
    pub fn settle(&self) {
        self.shared().start_settling();
    }

    /// Waits for the first capture, and saves the state before something opaque runs.
    pub fn open_window(&self, owner: &str, label: &str, command: &str, cancelled: &dyn Fn() -> bool) -> Result<Window> {
        self.shared().wait_for_capture(cancelled)?;
        Window::open(self, owner, label, command)
    }

    /// While `Some`, changes between windows become the owner's doubtful change sets, with this label.
    /// Call it with `Some` before closing the window that left the job running, and with `None` when it has ended.
    pub fn set_background_job(&self, owner: &str, label: Option<&str>) -> Result<()> {
        self.shared().set_background_job(owner, label)
    }

    /// Writes (`Some`) or deletes (`None`) a file that now holds `expected` (`None`: no file).
    /// The path may be anywhere. Never waits for the first capture.
    pub fn write(
        &self,
        owner: &str,
        label: &str,
        path: &Path,
        expected: Option<&[u8]>,
        new: Option<&[u8]>,
    ) -> Result<ChangeSet> {
        self.shared().edit(owner, label, path, edit::Edit::File { expected, new })
    }

    /// Removes a symbolic link itself.
    pub fn remove_link(&self, owner: &str, label: &str, path: &Path) -> Result<ChangeSet> {
        self.shared().edit(owner, label, path, edit::Edit::RemoveLink)
    }

    /// Call when a session is created or loaded. Closes the owner's windows that a crash left open and resolves
    /// half-applied writes. With nothing to recover it does not wait for the capture.
    pub fn recover(&self, owner: &str) -> Result<()> {
        self.shared().recover(owner)
    }

    /// Paths changed outside every window since this owner last asked, sorted. Never waits for a long scan: what that
    /// finds comes with the next call. Git-ignored files are left out.
    pub fn outside_edits(&self, owner: &str) -> Result<Vec<String>> {
        let shared = self.shared();
        let Tree { db, id, .. } = &shared.tree;
        shared.refresh();
        if shared.is_newcomer(owner) {
            return Ok(Vec::new());
        }
        let Some(news) = db.read(|db| outside::news(db, *id, owner))? else {
            return db.write(|db| outside::join(db, *id, owner)).map(|()| Vec::new());
        };
        if let Some((seq, _)) = news.last() {
            db.write(|db| outside::mark_told(db, *id, owner, *seq))?;
        }
        let mut paths: Vec<_> = news.into_iter().map(|(_, path)| path).collect();
        paths.sort();
        Ok(paths)
    }

    /// Records what has changed since the last look, such as a background job's work. Waits only while that is quick.
    pub fn refresh(&self) {
        self.shared().refresh();
    }

    /// Plans the revert of `sets` (any order), or of just the paths in `only`. Changes no file.
    pub fn plan(&self, owner: &str, sets: &[ChangeSetId], only: Option<&[String]>) -> Result<Plan> {
        plan::plan(&self.shared().tree, owner, sets, only, &self.coverage().status)
    }

    /// Plans the revert of a part of what `sets` did to one file. `rest` is the file as they left it, less that part.
    pub fn plan_part(&self, owner: &str, sets: &[ChangeSetId], path: &str, rest: Vec<u8>) -> Result<Plan> {
        plan::plan_part(&self.shared().tree, owner, sets, path, rest)
    }

    /// One planned file as it is now, and as `choice` would leave it.
    pub fn sides(&self, plan: &Plan, path: &str, choice: Choice) -> Result<Sides> {
        revert::sides(&self.shared().tree, plan, path, choice)
    }

    /// Applies the plan wholly or not at all, and logs a change set even if it is empty.
    pub fn apply(&self, plan: &Plan, choices: &Choices, owner: &str, label: &str) -> Result<ChangeSet> {
        self.shared().apply(plan, choices, owner, label)
    }

    fn shared(&self) -> &Arc<Shared> {
        &self.0.0
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// Proof that the folder may be observed or written.
pub struct Locked {
    _contents: Lock,
    _folder: Lock,
    /// The name by which other processes can tell that this one is alive.
    pub process: String,
    pub open: Vec<Open>,
}

impl Shared {
    /// Whoever comes first after a crash deals with a write that it cut short.
    fn lock(&self) -> Result<Locked> {
        let Tree { db, id, .. } = &self.tree;
        let process = self.announce()?;
        let folder = db.locks.exclusive(&format!("folder_{id}"))?;
        let contents = db.locks.hold_off_collection()?;
        let open = db.read(|db| log::open_sets(db, *id))?;
        let (intents, open): (Vec<_>, _) = open.into_iter().partition(|set| set.role == log::Role::Intent);
        let locked = Locked { _contents: contents, _folder: folder, process, open };
        intents.iter().try_for_each(|intent| revert::intent::resume(&self.tree, &locked, intent.id))?;
        Ok(locked)
    }

    fn announce(&self) -> Result<String> {
        let mut presence = self.presence.lock();
        let presence = match &mut *presence {
            Some(presence) => presence,
            empty => empty.insert(self.tree.db.locks.announce(self.tree.id)?),
        };
        Ok(presence.name.clone())
    }

    fn watcher(&self) -> &Watcher {
        self.watcher.get_or_init(|| Watcher::new(self.tree.limits.watch))
    }

    /// What the opening scan finds happened before the owner came, and is no news to it.
    fn is_newcomer(&self, owner: &str) -> bool {
        let mut newcomers = self.newcomers.lock();
        let opening = self.board.status() == Status::Capturing;
        if opening {
            newcomers.insert(owner.to_owned());
        }
        opening
    }
}

/// The real path, of which the end need not exist.
fn resolve(path: &Path) -> PathBuf {
    let real = |existing: &Path| Some(fs::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?));
    path.ancestors().find_map(real).map_or_else(|| path.to_owned(), |real| real.components().collect())
}
