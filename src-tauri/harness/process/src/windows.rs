//! Windows: a command is a job object. The system ends its processes when the harness's handle closes.

use std::io::{self, PipeReader, Read};
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use win32job::{ExtendedLimitInfo, Job};

use crate::environment::Variables;
use crate::{Ending, Shell, find_program};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Without this, output comes in the system's legacy code page, mixed with progress bars.
const PROLOGUE: &str = "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); \
                        [Console]::InputEncoding = $OutputEncoding; $ProgressPreference = 'SilentlyContinue'";
/// Version 5.1 would read a file in the legacy code page, so that a healthy one looks broken, and write UTF-16.
const FILES_AS_UTF8: &str =
    "if ($PSVersionTable.PSVersion.Major -lt 6) { $PSDefaultParameterValues['*:Encoding'] = 'utf8' }";
/// PowerShell takes each of these for a single quote.
const QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];
/// PowerShell would report every failure as 1. A program keeps its own code, and one that cannot start gets bash's.
const EPILOGUE: &str = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; \
                        switch ($Error[0].Exception) { \
                        { $_ -is [Management.Automation.CommandNotFoundException] } { exit 127 } \
                        { $_ -is [Management.Automation.ApplicationFailedException] } { exit 126 } \
                        { $_ -is [Management.Automation.PSSecurityException] } { exit 126 } }; exit 1 }";

pub(crate) static SHELL: LazyLock<Shell> = LazyLock::new(|| match find_program("pwsh.exe") {
    Some(program) => Shell { program, name: "PowerShell 7" },
    None => {
        let windows = std::env::var_os("SystemRoot").map_or_else(|| PathBuf::from(r"C:\Windows"), PathBuf::from);
        let program = windows.join(r"System32\WindowsPowerShell\v1.0\powershell.exe");
        Shell { program, name: "Windows PowerShell 5.1 (no && or ||)" }
    }
});

pub(crate) fn shell_command(line: &str) -> Command {
    let mut command = Command::new(&SHELL.program);
    command.args(["-NoLogo", "-NoProfile", "-NonInteractive", "-Command"]);
    // The line is parsed only after the prologue has run, or a syntax error would come in the legacy code page.
    let quoted = QUOTES.iter().fold(line.to_owned(), |line, quote| line.replace(*quote, &format!("{quote}{quote}")));
    command.arg(format!("{PROLOGUE}; {FILES_AS_UTF8}; Invoke-Expression '{quoted}\n{EPILOGUE}'"));
    command
}

pub(crate) fn ending(status: ExitStatus) -> Ending {
    Ending::Exited(status.code().unwrap_or(1))
}

/// A program started from the Start menu already has the user's variables.
pub(crate) async fn terminal_variables(_inherited: &Variables) -> Variables {
    Variables::new()
}

/// A child and all that it starts. `None` once ended.
pub(crate) struct Tree(Mutex<Option<Job>>);

impl Tree {
    pub(crate) fn spawn(mut command: Command, mark: String) -> io::Result<(Child, Self)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let child = command.env("BELAY_JOB", mark).creation_flags(CREATE_NO_WINDOW).kill_on_drop(true).spawn()?;
        // PowerShell takes far longer to start than this, so it has no children yet.
        job.assign_process(child.raw_handle().expect("a child not waited for has a handle") as isize)?;
        Ok((child, Self(Mutex::new(Some(job)))))
    }

    pub(crate) fn is_alive(&self) -> bool {
        // The query fails when there are too many processes for its list.
        self.0.lock().as_ref().is_some_and(|job| !job.query_process_id_list().is_ok_and(|ids| ids.is_empty()))
    }

    pub(crate) fn end(&self) {
        self.0.lock().take();
    }
}

/// No process can leave a job object, so there is nothing to find by its mark.
pub(crate) fn end_all(_mark: &str, trees: &[Arc<Tree>]) {
    trees.iter().for_each(|tree| tree.end());
}

/// An anonymous pipe can only be read by blocking, so a thread does.
pub(crate) struct Pipe(mpsc::Receiver<Vec<u8>>);

impl Pipe {
    pub(crate) fn new(mut reader: PipeReader) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel(4);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 64 * 1024];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                if sender.blocking_send(buffer[..count].to_vec()).is_err() {
                    break;
                }
            }
        })?;
        Ok(Self(receiver))
    }

    /// The next bytes, or none at the end. Loses nothing when cancelled.
    pub(crate) async fn read(&mut self) -> Vec<u8> {
        self.0.recv().await.unwrap_or_default()
    }
}
