PRAGMA page_size = 8192;
PRAGMA auto_vacuum = INCREMENTAL;
BEGIN;

-- One row. `garbage` asks for a collection at the next chance.
CREATE TABLE settings (cap INTEGER NOT NULL, collected INTEGER NOT NULL, garbage INTEGER NOT NULL);

-- Contents are compressed together in packs. `size` is before compression.
CREATE TABLE packs (id INTEGER PRIMARY KEY AUTOINCREMENT, size INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE contents (
    hash BLOB PRIMARY KEY, pack INTEGER NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL
) WITHOUT ROWID;

-- The index: each working folder as it was last observed. `ready` is set by its first whole capture.
CREATE TABLE folders (id INTEGER PRIMARY KEY, ready INTEGER NOT NULL, files INTEGER NOT NULL, used INTEGER NOT NULL);
CREATE TABLE listings (
    folder INTEGER NOT NULL, dir TEXT NOT NULL, entries BLOB NOT NULL, PRIMARY KEY (folder, dir)
);
CREATE TABLE gaps (
    folder INTEGER NOT NULL, dir TEXT NOT NULL, name TEXT NOT NULL, reason BLOB NOT NULL, PRIMARY KEY (folder, dir, name)
) WITHOUT ROWID;
-- The latest changes of kind in any index. An empty path stands for a whole new capture.
CREATE TABLE shapes (seq INTEGER PRIMARY KEY, folder INTEGER NOT NULL, path TEXT NOT NULL, held BLOB NOT NULL);

-- A set is in `open` while it is being made, and in its owner's log afterwards. Doubts are ranks; 0 is none.
CREATE TABLE sets (
    id INTEGER PRIMARY KEY AUTOINCREMENT, folder INTEGER NOT NULL, owner TEXT NOT NULL, label TEXT NOT NULL,
    kind BLOB NOT NULL, time INTEGER NOT NULL, context BLOB NOT NULL,
    doubt INTEGER NOT NULL DEFAULT 0, expired INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE open (id INTEGER PRIMARY KEY, process TEXT NOT NULL, role BLOB NOT NULL);
CREATE TABLE logs (owner TEXT NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (owner, id)) WITHOUT ROWID;
-- `seq` is the order in which things happened to the files, even where sets overlap in time.
CREATE TABLE changes (seq INTEGER PRIMARY KEY, id INTEGER NOT NULL, doubt INTEGER NOT NULL, transition BLOB NOT NULL);
CREATE INDEX changes_by_set ON changes (id);

-- The latest change to each path outside every window, and how far each owner has read them.
CREATE TABLE outside (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, folder INTEGER NOT NULL, path TEXT NOT NULL, quiet INTEGER NOT NULL,
    UNIQUE (folder, path)
);
CREATE TABLE readers (
    owner TEXT NOT NULL, folder INTEGER NOT NULL, joined INTEGER NOT NULL, told INTEGER NOT NULL,
    PRIMARY KEY (owner, folder)
) WITHOUT ROWID;

-- Each path of a fork as it began (merge 0), and as each merge took it.
CREATE TABLE bases (
    fork TEXT NOT NULL, merge INTEGER NOT NULL, path TEXT NOT NULL, state BLOB NOT NULL, PRIMARY KEY (fork, merge, path)
) WITHOUT ROWID;

INSERT INTO settings VALUES (10 << 30, unixepoch() * 1000000000, 0);
PRAGMA user_version = 1;
COMMIT;
