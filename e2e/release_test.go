package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var record = flag.String("record", "", "write a new release's memory to this folder under testdata")

// Each folder under testdata holds a memory that a release made. They are never changed.
func TestWhatAReleaseStoredStillWorks(t *testing.T) {
	if *record != "" {
		recordRelease(releaseWorld(t), filepath.Join("testdata", *record))
		return
	}
	memories, _ := filepath.Glob("testdata/*/memory.db")
	if len(memories) == 0 {
		t.Fatal("there is no recorded memory")
	}
	for _, file := range memories {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			w := releaseWorld(t)
			copyInto(w, file)
			w.contains("the paused run", w.ok("ask", "--thread", "paused", "South"), "Re shops", "answered: South", sumQuery)
			w.ok("ask", "--thread", "long", "Tell me about before")
			w.contains("the summary and the turns", w.sent("before"), "In short, they talked.", "Re topic5")
			w.ok("ask", "sql: Tell me about revenue again")
			w.contains("the verified example", w.sent("revenue"), "known to be right", sumQuery)
			w.contains("the schedule", w.ok("ask", "--thread", "timed", "/schedules"), "Tell me about news", "0 9 29 2", "Asia/Seoul")
			w.contains("the upload", w.ok("ask", "--thread", "file", "Tell me about costs"), "Quarzlampe")
			w.contains("the export", w.ok("export", "terminal//long"), "Re topic0")
		})
	}
}

func releaseWorld(t *testing.T) *world {
	w := atTerminal(t)
	w.shop("reviewers = ['local']")
	w.configure("[limits]\npause_timeout = '36500d'")
	w.on("shops", calling("sql", sumOrders, whichShop))
	w.on("revenue", calling("sql", sumOrders))
	w.on("costs", calling("sql", call("run_sql", "database", "costs_file", "query", "SELECT item FROM costs")))
	return w
}

func recordRelease(w *world, dir string) {
	w.modelKeys = "context_tokens = 4096"
	w.ok("ask", "--thread", "paused", "Tell me about shops")
	for i := range 6 {
		w.on(fmt.Sprint("topic", i), plot{text: strings.Repeat("many plain words ", 70)})
		w.ok("ask", "--thread", "long", fmt.Sprint("Tell me about topic", i))
	}
	w.ok("ask", "--thread", "verified", "Tell me about revenue")
	w.contains("the vote", w.ok("ask", "--thread", "verified", "1"), "verified example")
	w.on("leap", calling("general", call("schedule", "action", "create", "question", "Tell me about news", "cron", "0 9 29 2 *", "zone", "Asia/Seoul")))
	w.ok("ask", "--thread", "timed", "Tell me about leap")
	w.write("costs.csv", "item,cost\nQuarzlampe,5\n")
	w.ok("ask", "--thread", "file", "--attach", "costs.csv", "Tell me about this")
	w.must(os.MkdirAll(dir, 0o755))
	path, err := filepath.Abs(filepath.Join(dir, "memory.db"))
	w.must(err)
	w.ok("backup", path)
}
