-- +goose Up
ALTER TABLE inbox ADD COLUMN parent TEXT COLLATE "C";
CREATE INDEX inbox_parent ON inbox (parent, sent) WHERE parent IS NOT NULL;

ALTER TABLE turns ADD COLUMN number BIGINT NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN asker TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN asker TEXT COLLATE "C" NOT NULL DEFAULT '';

UPDATE turns SET
    number = coalesce((SELECT min(id) FROM inbox WHERE channel = turns.channel AND sent = turns.created AND thread = turns.thread
        AND outcome = 'answered' HAVING count(*) = 1), 0),
    asker = coalesce((SELECT min(asker) FROM inbox WHERE channel = turns.channel AND sent = turns.created AND thread = turns.thread
        AND outcome = 'answered' HAVING min(asker) = max(asker)), '');
UPDATE items SET asker = coalesce((SELECT asker FROM inbox
    WHERE inbox.id = CAST(substring(items.id FROM '^(?:[^/]*/)?([0-9]{1,18})(?:-[0-9]+)?$') AS BIGINT)), '')
WHERE kind IN ('upload', 'candidate', 'example');
