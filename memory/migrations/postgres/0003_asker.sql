-- +goose Up
ALTER TABLE turns ADD COLUMN asker TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN asker TEXT COLLATE "C" NOT NULL DEFAULT '';

UPDATE turns SET asker = coalesce((SELECT min(asker) FROM inbox
    WHERE channel = turns.channel AND sent = turns.created AND thread = turns.thread HAVING min(asker) = max(asker)), '');
UPDATE items SET asker = coalesce((SELECT asker FROM inbox
    WHERE inbox.id = CAST(substring(items.id FROM '^(?:[^/]*/)?([0-9]{1,18})(?:-[0-9]+)?$') AS BIGINT)), '')
WHERE kind IN ('upload', 'candidate', 'example');
