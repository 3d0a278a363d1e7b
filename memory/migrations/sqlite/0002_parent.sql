-- +goose Up
-- A thread that is a channel of its own names the channel whose budget it spends.
ALTER TABLE inbox ADD COLUMN parent TEXT;
CREATE INDEX inbox_parent ON inbox (parent, sent) WHERE parent IS NOT NULL;
