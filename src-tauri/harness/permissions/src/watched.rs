//! A file's text, kept current at the cost of one `stat`.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::Problem;

/// The coarsest clock that a file system stamps with. Within one tick, a second write can look like the first.
const TICK: Duration = Duration::from_secs(2);

type Stamp = (u64, Option<SystemTime>, [i64; 3]);

pub(crate) struct Watched {
    pub(crate) path: PathBuf,
    /// `None` if there is no such file.
    pub(crate) text: Option<Result<String, Problem>>,
    settled: Option<Stamp>,
}

impl Watched {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, text: None, settled: None }
    }

    /// Whether the text has changed.
    pub(crate) fn refresh(&mut self) -> bool {
        let found = match fs::symlink_metadata(&self.path) {
            Ok(found) if found.is_symlink() => fs::metadata(&self.path).ok(),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                self.settled = None;
                return self.text.take().is_some();
            }
            found => found.ok(),
        };
        let stamp = found.map(|found| (found.len(), found.modified().ok(), identity(&found)));
        if stamp.is_some() && stamp == self.settled {
            return false;
        }
        let is_old = |time: SystemTime| time.elapsed().is_ok_and(|age| age > TICK);
        let settled = stamp.filter(|(_, modified, _)| modified.is_some_and(is_old));
        let text = belay_config::rule_file_text(&self.path).transpose();
        self.settled = settled.filter(|_| matches!(text, Some(Ok(_))));
        std::mem::replace(&mut self.text, text) != self.text
    }
}

#[cfg(unix)]
fn identity(found: &Metadata) -> [i64; 3] {
    use std::os::unix::fs::MetadataExt;
    [found.ino() as i64, found.ctime(), found.ctime_nsec()]
}

#[cfg(windows)]
fn identity(found: &Metadata) -> [i64; 3] {
    use std::os::windows::fs::MetadataExt;
    [found.creation_time() as i64, found.file_attributes().into(), 0]
}
