package results

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/export"
	"github.com/switchboard/switchboard/internal/text/clip"
)

// FileName names a file of a result after its title.
func FileName(q agents.Query, format string) string {
	const mostRunes = 50
	words := strings.FieldsFunc(strings.ToLower(clip.Runes(q.Title, mostRunes)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	return cmp.Or(strings.Join(words, "-"), "result") + "." + format
}

// Format returns that of a file with such a name.
func Format(name string) string { return strings.TrimPrefix(path.Ext(name), ".") }

// About describes a result in its file. now is when it was read, unless that was earlier.
func About(q agents.Query, question string, now time.Time) export.About {
	return export.About{Question: question, Database: q.Database, SQL: q.SQL, Time: cmp.Or(q.AsOf, now).In(now.Location())}
}

// Write returns a file of a result's rows, and what the format could not hold as it was.
func Write(ctx context.Context, q agents.Query, format string, about export.About, remark string) (data []byte, changes []string, err error) {
	var b bytes.Buffer
	w, err := export.New(ctx, &b, format, about)
	if err != nil {
		return nil, nil, err
	}
	defer w.Discard()
	err = w.Header(q.Columns)
	for _, row := range q.Rows {
		err = cmp.Or(err, w.Row(q.Columns, row))
	}
	if remark != "" {
		w.Note(remark)
	}
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, nil, err
	}
	return b.Bytes(), w.Changes(), nil
}

// Shows reports whether a file was made from a query's rows, or is to be.
func Shows(f agents.File, q agents.Query) bool {
	return f.SQL != "" && f.SQL == q.SQL && f.Database == q.Database
}
