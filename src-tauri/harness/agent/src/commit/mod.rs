//! Commits chosen files at the user's word, with their own git and its hooks. The rest of the index is left as it is.

mod failure;
mod message;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use belay_process::{Git, GitError};
use belay_protocol::{CallMeta, ChangeKind, Commit, Committed, FailureCode, Uncommitted, UncommittedFile};

use crate::entry::{CallResult, Entry};
use crate::{CallKind, CallState, CallView, Error, Result, Session, Update, blocking, wording};

/// Hooks may run a whole test suite.
const TIME_LIMIT: Duration = Duration::from_secs(600);
const MOST_FILES: usize = 50_000;
const PATHS_ON_INPUT: [&str; 2] = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/// The two letters of `git status` for each path of the project: the index against HEAD, and the disk against the index.
type Statuses = BTreeMap<String, [u8; 2]>;

const UNTRACKED: [u8; 2] = *b"??";

impl Session {
    pub async fn uncommitted(self: &Arc<Self>) -> Result<Uncommitted> {
        let (statuses, session) = (self.statuses().await?, self.clone());
        let branch = self.git().run(&["symbolic-ref", "--quiet", "--short", "HEAD"]).await.ok();
        let describe = move |(path, status): (String, [u8; 2])| UncommittedFile {
            kind: kind_of(status),
            staged: !b" ?".contains(&status[0]),
            private: session.is_private(&path),
            path,
        };
        Ok(Uncommitted { branch, files: blocking(move || statuses.into_iter().map(describe).collect()).await })
    }

    pub async fn commit(self: &Arc<Self>, Commit { paths, message, .. }: Commit) -> Result<Committed> {
        if message.trim().is_empty() {
            return Err(Error::invalid("Write a commit message first."));
        } else if self.is_busy() {
            return Err(Error::new(FailureCode::Busy, "The agent is still working. Commit when its turn has ended."));
        }
        let driving = self.drive().await?;
        let chosen = self.chosen(paths).await?;
        let mut deleted = chosen.iter().filter(|(_, status)| kind_of(**status) == ChangeKind::Deleted);
        if let Some((path, _)) = deleted.find(|(path, _)| self.root().join(path).symlink_metadata().is_ok()) {
            return Err(failure::still_on_disk(path));
        }
        for person in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            self.git().run(&["var", person]).await.map_err(failure::no_identity)?;
        }
        let all = pathspecs(chosen.keys());
        let untracked = pathspecs(chosen.iter().filter(|(_, status)| **status == UNTRACKED).map(|(path, _)| path));
        // `--only` takes no path that the index does not know.
        self.on_paths(&["add", "--intent-to-add"], &untracked).await.map_err(failure::refused)?;
        let said = match self.commit_only(&all, &message).await {
            Ok(said) => said,
            Err(mut error) => {
                if let Err(cause) = self.on_paths(&["rm", "--cached", "--force", "--quiet"], &untracked).await {
                    error.message += &format!("\nThe new files are still marked to be added: {cause}");
                }
                return Err(error);
            }
        };
        // What a hook adds, such as a formatter's work, goes into the commit but not into the index.
        if let Err(cause) = self.on_paths(&["reset", "--quiet"], &all).await {
            self.announce_problem(format!("The commit was made, but git's index may not match it: {cause}"));
        }
        let id = self.git().run(&["rev-parse", "--short", "HEAD"]).await.map_err(Error::invalid)?;
        let subject = wording::headline(&message);
        let paths: Vec<String> = chosen.into_keys().collect();
        let news = wording::about_files(&format!("The user made the commit {id}, {subject:?}, of these files"), &paths);
        let result = shown(&subject, said);
        self.announce(&Update::Call { view: Box::new(result.view.clone()), first: true });
        self.record(&driving, Entry::Aside(Box::new(result)))?;
        self.record(
            &driving,
            Entry::Told { key: String::new(), label: String::new(), text: news.unwrap_or_default() },
        )?;
        Ok(Committed { id })
    }

    /// Returns git's summary of the commit.
    async fn commit_only(&self, pathspecs: &[u8], message: &str) -> Result<String> {
        let unwritten = |cause| Error::new(FailureCode::Storage, format!("The message could not be saved: {cause}"));
        let scratch = tempfile::tempdir().map_err(unwritten)?;
        let (file, trace) = (scratch.path().join("message"), scratch.path().join("trace"));
        std::fs::write(&file, message).map_err(unwritten)?;
        let from_file = format!("--file={}", file.display());
        let git = self.git().variable("GIT_TRACE2_EVENT", trace.to_string_lossy()).input(pathspecs).limit(TIME_LIMIT);
        let arguments = [&["commit", "--only", "--cleanup=whitespace", &from_file], &PATHS_ON_INPUT[..]].concat();
        let said = git.run(&arguments).await;
        said.map_err(|cause| failure::explain(cause, &std::fs::read_to_string(trace).unwrap_or_default()))
    }

    /// With no paths, nothing is run.
    async fn on_paths(&self, command: &[&str], pathspecs: &[u8]) -> std::result::Result<(), GitError> {
        if !pathspecs.is_empty() {
            self.git().input(pathspecs).run(&[command, &PATHS_ON_INPUT].concat()).await?;
        }
        Ok(())
    }

    /// Only what git lists as changed, so that no path stands for a folder or leads out of the project.
    async fn chosen(&self, paths: Vec<String>) -> Result<Statuses> {
        if paths.is_empty() {
            return Err(Error::invalid("Choose at least one file."));
        }
        let statuses = self.statuses().await?;
        let known = |path: String| match statuses.get(&path) {
            Some(status) => Ok((path, *status)),
            None => Err(Error::invalid(format!("Git sees nothing to commit in {path}."))),
        };
        BTreeSet::from_iter(paths).into_iter().map(known).collect()
    }

    async fn statuses(&self) -> Result<Statuses> {
        let git = self.git();
        let unread = |cause| Error::invalid(format!("Nothing can be committed from this folder. Git said: {cause}"));
        let prefix = git.run(&["rev-parse", "--show-prefix"]).await.map_err(unread)?;
        let arguments = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall", "--", "."];
        let listed = git.bytes(&arguments).await.map_err(unread)?;
        let status = |line: &[u8]| {
            let path = str::from_utf8(line.get(3..)?).ok()?.strip_prefix(&prefix)?;
            Some((path.to_owned(), [line[0], line[1]]))
        };
        // One that was staged as new and then deleted is in neither HEAD nor the folder.
        let differs = |(_, status): &(String, [u8; 2])| status != b"AD";
        let statuses: Statuses = listed.split(|&byte| byte == 0).filter_map(status).filter(differs).collect();
        if statuses.len() > MOST_FILES {
            let advice = "Add the generated ones to .gitignore.";
            return Err(Error::invalid(format!("More than {MOST_FILES} files are uncommitted. {advice}")));
        }
        Ok(statuses)
    }

    fn is_private(&self, path: &str) -> bool {
        !self.policy.reads_unasked(&self.root().join(path))
    }

    fn git(&self) -> Git<'_> {
        Git::new(self.jobs.environment(), self.root())
    }
}

fn kind_of(status: [u8; 2]) -> ChangeKind {
    match status {
        [b'?' | b'A', _] | [_, b'A'] => ChangeKind::Created,
        [b'D', _] | [_, b'D'] => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    }
}

/// Not `--literal-pathspecs`, which hooks would inherit.
fn literal(path: &str) -> String {
    format!(":(literal){path}")
}

fn pathspecs<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<u8> {
    paths.flat_map(|path| [literal(path), "\0".to_owned()]).collect::<String>().into_bytes()
}

/// The commit as a command of the timeline.
fn shown(subject: &str, said: String) -> CallResult {
    let line = format!("git commit -m {subject:?}");
    let meta = CallMeta { tool: "commit".to_owned(), subject: line.clone(), exit_code: Some(0), ..CallMeta::default() };
    let view = CallView { state: CallState::Done, ..CallView::new(line, CallKind::Execute, meta) };
    CallResult { text: wording::shortened(&said, 8000), view, saw: None, images: Vec::new() }
}
