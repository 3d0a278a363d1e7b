package database_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
)

func TestListsAreBound(t *testing.T) {
	n := func(text string) any { return json.Number(text) }
	many := make([]any, 10_000)
	for i := range many {
		many[i] = n(strconv.Itoa(2 * i))
	}
	lists := map[string][]any{
		"ids": {n("1"), n("3"), n("3000000000")}, "texts": {"1", "03", "x"}, "zero": {n("0")}, "none": {}, "many": many,
		"names": {"O'Neil", "김민준", `a\`, `"); --`, "?", ":ids", "{NULL}"}, "halves": {n("1.5"), n("2")},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{Hide: []string{"customers.salary"}})
		for where, want := range map[string]string{
			"id IN (:ids)": "[[1],[3]]", "c.id NOT IN (:IDS)": "[[2]]", "id IN (:texts)": "[[1],[3]]", "id IN (:halves)": "[[2]]",
			"name IN (:names)": "[[2],[3]]", "name IN (:zero)": "[]", "id IN (:names)": "[]", "id + 1 IN (:many)": "[[1],[3]]",
			"id IN (:none)": "[]", "name NOT IN (:none)": "[[1],[2],[3]]", "id IN (:many)": "[[2]]",
			"id IN (:ids) AND name IN (:names) AND city <> '? IN (:ids)'": "[[3]]",
		} {
			r, err := db.QueryWith(t.Context(), "SELECT id FROM customers AS c WHERE "+where+" ORDER BY id LIMIT 5", lists)
			if got := asJSON(r.Rows); err != nil || got != want {
				t.Errorf("%s: got %s, %v; want %s", where, got, err, want)
			}
		}
		for where, want := range map[string]string{
			"id IN (:other)": "no list :other", "salary IN (:ids)": "",
			"id IN (:many) OR id IN (:many) OR id IN (:many) OR id IN (:many)": "more than 30000",
		} {
			_, err := db.QueryWith(t.Context(), "SELECT id FROM customers WHERE "+where, lists)
			if err == nil {
				t.Errorf("%s ran", where)
			}
			wantText(t, fmt.Sprint(err), want)
		}
		_, err := db.QueryWith(t.Context(), "SELECT id FROM customers WHERE id IN (:bad)", map[string][]any{"bad": {n("1) OR (1")}})
		wantText(t, fmt.Sprint(err), "neither a number")
	})
}

func TestStream(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{MaxRows: 2, MaxBytes: 10})
		const all = "SELECT n FROM numbers WHERE n NOT IN (:skip) ORDER BY n"
		lists := map[string][]any{"skip": {"1"}}
		for _, c := range []struct {
			sql           string
			maxRows, rows int
			truncated     bool
		}{{all, 508, 508, false}, {all, 100, 100, true}, {all + " LIMIT 7", 100, 7, false}} {
			rows := 0
			truncated, err := db.Stream(t.Context(), c.sql, lists, c.maxRows, time.Minute, func(columns []string, row []any) error {
				if rows++; len(columns) != 1 || row[0] != json.Number(strconv.Itoa(rows+1)) {
					t.Errorf("row %d = %v %v", rows, columns, row)
				}
				return nil
			})
			if err != nil || rows != c.rows || truncated != c.truncated {
				t.Errorf("%+v: got %d rows, %v, %v", c, rows, truncated, err)
			}
		}
		full, calls := errors.New("the disk is full"), 0
		sink := func([]string, []any) error { calls++; return full }
		if _, err := db.Stream(t.Context(), all, lists, 100, time.Minute, sink); !errors.Is(err, full) || calls != 1 {
			t.Errorf("after %d calls of a failing sink: %v", calls, err)
		}
		db.RequireApproval()
		if _, err := db.Stream(t.Context(), all, lists, 100, time.Minute, sink); !errors.Is(err, database.ErrNeedsApproval) {
			t.Errorf("without approval: %v", err)
		}
	})
}
