-- +goose Up
-- A turn or an item says whose it is, since its message leaves the inbox long before it goes.
ALTER TABLE turns ADD COLUMN asker TEXT NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN asker TEXT NOT NULL DEFAULT '';

-- What is already stored is traced to its message, if that is still there: a turn by its time, an item by the number in its id.
UPDATE turns SET asker = coalesce((SELECT min(asker) FROM inbox
    WHERE channel = turns.channel AND sent = turns.created AND thread = turns.thread HAVING min(asker) = max(asker)), '');
UPDATE items SET asker = coalesce((SELECT asker FROM inbox
    WHERE inbox.id = CAST(substr(items.id, instr(items.id, '/') + 1) AS INTEGER)), '')
WHERE kind IN ('upload', 'candidate', 'example');
