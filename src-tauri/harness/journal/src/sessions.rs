//! The list of sessions, and the projects that they belong to.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Row, params};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{EntryId, Error, Journal, Result, now};

const PAGE_SIZE: usize = 500;
const SELECT: &str =
    "SELECT s.id, folder, title, origin, tour, updated FROM sessions s JOIN projects p ON p.id = project";

#[derive(Clone, Debug, PartialEq)]
pub struct SessionRecord {
    pub id: String,
    pub folder: String,
    pub title: Option<String>,
    pub origin: Option<String>,
    pub tour: bool,
    pub updated: i64,
}

pub struct Page {
    /// The most recently used first.
    pub sessions: Vec<SessionRecord>,
    pub more: bool,
}

impl Journal {
    /// `folder` must be a real path.
    pub fn create(&self, id: &str, folder: &str, tour: bool) -> Result<SessionRecord> {
        let mut database = self.database.lock();
        let transaction = database.transaction()?;
        let (project, updated) = (project_at(&transaction, folder)?, now());
        transaction.execute(
            "INSERT INTO sessions SELECT ?, id, NULL, NULL, ?, ?, choices, '{}' FROM projects WHERE id = ?",
            params![id, tour, updated, project],
        )?;
        transaction.commit()?;
        Ok(SessionRecord { id: id.into(), folder: folder.into(), title: None, origin: None, tour, updated })
    }

    /// Starts session `id` with copies of the entries that `origin` had before entry `before`.
    pub fn branch(&self, origin: &str, before: EntryId, id: &str, title: &str) -> Result<()> {
        let mut database = self.database.lock();
        let transaction = database.transaction()?;
        transaction.execute(
            "INSERT INTO sessions SELECT ?, project, ?, id, tour, ?, choices, '{}' FROM sessions WHERE id = ?",
            params![id, title, now(), origin],
        )?;
        transaction.execute(
            "INSERT INTO entries SELECT ?, id, parent, at, format, body FROM entries WHERE session = ? AND id < ?",
            params![id, origin, before],
        )?;
        Ok(transaction.commit()?)
    }

    pub fn session(&self, id: &str) -> Result<Option<SessionRecord>> {
        Ok(self.database.lock().query_row(&format!("{SELECT} WHERE s.id = ?"), [id], record).optional()?)
    }

    /// The sessions of one folder or of all, after the one whose `updated` and `id` are given.
    pub fn sessions(&self, folder: Option<&str>, after: Option<(i64, &str)>) -> Result<Page> {
        let database = self.database.lock();
        let mut select = database.prepare(&format!(
            "{SELECT} WHERE (?1 IS NULL OR folder = ?1) AND (updated, s.id) < (?2, ?3)
             ORDER BY updated DESC, s.id DESC LIMIT {PAGE_SIZE} + 1"
        ))?;
        let (updated, id) = after.unwrap_or((i64::MAX, ""));
        let mut sessions =
            select.query_map(params![folder, updated, id], record)?.collect::<rusqlite::Result<Vec<_>>>()?;
        let more = sessions.len() > PAGE_SIZE;
        sessions.truncate(PAGE_SIZE);
        Ok(Page { sessions, more })
    }

    /// Sets the title, and moves the session to the top of the list.
    pub fn touch(&self, id: &str, title: Option<&str>) -> Result<()> {
        let database = self.database.lock();
        database.prepare_cached("UPDATE sessions SET title = ?, updated = ? WHERE id = ?")?.execute(params![
            title,
            now(),
            id
        ])?;
        Ok(())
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
        let mut database = self.database.lock();
        let transaction = database.transaction()?;
        transaction.execute(
            "UPDATE sessions SET origin = (SELECT origin FROM sessions WHERE id = ?1) WHERE origin = ?1",
            [id],
        )?;
        transaction.execute("DELETE FROM sessions WHERE id = ?", [id])?;
        transaction.execute("DELETE FROM projects WHERE id NOT IN (SELECT project FROM sessions)", [])?;
        transaction.commit()?;
        // The log still holds the deleted text until it is emptied.
        Ok(database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?)
    }
}

/// A project that was renamed keeps its id, and so its sessions.
fn project_at(database: &Connection, folder: &str) -> Result<i64> {
    let identity = identity(Path::new(folder));
    let mut select =
        database.prepare("SELECT id, folder FROM projects WHERE folder = ?1 OR identity = ?2 ORDER BY folder != ?1")?;
    for known in select.query_map(params![folder, identity], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))? {
        let (id, known_at) = known?;
        if known_at == folder || !Path::new(&known_at).exists() {
            database
                .execute("UPDATE projects SET folder = ?, identity = ? WHERE id = ?", params![folder, identity, id])?;
            return Ok(id);
        }
    }
    database.execute("INSERT INTO projects (folder, identity) VALUES (?, ?)", params![folder, identity])?;
    Ok(database.last_insert_rowid())
}

/// File ids are reused, so the time of creation is part of it.
fn identity(folder: &Path) -> Option<String> {
    let born = folder.metadata().ok()?.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    let number = match file_id::get_file_id(folder).ok()? {
        file_id::FileId::Inode { inode_number: number, .. } | file_id::FileId::LowRes { file_index: number, .. } => {
            number.into()
        }
        file_id::FileId::HighRes { file_id, .. } => file_id,
    };
    Some(format!("{number}@{}", born.as_nanos()))
}

fn record(row: &Row<'_>) -> rusqlite::Result<SessionRecord> {
    Ok(SessionRecord {
        id: row.get(0)?,
        folder: row.get(1)?,
        title: row.get(2)?,
        origin: row.get(3)?,
        tour: row.get(4)?,
        updated: row.get(5)?,
    })
}
