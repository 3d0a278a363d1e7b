package sheet_test

import (
	"database/sql"
	"os"
	"slices"
	"testing"

	"github.com/switchboard/switchboard/internal/text/sandbox"
	"github.com/switchboard/switchboard/internal/text/sheet"
)

// A book is a sheet.Book with its rows read back from SQLite.
type book struct {
	sheet.Book
	Tables []table
}

type table struct {
	sheet.Table
	Rows [][]any
}

func tryRead(t *testing.T, name string, data []byte, opts sheet.Options) (book, error) {
	t.Helper()
	b, dsn, err := sheet.ReadHere(t.TempDir(), name, data, opts)
	if err != nil {
		return book{}, err
	}
	return readBack(t, b, dsn), nil
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func readBack(t *testing.T, from sheet.Book, dsn string) book {
	t.Helper()
	db, err := sql.Open("sqlite3", dsn)
	must(t, err)
	defer db.Close()
	b := book{Book: from}
	for _, stored := range from.Tables {
		rows, err := db.Query("SELECT * FROM " + stored.Name)
		must(t, err)
		got := table{Table: stored}
		for rows.Next() {
			values, targets := make([]any, len(stored.Columns)), make([]any, len(stored.Columns))
			for i := range values {
				targets[i] = &values[i]
			}
			must(t, rows.Scan(targets...))
			got.Rows = append(got.Rows, values)
		}
		must(t, rows.Err())
		if len(got.Rows) != stored.Rows {
			t.Fatalf("%s has %d rows, and is said to have %d", stored.Name, len(got.Rows), stored.Rows)
		}
		b.Tables = append(b.Tables, got)
	}
	return b
}

func TestLoadLeavesNothingOnDisk(t *testing.T) {
	temp := t.TempDir() + "/odd name?#%"
	must(t, os.Mkdir(temp, 0o700))
	t.Setenv("TMPDIR", temp)
	loaded, err := sheet.Load(t.Context(), "dir/Sales.csv", sandbox.Bytes([]byte("a,b\nx,1\n")), sheet.Options{})
	must(t, err)
	if got := readBack(t, *loaded, loaded.DSN()).Tables[0]; got.Name != "sales" || show(got) != "a:T b:I | 'x' 1" {
		t.Errorf("table %s = %s", got.Name, show(got))
	}
	must(t, loaded.Close())
	if _, err := sheet.Load(t.Context(), "bad.csv", sandbox.Bytes([]byte("a,b\n\"x")), sheet.Options{}); err == nil {
		t.Error("an open quotation mark was accepted")
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestResolve(t *testing.T) {
	b := read(t, "Staff 2.0.csv", []byte("name,\"Pay\n(EUR)\",bonus,Bonus\nAda,1,2,3\n"), sheet.Options{})
	for name, want := range map[string][]string{
		"staff 2.0":            {"staff_2_0"},
		"Staff 2.0.Pay\n(EUR)": {"staff_2_0.pay (eur)"},
		"staff_2_0.pay (eur)":  {"staff_2_0.pay (eur)"},
		"staff_2_0.bonus":      {"staff_2_0.bonus", "staff_2_0.bonus_2"},
		"staff_2_0.bonus_2":    {"staff_2_0.bonus_2"},
		"staff_2_0.pay":        nil,
		"staff_2_0.":           nil,
	} {
		if got := b.Resolve(name); !slices.Equal(got, want) {
			t.Errorf("Resolve(%q) = %q, want %q", name, got, want)
		}
	}
}
