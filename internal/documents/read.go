package documents

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/extract"
)

// A storedFile is a file as the index last saw it.
type storedFile struct {
	id             int64
	stamp, problem string
	hash           []byte
}

// read brings the set's passages into line with its folder.
func (u *update) read(ctx context.Context) error {
	folder, err := openFolder(u.set.Path)
	if err != nil {
		return fmt.Errorf("documents.path: %w; correct the path, or remove the set to drop it from the index", err)
	}
	defer folder.root.Close()

	stored := map[string]storedFile{}
	var path string
	var f storedFile
	err = each(ctx, u.db, `SELECT path, id, stamp, problem, hash FROM files WHERE set_id = ?`,
		[]any{u.setID}, []any{&path, &f.id, &f.stamp, &f.problem, &f.hash}, func() { stored[path] = f })
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(folder.closed)) {
		u.note(path, reason(folder.closed[path]))
	}
	if len(folder.files) == 0 {
		u.note(u.set.Path, "it holds no Markdown, text, HTML or PDF file")
	}
	gone := maps.Clone(stored)
	for _, path := range folder.files {
		delete(gone, path)
	}
	for _, f := range gone {
		if err := u.remove(ctx, f); err != nil {
			return err
		}
	}
	for i, path := range folder.files {
		if err := u.readFile(ctx, folder, path, stored[path]); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		u.progress(Progress{Set: u.set.Name, Stage: Reading, Done: i + 1, Total: len(folder.files), File: path})
	}
	return u.outline(ctx)
}

func (u *update) note(path, problem string) {
	if problem != "" {
		u.report.Problems = append(u.report.Problems, Problem{u.set.Name, path, problem})
	}
}

func (u *update) remove(ctx context.Context, f storedFile) error {
	if f.id == 0 {
		return nil
	}
	u.report.Removed++
	_, err := u.db.ExecContext(ctx, `DELETE FROM files WHERE id = ?`, f.id)
	return err
}

// readFile fails only if the index does. A file that can no longer be read
// leaves the index, as its old text may be wrong or meant to be withdrawn.
func (u *update) readFile(ctx context.Context, folder *folder, path string, old storedFile) error {
	stamp, err := folder.stamp(path)
	hash := old.hash
	var data []byte
	if err == nil && (stamp == "" || stamp != old.stamp) {
		data, err = folder.read(path)
		sum := sha256.Sum256(data)
		hash = sum[:]
	}
	if err == nil && bytes.Equal(hash, old.hash) {
		u.report.Unchanged++
		u.note(path, old.problem)
		if stamp != old.stamp {
			_, err = u.db.ExecContext(ctx, `UPDATE files SET stamp = ? WHERE id = ?`, stamp, old.id)
		}
		return err
	}
	var doc extract.Document
	if err == nil {
		doc, err = extract.Read(ctx, path, data)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && !errors.Is(err, extract.ErrNoText):
		u.note(path, reason(err))
		return u.remove(ctx, old)
	}
	problem := doc.Gaps(ctx)
	if err != nil {
		problem = err.Error()
	}
	u.note(path, problem)
	if old.id == 0 {
		u.report.Added++
	} else {
		u.report.Changed++
	}
	return u.store(ctx, path, storedFile{old.id, stamp, problem, hash}, doc)
}

// store replaces the file with f's id, if there is one.
func (u *update) store(ctx context.Context, path string, f storedFile, doc extract.Document) error {
	passages := split(u.analyzer, path, doc)
	title := cmp.Or(doc.Title, norm.NFC.String(baseName(path)))
	return u.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM files WHERE id = ?`, f.id); err != nil {
			return err
		}
		err := tx.QueryRowContext(ctx, `INSERT INTO files (set_id, path, stamp, hash, title, problem) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
			u.setID, path, f.stamp, f.hash, title, f.problem).Scan(&f.id)
		if err != nil {
			return err
		}
		return u.insert(ctx, tx, f.id, passages)
	})
}

// insert adds passages to a file: its own text, or all its summaries.
func (u *update) insert(ctx context.Context, tx *sql.Tx, fileID int64, passages []Passage) error {
	if len(passages) == 0 {
		return nil
	}
	statement, err := tx.PrepareContext(ctx, `INSERT INTO chunks (file_id, set_id, summary, length, heading, text, terms) VALUES (?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer statement.Close()
	total := 0
	for _, p := range passages {
		length := strings.Count(p.terms, " ") + 1 - strings.Count(p.terms, sentenceMark)
		total += length
		if _, err := statement.ExecContext(ctx, fileID, u.setID, p.Summary, length, p.Heading, p.Text, p.terms); err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO keywords (docid, terms, set_id) SELECT id, terms, set_id FROM chunks WHERE file_id = ? AND summary = ? ORDER BY id;
		UPDATE sets SET chunks = chunks + ?, length = length + ? WHERE id = ?`, fileID, passages[0].Summary, len(passages), total, u.setID)
	return err
}
