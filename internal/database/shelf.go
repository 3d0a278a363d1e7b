package database

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// A warehouse is an engine whose catalog is too slow to read for each question,
// and that can say what a statement will scan.
type warehouse interface {
	schemas(ctx context.Context) ([]string, error)
	// list returns a schema's tables without their columns.
	list(ctx context.Context, schema string) ([]Table, error)
	// describe completes listed tables of one schema. One that cannot be read gets no columns.
	describe(ctx context.Context, tables []Table) error
}

const (
	largeCatalog  = 1000 // tables
	describeNow   = 100  // a question waits for this many tables
	describeFirst = 30   // and, if there are more, for those that it speaks of
	describeBatch = 200
	describeAfter = 10 * time.Minute // for a large catalog, once for each thousand tables
	relistLarge   = 5 * time.Minute
)

type tableID [2]string

func (t *Table) id() tableID { return tableID{t.schema, t.Name} }

// A shelf keeps a warehouse's catalog. It lists the names first, describes the
// tables that are wanted now, and leaves the rest to the background.
type shelf struct {
	from    warehouse
	home    string // the schema that statements need not name, if any
	include included
	hide    hidden
	timeout time.Duration

	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	turn     chan struct{} // held while a caller reads; guards the fields below
	listed   []Table
	listedAt time.Time
	names    func() *index
	last     catalog

	mu      sync.Mutex // guards the fields below
	entries map[tableID]shelved
	changed bool // since last was made
	filling bool
	failed  time.Time // when the background last did
}

type shelved struct {
	Table
	at time.Time
}

func newShelf(from warehouse, home string, cfg Config) *shelf {
	s := &shelf{from: from, home: home, timeout: cfg.Timeout, turn: make(chan struct{}, 1), entries: map[tableID]shelved{}}
	s.include, _ = parseIncluded(cfg.Include) // newDB has checked both
	s.hide, _ = parseHidden(cfg.Hide)
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

type topicKey struct{}

type topic struct {
	question string
	tables   []string
}

// About returns a context under which a large catalog that is still being read
// has the named tables, and those that the question speaks of, read first.
func About(ctx context.Context, question string, tables ...string) context.Context {
	return context.WithValue(ctx, topicKey{}, topic{question, tables})
}

// Shelved reports whether the catalog is a warehouse's, which heeds [About].
func (db *DB) Shelved() bool {
	_, ok := db.engine.(warehouse)
	return ok
}

func (s *shelf) catalog(ctx context.Context) (catalog, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return catalog{}, ctx.Err()
	}
	if err := s.relist(ctx); err != nil {
		return catalog{}, err
	}
	missing, due := s.lacks()
	if len(missing) > describeNow {
		asked, _ := ctx.Value(topicKey{}).(topic)
		missing = slices.DeleteFunc(missing, s.unwanted(asked))
	}
	if err := s.describe(ctx, missing, true); err != nil {
		return catalog{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed {
		s.last, s.changed = s.gather(), false
	}
	if (due || s.last.pending > 0) && !s.filling && time.Since(s.failed) > recheckAfter && s.life.Err() == nil {
		s.filling = true
		listed := s.listed
		s.work.Go(func() { s.fill(listed) })
	}
	return s.last, nil
}

// relist reads the names again if they are old. To tell what is hidden, they are always old unless they are many.
func (s *shelf) relist(ctx context.Context) error {
	switch age := time.Since(s.listedAt); {
	case len(s.listed) > largeCatalog && age < relistLarge, len(s.listed) > 0 && len(s.hide) == 0 && age < recheckAfter:
		return nil
	}
	schemas := []string{s.home}
	if s.home == "" || slices.ContainsFunc(s.include, func(pattern string) bool { return strings.Contains(pattern, ".") }) {
		all, err := s.from.schemas(ctx)
		if err != nil {
			return err
		}
		schemas = slices.DeleteFunc(all, func(name string) bool {
			return strings.EqualFold(name, "information_schema") || name != s.home && len(s.include) > 0 && !s.include.reaches(name)
		})
	}
	lists := make([][]Table, len(schemas))
	err := inParallel(ctx, len(schemas), func(ctx context.Context, i int) (err error) {
		lists[i], err = s.from.list(ctx, schemas[i])
		return err
	})
	if err != nil {
		return err
	}
	var listed []Table
	for _, t := range slices.Concat(lists...) {
		t.qualified = t.schema != s.home
		// The door has to see a hidden table, and every view, to know what is made from it.
		if s.include.has(t) || s.hide.names(&t) || t.View && len(s.hide) > 0 {
			listed = append(listed, t)
		}
	}
	slices.SortFunc(listed, func(a, b Table) int { return cmp.Or(cmp.Compare(a.schema, b.schema), cmp.Compare(a.Name, b.Name)) })
	if s.listedAt = time.Now(); s.names == nil || !reflect.DeepEqual(listed, s.listed) {
		s.listed, s.names = listed, sync.OnceValue(func() *index { return newIndex(listed) })
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed = true
	}
	return nil
}

// entry returns a listed table as it was described, unless it has since been replaced. The caller holds mu.
func (s *shelf) entry(t *Table) (shelved, bool) {
	e, ok := s.entries[t.id()]
	return e, ok && e.stamp == t.stamp
}

// lacks returns the tables that are not described, and whether any description is old.
func (s *shelf) lacks() (missing []Table, due bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	oldest := oldestKept(s.listed)
	for i := range s.listed {
		if e, ok := s.entry(&s.listed[i]); !ok {
			missing = append(missing, s.listed[i])
		} else if e.at.Before(oldest) {
			due = true
		}
	}
	return missing, due
}

func oldestKept(listed []Table) time.Time {
	return time.Now().Add(-describeAfter * time.Duration(1+len(listed)/largeCatalog))
}

// unwanted returns the test for a table that the topic can do without.
func (s *shelf) unwanted(asked topic) func(Table) bool {
	best := s.names().rank(asked.question)
	for i := 0; len(best) < describeFirst; i++ {
		best = append(best, i)
	}
	wanted := map[tableID]bool{}
	for _, i := range best[:describeFirst] {
		wanted[s.listed[i].id()] = true
	}
	lookUp := finder(s.listed)
	for _, name := range asked.tables {
		if t := cmp.Or(lookUp(name), lookUp(name[strings.LastIndex(name, ".")+1:])); t != nil {
			wanted[t.id()] = true
		}
	}
	return func(t Table) bool { return !wanted[t.id()] && !s.hide.names(&t) }
}

// describe shelves tables, which are in order of schema. publish has the next catalog show them.
func (s *shelf) describe(ctx context.Context, tables []Table, publish bool) error {
	for len(tables) > 0 {
		n := 1
		for n < min(len(tables), describeBatch) && tables[n].schema == tables[0].schema {
			n++
		}
		bounded, cancel := context.WithTimeout(ctx, max(s.timeout, time.Minute))
		err := s.from.describe(bounded, tables[:n])
		cancel()
		if err != nil {
			return err
		}
		s.mu.Lock()
		for _, t := range tables[:n] {
			t.Comment = strings.TrimSpace(t.layout + t.Comment)
			s.entries[t.id()] = shelved{t, time.Now()}
		}
		s.changed = s.changed || publish
		s.mu.Unlock()
		tables = tables[n:]
	}
	return nil
}

// fill describes what is missing or old.
func (s *shelf) fill(listed []Table) {
	oldest := oldestKept(listed)
	s.mu.Lock()
	tables := slices.DeleteFunc(slices.Clone(listed), func(t Table) bool {
		e, ok := s.entry(&t)
		return ok && e.at.After(oldest)
	})
	s.mu.Unlock()
	err := guard(func() error { return s.describe(s.life, tables, false) })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.filling, s.changed = false, true
	if err != nil && s.life.Err() == nil {
		s.failed = time.Now()
		slog.Warn("cannot read all of a warehouse's catalog; it will be tried again", "error", err)
	}
}

// gather makes the catalog, and forgets the tables that are gone. The caller holds the turn and mu.
func (s *shelf) gather() catalog {
	found := catalog{edition: s.last.edition + 1}
	kept := make(map[tableID]shelved, len(s.listed))
	for i := range s.listed {
		if e, ok := s.entry(&s.listed[i]); ok {
			kept[e.id()], found.tables = e, append(found.tables, e.Table)
		}
	}
	s.entries = kept
	if len(kept) < len(s.listed) && len(s.hide) > 0 { // these may lead to something hidden by way of a table not yet read
		found.tables = slices.DeleteFunc(found.tables, func(t Table) bool { return (t.View || len(t.ForeignKeys) > 0) && !s.hide.names(&t) })
	}
	found.pending = len(s.listed) - len(found.tables)
	return found
}

// stop ends the background's reading.
func (s *shelf) stop() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
}

// inParallel calls fn for each number below n, a few at a time, until one fails.
func inParallel(ctx context.Context, n int, fn func(ctx context.Context, i int) error) error {
	group, bounded := errgroup.WithContext(ctx)
	group.SetLimit(maxConnections)
	for i := 0; i < n && bounded.Err() == nil; i++ {
		group.Go(func() error { return guard(func() error { return fn(bounded, i) }) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// unlessRefused drops the error of a table that the account cannot read, or that is broken or gone.
func unlessRefused(ctx context.Context, err error) error {
	if errors.Is(err, ErrUnavailable) {
		return err
	}
	return ctx.Err()
}
