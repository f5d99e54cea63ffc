-- Paths and names are the system's bytes. A folder's path ends with the separator, so all that lies
-- below it is one range of an index. Times are nanoseconds since 1970.

CREATE TABLE setting (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- A row for each recent commit that changed vectors. A derived file names the row that it was made
-- from; the random token tells this history from another, as after a restored backup.
CREATE TABLE state (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token INTEGER NOT NULL DEFAULT (random()),
    removed INTEGER NOT NULL -- whether any vector went
);
INSERT INTO state (removed) VALUES (0);

-- Folders that the user named: to follow, or to forget inside one that is followed.
CREATE TABLE root (path BLOB PRIMARY KEY, forgotten INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;

CREATE TABLE exclusion (
    root BLOB NOT NULL REFERENCES root ON UPDATE CASCADE ON DELETE CASCADE,
    pattern TEXT NOT NULL,
    PRIMARY KEY (root, pattern)
) WITHOUT ROWID;

CREATE TABLE directory (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    volume INTEGER,
    identity INTEGER, -- differs for another folder at the same path; odd if it was mounted there
    offline TEXT -- why; empty below the folder that has the reason; NULL if online
);

CREATE TABLE file (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    directory INTEGER NOT NULL REFERENCES directory ON DELETE CASCADE,
    name BLOB NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    volume INTEGER NOT NULL, -- with inode: the same for all links to one file
    inode INTEGER NOT NULL,
    link INTEGER NOT NULL, -- whether it is a symbolic link
    listed INTEGER NOT NULL, -- whether the user named the file itself
    retry INTEGER NOT NULL, -- whether to read it on the next run even if it is unchanged
    content INTEGER REFERENCES content ON UPDATE CASCADE, -- NULL if it is no readable picture
    reason TEXT, -- why it was skipped
    kind TEXT, -- for kinds that are not read, such as 'video'
    UNIQUE (directory, name)
);
CREATE INDEX file_content ON file (content, volume, inode);
CREATE INDEX file_skipped ON file (directory) WHERE reason IS NOT NULL;
CREATE INDEX file_listed ON file (directory) WHERE listed;

-- The id is the picture's row in the vector files. Only compaction changes or reuses it.
CREATE TABLE content (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    format TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    metadata TEXT NOT NULL, -- JSON
    damage TEXT
);
CREATE INDEX content_damaged ON content (id) WHERE damage IS NOT NULL;

-- Contents that have gone, until their cached thumbnails have too.
CREATE TABLE dropped (hash BLOB NOT NULL);
CREATE TRIGGER content_dropped AFTER DELETE ON content BEGIN
    INSERT INTO dropped VALUES (old.hash);
END;

-- Another version or model makes a new row, so vectors that differ in kind never share an id.
CREATE TABLE descriptor (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    spec TEXT NOT NULL UNIQUE,
    place INTEGER NOT NULL, -- the order in which the methods were added
    version INTEGER NOT NULL,
    model BLOB,
    fitted_on INTEGER -- how many pictures the index held; NULL if the model was given
);

CREATE TABLE vector (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content INTEGER NOT NULL REFERENCES content ON UPDATE CASCADE ON DELETE CASCADE,
    descriptor INTEGER NOT NULL REFERENCES descriptor ON DELETE CASCADE,
    checksum INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (content, descriptor)
);

-- Kept for every content while the index holds `look`.
CREATE TABLE fingerprint (
    content INTEGER NOT NULL UNIQUE REFERENCES content ON UPDATE CASCADE ON DELETE CASCADE,
    checksum INTEGER NOT NULL,
    bytes BLOB NOT NULL
);

-- Pairs that the user marked as not copies, by content hash, so that they outlast any rescan.
CREATE TABLE not_copies (
    first BLOB NOT NULL,
    second BLOB NOT NULL,
    PRIMARY KEY (first, second),
    CHECK (first <= second)
) WITHOUT ROWID;

-- Folders that spare copies were moved to. Each has its own journal of the moves.
CREATE TABLE holding (path BLOB PRIMARY KEY) WITHOUT ROWID;
