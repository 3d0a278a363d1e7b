// Package bikeshare is a made-up company for tests, with the mess that real
// data has: values in several spellings, voided rows, NULLs, times in
// milliseconds and tables without keys. It is the same on every engine.
package bikeshare

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/testserver/dbtest"
)

// Engines are those that [Create] knows.
// The ClickHouse of the test servers is too old for CTEs and for most joins.
var Engines = []string{"sqlite", "postgres", "mysql", "mariadb", "clickhouse", "trino", "bigquery", "snowflake"}

//go:embed definitions.toml
var definitionsText string

// Definitions returns the company's definitions as they are loaded.
func Definitions(t testing.TB) *definitions.Set {
	t.Helper()
	set, err := definitions.Parse("definitions.toml", definitionsText)
	must(t, err)
	return set
}

// Open opens a database until the test ends, and fits the company's definitions to it.
func Open(t testing.TB, cfg database.Config) (*database.DB, *database.Schema, *definitions.Set) {
	t.Helper()
	db, err := database.Open(cfg)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	schema, err := db.Schema(t.Context())
	must(t, err)
	fitted, err := Definitions(t).For(schema)
	if len(cfg.Hide) == 0 {
		must(t, err)
	}
	return db, schema, fitted
}

// Create makes the company's database on one of the Engines, for as long as the test lasts.
func Create(t testing.TB, engine string) database.Config {
	t.Helper()
	if slices.Contains(dbtest.Warehouses, engine) {
		cfg, _ := Warehouse(t, engine)
		cfg.MaxScanBytes, cfg.MaxScanBytesPerDay = -1, -1
		return cfg
	}
	address, admin := empty(t, engine)
	for _, table := range tables() {
		exec(t, admin, table.create(Family(engine)))
		exec(t, admin, table.insert(Family(engine)))
	}
	return database.Config{Name: "bikes", URL: address, AllowPrivileged: true}
}

// Warehouse is Create for one of [dbtest.Warehouses], with its usual limits on scans.
func Warehouse(t testing.TB, engine string) (database.Config, *dbtest.Warehouse) {
	t.Helper()
	w := dbtest.NewWarehouse(t, engine)
	for _, table := range tables() {
		w.Exec(t, table.create(engine), table.insert(engine))
	}
	return database.Config{Name: "bikes", URL: w.Reader, Timeout: 5 * time.Minute}, w
}

// Family returns the engine whose SQL one of the Engines speaks.
func Family(engine string) string {
	return cmp.Or(map[string]string{"mariadb": "mysql"}[engine], engine)
}

func empty(t testing.TB, engine string) (address string, admin *sql.DB) {
	switch engine {
	case "sqlite":
		address = filepath.Join(t.TempDir(), "bikes.sqlite")
		return address, connect(t, "sqlite3", address+"?_sync=off")
	case "postgres":
		address = dbtest.EmptyPostgres(t)
		return address, connect(t, "pgx", address)
	}
	u, err := url.Parse(dbtest.URL(t, strings.ToUpper(engine)))
	must(t, err)
	dial := func() *sql.DB {
		if Family(engine) == "clickhouse" {
			return connect(t, "clickhouse", u.String())
		}
		c := mysql.NewConfig()
		c.Net, c.Addr, c.User, c.DBName = "tcp", u.Host, u.User.Username(), strings.TrimPrefix(u.Path, "/")
		c.Passwd, _ = u.User.Password()
		return connect(t, "mysql", c.FormatDSN())
	}
	server, name := dial(), "bikes_"+strings.ToLower(rand.Text()[:12])
	exec(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { exec(t, server, "DROP DATABASE "+name) })
	u.Path = "/" + name
	return u.String(), dial()
}

var types = map[string]map[string]string{
	"sqlite":   {"int": "INTEGER", "bigint": "INTEGER", "text": "TEXT", "date": "TEXT", "time": "TEXT", "bool": "INTEGER"},
	"postgres": {"int": "integer", "bigint": "bigint", "text": "text", "date": "date", "time": "timestamp", "bool": "boolean"},
	// MySQL's default collation ignores case and accents, and would tidy the mess away.
	"mysql": {
		"int": "INT", "bigint": "BIGINT", "text": "VARCHAR(60) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
		"date": "DATE", "time": "DATETIME", "bool": "BOOL",
	},
	"clickhouse": {"int": "Int32", "bigint": "Int64", "text": "String", "date": "Date", "time": "DateTime('UTC')", "bool": "UInt8"},
	"trino":      {"int": "integer", "bigint": "bigint", "text": "varchar", "date": "date", "time": "timestamp", "bool": "boolean"},
	"bigquery":   {"int": "INT64", "bigint": "INT64", "text": "STRING", "date": "DATE", "time": "DATETIME", "bool": "BOOL"},
	"snowflake":  {"int": "INTEGER", "bigint": "BIGINT", "text": "VARCHAR", "date": "DATE", "time": "TIMESTAMP_NTZ", "bool": "BOOLEAN"},
}

func (t *table) create(engine string) string {
	var columns []string
	for _, column := range t.columns {
		name, kind, _ := strings.Cut(column, " ")
		kind, nullable := strings.CutSuffix(kind, "?")
		kind = types[engine][kind]
		if nullable && engine == "clickhouse" {
			kind = "Nullable(" + kind + ")"
		}
		columns = append(columns, name+" "+kind)
	}
	statement := fmt.Sprintf("CREATE TABLE %s (%s)", t.name, strings.Join(columns, ", "))
	if engine == "clickhouse" {
		statement += " ENGINE = Memory"
	}
	return statement
}

func (t *table) insert(engine string) string {
	if engine == "clickhouse" {
		return t.insertArrays()
	}
	var rows []string
	for _, row := range t.rows {
		var cells []string
		for i, cell := range row {
			text := literal(cell, engine)
			if kind := strings.TrimSuffix(strings.Fields(t.columns[i])[1], "?"); engine == "trino" && cell != nil {
				text = map[string]string{"date": "DATE ", "time": "TIMESTAMP "}[kind] + text
			}
			cells = append(cells, text)
		}
		rows = append(rows, "("+strings.Join(cells, ", ")+")")
	}
	return "INSERT INTO " + t.name + " VALUES " + strings.Join(rows, ", ")
}

// insertArrays is for ClickHouse, whose native protocol takes no VALUES as text.
func (t *table) insertArrays() string {
	var names, arrays []string
	for i := range t.columns {
		var cells []string
		for _, row := range t.rows {
			cells = append(cells, literal(row[i], "clickhouse"))
		}
		names = append(names, fmt.Sprint("c", i))
		arrays = append(arrays, "["+strings.Join(cells, ",")+"] AS "+names[i])
	}
	return fmt.Sprintf("INSERT INTO %s SELECT %s FROM system.one ARRAY JOIN %s",
		t.name, strings.Join(names, ", "), strings.Join(arrays, ", "))
}

func literal(cell any, engine string) string {
	switch v := cell.(type) {
	case nil:
		return "NULL"
	case string:
		return "'" + v + "'"
	case bool:
		if engine == "clickhouse" {
			return map[bool]string{false: "0", true: "1"}[v]
		}
	}
	return fmt.Sprint(cell)
}

func connect(t testing.TB, driver, address string) *sql.DB {
	db, err := sql.Open(driver, address)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func exec(t testing.TB, db *sql.DB, statement string) {
	t.Helper()
	_, err := db.Exec(statement) //nolint:noctx // it also runs in cleanups, when the test's context has ended
	must(t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
