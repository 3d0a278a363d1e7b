package sql

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
)

const (
	maxLoaded = 8
	// idleLife frees the memory of a file that nobody asks about, or that a reset erased.
	idleLife = 5 * time.Minute
)

// uploads keeps the spreadsheets that were used last loaded as databases.
type uploads struct {
	mu     sync.Mutex
	loaded *simplelru.LRU[string, *loaded]
}

type loaded struct {
	// Guarded by uploads.mu. The cache counts as a user, and the last to leave closes db.
	users int
	idle  *time.Timer

	mu  sync.Mutex // held while loading
	db  *database.DB
	err error // what is wrong with the content, which cannot change
}

func newUploads() *uploads {
	cache, _ := simplelru.NewLRU(maxLoaded, func(_ string, l *loaded) { // fails only for a size below one
		l.idle.Stop()
		l.leave()
	})
	return &uploads{loaded: cache}
}

func (l *loaded) leave() {
	if l.users--; l.users == 0 && l.db != nil {
		_ = l.db.Close() // it is only memory
	}
}

func (u *uploads) open(ctx context.Context, upload agents.Upload) (*database.DB, func(), error) {
	l := u.borrow(upload.ID)
	release := func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		l.leave()
	}
	db, err := l.load(ctx, upload)
	if err != nil {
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
		l = &loaded{users: 1, idle: time.AfterFunc(idleLife, func() {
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

func (l *loaded) load(ctx context.Context, upload agents.Upload) (*database.DB, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil && l.err == nil {
		data, err := upload.Read(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w: read an upload: %w", database.ErrUnavailable, err)
		}
		l.db, l.err = database.FromSheet(database.Config{Name: upload.Name}, upload.Name, data)
	}
	return l.db, l.err
}
