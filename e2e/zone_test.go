package e2e_test

import (
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/dbtest"
)

func TestADayIsCountedInTheReportingZone(t *testing.T) {
	url := dbtest.EmptyPostgres(t)
	dbtest.Exec(t, url, "CREATE TABLE orders (at timestamptz); INSERT INTO orders VALUES ('2026-03-01 08:00+09'), ('2026-03-01 15:00+09')")
	w := atTerminal(t)
	w.configure("[bot]\ntime_zone = 'Asia/Seoul'")
	w.configure("[[databases]]\nname = 'shop'\nurl = %q\nallow_privileged = true", url)
	w.configure("[[databases]]\nname = 'abroad'\nurl = %q\nallow_privileged = true\ntime_zone = 'Europe/Paris'", url)
	const count = "SELECT count(*) FROM orders WHERE at::date = '2026-03-01' AND extract(hour FROM at) > 0"
	w.on("here", calling("sql", query("shop", count)))
	w.on("there", calling("sql", query("abroad", count)))

	w.contains("the result", w.ok("ask", "--json", "Tell me about here"), `"rows":[[2]]`)
	w.contains("the request", w.sent("here"), "already in Asia/Seoul", "at::date")
	w.contains("the result", w.ok("ask", "--json", "Tell me about there"), `"rows":[[1]]`)
	w.contains("the answer", w.ok("ask", "Tell me about there"), "times are in Europe/Paris")
}
