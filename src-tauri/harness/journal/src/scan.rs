//! Reads through many entries on a connection of its own, so that no turn waits for it.

use std::ops::ControlFlow;

use rusqlite::{Connection, OpenFlags};
use serde::de::DeserializeOwned;

use crate::schema::{FORMAT, PATIENCE};
use crate::{EntryId, Journal, Result, Saved};

pub struct Scanner(Connection);

impl Journal {
    pub fn scanner(&self) -> Result<Scanner> {
        let database = Connection::open_with_flags(self.folder.join("journal.db"), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        database.busy_timeout(PATIENCE)?;
        Ok(Scanner(database))
    }
}

impl Scanner {
    /// Visits the session's entries whose JSON `may_matter`, newest first, and tells of each whether it is on the path
    /// to the head. One that cannot be read is passed over.
    pub fn scan<T: DeserializeOwned>(
        &self,
        session: &str,
        may_matter: impl Fn(&[u8]) -> bool,
        mut visit: impl FnMut(Saved<T>, bool) -> ControlFlow<()>,
    ) -> Result<()> {
        let select = "SELECT id, parent, at, body FROM entries WHERE session = ? AND format <= ? ORDER BY id DESC";
        let mut select = self.0.prepare_cached(select)?;
        let mut rows = select.query((session, FORMAT))?;
        let mut next_on_path = None;
        while let Some(row) = rows.next()? {
            let (id, parent): (EntryId, EntryId) = (row.get(0)?, row.get(1)?);
            let on_path = next_on_path.is_none_or(|next| next == id);
            if on_path {
                next_on_path = Some(parent);
            }
            let json = row.get_ref(3)?.as_bytes().map_err(rusqlite::Error::from)?;
            if may_matter(json)
                && let Ok(body) = serde_json::from_slice(json)
                && visit(Saved { id, parent, at: row.get(2)?, body }, on_path).is_break()
            {
                break;
            }
        }
        Ok(())
    }
}
