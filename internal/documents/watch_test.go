package documents_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/documents"
)

// watch returns a function that waits until a query finds the given title first.
func watch(t *testing.T, x *documents.Index) (until func(query, title string)) {
	ctx, cancel := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { x.Watch(ctx, 20*time.Millisecond, func(documents.Report, error) {}) })
	t.Cleanup(func() { cancel(); watching.Wait() })
	return func(query, title string) {
		t.Helper()
		for patience := time.Now().Add(time.Minute); time.Now().Before(patience); time.Sleep(10 * time.Millisecond) {
			if found := search(t, x, query); len(found) == 0 && title == "" || len(found) > 0 && found[0].Title() == title {
				return
			}
		}
		t.Fatalf("%q never found %q", query, title)
	}
}

func TestWatchFollowsTheFolder(t *testing.T) {
	cfg := config(t, map[string]string{"a.md": "apple", "b.md": "banana"})
	until, dir := watch(t, open(t, cfg)), cfg.Sets[0].Path
	until("apple", "a.md")
	write(t, dir, map[string]string{"a.md": "melon", "new/c.md": "cherry"})
	os.Remove(filepath.Join(dir, "b.md"))
	until("melon", "a.md")
	until("cherry", "new/c.md")
	until("apple banana", "")
}

func TestAnEditDoesNotWaitForABacklogOfEmbeddings(t *testing.T) {
	long := ""
	for i := range 2000 {
		long += fmt.Sprintf("# Part %d\nbacklog\n", i)
	}
	cfg := config(t, map[string]string{"long.md": long})
	var begun sync.Once
	cfg.Embedder = embedder(t, "slow", func(text string) []float32 {
		if len(text) > len("cherry") {
			begun.Do(func() { write(t, cfg.Sets[0].Path, map[string]string{"c.md": "cherry"}) })
			time.Sleep(time.Millisecond)
		}
		return noise(text)
	})
	watch(t, open(t, cfg))("cherry", "c.md")
	if done := execute(t, cfg, `SELECT count(*) FROM vectors`); done >= 2000 {
		t.Errorf("the new file was read after all %d vectors were made", done)
	}
}

// execute runs a statement on the index's file, and returns the first number that it gives.
func execute(t *testing.T, cfg documents.Config, statement string) (n int) {
	t.Helper()
	link := filepath.Join(t.TempDir(), "plain.db")
	if err := os.Symlink(cfg.Path, link); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite3", link)
	if err == nil {
		defer db.Close()
		err = db.QueryRow(statement).Scan(&n)
	}
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestFilesThatAnotherReleaseCutAreReadAgain(t *testing.T) {
	cfg := config(t, map[string]string{"a.md": "apple"})
	x := open(t, cfg)
	update(t, x)
	// The first release stored the bare SHA-256, and the size and time.
	execute(t, cfg, `UPDATE files SET hash = substr(hash, 1, 32), stamp = '5 1' RETURNING id`)
	wantFirst(t, x, "apple", "a.md")
	if first, second := update(t, x), update(t, x); first.Changed != 1 || second.Unchanged != 1 {
		t.Errorf("reports = %+v, %+v", first, second)
	}
}

func TestSurveyAgreesWithUpdate(t *testing.T) {
	cfg := config(t, map[string]string{"good.md": "apple", "fake.pdf": "hello", "logo.gif": "GIF", "bot.toml": "key = 'walnut'",
		"~$plan.docx": "lock", "Thumbs.db": "x", "__MACOSX/good.md": "x"})
	cfg.Withheld = []string{filepath.Join(cfg.Sets[0].Path, "bot.toml")}
	x := open(t, cfg)
	surveyed, err := x.Survey(t.Context(), cfg.Sets[0])
	if err != nil {
		t.Fatal(err)
	}
	wantFirst(t, x, "apple", "")
	for _, r := range []documents.Report{surveyed, update(t, x)} {
		skipped := []string{"docs: .gif (1): logo.gif", "docs: .toml (1): bot.toml"}
		if r.Unread() != 1 || r.Problems[0].File != "fake.pdf" || r.Added+r.Unchanged != 1 || !slices.Equal(r.SkippedByKind(), skipped) {
			t.Errorf("report = %+v", r)
		}
	}
	wantFirst(t, x, "walnut", "")
}
