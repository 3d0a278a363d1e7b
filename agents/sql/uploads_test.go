package sql_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/sql"
)

func TestDroppedRowsAreToldToModelAndPerson(t *testing.T) {
	var reads atomic.Int64
	count := query("SELECT count(*) FROM sales")
	r := start(t, sql.Config{}, count, say("There are 2."), count, say("There are 2."))
	scope := agents.Scope{Uploads: []agents.Upload{sheet("1", "sales.csv", "city,total\nSeoul,30\nBusan,12\nTotal,42\n", &reads)}}
	for _, attached := range [][]string{{"1"}, nil} {
		a := r.ask(t, scope, "How many rows?", attached...)
		if len(a.Warnings) != 1 || a.Warnings[0].Kind != "spreadsheet" {
			t.Fatalf("with %v attached: warnings = %v", attached, a.Warnings)
		}
		has(t, a.Warnings[0].Text, "skipped a total", "line 4")
		has(t, r.last(), "skipped a total")
	}
}

func TestOnlyAFilesOwnFailureIsRemembered(t *testing.T) {
	r := start(t, sql.Config{}, say("I cannot."), say("I cannot."), say("I cannot."))
	reads := 0
	scope := agents.Scope{Uploads: []agents.Upload{{ID: "1", Name: "bad.xlsx", Kind: agents.Spreadsheet, Read: func(context.Context) ([]byte, error) {
		reads++
		if reads == 1 {
			return nil, errors.New("the store is away")
		}
		return []byte("PK\x03\x04 broken"), nil
	}}}}
	for _, want := range []string{"unavailable", "damaged", "damaged"} {
		has(t, fmt.Sprint(r.ask(t, scope, "Total?", "1").Notes), want)
	}
	if reads != 2 {
		t.Errorf("the file was fetched %d times, want 2", reads)
	}
}
