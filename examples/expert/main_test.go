package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestMain(m *testing.M) {
	if os.Getenv("RUN_EXAMPLE") != "" {
		main()
		return
	}
	m.Run()
}

func TestTheNewExpertAnswersWithItsTool(t *testing.T) {
	server := modelsim.New(func(r modelsim.Request) modelsim.Response {
		switch results := r.ToolResults(); {
		case r.Routes != nil:
			return modelsim.Response{Text: `{"route": "primes"}`}
		case results != nil:
			return modelsim.Response{Text: strings.Join(results, ", ")}
		}
		return modelsim.Response{Calls: []model.ToolCall{modelsim.Call("is_prime", `{"N": 1000003}`), modelsim.Call("is_prime", `{"N": 1000001}`)}}
	}, modelsim.Key("example-key"))
	defer server.Close()

	cmd := exec.CommandContext(t.Context(), os.Args[0], "Are 1000003 and 1000001 primes?")
	cmd.Env = append(os.Environ(), "RUN_EXAMPLE=1", "OPENAI_BASE_URL="+server.URL, "OPENAI_API_KEY=example-key", "OPENAI_MODEL="+modelsim.Name)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if want := "primes: true, false\n"; err != nil || string(out) != want {
		t.Errorf("output = %q, %v; want %q", out, err, want)
	}
}
