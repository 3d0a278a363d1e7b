package dbtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// EmptyPostgres makes a database that lasts as long as the test, and returns its URL.
func EmptyPostgres(t testing.TB) string {
	t.Helper()
	admin, name := URL(t, "POSTGRES"), "test_"+strings.ToLower(rand.Text())
	Exec(t, admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, admin, "DROP DATABASE "+name+" WITH (FORCE)") })
	u, err := url.Parse(admin)
	if err != nil {
		t.Fatal(err)
	}
	u.Path = name
	return u.String()
}

// EmptyPgBouncer is [EmptyPostgres], reached through PgBouncer in session mode.
func EmptyPgBouncer(t testing.TB) string {
	t.Helper()
	pooler, err := url.Parse(URL(t, "PGBOUNCER"))
	if err != nil {
		t.Fatal(err)
	}
	direct, err := url.Parse(EmptyPostgres(t))
	if err != nil {
		t.Fatal(err)
	}
	pooler.Path = direct.Path
	return pooler.String()
}

// Exec runs a statement on a PostgreSQL database.
func Exec(t testing.TB, database, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, database)
	if err == nil {
		_, err = conn.Exec(ctx, statement)
		_ = conn.Close(ctx)
	}
	if err != nil {
		t.Fatal(err)
	}
}
