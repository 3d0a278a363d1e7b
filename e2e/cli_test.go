package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func TestAsk(t *testing.T) {
	w := atTerminal(t)
	w.shop("")
	w.on("revenue", plot{route: "sql", calls: calling("", sumOrders).calls, text: "it was 742."})
	w.on("shops", calling("general", whichShop))
	out := w.ok("ask", "--thread", "t", "--json", "Tell me about revenue")
	if !json.Valid([]byte(out)) {
		t.Errorf("not one JSON object: %s", out)
	}
	w.contains("the JSON", out, `"answer":"Re revenue`, `"route":"sql"`, `"usage":{"model_calls":`,
		`"queries":[{"database":"shop","sql":"`+sumQuery+`","columns":["revenue"],"rows":[[742]],"truncated":false,"name":"r1","title":"revenue"}]`)

	w.contains("the answer", w.ok("ask", "--thread", "t", "general: Tell me about more"), "Re more", "general expert")
	w.contains("the follow-up", w.sent("more"), "it was 742.")
	w.ok("ask", "Tell me about nothing")
	w.lacks("a question with no thread", w.sent("nothing"), "742")

	w.contains("the question back", w.ok("ask", "--thread", "t", "Tell me about shops"), "Which shop?", "South")
	w.contains("the resumed answer", w.ok("ask", "--thread", "t", "2"), "answered: South")

	w.contains("the list", w.ok("trace"), "sql", "answered", "Tell me about revenue")
	w.contains("the trace", w.ok("trace", "1"), "Route sql (by model)", "router", "run_sql")
	w.ok("backup", "copy.db")
	w.ok("ask", "--thread", "t", "/reset")
	w.lacks("the traces and the export", w.ok("trace")+w.ok("export"), "revenue")
	w.memory = "copy.db"
	w.writeConfig()
	w.contains("the backup", w.ok("export"), "it was 742.")
}

func TestExitCodesAndMessages(t *testing.T) {
	w := atTerminal(t)
	w.write("typo.toml", "[model]\n\nnmae = 'x'\n")
	w.write("key.toml", fmt.Sprintf("[model]\nbase_url = %q\napi_key = 'sk-wrong'\nname = 'sim'\n[[databases]]\nname = 'gone'\nurl = 'gone.sqlite'\n", w.server.URL))
	w.write("token.toml", "[slack]\nbot_token = 'xoxb-1'\napp_token = 'xoxb-2'\n")
	w.write("empty.toml", "")
	for args, want := range map[string]struct {
		code  int
		words []string
	}{
		"fly":                          {2, []string{"unknown command"}},
		"ask":                          {2, []string{"bot ask --help"}},
		"graph --format png":           {2, []string{"mermaid or ascii"}},
		"run":                          {2, []string{"[slack] or [discord]"}},
		"ask --config typo.toml hi":    {2, []string{"line 3", "model.nmae"}},
		"ask --config missing.toml hi": {2, []string{"missing.toml"}},
		"ask --config empty.toml hi":   {2, []string{"OPENAI_API_KEY"}},
		"run --config token.toml":      {2, []string{"slack.app_token", "xapp-"}},
		"ask --config key.toml hi":     {1, []string{"api_key"}},
		"doctor --config key.toml":     {1, []string{"ok    memory", "FAIL  model", "api_key", "FAIL  database gone"}},
		"graph --format ascii":         {0, []string{"router    -?>", "general", "tools --> model"}},
		"graph":                        {0, []string{"flowchart"}},
		"manifest slack":               {0, []string{"app_mention", "/switchboard"}},
		"manifest discord":             {0, []string{"oauth2/authorize", "Intents"}},
		"version":                      {0, []string{"switchboard"}},
		"ask /help":                    {0, []string{"general:", "reset"}},
	} {
		out, errs, code := w.cli("", strings.Fields(args)...)
		if code != want.code {
			t.Errorf("bot %s: exit code %d, want %d\n%s", args, code, want.code, errs)
		}
		w.contains("bot "+args, out+errs, want.words...)
		w.lacks("bot "+args, out+errs, "sk-wrong", "xoxb-2")
	}
}

func TestInitWritesAConfigThatWorks(t *testing.T) {
	w := atTerminal(t)
	open := modelsim.New(w.respond)
	defer open.Close()
	w.write("sales.csv", "region,total\nNorth,5\n")
	w.write("handbook/leave.md", "# Leave\nTwenty days.\n")
	w.write("handbook/broken.pdf", "not a PDF")
	out, errs, _ := w.cli(open.URL+"\nn\nsim\n\nn\nn\nsales.csv\nSales\nhandbook\nnone\n", "init")
	w.contains("bot init", out+errs, "ok    database main", "1 of 2 files cannot be read", "broken.pdf")
	w.contains("bot ask", w.ok("ask", "Tell me about it in 100 words"), "Re it, in a held step")
	if _, _, code := w.cli("", "init"); code != 2 {
		t.Errorf("a second init: exit code %d, want 2", code)
	}
	w.write("handbook/pay.txt", "Monthly.")
	w.contains("bot index", w.ok("index"), "1 added", "broken.pdf")

	out, _, _ = w.cli("\n\ny\ny\n123\n\n\ntavily\n", "init", "--config", "hosted.toml")
	w.contains("bot init", out, "api.slack.com/apps", "client_id=123", "SLACK_BOT_TOKEN, SLACK_APP_TOKEN, DISCORD_TOKEN, TAVILY_API_KEY")
}

func TestPromptOverrides(t *testing.T) {
	w := atTerminal(t)
	w.configure("[bot]\nprompts = 'prompts'")
	w.contains("the list", w.ok("prompts"), "router\n", "sql\n", "general\n")
	w.ok("prompts", "--export", "prompts")
	w.write("prompts/general.tmpl", "\uFEFFSpeak like a pirate.\r\n")
	w.ok("ask", "Tell me about parrots")
	w.contains("the request", w.sent("parrots"), "Speak like a pirate.")
	w.write("prompts/question.tmpl", "{{.Txet}}")
	if _, errs, code := w.cli("", "doctor"); code != 2 || !strings.Contains(errs, "question.tmpl") || !strings.Contains(errs, "Txet") {
		t.Errorf("a broken prompt: exit code %d, %s", code, errs)
	}
}

func TestEventsOverHTTPAndTheOperatorsRoutes(t *testing.T) {
	w, slack := onSlack(t, slacksim.HTTP())
	w.configure("[http]\nlisten = '127.0.0.1:0'")
	w.bot = w.spawn()
	w.until("the bot is up", func() bool { return strings.Contains(w.bot.Log(), "up=true") })
	slack.DeliverTo(w.address(w.bot) + "/slack/events")
	w.ask(w.Channel(), "Zanzibarite")
	w.settle(1)
	for _, path := range []string{"/healthz", "/readyz"} {
		if status, body := w.get(w.bot, path); status != http.StatusOK {
			t.Errorf("%s: %d %s", path, status, body)
		}
	}
	w.until("the question is counted", func() bool {
		_, metrics := w.get(w.bot, "/metrics")
		return strings.Contains(metrics, `switchboard_questions_total{outcome="answered",platform="slack",route="general"} 1`)
	})
	_, metrics := w.get(w.bot, "/metrics")
	w.contains("the metrics", metrics, "switchboard_queue_depth 0", "switchboard_first_word_seconds_count", "switchboard_tokens_total")
	w.contains("the log", w.bot.Log(), "question=1")
	w.lacks("the log", w.bot.Log(), "Zanzibarite", slacksim.BotToken)
}

func TestReadinessFollowsTheSocket(t *testing.T) {
	w, slack := onSlack(t)
	w.configure("[http]\nlisten = '127.0.0.1:0'")
	w.start()
	slack.Refuse("apps.connections.open", "internal_error")
	w.Drop()
	for _, want := range []int{http.StatusServiceUnavailable, http.StatusOK} {
		w.until(fmt.Sprint("/readyz gives ", want), func() bool { status, _ := w.get(w.bot, "/readyz"); return status == want })
		slack.Refuse("apps.connections.open", "")
	}
}

func copyInto(w *world, files ...string) {
	for _, file := range files {
		data, err := os.ReadFile(file)
		w.must(err)
		w.write(filepath.Base(file), string(data))
	}
}
