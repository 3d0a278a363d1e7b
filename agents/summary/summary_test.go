package summary_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/summary"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

const window = 4096

var factPattern = regexp.MustCompile(`fact[a-z]+x`)

// faithful repeats each fact that it is shown, once and in order.
func faithful(r modelsim.Request) modelsim.Response {
	var facts []string
	for _, fact := range factPattern.FindAllString(r.LastUser(), -1) {
		if !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	return modelsim.Response{Text: "Said: " + strings.Join(facts, " ")}
}

// report is a text of n paragraphs, each with a fact, and its faithful summary.
func report(n int) (text, want string) {
	var paragraphs, facts []string
	for i := range n {
		fact := fmt.Sprintf("fact%c%cx", 'a'+i/26, 'a'+i%26)
		filler := []string{"the budget grew again ", "hiring is slow there ", "servers fail at night "}[i*3/n]
		paragraphs, facts = append(paragraphs, fact+" "+strings.Repeat(filler, 130)), append(facts, fact)
	}
	return strings.Join(paragraphs, "\n\n"), "Said: " + strings.Join(facts, " ")
}

func file(name, text string) agents.Upload {
	return agents.Upload{ID: name, Name: name, Kind: agents.Document, Read: func(context.Context) ([]byte, error) { return []byte(text), nil }}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type rig struct {
	*modelsim.Server
	model  model.Model
	expert *agents.Expert
	tool   agents.Tool
	store  graph.MemoryStore
	scope  agents.Scope
	drafts []string
}

func start(t *testing.T, cfg summary.Config, script func(modelsim.Request) modelsim.Response, serverWindow int) *rig {
	t.Helper()
	r := &rig{Server: modelsim.New(script, modelsim.Window(serverWindow))}
	t.Cleanup(r.Close)
	var err error
	r.model, err = model.New(model.Config{BaseURL: r.URL, Name: modelsim.Name, ContextTokens: window})
	must(t, err)
	cfg.Model = r.model
	r.expert, r.tool, err = summary.New(cfg)
	must(t, err)
	return r
}

// run asks in a saved run, as the router does, or resumes that run.
func (r *rig) run(ctx context.Context, q agents.Question, resume bool) (a agents.Answer, err error) {
	b := graph.New(func(s *agents.Answer, u []agents.Answer) error { *s = u[0]; return nil })
	b.Node("expert", func(ctx context.Context, _ agents.Answer) (agents.Answer, error) { return r.expert.Ask(ctx, q) })
	b.Edge(graph.Start, "expert")
	b.Edge("expert", graph.End)
	g, err := b.Compile(graph.Config{Store: &r.store})
	if err != nil {
		return a, err
	}
	ctx = agents.WithScope(ctx, r.scope)
	events := g.Run(ctx, "t", a)
	if resume {
		events = g.Resume(ctx, "t", nil)
	}
	for event, err := range events {
		if err != nil {
			return a, err
		}
		if p, ok := event.Data.(agents.Progress); ok && p.Text != "" {
			if p.Restart {
				r.drafts = append(r.drafts, "")
			}
			r.drafts[len(r.drafts)-1] += p.Text
		}
		if event.Checkpoint != nil {
			a = event.Checkpoint.State
		}
	}
	return a, nil
}

func (r *rig) ask(t *testing.T, text string, uploads ...string) agents.Answer {
	t.Helper()
	a, err := r.run(t.Context(), agents.Question{Text: text, Time: noon, Uploads: uploads}, false)
	must(t, err)
	return a
}

func noted(a agents.Answer, text string) bool {
	return strings.Contains(strings.Join(a.Notes, "\n"), text)
}

func TestMethodsKeepEveryFactInOrder(t *testing.T) {
	for _, c := range []struct {
		arguments  string
		paragraphs int
		note       string
	}{
		{"this", 2, "Method: single."},
		{"this", 30, "Method: map-reduce, over"},
		{"single", 30, "too long for a single call"},
		{"map-reduce", 1, "Method: map-reduce."},
		{"refine", 90, "Method: refine, over"},
		{"Map-Refine", 30, "Method: map-refine, over"},
		{"dense", 2, "Method: single, then chain of density"},
		{"dense refine", 9, "then chain of density"},
		{"cluster", 1, "Method: cluster."},
	} {
		t.Run(c.arguments, func(t *testing.T) {
			r := start(t, summary.Config{}, faithful, window)
			text, want := report(c.paragraphs)
			r.scope.Uploads = []agents.Upload{file("q3.md", text)}
			a := r.ask(t, c.arguments, "q3.md")
			if a.Text != want || !noted(a, c.note) || len(a.Notes) != 1 || !a.Private {
				t.Errorf("answer = %+v", a)
			}
			if !slices.Equal(r.drafts, []string{want}) {
				t.Errorf("drafts = %q, want the last call's only", r.drafts)
			}
			denser := 0
			for _, req := range r.Requests() {
				denser += strings.Count(req.LastUser(), "The summary so far:\n<data>\nSaid:")
				if size := model.Tokens(req.System + req.LastUser()); size > window*3/4 {
					t.Errorf("a request of %d tokens leaves no room for the reply", size)
				}
			}
			if want := 3 * strings.Count(c.arguments, "dense"); denser != want {
				t.Errorf("%d rounds of density, want %d", denser, want)
			}
			records, err := r.store.Load(t.Context(), "t")
			must(t, err)
			saved := 0
			for _, record := range records {
				saved += len(record.Data)
			}
			if saved > len(text)*3/2+4000 {
				t.Errorf("saved %d bytes for a text of %d", saved, len(text))
			}
		})
	}
}

func TestAHugeTextIsClusteredAndSaysWhatWasRead(t *testing.T) {
	for _, key := range []string{"", "right", "wrong"} {
		var cfg summary.Config
		if key != "" {
			server := modelsim.New(faithful, modelsim.Key("right"))
			defer server.Close()
			cfg.Embedder = model.NewEmbedder(model.EmbedderConfig{BaseURL: server.URL, APIKey: key})
		}
		r := start(t, cfg, faithful, window)
		text, _ := report(240)
		r.scope.Uploads = []agents.Upload{file("q3.md", text)}
		if a := r.ask(t, "q3.md"); !noted(a, "Method: cluster") || !noted(a, "The model read") || len(r.Requests()) > 30 {
			t.Errorf("embedder %q: %d calls gave %+v", key, len(r.Requests()), a)
		}
		for _, subject := range []string{"budget", "hiring", "servers"} {
			if !slices.ContainsFunc(r.Requests(), func(req modelsim.Request) bool { return strings.Contains(req.Body, subject) }) {
				t.Errorf("embedder %q: nothing on %s was read", key, subject)
			}
		}
	}
}

func TestReducingEndsWithAWordyModelAndFewCallsAtOnce(t *testing.T) {
	var running atomic.Int64
	r := start(t, summary.Config{}, func(modelsim.Request) modelsim.Response {
		if n := running.Add(1); n > 4 {
			t.Errorf("%d calls at once", n)
		}
		defer running.Add(-1)
		return modelsim.Response{Text: strings.Repeat("furthermore", 1200)}
	}, window)
	text, _ := report(60)
	r.scope.Uploads = []agents.Upload{file("q3.md", text)}
	if a := r.ask(t, "map-reduce q3.md"); !noted(a, "details may be missing") || !strings.HasPrefix(a.Text, "furthermore") {
		t.Errorf("notes = %q", a.Notes)
	}
}

func TestASmallerWindowThanConfiguredLosesNothing(t *testing.T) {
	r := start(t, summary.Config{}, faithful, 900)
	text, want := report(2)
	r.scope.Uploads = []agents.Upload{file("q3.md", text)}
	if a := r.ask(t, "q3.md"); a.Text != want || r.Requests()[0].Refused == "" {
		t.Errorf("answer = %+v", a)
	}
}

func TestAResumedRunKeepsItsTextAndItsWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := start(t, summary.Config{}, func(req modelsim.Request) modelsim.Response {
		if strings.Contains(req.LastUser(), "Part 3 of") && ctx.Err() == nil {
			cancel()
			return modelsim.Response{Hang: true}
		}
		return faithful(req)
	}, window)
	text, want := report(12)
	r.scope.Uploads = []agents.Upload{file("q3.md", text)}
	q := agents.Question{Text: "refine q3.md"}
	if _, err := r.run(ctx, q, false); err == nil {
		t.Fatal("the run was not cut short")
	}
	r.scope.Uploads = nil
	if a, err := r.run(t.Context(), q, true); err != nil || a.Text != want || !strings.Contains(r.Requests()[3].LastUser(), "Part 3 of") {
		t.Errorf("resumed to %+v, %v", a, err)
	}
}
