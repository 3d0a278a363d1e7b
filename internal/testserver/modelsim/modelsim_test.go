package modelsim_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func TestRefusesWhatOpenAIRefuses(t *testing.T) {
	s := modelsim.New(func(r modelsim.Request) modelsim.Response {
		return modelsim.Response{Text: r.LastUser() + "+" + strings.Join(r.ToolResults(), "+")}
	}, modelsim.Window(100))
	defer s.Close()
	const (
		system = `{"role":"system","content":"s"}`
		user   = `{"role":"user","content":"u"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"1","type":"function","function":{"name":"f"}}]}`
		result = `{"role":"tool","tool_call_id":"1","content":"r"}`
	)
	messages := func(list ...string) string { return `"messages":[` + strings.Join(list, ",") + `]` }
	for want, fields := range map[string]string{
		`"content":"u+r"`:         messages(system, user, call, result),
		"first and only":          messages(system, system, user),
		"last tool call":          messages(user, call),
		"before message 2":        messages(user, call, user),
		"without its call":        messages(user, result),
		"has no content":          messages(`{"role":"user"}`),
		"only with tools":         messages(user) + `,"tool_choice":"none"`,
		"context_length_exceeded": messages(user) + `,"max_tokens":100`,
		"require every property":  messages(user) + `,"response_format":{"json_schema":{"name":"n","strict":true,"schema":{"properties":{"a":{}}}}}`,
	} {
		resp, err := http.Post(s.URL+"/chat/completions", "application/json", strings.NewReader(`{"model":"m","stream":true,`+fields+`}`))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if !strings.Contains(string(body), want) {
			t.Errorf("%s gave %s, want %s", fields, body, want)
		}
	}
}
