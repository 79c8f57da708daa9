//! The projects that sessions belong to, and how one is known again after its folder was renamed.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, params};

use crate::{Journal, Result};

impl Journal {
    /// Where the project now at `folder` used to be, if the journal still has it there.
    pub fn former_place(&self, folder: &str) -> Result<Option<String>> {
        let database = self.database.lock();
        let mut select = database.prepare("SELECT folder FROM projects WHERE identity = ? AND folder != ?")?;
        let places = select.query_map(params![identity(Path::new(folder)), folder], |row| row.get::<_, String>(0))?;
        Ok(places.collect::<rusqlite::Result<Vec<_>>>()?.into_iter().find(|place| !Path::new(place).exists()))
    }

    /// The one among `candidates` that is the very folder that used to be at `folder`.
    pub fn new_place(&self, folder: &str, mut candidates: impl Iterator<Item = PathBuf>) -> Result<Option<PathBuf>> {
        let select = "SELECT identity FROM projects WHERE folder = ? AND identity NOTNULL";
        let known: Option<String> = self.database.lock().query_row(select, [folder], |row| row.get(0)).optional()?;
        Ok(known.and_then(|known| candidates.find(|candidate| identity(candidate).as_ref() == Some(&known))))
    }

    /// Gives the sessions of the project at `from` to the one at `to`, a real path. False if there is none at `from`.
    pub fn move_project(&self, from: &str, to: &str) -> Result<bool> {
        self.change(|database| {
            let Some(old) = id_at(database, from)? else { return Ok(false) };
            if id_at(database, to)?.is_none() {
                database.execute("UPDATE projects SET folder = ? WHERE id = ?", params![to, old])?;
            }
            let new = project_at(database, to)?;
            database.execute("UPDATE sessions SET project = ? WHERE project = ?", [new, old])?;
            database.execute("DELETE FROM projects WHERE id = ?1 AND ?1 != ?2", [old, new])?;
            Ok(true)
        })
    }

    /// The command that the user has given to prepare the project's new worktrees. Empty if there is none.
    pub fn set_up_command(&self, folder: &str) -> Result<String> {
        let select = "SELECT set_up FROM projects WHERE folder = ?";
        Ok(self.database.lock().query_row(select, [folder], |row| row.get(0)).optional()?.unwrap_or_default())
    }

    pub fn save_set_up_command(&self, folder: &str, command: &str) -> Result<()> {
        self.database.lock().execute("UPDATE projects SET set_up = ? WHERE folder = ?", [command, folder])?;
        Ok(())
    }
}

/// Makes it if there is none.
pub(crate) fn project_at(database: &Connection, folder: &str) -> Result<i64> {
    let identity = identity(Path::new(folder));
    if let Some(id) = id_at(database, folder)? {
        database.execute("UPDATE projects SET identity = ? WHERE id = ?", params![identity, id])?;
        return Ok(id);
    }
    database.execute("INSERT INTO projects (folder, identity) VALUES (?, ?)", params![folder, identity])?;
    Ok(database.last_insert_rowid())
}

fn id_at(database: &Connection, folder: &str) -> Result<Option<i64>> {
    Ok(database.query_row("SELECT id FROM projects WHERE folder = ?", [folder], |row| row.get(0)).optional()?)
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
