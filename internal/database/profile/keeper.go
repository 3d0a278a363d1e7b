package profile

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/panics"
)

const (
	// patience is how long a question waits for tables that have never been read.
	patience = 2 * time.Second
	// budget bounds one round of reading, one statement at a time, and rest is the pause after one that did not finish.
	budget, rest = 2 * time.Minute, 10 * time.Minute
	// headStart keeps long scans from slowing the question that began the round.
	headStart = 10 * time.Second
	// A profile is read again after ageFactor times as long as it took, within these bounds.
	ageFactor, minAge, maxAge = 500, 5 * time.Minute, 24 * time.Hour
)

// A Keeper keeps the profile of one database up to date. It reads nothing until it
// is first used, and nothing at all if queries need approval. It is safe for
// concurrent use, and a nil Keeper knows nothing.
type Keeper struct {
	db   *database.DB
	file store

	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	mu        sync.Mutex
	schema    *database.Schema // the one that profile was last checked against
	profile   Profile
	plain     *database.Schema // the one that Annotate was last given
	annotated *database.Schema // what it made of that; nil after a change
	reading   bool             // a round is under way
	resting   time.Time        // no round begins before this
	sketched  chan struct{}    // closed when the latest round has only long scans left
	waitUntil time.Time
}

// Keep returns the Keeper of db's profile, which it stores in the given file, if any.
func Keep(db *database.DB, file string) *Keeper {
	k := &Keeper{db: db, file: store(file)}
	k.life, k.end = context.WithCancel(database.Unasked(context.Background()))
	return k
}

// Close stops the reading, and stores what has been read.
func (k *Keeper) Close() {
	k.mu.Lock()
	k.end()
	k.mu.Unlock()
	k.work.Wait()
}

// Profile returns what is known of the database's schema as last loaded, and has
// the rest read in the background. It waits a moment for tables never read before.
func (k *Keeper) Profile(ctx context.Context) Profile {
	if k == nil {
		return nil
	}
	if !k.db.ShowsValues() {
		k.file.save(nil)
		return nil
	}
	schema := k.db.Cached()
	if schema == nil || !Possible(k.db, schema) {
		return nil
	}
	k.mu.Lock()
	k.adopt(schema)
	k.begin()
	sketched, wait := k.sketched, time.Until(k.waitUntil)
	k.mu.Unlock()
	if wait > 0 {
		select {
		case <-sketched:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.profile
}

// adopt forgets each table that is not in schema as it was when it was read, so
// that nothing is shown that has since been hidden.
func (k *Keeper) adopt(schema *database.Schema) {
	if k.schema == schema {
		return
	}
	old := k.profile
	if k.schema == nil {
		old = k.file.load()
	}
	k.schema, k.profile, k.annotated = schema, Profile{}, nil
	for i, name := range schema.Names() {
		if t := old[name]; t != nil && t.Shape == shape(k.db, schema.Tables[i]) {
			k.profile[name] = t
		}
	}
	if len(k.profile) < len(old) {
		k.file.save(k.profile)
	}
}

// begin starts a round if there is something to read.
func (k *Keeper) begin() {
	if k.reading || time.Now().Before(k.resting) || k.life.Err() != nil {
		return
	}
	var took time.Duration
	for _, t := range k.profile {
		took += t.Took
	}
	oldest := time.Now().Add(-min(max(ageFactor*took, minAge), maxAge))
	var jobs []*job
	for i, name := range k.schema.Names() {
		j := &job{name: name, reader: newReader(k.db, k.schema.Tables[i]), old: k.profile[name]}
		switch {
		case j.old == nil:
			k.waitUntil = time.Now().Add(patience)
		case j.old.Made.Before(oldest):
		case !j.old.Refined:
			j.table = j.old
		default:
			continue
		}
		jobs = append(jobs, j)
	}
	if len(jobs) == 0 {
		return
	}
	sketched := make(chan struct{})
	k.reading, k.sketched = true, sketched
	k.work.Go(func() {
		announce := sync.OnceFunc(func() { close(sketched) })
		defer announce()
		k.finish(panics.Catch(func() error { return k.round(jobs, announce) }))
	})
}

// A job is the reading of one table.
type job struct {
	reader
	name       string
	old, table *Table
}

// priority puts first the tables never read, then those read longest ago. A view may cost as much as any query.
func (j *job) priority() int64 {
	switch {
	case j.old != nil:
		return j.old.Made.Unix()
	case j.reader.table.View:
		return 1
	}
	return 0
}

func (k *Keeper) round(jobs []*job, sketched func()) error {
	ctx, cancel := context.WithTimeout(k.life, budget)
	defer cancel()
	slices.SortStableFunc(jobs, func(a, b *job) int { return int(a.priority() - b.priority()) })
	for _, j := range jobs {
		if err := k.sketch(ctx, j); err != nil {
			return err
		}
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.table.Refined })
	slices.SortStableFunc(jobs, func(a, b *job) int { return int(a.table.Rows - b.table.Rows) })
	pause := sync.OnceFunc(func() {
		select {
		case <-time.After(headStart):
		case <-ctx.Done():
		}
	})
	for _, j := range jobs {
		if j.table.Rows > SmallTable {
			k.save()
			sketched()
			pause()
		}
		began := time.Now()
		refined := j.refine(ctx, j.table)
		// A table that takes a whole budget keeps what it got, or it would hold up the others for ever.
		if ctx.Err() == nil || time.Since(began) > budget/2 {
			refined.Took += time.Since(began)
			k.publish(j, refined)
		}
		if ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}

func (k *Keeper) sketch(ctx context.Context, j *job) error {
	if j.table != nil {
		return nil
	}
	began := time.Now()
	t, err := j.sketch(ctx)
	if ctx.Err() != nil || errors.Is(err, database.ErrUnavailable) {
		return errors.Join(ctx.Err(), err)
	}
	if err != nil {
		slog.Debug("cannot profile a table", "database", k.db.Name(), "table", j.name, "error", err)
		t = &Table{Rows: SmallTable + 1, Refined: true} // too slow or unreadable: it is left alone
	}
	t.Made, t.Took, t.Shape = began, time.Since(began), shape(k.db, j.reader.table)
	j.table = t
	if j.old == nil || t.Refined { // else exact figures, though old, serve until the new ones are made
		k.publish(j, t)
	}
	return nil
}

func (k *Keeper) publish(j *job, t *Table) {
	k.mu.Lock()
	defer k.mu.Unlock()
	i := slices.Index(k.schema.Names(), j.name)
	if i < 0 || shape(k.db, k.schema.Tables[i]) != t.Shape {
		return
	}
	k.profile, k.annotated = maps.Clone(k.profile), nil
	k.profile[j.name] = t
}

func (k *Keeper) save() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.file.save(k.profile)
}

func (k *Keeper) finish(err error) {
	k.save()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.reading = false
	if err != nil && k.life.Err() == nil {
		k.resting = time.Now().Add(rest)
		slog.Info("profiling a database will go on later", "database", k.db.Name(), "cause", err)
	}
}
