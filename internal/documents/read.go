package documents

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/extract"
)

// A storedFile is a file as the index last saw it.
type storedFile struct {
	id             int64
	stamp, problem string
	// hash is empty if a later reading of the same file may get more.
	hash []byte
	// blank reports that it has no passage.
	blank bool
}

func (x *Index) storedFiles(ctx context.Context, set string) (map[string]storedFile, error) {
	stored := map[string]storedFile{}
	var path string
	var f storedFile
	return stored, each(ctx, x.db, `SELECT f.path, f.id, f.stamp, f.problem, f.hash, NOT EXISTS (SELECT 1 FROM chunks WHERE file_id = f.id)
		FROM files f JOIN sets s ON s.id = f.set_id WHERE s.name = ?`,
		[]any{set}, []any{&path, &f.id, &f.stamp, &f.problem, &f.hash, &f.blank}, func() { stored[path] = f })
}

// read brings the set's passages into line with its folder.
func (u *update) read(ctx context.Context) error {
	folder, err := u.openFolder(u.set.Path)
	if err != nil {
		return fmt.Errorf("documents.path: %w; correct the path, or remove the set to drop it from the index", err)
	}
	defer folder.root.Close()

	stored, err := u.storedFiles(ctx, u.set.Name)
	if err != nil {
		return err
	}
	u.report.list(u.set, folder)
	gone := maps.Clone(stored)
	for _, path := range folder.files {
		delete(gone, path)
	}
	for _, f := range gone {
		if err := u.remove(ctx, f); err != nil {
			return err
		}
	}
	for i, path := range folder.recentFirst() {
		unchanged := u.report.Unchanged
		if err := u.readFile(ctx, folder, path, stored[path]); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		u.progress(Progress{Set: u.set.Name, Stage: Reading, Done: i + 1, Total: len(folder.files), File: path})
		if u.report.Unchanged == unchanged && u.overtaken() {
			break
		}
	}
	return u.outline(ctx)
}

func (u *update) remove(ctx context.Context, f storedFile) error {
	if f.id == 0 {
		return nil
	}
	u.report.count(!f.blank, false)
	_, err := u.db.ExecContext(ctx, `DELETE FROM files WHERE id = ?`, f.id)
	return err
}

// readFile fails only if the index does. A file that can no longer be read
// loses its passages, as its old text may be wrong or meant to be withdrawn.
func (u *update) readFile(ctx context.Context, folder *folder, path string, old storedFile) error {
	stamp, err := folder.stamp(path)
	if err == nil && stamp != "" && stamp == old.stamp && (len(old.hash) > 0 || !u.retry) {
		u.report.keep(u.set, path, old)
		return nil
	}
	var data []byte
	if err == nil {
		data, err = folder.read(path)
	}
	if err != nil {
		u.report.note(u.set, path, storedFile{problem: reason(err), blank: true})
		return u.remove(ctx, old)
	}
	hash := folder.hash(data)
	if bytes.Equal(hash, old.hash) {
		u.report.keep(u.set, path, old)
		_, err = u.db.ExecContext(ctx, `UPDATE files SET stamp = ? WHERE id = ?`, stamp, old.id)
		return err
	}
	doc, err := folder.reader.Read(ctx, path, data)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f := outcome(ctx, doc, err)
	f.id, f.stamp, f.hash = old.id, stamp, hash
	if doc.Provisional || err != nil && !errors.Is(err, extract.ErrNoText) {
		f.hash = []byte{} // the fault may have been a model's, or the machine's
	}
	u.report.note(u.set, path, f)
	u.report.count(old.id != 0 && !old.blank, !f.blank)
	return u.store(ctx, path, f, doc)
}

// outcome says how the reading of a file went.
func outcome(ctx context.Context, doc extract.Document, err error) storedFile {
	if err != nil {
		return storedFile{problem: reason(err), blank: true}
	}
	return storedFile{problem: doc.Gaps(ctx)}
}

// store replaces the file with f's id, if there is one.
func (u *update) store(ctx context.Context, path string, f storedFile, doc extract.Document) error {
	passages := split(u.analyzer, path, doc)
	title := cmp.Or(doc.Title, norm.NFC.String(baseName(path)))
	return u.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM files WHERE id = ?`, f.id); err != nil {
			return err
		}
		err := tx.QueryRowContext(ctx, `INSERT INTO files (set_id, path, stamp, hash, title, problem)
			VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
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
	statement, err := tx.PrepareContext(ctx, `INSERT INTO chunks (file_id, set_id, summary, length, heading, text, terms)
		VALUES (?, ?, ?, ?, ?, ?, ?)`)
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
