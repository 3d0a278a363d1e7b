package database

import (
	"context"
	"fmt"
	"strings"
	"time"
)

func (e *trinoEngine) ask(ctx context.Context, format string, args ...any) ([][]string, error) {
	return readAll(func(out *collector) error {
		return e.run(ctx, fmt.Sprintf(format, args...), &trinoExchange{zone: time.UTC}, out)
	})
}

// inspect has the server's access control judge some writes, which it does not run.
func (e *trinoEngine) inspect(ctx context.Context) error {
	d, where := trinoDialect, "table_schema <> 'information_schema'"
	if e.home != "" {
		where = "table_schema = " + d.literal(e.home)
	}
	rows, err := e.ask(ctx,
		"SELECT table_schema, table_name FROM information_schema.tables WHERE %s AND table_type = 'BASE TABLE' LIMIT 1", where)
	if err != nil || len(rows) == 0 {
		return err
	}
	schema, name := d.quote(rows[0][0]), d.quote(rows[0][0])+"."+d.quote(rows[0][1])
	for _, write := range [][2]string{
		{"insert into " + name, fmt.Sprintf("INSERT INTO %s SELECT * FROM %[1]s", name)},
		{"delete from " + name, "DELETE FROM " + name},
		{"create tables in " + schema, "CREATE TABLE " + schema + ".switchboard_check AS SELECT 1 AS one"},
	} {
		_, err := e.ask(ctx, "EXPLAIN (TYPE VALIDATE) %s", write[1])
		if err == nil {
			return privileged("it may "+write[0],
				"-- With file-based access control, put this first among the rules for catalogs:",
				fmt.Sprintf(`{"user": "switchboard_reader", "catalog": %q, "allow": "read-only"}`, e.config.Catalog),
				"-- With a connector that has grants of its own, for each table:",
				fmt.Sprintf("GRANT SELECT ON %s TO USER switchboard_reader;", name))
		}
		if err := unlessRefused(ctx, err); err != nil {
			return err
		}
	}
	return nil
}

func (e *trinoEngine) schemas(ctx context.Context) ([]string, error) {
	rows, err := e.ask(ctx, "SELECT schema_name FROM information_schema.schemata")
	if err != nil {
		return nil, unavailable(err)
	}
	return firstCells(rows), nil
}

func (e *trinoEngine) list(ctx context.Context, schema string) ([]Table, error) {
	if err := e.check(ctx, e.inspect); err != nil {
		return nil, err
	}
	name := trinoDialect.literal(schema)
	rows, err := e.ask(ctx, "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = %s", name)
	if err != nil {
		return nil, unavailable(err)
	}
	tables := mapped(rows, func(r []string) Table { return Table{schema: schema, Name: r[0], View: r[1] == "VIEW"} })
	if len(e.hide) == 0 {
		return tables, nil
	}
	// The catalog calls a materialized view a table.
	rows, err = e.ask(ctx, `SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = %s UNION ALL
		SELECT name, definition FROM system.metadata.materialized_views WHERE schema_name = %[1]s AND catalog_name = %s`,
		name, trinoDialect.literal(e.config.Catalog))
	if err != nil {
		return nil, unavailable(err)
	}
	index := byID(tables)
	for _, r := range rows {
		if t := index[tableID{schema, r[0]}]; t != nil {
			t.View, t.definition, t.stamp = true, r[1], r[1]
		}
	}
	return tables, nil
}

// describe finds no keys, since Trino has none.
func (e *trinoEngine) describe(ctx context.Context, tables []Table) error {
	d, index, schema := trinoDialect, byID(tables), tables[0].schema
	names := strings.Join(mapped(tables, func(t Table) string { return d.literal(t.Name) }), ", ")
	rows, err := e.ask(ctx, `SELECT table_name, column_name, data_type, comment, extra_info FROM information_schema.columns
		WHERE table_schema = %s AND table_name IN (%s) ORDER BY table_name, ordinal_position`, d.literal(schema), names)
	if err != nil {
		if err := unlessRefused(ctx, err); err != nil || len(tables) == 1 {
			return err
		}
		// One broken table fails the statement for all.
		if err := e.describe(ctx, tables[:len(tables)/2]); err != nil {
			return err
		}
		return e.describe(ctx, tables[len(tables)/2:])
	}
	partitions := map[*Table][]string{}
	for _, r := range rows {
		t := index[tableID{schema, r[0]}]
		t.Columns = append(t.Columns, Column{Name: r[1], Type: r[2], Comment: r[3]})
		if r[4] == "partition key" {
			partitions[t] = append(partitions[t], r[1])
		}
	}
	for t, columns := range partitions {
		t.layout = partitionNote(columns...)
	}
	rows, err = e.ask(ctx, `SELECT table_name, comment FROM system.metadata.table_comments
		WHERE catalog_name = %s AND schema_name = %s AND table_name IN (%s)`, d.literal(e.config.Catalog), d.literal(schema), names)
	for _, r := range rows {
		index[tableID{schema, r[0]}].Comment = r[1]
	}
	return unlessRefused(ctx, err)
}
