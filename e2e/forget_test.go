package e2e_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

// exported returns a person's export, and checks that it has each of these kinds of line.
func (w *world) exported(user string, kinds ...string) string {
	w.Helper()
	out, found := w.ok("export", "--user", user), map[string]bool{}
	for line := range strings.Lines(out) {
		var head struct{ Kind string }
		w.must(json.Unmarshal([]byte(line), &head))
		found[head.Kind] = true
	}
	for _, kind := range kinds {
		if !found[kind] {
			w.Errorf("the export of %s has no %s, only %v", user, kind, found)
		}
	}
	return out
}

func TestOnePersonsDataIsExportedAndErased(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("reviewers = [%q]", w.minjun)
		w.configure("[[databases]]\nname = 'vault'\nurl = 'shop.sqlite'\napprovers = [%q]", w.minjun)
		w.configure("[bot]\nfollow_threads = true")
		w.on("quokkasum", calling("sql", query("shop", "SELECT sum(total) AS quokkasum FROM orders")))
		w.on("quokkavault", calling("sql", query("vault", "SELECT count(*) AS quokkavault FROM orders")))
		w.on("quokkaopen", calling("sql", query("vault", "SELECT 1 AS quokkaopen")))
		w.on("quokkaplan", calling("general", call("schedule", "action", "create", "question", "quokka news", "cron", "0 9 * * 1")))
		w.on("wombat", calling("sql", query("shop", "SELECT max(total) AS wombat FROM orders")))
		w.start()

		room, approved, open := w.Thread(w.Channel()), w.Channel(), w.Channel()
		w.Click(w.ask(room, "quokkasum"), w.minjun, "👍")
		w.sees(room, "verified example")
		w.Say(room, w.minjun, "Tell me about wombat")
		theirs := w.answer(room, "wombat")
		w.Click(theirs, w.minjun, "👍") // this example begins with the question before it
		w.Click(theirs, w.ada, "👎")
		w.sees(room, "What was wrong?")
		w.settle(5)
		w.Say(room, w.ada, "feedback quokka words")
		w.sees(room, "Noted")
		w.ask(w.Thread(w.Channel()), "quokkafile", testserver.File{Name: "quokka.txt", Data: []byte("quokka notes")})
		w.ask(w.Channel(), "quokkaplan")
		w.Say(approved, w.ada, "Tell me about quokkavault")
		w.Click(w.sees(approved, "Approval needed"), w.minjun, "Approve")
		w.answer(approved, "quokkavault")
		w.Say(open, w.ada, "Tell me about quokkaopen")
		waiting := w.sees(open, "Approval needed")
		w.Say(room, w.minjun, "memory") // its reply lists her question
		w.settle(12)
		db := w.openMemory()
		_, err := db.Exec(`INSERT INTO items (kind, id, channel, thread, created, due, lasting, value)
			SELECT column1, '99', '', '', 0, 0, 1, json_object('asker', ?, 'statement', 'quokka') FROM (VALUES ('alert'), ('definition'))`, w.ada)
		w.must(errors.Join(err, db.Close()))

		out := w.exported(w.ada, "message", "turn", "result", "upload", "schedule", "pause", "decision", "example", "vote", "feedback",
			"follow", "alert", "definition")
		w.contains("the export", out, "quokka words", "[[742]]", base64.StdEncoding.EncodeToString([]byte("quokka notes")))
		w.lacks("the export", out, "Re wombat")
		w.contains("a dry run", w.ok("forget", "--dry-run", w.ada), "Would erase", "upload 1")
		w.contains("the memory", w.memoryFiles(), "quokka", w.ada)

		w.contains("the account", w.ok("forget", w.Name()+"/"+w.ada), "Erased", "schedule 1", "for everyone", "Not searched")
		w.lacks("the memory", w.memoryFiles(), "quokka", w.ada, "Ada")
		w.contains("a second time", w.ok("forget", w.ada), "Nothing is stored")
		w.contains("the other's data", w.exported(w.minjun, "turn", "result", "vote"), "Re wombat")
		w.Click(waiting, w.minjun, "Approve")
		w.sees(open, "no longer open")
		w.ask(room, "afterwards")
		w.contains("the next request", w.sent("afterwards"), "Re wombat")
		w.lacks("the next request", w.sent("afterwards"), "Re quokkasum", "AS quokkasum") // her own posts are still in the thread
	})
}

func TestAForgottenApproverLeavesTheRecordUnsigned(t *testing.T) {
	w, _ := onSlack(t)
	w.shop("approvers = [%q]", w.minjun)
	w.on("revenue", calling("sql", sumOrders))
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about revenue")
	w.Click(w.sees(room, "Approval needed"), w.minjun, "Approve")
	w.settle(2)
	w.exported(w.minjun, "decision")
	w.ok("forget", w.minjun)
	w.contains("the approvals", w.ok("approvals"), `"by":""`, w.ada, sumQuery)
	w.lacks("the memory", w.memoryFiles(), w.minjun)
}

func TestASummaryGoesWithThePersonItDrewOn(t *testing.T) {
	w, _ := onSlack(t)
	w.configure("[limits]\nquestions_per_user_per_minute = 0")
	w.modelKeys = "context_tokens = 4096"
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		folds := r.Tools == nil && r.Routes == nil && r.Schema == nil
		return modelsim.Response{Text: "They spoke of a quokka."}, folds && strings.Contains(r.Body, "quokka")
	})
	w.start()
	room := w.Channel()
	w.ask(room, "quokka")
	for i := range 6 {
		word := fmt.Sprint("topic", i)
		w.on(word, plot{text: strings.Repeat("many plain words ", 70)})
		w.Say(room, w.minjun, "Tell me about "+word)
		w.answer(room, word)
	}
	w.until("there is a summary", func() bool { return w.count(`SELECT count(*) FROM turns WHERE summary IS NOT NULL`) > 0 })
	w.contains("the export", w.exported(w.ada, "summary"), "They spoke of a quokka.")
	w.ok("forget", w.ada)
	w.lacks("the memory", w.memoryFiles(), "quokka")
	w.contains("the others' turns", w.ok("export"), "Re topic0", "Re topic5")
	w.Say(room, w.minjun, "Tell me about afterwards")
	w.answer(room, "afterwards")
	w.contains("the next request", w.sent("afterwards"), "Re topic5")
	w.lacks("the next request", w.sent("afterwards"), "quokka")
}

func TestAnAnswerUnderWayIsNotKeptOnceItsAskerIsForgotten(t *testing.T) {
	w, _ := onDiscord(t)
	hold := make(chan struct{})
	w.on("quokka", plot{hold: hold})
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about quokka")
	w.until("the model is asked", func() bool { return len(w.requests("quokka")) > 0 })
	w.ok("forget", w.ada)
	close(hold)
	w.Say(room, w.minjun, "Tell me about wombat")
	w.answer(room, "wombat")
	w.stop()
	w.lacks("the memory", w.memoryFiles(), "quokka", w.ada)
}

func TestAPersonIsFoundInWhatTheFirstReleaseStored(t *testing.T) {
	onEachMemory(t, "testdata/release1/memory.db", releaseWorld, func(w *world) {
		out := w.exported("local", "message", "turn", "summary", "upload", "schedule", "pause", "example", "candidate", "vote")
		w.contains("the export", out, "Re topic0", "In short, they talked.")
		w.contains("an old trace", w.ok("trace", "2"), "Answer:", "Re topic0")
		w.lacks("the account", w.ok("forget", "terminal/local"), "Left out")
		if left := w.ok("export") + w.ok("export", "--user", "local"); left != "" {
			w.Errorf("this is left: %s", left)
		}
		if w.memory == "memory.db" {
			w.lacks("the memory", w.memoryFiles(), "Tell me about", "Quarzlampe", "they talked", sumQuery)
			if version := w.count(`SELECT max(version_id) FROM goose_db_version`); version < 2 {
				w.Errorf("the format is version %d", version)
			}
		}
	})
}

func TestOldTurnsWithNoAskerAreOwnedUpToAndTakenByName(t *testing.T) {
	w := releaseWorld(t)
	w.adopt("testdata/release1/memory.db")
	db := w.openMemory()
	defer db.Close()
	var speaker string
	w.must(db.QueryRow(`SELECT CAST(data AS TEXT) ->> 'speaker' FROM turns`).Scan(&speaker))
	_, err := db.Exec(`DELETE FROM inbox WHERE channel = 'terminal//long'`) // as after 35 days
	w.must(err)
	w.contains("the doubt", w.ok("forget", "--dry-run", "local"), "Left out", "turn 6", fmt.Sprintf("--name %q", speaker))
	w.contains("the account", w.ok("forget", "local", "--name", speaker), "summary")
	w.lacks("the memory", w.memoryFiles(), "Re topic", "they talked")
}
