//! Knows which folders have changed, or that it does not know.
//!
//! The kernel queues an event inside the call that causes it. So reading the queue to its end sees every change made
//! before the read began: no thread listens, and no marker file has to be waited for.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ffi::OsStr,
    mem::{self, MaybeUninit},
    os::{fd::OwnedFd, unix::ffi::OsStrExt},
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use parking_lot::Mutex;
use rustix::{
    fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags},
    io::Errno,
};

use crate::paths;

/// NFS, SMB (three kinds), FUSE, 9P, Ceph, AFS, Lustre and VirtualBox: others can write there unseen.
const SHARED_FILE_SYSTEMS: [u32; 10] = [
    0x6969,
    0x517B,
    0xFF53_4D42,
    0xFE53_4D42,
    0x6573_5546,
    0x0102_1997,
    0x00C3_6400,
    0x5346_414F,
    0x0BD0_0BD0,
    0x786F_4256,
];

const EVENTS: WatchFlags = WatchFlags::MODIFY
    .union(WatchFlags::ATTRIB)
    .union(WatchFlags::CLOSE_WRITE) // The only trace of a write through a memory map.
    .union(WatchFlags::CREATE)
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::EXCL_UNLINK)
    .union(WatchFlags::DONT_FOLLOW)
    .union(WatchFlags::ONLYDIR);

pub struct Watcher {
    /// Empty once watching has proved impossible.
    watches: Mutex<Option<Watches>>,
    ran_out: AtomicBool,
}

struct Watches {
    queue: OwnedFd,
    by_dir: BTreeMap<String, i32>,
    by_id: HashMap<i32, String>,
    root_inode: u64,
    dirty: BTreeSet<String>,
    lost: bool,
}

impl Watcher {
    pub fn new(enabled: bool) -> Watcher {
        let queue = enabled.then(|| inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK));
        let ran_out = AtomicBool::new(matches!(queue, Some(Err(Errno::MFILE))));
        let watches = Mutex::new(queue.and_then(Result::ok).map(|queue| Watches {
            queue,
            by_dir: BTreeMap::new(),
            by_id: HashMap::new(),
            root_inode: 0,
            dirty: BTreeSet::new(),
            lost: false,
        }));
        Watcher { watches, ran_out }
    }

    /// Call before listing the folder, so that no change falls between the two.
    pub fn watch(&self, dir: &str, path: &Path) {
        let mut guard = self.watches.lock();
        let Some(watches) = guard.as_mut() else { return };
        match watches.add(dir, path) {
            Ok(()) | Err(Errno::NOENT | Errno::NOTDIR) => {}
            Err(Errno::ACCESS) => watches.lost = true,
            // Giving all the watches back leaves some for the user's other programs.
            Err(cause) => {
                self.ran_out.store(cause == Errno::NOSPC, Ordering::Relaxed);
                *guard = None;
            }
        }
    }

    /// Whether the system's limit on watches is why nothing is watched.
    pub fn ran_out(&self) -> bool {
        self.ran_out.load(Ordering::Relaxed)
    }

    pub fn is_watching(&self, dir: &str) -> bool {
        self.watches.lock().as_ref().is_some_and(|watches| watches.by_dir.contains_key(dir))
    }

    /// Nothing has changed since `take_dirty`.
    pub fn is_quiet(&self, root: &Path) -> bool {
        self.watches.lock().as_mut().is_some_and(|watches| watches.drain(root) && watches.dirty.is_empty())
    }

    /// The folders to list again. `None` calls for a full scan, which must watch every folder anew.
    pub fn take_dirty(&self, root: &Path) -> Option<BTreeSet<String>> {
        let mut guard = self.watches.lock();
        let watches = guard.as_mut()?;
        let complete = watches.drain(root);
        let dirty = mem::take(&mut watches.dirty);
        if !complete {
            watches.by_dir.clear();
            watches.by_id.clear();
            watches.lost = false;
        }
        complete.then_some(dirty)
    }

    /// For when what `take_dirty` returned could not be dealt with.
    pub fn lose_track(&self) {
        if let Some(watches) = self.watches.lock().as_mut() {
            watches.lost = true;
        }
    }

    pub fn stop(&self) {
        *self.watches.lock() = None;
    }
}

impl Watches {
    fn add(&mut self, dir: &str, path: &Path) -> Result<(), Errno> {
        if self.by_dir.contains_key(dir) {
            return Ok(());
        }
        if SHARED_FILE_SYSTEMS.contains(&(rustix::fs::statfs(path)?.f_type as u32)) {
            return Err(Errno::NOTSUP);
        }
        if dir.is_empty() {
            self.root_inode = rustix::fs::lstat(path)?.st_ino;
        }
        let id = inotify::add_watch(&self.queue, path, EVENTS)?;
        self.by_dir.insert(dir.to_owned(), id);
        // One folder under two names (a move not yet read, a bind mount) reports to only one of them.
        self.lost |= self.by_id.insert(id, dir.to_owned()).is_some();
        Ok(())
    }

    /// Reads the queue, and says whether `dirty` is the whole truth.
    fn drain(&mut self, root: &Path) -> bool {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        let mut to_rescan = BTreeSet::new();
        // A program that writes without pause must not hold the reader here.
        for count in 0.. {
            let event = match reader.next() {
                Err(Errno::AGAIN) => break,
                Ok(event) if count < 100_000 => event,
                _ => {
                    self.lost = true;
                    break;
                }
            };
            self.lost |= event.events().intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT);
            let Some(dir) = self.by_id.get(&event.wd()) else {
                // Left over from before a full scan, which did not ask for it again.
                _ = inotify::remove_watch(&self.queue, event.wd());
                continue;
            };
            if !self.dirty.contains(dir) {
                self.dirty.insert(dir.clone());
            }
            match event.file_name().map(|name| OsStr::from_bytes(name.to_bytes())) {
                // Other ignore rules may now apply below.
                Some(name) if name == ".gitignore" || name == ".git" => _ = to_rescan.insert(dir.clone()),
                Some(name) if event.events().contains(ReadFlags::ISDIR) => {
                    to_rescan.insert(paths::join(dir, &paths::encode(name)));
                }
                None if event.events().contains(ReadFlags::IGNORED) => _ = to_rescan.insert(dir.clone()),
                _ => {}
            }
        }
        to_rescan.iter().for_each(|dir| self.forget(dir));
        let same_root = rustix::fs::lstat(root).is_ok_and(|stat| stat.st_ino == self.root_inode);
        self.lost |= !same_root || !self.by_dir.contains_key("");
        !self.lost
    }

    /// An observation scans all of any folder that it finds unwatched.
    fn forget(&mut self, dir: &str) {
        let Some((parent, _)) = paths::split(dir) else {
            self.lost = true;
            return;
        };
        self.dirty.insert(parent.to_owned());
        // `0` is the character after `/`.
        let below = self.by_dir.range(format!("{dir}/")..format!("{dir}0")).map(|(below, _)| below.clone());
        for dir in below.chain([dir.to_owned()]).collect::<Vec<_>>() {
            if let Some(id) = self.by_dir.remove(&dir) {
                self.by_id.remove(&id);
                _ = inotify::remove_watch(&self.queue, id);
            }
        }
    }
}
