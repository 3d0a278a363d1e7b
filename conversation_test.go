package switchboard_test

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard"
	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
)

func (o *office) store() *memory.Store {
	store, err := memory.Open(o.Context(), memory.Config{URL: filepath.Join(o.dir, "switchboard.db")})
	o.must(err)
	o.Cleanup(func() { store.Close() })
	return store
}

// postWith returns the newest post that has a button with this label.
func (o *office) postWith(label string) adapters.Post {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, p := range slices.Backward(o.posts) {
		if slices.ContainsFunc(p.Buttons, func(b adapters.Button) bool { return b.Label == label }) {
			return p
		}
	}
	return adapters.Post{}
}

func TestNotesSurviveEveryKindOfPause(t *testing.T) {
	const reviewed = "[[channels]]\nid = 'a'\nreviewers = ['olu']\nreview_channel = 'desk'"
	clicks := func(user, label string) func(*office) adapters.Post {
		return func(o *office) adapters.Post { return o.click(o.postWith(label), user, label) }
	}
	for name, tc := range map[string]struct {
		sections, question string
		resume             func(*office) adapters.Post
	}{
		"a choice":    {"", "How are sales?", clicks("ada", "South")},
		"typed":       {"", "How are sales?", func(o *office) adapters.Post { return o.say("a", "The eastern one") }},
		"an approval": {shop + "approvers = ['olu']", "sql: And the revenue?", clicks("olu", "Approve")},
		"a review":    {reviewed, "Hello", clicks("olu", "Send")},
		"a rejection": {reviewed, "Hello", clicks("olu", "Reject")},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, script{"sales": calls("ask_user", askBack), "revenue": calls("run_sql", sumQuery)})
			o.start(switchboard.Config{}, tc.sections)
			o.say("a", tc.question, adapters.Attachment{Name: "setup.exe"})
			o.stop()
			o.start(switchboard.Config{}, tc.sections)
			o.shows(tc.resume(o), "setup.exe was not read")
		})
	}
}

func TestAScheduledRunIsStillOneAfterAPause(t *testing.T) {
	o := newOffice(t, script{
		"Mondays": calls("schedule", `{"action": "create", "question": "How are sales?", "cron": "0 9 * * 1"}`),
		"sales":   calls("ask_user", askBack),
	})
	o.start(switchboard.Config{}, "")
	o.shows(o.say("a", "On Mondays, please"), "Schedule 1")
	store := o.store()
	fire := func() adapters.Post {
		return o.after(func() {
			it, err := store.Get(o.Context(), schedule.Kind, "1")
			o.must(err)
			o.must(store.Postpone(o.Context(), *it, time.Now().Add(-time.Duration(o.sent)*time.Minute)))
		})
	}
	for _, resume := range []func(prompt adapters.Post) adapters.Post{
		func(prompt adapters.Post) adapters.Post { return o.click(prompt, "ada", "South") },
		func(adapters.Post) adapters.Post { return o.say("a", "South") },
	} {
		o.shows(resume(fire()), "answered: South", "schedule 1: How are sales?")
		if tools := o.lastRequest().Tools; slices.Contains(tools, "schedule") {
			t.Errorf("the resumed run had the tools %q", tools)
		}
	}
}

func TestModelDefaultSaysWhatIsInForce(t *testing.T) {
	o := newOffice(t, nil)
	o.start(switchboard.Config{}, "[[models]]\nname = 'large'")
	expect := func(place, command, inForce string) {
		t.Helper()
		o.shows(o.say(place, command), "`"+inForce+"`")
		o.say("a/thread", "Hello")
		if used := o.lastRequest().Model; used != inForce {
			t.Errorf("after %q in %s the thread used %s, want %s", command, place, used, inForce)
		}
	}
	expect("a", "model large", "large")
	expect("a/thread", "model sim", "sim")
	expect("a/thread", "model default", "large")
	expect("a", "model default", "sim")
}

func TestAnyExpertsSQLCanBeVerified(t *testing.T) {
	o := newOffice(t, script{"takings": calls("run_sql", sumQuery)})
	o.start(switchboard.Config{}, shop+"reviewers = ['olu']\n[[experts]]\nname = 'finance'\ndescription = 'Money.'\ntools = ['run_sql']")
	answer := o.say("a", "finance: What were the total takings?")
	o.shows(o.click(answer, "olu", "👍"), "Saved as a verified example for shop.")
	o.say("b", "sql: What were the total takings, again?")
	if !strings.Contains(o.lastRequest().Body, "What were the total takings?") {
		t.Error("the example was not shown to the model")
	}
}

func TestAnExampleHoldsNothingOfAClosedSource(t *testing.T) {
	o := newOffice(t, script{
		"dismissed": calls("run_sql", `{"database": "hr", "query": "SELECT name FROM hr"}`),
		"spend":     calls("run_sql", `{"database": "shop", "query": "SELECT total FROM shop WHERE customer = 'Zanzibar'"}`),
		"takings":   calls("run_sql", `{"database": "shop", "query": "SELECT sum(total) AS takings FROM shop"}`),
	})
	o.write("hr.csv", "name,grade\nZanzibar,1\n")
	o.start(switchboard.Config{}, shop+"reviewers = ['olu']\n[[databases]]\nname = 'hr'\nurl = 'hr.csv'\nchannels = ['board']")
	o.say("board/1", "sql: Who is to be dismissed?")
	o.shows(o.click(o.say("board/1", "sql: What did that customer spend?"), "olu", "👍"), "only where that is open")
	o.say("board/2", "sql: What were the takings of the shop?")
	o.click(o.say("board/2", "sql: And the takings by customer?"), "olu", "👍")

	for place, want := range map[string]map[string]bool{
		"lobby":   {"dismissed": false, "Zanzibar": false, "(After: What were the takings of the shop?) And the": true},
		"board/3": {"dismissed": false, "customer = 'Zanzibar'": true},
	} {
		o.say(place, "sql: What did each customer spend, and the takings by customer?")
		sent := o.lastRequest().LastUser()
		for text, shown := range want {
			if strings.Contains(sent, text) != shown {
				t.Errorf("in %s, the model was shown %q: %t, want %t\n%s", place, text, !shown, shown, sent)
			}
		}
	}
}

func TestTheTraceOfAResumedRunNamesItsQuestion(t *testing.T) {
	o := newOffice(t, script{"revenue": calls("run_sql", sumQuery)})
	o.start(switchboard.Config{}, shop+"approvers = ['olu']")
	o.shows(o.click(o.say("a", "sql: What is the revenue?"), "olu", "Approve"), "742")
	rows, err := o.store().Traces(o.Context(), math.MaxInt64, 1)
	o.must(err)
	if got, err := trace.Decode(rows[0].Data); err != nil || got.Question != "sql: What is the revenue?" {
		t.Errorf("the trace's question = %q, %v", got.Question, err)
	}
}

func TestAnUploadThatIsTooLargeIsNamedAsTheCause(t *testing.T) {
	o := newOffice(t, nil)
	o.start(switchboard.Config{}, "")
	o.shows(o.say("a", "sql: How many rows?", adapters.Attachment{Name: "big.csv", Size: 53 << 20}), "big.csv", "limit of 50 MB")
	o.shows(o.say("a", "sql: How many rows?"), "not available here")
}

func TestABriefsEvidenceIsAttachedOnce(t *testing.T) {
	brief := agents.Brief{Evidence: agents.Evidence{
		Files:   []agents.File{{Name: "rota.txt", Data: []byte("Olu")}},
		Sources: []agents.Source{{Title: "The rota"}},
	}}
	rota := func(m model.Model) (*agents.Expert, error) {
		return agents.New(agents.Config{
			Profile: agents.Profile{Name: "rota"}, Model: m, Tools: []agents.Tool{toolCalled("on_call")},
			Brief: func(context.Context, agents.Question, int) (agents.Brief, error) { return brief, nil },
		})
	}
	o := newOffice(t, script{"on call": calls("on_call", "{}")})
	o.start(switchboard.Config{Experts: []switchboard.Expert{rota}}, "")
	if answer := o.say("a", "rota: Who is on call?"); len(answer.Files) != 1 || strings.Count(answer.Text, "The rota") != 1 {
		t.Errorf("the answer = %+v, want one file and one source", answer.Reply)
	}
}
