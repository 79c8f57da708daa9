//! Which specs this harness is working on now. One session at a time, of any process, works on a spec.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use belay_journal::SessionLock;
use belay_protocol::{Event, FailureCode};
use parking_lot::Mutex;

use crate::{Error, Result, Session, Update};

static BY_FOLDER: Mutex<BTreeMap<PathBuf, Live>> = Mutex::new(BTreeMap::new());
/// Counts the changes that no spec's file shows.
static REVISION: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Default)]
pub struct Live {
    pub session: String,
    /// By the tasks' ids.
    pub queued: HashSet<String>,
    pub running: HashSet<String>,
    progress: (usize, usize),
}

/// A session's hold on a spec, until it is dropped.
pub struct Claim {
    session: Arc<Session>,
    pub name: String,
    pub folder: PathBuf,
    _everywhere: SessionLock,
}

impl Claim {
    pub fn new(session: &Arc<Session>, name: &str) -> Result<Self> {
        let (folder, mut all) = (session.project().folder(name)?, BY_FOLDER.lock());
        let busy = |who| {
            Error::new(FailureCode::Busy, format!("{who} is working on the spec {name}. Wait for it, or stop it."))
        };
        if all.contains_key(&folder) {
            return Err(busy("Another session"));
        }
        let key = format!("spec-{}", &blake3::hash(folder.as_os_str().as_encoded_bytes()).to_hex()[..32]);
        let lock = session.services.journal.lock(&key)?.ok_or_else(|| busy("Another Belay process"))?;
        all.insert(folder.clone(), Live { session: session.id().to_owned(), ..Live::default() });
        touch();
        Ok(Self { session: session.clone(), name: name.to_owned(), folder, _everywhere: lock })
    }

    pub fn change(&self, change: impl FnOnce(&mut Live)) {
        BY_FOLDER.lock().get_mut(&self.folder).map(change);
        touch();
    }

    pub fn report(&self, (done, total): (usize, usize)) {
        let mut moved = false;
        self.change(|live| moved = std::mem::replace(&mut live.progress, (done, total)) != (done, total));
        if moved {
            self.session.announce(&Update::Event(Event::Progress { done, total }));
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.report((0, 0));
        BY_FOLDER.lock().remove(&self.folder);
        touch();
    }
}

pub fn of(folder: &Path) -> Option<Live> {
    BY_FOLDER.lock().get(folder).cloned()
}

/// For a client that attaches while tasks run.
pub fn progress_of(session: &str) -> Option<Update> {
    let (done, total) = BY_FOLDER.lock().values().find(|live| live.session == session)?.progress;
    (total > 0).then_some(Update::Event(Event::Progress { done, total }))
}

pub fn revision() -> u64 {
    REVISION.load(Ordering::Relaxed)
}

pub fn touch() {
    REVISION.fetch_add(1, Ordering::Relaxed);
}
