//! Confines a command to a project: it writes nowhere else, reads no hidden path and reaches no network.
//!
//! Knows nothing of rules or checkpoints. The caller says which paths are which.

mod obstacle;
mod personal;
#[cfg(unix)]
mod variables;
mod wall;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "macos")), path = "none.rs")]
mod system;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, LazyLock, OnceLock};
use std::{fs, io};

use tempfile::TempDir;

use crate::OWNER;
use crate::environment::Variables;

pub use obstacle::Obstacle;
pub(crate) use obstacle::explain;
pub use personal::personal_folders;
pub(crate) use wall::Wall;

/// What one command may touch. Paths are absolute, need not exist, and stand for all that is below them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sandbox {
    /// The one folder of the user's that can be written, with links resolved.
    pub project: PathBuf,
    pub read_only: Vec<PathBuf>,
    /// Neither read nor written. A hidden folder that holds the project does not hide the project.
    pub hidden: Vec<PathBuf>,
    /// Folders that look empty, but for the project, toolchains and what is `readable`.
    pub veiled: Vec<PathBuf>,
    /// What can be read even in a `veiled` folder or the system's temporary one, which commands do not see.
    pub readable: Vec<PathBuf>,
}

impl Sandbox {
    /// Whether commands can be confined to `project`, or else why not and what to do. The first call blocks for a trial.
    pub fn availability(project: &Path) -> Result<(), String> {
        static TRIAL: LazyLock<Result<(), String>> = LazyLock::new(|| trial().map_err(|error| system::advice(&error)));
        let temporary = std::env::temp_dir();
        let mut trusted = system::PROGRAM_FOLDERS.iter().map(Path::new).chain([temporary.as_path()]);
        match trusted.find(|folder| fs::canonicalize(folder).is_ok_and(|folder| folder.starts_with(project))) {
            Some(folder) => Err(format!(
                "The project holds {}, which the sandbox relies on. Open a narrower folder.",
                folder.display()
            )),
            None => TRIAL.clone(),
        }
    }

    pub(crate) fn with_toolchains(&self, variables: &Variables) -> Self {
        let mut sandbox = self.clone();
        sandbox.readable.extend(personal::toolchains(&self.project, variables));
        sandbox
    }

    fn veils(&self, resolved: &Path) -> bool {
        let holds = |folder: &PathBuf| resolved.starts_with(folder);
        let mut shown = self.readable.iter().flat_map(fs::canonicalize).chain([self.project.clone()]);
        self.veiled.iter().any(holds) && !shown.any(|folder| holds(&folder) || folder.starts_with(resolved))
    }
}

fn trial() -> io::Result<()> {
    let folder = private_folder("trial")?;
    let sandbox = Sandbox { project: fs::canonicalize(folder.path())?, ..Sandbox::default() };
    let enclosure = Enclosure::new(Reach::Loopback)?;
    let output =
        enclosure.command(&sandbox, ":", &sandbox.project, &Variables::new())?.stdin(Stdio::null()).output()?;
    let complaint = || io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    output.status.success().then_some(()).ok_or_else(complaint)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Loopback,
    Network,
}

/// What a session's confined commands share. Dropping it ends them and deletes their temporary files.
pub(crate) struct Enclosure {
    // Declared first, so that the processes end before their files go.
    shared: system::Shared,
    scratch: TempDir,
    logs: TempDir,
}

impl Enclosure {
    fn new(reach: Reach) -> io::Result<Self> {
        if reach == Reach::Network && !cfg!(target_os = "linux") {
            return Err(io::Error::other("only Linux can keep credentials from a command that has the network"));
        }
        #[cfg(unix)]
        crate::platform::withhold_inherited_files()?;
        #[cfg(target_os = "linux")]
        let shared = system::Shared::new(reach);
        #[cfg(not(target_os = "linux"))]
        let shared = system::Shared::default();
        Ok(Self { shared, scratch: private_folder("tmp")?, logs: private_folder("logs")? })
    }

    /// The process that runs `line` in `shared`, which is made if need be, and a folder for its log that it can read.
    ///
    /// Further arguments are the line's `$0` and so on.
    pub(crate) async fn enter(
        shared: &OnceLock<Arc<Self>>,
        reach: Reach,
        sandbox: Sandbox,
        line: &str,
        folder: &Path,
        variables: Variables,
    ) -> io::Result<(tokio::process::Command, PathBuf)> {
        let enclosure = match shared.get() {
            Some(enclosure) => enclosure.clone(),
            None => Self::new(reach).map(|new| shared.get_or_init(|| Arc::new(new)).clone())?,
        };
        let (line, folder) = (line.to_owned(), folder.to_owned());
        tokio::task::spawn_blocking(move || {
            Ok((enclosure.command(&sandbox, &line, &folder, &variables)?.into(), enclosure.logs().into()))
        })
        .await?
    }

    /// Blocks.
    fn command(
        &self,
        sandbox: &Sandbox,
        line: &str,
        folder: &Path,
        variables: &Variables,
    ) -> io::Result<std::process::Command> {
        let mut sandbox = sandbox.clone();
        sandbox.readable.push(self.logs().into());
        self.shared.command(&sandbox, &fs::canonicalize(self.scratch.path())?, line, folder, variables)
    }

    /// Where output is saved so that later commands can read it.
    fn logs(&self) -> &Path {
        self.logs.path()
    }

    /// Blocks until the processes that [`Self::is_occupied`] sees are gone.
    pub(crate) fn vacate(&self) {
        self.shared.vacate();
    }

    /// Whether any process is inside, as far as the system can tell without a list of jobs.
    pub(crate) fn is_occupied(&self) -> bool {
        self.shared.is_occupied()
    }
}

/// Named so that the watchdog deletes it after a crash.
fn private_folder(purpose: &str) -> io::Result<TempDir> {
    let prefix = format!("{}{purpose}-", *OWNER);
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(&prefix).tempdir()
}
