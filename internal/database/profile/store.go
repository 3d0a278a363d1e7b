package profile

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/switchboard/switchboard/internal/database"
)

// FileName returns a name for the file of a database's profile, which differs
// for another database of the same name, and tells nothing of its URL.
func FileName(name, url string) string { return digest(name, url) + ".json" }

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

// shape changes when what was read of a table no longer holds.
func shape(db *database.DB, t database.Table) string {
	var parts []any
	for _, c := range t.Columns {
		parts = append(parts, c.Name, c.Type)
		if db.Dialect() == "SQLite" { // a file that was replaced shows in its first rows
			parts = append(parts, c.Examples)
		}
	}
	return digest(parts...)
}

// A store is the path of a profile's file, or empty. A profile can always be
// made again, so a file that cannot be read or written costs only time.
type store string

func (s store) load() (p Profile) {
	data, err := os.ReadFile(string(s))
	if err != nil || json.Unmarshal(data, &p) != nil {
		return nil
	}
	maps.DeleteFunc(p, func(_ string, t *Table) bool {
		return t == nil || slices.Contains(slices.Collect(maps.Values(t.Columns)), nil)
	})
	return p
}

// save replaces the file, or removes it if p is empty.
func (s store) save(p Profile) {
	if s == "" {
		return
	}
	var err error
	if len(p) == 0 {
		err = os.Remove(string(s))
	} else {
		err = s.write(p)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("cannot store a database's profile", "error", err)
	}
}

func (s store) write(p Profile) error {
	folder := filepath.Dir(string(s))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	// Another process may be reading or writing the same file.
	draft, err := os.CreateTemp(folder, "draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(json.NewEncoder(draft).Encode(p), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), string(s))
}
