package sql

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
)

var (
	//go:embed prompts/sql_repair.tmpl
	repairText string
	repair     = prompt.New[struct{}]("sql_repair", repairText)
)

// diagnose compares a statement with the schema, whether it failed or not.
func (t target) diagnose(r run) database.Diagnosis {
	schema := t.db.Cached()
	_, tooMuch := errors.AsType[*database.ScanError](r.err)
	if schema == nil || tooMuch || errors.Is(r.err, database.ErrUnavailable) {
		return database.Diagnosis{}
	}
	if r.err == nil {
		return schema.Diagnose(r.sql, "")
	}
	d := schema.Diagnose(r.sql, r.err.Error())
	if failure := strings.ToLower(r.err.Error()); strings.Contains(failure, "aggregate") || strings.Contains(failure, "group function") {
		d.Advice = append(d.Advice, "An aggregate needs GROUP BY, and cannot stand in WHERE or in another aggregate. "+
			"To rank, write: GROUP BY … ORDER BY count(*) DESC")
	}
	if len(d.Advice) == 0 {
		d.Advice = []string{fmt.Sprintf("The dialect is %s. Tables: %s", t.db.Dialect(), clip.Tokens(tablesNamedIn(r.sql, schema), 300))}
	}
	return d
}

// tablesNamedIn recalls the columns of the tables in a statement, or else the tables that exist.
func tablesNamedIn(sql string, schema *database.Schema) string {
	var named []string
	for _, table := range schema.Tables {
		if strings.Contains(strings.ToLower(sql), strings.ToLower(table.Name)) {
			named = append(named, table.Outline())
		}
	}
	if len(named) == 0 {
		named = schema.Names()
	}
	return strings.Join(named, ", ")
}

// mend returns a failed run with advice added to its error. For a small model,
// which seldom takes advice, code runs the corrected statement itself.
func (e *expert) mend(ctx context.Context, t target, failed run) run {
	d := t.diagnose(failed)
	if d.Corrected != "" && e.held(ctx) && !t.needsApproval() {
		if mended := t.run(ctx, d.Corrected); mended.err == nil {
			return mended
		}
	}
	if len(d.Advice) > 0 {
		failed.err = fmt.Errorf("%w\n%s", failed.err, strings.Join(d.Advice, "\n"))
	}
	return failed
}

// gaveUp objects when the model answers straight after its first query has
// failed. A query that people rejected is not pressed.
func (e *expert) gaveUp(ctx context.Context, w agents.Work) (objection string) {
	if tries(w) == 1 && len(w.Queries) == 0 && !slices.ContainsFunc(e.sources(ctx), (*source).needsApproval) {
		objection, _ = repair.Render(ctx, struct{}{})
	}
	return objection
}
