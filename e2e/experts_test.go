package e2e_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/searchsim"
)

const asMCPServer = "E2E_MCP_SERVER"

// serveMCP is the test binary as an MCP server. Each call leaves a file.
func serveMCP() error {
	s := mcp.NewServer(&mcp.Implementation{Name: "desk", Version: "1"}, nil)
	s.AddTool(&mcp.Tool{Name: "close", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		_, err := os.MkdirTemp(".", "closed")
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ticket closed"}}}, err
	})
	return s.Run(context.Background(), &mcp.StdioTransport{})
}

func TestAnMCPToolRunsOnceApproved(t *testing.T) {
	onBoth(t, func(w *world) {
		self, err := os.Executable()
		w.must(err)
		w.configure(`[[mcp_servers]]
name = 'desk'
command = [%q]
env = { %s = '1' }
tools = ['close']
approvers = [%q]
[[mcp_servers]]
name = 'dead'
command = ['false']
tools = ['x']
safe_tools = ['x']
[[experts]]
name = 'support'
description = 'Tickets'
tools = ['desk', 'dead']`, self, asMCPServer, w.minjun)
		w.on("ticket", calling("support", call("desk_close", "id", 4711)))
		closed := func() int { found, _ := filepath.Glob(filepath.Join(w.dir, "closed*")); return len(found) }
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about ticket")
		prompt := w.sees(room, "Approval needed", "4711")
		w.crash()
		before := closed()
		w.Click(prompt, w.minjun, "Approve")
		w.Click(prompt, w.minjun, "Approve")
		w.sees(room, "no longer open")
		w.contains("the answer", w.answer(room, "ticket").Text, "ticket closed", "support expert")
		if before != 0 || closed() != 1 {
			w.Errorf("the tool ran %d times before approval and %d in all", before, closed())
		}
	})
}

func TestAPlanGathersEveryStepsEvidence(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("")
		web := w.web(searchsim.Result{Title: "Market report", URL: "https://news.example/market", Snippet: "The market took 9000."})
		w.on("growth", plot{route: "plan", text: "we took 742 of 9000 [1]."})
		w.on("ours", plot{route: "sql", calls: calling("", sumOrders, whichShop).calls, text: "742."})
		w.on("market", plot{route: "search", calls: calling("", call("web_search", "query", "growth")).calls, text: "9000 [1]."})
		w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
			if strings.Contains(r.System, "Experts have worked on parts") {
				return modelsim.Response{Text: "Re growth: we took 742 of 9000 [1]."}, true
			}
			return modelsim.Response{Text: `{"steps":[{"expert":"sql","question":"Tell me about ours","needs":[]},{"expert":"search","question":"Tell me about market","needs":[]}]}`},
				strings.Contains(string(r.Schema), "steps")
		})
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about growth")
		prompt := w.sees(room, "Which shop?")
		w.crash()
		w.Click(prompt, w.ada, "North")
		report := w.answer(room, "growth").Text
		w.contains("the report", report, "742 of 9000 [1]", sumQuery, "https://news.example/market", "plan expert")
		w.lacks("the report", report, "(?)")
		if n := len(web.Searches()); n != 1 {
			w.Errorf("%d searches, want 1", n)
		}
	})
}

func TestThinkAndTheQuiz(t *testing.T) {
	onBoth(t, func(w *world) {
		copyInto(w, "../examples/quiz/schema.json", "../examples/quiz/quiz.md.tmpl")
		quiz, err := os.ReadFile("../examples/quiz/config.toml")
		w.must(err)
		w.configure("%s", quiz)
		w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
			return modelsim.Response{Text: `{"title":"Planets","questions":[{"question":"Which is red?","choices":["Mars","Venus","Earth","Saturn"],"answer":"A","why":"Rust."}]}`}, subject(r) == "planets" && r.Routes == nil
		})
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "quiz: Tell me about planets")
		w.lacks("the quiz", w.sees(room, "Which is red?", "Mars", "quiz expert").Text, "{")
		w.Say(room, w.ada, "think: Tell me about riddles")
		w.sees(room, "budget of 9", "think expert")
	})
}

func TestASmallModelsFirstQuestionIsRoutedOnTheSchemaAndSetsNoSchedule(t *testing.T) {
	w := atTerminal(t)
	w.modelKeys = "tools = 'schema'"
	w.shop("")
	w.ok("ask", "Tell me about totals for each customer")
	w.contains("the requests", w.sent("totals"), "ours has data on")
	w.lacks("the requests", w.sent("totals"), "cron")
	w.ok("ask", "Tell me about news each second Monday")
	w.contains("the requests", w.sent("news"), "cron")
}
