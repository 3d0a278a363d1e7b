-- +goose Up
-- Times are microseconds since 1970.

-- A message waits here while its outcome is empty. Afterwards its row keeps a
-- second delivery harmless, and holds its trace and its cost.
CREATE TABLE inbox (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    channel  TEXT NOT NULL,
    thread   TEXT NOT NULL,
    message  TEXT NOT NULL,
    lane     TEXT NOT NULL,
    asker    TEXT NOT NULL,
    sent     INTEGER NOT NULL,
    claim    INTEGER NOT NULL DEFAULT 0,
    stalls   INTEGER NOT NULL DEFAULT 0,
    stopped  TEXT NOT NULL DEFAULT '',
    outcome  TEXT NOT NULL DEFAULT '',
    counted  INTEGER NOT NULL DEFAULT 0,
    tokens   INTEGER NOT NULL DEFAULT 0,
    payload  BLOB,
    receipt  BLOB,
    trace    BLOB,
    UNIQUE (channel, message)
);
CREATE INDEX inbox_open ON inbox (lane) WHERE outcome = '';
CREATE INDEX inbox_asker ON inbox (asker, sent);
CREATE INDEX inbox_channel ON inbox (channel, sent);

-- The checkpoint log of each unfinished run.
CREATE TABLE steps (
    run     INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    channel TEXT NOT NULL,
    thread  TEXT NOT NULL,
    data    BLOB NOT NULL,
    PRIMARY KEY (run, seq)
);

-- A summary stands for its own turn and all before it.
CREATE TABLE turns (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    thread  TEXT NOT NULL,
    created INTEGER NOT NULL,
    data    BLOB NOT NULL,
    summary BLOB
);
CREATE INDEX turns_thread ON turns (channel, thread, id);
CREATE INDEX turns_summary ON turns (channel, thread, id) WHERE summary IS NOT NULL;

CREATE TABLE items (
    kind    TEXT NOT NULL,
    id      TEXT NOT NULL,
    channel TEXT NOT NULL,
    thread  TEXT NOT NULL,
    created INTEGER NOT NULL,
    due     INTEGER NOT NULL,
    lasting INTEGER NOT NULL,
    value   BLOB,
    content BLOB,
    PRIMARY KEY (kind, id)
);
CREATE INDEX items_thread ON items (channel, thread, kind);
CREATE INDEX items_due ON items (due) WHERE due > 0;
