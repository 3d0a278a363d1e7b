package documents

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"
)

// How many looks at the folders pass before an update that failed, or one that left files unread, is tried again.
const (
	looksAfterFailure  = 12
	looksAfterProblems = 180
)

// Watch updates the index, and then keeps it up to date until ctx ends. It looks
// at the sizes and times of the files at each interval, which also works on a
// network share and across a swapped link. Each update that runs to its end is
// passed to done. While nothing changes, it calls no model and writes nothing.
func (x *Index) Watch(ctx context.Context, interval time.Duration, done func(Report, error)) {
	for retry := true; ctx.Err() == nil; {
		w := watch{index: x, interval: interval, seen: x.fingerprint(), looked: time.Now()}
		report, err := x.update(ctx, run{progress: func(Progress) {}, retry: retry, overtaken: w.changed})
		if ctx.Err() != nil {
			return
		}
		if w.differs {
			retry = false
			continue
		}
		done(report, err)
		patience := -1
		if err != nil {
			patience = looksAfterFailure
		} else if len(report.Problems) > 0 {
			patience = looksAfterProblems
		}
		retry = !w.await(ctx, patience)
	}
}

// A watch tells whether the folders are still as an update found them.
type watch struct {
	index    *Index
	interval time.Duration
	seen     [sha256.Size]byte
	looked   time.Time
	differs  bool
}

// changed looks at the folders, unless it did so within the interval.
func (w *watch) changed() bool {
	if !w.differs && time.Since(w.looked) >= w.interval {
		w.differs, w.looked = w.index.fingerprint() != w.seen, time.Now()
	}
	return w.differs
}

// await reports whether the folders change within so many looks. A negative number sets no limit.
func (w *watch) await(ctx context.Context, looks int) bool {
	for ; looks != 0; looks-- {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(w.interval):
		}
		if w.changed() {
			return true
		}
	}
	return false
}

// fingerprint changes when any file of any set does.
func (x *Index) fingerprint() [sha256.Size]byte {
	sum := sha256.New()
	for _, set := range x.cfg.Sets {
		folder, err := x.openFolder(set.Path)
		fmt.Fprintln(sum, set.Name, err)
		if err != nil {
			continue
		}
		for _, path := range folder.files {
			stamp, err := folder.stamp(path)
			if stamp == "" && err == nil {
				stamp = time.Now().String() // it may still be being written
			}
			fmt.Fprintln(sum, path, stamp, err)
		}
		folder.root.Close()
	}
	return [sha256.Size]byte(sum.Sum(nil))
}
