package documents

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/switchboard/switchboard/internal/text/extract"
)

const maxTopics = 200

// Outline lists what a set covers: the titles of its files, those nearest the
// top of the folder first, and then their headings, up to 200 in all. It is
// one read of the local file and never waits for an update. Until the set has
// been read once, it is empty.
func (x *Index) Outline(ctx context.Context, set string) ([]string, error) {
	var data []byte
	var topics []string
	err := x.db.QueryRowContext(ctx, `SELECT topics FROM sets WHERE name = ?`, set).Scan(&data)
	if err == nil {
		err = json.Unmarshal(data, &topics)
	}
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("outline %s: %w", set, err)
	}
	return topics, nil
}

func (u *update) outline(ctx context.Context) error {
	var topics []string
	var text string
	err := each(ctx, u.db, `SELECT title FROM files f
		WHERE set_id = ? AND EXISTS (SELECT 1 FROM chunks WHERE file_id = f.id) GROUP BY title
		ORDER BY min(length(path) - length(replace(path, '/', ''))), min(path) LIMIT ?`,
		[]any{u.setID, maxTopics}, []any{&text}, func() { topics = append(topics, text) })
	if err == nil && len(topics) < maxTopics {
		err = each(ctx, u.db, `SELECT c.heading FROM files f JOIN chunks c ON c.file_id = f.id
			WHERE f.set_id = ?1 AND NOT c.summary AND c.heading != '' AND f.path NOT LIKE '%.pdf' GROUP BY c.heading
			ORDER BY length(c.heading) - length(replace(c.heading, ?2, '')), min(c.id) LIMIT ?3`,
			[]any{u.setID, extract.Separator, maxTopics}, []any{&text}, func() {
				topics = append(topics, strings.Split(text, extract.Separator)...)
			})
	}
	if err != nil {
		return err
	}
	topics = distinct(topics)
	_, err = u.db.ExecContext(ctx, `UPDATE sets SET topics = ? WHERE id = ?`, jsonList(topics[:min(len(topics), maxTopics)]), u.setID)
	return err
}

func baseName(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
