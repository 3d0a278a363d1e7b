package e2e_test

import (
	"os"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/botproc"
	"github.com/switchboard/switchboard/internal/testserver/dbtest"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

// warehouse adds one whose orders total 742, and each of whose queries scans so many gigabytes.
func (w *world) warehouse(engine string, gigabytes int64, keys string, a ...any) *dbtest.Warehouse {
	h := dbtest.NewWarehouse(w.T, engine)
	h.Exec(w.T, "CREATE TABLE orders (id INT, total INT)", "INSERT INTO orders VALUES (1, 120), (2, 305), (3, 77), (4, 240)")
	h.Estimate.Store(gigabytes * 1e9)
	h.Scans.Store(gigabytes * 1e9)
	w.configure("[[databases]]\nname = 'shop'\nurl = '"+h.Reader+"'\n"+keys, a...)
	return h
}

func TestTheDaysScansOutlastTheProcess(t *testing.T) {
	w := atTerminal(t)
	h := w.warehouse("snowflake", 4, "max_scan_bytes_per_day = '9 GB'")
	w.on("revenue", calling("sql", sumOrders))
	w.contains("the result", w.ok("ask", "--json", "Tell me about revenue"), `"rows":[[742]]`, `"scanned_bytes":4000000000`)
	w.contains("the answer", w.ok("ask", "Tell me about revenue"), "About 4.0 GB was scanned")
	w.contains("the third", w.ok("ask", "--json", "Tell me about revenue"), `"kind":"scan_limit"`, "1.0 GB of today's limit is left")
	w.contains("what the model was told", w.sent("revenue"), "Scans cost money", "it would scan 4.0 GB")
	if len(h.Ran()) != 2 {
		t.Errorf("the server ran %q", h.Ran())
	}
}

func TestAnApproverMayAllowALargeScan(t *testing.T) {
	for _, key := range []string{"scan_approvers", "approvers"} {
		t.Run(key, func(t *testing.T) {
			w, _ := onSlack(t)
			h := w.warehouse("bigquery", 60, key+" = [%q]", w.minjun)
			w.on("revenue", calling("sql", sumOrders))
			w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
				insists := len(r.Messages) > 0 && strings.Contains(r.Messages[len(r.Messages)-1].Text, "send this one again")
				return modelsim.Response{Calls: []model.ToolCall{sumOrders}}, insists
			})
			w.start()
			approved, rejected := w.Channel(), w.Channel()
			w.Say(approved, w.ada, "Tell me about revenue")
			w.Say(rejected, w.ada, "Tell me about revenue")
			prompt, other := w.sees(approved, "about 60 GB", "only 10 GB", sumQuery), w.sees(rejected, "Approval needed")
			w.crash()

			h.Estimate.Store(1e9) // a refusal holds even if the query has since become cheap
			w.Click(other, w.minjun, "Reject")
			w.contains("the answer", w.answer(rejected, "revenue").Text, "held back", "not approved")
			h.Estimate.Store(61e9)
			w.Click(prompt, w.minjun, "Approve")
			w.contains("the answer", w.answer(approved, "revenue").Text, "742", "60 GB was scanned")
			if len(h.Ran()) != 1 {
				t.Errorf("the server ran %q", h.Ran())
			}
		})
	}
}

func TestAnExportKeepsToTheScanLimit(t *testing.T) {
	w := atTerminal(t)
	h := w.warehouse("bigquery", 6, "max_rows = 2\nmax_scan_bytes_per_day = '10 GB'")
	w.on("orders", calling("sql", call("run_sql", "query", "SELECT id FROM orders")))
	w.contains("the answer", w.ok("ask", "Tell me about orders, and export them as CSV"), "held back", ".csv")
	if len(h.Ran()) != 1 {
		t.Errorf("the server ran %q", h.Ran())
	}
}

func TestTheDoctorPrintsAWarehousesGrants(t *testing.T) {
	w := atTerminal(t)
	for _, engine := range dbtest.Warehouses {
		h := dbtest.NewWarehouse(t, engine)
		h.Exec(t, "CREATE TABLE orders (id INT)")
		w.configure("[[databases]]\nname = '%s'\nurl = %q", engine, h.Owner)
	}
	out, errs, _ := w.cli("", "doctor")
	w.contains("the report", out+errs, `"allow": "read-only"`, "roles/bigquery.jobUser", "GRANT SELECT ON FUTURE TABLES")
}

func TestALargeCatalogIsAnsweredFromAtOnce(t *testing.T) {
	w := atTerminal(t)
	w.configure("[[databases]]\nname = 'shop'\nurl = %q", dbtest.NewLargeCatalog(t).URL)
	w.on("refunds", calling("sql", call("run_sql", "query", "SELECT count(*) FROM partner_refund_weekly_canada")))
	w.contains("the answer", w.ok("ask", "Tell me about refunds of partners, weekly, in Canada"), "742")
	w.contains("the prompt", w.sent("refunds"), "CREATE TABLE partner_refund_weekly_canada", "list_tables")
}

func TestAnUnusedDriverLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	cmd := botproc.Command(home, binary, "--help")
	cmd.Env = []string{"HOME=" + home}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if left, _ := os.ReadDir(home); len(left) > 0 {
		t.Errorf("the home folder now holds %v", left)
	}
}
