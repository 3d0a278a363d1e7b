-- +goose Up
-- A thread that is a channel of its own names the channel whose budget it spends.
ALTER TABLE inbox ADD COLUMN parent TEXT;
CREATE INDEX inbox_parent ON inbox (parent, sent) WHERE parent IS NOT NULL;

-- A turn or an item says whose it is, since its message leaves the inbox long before it goes.
ALTER TABLE turns ADD COLUMN number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN asker TEXT NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN asker TEXT NOT NULL DEFAULT '';

-- What is already stored is traced to its message, if that is still there: a turn by its time, an item by the number in its id.
UPDATE turns SET
    number = coalesce((SELECT min(id) FROM inbox WHERE channel = turns.channel AND sent = turns.created AND thread = turns.thread
        AND outcome = 'answered' HAVING count(*) = 1), 0),
    asker = coalesce((SELECT min(asker) FROM inbox WHERE channel = turns.channel AND sent = turns.created AND thread = turns.thread
        AND outcome = 'answered' HAVING min(asker) = max(asker)), '');
UPDATE items SET asker = coalesce((SELECT asker FROM inbox
    WHERE inbox.id = CAST(substr(items.id, instr(items.id, '/') + 1) AS INTEGER)), '')
WHERE kind IN ('upload', 'candidate', 'example');
