package documents

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// A Stage is a part of an update, named for people to read.
type Stage string

// The stages, in order. Keyword search needs only Reading.
const (
	Waiting     Stage = "waiting for another update"
	Reading     Stage = "reading"     // counts files
	Summarizing Stage = "summarising" // counts files
	Embedding   Stage = "embedding"   // counts passages
)

// Progress says how far a stage has come in one set.
type Progress struct {
	Set         string
	Stage       Stage
	Done, Total int
	// File is the one just finished, in a stage that counts files.
	File string
}

// An update is one run of [Index.Update], at work on one set.
type update struct {
	*Index
	set      Set
	setID    int64
	analyzer *terms.Analyzer
	report   *Report
	run
}

// A run is what differs between one update and the next.
type run struct {
	progress func(Progress)
	// retry has the files that failed, or were read in part, read again though they are the same.
	retry bool
	// overtaken reports that a folder has changed again. Each stage then ends
	// early, so that the next update can see to the change.
	overtaken func() bool
}

// Update reads the files that are new or changed, and drops those that are gone
// and the sets that are no longer configured. Searches go on meanwhile, and see
// each file whole; a second update, from any process, waits for the first.
//
// An unreadable file is a [Problem]. A missing folder or a failing model is an
// error, but all else is still done and the Report holds. The next update takes
// up what was left. progress may be nil.
func (x *Index) Update(ctx context.Context, progress func(Progress)) (Report, error) {
	if progress == nil {
		progress = func(Progress) {}
	}
	return x.update(ctx, run{progress: progress, retry: true, overtaken: func() bool { return false }})
}

func (x *Index) update(ctx context.Context, r run) (Report, error) {
	lock := flock.New(x.cfg.Path + ".lock")
	locked, err := lock.TryLock()
	if err == nil && !locked {
		r.progress(Progress{Stage: Waiting})
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return Report{}, fmt.Errorf("lock document index: %w", err)
	}
	defer lock.Close()

	var report Report
	ids, err := x.register(ctx, &report)
	if err != nil {
		return report, fmt.Errorf("update document index: %w", err)
	}
	var analyzer terms.Analyzer
	var errs []error
	for _, stage := range []struct {
		run  func(*update, context.Context) error
		what string
	}{
		{(*update).read, ""},
		{(*update).summarize, "summaries are incomplete: "},
		{(*update).embed, "embeddings are incomplete, though keyword search works: "},
	} {
		for _, set := range x.cfg.Sets {
			err := stage.run(&update{x, set, ids[set.Name], &analyzer, &report, r}, ctx)
			if ctx.Err() != nil {
				return report, ctx.Err()
			}
			if err != nil {
				errs = append(errs, fmt.Errorf("index %s: %s%w", set.Name, stage.what, err))
			}
		}
	}
	report.sort()
	err = x.db.QueryRowContext(ctx, `SELECT coalesce(sum(chunks), 0) FROM sets`).Scan(&report.Passages)
	return report, errors.Join(append(errs, err)...)
}

// register makes the stored sets those of the config, and returns their ids.
func (x *Index) register(ctx context.Context, report *Report) (map[string]int64, error) {
	var names []string
	for _, set := range x.cfg.Sets {
		names = append(names, set.Name)
	}
	const stale = `sets WHERE name NOT IN (SELECT value FROM json_each(?))`
	list := jsonList(names)
	err := x.db.QueryRowContext(ctx, `SELECT count(*) FROM files WHERE set_id IN (SELECT id FROM `+stale+`)`, list).Scan(&report.Removed)
	if err != nil {
		return nil, err
	}
	_, err = x.db.ExecContext(ctx, `DELETE FROM `+stale+`;
		INSERT INTO sets (name) SELECT value FROM json_each(?) WHERE value NOT IN (SELECT name FROM sets)`, list, list)
	if err != nil {
		return nil, err
	}
	ids := map[string]int64{}
	var name string
	var id int64
	return ids, each(ctx, x.db, `SELECT name, id FROM sets`, nil, []any{&name, &id}, func() { ids[name] = id })
}
