package database_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
)

func TestPrivilegedAccountsAreRefused(t *testing.T) {
	eachServer(t, func(t *testing.T, f *fixture) {
		_, err := f.open(t, database.Config{URL: f.owner}).Query(t.Context(), "SELECT 1")
		if !errors.Is(err, database.ErrPrivileged) {
			t.Fatalf("error = %v, want ErrPrivileged", err)
		}
		grant := cmp.Or(map[string]string{"bigquery": "GRANT `roles/bigquery.dataViewer`"}[f.engine], "GRANT SELECT ON")
		wantText(t, strings.ToLower(err.Error()), strings.ToLower(grant), f.name, "allow_privileged")
		if f.keyless() {
			return
		}
		f.exec(t, "GRANT UPDATE (total) ON orders TO "+f.name)
		if err := f.open(t, database.Config{}).Check(t.Context()); !errors.Is(err, database.ErrPrivileged) {
			t.Errorf("with UPDATE on one column: error = %v, want ErrPrivileged", err)
		}
	})
}

func TestWrongPasswordIsNotRepeated(t *testing.T) {
	eachServer(t, func(t *testing.T, f *fixture) {
		u, err := url.Parse(f.reader)
		must(t, err)
		if f.engine == "trino" || f.engine == "bigquery" {
			t.Skip("that server takes no password")
		}
		u.User = url.UserPassword(u.User.Username(), "hunter2")
		err = f.open(t, database.Config{URL: u.String()}).Check(t.Context())
		if !errors.Is(err, database.ErrUnavailable) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("error = %v, want ErrUnavailable without the password", err)
		}
	})
}

// A relay stands between the client and a server, and can cut them off.
type relay struct {
	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func (r *relay) set(down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
	r.down, r.conns = down, nil
}

func (r *relay) serve(listener net.Listener, server string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		r.mu.Lock()
		if r.down {
			client.Close()
		} else if upstream, err := net.Dial("tcp", server); err == nil {
			r.conns = append(r.conns, client, upstream)
			for _, pair := range [][2]net.Conn{{client, upstream}, {upstream, client}} {
				go func() {
					_, _ = io.Copy(pair[0], pair[1])
					pair[0].Close()
				}()
			}
		}
		r.mu.Unlock()
	}
}

func TestRecoversFromAnOutage(t *testing.T) {
	eachServer(t, func(t *testing.T, f *fixture) {
		u, err := url.Parse(f.reader)
		must(t, err)
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		r := &relay{}
		go r.serve(listener, u.Host)
		set := r.set
		if f.emulated() {
			set = f.Down.Store
		} else {
			u.Host = listener.Addr().String()
		}
		db := f.open(t, database.Config{URL: u.String()})
		for range 2 {
			set(true)
			if _, err := db.Query(t.Context(), "SELECT 1"); !errors.Is(err, database.ErrUnavailable) {
				t.Errorf("while down: error = %v, want ErrUnavailable", err)
			}
			set(false)
			wantRows(t, db, "SELECT 1", "[[1]]")
		}
	})
}

func TestPostgresSchemasAndGrants(t *testing.T) {
	t.Parallel()
	f := newPostgres(t)
	f.exec(t, "CREATE SCHEMA sales", "GRANT USAGE ON SCHEMA sales TO "+f.name, "CREATE TYPE stage AS ENUM ('won', 'lost')",
		`CREATE TABLE sales."Deals" (id int, "user" int REFERENCES customers, stage stage, margin int, PRIMARY KEY (id, "user"))`,
		"REVOKE SELECT ON customers FROM "+f.name, "GRANT SELECT (id) ON customers TO "+f.name)
	db := f.open(t, database.Config{Hide: []string{"sales.deals.margin", "public.numbers"}})
	want := `CREATE TABLE customers (
  id integer PRIMARY KEY
);
CREATE TABLE sales."Deals" (
  id integer,
  "user" integer REFERENCES customers(id),
  stage enum('won','lost'),
  PRIMARY KEY (id, "user")
);
`
	if got := schemaOf(t, db).Describe("public.customers", "sales.deals"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	wantError(t, db, `SELECT margin FROM sales."Deals"`, "does not exist")
	wantError(t, db, "TABLE numbers", "not available")
	wantError(t, db, "SELECT totl FROM orders", `Perhaps you meant to reference the column "orders.total"`)
}

func TestSessionsKeepNothing(t *testing.T) {
	t.Parallel()
	t.Run("postgres", func(t *testing.T) {
		db := newPostgres(t).open(t, database.Config{})
		wantRows(t, db, "SELECT pg_try_advisory_lock(1)", "[[true]]")
		wantRows(t, db, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()", "[[0]]")
	})
	t.Run("mysql", func(t *testing.T) {
		db := newMySQL(t).open(t, database.Config{})
		wantRows(t, db, "SELECT @kept := 1", "[[1]]")
		wantRows(t, db, "SELECT @kept", "[[null]]")
	})
}

func TestOpenValidates(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"":                                                    "empty",
		"oracle://u:hunter2@host/db":                          "postgres://",
		"host=db password=hunter2":                            "connection string",
		"u:hunter2@tcp(host:3306)/db":                         "connection string",
		"mysql://u:hunter2@host":                              "database",
		"mysql://u:hunter2%zz@host/db":                        "percent-encoded",
		"postgres://u:12/hunter2@h/db":                        "percent-encoded",
		"postgres://u:12?hunter2@h/db":                        "percent-encoded",
		"postgres://u:hunter2#1@h/db":                         "percent-encoded",
		"clickhouse://u:hunter2@/db":                          "host",
		"mysql://u:hunter2@h/db?multiStatements=true":         "unknown option",
		"postgres://u@h/db?password=hunter2&sslmode=sideways": "sslmode",
	} {
		_, err := database.Open(database.Config{URL: address})
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "url: ") || !strings.Contains(text, want) || strings.Contains(text, "hunter2") {
			t.Errorf("Open(%q) = %v, want an error with %q and no password", address, err, want)
		}
	}
	for address, want := range map[string]string{
		"postgresql://db.invalid/a": "PostgreSQL", "mariadb://db.invalid/a": "MySQL", "clickhouse://db.invalid": "ClickHouse", "none.db": "SQLite",
	} {
		if got := open(t, database.Config{URL: address}).Dialect(); got != want {
			t.Errorf("dialect of %s = %s, want %s", address, got, want)
		}
	}
}
