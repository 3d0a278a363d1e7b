package database_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/testserver/dbtest"
)

// A fixture is a new database with the tables customers, orders and numbers.
type fixture struct {
	engine, name      string
	reader, owner     string // URLs of a SELECT-only account and of the administrator
	admin             *sql.DB
	*dbtest.Warehouse // if it is one

	endless string // a statement that would run for hours
	running string // counts the running statements that hold the text %s
}

var engines = map[string]func(*testing.T) *fixture{
	"sqlite": newSQLite, "postgres": newPostgres, "old_postgres": newOldPostgres,
	"mysql": newMySQL, "mariadb": newMariaDB, "clickhouse": newClickHouse,
	"trino": newTrino, "bigquery": newBigQuery, "snowflake": newSnowflake,
}

func eachEngine(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	for name, create := range engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, create(t))
		})
	}
}

func eachServer(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	for _, name := range []string{"postgres", "old_postgres", "mysql", "mariadb", "clickhouse", "trino", "bigquery", "snowflake"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, engines[name](t))
		})
	}
}

const (
	password     = "s3cret/pa@ss"
	customersSQL = "CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(50), city VARCHAR(50), salary INTEGER)"
	ordersSQL    = "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, total INTEGER, FOREIGN KEY (customer_id) REFERENCES customers (id))"
	numbersSQL   = "CREATE TABLE numbers (n INTEGER)"
	crossJoin    = "SELECT sum(a.n + b.n + c.n + d.n + e.n) FROM numbers a, numbers b, numbers c, numbers d, numbers e"
)

func (f *fixture) fill(t *testing.T) *fixture {
	oNeil := "'O''Neil'"
	if f.engine == "bigquery" {
		oNeil = `"O'Neil"`
	}
	numbers := make([]string, 509)
	for i := range numbers {
		numbers[i] = "(" + asJSON(i+1) + ")"
	}
	f.exec(t, "INSERT INTO customers VALUES (1, 'Ada', 'New York', 91000), (2, '김민준', '서울특별시', 82000), (3, "+oNeil+", 'York', 73000)",
		"INSERT INTO orders VALUES (1, 1, 120), (2, 1, 305), (3, 2, 77), (4, 3, 240)",
		"INSERT INTO numbers VALUES "+strings.Join(numbers, ", "))
	return f
}

func newSQLite(t *testing.T) *fixture {
	path := filepath.Join(t.TempDir(), "shop #1 100%.sqlite")
	f := &fixture{engine: "sqlite", reader: path, owner: path, admin: connect(t, "sqlite3", path+"?_sync=off"), endless: crossJoin}
	f.exec(t, customersSQL, ordersSQL, numbersSQL)
	return f.fill(t)
}

// newServer names a database and an account on a shared server.
func newServer(t *testing.T, engine, server string) (*fixture, *url.URL) {
	root, err := url.Parse(dbtest.URL(t, server))
	must(t, err)
	f := &fixture{engine: engine, name: "sb_" + strings.ToLower(rand.Text()[:12]), endless: crossJoin}
	u := *root
	u.Path = "/" + f.name
	f.owner = u.String()
	u.User = url.UserPassword(f.name, password)
	f.reader = u.String()
	return f, root
}

func newPostgres(t *testing.T) *fixture    { return postgresAt(t, "POSTGRES") }
func newOldPostgres(t *testing.T) *fixture { return postgresAt(t, "OLD_POSTGRES") }
func newMySQL(t *testing.T) *fixture       { return mysqlAt(t, "MYSQL") }
func newMariaDB(t *testing.T) *fixture     { return mysqlAt(t, "MARIADB") }

func postgresAt(t *testing.T, variable string) *fixture {
	f, root := newServer(t, "postgres", variable)
	server := &fixture{admin: connect(t, "pgx", root.String())}
	server.exec(t, "CREATE DATABASE "+f.name, "CREATE ROLE "+f.name+" LOGIN PASSWORD '"+password+"'")
	t.Cleanup(func() { server.exec(t, "DROP DATABASE "+f.name+" WITH (FORCE)", "DROP ROLE "+f.name) })
	f.admin = connect(t, "pgx", f.owner)
	f.running = "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE '%%%s%%' AND pid <> pg_backend_pid()"
	f.exec(t, "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO "+f.name, customersSQL, ordersSQL, numbersSQL)
	return f.fill(t)
}

func mysqlAt(t *testing.T, variable string) *fixture {
	f, root := newServer(t, "mysql", variable)
	c := mysql.NewConfig()
	c.Net, c.Addr, c.User = "tcp", root.Host, root.User.Username()
	c.Passwd, _ = root.User.Password()
	server := &fixture{admin: connect(t, "mysql", c.FormatDSN())}
	server.exec(t, "CREATE DATABASE "+f.name, "CREATE USER "+f.name+" IDENTIFIED BY '"+password+"'", "GRANT SELECT ON "+f.name+".* TO "+f.name)
	t.Cleanup(func() { server.exec(t, "DROP DATABASE "+f.name, "DROP USER "+f.name) })
	c.DBName = f.name
	f.admin = connect(t, "mysql", c.FormatDSN())
	f.running = "SELECT count(*) FROM information_schema.processlist WHERE info LIKE '%%%s%%' AND id <> connection_id()"
	f.exec(t, customersSQL, ordersSQL, numbersSQL)
	return f.fill(t)
}

func newClickHouse(t *testing.T) *fixture { return clickHouseAt(t, "CLICKHOUSE") }

// clickHouseAt reads as the account "reader", which shares the administrator's password.
func clickHouseAt(t *testing.T, variable string) *fixture {
	f, root := newServer(t, "clickhouse", variable)
	server := &fixture{admin: connect(t, "clickhouse", root.String())}
	server.exec(t, "CREATE DATABASE "+f.name)
	t.Cleanup(func() { server.exec(t, "DROP DATABASE "+f.name) })
	f.reader = strings.Replace(f.owner, "//"+root.User.Username(), "//reader", 1)
	options, err := clickhouse.ParseDSN(f.owner)
	must(t, err)
	f.admin = clickhouse.OpenDB(options)
	t.Cleanup(func() { f.admin.Close() })
	f.endless = "SELECT sum(number) FROM system.numbers"
	f.running = "SELECT count() FROM system.processes WHERE query LIKE '%%%s%%' AND query NOT LIKE '%%processes%%'"
	f.exec(t, "CREATE TABLE customers (id Int32, name String, city String, salary Int32) ENGINE = Memory",
		"CREATE TABLE orders (id Int32, customer_id Int32, total Int32) ENGINE = Memory", "CREATE TABLE numbers (n Int32) ENGINE = Memory")
	f.exec(t, "INSERT INTO numbers SELECT number + 1 FROM system.numbers LIMIT 509",
		`INSERT INTO customers SELECT id, name, city, salary FROM system.one ARRAY JOIN [1, 2, 3] AS id,
			['Ada', '김민준', 'O\'Neil'] AS name, ['New York', '서울특별시', 'York'] AS city, [91000, 82000, 73000] AS salary`,
		"INSERT INTO orders SELECT id, who, total FROM system.one ARRAY JOIN [1, 2, 3, 4] AS id, [1, 1, 2, 3] AS who, [120, 305, 77, 240] AS total")
	return f
}

func newTrino(t *testing.T) *fixture {
	f := newWarehouse(t, "trino", "INTEGER", "VARCHAR")
	f.admin, f.endless = f.Admin, crossJoin
	f.running = "SELECT count(*) FROM system.runtime.queries WHERE state = 'RUNNING' AND query LIKE '%%%s%%' AND source = 'switchboard' AND query LIKE '%%sum(%%'"
	return f
}

func newBigQuery(t *testing.T) *fixture  { return newWarehouse(t, "bigquery", "INT64", "STRING") }
func newSnowflake(t *testing.T) *fixture { return newWarehouse(t, "snowflake", "INTEGER", "VARCHAR") }

func newWarehouse(t *testing.T, engine, number, text string) *fixture {
	w := dbtest.NewWarehouse(t, engine)
	f := &fixture{engine: engine, name: w.Name, reader: w.Reader, owner: w.Owner, Warehouse: w, endless: dbtest.Endless}
	f.exec(t, fmt.Sprintf("CREATE TABLE customers (id %s, name %s, city %[2]s, salary %[1]s)", number, text),
		fmt.Sprintf("CREATE TABLE orders (id %s, customer_id %[1]s, total %[1]s)", number), "CREATE TABLE numbers (n "+number+")")
	return f.fill(t)
}

// emulated reports whether the server only imitates the engine. Both emulators run every session in UTC.
func (f *fixture) emulated() bool { return f.Warehouse != nil && f.Front != nil }

// keyless reports whether the fixture's tables have no keys or indexes.
func (f *fixture) keyless() bool { return f.engine == "clickhouse" || f.Warehouse != nil }

// folded returns a schema's text with Snowflake's names in lower case, as they were written.
func (f *fixture) folded(text string) string {
	if f.engine != "snowflake" {
		return text
	}
	return regexp.MustCompile(`\b[A-Z_]{2,}\b`).ReplaceAllStringFunc(text, func(word string) string {
		if word == "CREATE" || word == "TABLE" || word == "VIEW" {
			return word
		}
		return strings.ToLower(word)
	})
}

func connect(t testing.TB, driver, dsn string) *sql.DB {
	db, err := sql.Open(driver, dsn)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func (f *fixture) exec(t *testing.T, statements ...string) {
	t.Helper()
	if f.Warehouse != nil {
		f.Exec(t, statements...)
		return
	}
	for _, statement := range statements {
		if _, err := f.admin.ExecContext(context.Background(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// open opens cfg, by default as the reader and with no limit on scans.
func (f *fixture) open(t *testing.T, cfg database.Config) *database.DB {
	t.Helper()
	if cfg.URL == "" {
		cfg.URL = f.reader
	}
	cfg.MaxScanBytes, cfg.MaxScanBytesPerDay = cmp.Or(cfg.MaxScanBytes, -1), cmp.Or(cfg.MaxScanBytesPerDay, -1)
	cfg.Timeout = cmp.Or(cfg.Timeout, 5*time.Minute) // many tests share each server
	return open(t, cfg)
}

func open(t *testing.T, cfg database.Config) *database.DB {
	t.Helper()
	db, err := database.Open(cfg)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func asJSON(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func wantRows(t *testing.T, db *database.DB, query, want string) {
	t.Helper()
	result, err := db.Query(t.Context(), query)
	if got := asJSON(result.Rows); err != nil || got != want {
		t.Errorf("%.300s\n got %s, %v\nwant %s", query, got, err, want)
	}
}

func wantError(t *testing.T, db *database.DB, query, want string) {
	t.Helper()
	if result, err := db.Query(t.Context(), query); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\n got %.200s, %v\nwant an error with %q", query, asJSON(result.Rows), err, want)
	}
}

func schemaOf(t *testing.T, db *database.DB) *database.Schema {
	t.Helper()
	schema, err := db.Schema(t.Context())
	must(t, err)
	return schema
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}

// await polls for a state that gives no signal, such as a server's process list.
func await(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
