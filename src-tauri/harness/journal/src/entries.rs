//! A session's tree of entries.

use std::ops::RangeInclusive;

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::schema::FORMAT;
use crate::{Error, Journal, Result, now};

/// Grows with time within a session. 0 stands for the root, before any entry.
pub type EntryId = i64;

#[derive(Debug, PartialEq)]
pub struct Saved<T> {
    pub id: EntryId,
    pub parent: EntryId,
    pub at: i64,
    pub body: T,
}

impl Journal {
    /// Saves `body` as entry `id`, which must be above the head.
    pub fn append<T: Serialize>(&self, session: &str, id: EntryId, parent: EntryId, body: T) -> Result<Saved<T>> {
        let json = serde_json::to_string(&body).map_err(|cause| Error::Damaged { id, cause })?;
        let at = now();
        let database = self.database.lock();
        let mut insert = database.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)")?;
        insert.execute(params![session, id, parent, at, FORMAT, json])?;
        Ok(Saved { id, parent, at, body })
    }

    pub fn head(&self, session: &str) -> Result<EntryId> {
        let database = self.database.lock();
        let mut select = database.prepare_cached("SELECT ifnull(max(id), 0) FROM entries WHERE session = ?")?;
        Ok(select.query_row([session], |row| row.get(0))?)
    }

    /// The entries from the root to `last`, in order.
    pub fn path<T: DeserializeOwned>(&self, session: &str, last: EntryId) -> Result<Vec<Saved<T>>> {
        let mut path = self.ancestry(session, last, usize::MAX)?;
        path.reverse();
        Ok(path)
    }

    /// One entry, whether or not it is on the path to the head.
    pub fn entry<T: DeserializeOwned>(&self, session: &str, id: EntryId) -> Result<Option<Saved<T>>> {
        Ok(self.ancestry(session, id, 1)?.pop())
    }

    /// Takes back entries that turned out to allow nothing.
    pub fn withdraw(&self, session: &str, ids: RangeInclusive<EntryId>) -> Result<()> {
        let sql = "DELETE FROM entries WHERE session = ? AND id BETWEEN ? AND ?";
        self.database.lock().execute(sql, params![session, ids.start(), ids.end()])?;
        Ok(())
    }

    fn ancestry<T: DeserializeOwned>(&self, session: &str, last: EntryId, most: usize) -> Result<Vec<Saved<T>>> {
        let database = self.database.lock();
        let mut select = database.prepare_cached(
            "SELECT id, parent, at, format, body FROM entries WHERE session = ? AND id <= ? ORDER BY id DESC",
        )?;
        let mut rows = select.query(params![session, last])?;
        let (mut found, mut wanted) = (Vec::new(), last);
        while found.len() < most
            && let Some(row) = rows.next()?
        {
            let id: EntryId = row.get(0)?;
            if id > wanted {
                continue;
            } else if id < wanted {
                break;
            }
            let format: u32 = row.get(3)?;
            if format > FORMAT {
                return Err(Error::Newer(format));
            }
            let json = row.get_ref(4)?.as_str().map_err(rusqlite::Error::from)?;
            let body = serde_json::from_str(json).map_err(|cause| Error::Damaged { id, cause })?;
            wanted = row.get(1)?;
            found.push(Saved { id, parent: wanted, at: row.get(2)?, body });
        }
        Ok(found)
    }
}
