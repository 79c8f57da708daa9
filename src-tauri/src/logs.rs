//! Sends `tracing` to a rotating file of bounded size. Nothing that is logged holds a key or a message's body.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};

const FILE_BYTES: usize = 2 << 20;
const OLDER_FILES: usize = 3;

/// Where the logs are, unless they go to standard error for want of a folder.
pub struct LogFolder(pub Option<PathBuf>);

pub fn start(data_folder: Option<&Path>) -> LogFolder {
    let folder = data_folder.map(|data| data.join("logs")).filter(|logs| std::fs::create_dir_all(logs).is_ok());
    let subscriber = tracing_subscriber::fmt().with_ansi(false);
    match &folder {
        Some(folder) => {
            let limit = ContentLimit::BytesSurpassed(FILE_BYTES);
            let older = AppendCount::new(OLDER_FILES);
            let file = FileRotate::new(folder.join("belay.log"), older, limit, Compression::None, None);
            subscriber.with_writer(Mutex::new(file)).init();
        }
        None => subscriber.with_writer(std::io::stderr).init(),
    }

    // A desktop app's standard error is usually seen by nobody.
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        print_panic(panic);
        tracing::error!("{panic}");
    }));
    LogFolder(folder)
}

/// For a failure that nobody could act on, such as a window that is already gone.
pub trait OrLog {
    fn or_log(self, attempt: &str);
}

impl<T, E: std::fmt::Display> OrLog for Result<T, E> {
    fn or_log(self, attempt: &str) {
        if let Err(error) = self {
            tracing::warn!("cannot {attempt}: {error}");
        }
    }
}
