package custom_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/custom"
)

const (
	goodQuiz = `{"title": "행성", "questions": [
		{"question": "Which is *red*?", "choices": ["Venus", "Mars", "Earth", "Pluto"], "answer": "B", "why": "It rusts."},
		{"question": "How many?", "choices": ["6", "7", "8", "9"], "answer": "C", "why": "Not Pluto."}]}`

	shownQuiz = `## 행성

**1. Which is \*red\*?**

- A) Venus
- B) Mars
- C) Earth
- D) Pluto

**2. How many?**

- A) 6
- B) 7
- C) 8
- D) 9

---

1. **B** It rusts.
2. **C** Not Pluto.`
)

func quiz(t *testing.T) config.Expert {
	cfg, err := config.Load("../../../examples/quiz/config.toml")
	must(t, err)
	return cfg.Experts[0]
}

func TestTheQuizIsRenderedAndItsJSONIsNotStreamed(t *testing.T) {
	r := start(t, say("Here:\n```json\n"+goodQuiz+"\n```"))
	if a := r.ask(t, quiz(t), agents.Scope{}); a.Text != shownQuiz || len(r.Requests()) != 1 || !strings.Contains(r.Requests()[0].System, `"maxItems":4`) {
		t.Errorf("quiz:\n%s", a.Text)
	}
	e, err := custom.New(quiz(t), r.model, custom.Toolbox{})
	must(t, err)
	if cfg, _ := e.Config(); !cfg.Quiet {
		t.Error("the person would see drafts of the JSON")
	}
}

func TestABadQuizIsRepairedOnce(t *testing.T) {
	for bad, cause := range map[string]string{
		strings.Replace(goodQuiz, `, "Pluto"]`, "]", 1): "minItems",
		strings.Replace(goodQuiz, `"B"`, `"E"`, 1):      "enum",
		goodQuiz[:60]: "EOF",
		"1. Mars?":    "no JSON object",
	} {
		r := start(t, say(bad), say(goodQuiz))
		if a := r.ask(t, quiz(t), agents.Scope{}); a.Text != shownQuiz || !strings.Contains(r.Requests()[1].LastUser(), cause) {
			t.Errorf("after %q the answer is %q", r.Requests()[1].LastUser(), a.Text)
		}
		r = start(t, say(bad))
		if a := r.ask(t, quiz(t), agents.Scope{}); !strings.Contains(a.Text, "did not fit the form") || len(r.Requests()) != 2 {
			t.Errorf("%d calls gave %q", len(r.Requests()), a.Text)
		}
	}
}

func TestLayoutWithoutAWorkingTemplate(t *testing.T) {
	const answer = `{"team_name": "[a](b)", "id": 12345678901234567890, "tags": [], "owner": {"on_call": true}, "steps": [{"do": "x", "needs": ["y", null]}]}`
	const want = "**team name:** \\[a\\](b)\n\n**id:** 12345678901234567890\n\n**tags:** —\n\n**owner:**\n- **on call:** true\n\n" +
		"**steps:**\n1. **do:** x\n   **needs:**\n   - y\n   - —"
	cfg := with()
	cfg.OutputSchema = write(t, "schema.json", "\ufeff"+`{"type": "object"}`)
	for _, cfg.OutputTemplate = range []string{"", write(t, "out.tmpl", "{{index .steps 5}}")} {
		if a := start(t, say(answer)).ask(t, cfg, agents.Scope{}); a.Text != want {
			t.Errorf("text:\n%s", a.Text)
		}
	}
}

func TestFiguresInAnOutputAreChecked(t *testing.T) {
	r := start(t, call("run_sql", `{"query": "SELECT * FROM orders"}`), say(`{"total": 6051}`), say(`{"total": 742}`))
	cfg := with("run_sql")
	cfg.OutputSchema, cfg.OutputTemplate = write(t, "schema.json", `{"type": "object"}`), write(t, "out.tmpl", "{{if gt .total 0}}Total: {{.total}}{{end}}")
	if a := r.ask(t, cfg, agents.Scope{}); a.Text != "Total: 742" || a.Unchecked {
		t.Errorf("answer = %+v", a)
	}
}
