//! Bytes by their hash, each stored once and checked on the way out.
//!
//! Small files are compressed together, which is both faster and tighter than one by one.

use std::{collections::HashSet, mem};

use rusqlite::{Connection, OptionalExtension, params};
use zstd::bulk::Compressor;

use super::db::{Db, Sql, run, value};
use crate::{Content, Error, Result};

/// Before compression. Reading one file inflates its whole pack.
const PACK_BYTES: usize = 128 << 10;
/// Compressed packs are written once there are this many bytes of them.
const WRITE_BYTES: usize = 1 << 20;

pub struct Pack {
    data: Vec<u8>,
    /// Each content and its size, in order.
    members: Vec<(Content, u32)>,
}

/// Turns bytes into packs, leaving out what the store already has.
#[derive(Default)]
pub struct Packer {
    waiting: Vec<(Content, Vec<u8>)>,
    waiting_bytes: usize,
    seen: HashSet<Content>,
    packs: Vec<Pack>,
    compressor: Option<Compressor<'static>>,
    /// A collection stores again what it is about to delete.
    repacking: bool,
}

impl Packer {
    pub fn for_repacking() -> Packer {
        Packer { repacking: true, ..Packer::default() }
    }

    pub fn add(&mut self, db: &Db, bytes: Vec<u8>) -> Result<Content> {
        let content = Content::of(&bytes);
        // What was seen longer ago has reached the store, and is found there.
        if self.seen.len() >= 14_000 {
            self.seen.clear();
        }
        if self.seen.insert(content) {
            if bytes.len() >= PACK_BYTES {
                self.seal(db)?;
            }
            self.waiting_bytes += bytes.len();
            self.waiting.push((content, bytes));
            if self.waiting_bytes >= PACK_BYTES {
                self.seal(db)?;
            }
        }
        Ok(content)
    }

    pub fn is_full(&self) -> bool {
        bytes_in(&self.packs) >= WRITE_BYTES / 4
    }

    /// Packs that hold everything added so far.
    pub fn take(&mut self, db: &Db) -> Result<Vec<Pack>> {
        self.seal(db)?;
        Ok(mem::take(&mut self.packs))
    }

    fn seal(&mut self, db: &Db) -> Result<()> {
        let mut waiting = mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        if !self.repacking && !waiting.is_empty() {
            let is_stored = |db: &Connection, hash| value::<i64>(db, "SELECT 1 FROM contents WHERE hash = ?", [hash]);
            let stored: Vec<_> = db.read(|db| waiting.iter().map(|(content, _)| is_stored(db, content.0)).collect())?;
            let mut stored = stored.into_iter();
            waiting.retain(|_| stored.next().flatten().is_none());
        }
        let members = waiting.iter().map(|(content, bytes)| (*content, bytes.len() as u32)).collect();
        let mut parts = waiting.into_iter().map(|(_, bytes)| bytes);
        let Some(mut raw) = parts.next() else { return Ok(()) };
        raw.reserve(parts.len().min(1) * PACK_BYTES);
        parts.for_each(|bytes| raw.extend_from_slice(&bytes));
        let compressor = match &mut self.compressor {
            Some(compressor) => compressor,
            empty => empty.insert(Compressor::new(1).map_err(|cause| db.failure(cause))?),
        };
        let mut data = compressor.compress(&raw).map_err(|cause| db.failure(cause))?;
        data.shrink_to_fit();
        self.packs.push(Pack { data, members });
        Ok(())
    }
}

fn bytes_in(packs: &[Pack]) -> usize {
    packs.iter().map(|pack| pack.data.len()).sum()
}

/// Packs on their way into the store. Their contents can be found only after `commit`.
#[derive(Default)]
pub struct Unsaved {
    packs: Vec<Pack>,
    /// Content, pack, start and size. Hashes land all over their table, so they go in sorted and many at a time.
    places: Vec<(Content, i64, u32, u32)>,
}

impl Unsaved {
    /// Says whether there was enough to write some out.
    pub fn push(&mut self, db: &Db, packs: Vec<Pack>) -> Result<bool> {
        self.packs.extend(packs);
        let write = bytes_in(&self.packs) >= WRITE_BYTES;
        if write {
            db.write(|db| self.write_packs(db))?;
            db.trim()?;
        }
        Ok(write)
    }

    pub fn commit(&mut self, db: &Connection) -> Sql<()> {
        self.write_packs(db)?;
        self.places.sort_unstable();
        let mut twice = 0;
        for (content, pack, start, size) in mem::take(&mut self.places) {
            let sql = "INSERT OR IGNORE INTO contents VALUES (?, ?, ?, ?)";
            if run(db, sql, params![content.0, pack, start, size])? == 0 {
                twice += size as usize;
            }
        }
        // Two threads met the same bytes at once.
        if twice >= WRITE_BYTES { super::collect::request(db) } else { Ok(()) }
    }

    fn write_packs(&mut self, db: &Connection) -> Sql<()> {
        for pack in self.packs.drain(..) {
            let size: u32 = pack.members.iter().map(|(_, size)| size).sum();
            run(db, "INSERT INTO packs (size, data) VALUES (?, ?)", params![size, pack.data])?;
            let mut start = 0;
            for (content, size) in pack.members {
                self.places.push((content, db.last_insert_rowid(), start, size));
                start += size;
            }
        }
        Ok(())
    }
}

/// Reads contents. Neighbouring files tend to share a pack, so it keeps the last one.
pub struct Reader<'a> {
    db: &'a Db,
    /// The last two packs, the latest first: the sides of a change are seldom in the same one.
    packs: [(i64, Vec<u8>); 2],
}

impl<'a> Reader<'a> {
    pub(crate) fn new(db: &'a Db) -> Reader<'a> {
        Reader { db, packs: Default::default() }
    }

    pub fn read(&mut self, content: Content) -> Result<Vec<u8>> {
        let place = self.db.read(|db| {
            let mut find = db.prepare_cached("SELECT pack, start, size FROM contents WHERE hash = ?")?;
            let place = find.query_row([content.0], |row| <(i64, u32, u32)>::try_from(row)).optional()?;
            if let Some((pack, ..)) = place.filter(|place| place.0 != self.packs[0].0) {
                self.packs.swap(0, 1);
                if self.packs[0].0 != pack {
                    self.packs[0] = (pack, read_pack(db, pack)?);
                }
            }
            Ok(place)
        })?;
        let (_, start, size) = place.ok_or(Error::Expired)?;
        let bytes = self.packs[0].1.get(start as usize..start as usize + size as usize);
        let sound = bytes.filter(|bytes| Content::of(bytes) == content);
        sound.map(<[u8]>::to_vec).ok_or_else(|| self.db.failure("a stored file is damaged"))
    }
}

/// Damage shows later, as a hash that differs.
fn read_pack(db: &Connection, pack: i64) -> Sql<Vec<u8>> {
    db.prepare_cached("SELECT size, data FROM packs WHERE id = ?")?.query_row([pack], |row| {
        let size: u32 = row.get(0)?;
        Ok(zstd::bulk::decompress(row.get_ref(1)?.as_blob()?, size as usize).unwrap_or_default())
    })
}
