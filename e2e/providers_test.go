package e2e_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func TestFirstQuestionsOnAServerLikeClaude(t *testing.T) {
	askAPickyServer(t, 2, func(body gjson.Result) string {
		format := body.Get("response_format")
		switch {
		case body.Get("tool_choice").Str == "required":
			return `tool_choice: type "tool" and "any" are not supported for this model.`
		case format.Exists() && format.Get("type").Str != "json_schema":
			return "response_format.type: Input should be 'json_schema'"
		case strings.Contains(format.Raw, `"maxItems"`):
			return "output_config.format.schema: For 'array' type, property 'maxItems' is not supported"
		}
		return ""
	})
}

func TestFirstQuestionsOnAServerLikeDeepSeek(t *testing.T) {
	askAPickyServer(t, 3, func(body gjson.Result) string {
		format := body.Get("response_format.type").Str
		switch {
		case body.Get("tool_choice").Exists():
			return "Thinking mode does not support this tool_choice"
		case format == "json_schema":
			return "This response_format type is unavailable now"
		case format == "json_object" && !strings.Contains(strings.ToLower(body.Get("messages").Raw), "json"):
			return "Prompt must contain the word 'json' in some form to use 'response_format' of type 'json_object'."
		}
		for _, m := range body.Get("messages").Array() {
			if m.Get("tool_calls").Exists() && !m.Get("reasoning_content").Exists() {
				return "The `reasoning_content` in the thinking mode must be passed back to the API."
			}
		}
		return ""
	})
}

// askAPickyServer puts a SQL question and a plan to a server that gives a 400
// whenever refuse gives a reason, and that has this many things to teach.
func askAPickyServer(t *testing.T, lessons int, refuse func(body gjson.Result) string) {
	w, _ := onDiscord(t)
	w.shop("")
	w.web() // a plan is on offer only with several sources
	w.on("revenue", plot{route: "sql", calls: calling("", sumOrders).calls, text: "it was 742."})
	w.on("growth", plot{route: "plan"})
	w.on("ours", plot{route: "sql", calls: calling("", sumOrders).calls, text: "742."})
	w.on("theirs", calling("search", call("web_search", "query", "market")))
	w.server.SetScript(func(r modelsim.Request) modelsim.Response {
		if why := refuse(gjson.Parse(r.Body)); why != "" {
			return modelsim.Response{Status: http.StatusBadRequest, Text: why}
		}
		if _, stated, ok := strings.Cut(r.System, "matches this JSON Schema:\n"); ok {
			r.Schema, r.Routes = []byte(stated), nil
			for _, route := range gjson.Get(stated, "properties.route.enum").Array() {
				r.Routes = append(r.Routes, route.Str)
			}
		}
		switch {
		case gjson.GetBytes(r.Schema, "properties.steps").Exists():
			return modelsim.Response{Text: `{"steps":[{"expert":"sql","question":"Tell me about ours","needs":[]},
				{"expert":"search","question":"Tell me about theirs","needs":[1]}]}`}
		case strings.Contains(r.System, "Experts have worked on parts"):
			return modelsim.Response{Text: "Re growth: we took 742."}
		}
		return w.respond(r)
	})
	w.start()

	w.contains("the answer", w.ask(w.Channel(), "revenue").Text, "742", sumQuery, "sql expert")
	w.contains("the report", w.ask(w.Channel(), "growth").Text, "we took 742", sumQuery, "plan expert")
	if len(w.requests("theirs")) == 0 {
		t.Error("the plan's second step did not run")
	}
	w.lacks("the log", w.bot.Log(), "model call failed")
	if n := strings.Count(w.bot.Log(), "adapting to the model"); n != lessons {
		t.Errorf("%d log lines about the server, want %d", n, lessons)
	}
}

func TestAnEndlessAnswerMakesAFewMessages(t *testing.T) {
	w, _ := onDiscord(t)
	w.on("everything", plot{text: strings.Repeat("and furthermore, ", 5000)})
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about everything")
	w.sees(room, "cut off")
	if messages, calls := len(w.Replies(room)), len(w.requests("everything")); messages > 6 || calls != 1 {
		t.Errorf("%d messages from %d calls", messages, calls)
	}
}

func TestAGatewayGetsItsHeader(t *testing.T) {
	w := atTerminal(t)
	behind, err := url.Parse(strings.TrimSuffix(w.server.URL, "/v1"))
	w.must(err)
	gateway := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(behind)
		r.Out.Header.Set("Authorization", "Bearer "+r.In.Header.Get("X-Gateway-Key"))
	}})
	defer gateway.Close()
	w.write("config.toml", "[model]\nname = 'sim'\nbase_url = '"+gateway.URL+"/v1'\nheaders = { X-Gateway-Key = '"+modelKey+"' }")
	w.contains("the answer", w.ok("ask", "Tell me about gateways"), "Re gateways")
}
