package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver"
)

func (w *world) memoryFiles() (all string) {
	files, err := filepath.Glob(filepath.Join(w.dir, "memory.db*"))
	w.must(err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		w.must(err)
		all += string(data)
	}
	return all
}

func TestMemoryStaysInItsConversationAndSurvivesARestart(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("")
		w.on("revenue", calling("sql", sumOrders))
		w.start()
		room := w.Channel()
		side := w.Thread(room)
		w.ask(room, "revenue")
		w.stop()
		w.start()
		w.Say(room, w.minjun, "Tell me about more")
		w.answer(room, "more")
		w.contains("the follow-up's requests", w.sent("more"), "Ada: Tell me about revenue", "Re revenue", sumQuery, "민준: Tell me", "Earlier question (sql)")
		w.ask(side, "aside")
		w.lacks("another thread's requests", w.sent("aside"), "about revenue")
		w.Say(room, w.ada, "memory")
		w.sees(room, "2 turns", "Tell me about revenue")
	})
}

func TestResetErasesFromTheFileAndStopsARunInFlight(t *testing.T) {
	onBoth(t, func(w *world) {
		hold := make(chan struct{})
		w.on("Slowquill", plot{hold: hold})
		w.start()
		room, other := w.Channel(), w.Channel()
		w.ask(room, "Zanzibarite", testserver.File{Name: "notes.txt", Data: []byte("Xylophage")})
		w.ask(other, "Keepsake")
		finished := 3
		if w.Name() == "slack" { // where one /reset reaches other conversations
			side := w.Thread(room)
			w.Say(side, w.ada, "Tell me about Slowquill")
			w.until("the run is in flight", func() bool { return len(w.requests("Slowquill")) > 0 })
			defer w.sees(side, "was reset")
			finished++
		}
		w.contains("the memory file", w.memoryFiles(), "Zanzibarite", "Xylophage")
		w.slash(room, w.minjun, "reset")
		w.sees(room, "민준 reset my memory")
		close(hold)
		w.settle(finished)
		w.lacks("the memory file", w.memoryFiles(), "Zanzibarite", "Xylophage", "Slowquill")
		w.ask(room, "fresh")
		w.lacks("the next request", w.sent("fresh"), "Zanzibarite")
		w.ask(other, "again")
		w.contains("another channel's request", w.sent("again"), "Keepsake")
	})
}

func TestALongConversationStaysSmallAndInsideTheWindow(t *testing.T) {
	w := atTerminal(t)
	w.modelKeys = "context_tokens = 4096"
	w.shop("")
	var questions strings.Builder
	for i := range 200 {
		word, p := fmt.Sprint("topic", i), plot{text: strings.Repeat("many plain words ", 55)}
		if i%4 == 0 {
			p.route, p.calls = "sql", calling("", sumOrders).calls
		}
		w.on(word, p)
		fmt.Fprintln(&questions, "Tell me about", word)
	}
	out, errs, _ := w.cli(questions.String(), "chat")
	if n := strings.Count(out, "Re topic"); n != 200 {
		t.Fatalf("%d answers, want 200\n%s", n, errs)
	}
	for _, r := range w.server.Requests() {
		if r.Tokens > 4096 {
			t.Fatalf("a request took %d tokens", r.Tokens)
		}
	}
	w.contains("the last request", w.sent("topic199"), "In short, they talked.", "Re topic198")
	if size := len(w.memoryFiles()); size > 1_000_000 {
		t.Errorf("200 turns of 1 kB take %d bytes, want under 1 MB", size)
	}
	if n := strings.Count(w.ok("export", "terminal//chat"), "\n"); n != 200 {
		t.Errorf("the export has %d turns, want 200", n)
	}
}

func TestAResetThreadIsNotReadBackIn(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		thread := w.Thread(w.Channel())
		w.Chat(thread, w.minjun, "Quillfeather was here.")
		w.Say(thread, w.ada, "help") // which must not use up the first reading
		w.ask(thread, "Zanzibarite")
		w.contains("the first request", w.sent("Zanzibarite"), "Quillfeather")
		w.Say(thread, w.ada, "reset")
		w.Answer(w.sees(thread, "reset my memory"), w.ada, "Tell me about fresh")
		w.answer(thread, "fresh")
		w.lacks("the request after the reset", w.sent("fresh"), "Zanzibarite", "Quillfeather")
	})
}

func TestAResetBesideALongReaderFinishesAndScrubsLater(t *testing.T) {
	w, _ := onSlack(t)
	w.start()
	room := w.Channel()
	w.ask(room, "Zanzibarite")
	db := w.openMemory()
	defer db.Close()
	reading, err := db.Query(`SELECT id FROM inbox`)
	w.must(err)
	reading.Next()
	w.Say(room, w.ada, "reset")
	w.sees(room, "reset my memory")
	w.must(reading.Close())
	w.until("the text has left the files", func() bool { return !strings.Contains(w.memoryFiles(), "Zanzibarite") })
}
