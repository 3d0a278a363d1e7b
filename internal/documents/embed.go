package documents

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

const (
	embedBatch = 32
	// A text shorter than this is not refused for its length.
	minRefused = 400
)

// embed gives a vector to each chunk of the set that lacks one from this model.
func (u *update) embed(ctx context.Context) error {
	if u.cfg.Embedder == nil {
		return nil
	}
	if err := u.dropForeignVectors(ctx); err != nil {
		return err
	}
	var id int64
	var ids []int64
	err := each(ctx, u.db, `SELECT c.id FROM files f JOIN chunks c ON c.file_id = f.id
		WHERE f.set_id = ? AND c.id NOT IN (SELECT chunk_id FROM vectors) ORDER BY c.id`,
		[]any{u.setID}, []any{&id}, func() { ids = append(ids, id) })
	for done := 0; done < len(ids) && err == nil; {
		batch := ids[done:min(done+embedBatch, len(ids))]
		if err = u.embedChunks(ctx, batch); err == nil {
			done += len(batch)
			u.progress(Progress{Set: u.set.Name, Stage: Embedding, Done: done, Total: len(ids)})
		}
		if u.overtaken() {
			break
		}
	}
	return err
}

// dropForeignVectors deletes the vectors of another model. A local server
// answers to any name with whatever it has loaded, so the width counts too.
func (u *update) dropForeignVectors(ctx context.Context) error {
	probe, err := u.cfg.Embedder.Query(ctx, "test")
	if err != nil {
		return err
	}
	return u.transact(ctx, func(tx *sql.Tx) error {
		var same bool
		err := tx.QueryRowContext(ctx, `SELECT embedder = ?2 AND coalesce((SELECT length(vector) FROM vectors WHERE set_id = ?1), ?3) = ?3
			FROM sets WHERE id = ?1`, u.setID, u.cfg.Embedder.Name(), len(probe)).Scan(&same)
		if err != nil || same {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM vectors WHERE set_id = ?;
			UPDATE sets SET embedder = ?, revision = revision + 1 WHERE id = ?`, u.setID, u.cfg.Embedder.Name(), u.setID)
		return err
	})
}

// embedChunks takes ids in ascending order.
func (u *update) embedChunks(ctx context.Context, ids []int64) error {
	var p Passage
	var texts []string
	err := each(ctx, u.db, `SELECT f.title, c.heading, c.text FROM chunks c JOIN files f ON f.id = c.file_id
		WHERE c.id IN (SELECT value FROM json_each(?)) ORDER BY c.id`,
		[]any{jsonList(ids)}, []any{&p.title, &p.Heading, &p.Text}, func() { texts = append(texts, p.forModel()) })
	if err != nil {
		return err
	}
	vectors, err := u.embedTexts(ctx, texts)
	if err != nil {
		return err
	}
	return u.transact(ctx, func(tx *sql.Tx) error {
		for i, id := range ids {
			if _, err := tx.ExecContext(ctx, `INSERT INTO vectors VALUES (?, ?, ?)`, id, u.setID, quantize(vectors[i])); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `UPDATE sets SET revision = revision + 1 WHERE id = ?`, u.setID)
		return err
	})
}

// embedTexts halves what the server refuses, first the batch and then the
// text, so that one chunk too long for a small model does not hold up the rest.
func (u *update) embedTexts(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := u.cfg.Embedder.Documents(ctx, texts)
	if err == nil {
		return vectors, nil
	}
	if _, outage := u.cfg.Embedder.Query(ctx, "test"); outage != nil {
		return nil, err
	}
	if len(texts) == 1 {
		if len(texts[0]) < minRefused {
			return nil, fmt.Errorf("a short passage was refused: %w", err)
		}
		return u.embedTexts(ctx, []string{strings.ToValidUTF8(texts[0][:len(texts[0])/2], "")})
	}
	first, err := u.embedTexts(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := u.embedTexts(ctx, texts[len(texts)/2:])
	return append(first, second...), err
}
