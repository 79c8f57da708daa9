//! An editor's files and terminal, in place of Belay's own. Text that the user has not saved is never lost.
//!
//! Unsaved text is saved, as the user's own change, before the agent or a restore changes its file.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use belay_process::Outcome;
pub use belay_process::{Ending, Invocation};
use belay_tools::{Fingerprint, Proposal, Shell, ShellOutput};
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Error, Result, Session};

/// How long an editor may take to notice that a file has changed on disk.
const RELOAD_TIME: Duration = Duration::from_millis(500);
const READ_PATIENCE: Duration = Duration::from_secs(10);
/// It may format the file, or ask the user.
const WRITE_PATIENCE: Duration = Duration::from_secs(60);
const MOST_FILE_BYTES: u64 = 16_000_000;
/// Of one restore. Asking about a file makes some editors open it.
const MOST_FILES_ASKED_ABOUT: usize = 500;

/// The client's answer, or its reason for giving none.
pub type Reply<T> = BoxFuture<'static, std::result::Result<T, String>>;

pub trait EditorMethods: Send + Sync {
    fn read(&self, session: &str, path: &Path) -> Reply<String>;
    fn write(&self, session: &str, path: &Path, text: &str) -> Reply<()>;
    /// Shows the terminal on the `call`. The command has ended when this resolves.
    fn run(&self, session: &str, call: &str, command: Invocation, cancel: CancellationToken) -> Reply<Ran>;
}

/// What an editor's terminal holds once its command has ended.
pub struct Ran {
    pub output: String,
    /// The start of the output is gone.
    pub truncated: bool,
    pub ending: Ending,
}

#[derive(Clone, Copy)]
pub struct EditorOffers {
    pub read: bool,
    pub write: bool,
    pub terminal: bool,
}

pub struct Editor {
    methods: Box<dyn EditorMethods>,
    offers: EditorOffers,
    /// Each file's text when the editor and the disk last agreed. If the editor still has it, it has not reloaded.
    agreed: Mutex<HashMap<PathBuf, Fingerprint>>,
}

/// A file of the project, on disk and in the editor.
struct Buffer {
    disk: Option<Vec<u8>>,
    /// `None` if the editor has none.
    text: Option<String>,
    /// What the file would hold if it were saved, if that differs.
    unsaved: Option<Vec<u8>>,
}

impl Editor {
    pub fn new(methods: impl EditorMethods + 'static, offers: EditorOffers) -> Self {
        Self { methods: Box::new(methods), offers, agreed: Mutex::default() }
    }

    /// `None` for what is not the editor's to handle: a file outside the project, or one that is not UTF-8 text.
    fn open(&self, session: &Session, path: &Path) -> Option<Buffer> {
        if !self.offers.read || !path.starts_with(session.root()) {
            return None;
        }
        let (buffer, age) = self.look(session, path)?;
        match RELOAD_TIME.checked_sub(age).filter(|_| buffer.unsaved.is_some()) {
            Some(rest) => std::thread::sleep(rest),
            None => return Some(buffer),
        }
        self.look(session, path).map(|(buffer, _)| buffer)
    }

    /// Also returns how long ago the file was written.
    fn look(&self, session: &Session, path: &Path) -> Option<(Buffer, Duration)> {
        let (disk, age) = match fs::symlink_metadata(path) {
            Ok(found) if !found.is_file() || found.len() > MOST_FILE_BYTES => return None,
            Ok(found) => (Some(fs::read(path).ok()?), found.modified().ok()?.elapsed().unwrap_or_default()),
            Err(_) => (None, RELOAD_TIME),
        };
        let saved = str::from_utf8(disk.as_deref().unwrap_or_default()).ok().filter(|saved| !saved.contains('\0'))?;
        let text = wait(self.methods.read(session.id(), path), READ_PATIENCE).ok();
        let (held, mut agreed) = (text.as_deref().map(gist), self.agreed.lock());
        let unsaved = match (&text, held) {
            (_, Some(held)) if held == gist(saved) => agreed.insert(path.to_owned(), held).and(None),
            (Some(text), held) if held.as_ref() != agreed.get(path) => {
                Some(belay_tools::as_saved(saved.as_bytes(), text))
            }
            _ => None,
        };
        Some((Buffer { disk, text, unsaved }, age))
    }

    /// Returns what the file then holds, which a formatter may have changed.
    fn save(&self, session: &Session, path: &Path, buffer: &Buffer) -> Result<Option<Vec<u8>>> {
        let (Some(unsaved), Some(text)) = (&buffer.unsaved, &buffer.text) else { return Ok(buffer.disk.clone()) };
        let failed =
            |cause: String| Error::invalid(format!("{} has unsaved changes in the editor. {cause}", path.display()));
        if !self.offers.write {
            return Err(failed("The user must save it first.".to_owned()));
        }
        wait(self.methods.write(session.id(), path, text), WRITE_PATIENCE).map_err(failed)?;
        // Some editors change only their buffer.
        if fs::read(path).ok() == buffer.disk {
            fs::write(path, unsaved).map_err(|cause| failed(format!("It cannot be saved: {cause}")))?;
        }
        self.agreed.lock().insert(path.to_owned(), gist(text));
        Ok(fs::read(path).ok())
    }
}

impl Session {
    pub(crate) fn editor(&self) -> Option<Arc<Editor>> {
        self.state().clients.iter().filter(|client| !client.is_gone()).find_map(|client| client.editor())
    }

    /// `None` if there is no editor's terminal for such a command.
    pub(crate) async fn run_in_editor(
        &self,
        shell: &Shell,
        call: &str,
        cancel: &CancellationToken,
    ) -> Option<Result<ShellOutput>> {
        let editor = self.editor().filter(|editor| editor.offers.terminal)?;
        Some(match editor.methods.run(self.id(), call, shell.invocation(&self.jobs)?, cancel.clone()).await {
            Ok(ran) => Ok(shell.report(Outcome::printed(&ran.output, ran.truncated, ran.ending), &self.jobs).await),
            Err(cause) => Err(Error::invalid(format!("The editor's terminal failed. {cause}"))),
        })
    }

    /// What the file would hold if the user saved it now, if that is not what it holds. Blocks.
    pub(crate) fn unsaved(&self, path: &Path) -> Option<Vec<u8>> {
        self.editor()?.open(self, path)?.unsaved
    }

    /// Returns whether any file had to be saved. Blocks.
    pub(crate) fn save_buffers<'a>(&self, paths: impl Iterator<Item = &'a String>) -> Result<bool> {
        let Some(editor) = self.editor().filter(|editor| editor.offers.write) else { return Ok(false) };
        let mut any = false;
        for path in paths.map(|path| self.root().join(path)).filter(|path| path.is_file()).take(MOST_FILES_ASKED_ABOUT)
        {
            if let Some(buffer) = editor.open(self, &path).filter(|buffer| buffer.unsaved.is_some()) {
                editor.save(self, &path, &buffer)?;
                any = true;
            }
        }
        Ok(any)
    }

    /// Makes an edit through the editor. Returns false, having done nothing, if the file is not the editor's. Blocks.
    pub(crate) fn write_in_editor(self: &Arc<Self>, label: &str, proposal: &Proposal) -> Result<bool> {
        let path = &proposal.path;
        let Some((buffer, editor)) = self.editor().and_then(|editor| Some((editor.open(self, path)?, editor))) else {
            return Ok(false);
        };
        if buffer.unsaved.as_ref().or(buffer.disk.as_ref()) != proposal.before.as_ref() {
            return Err(Error::invalid(format!("{} has just changed. Read it again.", path.display())));
        }
        let (saved, folder) = (editor.save(self, path, &buffer)?, self.folder()?);
        let is_writable = editor.offers.write && (buffer.text.is_some() || buffer.disk.is_none());
        let Some(after) =
            proposal.after.as_deref().and_then(|after| str::from_utf8(after).ok()).filter(|_| is_writable)
        else {
            folder.write(self.id(), label, path, saved.as_deref(), proposal.after.as_deref())?;
            return Ok(true);
        };
        let text = in_the_manner_of(buffer.text.as_deref().filter(|_| saved.is_some()), after);
        let write =
            || wait(editor.methods.write(self.id(), path, &text), WRITE_PATIENCE).map_err(std::io::Error::other);
        folder.write_through(self.id(), label, path, saved.as_deref(), after.as_bytes(), &write)?;
        editor.agreed.lock().insert(path.clone(), gist(after));
        // An editor that hides a file's byte-order mark or line endings may also have dropped them.
        if text != after && fs::read(path).is_ok_and(|written| written == text.as_bytes()) {
            folder.write(self.id(), label, path, Some(text.as_bytes()), Some(after.as_bytes()))?;
        }
        Ok(true)
    }
}

/// The same for two texts that differ only as editors differ in handing one over.
fn gist(text: &str) -> Fingerprint {
    let text = in_the_manner_of(Some(""), text);
    Fingerprint::of(text.strip_suffix('\n').unwrap_or(&text).as_bytes())
}

/// `text` without the byte-order mark and the carriage returns that the editor's `sample` lacks.
fn in_the_manner_of(sample: Option<&str>, text: &str) -> String {
    let lacks = |what: &str| sample.is_some_and(|sample| !sample.contains(what));
    let text = text.strip_prefix('\u{feff}').filter(|_| lacks("\u{feff}")).unwrap_or(text);
    if lacks("\r\n") { text.replace("\r\n", "\n") } else { text.to_owned() }
}

/// From a thread that may block.
fn wait<T>(reply: Reply<T>, patience: Duration) -> std::result::Result<T, String> {
    let answer = tokio::runtime::Handle::current().block_on(async { tokio::time::timeout(patience, reply).await });
    answer.unwrap_or_else(|_| Err(format!("The editor did not answer within {} seconds.", patience.as_secs())))
}
