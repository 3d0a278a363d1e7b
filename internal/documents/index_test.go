package documents_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/internal/documents"
)

func write(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// config has one set, called docs.
func config(t testing.TB, files map[string]string) documents.Config {
	return documents.Config{
		Path: filepath.Join(t.TempDir(), "색인 #1?.db"),
		Sets: []documents.Set{{Name: "docs", Path: write(t, t.TempDir(), files)}},
	}
}

func open(t testing.TB, cfg documents.Config) *documents.Index {
	t.Helper()
	x, err := documents.Open(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { x.Close() })
	return x
}

func update(t testing.TB, x *documents.Index) documents.Report {
	t.Helper()
	report, err := x.Update(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func search(t testing.TB, x *documents.Index, query string) []documents.Passage {
	t.Helper()
	found, err := x.Search(t.Context(), query, []string{"docs"}, 5)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func wantFirst(t *testing.T, x *documents.Index, query, title string) {
	t.Helper()
	got := ""
	if found := search(t, x, query); len(found) > 0 {
		got = found[0].Title()
	}
	if got != title {
		t.Errorf("first for %q = %q, want %q", query, got, title)
	}
}

var handbook = map[string]string{
	"leave.md":    "# Leave\n## Sick days\nBring a note after three days.\n## Holidays\nEveryone gets 25 days.",
	"ko/규정.txt":   "연차휴가는 입사일을 기준으로 부여한다. 책은 도서실에서 빌린다.",
	"ja.html":     "<h1>経費</h1><p>出張の交通費は月末に精算します。</p>",
	"zh.md":       "员工每年可以报销一次体检费用。",
	".git/a.md":   "zebra",
	"picture.gif": "zebra",
}

func TestKeywordSearch(t *testing.T) {
	x := open(t, config(t, handbook))
	wantFirst(t, x, "sick", "")
	update(t, x)
	for query, title := range map[string]string{
		"When do I need a note if I am sick?": "leave.md › Leave › Sick days",
		"holiday":                             "leave.md › Leave › Holidays",
		"휴가가 언제 생기나요?":                        "ko/규정.txt",
		"책을":                                  "ko/규정.txt",
		"交通費はいつ精算されますか":                       "ja.html › 経費",
		"体检怎么报销":                              "zh.md",
		`"note" AND NEAR( -* OR`:              "leave.md › Leave › Sick days",
		"zebra":                               "",
		"?!":                                  "",
	} {
		wantFirst(t, x, query, title)
	}
	topics, err := x.Outline(t.Context(), "docs")
	if want := []string{"経費", "Leave", "zh", "규정", "Sick days", "Holidays"}; err != nil || !slices.Equal(topics, want) {
		t.Errorf("outline = %q, %v, want %q", topics, err, want)
	}
}

func TestOtherSetsHaveNoEffect(t *testing.T) {
	alone := open(t, config(t, handbook))
	update(t, alone)
	cfg := config(t, handbook)
	cfg.Sets = append(cfg.Sets, documents.Set{Name: "board", Path: write(t, t.TempDir(), map[string]string{"a.md": "sick days merger"})})
	both := open(t, cfg)
	update(t, both)
	if got, want := search(t, both, "sick days merger"), search(t, alone, "sick days merger"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for sets, want := range map[string]int{"": 0, "nothing": 0, "docs": 0, "docs board": 1} {
		if got, err := both.Search(t.Context(), "merger", strings.Fields(sets), 5); err != nil || len(got) != want {
			t.Errorf("in %q: got %v, %v", sets, got, err)
		}
	}
}

func TestCommonWordsStillRankInALargeSet(t *testing.T) {
	var b strings.Builder
	for i := range 4500 {
		fmt.Fprintf(&b, "# n%d\nalpha beta\n", i)
	}
	b.WriteString("# other\ngamma delta\n# wanted\ngamma alpha\n")
	x := open(t, config(t, map[string]string{"a.md": b.String() + strings.Repeat("# more\ngamma epsilon\n", 20)}))
	update(t, x)
	wantFirst(t, x, "alpha beta gamma", "a.md › wanted")
}

func TestUpdateRedoesOnlyWhatChanged(t *testing.T) {
	cfg := config(t, map[string]string{"a.md": "apple", "b.md": "banana", "c.md": "cherry"})
	x, dir := open(t, cfg), cfg.Sets[0].Path
	update(t, x)
	write(t, dir, map[string]string{"a.md": "melon", "b.md": "banana", "d.md": "damson"})
	os.Remove(filepath.Join(dir, "c.md"))
	if got, want := update(t, x), (documents.Report{Added: 1, Changed: 1, Removed: 1, Unchanged: 1, Passages: 3}); !reflect.DeepEqual(got, want) {
		t.Errorf("report = %+v, want %+v", got, want)
	}
	for query, title := range map[string]string{"apple": "", "cherry": "", "melon": "a.md", "banana": "b.md", "damson": "d.md"} {
		wantFirst(t, x, query, title)
	}

	os.RemoveAll(dir)
	if _, err := x.Update(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "documents.path") {
		t.Errorf("missing folder: error = %v", err)
	}
	wantFirst(t, x, "melon", "a.md")

	if got := update(t, open(t, documents.Config{Path: cfg.Path})); got.Removed != 3 || got.Passages != 0 {
		t.Errorf("without the set: report = %+v", got)
	}
	wantFirst(t, x, "melon", "")
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	cfg := config(t, map[string]string{"bad.txt": "\xb7\xb8", "empty.md": "", "fake.pdf": "hello", "good.md": "apple", "plan.docx": "PK"})
	outside := write(t, t.TempDir(), map[string]string{"secret.md": "walnut"})
	if err := os.Symlink(filepath.Join(outside, "secret.md"), filepath.Join(cfg.Sets[0].Path, "link.md")); err != nil {
		t.Fatal(err)
	}
	x := open(t, cfg)
	for range 2 {
		var got []string
		for _, p := range update(t, x).Problems {
			got = append(got, p.File)
		}
		if want := []string{"bad.txt", "empty.md", "fake.pdf", "link.md", "plan.docx"}; !slices.Equal(got, want) {
			t.Errorf("problems in %q, want %q", got, want)
		}
	}
	wantFirst(t, x, "apple", "good.md")
	wantFirst(t, x, "walnut", "")
}

func TestSetOfOneFile(t *testing.T) {
	cfg := config(t, handbook)
	cfg.Sets[0].Path = filepath.Join(cfg.Sets[0].Path, "zh.md")
	if got := update(t, open(t, cfg)); got.Added != 1 || got.Passages != 1 {
		t.Errorf("report = %+v", got)
	}
}

func TestUpdatesSideBySide(t *testing.T) {
	cfg := config(t, handbook)
	var added atomic.Int64
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			x, err := documents.Open(cfg)
			if err != nil {
				t.Error(err)
				return
			}
			defer x.Close()
			report, err := x.Update(t.Context(), func(documents.Progress) {
				if _, err := x.Search(t.Context(), "days", []string{"docs"}, 5); err != nil {
					t.Error(err)
				}
			})
			if added.Add(int64(report.Added)); err != nil {
				t.Error(err)
			}
		})
	}
	if wg.Wait(); added.Load() != 4 {
		t.Errorf("%d files were added, want each of 4 once", added.Load())
	}
}

func TestOpenRefusesOtherFiles(t *testing.T) {
	for statement, want := range map[string]string{
		"CREATE TABLE orders (id)":                             "some other database",
		"CREATE TABLE keywords (id); PRAGMA user_version = 99": "format 99",
	} {
		path := filepath.Join(t.TempDir(), "a.db")
		db, err := sql.Open("sqlite3", path)
		if err == nil {
			_, err = db.Exec(statement)
			db.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := documents.Open(documents.Config{Path: path}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
