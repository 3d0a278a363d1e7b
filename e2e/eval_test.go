package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/internal/eval"
	"github.com/switchboard/switchboard/internal/testserver/botproc"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func (w *world) evaluate(total, correct int, args ...string) (r eval.Report) {
	w.Helper()
	out := w.ok(append([]string{"eval", "--json"}, args...)...)
	w.must(json.Unmarshal([]byte(out), &r))
	if r.Total != total || r.Correct != correct {
		w.Fatalf("bot eval %q: want %d correct of %d:\n%s", args, correct, total, out)
	}
	return r
}

func (w *world) evalFails(code int, words string, args ...string) {
	w.Helper()
	if _, errs, got := w.cli("", append([]string{"eval"}, args...)...); got != code || !strings.Contains(errs, words) {
		w.Errorf("bot eval %q: exit code %d, want %d and %q:\n%s", args, got, code, words, errs)
	}
}

func (w *world) scored(what string, got eval.Score, total, correct int) {
	w.Helper()
	if want := (eval.Score{Total: total, Correct: correct}); got != want {
		w.Errorf("%s: %v, want %v", what, got, want)
	}
}

// evalWorld has shop.sqlite, which its config does not name.
func evalWorld(t *testing.T) *world {
	w := atTerminal(t)
	w.shop("")
	w.sections = ""
	return w
}

func goldLine(word, gold, more string) string {
	return fmt.Sprintf(`{"question": "Tell me about %s", "gold_sql": %q, "database": "../shop.sqlite"%s}`+"\n", word, gold, more)
}

func TestEvalOpensAConfiguredFileWithItsSettings(t *testing.T) {
	w := atTerminal(t)
	w.shop("glossary = 'Gross is before tax.'\n")
	w.on("revenue", calling("sql", sumOrders))
	w.write("sets/sql.jsonl", goldLine("revenue", sumQuery, ""))
	w.evaluate(1, 1, "--route", "sql", "sets/sql.jsonl")
	w.contains("the prompt", w.sent("revenue"), "Gross is before tax.")
}

func TestEvalRouting(t *testing.T) {
	w := evalWorld(t)
	w.on("sales", plot{route: "sql"})
	w.on("noise", plot{route: "nonsense"})
	w.write("set.jsonl", "\ufeff"+strings.Join([]string{
		`{"question": "Tell me about sales", "route": "sql", "database": "shop.sqlite"}`, ``,
		`{"question": "Tell me about news", "route": "search"}`,
		`{"question": "Tell me about poems", "route": "general"}`,
		`{"question": "Tell me about noise", "route": "general"}`}, "\r\n"))
	r := w.evaluate(4, 2, "set.jsonl")
	w.scored("routed by the model", r.ByDecision["model"], 3, 2)
	if r.Task != "routing" || r.Model != "sim" || r.Fallbacks != 1 || r.Confusion["search"]["general"] != 1 || r.MeanTokens == 0 {
		t.Errorf("report = %#v", r)
	}
	for _, req := range w.server.Requests() {
		if req.Routes != nil && (!slices.Contains(req.Routes, "search") || !strings.Contains(req.Body, "orders")) {
			t.Errorf("search and the database were not both on offer: %s", req.Body)
		}
	}
	w.contains("the report", w.ok("eval", "--limit", "2", "set.jsonl"), "1 of 2 (50.0%)", "Label")
}

func TestEvalSQL(t *testing.T) {
	w := evalWorld(t)
	w.on("revenue", calling("sql", call("ask_user", "question", "Which year?"), call("run_sql", "query", "SELECT 1"), sumOrders))
	w.on("ids", calling("sql", call("run_sql", "query", "SELECT id FROM orders ORDER BY id")))
	w.on("lost", calling("general", sumOrders))
	w.write("sets/sql.jsonl", goldLine("revenue", "SELECT 742", `, "difficulty": "easy", "evidence": "gross counts"`)+
		goldLine("ids", "SELECT id FROM orders ORDER BY id DESC", `, "difficulty": "hard"`)+goldLine("lost", sumQuery, `, "difficulty": "easy"`))
	w.scored("easy", w.evaluate(3, 1, "sets/sql.jsonl").ByDifficulty["easy"], 2, 1)
	w.contains("the prompt", w.sent("revenue"), "gross counts", "Use your best judgement.")
	w.evaluate(3, 2, "--route", "sql", "sets/sql.jsonl")
	if kept, _ := filepath.Glob(filepath.Join(w.dir, "*.db")); kept != nil {
		t.Errorf("the run left %q", kept)
	}

	calls := len(w.server.Requests())
	w.write("theirs.jsonl", `{"line": 1, "sql": "SELECT 742.0", "tokens": 30}`+"\n"+`{"line": 2, "sql": "DELETE FROM orders", "tokens": 10}`)
	w.evalFails(2, "--limit 2", "--predictions", "theirs.jsonl", "sets/sql.jsonl")
	if r := w.evaluate(2, 1, "--predictions", "theirs.jsonl", "--limit", "2", "sets/sql.jsonl"); r.MeanTokens != 20 || r.Errors != 1 {
		t.Errorf("report = %#v", r)
	}
	w.write("sets/tables.jsonl", goldLine("a", sumQuery, `, "tables": ["Orders"]`)+goldLine("b", sumQuery, `, "tables": ["orders", "staff"]`))
	w.evaluate(2, 1, "--tables", "4000", "sets/tables.jsonl")
	if len(w.server.Requests()) != calls {
		t.Error("scoring predictions or tables called the model")
	}
}

func TestEvalResumesAConversation(t *testing.T) {
	w := evalWorld(t)
	w.on("revenue", calling("sql", sumOrders))
	w.on("more", calling("sql", call("run_sql", "query", "SELECT 2")))
	w.write("set.jsonl", `{"database": "shop.sqlite", "turns": [{"question": "Tell me about revenue", "gold_sql": "SELECT 742"}, `+
		`{"question": "Tell me about more", "gold_sql": "SELECT 3"}]}`)
	args := []string{"--out", "out.jsonl", "set.jsonl"}

	var hung atomic.Bool
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		hung.CompareAndSwap(false, subject(r) == "more")
		return modelsim.Response{Hang: true}, hung.Load()
	})
	w.writeConfig()
	run, err := botproc.Start(botproc.Command(w.dir, binary, append([]string{"eval"}, args...)...))
	w.must(err)
	w.until("the second turn is asked", hung.Load)
	if code := run.Stop(os.Interrupt); code != 1 {
		t.Errorf("exit code after Ctrl-C = %d, want 1", code)
	}
	firstTurn := len(w.requests("revenue"))

	w.intercept(func(modelsim.Request) (modelsim.Response, bool) {
		return modelsim.Response{Status: http.StatusUnauthorized, Text: "revoked"}, true
	})
	w.evalFails(1, "no model is available", args...)

	saved, err := os.ReadFile(filepath.Join(w.dir, "out.jsonl"))
	w.must(err)
	w.write("out.jsonl", string(saved)+`{"run":"conv`)
	w.intercept(nil)
	r := w.evaluate(2, 1, args...)
	w.scored("whole conversations", r.Conversations, 1, 0)
	w.scored("first turns", r.ByTurn["1"], 1, 1)
	if len(w.requests("revenue")) != firstTurn {
		t.Error("the first turn was asked again")
	}
	second := w.requests("more")
	w.contains("the second turn's prompt", second[len(second)-1].Body, sumQuery)
	w.evaluate(2, 1, args...)

	w.write("other.toml", fmt.Sprintf("[model]\nbase_url = %q\nname = 'other'", w.server.URL))
	w.evalFails(2, "name another file", append(args, "--config", "other.toml")...)
	w.evalFails(2, "did not write this file", "--out", "set.jsonl", "set.jsonl")
	w.write("sets/sql.jsonl", goldLine("revenue", sumQuery, ""))
	w.evalFails(2, "name another file", "--out", "out.jsonl", "sets/sql.jsonl")
}

func TestEvalRetrieval(t *testing.T) {
	w := atTerminal(t)
	w.write("docs/en/leave.md", "# Leave\n\nAnnual leave is 25\ndays a year.")
	w.write("docs/en/sick.md", "# Sickness\n\nSick leave needs a note.")
	w.write("docs/ko/출장.md", "# 출장\n\n출장비는 하루 5만 원입니다.")
	w.write("set.jsonl", `{"question": "How much annual leave?", "document": "docs/en/leave.md", "answer": "25 days"}
		{"question": "출장비는 얼마인가요?", "document": "docs/ko/출장.md", "answer": "5만 원"}
		{"question": "Annual leave", "document": "docs/en/sick.md", "answer": "a note"}`)
	w.write("empty.toml", "")
	w.scored("top five", w.evaluate(3, 2, "--config", "empty.toml", "set.jsonl").TopFive["keyword"], 3, 3)
	w.configure("[embeddings]\nname = 'sim'")
	w.writeConfig()
	w.scored("fused, top five", w.evaluate(3, 2, "set.jsonl").TopFive["fused"], 3, 3)
}

func TestEvalNamesWhatIsWrong(t *testing.T) {
	w := atTerminal(t)
	const good = `{"question": "Hi", "route": "general"}` + "\n\n"
	for text, words := range map[string]string{
		"":                                   "no questions",
		good + `{"question": "Hi",`:          "line 3: want one JSON object",
		good + `{"question": 1}`:             `line 3: "question" cannot be a JSON number`,
		good + `{"route": "sql"}`:            `line 3: "question" is missing`,
		good + goldLine("a", "SELECT 1", ""): "line 3: this is a sql line",
		good + `{"question": "Hi", "route": "poet"}`: `line 3: route "poet"`,
		goldLine("a", "SELECT 1", ""):                `line 1: "database"`,
	} {
		w.write("set.jsonl", text)
		w.evalFails(2, words, "set.jsonl")
	}
	w.evalFails(2, "one JSONL file")
}

func TestEvalVerified(t *testing.T) {
	w, _ := onSlack(t)
	w.shop("reviewers = [%q]", w.ada)
	w.on("revenue", calling("sql", sumOrders))
	w.start()
	w.evalFails(2, "no verified examples", "--verified")
	room := w.Channel()
	w.Click(w.ask(room, "revenue"), w.ada, "👍")
	w.sees(room, "verified example")
	w.settle(2)

	asked := len(w.requests("revenue"))
	w.evaluate(1, 1, "--verified")
	w.lacks("the prompt", w.requests("revenue")[asked].Body, sumQuery)
	w.on("revenue", calling("sql", call("run_sql", "query", "SELECT max(total) FROM orders")))
	w.evalFails(1, "missed 1 of 1", "--verified")
}
