-- +goose Up
-- The tables are those of ../sqlite, which explains them.

CREATE TABLE inbox (
    id       BIGSERIAL PRIMARY KEY,
    channel  TEXT COLLATE "C" NOT NULL,
    thread   TEXT COLLATE "C" NOT NULL,
    message  TEXT COLLATE "C" NOT NULL,
    lane     TEXT COLLATE "C" NOT NULL,
    asker    TEXT COLLATE "C" NOT NULL,
    sent     BIGINT NOT NULL,
    claim    BIGINT NOT NULL DEFAULT 0,
    stalls   BIGINT NOT NULL DEFAULT 0,
    stopped  TEXT COLLATE "C" NOT NULL DEFAULT '',
    outcome  TEXT COLLATE "C" NOT NULL DEFAULT '',
    counted  BIGINT NOT NULL DEFAULT 0,
    tokens   BIGINT NOT NULL DEFAULT 0,
    payload  BYTEA,
    receipt  BYTEA,
    trace    BYTEA,
    UNIQUE (channel, message)
);
CREATE INDEX inbox_open ON inbox (lane) WHERE outcome = '';
CREATE INDEX inbox_asker ON inbox (asker, sent);
CREATE INDEX inbox_channel ON inbox (channel, sent);

CREATE TABLE steps (
    run     BIGINT NOT NULL,
    seq     BIGINT NOT NULL,
    channel TEXT COLLATE "C" NOT NULL,
    thread  TEXT COLLATE "C" NOT NULL,
    data    BYTEA NOT NULL,
    PRIMARY KEY (run, seq)
);

CREATE TABLE turns (
    id      BIGSERIAL PRIMARY KEY,
    channel TEXT COLLATE "C" NOT NULL,
    thread  TEXT COLLATE "C" NOT NULL,
    created BIGINT NOT NULL,
    data    BYTEA NOT NULL,
    summary BYTEA
);
CREATE INDEX turns_thread ON turns (channel, thread, id);
CREATE INDEX turns_summary ON turns (channel, thread, id) WHERE summary IS NOT NULL;

CREATE TABLE items (
    kind    TEXT COLLATE "C" NOT NULL,
    id      TEXT COLLATE "C" NOT NULL,
    channel TEXT COLLATE "C" NOT NULL,
    thread  TEXT COLLATE "C" NOT NULL,
    created BIGINT NOT NULL,
    due     BIGINT NOT NULL,
    lasting BIGINT NOT NULL,
    value   BYTEA,
    content BYTEA,
    PRIMARY KEY (kind, id)
);
CREATE INDEX items_thread ON items (channel, thread, kind);
CREATE INDEX items_due ON items (due) WHERE due > 0;
