package config_test

import (
	"regexp"
	"strings"
	"testing"
)

func TestHeadersStayWithTheirServer(t *testing.T) {
	t.Setenv("GATEWAY_KEY", "s3cret")
	c, err := load(t, t.TempDir(), `
		model.headers = { X-Key = "${GATEWAY_KEY}" }
		model.fallbacks = [{ name = "near" }, { name = "far", base_url = "http://127.0.0.1:1/v1" }]
		models = [{ name = "bare", headers = {} }]
		embeddings.name = "e"`)
	if err != nil {
		t.Fatal(err)
	}
	near, far := c.Model.Fallbacks[0], c.Model.Fallbacks[1]
	if near.Headers["X-Key"] != "s3cret" || c.Embeddings.Headers["X-Key"] != "s3cret" || len(far.Headers)+len(c.Models[0].Headers) > 0 {
		t.Errorf("model %+v, models %+v, embeddings %+v", c.Model, c.Models, c.Embeddings)
	}
}

func TestComposeGivesTheBotItsServersWindow(t *testing.T) {
	compose := read(t, "../../../compose.yaml")
	window := regexp.MustCompile(`(\w+): &window \$\{\w+:-32768\}`).FindStringSubmatch(compose)
	if window == nil || !strings.Contains(compose, "OLLAMA_CONTEXT_LENGTH: *window") {
		t.Fatal("compose.yaml does not give both services one window")
	}
	t.Setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
	t.Setenv(window[1], "32768")
	for text, want := range map[string]int{
		"": 32768,
		"model.base_url = 'http://127.0.0.1:1/v1'": 32768,
		"model.base_url = 'http://127.0.0.1:2/v1'": 128000,
		"model.context_tokens = 8192":              8192,
	} {
		if c, err := load(t, t.TempDir(), text); err != nil || c.Model.ContextTokens != want {
			t.Errorf("%q: want a window of %d; got %+v, %v", text, want, c, err)
		}
	}
	t.Setenv(window[1], "32k")
	if _, err := load(t, t.TempDir(), ""); err == nil || !strings.Contains(err.Error(), window[1]) {
		t.Errorf("error = %v, want one that names the variable", err)
	}
}
