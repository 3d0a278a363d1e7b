package database

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	retryAfter    = 2 * time.Second  // between background loads while there is no schema
	recheckAfter  = 30 * time.Second // between background loads once there is one
	resampleAfter = time.Hour        // examples hold still this long, so that prompt caches hit
)

type schemaCache struct {
	schema  atomic.Pointer[Schema]
	settled atomic.Bool // it is all of a server's large catalog

	turn    chan struct{} // held during a load; guards the fields below
	began   time.Time     // when the last good load began
	sampled time.Time
	at      location
	seen    *sight
	catalog []Table // the schema's tables without their examples

	mu         sync.Mutex // guards the fields below
	loading    bool
	tried      time.Time
	background sync.WaitGroup
}

// wait waits for the background load, once the database's life has ended.
func (c *schemaCache) wait() {
	c.mu.Lock()
	c.loading = true // so that no other starts
	c.mu.Unlock()
	c.background.Wait()
}

// forget drops the schema, so that the next use loads it anew.
func (c *schemaCache) forget() {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	c.schema.Store(nil)
	c.began = time.Time{}
}

// Cached returns the schema as last loaded, or nil, without waiting. It starts
// a load in the background when there is none or it is half a minute old.
func (db *DB) Cached() *Schema {
	c := &db.cache
	schema, pause := c.schema.Load(), recheckAfter
	if schema == nil || db.door.shut() {
		schema, pause = nil, retryAfter
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loading || time.Since(c.tried) < pause || db.life.Err() != nil {
		return schema
	}
	c.loading = true
	c.background.Go(func() {
		if _, err := db.load(db.life); err != nil && db.life.Err() == nil {
			slog.Warn("cannot read a database's schema", "database", db.Name(), "error", err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.loading, c.tried = false, time.Now()
	})
	return schema
}

// Schema returns the current schema. Each call looks for a change, by a file's
// state or a server's catalog; a server's examples are kept for an hour. A
// server's large catalog is looked at in the background instead, once it is whole.
func (db *DB) Schema(ctx context.Context) (*Schema, error) {
	if db.cache.settled.Load() {
		if schema := db.Cached(); schema != nil {
			return schema, nil
		}
	}
	return db.load(ctx)
}

func (db *DB) load(ctx context.Context) (*Schema, error) {
	c, asked := &db.cache, time.Now()
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !c.began.After(asked) { // else callers that waited together share one load
		began := time.Now()
		if err := db.refresh(ctx); err != nil {
			return nil, err
		}
		c.began = began
	}
	return c.schema.Load(), nil
}

func (db *DB) refresh(ctx context.Context) error {
	c, old := &db.cache, db.cache.schema.Load()
	var at location
	if file, ok := db.engine.(*sqliteEngine); ok {
		if err := db.run(ctx, func(context.Context) (err error) { at, err = file.locate(); return err }); err != nil {
			return err
		}
		if old != nil && at == c.at && !db.door.shut() {
			return nil
		}
	}
	seen, err := db.survey(ctx)
	if err != nil {
		return err
	}
	catalog := seen.tables
	large := len(catalog)+seen.pending > largeCatalog && db.dialect != sqliteDialect

	known := map[string]int{}
	keep := old != nil && at.edition == c.at.edition && time.Since(c.sampled) < resampleAfter
	// No question waits for the examples of so many tables: a load in the background takes them.
	hurried := large && !c.settled.Load()
	if old != nil && seen == c.seen && (keep || hurried) {
		return nil
	}
	if keep {
		for i, t := range c.catalog {
			if t.View || db.dialect != sqliteDialect { // a local table is quick to sample again
				known[t.fullName()] = i
			}
		}
	}
	tables := make([]Table, len(catalog))
	var unsampled []*Table
	for i, t := range catalog {
		if j, ok := known[t.fullName()]; ok && reflect.DeepEqual(t, c.catalog[j]) {
			tables[i] = old.Tables[j]
		} else {
			tables[i] = t
			tables[i].Columns = slices.Clone(t.Columns)
			unsampled = append(unsampled, &tables[i])
		}
	}
	if !hurried {
		if err := db.sample(ctx, unsampled); err != nil {
			return err
		}
	}
	for _, t := range unsampled {
		for i, column := range t.Columns {
			t.Columns[i].clock = db.clockOf(column)
		}
	}
	if !keep && !hurried {
		c.sampled = time.Now()
	}
	if c.at, c.catalog = at, catalog; old == nil || !reflect.DeepEqual(tables, old.Tables) {
		schema := newSchema(db.dialect, tables)
		if schema.pending = seen.pending; large && !hurried {
			schema.index() // so that no question waits for that either
		}
		c.schema.Store(schema)
	}
	c.seen = seen
	c.settled.Store(large && seen.pending == 0)
	return nil
}
