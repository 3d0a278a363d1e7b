CREATE TABLE sets (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL UNIQUE,
    topics    TEXT NOT NULL DEFAULT '[]',
    chunks    INTEGER NOT NULL DEFAULT 0,
    length    INTEGER NOT NULL DEFAULT 0, -- of all its chunks, in terms
    embedder  TEXT NOT NULL DEFAULT '',   -- the model that made its vectors
    revision  INTEGER NOT NULL DEFAULT 0  -- goes up when its vectors change
);

CREATE TABLE files (
    id         INTEGER PRIMARY KEY,
    set_id     INTEGER NOT NULL REFERENCES sets ON DELETE CASCADE,
    path       TEXT NOT NULL,
    stamp      TEXT NOT NULL, -- size and time; empty if they cannot vouch for the content
    hash       BLOB NOT NULL,
    title      TEXT NOT NULL,
    problem    TEXT NOT NULL,
    summarized INTEGER NOT NULL DEFAULT 0,
    UNIQUE (set_id, path)
);

-- Ids are never reused, so a vector held in memory cannot point at other text.
CREATE TABLE chunks (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    set_id  INTEGER NOT NULL,
    summary INTEGER NOT NULL,
    length  INTEGER NOT NULL,
    heading TEXT NOT NULL,
    text    TEXT NOT NULL,
    terms   TEXT NOT NULL
);
CREATE INDEX chunks_by_file ON chunks (file_id, summary);

CREATE TABLE vectors (
    chunk_id INTEGER PRIMARY KEY REFERENCES chunks ON DELETE CASCADE,
    set_id   INTEGER NOT NULL,
    vector   BLOB NOT NULL -- a signed byte for each dimension
);

-- FTS4 keeps a separate index for each "language". With one for each set, a
-- closed set adds neither matches nor word counts to a search.
CREATE VIRTUAL TABLE keywords USING fts4 (terms, content=chunks, languageid=set_id);
CREATE VIRTUAL TABLE spread USING fts4aux (keywords);

-- Rows enter keywords from Go: inside a trigger, FTS4 would write out a
-- segment for each one.
CREATE TRIGGER chunk_deleted BEFORE DELETE ON chunks BEGIN
    DELETE FROM keywords WHERE docid = old.id;
    UPDATE sets SET chunks = chunks - 1, length = length - old.length, revision = revision + 1 WHERE id = old.set_id;
END;
