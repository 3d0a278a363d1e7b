package sql

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/sheet"
)

const (
	maxLoaded = 8
	maxFailed = 4096
	// idleLife deletes the tables of a file that nobody asks about, or that a reset erased.
	idleLife = 5 * time.Minute
)

// uploads keeps the spreadsheets that were used last loaded as databases.
type uploads struct {
	zone *time.Location

	mu     sync.Mutex
	loaded *simplelru.LRU[string, *loaded]
	failed *lru.Cache[string, error] // what is wrong with the content, which cannot change
}

type loaded struct {
	// Guarded by uploads.mu. The cache counts as a user, and the last to leave closes db.
	users int
	idle  *time.Timer

	turn chan struct{} // held while loading
	db   *database.DB
}

func newUploads(zone *time.Location) *uploads {
	// These fail only for a size below one.
	failed, _ := lru.New[string, error](maxFailed)
	cache, _ := simplelru.NewLRU(maxLoaded, func(_ string, l *loaded) {
		l.idle.Stop()
		l.leave()
	})
	return &uploads{zone: zone, loaded: cache, failed: failed}
}

func (l *loaded) leave() {
	l.users--
	if l.users > 0 || l.db == nil {
		return
	}
	if err := l.db.Close(); err != nil {
		slog.Warn("cannot delete the tables of an upload", "error", err)
	}
}

func (u *uploads) open(ctx context.Context, upload agents.Upload) (*database.DB, func(), error) {
	if err, ok := u.failed.Get(upload.ID); ok {
		return nil, nil, err
	}
	l := u.borrow(upload.ID)
	release := func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		l.leave()
	}
	db, err := l.load(ctx, upload, u.zone)
	if err != nil {
		if !errors.Is(err, database.ErrUnavailable) {
			u.failed.Add(upload.ID, err)
		}
		release()
		return nil, nil, err
	}
	return db, release, nil
}

func (u *uploads) borrow(id string) *loaded {
	u.mu.Lock()
	defer u.mu.Unlock()
	l, ok := u.loaded.Get(id)
	if !ok {
		l = &loaded{users: 1, turn: make(chan struct{}, 1), idle: time.AfterFunc(idleLife, func() {
			u.mu.Lock()
			defer u.mu.Unlock()
			u.loaded.Remove(id)
		})}
		u.loaded.Add(id, l)
	}
	l.users++
	l.idle.Reset(idleLife)
	return l
}

func (l *loaded) load(ctx context.Context, upload agents.Upload, zone *time.Location) (db *database.DB, err error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %w", database.ErrUnavailable, ctx.Err())
	}
	if l.db != nil {
		return l.db, nil
	}
	l.db, err = database.FromSheet(ctx, database.Config{Name: upload.Name, Zone: zone}, upload.Name,
		func(ctx context.Context) ([]byte, error) {
			data, err := upload.Read(ctx)
			if err != nil {
				return nil, fmt.Errorf("%w: read an upload: %w", database.ErrUnavailable, err)
			}
			return data, nil
		})
	return l.db, err
}

// howRead tells the person all about how a spreadsheet was read.
func howRead(ctx context.Context, report sheet.Report) (e agents.Evidence) {
	if lines := report.Only(sheet.Size, sheet.Note).Lines(ctx); len(lines) > 0 {
		e.Notes = []string{strings.Join(lines, "\n")}
	}
	for _, line := range report.Only(sheet.Warning).Lines(ctx) {
		e.Warnings = append(e.Warnings, agents.Warning{Kind: "spreadsheet", Text: line})
	}
	return e
}

// howReadFor is what goes with one query. An upload was described when it came,
// so only the warnings about the tables in the query are repeated.
func (t target) howReadFor(ctx context.Context, sql string) agents.Evidence {
	report := t.db.Report()
	if t.DB == nil {
		sql = strings.ToLower(sql)
		unread := func(e sheet.Entry) bool { return e.Table == "" || !strings.Contains(sql, e.Table) }
		report = slices.DeleteFunc(report.Only(sheet.Warning), unread)
	}
	return howRead(ctx, report)
}
