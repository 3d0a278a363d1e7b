package database

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A primary key here is a sort order, not unique, so none is reported.
const clickhouseColumns = `
SELECT database, table, 0 AS qualified, table IN (SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%View') AS is_view,
	'' AS about, name, type, comment, 0 AS in_key
FROM system.columns WHERE database = currentDatabase() AND table NOT LIKE '.inner%'`

const (
	clickhouseTables   = "SELECT database, name, engine, create_table_query FROM system.tables WHERE database = currentDatabase()"
	clickhouseFormulas = `SELECT database, table, name, default_expression FROM system.columns
		WHERE database = currentDatabase() AND default_expression != ''`
)

func (c *clickhouseEngine) catalog(ctx context.Context) (catalog, error) {
	ask := askerOf(ctx, c, nil)
	tables, err := ask.readTables(clickhouseColumns, "")
	if err != nil {
		return catalog{}, err
	}
	// Old servers have no column to order by, and no comments on tables.
	slices.SortFunc(tables, func(a, b Table) int { return cmp.Compare(a.Name, b.Name) })
	_ = ask.each("SELECT database, name, comment FROM system.tables WHERE database = currentDatabase() AND comment != ''", tables,
		func(t *Table, values []string) { t.Comment = values[0] })
	err = ask.each(clickhouseTables, tables, func(t *Table, values []string) { c.describeEngine(t, values[0], values[1]) })
	if err == nil && c.hides {
		err = ask.each(clickhouseFormulas, tables, setDefinition)
	}
	if err != nil {
		return catalog{}, err
	}
	zone, err := ask("SELECT timezone()")
	if len(zone) > 0 {
		c.zone.Store(zone[0][0])
	}
	return catalog{tables: tables}, err
}

func (c *clickhouseEngine) describeEngine(t *Table, engine, definition string) {
	for _, kind := range []string{"Replacing", "Collapsing", "Summing", "Aggregating", "Coalescing"} {
		if strings.HasSuffix(engine, kind+"MergeTree") {
			t.caveat.merging = engine
		}
	}
	switch {
	case !c.hides:
	case t.View:
		t.definition = definition
	case slices.Contains([]string{"Merge", "Distributed", "Buffer", "Alias"}, engine):
		_, t.definition, _ = strings.Cut(definition, " ENGINE = ")
	}
}
