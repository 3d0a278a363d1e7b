package database

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// A server is a kind of engine that is reached by URL.
type server struct {
	dialect *dialect
	open    func(*url.URL, Config) (engine, error)
}

var servers = map[string]server{
	"postgres":   {postgresDialect, openPostgres},
	"postgresql": {postgresDialect, openPostgres},
	"mysql":      {mysqlDialect, openMySQL},
	"mariadb":    {mysqlDialect, openMySQL},
	"clickhouse": {clickhouseDialect, openClickHouse},
	"trino":      {trinoDialect, openTrino},
	"bigquery":   {bigqueryDialect, openBigQuery},
	"snowflake":  {snowflakeDialect, openSnowflake},
}

// maxMessage bounds a server's error, which may quote a whole statement or value.
const maxMessage = 600

// serverLimit is the time limit to set on the server: just past ctx's own, so
// that a statement stops even if this process dies before it can cancel it.
func serverLimit(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return max(time.Until(deadline), 0) + time.Second
}

// privileged refuses an account, given what it can do and the SQL that makes
// a fitting one.
func privileged(power string, fix ...string) error {
	return fmt.Errorf("%w: %w (%s). Create a read-only account and put it in the url, or set allow_privileged = true:\n  %s",
		ErrUnavailable, ErrPrivileged, power, strings.Join(fix, "\n  "))
}

// An asker runs one of this package's own statements on a server, as [readAll] does.
type asker func(sql string) ([][]string, error)

func askerOf(ctx context.Context, e engine, session *time.Location) asker {
	return func(sql string) ([][]string, error) {
		return readAll(func(out *collector) error { return e.query(ctx, sql, session, out) })
	}
}

// readTables builds tables from two statements, each ordered by table.
//
// A row of columnsSQL is: schema, table, whether statements must name the
// schema, whether it is a view, its comment, then a column's name, type and
// comment, and whether it is in the primary key.
//
// A row of keysSQL, which may be empty, is one column of a foreign key: schema,
// table, the key's name, column, and the schema, table and column referred to.
func (ask asker) readTables(columnsSQL, keysSQL string) ([]Table, error) {
	yes := func(flag string) bool { return flag == "true" || flag == "1" }
	rows, err := ask(columnsSQL)
	if err != nil {
		return nil, err
	}
	var tables []Table
	place := map[[2]string]int{}
	for _, r := range rows {
		id := [2]string{r[0], r[1]}
		if _, ok := place[id]; !ok {
			place[id] = len(tables)
			tables = append(tables, Table{schema: r[0], Name: r[1], qualified: yes(r[2]), View: yes(r[3]), Comment: r[4]})
		}
		t := &tables[place[id]]
		t.Columns = append(t.Columns, Column{Name: r[5], Type: r[6], Comment: r[7]})
		if yes(r[8]) {
			t.PrimaryKey = append(t.PrimaryKey, r[5])
		}
	}
	if keysSQL == "" {
		return tables, nil
	}
	rows, err = ask(keysSQL)
	for _, r := range rows {
		from, known := place[[2]string{r[0], r[1]}]
		if to, ok := place[[2]string{r[4], r[5]}]; ok && known {
			tables[from].addForeignKey(r[2], r[3], tables[to].fullName(), r[6])
		}
	}
	return tables, err
}

// each calls fn for each row of a statement whose first two values are the
// schema and name of one of the tables. It passes the row's other values.
func (ask asker) each(sql string, tables []Table, fn func(t *Table, values []string)) error {
	rows, err := ask(sql)
	byName := map[[2]string]*Table{}
	for i, t := range tables {
		byName[[2]string{t.schema, t.Name}] = &tables[i]
	}
	for _, r := range rows {
		if t := byName[[2]string{r[0], r[1]}]; t != nil {
			fn(t, r[2:])
		}
	}
	return err
}

// setDefinition takes a column's name and its formula, or no name and the table's definition.
func setDefinition(t *Table, values []string) {
	name, text := values[0], values[1]
	if name == "" {
		t.definition = text
	} else if c := t.column(name); c != nil {
		c.formula = text
	}
}
