package mcptools_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/expert/mcptools"
	"github.com/switchboard/switchboard/model"
)

// TestMain makes the test binary a real MCP server when it is started as one.
func TestMain(m *testing.M) {
	if os.Getenv("DESK_KEY") == "" {
		m.Run()
		return
	}
	record(".", "starts", "start")
	if _, err := os.Stat("broken"); err == nil {
		fmt.Fprintln(os.Stderr, "bad key", os.Getenv("DESK_KEY"))
		os.Exit(1)
	}
	_ = desk(".").Run(context.Background(), &mcp.StdioTransport{})
}

func record(dir, name, line string) {
	if f, err := os.OpenFile(filepath.Join(dir, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(f, line)
		f.Close()
	}
}

func recorded(cfg mcptools.Config, name string) []string {
	data, _ := os.ReadFile(filepath.Join(cfg.Dir, name))
	return strings.Fields(string(data))
}

func desk(dir string) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "desk", Version: "1"}, nil)
	add := func(name string, run func(ctx context.Context, arguments string) string) {
		s.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			record(dir, "calls", name)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx, string(r.Params.Arguments))}}, IsError: name == "fail"}, nil
		})
	}
	for _, name := range []string{"echo", "ticket.close", "fail", "unlisted"} {
		add(name, func(_ context.Context, arguments string) string { return arguments })
	}
	add("env", func(context.Context, string) string { return strings.Join(os.Environ(), "\n") })
	add("flood", func(context.Context, string) string { return strings.Repeat("row ", 200_000) })
	add("hang", func(ctx context.Context, _ string) string {
		record(dir, "pid", strconv.Itoa(os.Getpid()))
		<-ctx.Done()
		return ""
	})
	return s
}

func process(t *testing.T) mcptools.Config {
	binary, err := os.Executable()
	must(t, err)
	return mcptools.Config{
		Name: "desk", Command: []string{binary}, Env: map[string]string{"DESK_KEY": "desk-secret"}, Dir: t.TempDir(), Approvers: []string{"U1"},
		Tools: []string{"echo", "ticket.close", "fail", "env", "flood", "hang"}, SafeTools: []string{"echo", "fail", "env", "flood"},
	}
}

func open(t *testing.T, cfg mcptools.Config) *mcptools.Server {
	s := mcptools.New(cfg, slog.New(slog.DiscardHandler))
	t.Cleanup(s.Close)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// A call is one use of a tool in a saved run, as an expert makes it.
type call struct{ *graph.Graph[outcome, outcome] }

type outcome struct {
	agents.Result
	Err string
}

func prepare(t *testing.T, s *mcptools.Server, name, arguments string) call {
	t.Helper()
	must(t, s.Check(t.Context()))
	tools := s.Tools(t.Context())
	tool := tools[slices.IndexFunc(tools, func(tool agents.Tool) bool { return tool.Name == name })]
	b := graph.New(func(s *outcome, u []outcome) error { *s = u[0]; return nil })
	b.Node("tool", func(ctx context.Context, _ outcome) (outcome, error) {
		result, err := tool.Run(ctx, agents.Work{}, json.RawMessage(arguments))
		if err == nil || errors.Is(err, graph.ErrPaused) || ctx.Err() != nil {
			return outcome{Result: result}, err
		}
		return outcome{result, err.Error()}, nil
	})
	b.Edge(graph.Start, "tool")
	b.Edge("tool", graph.End)
	g, err := b.Compile(graph.Config{Store: &graph.MemoryStore{}})
	must(t, err)
	return call{g}
}

func (c call) run(t *testing.T) graph.Checkpoint[outcome] {
	t.Helper()
	last, err := graph.Wait(c.Run(t.Context(), "t", outcome{}))
	must(t, err)
	return last
}

func (c call) decide(ctx context.Context, paused graph.Checkpoint[outcome], approved bool) (outcome, error) {
	last, err := graph.Wait(c.Resume(ctx, "t", map[string]any{paused.Pauses[0].ID: agents.Response{By: "Ada", Approved: approved}}))
	return last.State, err
}

func TestOnlyAllowedToolsAreOfferedByOneProcess(t *testing.T) {
	cfg := process(t)
	cfg.Tools = []string{"echo", "ticket.close", "typo"}
	s := open(t, cfg)
	if got := recorded(cfg, "starts"); len(got) != 0 {
		t.Error("New started the process")
	}
	if err := s.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "mcp_servers.tools: desk has no tool called typo") {
		t.Errorf("Check = %v", err)
	}
	var names []string
	for _, tool := range s.Tools(t.Context()) {
		names = append(names, tool.Name+string(tool.Parameters))
	}
	const schema = `{"properties":{},"type":"object"}`
	if !slices.Equal(names, []string{"desk_echo" + schema, "desk_ticket_close" + schema}) {
		t.Errorf("tools = %v", names)
	}
	s.Close()
	if tools, starts := s.Tools(t.Context()), recorded(cfg, "starts"); tools != nil || len(starts) != 1 {
		t.Errorf("after Close: %d tools and %d starts", len(tools), len(starts))
	}
}

func TestResults(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "the-bots-own")
	s := open(t, process(t))
	if got := prepare(t, s, "desk_env", "{}").run(t).State; !got.Private || !strings.Contains(got.Data, "desk-secret") || strings.Contains(got.Data, "the-bots-own") {
		t.Errorf("environment = %+v", got)
	}
	if got := prepare(t, s, "desk_flood", "{}").run(t).State; model.Tokens(got.Data) > 6100 || !strings.Contains(got.Text, "partial") {
		t.Errorf("a flood gave %d tokens and %q", model.Tokens(got.Data), got.Text)
	}
	if got := prepare(t, s, "desk_fail", `{"a":1}`).run(t).State; !got.Private || got.Data != `{"a":1}` || !strings.Contains(got.Text, "error") {
		t.Errorf("a failure = %+v", got)
	}
	for _, arguments := range []string{"", "[1]", `{"a":`, "{} {}"} {
		if got := prepare(t, s, "desk_ticket_close", arguments).run(t); len(got.Pauses) > 0 || !strings.Contains(got.State.Err, "one JSON object") {
			t.Errorf("arguments %q gave %+v", arguments, got)
		}
	}
}

func TestApproval(t *testing.T) {
	cfg := process(t)
	s := open(t, cfg)
	const arguments = "{\"id\":12345678901234567890,\"note\":\"```\u202e\"}"
	for _, approved := range []bool{false, true} {
		c := prepare(t, s, "desk_ticket_close", arguments)
		paused := c.run(t)
		var pause agents.Pause
		must(t, json.Unmarshal(paused.Pauses[0].Question, &pause))
		if want := "````json\n{\n  \"id\": 12345678901234567890,\n  \"note\": \"```\\u202e\"\n}\n````"; !strings.HasSuffix(pause.Text, want) || !slices.Equal(pause.Deciders, cfg.Approvers) {
			t.Errorf("pause = %+v", pause)
		}
		if calls := recorded(cfg, "calls"); len(calls) > 0 {
			t.Fatalf("%v ran unapproved", calls)
		}
		got, err := c.decide(t.Context(), paused, approved)
		must(t, err)
		if approved != (got.Data == arguments) || approved == strings.Contains(got.Err, "Ada rejected") {
			t.Errorf("approved = %v gave %+v", approved, got)
		}
	}
}

func TestAServerKilledHalfWayIsRestartedAndTheCallIsNot(t *testing.T) {
	cfg := process(t)
	s := open(t, cfg)
	c := prepare(t, s, "desk_hang", "{}")
	paused, done := c.run(t), make(chan outcome, 1)
	go func() {
		got, _ := c.decide(t.Context(), paused, true)
		done <- got
	}()
	until(t, "the call", func() bool { return len(recorded(cfg, "pid")) > 0 })
	pid, err := strconv.Atoi(recorded(cfg, "pid")[0])
	must(t, err)
	child, err := os.FindProcess(pid)
	must(t, err)
	must(t, child.Kill())
	if got := <-done; len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "was lost during hang") {
		t.Errorf("result = %+v", got)
	}
	prepare(t, s, "desk_echo", "{}").run(t)
	if calls := recorded(cfg, "calls"); !slices.Equal(calls, []string{"hang", "echo"}) {
		t.Errorf("calls = %v", calls)
	}
}

func TestAnApprovedCallIsNotRepeatedWhenTheRunResumes(t *testing.T) {
	cfg := process(t)
	c := prepare(t, open(t, cfg), "desk_hang", "{}")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	paused, done := c.run(t), make(chan struct{})
	go func() {
		defer close(done)
		_, _ = c.decide(ctx, paused, true)
	}()
	until(t, "the call", func() bool { return len(recorded(cfg, "pid")) > 0 })
	cancel()
	<-done
	last, err := graph.Wait(c.Resume(t.Context(), "t", nil))
	if calls := recorded(cfg, "calls"); err != nil || len(calls) != 1 || !strings.Contains(last.State.Err, "not repeated") {
		t.Errorf("resumed to %+v, %v after the calls %v", last.State, err, calls)
	}
}

func TestACallIsBoundedInTime(t *testing.T) {
	cfg := process(t)
	cfg.SafeTools, cfg.Timeout = cfg.Tools, 50*time.Millisecond
	if got := prepare(t, open(t, cfg), "desk_hang", "{}").run(t).State; !strings.Contains(got.Text, "did not finish within 50ms") {
		t.Errorf("result = %+v", got)
	}
}

func TestADeadServerHasNoToolsUntilItRecovers(t *testing.T) {
	cfg := process(t)
	record(cfg.Dir, "broken", "")
	s := open(t, cfg)
	if err := s.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "mcp_servers.command") || !strings.Contains(err.Error(), "bad key") || strings.Contains(err.Error(), "desk-secret") {
		t.Errorf("Check = %v", err)
	}
	const steps = 50
	for range steps {
		if tools := s.Tools(t.Context()); tools != nil {
			t.Fatalf("tools = %v", tools)
		}
	}
	if starts := len(recorded(cfg, "starts")); starts >= steps {
		t.Errorf("%d starts: it does not back off", starts)
	}
	must(t, os.Remove(filepath.Join(cfg.Dir, "broken")))
	until(t, "the tools", func() bool { return len(s.Tools(t.Context())) > 0 })
}

func TestHTTP(t *testing.T) {
	cfg := process(t)
	var handler atomic.Pointer[mcp.StreamableHTTPHandler]
	restart := func() {
		handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return desk(cfg.Dir) }, nil))
	}
	restart()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer header-secret" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		handler.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	cfg.Command, cfg.URL = nil, site.URL+"/mcp?key=url-secret"
	if err := open(t, cfg).Check(t.Context()); err == nil || !strings.Contains(err.Error(), "Unauthorized") {
		t.Errorf("Check without the header = %v", err)
	}

	cfg.Headers = map[string]string{"Authorization": "Bearer header-secret"}
	s := open(t, cfg)
	c := prepare(t, s, "desk_ticket_close", `{"id":7}`)
	paused := c.run(t)
	restart() // which forgets the session
	if got, err := c.decide(t.Context(), paused, true); err != nil || got.Data != `{"id":7}` || len(recorded(cfg, "calls")) != 1 {
		t.Errorf("after the server's restart: %+v, %v", got, err)
	}

	c = prepare(t, s, "desk_echo", "{}")
	site.Close()
	if got := c.run(t).State; !strings.Contains(got.Text, "cannot be run") || s.Tools(t.Context()) != nil {
		t.Errorf("with the server down: %+v", got)
	}
	if err := s.Check(t.Context()); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("Check = %v", err)
	}
}
