package memory

import (
	"database/sql"
	"errors"
	"strings"
	"testing"

	"github.com/mattn/go-sqlite3"
)

func TestSQLitePlansAStatementOnceAndUsesItsIndex(t *testing.T) {
	db, err := sql.Open("sqlite3", "file::memory:?_stmt_cache_size=4")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	conn, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	const query = `SELECT seq FROM steps WHERE run = $1 ORDER BY seq`
	var (
		s              = session{conn, true}
		plan           string
		ignored, looks int
	)
	_, err = s.exec(t.Context(), `CREATE TABLE steps (run BIGINT, seq BIGINT, PRIMARY KEY (run, seq))`)
	err = errors.Join(err, s.scan(t.Context(), `EXPLAIN QUERY PLAN `+query, args{7}, &ignored, &ignored, &ignored, &plan))
	if err != nil || !strings.Contains(plan, "(run=?)") {
		t.Fatalf("the plan is %q: %v", plan, err)
	}

	// SQLite consults the authorizer only while it plans.
	_ = conn.Raw(func(raw any) error {
		raw.(*sqlite3.SQLiteConn).RegisterAuthorizer(func(int, string, string, string) int { looks++; return sqlite3.SQLITE_OK })
		return nil
	})
	for run := range 3 {
		looks = 0
		if _, err := column[int](t.Context(), s, query, run+7); err != nil || (looks > 0) != (run == 0) {
			t.Errorf("use %d consulted the authorizer %d times: %v", run+1, looks, err)
		}
	}
}
