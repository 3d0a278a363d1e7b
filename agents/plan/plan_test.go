package plan_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/plan"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

const question = "How do we compare with the market?"

type answerer func(context.Context, agents.Question) (agents.Answer, error)

// oneNode is a graph that only calls fn.
func oneNode(t *testing.T, fn answerer) *graph.Graph[exchange, exchange] {
	t.Helper()
	b := graph.New(func(s *exchange, updates []exchange) error { *s = updates[0]; return nil })
	b.Node("answer", func(ctx context.Context, s exchange) (_ exchange, err error) {
		s.A, err = fn(ctx, s.Q)
		return s, err
	})
	b.Edge(graph.Start, "answer")
	b.Edge("answer", graph.End)
	g, err := b.Compile(graph.Config{Store: &graph.MemoryStore{}})
	must(t, err)
	return g
}

type exchange struct {
	Q agents.Question
	A agents.Answer
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type rig struct {
	planner *agents.Expert
	server  *modelsim.Server
	graph   *graph.Graph[exchange, exchange]
	asked   sync.Map // each step's Question, by its text

	draft    string
	statuses []string
}

// start runs a planner over the given experts, on a model that gives the replies in turn.
func start(t *testing.T, sql, search answerer, replies ...string) *rig {
	t.Helper()
	r := &rig{}
	script := make(chan string, len(replies))
	for _, reply := range replies {
		script <- reply
	}
	close(script)
	r.server = modelsim.New(func(modelsim.Request) modelsim.Response { return modelsim.Response{Text: <-script} }, modelsim.Window(4096))
	t.Cleanup(r.server.Close)
	m, err := model.New(model.Config{BaseURL: r.server.URL, Name: modelsim.Name, ContextTokens: 4096})
	must(t, err)
	expert := func(name string, fn answerer) *agents.Expert {
		g := oneNode(t, func(ctx context.Context, q agents.Question) (agents.Answer, error) {
			r.asked.Store(q.Text, q)
			return fn(ctx, q)
		})
		return agents.FromGraph(agents.Profile{Name: name, Description: "All about " + name}, g,
			func(q agents.Question) exchange { return exchange{Q: q} }, func(s exchange) agents.Answer { return s.A })
	}
	general, err := agents.New(agents.Config{Profile: agents.Profile{Name: "general", Description: "The rest"}, Model: m})
	must(t, err)
	r.planner, err = plan.New(plan.Config{Model: m, Experts: []*agents.Expert{expert("sql", sql), expert("search", search), general}})
	must(t, err)
	r.graph = oneNode(t, r.planner.Ask)
	return r
}

func (r *rig) run(t *testing.T, scope agents.Scope) (last graph.Checkpoint[exchange]) {
	t.Helper()
	for event, err := range r.graph.Run(agents.WithScope(t.Context(), scope), "t", exchange{Q: agents.Question{Text: question}}) {
		must(t, err)
		if p, ok := event.Data.(agents.Progress); ok {
			r.draft, r.statuses = r.draft+p.Text, append(r.statuses, p.Status)
		}
		if event.Checkpoint != nil {
			last = *event.Checkpoint
		}
	}
	return last
}

func (r *rig) question(t *testing.T, text string) agents.Question {
	t.Helper()
	q, ok := r.asked.Load(text)
	if !ok {
		t.Fatalf("no expert was asked %q", text)
	}
	return q.(agents.Question)
}

// steps writes a plan from steps such as "search:market:1", which needs step 1.
func steps(list ...string) string {
	for i, step := range list {
		parts := strings.Split(step+":", ":")
		list[i] = fmt.Sprintf(`{"expert":%q,"question":%q,"needs":[%s]}`, parts[0], parts[1], parts[2])
	}
	return `{"steps":[` + strings.Join(list, ",") + `]}`
}

func ours(context.Context, agents.Question) (agents.Answer, error) {
	return agents.Answer{Text: "We grew 12%.", Evidence: agents.Evidence{
		Private: true, Files: []agents.File{{Name: "chart.png"}},
		Queries: []agents.Query{{SQL: "SELECT growth FROM t", Columns: []string{"growth"}, Rows: agents.Rows{{json.Number("0.12")}}}},
	}}, nil
}

func theirs(_ context.Context, q agents.Question) (agents.Answer, error) {
	if q.Text == "broken" {
		return agents.Answer{}, errors.New("key sk-secret was refused")
	}
	source := agents.Source{Title: q.Text, URL: "https://example.com/" + q.Text, Text: "It grew 7%."}
	return agents.Answer{Text: "It grew 7% [1], or 99%.", Evidence: agents.Evidence{Sources: []agents.Source{source}}}, nil
}

func TestStepsRunSideBySideAndAreReportedOnce(t *testing.T) {
	var begun sync.WaitGroup
	begun.Add(4)
	together := func(fn answerer) answerer {
		return func(ctx context.Context, q agents.Question) (agents.Answer, error) {
			begun.Done()
			begun.Wait()
			return fn(ctx, q)
		}
	}
	const report = "We grew 12%, rivals 7% [2] and the market 7% [1][5]."
	r := start(t, together(ours), together(theirs), steps("sql:growth", "search:market", "search:rivals", "sql:costs", "general:views:2"), "A step's draft.", report)
	a := r.run(t, agents.Scope{}).State.A

	if a.Text != "We grew 12%, rivals 7% [1] and the market 7% [2]." || a.Sources[0].Title != "rivals" || a.Sources[1].Title != "market" {
		t.Errorf("report = %q, from %v", a.Text, a.Sources)
	}
	if len(a.Queries) != 2 || !a.Private || a.Unchecked || len(a.Notes) > 0 || a.Files[0].Name == a.Files[1].Name {
		t.Errorf("evidence = %+v", a.Evidence)
	}
	if r.draft != report || !strings.Contains(fmt.Sprint(r.statuses), "Step 2 of 5: market") {
		t.Errorf("the person saw %q and %q", r.draft, r.statuses)
	}
	if findings := r.server.Requests()[2].LastUser(); !strings.Contains(findings, "rivals\nIt grew 7% [2], or 99%(?).") {
		t.Errorf("findings = %s", findings)
	}
	if tools := fmt.Sprint(r.server.Requests()[2].Tools); tools != "[calculate]" {
		t.Errorf("the report may use %s; it comes too late to ask back", tools)
	}
}

func TestAFigureThatAStepMadeUpStaysUnverified(t *testing.T) {
	r := start(t, ours, theirs, steps("search:market"), "It grew 98%.", "It grew 99%.")
	if a := r.run(t, agents.Scope{}).State.A; a.Text != "It grew 99%(?)." || !a.Unchecked || len(a.Sources) != 1 {
		t.Errorf("answer = %+v", a)
	}
}

func TestPrivateDataIsFollowedThroughThePlan(t *testing.T) {
	for _, memory := range []bool{false, true} {
		r := start(t, ours, theirs, steps("sql:growth", "search:alone", "search:after:1", "search:later:3"), "Done.")
		r.run(t, agents.Scope{Private: memory})
		for text, want := range map[string]bool{"alone": memory, "after": true, "later": true} {
			if q := r.question(t, text); q.Private != want || q.Original != question {
				t.Errorf("with private memory %t, the step is %+v", memory, q)
			}
		}
		if q := r.question(t, "after"); !strings.Contains(q.Context, "We grew 12%.\ngrowth\n0.12") {
			t.Errorf("context = %q", q.Context)
		}
	}
}

func TestOneNewPlanAfterAFailure(t *testing.T) {
	r := start(t, ours, theirs, steps("sql:growth", "search:broken", "sql:never:2"), steps("search:market:2,4,9", "search:broken"), "Done.")
	a := r.run(t, agents.Scope{}).State.A
	if _, ran := r.asked.Load("never"); ran || !r.question(t, "market").Private {
		t.Error("want the step behind the failure left out, and the new plan private")
	}
	if a.Text != "Done." || len(a.Queries) != 1 || !strings.Contains(fmt.Sprint(a.Notes), "A step failed (search)") {
		t.Errorf("answer = %+v", a)
	}
	for _, req := range r.server.Requests() {
		if strings.Contains(req.Body, "sk-secret") {
			t.Errorf("the step's error reached the model: %s", req.Body)
		}
	}
}

func TestAPauseIsNoFailure(t *testing.T) {
	asks := func(ctx context.Context, _ agents.Question) (agents.Answer, error) {
		heard, err := agents.Await(ctx, agents.Pause{Kind: agents.Clarification, Text: "Which market?"})
		return agents.Answer{Text: "About " + heard.Text}, err
	}
	r := start(t, ours, asks, steps("sql:growth", "search:market"), "Done.")
	paused := r.run(t, agents.Scope{})
	if len(paused.Pauses) != 1 {
		t.Fatalf("pauses = %v", paused.Pauses)
	}
	r.asked.Clear()
	done, err := graph.Wait(r.graph.Resume(t.Context(), "t", map[string]any{paused.Pauses[0].ID: agents.Response{Text: "Korea"}}))
	must(t, err)
	if _, again := r.asked.Load("growth"); again || len(done.State.A.Queries) != 1 || !strings.Contains(r.server.Requests()[1].Body, "About Korea") {
		t.Errorf("ran a finished step again: %t; answer = %+v", again, done.State.A)
	}
}

func TestWithoutAPlanEachSpecialistIsAsked(t *testing.T) {
	for _, malformed := range []string{"Let me think.", steps(), steps("payroll:salaries")} {
		r := start(t, ours, theirs, malformed, "Done.")
		if a := r.run(t, agents.Scope{}).State.A; a.Text != "Done." || len(a.Queries) != 1 || len(a.Sources) != 1 {
			t.Errorf("after %q: %+v", malformed, a)
		}
	}
}

func TestClosedExperts(t *testing.T) {
	r := start(t, ours, theirs, steps("sql:growth"), "Done.")
	if _, open := r.planner.Open(agents.WithScope(t.Context(), agents.Scope{Experts: []string{"plan", "sql", "general"}})); open {
		t.Error("the planner is open with one specialist")
	}
	r.run(t, agents.Scope{Experts: []string{"plan", "sql", "search"}})
	if body := r.server.Requests()[0].Body; !strings.Contains(body, `"enum":["sql","search"]`) || strings.Contains(body, "general") {
		t.Errorf("the planner was sent %s", body)
	}
}
