package eval_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/eval"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		name, want, got string
		ordered, match  bool
	}{
		{"rows in any order", `[[1],[2]]`, `[[2],[1]]`, false, true},
		{"rows out of order", `[[1],[2]]`, `[[2],[1]]`, true, false},
		{"columns in any order", `[[1,"a"],[2,"b"]]`, `[["a",1],["b",2]]`, true, true},
		{"alike columns in other rows", `[[1,"a"],[2,"b"]]`, `[[1,"b"],[2,"a"]]`, false, false},
		{"the first pairing misleads", `[[1,2,"a"],[2,1,"b"]]`, `[[2,1,"a"],[1,2,"b"]]`, false, true},
		{"repeats count", `[[1],[1],[2]]`, `[[1],[2],[2]]`, false, false},
		{"an extra column", `[[1]]`, `[[1,2]]`, false, false},
		{"near numbers", `[[0.30000000000000004,3]]`, `[[0.3,3.0]]`, false, true},
		{"a cent apart", `[[123456.78]]`, `[[123456.79]]`, false, false},
		{"long ids", `[[9007199254740993]]`, `[[9007199254740992]]`, false, false},
		{"text is no number", `[["1"]]`, `[[1]]`, false, false},
		{"null is no text", `[[null]]`, `[["<nil>"]]`, false, false},
		{"both empty", `[]`, `[]`, false, true},
		{"one empty", `[]`, `[[null]]`, false, false},
	} {
		var want, got agents.Rows
		if json.Unmarshal([]byte(c.want), &want) != nil || json.Unmarshal([]byte(c.got), &got) != nil {
			t.Fatalf("%s: bad JSON", c.name)
		}
		if eval.Match(want, got, c.ordered) != c.match || eval.Match(got, want, c.ordered) != c.match {
			t.Errorf("%s: Match(%s, %s) is not %t both ways", c.name, c.want, c.got, c.match)
		}
	}
}

func TestShufflingKeepsAMatchAndAChangeBreaksIt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var want, got [][]any
		order := r.Perm(1 + r.IntN(6))
		for range 1 + r.IntN(8) {
			row, moved := make([]any, len(order)), make([]any, len(order))
			for j := range row {
				row[j] = json.Number(strconv.Itoa(r.IntN(3)))
				moved[order[j]] = row[j]
			}
			want, got = append(want, row), slices.Insert(got, r.IntN(len(got)+1), moved)
		}
		if !eval.Match(want, got, false) {
			t.Fatalf("%v does not match %v", got, want)
		}
		got[0][0] = json.Number("3")
		if eval.Match(want, got, false) {
			t.Fatalf("%v matches %v", got, want)
		}
	}
}

var statements = map[string]bool{
	"SELECT a FROM t order\nby a":                           true,
	"SELECT '(' FROM t UNION SELECT 1 ORDER BY 1":           true,
	"SELECT * FROM (SELECT a FROM t ORDER BY a)":            false,
	"SELECT rank() OVER (ORDER BY a), order_id FROM t":      false,
	`SELECT "order", [order], 'order by' /* order by */`:    false,
	"SELECT `order`, 주문order FROM orders -- ORDER BY total": false,
}

func FuzzOrdered(f *testing.F) {
	for sql, want := range statements {
		if eval.Ordered(sql) != want {
			f.Errorf("Ordered(%q) is not %t", sql, want)
		}
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sql := "SELECT '" + strings.ReplaceAll(text, "'", "''") + "'"
		if eval.Ordered(sql) || !eval.Ordered(sql+" ORDER BY 1") {
			t.Errorf("the text in %q was read as SQL", sql)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{`{"question":"q","route":"sql"}`, `{"turns":[{}]}`, "\ufeff\r\nnull", `{"question":1}`, ""} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "set.jsonl")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := eval.Read(path); err != nil && !strings.Contains(err.Error(), "set.jsonl") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
