package e2e_test

import (
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/botproc"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

const companyDefinitions = `
[tables.orders]
time = "created_at"
always = "deleted_at IS NULL"
[tables.orders.columns.total]
unit = "USD"
scale = 0.01
[tables.refunds]
time = "created_at"
[tables.refunds.columns.amount]
unit = "USD"
scale = 0.01
[metrics.revenue]
synonyms = ["매출"]
table = "orders"
sql = "SUM(orders.total)"
filter = "orders.status IN (2, 3)"
[metrics.refunded]
synonyms = ["환불액"]
table = "refunds"
sql = "SUM(refunds.amount)"
[metrics.net_revenue]
formula = "revenue - refunded"
[dimensions.channel]
sql = "lower(orders.channel)"
`

// companyData has, on each of the last 70 days, $3,500 of paid orders, of which $1,000 by app, and $100 of refunds.
func (w *world) companyData() {
	w.alterCompany(`CREATE TABLE orders (id INTEGER PRIMARY KEY, status INTEGER, channel TEXT, total INTEGER, created_at TEXT, deleted_at TEXT);
		CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders(id), amount INTEGER, created_at TEXT);
		WITH RECURSIVE days(n) AS (SELECT -1 UNION ALL SELECT n + 1 FROM days WHERE n < 68),
			kinds(status, channel, total) AS (VALUES (2, 'web', 250000), (3, 'App', 100000), (9, 'web', 7700))
		INSERT INTO orders (status, channel, total, created_at)
			SELECT status, channel, total, date('now', -n || ' days') || ' 12:00:00' FROM days, kinds;
		INSERT INTO refunds (order_id, amount, created_at) SELECT id, 10000, created_at FROM orders WHERE status = 2`)
}

// company adds that database with its definitions, and a model that is small, so that code answers what it can.
func (w *world) company(keys string, a ...any) {
	w.companyData()
	w.write("company.toml", companyDefinitions)
	w.modelKeys = "tools = 'schema'"
	w.configure("[router]\nspeculate = false")
	w.configure("[[databases]]\nname = 'company'\nurl = 'company.sqlite'\ndefinitions = 'company.toml'\n"+keys, a...)
}

func (w *world) alterCompany(statements string) {
	w.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(w.dir, "company.sqlite"))
	w.must(err)
	defer db.Close()
	_, err = db.Exec(statements)
	w.must(err)
}

// makeDue has every schedule come due, at a time that none has had before.
func (w *world) makeDue() {
	w.Helper()
	ago := time.Duration(1+w.count(`SELECT count(*) FROM inbox`)) * time.Minute
	db := w.openMemory()
	defer db.Close()
	_, err := db.Exec(`UPDATE items SET due = ? WHERE kind = 'schedule'`, time.Now().Add(-ago).Truncate(time.Hour).Add(-ago).UnixMicro())
	w.must(err)
}

func (w *world) idle() {
	w.Helper()
	w.until("the inbox is empty", func() bool { return w.count(`SELECT count(*) FROM inbox WHERE outcome = ''`) == 0 })
}

// runSchedules has every schedule run, and waits until that is over.
func (w *world) runSchedules() {
	w.Helper()
	const runs = `SELECT count(*) FROM inbox WHERE message LIKE 'schedule/%'`
	w.idle()
	before := w.count(runs)
	w.makeDue()
	w.until("the schedules are due", func() bool { return w.count(runs) > before })
	w.idle()
}

func (w *world) noModelCalls() {
	w.Helper()
	if requests := w.server.Requests(); len(requests) > 0 {
		w.Errorf("the model was called %d times, first with %s", len(requests), requests[0].Body)
	}
}

const (
	tellMe  = "Tell me when daily revenue falls below $3,000"
	dropApp = `UPDATE orders SET status = 9 WHERE channel = 'App'`
	keepApp = `UPDATE orders SET status = 3 WHERE channel = 'App'`
)

func TestAnAlertPostsWhenItsConditionChanges(t *testing.T) {
	onBoth(t, func(w *world) {
		w.company("")
		w.start()
		room := w.Channel()
		whole := &place{Channel: room.Channel}
		w.Say(room, w.ada, tellMe)
		prompt := w.sees(room, "Shall I set this alert", "3,000 USD", "3,500 USD", "not met", "SUM(orders.total)", "dates move")
		w.idle()
		w.crash()
		w.Click(prompt, w.minjun, "Set the alert")
		w.sees(room, "Only the person who asked")
		w.Click(prompt, w.ada, "Set the alert")
		w.sees(room, "an alert:", "09:00")

		w.runSchedules()
		w.times(0, whole, "Alert ")
		w.alterCompany(dropApp)
		w.killOnPosting("It is now", w.makeDue)
		w.sees(whole, "🔔", "2,500 USD", "Covers", "yesterday")
		w.runSchedules()
		w.times(1, whole, "🔔")

		w.slash(whole, w.ada, "reset")
		w.alterCompany(keepApp)
		w.runSchedules()
		w.sees(whole, "has cleared", "3,500 USD")

		w.alterCompany(`UPDATE orders SET deleted_at = 'now'`)
		w.runSchedules()
		w.sees(whole, "cannot be tested", "NULL")

		w.alterCompany(`UPDATE orders SET deleted_at = NULL; ALTER TABLE orders RENAME COLUMN total TO cents`)
		w.runSchedules()
		w.runSchedules()
		w.sees(whole, "Ada, alert", "its query fails", "total")
		w.times(1, whole, "its query fails")
		w.alterCompany(`ALTER TABLE orders RENAME COLUMN cents TO total`)
		w.runSchedules()
		w.sees(whole, "can be tested again")

		id := w.count(`SELECT CAST(id AS INTEGER) FROM items WHERE kind = 'schedule'`)
		w.slash(whole, w.ada, fmt.Sprint("unschedule ", id))
		w.sees(whole, "is removed")
		if n := w.count(`SELECT count(*) FROM items WHERE kind IN ('schedule', 'alert')`); n > 0 {
			w.Errorf("%d items are left", n)
		}
		w.noModelCalls()
	})
}

func TestAPinnedReportKeepsItsSQL(t *testing.T) {
	onBoth(t, func(w *world) {
		w.company("")
		w.start()
		room := w.Channel()
		whole := &place{Channel: room.Channel}
		w.Say(room, w.ada, "Send this every Monday")
		w.sees(room, "no result to go by")
		w.Say(room, w.ada, "Revenue by day last week")
		w.sees(room, "sql expert")
		w.Say(room, w.ada, "Send this every Monday")
		w.Click(w.sees(room, "Shall I pin", "“last week” is now", "Next on Mon", "SUM(orders.total)"), w.ada, "Pin it")
		w.sees(room, "a pinned report:")
		w.idle()

		w.write("company.toml", strings.Replace(companyDefinitions, "(2, 3)", "(2, 3, 9)", 1))
		w.crash()
		w.alterCompany(dropApp)
		w.runSchedules()
		w.sees(whole, "Revenue by day last week", "Covers", "2500", "IN (2, 3)")
		w.file(whole, "chart.png")
		w.noModelCalls()
	})
}

func TestAPinnedReportKeepsItsForm(t *testing.T) {
	w, _ := onSlack(t)
	w.company("max_rows = 5")
	w.start()
	charted, exported := w.Channel(), w.Channel()
	w.Say(charted, w.ada, "Revenue by channel last week")
	w.sees(charted, "sql expert")
	w.Say(charted, w.ada, "as a chart")
	w.sees(charted, "for an earlier answer")
	w.Say(charted, w.ada, "Send this every Monday")
	w.sees(charted, "will have a chart")
	w.Say(charted, w.ada, "yes please")
	w.sees(charted, "a pinned report:")

	w.Say(exported, w.ada, "Revenue by day last week")
	w.sees(exported, "sql expert")
	w.Say(exported, w.ada, "Send this as CSV every Monday")
	w.Click(w.sees(exported, "as a .csv file"), w.ada, "Pin it")
	w.sees(exported, "a pinned report:")

	w.runSchedules()
	w.file(&place{Channel: charted.Channel}, "chart.png")
	w.sees(&place{Channel: exported.Channel}, "Covers", "7 rows", ".csv")
}

func TestANewQuestionIsNoConfirmation(t *testing.T) {
	w := atTerminal(t)
	w.company("")
	w.ok("ask", "--thread", "a", tellMe)
	w.contains("the answer", w.ok("ask", "--thread", "a", "Revenue last week"), "24,500")
	if n := w.count(`SELECT count(*) FROM items WHERE kind IN ('schedule', 'pause')`); n > 0 {
		w.Errorf("%d schedules and pauses are left", n)
	}
}

func TestAlertsAndPinsInKorean(t *testing.T) {
	onBoth(t, func(w *world) {
		w.company("")
		w.start()
		room := w.Channel()
		w.Say(room, w.minjun, "일 매출이 4천 달러 아래로 떨어지면 알려 줘")
		w.Click(w.sees(room, "이 알림을 설정할까요", "4,000 USD", "3,500", "이미 조건이"), w.minjun, "알림 설정")
		w.sees(room, "(알림)")
		w.Say(room, w.minjun, "지난주 매출")
		w.sees(room, "24,500")
		w.Say(room, w.minjun, "이걸 매주 월요일에 보내 줘")
		w.Click(w.sees(room, "고정해서", "“지난주”"), w.minjun, "고정하기")
		w.sees(room, "(고정 보고서)")
		w.idle()
		w.crash()
		w.runSchedules()
		whole := &place{Channel: room.Channel}
		w.sees(whole, "🔔", "현재 값", "어제")
		w.sees(whole, "지난주 매출", "기간:", "24500")
		w.noModelCalls()
	})
}

func TestAnAlertThatTheModelReadsAndWrites(t *testing.T) {
	w, _ := onDiscord(t)
	w.company("")
	w.modelKeys = ""
	w.alterCompany(`UPDATE orders SET deleted_at = created_at WHERE status = 9`)
	day := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly)
	w.on("takings", calling("sql", call("run_sql", "query",
		"SELECT lower(channel) AS channel, sum(total) AS takings FROM orders WHERE date(created_at) = '"+day+"' GROUP BY 1")))
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		const read = `{"kind":"alert","figure":"Tell me about takings yesterday","is":"below","level":900,"cron":"","zone":""}`
		return modelsim.Response{Text: read}, strings.Contains(string(r.Schema), "cron")
	})
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Sag mir Bescheid, wenn ein Kanal am Tag unter 900 Dollar einnimmt")
	w.lacks("the question back", w.sees(room, "Shall I set this alert", "< 900 USD", "not met", "deleted").Text, "(?)")
	w.Say(room, w.ada, "make it $1.2k")
	w.sees(room, "< 1,200 USD", "already met", "1,000 USD")
	w.Say(room, w.ada, "every weekday at 7am")
	w.sees(room, "1,200 USD", "07:00")
	w.Say(room, w.ada, "yes")
	w.sees(room, "an alert:", "07:00")
	calls := len(w.server.Requests())
	w.runSchedules()
	w.contains("the alert", w.sees(room, "🔔").Text, "app **1,000 USD**", "When this was set up", "deleted")
	if n := len(w.server.Requests()); n != calls {
		w.Errorf("the check made %d calls to the model", n-calls)
	}
}

func TestAnApproverAllowsAnAlertOnce(t *testing.T) {
	w, _ := onSlack(t)
	w.company("approvers = [%q]", w.minjun)
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me when daily revenue falls below $4,000")
	w.Click(w.sees(room, "Approval needed"), w.minjun, "Approve")
	standing := w.sees(room, "Approval needed", "allows every one of those runs")
	w.Click(standing, w.ada, "Approve")
	w.sees(room, "Only those named")
	w.Click(standing, w.minjun, "Approve")
	w.sees(room, "an alert:")
	w.runSchedules()
	w.sees(&place{Channel: room.Channel}, "🔔", "3,500")
}

func TestAnAlertObeysRulesThatCameLater(t *testing.T) {
	for rule, why := range map[string]string{
		"approvers = ['U0THER']":  "needs approval",
		"users = ['U0THER']":      "can no longer be used",
		"hide = ['orders.total']": "its query fails",
	} {
		t.Run(rule, func(t *testing.T) {
			w, _ := onSlack(t)
			w.company("")
			w.start()
			room := w.Channel()
			w.Say(room, w.ada, tellMe)
			w.Click(w.sees(room, "Shall I set"), w.ada, "Set the alert")
			w.sees(room, "an alert:")
			w.idle()
			w.alterCompany(dropApp)
			w.configure("%s", rule)
			w.crash()
			w.runSchedules()
			whole := &place{Channel: room.Channel}
			w.sees(whole, "is not being tested", why)
			w.times(0, whole, "2,500")
			w.sees(w.DM(w.ada), "could not run")
		})
	}
}

func TestWhatCannotBePinned(t *testing.T) {
	w, _ := onDiscord(t)
	w.shop("")
	w.on("sheets", calling("sql", query("stock_file", "SELECT sum(n) AS n FROM stock")))
	w.on("orders", calling("sql", sumOrders))
	w.start()
	room := w.Channel()
	w.ask(room, "sheets", testserver.File{Name: "stock.csv", Data: []byte("item,n\ntea,4\ncups,5\n")})
	w.Say(room, w.ada, "Send this every Monday")
	w.sees(room, "comes from an upload")

	room = w.Channel()
	w.ask(room, "orders")
	w.Say(room, w.ada, "Send this every Monday")
	w.Click(w.sees(room, "Shall I pin", "no period that moves"), w.ada, "Cancel")
	w.sees(room, "Nothing was set.")
	w.slash(room, w.ada, "reset")
	w.Say(room, w.ada, "Send this every Monday")
	w.sees(room, "no result to go by")
	if n := w.count(`SELECT count(*) FROM items WHERE kind = 'schedule'`); n > 0 {
		w.Errorf("%d schedules were made", n)
	}
}

func TestTheRulesForSchedules(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("")
		w.configure("[limits]\nschedule_interval = '1h'\nschedules_per_user = 2\n[access.schedules]\nusers = [%q]", w.ada)
		create := func(cron string) []model.ToolCall {
			return []model.ToolCall{call("schedule", "action", "create", "question", "Tell me about news", "cron", cron)}
		}
		w.on("minutes", plot{text: "done.", calls: create("* * * * *")})
		w.on("days", plot{text: "done.", calls: append(create("0 8 * * *"), create("0 9 * * *")...)})
		w.on("orders", calling("sql", sumOrders))
		w.start()
		room, other := w.Channel(), w.Channel()
		w.contains("the answer", w.ask(room, "minutes").Text, "at least 1 hour apart")
		w.ask(other, "orders")
		w.Say(other, w.ada, "Send this every 5 minutes")
		w.sees(other, "at least 1 hour apart")
		w.Say(other, w.minjun, "Tell me about days")
		w.lacks("the answer", w.answer(other, "days").Text, "Next on")
		w.contains("the answer", w.ask(room, "days").Text, "08:00", "09:00")
		w.Say(other, w.ada, "Alert me when orders fall below 3")
		w.sees(other, "limit for schedules and alerts is 2")
		w.idle()

		w.configure("[access]\ndeny_users = [%q]", w.ada)
		w.crash()
		w.runSchedules()
		whole := &place{Channel: room.Channel}
		w.times(1, whole, "may no longer run schedules")
		w.times(0, whole, "Re news")
		if n := w.count(`SELECT count(*) FROM items WHERE kind = 'schedule'`); n > 0 {
			w.Errorf("%d schedules are left", n)
		}
	})
}

func TestAlertsAndPinsAtTheTerminal(t *testing.T) {
	w := atTerminal(t)
	w.company("")
	w.setAlertAndPin()
	w.makeDue()
	w.seeAlertAndPin()
}

func (w *world) setAlertAndPin() {
	say := func(text string) string { return w.ok("ask", "--thread", "chat", text) }
	w.contains("the question back", say(tellMe), "3,500 USD", "Set the alert")
	w.contains("the answer", say("1"), "an alert:")
	say("Revenue last week")
	w.contains("the question back", say("Send this every Monday"), "Pin it")
	w.contains("the answer", say("1"), "a pinned report:")
}

// seeAlertAndPin lowers the revenue, and waits in `bot chat` for what setAlertAndPin set, which must be due.
func (w *world) seeAlertAndPin() {
	w.alterCompany(dropApp)
	w.writeConfig()
	screen, err := os.Create(filepath.Join(w.dir, "screen"))
	w.must(err)
	defer screen.Close()
	chat := botproc.Command(w.dir, binary, "chat")
	var keys io.Closer
	keys, err = chat.StdinPipe()
	w.must(err)
	chat.Stdout = screen
	w.must(chat.Start())
	defer func() { w.must(keys.Close()); w.must(chat.Wait()) }()
	w.until("both are posted", func() bool {
		shown, _ := os.ReadFile(screen.Name())
		return strings.Contains(string(shown), "2,500 USD") && strings.Contains(string(shown), "17500")
	})
	w.noModelCalls()
}
