//! Compares a folder with its index, on several threads. Only reads the folder, and never follows a link.

mod allowance;
mod pending;
mod rules;
mod tracked;
mod visit;

use std::{
    collections::{BTreeSet, HashMap},
    num::NonZero,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use self::visit::{Job, Visitor};
pub use self::{
    pending::{Batch, Pending, Seen},
    rules::{Ignores, Rules},
    tracked::Tracked,
};
use crate::{
    Error, Limit, Limits, paths,
    platform::{self, Time, Watcher},
    store::{db::Db, index::FolderId},
};

/// A scan that is over sooner than this starts no threads.
const ALONE: Duration = Duration::from_millis(3);
const TICK: Duration = Duration::from_millis(5);

/// A working folder, and what every scan of it shares.
pub struct Tree {
    pub db: Arc<Db>,
    pub id: FolderId,
    pub root: PathBuf,
    pub closed: PathBuf,
    pub limits: Limits,
    pub ignores: Ignores,
    pub tracked: Tracked,
    /// How many callers are waiting for background work, which runs at low priority while there are none.
    pub waiting: AtomicUsize,
    pub stopped: AtomicBool,
}

pub struct Scan<'a> {
    pub tree: &'a Tree,
    /// List only these folders, and all of any folder found to be new or unwatched.
    pub only: Option<BTreeSet<String>>,
    pub watcher: Option<&'a Watcher>,
    /// Read no file: only name the folders whose listing is out of date.
    pub survey: bool,
    pub in_background: bool,
    /// When the newest open window was opened. While there is one, a root that is gone counts as empty.
    pub window_since: Option<Time>,
}

/// Why a scan did not finish.
pub enum Halt {
    Limit(Limit),
    Stopped,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Failed(error)
    }
}

type Sink<'a> = dyn FnMut(Batch) -> Result<(), Halt> + 'a;

struct Walk<'a> {
    scan: Scan<'a>,
    /// For each folder, its children that are in `only` or lead there.
    routes: HashMap<String, BTreeSet<String>>,
    queue: Mutex<Queue>,
    more: Condvar,
    halted: AtomicBool,
    files: AtomicU64,
    bytes: AtomicU64,
    /// Held while a large file is in memory.
    large_file: Mutex<()>,
}

#[derive(Default)]
struct Queue {
    jobs: Vec<Job>,
    running: usize,
    halt: Option<Halt>,
}

impl<'a> Scan<'a> {
    pub fn of(tree: &'a Tree) -> Scan<'a> {
        Scan { tree, only: None, watcher: None, survey: false, in_background: false, window_since: None }
    }

    /// Hands what it finds to `sink`, on the calling thread.
    pub fn run(self, sink: &mut Sink<'_>) -> Result<(), Halt> {
        self.tree.tracked.refresh();
        let mut routes: HashMap<String, BTreeSet<String>> = HashMap::new();
        for dir in self.only.iter().flatten() {
            let mut child = dir.as_str();
            for parent in paths::parents(dir) {
                routes.entry(parent.to_owned()).or_default().insert(child.to_owned());
                child = parent;
            }
        }
        let queue = Mutex::new(Queue { jobs: vec![Job::root(&self)], ..Queue::default() });
        let (more, halted, files, bytes, large_file) = Default::default();
        let walk = Walk { scan: self, routes, queue, more, halted, files, bytes, large_file };

        if !walk.is_gentle() {
            let start = Instant::now();
            walk.work(&|| start.elapsed() > ALONE, sink);
        }
        while !walk.halted.load(Relaxed) && !walk.queue.lock().jobs.is_empty() {
            walk.work_in_parallel(sink);
        }
        walk.queue.into_inner().halt.map_or(Ok(()), Err)
    }
}

impl Walk<'_> {
    fn is_gentle(&self) -> bool {
        self.scan.in_background && self.scan.tree.waiting.load(Relaxed) == 0
    }

    /// A thread cannot raise its priority again, so gentle workers leave when somebody starts to wait.
    fn work_in_parallel(&self, sink: &mut Sink<'_>) {
        let gentle = self.is_gentle();
        let cores = thread::available_parallelism().map_or(1, NonZero::get).min(8);
        let start = Instant::now();
        thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(8);
            for _ in 0..if gentle { cores.div_ceil(2) } else { cores } {
                let sender = sender.clone();
                scope.spawn(move || {
                    if gentle {
                        platform::lower_thread_priority();
                    }
                    self.work(&|| gentle && !self.is_gentle(), &mut |batch| sender.send(batch).or(Err(Halt::Stopped)));
                });
            }
            drop(sender);
            loop {
                let result = match batches.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Disconnected) => return,
                    _ if !gentle && start.elapsed() > self.scan.tree.limits.capture_time => {
                        Err(Halt::Limit(Limit::Time))
                    }
                    Err(RecvTimeoutError::Timeout) => Ok(()),
                    Ok(batch) => sink(batch),
                };
                if let Err(halt) = result {
                    return self.halt(halt);
                }
            }
        });
    }

    fn work(&self, should_leave: &dyn Fn() -> bool, sink: &mut Sink<'_>) {
        let mut visitor = Visitor::new(self, sink);
        while let Some(job) = self.next_job(should_leave) {
            let children = visitor.visit(&job).unwrap_or_else(|halt| {
                self.halt(halt);
                Vec::new()
            });
            let mut queue = self.queue.lock();
            queue.jobs.extend(children.into_iter().rev());
            queue.running -= 1;
            self.more.notify_all();
        }
        if let Err(halt) = self.check().and_then(|()| visitor.flush()) {
            self.halt(halt);
        }
    }

    fn next_job(&self, should_leave: &dyn Fn() -> bool) -> Option<Job> {
        let mut queue = self.queue.lock();
        while queue.halt.is_none() && !should_leave() {
            if let Some(job) = queue.jobs.pop() {
                queue.running += 1;
                return Some(job);
            }
            if queue.running == 0 {
                break;
            }
            self.more.wait(&mut queue);
        }
        None
    }

    /// Counts work against the limits.
    fn spend(&self, files: u64, bytes: u64) -> Result<(), Halt> {
        if self.files.fetch_add(files, Relaxed) + files > self.scan.tree.limits.folder_files {
            return Err(Halt::Limit(Limit::Files));
        }
        if self.bytes.fetch_add(bytes, Relaxed) + bytes > self.scan.tree.limits.folder_bytes {
            return Err(Halt::Limit(Limit::Bytes));
        }
        self.check()
    }

    fn check(&self) -> Result<(), Halt> {
        if self.halted.load(Relaxed) || self.scan.tree.stopped.load(Relaxed) { Err(Halt::Stopped) } else { Ok(()) }
    }

    /// The first reason stands.
    fn halt(&self, halt: Halt) {
        self.queue.lock().halt.get_or_insert(halt);
        self.halted.store(true, Relaxed);
        self.more.notify_all();
    }
}
