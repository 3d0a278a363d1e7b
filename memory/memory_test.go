package memory_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/testserver/dbtest"
	"github.com/switchboard/switchboard/memory"
)

var (
	room, thread, elsewhere = memory.Key{Channel: "p/w/C1"}, memory.Key{Channel: "p/w/C1", Thread: "t"}, memory.Key{Channel: "p/w/C10"}
	epoch                   = time.Now().Truncate(time.Second)
)

type fixture struct {
	testing.TB
	*memory.Store
	url   string
	ctx   context.Context
	added int
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func (f *fixture) is(what string, got, want error) {
	f.Helper()
	if !errors.Is(got, want) {
		f.Errorf("%s: error %v, want %v", what, got, want)
	}
}

func open(t testing.TB, url string, serve bool) *fixture {
	f := &fixture{TB: t, url: url, ctx: t.Context(), Store: must(memory.Open(t.Context(), memory.Config{URL: url, Serve: serve}))}
	t.Cleanup(func() { f.Close() })
	return f
}

func sqliteFile(t testing.TB) string { return filepath.Join(t.TempDir(), "my 100% memory?#.db") }

func onBoth(t *testing.T, test func(*fixture)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(open(t, sqliteFile(t), true)) })
	t.Run("postgres", func(t *testing.T) { test(open(t, dbtest.EmptyPostgres(t), true)) })
	t.Run("pgbouncer", func(t *testing.T) { test(open(t, dbtest.EmptyPgBouncer(t), true)) })
}

func lane(k memory.Key) string { return k.Channel + "/" + k.Thread }

func (f *fixture) add(k memory.Key, id string, second int) {
	f.ok(f.Add(f.ctx, memory.Message{Key: k, ID: id, Lane: lane(k), Asker: "ada", Sent: epoch.Add(time.Duration(second) * time.Second), Payload: []byte(id)}))
}

func (f *fixture) begin(k memory.Key) *memory.Job {
	f.added++
	f.add(k, fmt.Sprint("m", f.added), f.added)
	return must(f.Next(f.ctx, lane(k)))
}

func (f *fixture) turn(k memory.Key, text string) {
	f.ok(f.begin(k).Finish(f.ctx, memory.Ending{Outcome: "answered", Counted: true, Tokens: 10, Turn: []byte(text), Trace: []byte(text)}))
}

func (f *fixture) recall(k memory.Key) string {
	summary, turns, err := f.Recall(f.ctx, k)
	f.ok(err)
	for _, t := range turns {
		summary = append(summary, t.Data...)
	}
	return string(summary)
}

func TestALaneKeepsItsOrderAndIgnoresRedelivery(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.add(room, "b", 2)
		f.equal("the first claim", must(f.Next(f.ctx, lane(room))).ID, "b")
		f.add(room, "c", 3)
		f.add(room, "a", 1)
		var order []string
		for job := must(f.Next(f.ctx, lane(room))); job != nil; job = must(f.Next(f.ctx, lane(room))) {
			order = append(order, job.ID)
			f.ok(job.Finish(f.ctx, memory.Ending{Outcome: "answered"}))
			f.add(room, job.ID, 9)
		}
		f.equal("order", order, []string{"b", "a", "c"})
	})
}

func TestAnOvertakenJobWritesNothing(t *testing.T) {
	onBoth(t, func(f *fixture) {
		old := f.begin(room)
		f.ok(old.Record(f.ctx, []byte("posted")))
		f.ok(old.Log(1).Append(f.ctx, "", graph.Record{Seq: 1, Data: []byte("x")}))
		job := must(f.Next(f.ctx, lane(room)))
		f.equal("attempt and receipt", []any{job.Attempt, string(job.Receipt)}, []any{2, "posted"})
		f.is("append", old.Log(1).Append(f.ctx, "", graph.Record{Seq: 2, Data: []byte("y")}), memory.ErrOvertaken)
		f.is("finish", old.Finish(f.ctx, memory.Ending{Outcome: "answered", Turn: []byte("old")}), memory.ErrOvertaken)
		f.is("a repeated step", job.Log(1).Append(f.ctx, "", graph.Record{Seq: 1, Data: []byte("y")}), graph.ErrConflict)
		f.equal("log", must(job.Log(1).Load(f.ctx, "")), []graph.Record{{Seq: 1, Data: []byte("x")}})
		f.ok(job.Finish(f.ctx, memory.Ending{Outcome: "answered", Turn: []byte("new"), Runs: []int64{1}}))
		f.equal("memory", f.recall(room), "new")
		f.equal("records left", len(must(job.Log(1).Load(f.ctx, ""))), 0)
	})
}

func TestOnlyDeathsWithoutProgressCountAsStalls(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.begin(room)
		next := func() *memory.Job { return must(f.Next(f.ctx, lane(room))) }
		f.ok(next().Release(f.ctx))
		job := next()
		f.equal("stalls after a death and a release", job.Stalls, 1)
		f.ok(job.Log(1).Append(f.ctx, "", graph.Record{Seq: 1, Data: []byte("x")}))
		f.equal("stalls after a saved step", next().Stalls, 0)
		next()
		f.ok(next().Acquit(f.ctx))
		f.equal("stalls after two deaths and an acquittal", next().Stalls, 0)
	})
}

func TestEraseBarsLateWrites(t *testing.T) {
	onBoth(t, func(f *fixture) {
		for _, k := range []memory.Key{room, thread, elsewhere} {
			f.turn(k, "secret")
		}
		_, turns, _ := f.Recall(f.ctx, thread)
		f.ok(f.Put(f.ctx, memory.Item{Kind: "upload", ID: "1", Key: thread}, memory.Item{Kind: "schedule", ID: "1", Key: thread, Lasting: true}))
		running := f.begin(thread)
		f.ok(f.begin(room).Erase(f.ctx, true))

		f.equal("stopped", must(f.Stopped(f.ctx)), map[int64]memory.Stop{running.Number: memory.Erased})
		f.is("a late step", running.Log(1).Append(f.ctx, "", graph.Record{Seq: 1, Data: []byte("secret")}), memory.Erased)
		f.is("a late upload", running.Put(f.ctx, memory.Item{Kind: "upload", ID: "2", Key: thread}), memory.Erased)
		f.ok(running.Finish(f.ctx, memory.Ending{Outcome: "answered", Turn: []byte("secret"), Trace: []byte("secret")}))
		f.ok(f.Fold(f.ctx, turns[0].ID, []byte("secret")))

		f.equal("memories", []string{f.recall(room), f.recall(thread), f.recall(elsewhere)}, []string{"", "", "secret"})
		f.equal("traces", len(must(f.Traces(f.ctx, math.MaxInt64, 10))), 1)
		f.equal("items", len(must(f.In(f.ctx, thread, "upload", "schedule"))), 1)
		byAsker, inChannel, err := f.Usage(f.ctx, "ada", room.Channel, epoch)
		f.equal("usage", []any{byAsker, inChannel, err}, []any{memory.Usage{Questions: 3, Tokens: 30}, memory.Usage{Questions: 2, Tokens: 20}, nil})
	})
}

func TestCancelStopsOnlyTheAskersRunningJob(t *testing.T) {
	onBoth(t, func(f *fixture) {
		job := f.begin(thread)
		f.add(thread, "queued", 2)
		later := epoch.Add(time.Hour)
		f.equal("another person's", must(f.Cancel(f.ctx, thread, false, "olu", later)), 0)
		f.equal("a redelivered stop", must(f.Cancel(f.ctx, thread, false, "ada", epoch)), 0)
		f.equal("the asker's", must(f.Cancel(f.ctx, room, true, "ada", later)), 1)
		f.is("its next write", job.Put(f.ctx), memory.Cancelled)
	})
}

func TestFoldingKeepsTheLogAndPruningEndsIt(t *testing.T) {
	onBoth(t, func(f *fixture) {
		for _, text := range []string{"a", "b", "c"} {
			f.turn(room, text)
		}
		_, turns, _ := f.Recall(f.ctx, room)
		f.ok(f.Fold(f.ctx, turns[1].ID, []byte("[ab]")))
		f.equal("memory", f.recall(room), "[ab]c")
		exported := ""
		f.ok(f.Export(f.ctx, "p/", func(t memory.Turn) { exported += string(t.Data) }))
		f.equal("export", exported, "abc")
		f.ok(f.Prune(f.ctx, epoch, epoch.Add(2500*time.Millisecond)))
		f.equal("memory after the retention period", f.recall(room), "c")
		f.equal("traces", len(must(f.Traces(f.ctx, math.MaxInt64, 10))), 1)
	})
}

func TestEarlierCountsQuestionsOnly(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.turn(room, "a")
		f.ok(f.begin(room).Finish(f.ctx, memory.Ending{Outcome: "refused"}))
		job := f.begin(elsewhere)
		f.equal("the latest", must(job.Earlier(f.ctx, 1, time.Minute)).Unix(), epoch.Unix()+1)
		f.equal("a second", must(job.Earlier(f.ctx, 2, time.Minute)).IsZero(), true)
	})
}

func TestADueItemIsPostponedOnce(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.ok(f.Put(f.ctx, memory.Item{Kind: "k", ID: "한", Due: epoch, Value: []byte("v"), Content: []byte{0, 255}}, memory.Item{Kind: "k", ID: "never"}))
		due := must(f.Due(f.ctx, epoch))
		f.equal("due items", len(due), 1)
		f.ok(f.Postpone(f.ctx, due[0], epoch.Add(time.Hour)))
		f.ok(f.Postpone(f.ctx, due[0], epoch.Add(2*time.Hour)))
		f.equal("due", must(f.Get(f.ctx, "k", "한")).Due.Sub(epoch), time.Hour)
		f.equal("content", must(f.Content(f.ctx, "k", "한")), []byte{0, 255})
		f.equal("listed", len(must(f.List(f.ctx, "k", ""))), 2)
	})
}

func TestWorkersNeverShareALane(t *testing.T) {
	onBoth(t, func(f *fixture) {
		const lanes, each = 8, 10
		stores := []*memory.Store{f.Store}
		if memory.IsPostgres(f.url) {
			stores = append(stores, open(f.TB, f.url, true).Store)
		}
		ctx, stop := context.WithCancel(f.ctx)
		var workers, left sync.WaitGroup
		var inside sync.Map
		left.Add(lanes * each)
		for _, s := range stores {
			workers.Go(func() {
				f.is("work", s.Work(ctx, 4, func(ctx context.Context, lane string) {
					if _, shared := inside.LoadOrStore(lane, true); shared {
						f.Errorf("two workers are in %s", lane)
					}
					defer inside.Delete(lane)
					for job, _ := s.Next(ctx, lane); job != nil; job, _ = s.Next(ctx, lane) {
						if job.Finish(ctx, memory.Ending{Outcome: "answered", Turn: job.Payload}) == nil {
							left.Done()
						}
					}
				}), nil)
			})
		}
		for i := range lanes * each {
			f.add(memory.Key{Channel: fmt.Sprint(i % lanes)}, fmt.Sprint(i/lanes), i)
		}
		left.Wait()
		stop()
		workers.Wait()
		for i := range lanes {
			f.equal("turns", f.recall(memory.Key{Channel: fmt.Sprint(i)}), "0123456789")
		}
	})
}

func TestBackupAndCopyAreWhole(t *testing.T) {
	f := open(t, sqliteFile(t), true)
	f.turn(room, "안녕")
	f.ok(f.Put(f.ctx, memory.Item{Kind: "k", ID: "1", Content: []byte{0}}))
	paused := f.begin(thread)
	f.ok(paused.Log(7).Append(f.ctx, "", graph.Record{Seq: 1, Data: []byte("x")}))
	path := sqliteFile(t)
	f.ok(f.Backup(f.ctx, path))
	if f.Backup(f.ctx, path) == nil {
		t.Error("a backup replaced a file")
	}
	backup := open(t, path, false)
	f.equal("the backup", backup.recall(room), "안녕")

	to := open(t, dbtest.EmptyPostgres(t), true)
	if _, err := open(t, f.url, false).CopyTo(f.ctx, to.Store); err == nil {
		t.Error("a memory that is being served was copied")
	}
	f.equal("rows", must(backup.CopyTo(f.ctx, to.Store)), 5)
	job := must(to.Next(f.ctx, lane(thread)))
	f.equal("the copy", []any{to.recall(room), job.ID, len(must(job.Log(7).Load(f.ctx, ""))), must(to.Content(f.ctx, "k", "1"))}, []any{"안녕", "m2", 1, []byte{0}})
	f.equal("the next number", to.begin(elsewhere).Number, int64(3))
	if _, err := backup.CopyTo(f.ctx, to.Store); err == nil {
		t.Error("a memory was copied over another")
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.db")
	open(t, path, false)
	db := must(sql.Open("sqlite3", path))
	defer db.Close()
	must(db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`))
	if _, err := memory.Open(t.Context(), memory.Config{URL: path}); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("error = %v, want advice to upgrade", err)
	}
}

func TestProcessesThatStartTogetherMigrateOnce(t *testing.T) {
	race := func(t *testing.T, url string) {
		errs := make([]error, 4)
		var opening sync.WaitGroup
		for i := range errs {
			opening.Go(func() {
				var s *memory.Store
				if s, errs[i] = memory.Open(t.Context(), memory.Config{URL: url}); errs[i] == nil {
					errs[i] = s.Close()
				}
			})
		}
		opening.Wait()
		if slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
			t.Error(errs)
		}
	}
	t.Run("sqlite", func(t *testing.T) { race(t, sqliteFile(t)) })
	t.Run("postgres", func(t *testing.T) { race(t, dbtest.EmptyPostgres(t)) })
}
