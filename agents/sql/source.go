package sql

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/clip"
)

// A source is a configured database, or a spreadsheet in a conversation.
type source struct {
	Database          // zero for an upload
	name, description string
	upload            agents.Upload
	// open lends the database until release is called.
	open func(ctx context.Context) (db *database.DB, release func(), err error)
	// slowAt is when loading the schema last outlasted a question's patience.
	slowAt atomic.Pointer[time.Time]
	fitted fitted
	// learned is the source as it was last taught, or nil.
	learned atomic.Pointer[lessoned]
}

func configured(d Database) *source {
	return &source{Database: d, name: d.DB.Name(), description: d.DB.Description(),
		open: func(context.Context) (*database.DB, func(), error) { return d.DB, func() {}, nil }}
}

// maxUploads is how many of a conversation's spreadsheets, the newest, can be queried.
const maxUploads = 5

// sources lists what the conversation may query. Everything else in the
// package starts from this list, so a closed database cannot come up.
func (e *expert) sources(ctx context.Context) (open []*source) {
	scope := agents.ScopeOf(ctx)
	for _, s := range e.configured {
		if scope.Allows(s.name) {
			open = append(open, s.taught(ctx))
		}
	}
	sheets := spreadsheets(ctx)
	for _, upload := range sheets[max(0, len(sheets)-maxUploads):] {
		open = append(open, &source{name: freeName(upload.Name, open),
			description: "a spreadsheet uploaded to this conversation", upload: upload,
			open: func(ctx context.Context) (*database.DB, func(), error) { return e.uploads.open(ctx, upload) }})
	}
	return open
}

func spreadsheets(ctx context.Context) []agents.Upload {
	return slices.DeleteFunc(slices.Clone(agents.ScopeOf(ctx).Uploads), func(u agents.Upload) bool { return u.Kind != agents.Spreadsheet })
}

// freeName makes a file's name safe for a prompt, and unlike those that are taken.
func freeName(file string, taken []*source) string {
	words := strings.FieldsFunc(clip.Runes(strings.TrimSuffix(file, path.Ext(file)), 40), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	base := strings.Join(append(words, "file"), "_")
	name := base
	for n := 2; hasName(taken, name); n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	return name
}

func hasName(sources []*source, name string) bool { return slices.Contains(names(sources), name) }

func names(sources []*source) (list []string) {
	for _, s := range sources {
		list = append(list, s.name)
	}
	return list
}

// source finds the database that a tool call names. With only one, the name is not asked for.
func (e *expert) source(ctx context.Context, name string) (*source, error) {
	sources := e.sources(ctx)
	i := slices.IndexFunc(sources, func(s *source) bool { return s.name == name || name == "" && len(sources) == 1 })
	if i < 0 {
		return nil, fmt.Errorf("database must be one of: %s", strings.Join(names(sources), ", "))
	}
	return sources[i], nil
}

func (s *source) needsApproval() bool { return len(s.Approvers) > 0 }

// peek returns the schema that the question was briefed with, or nil, and the reporting zone.
func (s *source) peek(ctx context.Context) (*database.Schema, *time.Location) {
	db, release, err := s.open(ctx)
	if err != nil {
		return nil, nil
	}
	defer release()
	if s.DB == nil { // an upload is at hand, and may be asked about before any brief
		schema, _ := db.Schema(ctx)
		return schema, db.Zone()
	}
	return db.Cached(), db.Zone()
}

// tables lists what the source holds, or nothing if it cannot be read.
func (s *source) tables(ctx context.Context) []database.Table {
	if schema, _ := s.peek(ctx); schema != nil {
		return schema.Tables
	}
	return nil
}

// cached returns the schema if it can be had without waiting.
func (s *source) cached() *database.Schema {
	if s.DB == nil {
		return nil
	}
	return s.DB.Cached()
}

// schema returns what the model may know of db without running a query.
func (s *source) schema(ctx context.Context, db *database.DB) (*database.Schema, error) {
	return db.Schema(ctx)
}

// How long one database may hold up a question that others could answer, and
// for how long after that it is not waited for.
const (
	patience = 3 * time.Second
	respite  = 30 * time.Second
)

// schemaSoon is schema with a short wait, after which the last one loaded must do.
func (s *source) schemaSoon(ctx context.Context, db *database.DB) (*database.Schema, error) {
	if at := s.slowAt.Load(); at == nil || time.Since(*at) > respite {
		brief, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if schema, err := s.schema(brief, db); err == nil || brief.Err() == nil || ctx.Err() != nil {
			return schema, err
		}
		s.slowAt.Store(new(time.Now()))
	}
	if schema := db.Cached(); schema != nil {
		return schema, nil
	}
	return nil, fmt.Errorf("%w: no schema within %v", database.ErrUnavailable, patience)
}
