//! The folder's coverage, for those who read it, listen to it or wait on it.

use std::{collections::BTreeMap, time::Duration};

use parking_lot::{Condvar, Mutex};

use super::Shared;
use crate::{
    Coverage, Error, Gap, Held, Listing, Result, Status, Uncovered, paths,
    scan::{Halt, Tree},
    store::{index, shape},
};

type Listener = Box<dyn Fn(&Coverage) -> bool + Send + Sync>;

pub struct Board {
    coverage: Mutex<Coverage>,
    changed: Condvar,
    listeners: Mutex<Vec<Listener>>,
}

impl Default for Board {
    fn default() -> Board {
        Board { coverage: Mutex::new(nothing(Status::Capturing)), changed: Condvar::new(), listeners: Mutex::default() }
    }
}

impl Board {
    pub fn coverage(&self) -> Coverage {
        self.coverage.lock().clone()
    }

    pub fn status(&self) -> Status {
        self.coverage.lock().status.clone()
    }

    pub fn listen(&self, listener: Listener) {
        self.listeners.lock().push(listener);
    }

    /// The status once the capture is over, or after `timeout`.
    pub fn wait(&self, timeout: Duration) -> Status {
        let mut coverage = self.coverage.lock();
        self.changed.wait_while_for(&mut coverage, |coverage| coverage.status == Status::Capturing, timeout);
        coverage.status.clone()
    }

    pub fn post_progress(&self, files: u64) {
        self.post(Coverage { files, ..nothing(Status::Capturing) });
    }

    fn post(&self, coverage: Coverage) {
        // Taken first, so that listeners hear changes in order.
        let mut listeners = self.listeners.lock();
        if std::mem::replace(&mut *self.coverage.lock(), coverage.clone()) != coverage {
            listeners.retain(|listener| listener(&coverage));
            self.changed.notify_all();
        }
    }
}

impl Shared {
    pub(super) fn listing(&self, since: Option<u64>) -> Result<Listing> {
        let Tree { db, id, root, .. } = &self.tree;
        let root = dunce::simplified(root);
        if self.board.status() != Status::Full {
            return Ok(Listing {
                generation: 0,
                whole: true,
                paths: vec![(root.to_owned(), Held::Uncovered(Gap::Shrunk))],
            });
        }
        db.read(|db| {
            let changes = since.map(|since| shape::since(db, *id, since as i64)).transpose()?.flatten();
            let whole = changes.is_none();
            let found = changes.map_or_else(|| shape::whole(db, *id), Ok)?;
            let paths = BTreeMap::from_iter(found.into_iter().map(|(key, held)| (paths::path_of(root, &key), held)));
            Ok(Listing { generation: shape::generation(db)? as u64, whole, paths: paths.into_iter().collect() })
        })
    }

    pub(super) fn post_full(&self) -> Result<()> {
        let (files, uncovered, uncovered_count) = self.tree.db.read(|db| index::summary(db, self.tree.id))?;
        let out_of_watches = self.watcher().ran_out();
        self.board.post(Coverage { status: Status::Full, files, uncovered, uncovered_count, out_of_watches });
        Ok(())
    }

    /// Shows why a scan did not finish. Past a limit, work goes on with less coverage; a failure is returned.
    pub(super) fn post_halt(&self, halt: Halt) -> Result<()> {
        match halt {
            Halt::Stopped => Ok(()),
            Halt::Limit(limit) => {
                self.watcher().stop();
                let uncovered = vec![Uncovered { path: ".".to_owned(), reason: Gap::Shrunk }];
                self.board.post(Coverage { uncovered, uncovered_count: 1, ..nothing(Status::Shrunk(limit)) });
                Ok(())
            }
            Halt::Failed(error) => {
                self.watcher().lose_track();
                let (path, cause) = match &error {
                    Error::Io { path, cause } => (path, cause.to_string()),
                    Error::Store { path, cause } => (path, cause.clone()),
                    other => (&self.tree.root, other.to_string()),
                };
                self.board.post(nothing(Status::Failed { path: path.display().to_string(), cause }));
                Err(error)
            }
        }
    }
}

fn nothing(status: Status) -> Coverage {
    Coverage { status, files: 0, uncovered: Vec::new(), uncovered_count: 0, out_of_watches: false }
}
