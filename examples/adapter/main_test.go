package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func TestThePlatformGetsExpertsMemoryAndCommands(t *testing.T) {
	server := modelsim.New(func(r modelsim.Request) modelsim.Response {
		if r.Routes != nil {
			return modelsim.Response{Text: `{"route": "general"}`}
		}
		return modelsim.Response{Text: fmt.Sprint("I know Ada: ", strings.Contains(r.Body, "I am Ada"))}
	})
	defer server.Close()
	file := filepath.Join(t.TempDir(), "config.toml")
	config := fmt.Sprintf("[model]\nbase_url = %q\nname = %q\n", server.URL, modelsim.Name)
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}

	var out strings.Builder
	err := run(t.Context(), file, strings.NewReader("I am Ada\nWho am I?\nreset\nWho am I?\n"), &out)
	want := "I know Ada: true\nI know Ada: true\nreader reset my memory of this conversation.\nI know Ada: false\n"
	if err != nil || out.String() != want {
		t.Errorf("output = %q, %v; want %q", out.String(), err, want)
	}
}
