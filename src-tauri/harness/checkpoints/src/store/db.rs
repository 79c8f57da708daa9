//! The SQLite file. A commit survives a kill, a commit followed by `sync` survives a power cut, and readers never wait.

use std::{
    fs::{self, OpenOptions},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::{
    Connection, ErrorCode, OptionalExtension, Params, Row, ToSql, TransactionBehavior,
    types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};

use super::locks::Locks;
use crate::{Error, Result, api::At, crash_point, platform};

pub type Sql<T> = rusqlite::Result<T>;

const FORMAT: i64 = 1;
const IDLE_READERS: usize = 3;
/// A longer write-ahead log is folded into the main file by `trim`.
const LOG_BYTES: u64 = 4 << 20;

pub struct Db {
    pub dir: PathBuf,
    pub locks: Locks,
    writer: Mutex<Option<Connection>>,
    readers: Mutex<Vec<Connection>>,
    unsynced: AtomicBool,
}

impl Db {
    pub fn new(dir: &Path) -> Db {
        let (writer, readers, unsynced) = Default::default();
        Db { dir: dir.to_owned(), locks: Locks::new(dir), writer, readers, unsynced }
    }

    pub fn exists(&self) -> bool {
        self.file("").exists()
    }

    /// Runs `query` on one consistent view.
    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        self.with_spare(|connection| {
            run(connection, "BEGIN", [])?;
            let value = query(connection)?;
            run(connection, "COMMIT", []).map(|_| value)
        })
    }

    /// Runs `change` as one transaction.
    pub fn write<T>(&self, change: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        let mut writer = self.writer.lock();
        let connection = match &mut *writer {
            Some(connection) => connection,
            empty => empty.insert(self.connect(2048)?),
        };
        let result = connection.transaction_with_behavior(TransactionBehavior::Immediate).and_then(|transaction| {
            let value = change(&transaction)?;
            crash_point();
            transaction.commit().map(|()| value)
        });
        crash_point();
        self.unsynced.store(true, Ordering::SeqCst);
        result.map_err(|cause| self.failure(cause))
    }

    /// Puts every commit so far on the disk, without holding up writers. SQLite keeps no locks on the log file, so it
    /// is safe to open.
    pub fn sync(&self) -> Result<()> {
        let log = self.file("-wal");
        self.unsynced.store(false, Ordering::SeqCst);
        let synced = OpenOptions::new().write(true).open(&log).and_then(|file| file.sync_data());
        synced.inspect_err(|_| self.unsynced.store(true, Ordering::SeqCst)).at(&log)
    }

    pub fn needs_sync(&self) -> bool {
        self.unsynced.load(Ordering::SeqCst)
    }

    /// Keeps the write-ahead log short, at a moment of the caller's choosing.
    pub fn trim(&self) -> Result<()> {
        if self.size("-wal") <= LOG_BYTES {
            return Ok(());
        }
        self.with_spare(|connection| connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(())))?;
        // The next commit restarts the log, which costs a sync. Let it be this one.
        self.write(|db| db.pragma_update(None, "user_version", FORMAT))
    }

    /// Gives free pages back to the file system, in steps that fit on a nearly full disk.
    pub fn shrink(&self) -> Result<()> {
        let empty_log = || self.with_spare(|db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())));
        while !self.write(|db| all(db, "PRAGMA incremental_vacuum(512)", [], |_| Ok(())))?.is_empty() {
            self.trim()?;
        }
        empty_log()
    }

    pub fn bytes_on_disk(&self) -> u64 {
        ["", "-wal", "-shm"].iter().map(|suffix| self.size(suffix)).sum()
    }

    pub fn free_bytes(&self) -> u64 {
        platform::free_bytes(&self.dir).unwrap_or(u64::MAX)
    }

    pub fn failure(&self, cause: impl ToString) -> Error {
        Error::Store { path: self.dir.clone(), cause: cause.to_string() }
    }

    /// A connection that failed is dropped, and its transaction with it.
    fn with_spare<T>(&self, work: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        let idle = self.readers.lock().pop();
        let connection = idle.map_or_else(|| self.connect(256), Ok)?;
        let value = work(&connection).map_err(|cause| self.failure(cause))?;
        let mut readers = self.readers.lock();
        if readers.len() < IDLE_READERS {
            readers.push(connection);
        }
        Ok(value)
    }

    fn connect(&self, cache_kib: u32) -> Result<Connection> {
        // SQLite does not wait for its turn when two processes switch a new file to WAL at once.
        let _alone = self.locks.exclusive("setup")?;
        let open = || {
            let connection = Connection::open(self.file(""))?;
            connection.busy_timeout(Duration::from_secs(30))?;
            connection.set_prepared_statement_cache_capacity(48);
            connection.execute_batch(&format!(
                "PRAGMA synchronous = NORMAL; PRAGMA checkpoint_fullfsync = ON; PRAGMA secure_delete = FAST;
                 PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = {LOG_BYTES};"
            ))?;
            let format: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
            if format == 0 {
                connection.execute_batch(include_str!("schema.sql"))?;
            }
            connection.execute_batch(&format!("PRAGMA journal_mode = WAL; PRAGMA cache_size = -{cache_kib};"))?;
            Sql::Ok((connection, format))
        };
        let is_damage = |cause: &rusqlite::Error| {
            matches!(cause.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
        };
        match open() {
            Ok((connection, ..=FORMAT)) => Ok(connection),
            Ok(_) => Err(self.failure("it was written by a newer version of Belay")),
            Err(cause) if is_damage(&cause) => {
                Err(self.failure("it is damaged. Move that folder away, and Belay starts its checkpoints afresh"))
            }
            Err(cause) => Err(self.failure(cause)),
        }
    }

    fn file(&self, suffix: &str) -> PathBuf {
        self.dir.join(format!("checkpoints.db{suffix}"))
    }

    fn size(&self, suffix: &str) -> u64 {
        fs::metadata(self.file(suffix)).map_or(0, |metadata| metadata.len())
    }
}

pub fn run(db: &Connection, sql: &str, params: impl Params) -> Sql<usize> {
    db.prepare_cached(sql)?.execute(params)
}

/// The first column of the first row.
pub fn value<T: FromSql>(db: &Connection, sql: &str, params: impl Params) -> Sql<Option<T>> {
    db.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()
}

pub fn all<T>(db: &Connection, sql: &str, params: impl Params, map: impl FnMut(&Row<'_>) -> Sql<T>) -> Sql<Vec<T>> {
    db.prepare_cached(sql)?.query_map(params, map)?.collect()
}

/// A value stored as one blob.
pub struct Packed<T>(pub T);

pub fn unpack<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Sql<T> {
    row.get(column).map(|Packed(value)| value)
}

impl<T: Serialize> ToSql for Packed<T> {
    fn to_sql(&self, parameter: Assign<'_>) -> Sql<()> {
        let bytes = postcard::to_stdvec(&self.0);
        bytes.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?.to_sql(parameter)
    }
}

impl<T: DeserializeOwned> FromSql for Packed<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        postcard::from_bytes(value.as_blob()?).map(Packed).map_err(|cause| FromSqlError::Other(cause.into()))
    }
}
