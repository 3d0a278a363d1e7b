package e2e_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

var whichShop = call("ask_user", "question", "Which shop?", "choices", []string{"North", "South"})

func TestAskingBack(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("")
		w.on("revenue", calling("sql", sumOrders, whichShop))
		w.start()
		clicked, typed, dropped := w.Channel(), w.Channel(), w.Channel()
		prompts := map[*place]message{}
		for _, room := range []*place{clicked, typed, dropped} {
			w.Say(room, w.ada, "Tell me about revenue")
			prompts[room] = w.sees(room, "Which shop?")
		}
		w.settle(3)
		w.crash()

		w.Click(prompts[clicked], w.minjun, "North")
		w.sees(clicked, "Only the person who asked")
		w.Click(prompts[clicked], w.ada, "South")
		w.contains("the answer", w.answer(clicked, "revenue").Text, "answered: South", sumQuery)
		if m := w.sees(clicked, "Which shop?"); len(m.Buttons) > 0 {
			w.Errorf("the question still has buttons: %+v", m)
		}

		w.Say(typed, w.minjun, "Tell me about lunch")
		w.answer(typed, "lunch")
		w.Say(typed, w.ada, "The eastern one")
		w.contains("the answer", w.answer(typed, "revenue").Text, "answered: The eastern one")

		w.ask(dropped, "weather")
		w.Click(prompts[dropped], w.ada, "North")
		w.sees(dropped, "no longer open")
		w.times(0, dropped, "Re revenue")
	})
}

func TestAPauseExpires(t *testing.T) {
	onBoth(t, func(w *world) {
		w.configure("[limits]\npause_timeout = '1s'")
		w.on("shops", calling("general", whichShop))
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about shops")
		w.sees(room, "Nobody answered in time")
		w.ask(room, "next")
		w.times(0, room, "Re shops")
	})
}

func TestApproval(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("approvers = [%q]", w.minjun)
		w.on("revenue", calling("sql", sumOrders))
		w.start()
		approved, rejected := w.Channel(), w.Channel()
		w.Say(approved, w.ada, "Tell me about revenue")
		w.Say(rejected, w.ada, "Tell me about revenue")
		prompt, other := w.sees(approved, "Approval needed", sumQuery), w.sees(rejected, "Approval needed")
		w.crash()

		w.Click(prompt, w.ada, "Approve")
		w.sees(approved, "Only those named")
		w.Click(other, w.minjun, "Reject")
		w.contains("the answer", w.answer(rejected, "revenue").Text, "rejected")
		w.lacks("what the model was sent", w.sent("revenue"), "742", "Harrow")

		w.Click(prompt, w.minjun, "Approve")
		w.Click(prompt, w.minjun, "Approve")
		w.sees(approved, "no longer open")
		w.contains("the answer", w.answer(approved, "revenue").Text, "742")
		w.times(1, approved, "Re revenue")
		w.sees(approved, "Approved by 민준")
		w.contains("the record", w.ok("approvals"), `"verdict":"Approved","by":"`+w.minjun, `"verdict":"Rejected"`, sumQuery)
	})
}

func TestAnApprovedActionIsNotRepeatedAfterAKill(t *testing.T) {
	w, _ := onSlack(t)
	w.shop("approvers = [%q]\ntimeout = '5m'", w.ada)
	w.on("forever", calling("sql", call("run_sql", "query", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n")))
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about forever")
	w.Click(w.sees(room, "Approval needed"), w.ada, "Approve")
	w.until("the query has begun", func() bool { return w.count(`SELECT count(*) FROM steps WHERE CAST(data AS TEXT) LIKE '%mark%'`) > 0 })
	w.crash()
	w.contains("the answer", w.answer(room, "forever").Text, "not repeated")
}

func (w *world) openMemory() *sql.DB {
	db, err := sql.Open("sqlite3", filepath.Join(w.dir, "memory.db"))
	w.must(err)
	return db
}

func (w *world) count(query string) (n int) {
	db := w.openMemory()
	defer db.Close()
	w.must(db.QueryRow(query).Scan(&n))
	return n
}

func TestReview(t *testing.T) {
	onBoth(t, func(w *world) {
		support, desk := w.Channel(), w.Channel()
		w.configure("[[channels]]\nid = %q\nreviewers = [%q]\nreview_channel = %q", support.Channel, w.minjun, desk.Channel)
		w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
			return modelsim.Response{Text: "Re refunds: a kinder text."}, strings.Contains(r.LastUser(), "feedback: Be kinder")
		})
		w.start()
		w.Say(support, w.ada, "Tell me about refunds")
		draft := w.sees(desk, "For review", "a fine thing")
		w.sees(support, "A reviewer will look")
		w.settle(1)
		w.crash()

		w.Click(draft, w.ada, "Send")
		w.sees(desk, "Only those named")
		w.Answer(draft, w.minjun, "Be kinder")
		second := w.sees(desk, "For review", "a kinder text")
		w.times(0, support, "Re refunds")
		w.Click(second, w.minjun, "Send")
		w.contains("the answer", w.answer(support, "refunds").Text, "a kinder text")

		w.Say(support, w.ada, "Tell me about loopholes")
		w.Click(w.sees(desk, "For review", "Re loopholes"), w.minjun, "Reject")
		w.sees(support, "did not approve")
		w.times(0, support, "a fine thing")
		w.lacks("the memory", w.ok("export"), "a fine thing")
	})
}

func TestAReviewersThumbVerifiesAnExample(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("reviewers = [%q]", w.minjun)
		for _, word := range []string{"revenue", "revenue2", "revenue3"} {
			w.on(word, calling("sql", call("run_sql", "query", "SELECT sum(total) AS from_"+word+" FROM orders")))
		}
		w.start()
		ask := func(word string) (*place, message) {
			room := w.Channel()
			w.Say(room, w.ada, "Tell me about "+word+" from all orders")
			return room, w.answer(room, word)
		}
		room, answer := ask("revenue")
		w.Click(answer, w.ada, "👍")
		w.sees(room, "Thanks")
		ask("revenue2")
		w.lacks("the request", w.sent("revenue2"), "from_revenue ")
		w.Click(answer, w.minjun, "👍")
		w.sees(room, "verified example")
		w.settle(4)
		ask("revenue3")
		w.contains("the requests", w.sent("revenue3"), "from_revenue ")
	})
}

func TestSchedules(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("")
		w.on("mondays", plot{text: "done.", calls: calling("", call("schedule", "action", "create", "question", "Tell me about revenue", "cron", "0 9 * * 1", "zone", "Asia/Seoul")).calls})
		w.on("revenue", calling("sql", sumOrders))
		w.start()
		room := w.Channel()
		whole := &place{Channel: room.Channel}
		w.contains("the confirmation", w.ask(room, "mondays").Text, "Schedule 1", "Next on Mon", "09:00", "Asia/Seoul")
		w.settle(1)
		comeDue := func(ago time.Duration) {
			w.kill()
			db := w.openMemory()
			defer db.Close()
			_, err := db.Exec(`UPDATE items SET due = ? WHERE kind = 'schedule'`, time.Now().Add(-ago).UnixMicro())
			w.must(err)
			w.start()
		}
		comeDue(time.Second)
		w.sees(whole, "Re revenue", "742", "schedule 1")
		w.settle(1)
		w.configure("[access]\nadmins = [%q]", w.minjun)
		w.crash()

		w.slash(room, w.minjun, "schedules")
		w.sees(whole, "Schedule 1", "unschedule")
		w.times(1, whole, "Re revenue")
		w.slash(room, w.User("Olu"), "unschedule 1")
		w.sees(whole, "Only its creator")
		w.slash(room, w.minjun, "unschedule 1")
		w.sees(whole, "is removed")
		w.slash(room, w.minjun, "schedules")
		w.sees(whole, "Nothing is scheduled")
	})
}

func TestAKillWhileAskingBackAsksOnce(t *testing.T) {
	onBoth(t, func(w *world) {
		w.on("shops", calling("general", whichShop))
		w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
			return modelsim.Response{Text: `{"new_question":false}`}, strings.Contains(string(r.Schema), "new_question")
		})
		w.start()
		room := w.Channel()
		w.killOnPosting("Which shop", func() { w.Say(room, w.ada, "Tell me about shops") })
		w.settle(1)
		w.times(0, room, "Re shops")
		w.Click(w.sees(room, "Which shop?"), w.ada, "North")
		w.contains("the answer", w.answer(room, "shops").Text, "answered: North")
		w.times(2, room, "")
	})
}

func TestAnApprovalIsNotAskedForWhereNoApproverLooks(t *testing.T) {
	w, _ := onSlack(t)
	w.shop("approvers = [%q]", w.minjun)
	w.on("revenue", calling("sql", sumOrders))
	w.start()
	dm := w.DM(w.ada)
	w.Say(dm, w.ada, "Tell me about revenue")
	w.sees(dm, "ask me in a channel")
}

func TestTheAskerCanStopAnApprovedRun(t *testing.T) {
	w, _ := onDiscord(t)
	w.shop("approvers = [%q]", w.minjun)
	w.on("revenue", plot{route: "sql", calls: calling("", sumOrders).calls, hold: make(chan struct{})})
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about revenue")
	w.Click(w.sees(room, "Approval needed"), w.minjun, "Approve")
	w.sees(room, "Re revenue")
	w.Say(room, w.ada, "stop")
	w.sees(room, "Stopped.")
}

func TestAScheduleEndsWhenItsCreatorHasLeft(t *testing.T) {
	onBoth(t, func(w *world) {
		w.on("mondays", plot{text: "done.", calls: calling("", call("schedule", "action", "create", "question", "Tell me about news", "cron", "0 9 * * 1")).calls})
		w.start()
		room := w.Channel()
		w.ask(room, "mondays")
		w.settle(1)
		db := w.openMemory()
		defer db.Close()
		_, err := db.Exec(`UPDATE items SET due = ?, value = replace(CAST(value AS TEXT), ?, '404') WHERE kind = 'schedule'`, time.Now().UnixMicro(), w.ada)
		w.must(err)
		w.sees(&place{Channel: room.Channel}, "has left")
	})
}
