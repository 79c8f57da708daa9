//! All saved sessions, whichever process drives them. Opens none of them.

mod edited;
mod export;
mod projects;
mod search;
mod watch;
mod worktree;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use belay_journal::{Page, SessionRecord};
use belay_protocol::{Arrangement, FailureCode, SessionSummary, Status, WorktreeSummary};

pub use self::export::fenced;
pub use self::watch::LibraryWatch;
pub(crate) use self::worktree::{changed_since, lies_in};
use crate::{Agent, Error, Result, Session, Update};

const MOST_TITLE_CHARACTERS: usize = 200;
/// An editor may hold an empty session open for days, in a process of its own.
const UNPROMPTED_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);
/// Tidying waits for the first prompt to be on its way.
const TIDY_DELAY: Duration = Duration::from_secs(1);

pub struct SessionPage {
    pub sessions: Vec<SessionSummary>,
    pub next_cursor: Option<String>,
}

/// Whether each project's folder is missing, looked up once for each answer.
type Missing = HashMap<String, bool>;

impl Agent {
    pub fn sessions(&self, project: Option<&Path>, cursor: Option<&str>) -> Result<SessionPage> {
        let (page, mut missing) = (self.page(project, cursor)?, Missing::new());
        let next_cursor = page.sessions.last().filter(|_| page.more).map(cursor_after);
        let listed = page.sessions.into_iter().filter(|record| self.is_listed(record));
        let sessions = listed.map(|record| self.summary(record, &mut missing)).collect::<Result<_>>()?;
        Ok(SessionPage { sessions, next_cursor })
    }

    pub fn arrange(
        &self,
        Arrangement { session_id: id, title, pinned, archived }: Arrangement,
    ) -> Result<SessionSummary> {
        let title = title.as_deref().map(title_from).transpose()?;
        self.services.journal.arrange(&id, title.as_deref(), pinned, archived)?;
        let record = self.saved(&id)?;
        self.follow_title(&record);
        self.summary(record, &mut Missing::new())
    }

    /// Lists and keeps a session even if it never gets a prompt.
    pub fn keep(&self, id: &str) -> Result<()> {
        Ok(self.services.journal.keep(id)?)
    }

    /// Soon deletes the sessions that never got a prompt and have long been out of sight.
    pub fn tidy(self: &Arc<Self>) {
        let agent = Arc::downgrade(self);
        tokio::spawn(async move {
            tokio::time::sleep(TIDY_DELAY).await;
            if let Some(agent) = agent.upgrade()
                && let Err(error) = agent.delete_abandoned().await
            {
                tracing::warn!("unused sessions were not deleted: {error}");
            }
        });
    }

    async fn delete_abandoned(&self) -> Result<()> {
        for record in self.services.journal.abandoned(belay_journal::now() - UNPROMPTED_LIFE.as_millis() as i64)? {
            if !self.is_listed(&record) {
                self.delete(&record.id).await?;
            }
        }
        Ok(())
    }

    pub(crate) fn saved(&self, id: &str) -> Result<SessionRecord> {
        let unknown = || {
            Error::new(FailureCode::UnknownSession, format!("There is no session {id:?}. It may have been deleted."))
        };
        self.services.journal.session(id)?.ok_or_else(unknown)
    }

    fn page(&self, project: Option<&Path>, cursor: Option<&str>) -> Result<Page> {
        let project = project.map(|folder| dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned()));
        let after = cursor.map(|cursor| {
            let parts = cursor.split_once(' ').and_then(|(updated, id)| Some((updated.parse().ok()?, id)));
            parts.ok_or_else(|| Error::invalid("That cursor did not come from Belay."))
        });
        let project = project.as_deref().map(Path::to_string_lossy);
        Ok(self.services.journal.sessions(project.as_deref(), after.transpose()?)?)
    }

    fn live(&self, id: &str) -> Option<Arc<Session>> {
        self.open.lock().get(id).cloned()
    }

    fn is_listed(&self, record: &SessionRecord) -> bool {
        let is_wanted = record.kept || record.pinned || record.archived || record.worktree.is_some();
        record.title.is_some() || is_wanted || self.live(&record.id).is_some()
    }

    fn summary(&self, record: SessionRecord, missing: &mut Missing) -> Result<SessionSummary> {
        let status = self.status_of(&record)?;
        let SessionRecord { id, project, worktree, title, origin, tour, updated, pinned, archived, .. } = record;
        let folder_missing = *missing.entry(project.clone()).or_insert_with(|| !Path::new(&project).is_dir());
        let worktree = worktree.map(|worktree| WorktreeSummary { folder: worktree.folder, branch: worktree.branch });
        let updated_at = updated;
        Ok(SessionSummary {
            cloud: self.is_clone(Path::new(&project)),
            id,
            project,
            worktree,
            title,
            status,
            origin,
            updated_at,
            pinned,
            archived,
            tour,
            folder_missing,
        })
    }

    /// A session at work whose lock is free has lost its process.
    fn status_of(&self, record: &SessionRecord) -> Result<Status> {
        let (journal, id) = (&self.services.journal, &record.id);
        if !self.works_elsewhere(id, status_in(record)) {
            return Ok(status_in(record));
        }
        let Some(_lock) = journal.lock(id)? else { return Ok(status_in(record)) };
        match journal.session(id)?.as_ref().map_or(Status::Idle, status_in) {
            Status::Working | Status::NeedsYou => {
                journal.set_status(id, word_for(Status::Failed))?;
                Ok(Status::Failed)
            }
            ended => Ok(ended),
        }
    }

    fn works_elsewhere(&self, id: &str, status: Status) -> bool {
        matches!(status, Status::Working | Status::NeedsYou) && !self.live(id).is_some_and(|session| session.is_busy())
    }

    fn follow_title(&self, record: &SessionRecord) {
        if let Some(session) = self.live(&record.id) {
            session.show_title(record.title.clone());
        }
    }
}

impl Session {
    /// Puts its status in the list that every process reads.
    pub(crate) fn publish_status(&self) {
        if let Err(error) = self.services.journal.set_status(self.id(), word_for(self.status())) {
            tracing::warn!(session = self.id(), "its status was not saved: {error}");
        }
    }

    pub(crate) fn show_title(&self, title: Option<String>) {
        if std::mem::replace(&mut self.state().title, title.clone()) != title {
            self.announce(&Update::Title(title));
        }
    }
}

fn word_for(status: Status) -> Option<&'static str> {
    match status {
        Status::Idle => None,
        Status::Working => Some("working"),
        Status::NeedsYou => Some("needs you"),
        Status::Failed => Some("failed"),
    }
}

fn status_in(record: &SessionRecord) -> Status {
    let mut others = [Status::Working, Status::NeedsYou, Status::Failed].into_iter();
    others.find(|&status| word_for(status) == record.status.as_deref()).unwrap_or(Status::Idle)
}

fn cursor_after(record: &SessionRecord) -> String {
    format!("{} {}", record.updated, record.id)
}

fn title_from(typed: &str) -> Result<String> {
    let title = one_line(typed).trim().to_owned();
    match title.chars().count() {
        0 => Err(Error::invalid("A session's name cannot be empty.")),
        1..=MOST_TITLE_CHARACTERS => Ok(title),
        _ => Err(Error::invalid(format!("A session's name can have {MOST_TITLE_CHARACTERS} characters at most."))),
    }
}

/// With one space for each run of white space and control characters.
fn one_line(text: &str) -> String {
    let mut characters: Vec<char> =
        text.chars().map(|c| if c.is_whitespace() || c.is_control() { ' ' } else { c }).collect();
    characters.dedup_by(|next, last| *next == ' ' && *last == ' ');
    characters.into_iter().collect()
}
