//! The tables, and the format version that guards them.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::{Error, Result};

/// Of the tables and of the entries' bodies.
pub const FORMAT: u32 = 1;

pub const PATIENCE: Duration = Duration::from_secs(10);

const TABLES: &str = "
    CREATE TABLE projects (
        id INTEGER PRIMARY KEY,
        folder TEXT NOT NULL,
        identity TEXT,
        choices TEXT NOT NULL DEFAULT '{}',
        set_up TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY,
        project INTEGER NOT NULL REFERENCES projects,
        title TEXT,
        origin TEXT,
        tour INTEGER NOT NULL,
        updated INTEGER NOT NULL,
        choices TEXT NOT NULL,
        spend TEXT NOT NULL DEFAULT '{}',
        worktree TEXT,
        status TEXT,
        named INTEGER NOT NULL DEFAULT 0,
        pinned INTEGER NOT NULL DEFAULT 0,
        archived INTEGER NOT NULL DEFAULT 0,
        kept INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID;
    CREATE INDEX sessions_by_use ON sessions (updated);
    CREATE TABLE entries (
        session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        id INTEGER NOT NULL,
        parent INTEGER NOT NULL,
        at INTEGER NOT NULL,
        format INTEGER NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (session, id)
    );
    CREATE TABLE changes (number INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL UNIQUE);
    CREATE TRIGGER made AFTER INSERT ON sessions BEGIN REPLACE INTO changes VALUES (NULL, new.id); END;
    CREATE TRIGGER deleted AFTER DELETE ON sessions BEGIN REPLACE INTO changes VALUES (NULL, old.id); END;
    CREATE TRIGGER changed AFTER UPDATE OF project, title, origin, worktree, status, pinned, archived ON sessions
    BEGIN REPLACE INTO changes VALUES (NULL, new.id); END;
";

pub fn open(path: &Path) -> Result<Connection> {
    let mut database = Connection::open(path)?;
    database.busy_timeout(PATIENCE)?;
    database.set_transaction_behavior(TransactionBehavior::Immediate);
    database.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")?;
    match format(&database)? {
        FORMAT => {}
        0 => create(&mut database)?,
        newer => return Err(Error::Newer(newer)),
    }
    Ok(database)
}

fn create(database: &mut Connection) -> Result<()> {
    // When two processes switch to the log at once, SQLite fails one of them instead of making it wait.
    let start = Instant::now();
    while let Err(error) = database.pragma_update(None, "journal_mode", "WAL") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || start.elapsed() > PATIENCE {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let transaction = database.transaction()?;
    if format(&transaction)? == 0 {
        transaction.execute_batch(TABLES)?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
    }
    Ok(transaction.commit()?)
}

/// A write that changes nothing.
pub fn restate_format(database: &mut Connection) -> Result<()> {
    let transaction = database.transaction()?;
    transaction.pragma_update(None, "user_version", format(&transaction)?)?;
    Ok(transaction.commit()?)
}

fn format(database: &Connection) -> Result<u32> {
    Ok(database.pragma_query_value(None, "user_version", |row| row.get(0))?)
}
