package sql_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/sql"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestNoWordBesideAListIsLost(t *testing.T) {
	db := open(t, "fund", `CREATE TABLE gifts (id INTEGER PRIMARY KEY, email TEXT, town TEXT, amount INTEGER);
		INSERT INTO gifts VALUES (1, 'A@x.example', 'Oslo', 1), (2, 'a@x.example', 'Rome', 2), (3, 'b@x.example', 'Oslo', 40),
			(4, NULL, 'Rome', 800);`)
	var err error
	db.Definitions, err = definitions.Parse("fund.toml", `
		metrics.income = { table = "gifts", sql = "SUM(amount)", synonyms = ["수입"] }
		dimensions.town.sql = "gifts.town"`)
	must(t, err)
	cfg := sql.Config{Databases: []sql.Database{db}}
	r := start(t, cfg, say("Done."))
	m, err := model.New(model.Config{BaseURL: r.URL, Name: modelsim.Name, ContextTokens: 4096, Tools: "schema"})
	must(t, err)
	scope := agents.Scope{Model: m, Uploads: []agents.Upload{sheet("1", "donors.csv", "email\na@x.example\n", new(atomic.Int64))}}
	const on, outside = "[[3]]", "[[840]]"
	for text, want := range map[string]string{
		"income from the people on this list":           on,
		"income from the gifts in this file":            on,
		"income except from people not on this list":    on,
		"income from Oslo on this list":                 "[[1]]",
		"income from the people NOT on this list":       outside,
		"income from customers who aren't in the file":  outside,
		"income from people who are never on this list": outside,
		"income excluding the people on this list":      outside,
		"income from everyone outside this list":        outside,
		"income except these people":                    outside,
		"income not on this list":                       outside,
		"이 명단에 있는 사람들의 수입":                              on,
		"이 명단에 없는 사람들의 수입":                              outside,
		"이 명단에 포함되지 않은 고객 수입":                           outside,
		"이 목록에 있는 사람들빼고 수입":                             outside,
		"이 목록을 제외한 수입":                                  outside,
	} {
		if a := r.ask(t, scope, text, "1"); len(a.Queries) != 1 || lastRows(a) != want || len(a.Warnings) > 0 {
			t.Errorf("%s: %+v, warned %v; want %s", text, a.Queries, a.Warnings, want)
		}
	}
	for text, doubted := range map[string]string{
		"income from VIPs on this list":                               "VIPs",
		"income from people on this list and people not on this list": "not",
	} {
		r := start(t, cfg, call("query_metrics", "database", "fund", "metrics", []string{"income"}), say("Done."))
		has(t, fmt.Sprint(r.ask(t, agents.Scope{Uploads: scope.Uploads}, text, "1").Warnings), doubted)
	}
}
