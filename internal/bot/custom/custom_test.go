package custom_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/search"
	"github.com/switchboard/switchboard/agents/sql"
	"github.com/switchboard/switchboard/agents/summary"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/custom"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/mcptools"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/searchsim"
	"github.com/switchboard/switchboard/internal/web"
	"github.com/switchboard/switchboard/model"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func say(text string) modelsim.Response { return modelsim.Response{Text: text} }

func call(tool, arguments string) modelsim.Response {
	return modelsim.Response{Calls: []model.ToolCall{modelsim.Call(tool, arguments)}}
}

type rig struct {
	*modelsim.Server
	model model.Model
	web   *searchsim.Server
	from  custom.Toolbox
}

// start sets up every lender, and a model that gives the replies in turn and then repeats the last.
func start(t *testing.T, replies ...modelsim.Response) (r rig) {
	t.Helper()
	var n atomic.Int64
	r.Server = modelsim.New(func(modelsim.Request) modelsim.Response { return replies[min(int(n.Add(1)), len(replies))-1] }, modelsim.Window(4096))
	t.Cleanup(r.Close)
	var err error
	r.model, err = model.New(model.Config{BaseURL: r.URL, Name: modelsim.Name, ContextTokens: 4096})
	must(t, err)

	db, err := database.Open(database.Config{Name: "shop", URL: write(t, "orders.csv", "customer,total\nMarrowby,742\n")})
	must(t, err)
	t.Cleanup(func() { db.Close() })
	r.from.SQL, err = sql.New(sql.Config{Model: r.model, Databases: []sql.Database{{DB: db}}})
	must(t, err)

	r.web = searchsim.New(func(string) []searchsim.Result {
		return []searchsim.Result{{Title: "Market", URL: "/market", Snippet: "The average is 518."}}
	})
	t.Cleanup(r.web.Close)
	searcher, err := web.NewSearcher(web.Provider{Name: "tavily", APIKey: searchsim.Key, BaseURL: r.web.URL})
	must(t, err)
	r.from.Search, err = search.New(search.Config{Model: r.model, Web: searcher, Pages: web.NewReader([]netip.Prefix{r.web.Range()})})
	must(t, err)
	_, r.from.Summarize, err = summary.New(summary.Config{Model: r.model})
	must(t, err)

	desk := mcp.NewServer(&mcp.Implementation{Name: "desk", Version: "1"}, nil)
	for _, name := range []string{"find", "count", "wipe"} {
		mcp.AddTool(desk, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Quillfeather has 93 tickets"}}}, nil, nil
		})
	}
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return desk }, nil))
	t.Cleanup(site.Close)
	r.from.Servers = map[string]*mcptools.Server{}
	for _, cfg := range []mcptools.Config{
		{Name: "desk", URL: site.URL, Tools: []string{"find", "count"}, SafeTools: []string{"find", "count"}},
		{Name: "run", Command: []string{filepath.Join(t.TempDir(), "absent")}, Tools: []string{"sql", "job"}},
	} {
		r.from.Servers[cfg.Name] = mcptools.New(cfg, nil)
		t.Cleanup(r.from.Servers[cfg.Name].Close)
	}
	return r
}

func (r rig) ask(t *testing.T, cfg config.Expert, scope agents.Scope) agents.Answer {
	t.Helper()
	e, err := custom.New(cfg, r.model, r.from)
	must(t, err)
	a, err := e.Ask(agents.WithScope(t.Context(), scope), agents.Question{Text: "How does the market compare?"})
	must(t, err)
	return a
}

func with(tools ...string) config.Expert {
	return config.Expert{Name: "analyst", Instructions: "Be the analyst.", Tools: tools}
}

func TestTheModelGetsOnlyTheNamedTools(t *testing.T) {
	for names, want := range map[string]string{
		"":                         "",
		"calculate summarize":      "summarize",
		"run_sql web_search":       "find_values run_sql web_search",
		"read_page desk.find":      "desk_find read_page",
		"desk desk.find run.job":   "desk_count desk_find",
		"search_documents run_sql": "find_values run_sql",
	} {
		r := start(t, say("Hello."))
		must(t, r.from.Servers["desk"].Check(t.Context()))
		a := r.ask(t, with(strings.Fields(names)...), agents.Scope{})
		req := r.Requests()[0]
		got := slices.Sorted(slices.Values(req.Tools))
		if !slices.Equal(got, strings.Fields("ask_user calculate "+want)) || req.ToolChoice == "required" || !strings.Contains(req.System, "Be the analyst.") {
			t.Errorf("%q gave the tools %v, with the choice %q", names, got, req.ToolChoice)
		}
		if down := slices.Contains(a.Notes, "The tools of run are unavailable right now."); down != strings.Contains(names, "run.job") {
			t.Errorf("%q gave the notes %q", names, a.Notes)
		}
	}
}

func TestBorrowedToolsKeepTheirGuards(t *testing.T) {
	r := start(t, call("run_sql", `{"query": "SELECT * FROM orders"}`), call("web_search", `{"query": "Marrowby"}`),
		call("web_search", `{"query": "market"}`), say("We have 742, the market 518 [1][7], a rival 6051."))
	a := r.ask(t, with("run_sql", "web_search"), agents.Scope{})
	if a.Text != "We have 742, the market 518 [1], a rival 6051(?)." {
		t.Errorf("text = %q", a.Text)
	}
	if len(a.Queries) != 1 || len(a.Sources) != 1 || !a.Private || !a.Unchecked {
		t.Errorf("evidence = %+v", a.Evidence)
	}
	if searches := r.web.Searches(); len(searches) != 1 || searches[0].Query != "market" {
		t.Errorf("searches = %v", searches)
	}
	if requests := r.Requests(); len(requests) != 5 || !strings.Contains(requests[0].System, "customer") || !strings.Contains(requests[4].LastUser(), "6051") {
		t.Errorf("want the schema in the prompt and one objection, in %d requests", len(requests))
	}
}

func TestAClosedDatabaseStaysUnknown(t *testing.T) {
	r := start(t, call("run_sql", `{"query": "SELECT * FROM orders"}`), say("I cannot see that."))
	a := r.ask(t, with("run_sql"), agents.Scope{Closed: []string{"shop"}})
	if last := r.Requests()[1].Body; a.Queries != nil || strings.Contains(last, "shop") || strings.Contains(last, "customer") {
		t.Errorf("request = %s", last)
	}
}

func TestAnMCPResultIsPrivateAndSupportsFigures(t *testing.T) {
	r := start(t, call("desk_find", "{}"), call("web_search", `{"query": "Quillfeather"}`), say("There are 93 tickets."))
	must(t, r.from.Servers["desk"].Check(t.Context()))
	if a := r.ask(t, with("desk", "web_search"), agents.Scope{}); !a.Private || len(r.web.Searches()) > 0 {
		t.Errorf("answer %+v after the searches %v", a, r.web.Searches())
	}
	r = start(t, call("desk_find", "{}"), say("There are 93 tickets."))
	must(t, r.from.Servers["desk"].Check(t.Context()))
	if a := r.ask(t, with("desk", "web_search", "run_sql"), agents.Scope{}); a.Text != "There are 93 tickets." || len(a.Notes) > 0 {
		t.Errorf("answer = %+v", a)
	}
}

func TestMistakesNameTheKey(t *testing.T) {
	r := start(t, say("Hello."))
	r.from.SQL, r.from.Unavailable = nil, map[string]string{"web_search": "[search]"}
	shaped := func(schema, template string) config.Expert {
		cfg := with()
		if schema != "" {
			cfg.OutputSchema = write(t, "schema.json", schema)
		}
		if template != "" {
			cfg.OutputTemplate = write(t, "out.tmpl", template)
		}
		return cfg
	}
	const schema = `{"type": "object", "properties": {"title": {"type": "string"}}}`
	for _, c := range []struct {
		cfg       config.Expert
		key, says string
	}{
		{with("websearch"), "tools", `"websearch" is unknown`},
		{with("run_sql"), "tools", "needs [[databases]]"},
		{with("web_search"), "tools", "needs [search]"},
		{with("desk.wipe"), "tools", "mcp_servers.tools"},
		{with("run"), "tools", "would be called run_sql"},
		{shaped("{", ""), "output_schema", "not a JSON Schema"},
		{shaped(`{"type": "array"}`, ""), "output_schema", "object"},
		{shaped(`{"type": "object", "$schema": "http://json-schema.org/draft-04/schema#"}`, ""), "output_schema", "draft-07"},
		{config.Expert{Name: "analyst", OutputSchema: "absent.json"}, "output_schema", "absent.json"},
		{shaped("", "x"), "output_template", "needs an output_schema"},
		{shaped(schema, "{{if}}"), "output_template", "out.tmpl:1"},
		{shaped(schema, "{{.titel}}"), "output_template", "titel"},
	} {
		_, err := custom.New(c.cfg, r.model, r.from)
		if err == nil || !strings.HasPrefix(err.Error(), "experts."+c.key+" of analyst: ") || !strings.Contains(err.Error(), c.says) {
			t.Errorf("error = %v, want one on %s that says %q", err, c.key, c.says)
		}
	}
}
