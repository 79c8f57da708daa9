//! Work that no prompt waits for: the opening capture, and the scan after a turn.

use std::{
    collections::BTreeSet,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
        mpsc,
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    Shared,
    observe::{self, Extent},
};
use crate::{
    Error, Limit, Result, Status,
    platform::Watcher,
    scan::{Halt, Pending, Scan, Tree},
    store::{collect, index, log::Role, outside},
};

/// Background work holds back this long, so that a launch or the next prompt has the machine to itself.
const DELAY: Duration = Duration::from_millis(50);
const POLL: Duration = Duration::from_millis(10);
const PROGRESS: Duration = Duration::from_millis(200);
/// How long `refresh` waits at most, and up to how many files it waits for a scan at all.
const REFRESH: Duration = Duration::from_millis(250);
const QUICK_SCAN: u64 = 2000;

#[derive(Default)]
pub struct Threads {
    running: Mutex<Vec<JoinHandle<()>>>,
    /// Held by the one thread that is opening or settling.
    turn: Mutex<()>,
    settle_queued: AtomicBool,
    refreshing: AtomicBool,
}

impl Shared {
    pub(super) fn start_opening(self: &Arc<Self>) {
        self.spawn(|shared| {
            let _turn = shared.threads.turn.lock();
            if shared.board.status() == Status::Capturing && shared.hold_back() {
                let opened = shared.open().or_else(|halt| shared.post_halt(halt));
                if opened.is_ok() && !shared.tree.stopped.load(SeqCst) {
                    _ = shared.tidy().map_err(|error| shared.post_halt(error.into()));
                }
            }
        });
    }

    pub(super) fn start_settling(self: &Arc<Self>) {
        let Tree { db, limits, .. } = &self.tree;
        match self.board.status() {
            Status::Failed { .. } => self.reopen(),
            Status::Shrunk(Limit::FreeSpace) if db.free_bytes() / 2 > limits.free_bytes => self.reopen(),
            _ if self.threads.settle_queued.swap(true, SeqCst) => {}
            _ => self.spawn(|shared| {
                let _turn = shared.threads.turn.lock();
                let go_on = shared.hold_back();
                shared.threads.settle_queued.store(false, SeqCst);
                if go_on {
                    _ = shared.settle().map_err(|halt| shared.post_halt(halt));
                }
            }),
        }
    }

    /// Waits until the folder is captured or known to be too large. A capture that had failed is tried again.
    pub(super) fn wait_for_capture(self: &Arc<Self>, cancelled: &dyn Fn() -> bool) -> Result<()> {
        match self.board.status() {
            Status::Full | Status::Shrunk(_) => return Ok(()),
            Status::Failed { .. } => self.reopen(),
            Status::Capturing => {}
        }
        self.tree.waiting.fetch_add(1, SeqCst);
        self.wake();
        let result = loop {
            match self.board.wait(POLL) {
                Status::Capturing if cancelled() => break Err(Error::Cancelled),
                Status::Capturing => {}
                Status::Failed { path, cause } => {
                    break Err(Error::Io { path: path.into(), cause: io::Error::other(cause) });
                }
                Status::Full | Status::Shrunk(_) => break Ok(()),
            }
        };
        self.tree.waiting.fetch_sub(1, SeqCst);
        result
    }

    /// Observes on another thread, and waits for that only while it is quick.
    pub(super) fn refresh(self: &Arc<Self>) {
        let coverage = self.board.coverage();
        if coverage.status != Status::Full
            || self.watcher().is_quiet(&self.tree.root)
            || self.threads.refreshing.swap(true, SeqCst)
        {
            return;
        }
        let is_quick = self.watcher().is_watching("") || coverage.files <= QUICK_SCAN;
        let (done, finished) = mpsc::channel::<()>();
        self.spawn(move |shared| {
            // A failure shows in the folder's coverage.
            _ = shared.lock().and_then(|locked| shared.observe(&locked, Extent::Whole));
            shared.threads.refreshing.store(false, SeqCst);
            drop(done);
        });
        if is_quick {
            _ = finished.recv_timeout(REFRESH);
        }
    }

    pub(super) fn stop(&self) {
        self.tree.stopped.store(true, SeqCst);
        self.wake();
        let running = std::mem::take(&mut *self.threads.running.lock());
        for thread in running.into_iter().filter(|thread| thread.thread().id() != thread::current().id()) {
            _ = thread.join();
        }
    }

    fn reopen(self: &Arc<Self>) {
        self.board.post_progress(0);
        self.start_opening();
    }

    fn open(&self) -> Result<(), Halt> {
        let tree = &self.tree;
        // Announces this process, and deals with any write that a crash cut short.
        drop(self.lock()?);
        let only_capturer = loop {
            match tree.db.locks.try_exclusive(&format!("capture_{}", tree.id))? {
                Some(lock) => break lock,
                None if tree.stopped.load(SeqCst) => return Err(Halt::Stopped),
                None => thread::park_timeout(POLL),
            }
        };
        let ready = tree.db.write(|db| match index::touch(db, tree.id)? {
            // A capture that was cut short leaves contents that nothing refers to.
            Some(false) => collect::request(db).map(|()| false),
            ready => Ok(ready.is_some()),
        })?;
        // The scan below is a full one, so whatever the watcher had to say is moot.
        self.watcher().lose_track();
        self.watcher().take_dirty(&tree.root);
        let stale = if ready {
            drop(only_capturer);
            self.survey(Some(self.watcher()))?
        } else {
            let captured = self.capture();
            // One that ran out of time goes on from there when the folder is next opened.
            if let Err(Halt::Limit(Limit::Files | Limit::Bytes | Limit::FreeSpace)) = captured {
                tree.db.write(|db| index::remove(db, tree.id).and(collect::request(db)))?;
            }
            // A command that waits for this capture needs the room, and once it runs it keeps collection out.
            if let Err(Halt::Limit(Limit::FreeSpace)) = captured {
                collect::soon(&tree.db, &tree.limits)?;
            }
            captured?;
            BTreeSet::new()
        };

        let locked = self.lock()?;
        self.observe(&locked, Extent::Dirs(stale))?;
        // Edits made meanwhile are not in a first capture, and only a whole observation closes what a crash left open.
        if !ready || !locked.open.is_empty() {
            self.observe_then(&locked, Extent::Whole, |db| index::set_ready(db, tree.id))?;
        }
        let mut newcomers = self.newcomers.lock();
        tree.db.write(|db| newcomers.drain().try_for_each(|owner| outside::join(db, tree.id, &owner)))?;
        if self.board.status() == Status::Capturing && !tree.stopped.load(SeqCst) {
            self.post_full()?;
        }
        Ok(())
    }

    /// The first capture. It does not hold the folder's lock, so edits go on meanwhile.
    fn capture(&self) -> Result<(), Halt> {
        let tree = &self.tree;
        // A count first, so that a home folder is turned down before any of it is copied.
        self.survey(None)?;
        let _held = tree.db.locks.hold_off_collection()?;
        let (mut pending, mut posted) = (Pending::default(), Instant::now());
        Scan { watcher: Some(self.watcher()), in_background: true, ..Scan::of(tree) }.run(&mut |batch| {
            pending.push(tree, batch)?;
            if pending.is_full() {
                tree.db.write(|db| observe::commit(db, tree, &[], &mut pending))?;
            }
            if posted.elapsed() > PROGRESS {
                self.board.post_progress(pending.files);
                posted = Instant::now();
            }
            Ok(())
        })?;
        Ok(tree.db.write(|db| observe::commit(db, tree, &[], &mut pending))?)
    }

    /// A full stat scan that holds no lock. Returns the folders that need a closer look.
    fn survey(&self, watcher: Option<&Watcher>) -> Result<BTreeSet<String>, Halt> {
        let mut stale = BTreeSet::new();
        Scan { survey: true, watcher, in_background: true, ..Scan::of(&self.tree) }.run(&mut |mut batch| {
            stale.append(&mut batch.stale);
            Ok(())
        })?;
        Ok(stale)
    }

    fn settle(&self) -> Result<(), Halt> {
        if self.board.status() == Status::Full {
            let stale = self.survey(None)?;
            if !stale.is_empty() {
                let locked = self.lock()?;
                // Whatever the watcher missed is older than any window that is open now.
                if locked.open.iter().all(|set| set.role == Role::Job) {
                    self.observe(&locked, Extent::Dirs(stale))?;
                }
            }
            // Another process may have been the one to see the changes.
            if self.board.status() == Status::Full {
                self.post_full()?;
            }
        }
        Ok(self.tidy()?)
    }

    fn tidy(&self) -> Result<()> {
        let Tree { db, limits, .. } = &self.tree;
        if db.needs_sync() {
            db.sync()?;
            db.trim()?;
        }
        collect::if_due(db, limits)
    }

    /// Pauses for `DELAY`, or until somebody waits. False if the folder has been dropped.
    fn hold_back(&self) -> bool {
        let start = Instant::now();
        while !self.tree.stopped.load(SeqCst) && self.tree.waiting.load(SeqCst) == 0 {
            let Some(left) = DELAY.checked_sub(start.elapsed()) else { break };
            thread::park_timeout(left);
        }
        !self.tree.stopped.load(SeqCst)
    }

    fn spawn(self: &Arc<Self>, work: impl FnOnce(&Shared) + Send + 'static) {
        let shared = self.clone();
        let mut running = self.threads.running.lock();
        running.retain(|thread| !thread.is_finished());
        running.push(thread::spawn(move || work(&shared)));
    }

    fn wake(&self) {
        self.threads.running.lock().iter().for_each(|thread| thread.thread().unpark());
    }
}
