package router_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
	"github.com/switchboard/switchboard/router"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type rig struct {
	*testing.T
	sim   *modelsim.Server
	r     *router.Router
	log   strings.Builder
	tools atomic.Int32
}

// newRig has the experts "sql" and "general", whose instructions are their names.
func newRig(t *testing.T, change func(*rig, *router.Config), script func(modelsim.Request) modelsim.Response) *rig {
	g := &rig{T: t, sim: modelsim.New(script)}
	t.Cleanup(g.sim.Close)
	m, err := model.New(model.Config{BaseURL: g.sim.URL, Name: "sim"})
	if err != nil {
		t.Fatal(err)
	}
	cfg := router.Config{Model: m, Logger: slog.New(slog.NewTextHandler(&g.log, nil))}
	tool := agents.NewTool("act", "Acts.", func(context.Context, agents.Work, struct{}) (agents.Result, error) {
		g.tools.Add(1)
		return agents.Result{}, nil
	})
	for _, p := range []agents.Profile{
		{Name: "sql", Description: "Data.", Examples: []string{"count the orders"}, Offer: func(context.Context) (agents.Offer, bool) {
			return agents.Offer{Detail: "database shop", Words: []string{"Invoices"}, Whole: true}, true
		}},
		{Name: "general", Description: "The rest.", Examples: []string{"write a poem"}},
	} {
		e, err := agents.New(agents.Config{Profile: p, Model: m, Instructions: "I am " + p.Name, Tools: []agents.Tool{tool}})
		if err != nil {
			t.Fatal(err)
		}
		cfg.Experts = append(cfg.Experts, e)
	}
	if change != nil {
		change(g, &cfg)
	}
	if g.r, err = router.New(cfg); err != nil {
		t.Fatal(err)
	}
	return g
}

func routesTo(reply string) func(modelsim.Request) modelsim.Response {
	return func(r modelsim.Request) modelsim.Response {
		if r.Routes != nil {
			return modelsim.Response{Text: reply}
		}
		return modelsim.Response{Text: "An answer."}
	}
}

func TestDecisions(t *testing.T) {
	for _, c := range []struct {
		text, reply string
		open        []string
		want        router.Decision
	}{
		{"how many?", `{"route":"sql"}`, nil, router.Decision{Route: "sql", By: "model"}},
		{"how many?", "```json\n{ \"route\" : \"sql\" }\n```", nil, router.Decision{Route: "sql", By: "model"}},
		{"how many?", "sql, I think", nil, router.Decision{Route: "general", By: "fallback"}},
		{"how many?", `{"route":"payroll"}`, nil, router.Decision{Route: "general", By: "fallback"}},
		{"how many?", "", []string{"sql"}, router.Decision{Route: "sql", By: "only"}},
		{" SQL： how many?", "", nil, router.Decision{Route: "sql", By: "prefix"}},
		{"sql: how many?", "", []string{"general"}, router.Decision{By: "prefix"}},
		{"search: news", `{"route":"general"}`, nil, router.Decision{Route: "general", By: "model"}},
		{"Note: hello", `{"route":"general"}`, nil, router.Decision{Route: "general", By: "model"}},
	} {
		g := newRig(t, nil, routesTo(c.reply))
		got := g.r.Classify(agents.WithScope(t.Context(), agents.Scope{Experts: c.open}), agents.Question{Text: c.text})
		if got != c.want {
			t.Errorf("%q with the reply %q: %+v, want %+v", c.text, c.reply, got, c.want)
		}
		if called, logged := len(g.sim.Requests()) > 0, g.log.Len() > 0; called != (c.reply != "") || logged != (got.By == "fallback") {
			t.Errorf("%q: model called = %t, logged = %t", c.text, called, logged)
		}
	}
}

func speculate(_ *rig, cfg *router.Config) { cfg.Speculate = true }

func (g *rig) ask(ctx context.Context, text string) (result router.Result, shown string, calls []model.Call) {
	var mu sync.Mutex
	ctx = model.Observe(ctx, func(c model.Call) {
		mu.Lock()
		defer mu.Unlock()
		calls = append(calls, c)
	})
	result, err := g.r.Ask(ctx, &graph.MemoryStore{}, agents.Question{Text: text}, func(event any) {
		if p, ok := event.(agents.Progress); ok {
			shown += p.Text
		}
	})
	if err != nil {
		g.Fatal(err)
	}
	return result, shown, calls
}

func TestARightGuessIsTheExpertsFirstCall(t *testing.T) {
	for text, route := range map[string]string{"Any unpaid invoice?": "sql", "Hello there": "general"} {
		begun := make(chan struct{})
		g := newRig(t, speculate, func(r modelsim.Request) modelsim.Response {
			if r.Routes == nil {
				close(begun)
				return modelsim.Response{Text: "An answer."}
			}
			<-begun // the router cannot finish first
			return modelsim.Response{Text: fmt.Sprintf(`{"route":%q}`, route)}
		})
		if result, shown, calls := g.ask(t.Context(), text); result.Route != route || shown != "An answer." || len(calls) != 2 {
			t.Errorf("%q: route %s, shown %q, calls %+v", text, result.Route, shown, calls)
		}
	}
}

func TestAWrongGuessIsNeitherShownNorExecutedButCounted(t *testing.T) {
	begun := make(chan struct{})
	g := newRig(t, speculate, func(r modelsim.Request) modelsim.Response {
		switch {
		case r.Routes != nil:
			<-begun
			return modelsim.Response{Text: `{"route":"sql"}`}
		case strings.Contains(r.System, "I am general"):
			close(begun)
			return modelsim.Response{Text: "A wrong guess.", Calls: []model.ToolCall{modelsim.Call("act", "{}")}}
		}
		return modelsim.Response{Text: "An answer."}
	})
	_, shown, calls := g.ask(t.Context(), "Hello there")
	counted := slices.ContainsFunc(calls, func(c model.Call) bool { return c.Purpose == "general" && c.InputTokens > 0 })
	if shown != "An answer." || g.tools.Load() != 0 || !counted {
		t.Errorf("shown %q, tools run %d, calls %+v", shown, g.tools.Load(), calls)
	}
}

func TestNothingIsGuessedWhereTheWordsDecide(t *testing.T) {
	g := newRig(t, func(g *rig, cfg *router.Config) {
		var err error
		if cfg.Model, err = model.New(model.Config{BaseURL: g.sim.URL, Name: "sim", Tools: "schema"}); err != nil {
			t.Fatal(err)
		}
		cfg.Speculate = true
	}, routesTo(""))
	ctx := agents.WithScope(t.Context(), agents.Scope{History: []agents.Turn{{Route: "sql", Question: "Sales of songs?", Answer: "7"}}})
	if _, _, calls := g.ask(ctx, "And a poem?"); len(calls) != 1 || calls[0].Purpose != "sql" {
		t.Errorf("calls %+v", calls)
	}
}

func TestTheRouteCountsAsSoonAsItHasStreamed(t *testing.T) {
	g := newRig(t, nil, func(r modelsim.Request) modelsim.Response {
		if r.Routes != nil {
			return modelsim.Response{Text: `{"route":"sql"} ` + strings.Repeat("and more ", 20), Hold: make(chan struct{})}
		}
		return modelsim.Response{Text: "An answer."}
	})
	if result, _, _ := g.ask(t.Context(), "how many?"); result.Route != "sql" {
		t.Errorf("route = %s, want sql", result.Route)
	}
}

func TestTheSemanticRouterDecidesOnlyWhenSure(t *testing.T) {
	g := newRig(t, func(g *rig, cfg *router.Config) {
		cfg.Embedder = model.NewEmbedder(model.EmbedderConfig{BaseURL: g.sim.URL, Name: "sim"})
	}, routesTo(`{"route":"general"}`))
	followUp := agents.WithScope(t.Context(), agents.Scope{History: []agents.Turn{{Question: "q", Answer: "a"}}})
	got := []router.Decision{
		g.r.Classify(t.Context(), agents.Question{Text: "please count the orders"}),
		g.r.Classify(t.Context(), agents.Question{Text: "good morning"}),
		g.r.Classify(followUp, agents.Question{Text: "please count the orders"}),
	}
	if want := []router.Decision{{Route: "sql", By: "semantic"}, {Route: "general", By: "model"}, {Route: "general", By: "model"}}; !slices.Equal(got, want) {
		t.Errorf("decisions = %+v, want %+v", got, want)
	}
}

func TestASlowEmbeddingsServerIsNeitherAwaitedNorCutOff(t *testing.T) {
	loaded, cutOff := make(chan struct{}), make(chan bool, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-loaded
		cutOff <- r.Context().Err() != nil
		w.WriteHeader(http.StatusNotFound)
	}))
	defer server.Close()
	g := newRig(t, func(_ *rig, cfg *router.Config) {
		cfg.Embedder = model.NewEmbedder(model.EmbedderConfig{BaseURL: server.URL, Name: "slow"})
	}, routesTo(`{"route":"sql"}`))
	got := g.r.Classify(t.Context(), agents.Question{Text: "how many?"})
	close(loaded)
	if wasCutOff := <-cutOff; got.By != "model" || wasCutOff {
		t.Errorf("decision %+v, request cut off = %t", got, wasCutOff)
	}
}

func TestASmallModelIsAskedForTheKindAndToldOfMatches(t *testing.T) {
	g := newRig(t, func(g *rig, cfg *router.Config) {
		cfg.Experts[0].Kind = "ours"
		var err error
		if cfg.Model, err = model.New(model.Config{BaseURL: g.sim.URL, Name: "sim", Tools: "schema"}); err != nil {
			t.Fatal(err)
		}
	}, routesTo(`{"kind": "ours", "route": "sql"}`))
	if got := g.r.Classify(t.Context(), agents.Question{Text: "How many invoices?"}); got.Route != "sql" || got.By != "model" {
		t.Errorf("decision = %+v", got)
	}
	sent := g.sim.Requests()[0]
	var texts []string
	for _, m := range sent.Messages {
		texts = append(texts, m.Text)
	}
	want := []string{
		"Message: write a poem", `{"kind": "general", "route": "general"}`,
		"Message: count the orders", `{"kind": "ours", "route": "sql"}`,
		"Message: How many invoices?\n(ours has data on: invoic)",
	}
	if !slices.Equal(texts, want) || strings.Contains(sent.Body, "database shop") {
		t.Errorf("sent %q in %s", texts, sent.Body)
	}
	g.r.Classify(t.Context(), agents.Question{Text: strings.Repeat("Tell it as a pirate would. ", 5)})
	if routes := g.sim.Requests()[1].Routes; !slices.Equal(routes, []string{"general"}) {
		t.Errorf("a long message that matches no table may go to %v", routes)
	}
}

func TestASmallModelIsNotAskedWhatTheWordsSettle(t *testing.T) {
	g := newRig(t, func(g *rig, cfg *router.Config) {
		cfg.Experts[0].Claims = func(_ context.Context, q agents.Question) bool { return q.Text == "Takings?" }
		var err error
		if cfg.Model, err = model.New(model.Config{BaseURL: g.sim.URL, Name: "sim", Tools: "schema"}); err != nil {
			t.Fatal(err)
		}
	}, routesTo(`{"kind": "general", "route": "general"}`))
	ctx := agents.WithScope(t.Context(), agents.Scope{History: []agents.Turn{{Route: "sql", Question: "How many invoices?"}}})
	for text, want := range map[string]router.Decision{
		"Takings?":    {Route: "sql", By: "words"},
		"And in May?": {Route: "sql", By: "words"},
		"그럼 5월은?":     {Route: "sql", By: "words"},
		"Andes?":      {Route: "general", By: "model"},
		"And now write a long poem about the sea": {Route: "general", By: "model"},
	} {
		if got := g.r.Classify(ctx, agents.Question{Text: text}); got != want {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

func TestASmallModelCannotSendPlainWritingToTheTables(t *testing.T) {
	g := newRig(t, func(g *rig, cfg *router.Config) {
		var err error
		if cfg.Model, err = model.New(model.Config{BaseURL: g.sim.URL, Name: "sim", Tools: "schema"}); err != nil {
			t.Fatal(err)
		}
	}, routesTo(`{"kind": "general", "route": "general"}`))
	ctx := agents.WithScope(t.Context(), agents.Scope{History: []agents.Turn{{Route: "sql", Question: "How many invoices?"}}})
	for text, mayQuery := range map[string]bool{
		"Draft a friendly reminder about unpaid invoices.": false,
		"Could you please translate that into French?":     false,
		"청구서에 넣을 인사말을 써 주세요.":                              false,
		"Écris un mot de remerciement.":                    false,
		"Write a note on last month's invoices.":           true,
		"Draft an email that lists the unpaid invoices.":   true,
		"Write a query for overdue invoices.":              true,
		"Write down the invoices from Oslo.":               true,
		"가장 큰 청구서를 써 줘.":                                   true,
	} {
		g.r.Classify(ctx, agents.Question{Text: text})
		sent := g.sim.Requests()
		if routes := sent[len(sent)-1].Routes; slices.Contains(routes, "sql") != mayQuery {
			t.Errorf("%s may go to %v", text, routes)
		}
	}
}
