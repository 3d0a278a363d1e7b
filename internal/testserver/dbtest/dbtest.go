// Package dbtest finds the database servers that scripts/test-servers.sh starts.
package dbtest

import (
	"os"
	"testing"
)

// URL returns the administrator's URL for "POSTGRES", "PGBOUNCER",
// "OLD_POSTGRES", "MYSQL", "MARIADB", "CLICKHOUSE" or "CHDB".
// The server is shared, so a test makes databases and accounts with names of
// its own. Without that server the test is skipped, or fails if
// SWITCHBOARD_TEST_REQUIRE_SERVERS is 1.
func URL(t testing.TB, server string) string {
	t.Helper()
	variable := "SWITCHBOARD_TEST_" + server
	url := os.Getenv(variable)
	if url == "" {
		stop := t.Skipf
		if os.Getenv("SWITCHBOARD_TEST_REQUIRE_SERVERS") == "1" {
			stop = t.Fatalf
		}
		stop("%s is not set; scripts/test-servers.sh starts the server and prints it", variable)
	}
	return url
}
