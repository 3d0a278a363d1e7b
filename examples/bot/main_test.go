package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
	"github.com/switchboard/switchboard/model"
)

func TestMain(m *testing.M) {
	if os.Getenv("RUN_EXAMPLE") != "" {
		main()
		return
	}
	m.Run()
}

func TestTheNewExpertAnswersOnSlack(t *testing.T) {
	server := modelsim.New(func(r modelsim.Request) modelsim.Response {
		if r.Routes != nil {
			return modelsim.Response{Text: `{"route": "primes"}`}
		}
		if results := r.ToolResults(); results != nil {
			return modelsim.Response{Text: "Prime: " + results[0]}
		}
		return modelsim.Response{Calls: []model.ToolCall{modelsim.Call("is_prime", `{"N": 1000003}`)}}
	})
	defer server.Close()
	slack := slacksim.New()
	defer slack.Shutdown()
	ada, channel := slack.User("Ada"), slack.Channel()

	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), append(os.Environ(), "RUN_EXAMPLE=1"), t.Output()
	config := fmt.Sprintf("[model]\nbase_url = %q\nname = %q\n%s", server.URL, modelsim.Name, slack.Config())
	if err := os.WriteFile(filepath.Join(cmd.Dir, "config.toml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}()

	until(t, "the bot connects", func() bool { return slack.Connections() > 0 })
	slack.Say(channel, ada, "Is 1000003 a prime?")
	until(t, "the expert answers", func() bool {
		return slices.ContainsFunc(slack.Replies(channel), func(m testserver.Message) bool {
			return strings.Contains(m.Text, "Prime: true") && strings.Contains(m.Text, "primes expert")
		})
	})
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
