-- +goose Up
ALTER TABLE inbox ADD COLUMN parent TEXT COLLATE "C";
CREATE INDEX inbox_parent ON inbox (parent, sent) WHERE parent IS NOT NULL;
