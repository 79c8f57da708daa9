//! The list of sessions.

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::projects::project_at;
use crate::{EntryId, Error, Journal, Result, now};

const PAGE_SIZE: usize = 500;
const SELECT: &str = "SELECT s.id, folder, title, origin, tour, updated, worktree, status, pinned, archived, kept
                      FROM sessions s CROSS JOIN projects p ON p.id = project";

#[derive(Clone, Debug, PartialEq)]
pub struct SessionRecord {
    pub id: String,
    /// Where it works: the project's folder, or its place in the worktree.
    pub folder: String,
    pub project: String,
    pub worktree: Option<Worktree>,
    pub title: Option<String>,
    pub origin: Option<String>,
    pub tour: bool,
    pub updated: i64,
    /// As its driver last gave it to [`Journal::set_status`].
    pub status: Option<String>,
    pub pinned: bool,
    pub archived: bool,
    /// It is wanted even if it never gets a prompt.
    pub kept: bool,
}

/// A git worktree that was made for a session. Its branches share it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worktree {
    pub top: String,
    /// Below `top` if the project is part of a larger repository.
    pub folder: String,
    pub branch: String,
    /// When its files had been copied, as [`crate::now`] tells it.
    pub made: i64,
}

pub struct Page {
    /// The most recently used first.
    pub sessions: Vec<SessionRecord>,
    pub more: bool,
}

impl Journal {
    /// `folder` must be a real path.
    pub fn create(&self, id: &str, folder: &str, tour: bool) -> Result<SessionRecord> {
        self.change(|database| {
            database.execute(
                "INSERT INTO sessions (id, project, tour, updated, choices)
                 SELECT ?, id, ?, ?, choices FROM projects WHERE id = ?",
                params![id, tour, now(), project_at(database, folder)?],
            )?;
            Ok(database.prepare_cached(&format!("{SELECT} WHERE s.id = ?"))?.query_row([id], record)?)
        })
    }

    /// Starts session `id` with copies of the entries that `origin` had before entry `before`.
    pub fn branch(&self, origin: &str, before: EntryId, id: &str, title: &str) -> Result<()> {
        self.change(|database| {
            database.execute(
                "INSERT INTO sessions (id, project, title, origin, tour, updated, choices, worktree)
                 SELECT ?, project, ?, id, tour, ?, choices, worktree FROM sessions WHERE id = ?",
                params![id, title, now(), origin],
            )?;
            database.execute(
                "INSERT INTO entries SELECT ?, id, parent, at, format, body FROM entries WHERE session = ? AND id < ?",
                params![id, origin, before],
            )?;
            Ok(())
        })
    }

    pub fn session(&self, id: &str) -> Result<Option<SessionRecord>> {
        Ok(self
            .database
            .lock()
            .prepare_cached(&format!("{SELECT} WHERE s.id = ?"))?
            .query_row([id], record)
            .optional()?)
    }

    /// The sessions of one project or of all, after the one whose `updated` and `id` are given.
    pub fn sessions(&self, project: Option<&str>, after: Option<(i64, &str)>) -> Result<Page> {
        let (updated, id) = after.unwrap_or((i64::MAX, ""));
        let wanted = format!(
            "(?1 IS NULL OR folder = ?1) AND (updated, s.id) < (?2, ?3)
             ORDER BY updated DESC, s.id DESC LIMIT {PAGE_SIZE} + 1"
        );
        let mut sessions = self.select(&wanted, params![project, updated, id])?;
        let more = sessions.len() > PAGE_SIZE;
        sessions.truncate(PAGE_SIZE);
        Ok(Page { sessions, more })
    }

    /// The sessions that were made before `time`, never got a title, and that nobody has asked to keep.
    pub fn abandoned(&self, time: i64) -> Result<Vec<SessionRecord>> {
        self.select("updated < ? AND title IS NULL AND worktree IS NULL AND NOT (kept OR pinned OR archived)", [time])
    }

    /// The sessions of `project` that work in a worktree.
    pub fn in_worktrees(&self, project: &str) -> Result<Vec<SessionRecord>> {
        self.select("worktree IS NOT NULL AND folder = ?", [project])
    }

    pub fn with_status(&self) -> Result<Vec<SessionRecord>> {
        self.select("status NOTNULL", [])
    }

    fn select(&self, wanted: &str, values: impl Params) -> Result<Vec<SessionRecord>> {
        let database = self.database.lock();
        let mut select = database.prepare(&format!("{SELECT} WHERE {wanted}"))?;
        Ok(select.query_map(values, record)?.collect::<rusqlite::Result<_>>()?)
    }

    /// Moves the session to the top of the list, and gives it `title` unless the user has named it. Returns its title.
    pub fn touch(&self, id: &str, title: Option<&str>) -> Result<Option<String>> {
        self.change(|database| {
            let update = "UPDATE sessions SET title = iif(named, title, ?), updated = ? WHERE id = ? RETURNING title";
            Ok(database.prepare_cached(update)?.query_row(params![title, now(), id], |row| row.get(0))?)
        })
    }

    /// The user's own choices. What is `None` stays as it is.
    pub fn arrange(&self, id: &str, title: Option<&str>, pinned: Option<bool>, archived: Option<bool>) -> Result<()> {
        self.update(
            "UPDATE sessions SET title = ifnull(?1, title), named = named OR ?1 NOTNULL, pinned = ifnull(?2, pinned),
             archived = ifnull(?3, archived) WHERE id = ?4",
            params![title, pinned, archived, id],
        )
    }

    pub fn keep(&self, id: &str) -> Result<()> {
        self.update("UPDATE sessions SET kept = 1 WHERE id = ?", [id])
    }

    /// Lets other processes see what the session is doing. One that begins to do something leaves the archive.
    pub fn set_status(&self, id: &str, status: Option<&str>) -> Result<()> {
        self.update(
            "UPDATE sessions SET status = ?1, archived = archived AND (status NOTNULL OR ?1 ISNULL)
             WHERE id = ?2 AND status IS NOT ?1",
            params![status, id],
        )
    }

    pub fn set_worktree(&self, id: &str, worktree: &Worktree) -> Result<()> {
        let json = serde_json::to_string(worktree).map_err(Error::DamagedChoices)?;
        self.update("UPDATE sessions SET worktree = ? WHERE id = ?", [&json, id])
    }

    /// What [`Self::set_choices`] and [`Self::set_spend`] last saved. Each starts as an empty JSON object.
    pub fn choices_and_spend<C: DeserializeOwned, S: DeserializeOwned>(&self, id: &str) -> Result<(C, S)> {
        let read = |row: &Row<'_>| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?));
        let (choices, spend) = self
            .database
            .lock()
            .prepare_cached("SELECT choices, spend FROM sessions WHERE id = ?")?
            .query_row([id], read)?;
        serde_json::from_str(&choices)
            .and_then(|choices| Ok((choices, serde_json::from_str(&spend)?)))
            .map_err(Error::DamagedChoices)
    }

    pub fn set_choices(&self, id: &str, choices: &impl Serialize) -> Result<()> {
        self.set("UPDATE sessions SET choices = ? WHERE id = ?", id, choices)
    }

    /// The choices that new sessions in this session's project start with.
    pub fn set_project_choices(&self, id: &str, choices: &impl Serialize) -> Result<()> {
        self.set("UPDATE projects SET choices = ? WHERE id = (SELECT project FROM sessions WHERE id = ?)", id, choices)
    }

    pub fn set_spend(&self, id: &str, spend: &impl Serialize) -> Result<()> {
        self.set("UPDATE sessions SET spend = ? WHERE id = ?", id, spend)
    }

    fn set(&self, update: &str, id: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value).map_err(Error::DamagedChoices)?;
        self.database.lock().prepare_cached(update)?.execute([&json, id])?;
        Ok(())
    }

    /// Its branches live on, under its own origin.
    pub fn delete(&self, id: &str) -> Result<()> {
        self.change(|database| {
            database.execute(
                "UPDATE sessions SET origin = (SELECT origin FROM sessions WHERE id = ?1) WHERE origin = ?1",
                [id],
            )?;
            database.execute("DELETE FROM sessions WHERE id = ?", [id])?;
            database.execute("DELETE FROM projects WHERE id NOT IN (SELECT project FROM sessions)", [])?;
            Ok(())
        })?;
        // The log still holds the deleted text until it is emptied.
        Ok(self.database.lock().query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?)
    }

    fn update(&self, update: &str, values: impl Params) -> Result<()> {
        if self.database.lock().prepare_cached(update)?.execute(values)? > 0 {
            self.ring();
        }
        Ok(())
    }

    /// Changes the list in one transaction, and tells those who watch it.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut database = self.database.lock();
        let transaction = database.transaction()?;
        let value = change(&transaction)?;
        transaction.commit()?;
        self.ring();
        Ok(value)
    }
}

fn record(row: &Row<'_>) -> rusqlite::Result<SessionRecord> {
    let project: String = row.get(1)?;
    let worktree = row.get::<_, Option<String>>(6)?.map(|json| serde_json::from_str::<Worktree>(&json)).transpose();
    let worktree = worktree.map_err(|cause| rusqlite::Error::FromSqlConversionFailure(6, Type::Text, cause.into()))?;
    Ok(SessionRecord {
        id: row.get(0)?,
        folder: worktree.as_ref().map_or(&project, |worktree| &worktree.folder).clone(),
        project,
        worktree,
        title: row.get(2)?,
        origin: row.get(3)?,
        tour: row.get(4)?,
        updated: row.get(5)?,
        status: row.get(7)?,
        pinned: row.get(8)?,
        archived: row.get(9)?,
        kept: row.get(10)?,
    })
}
