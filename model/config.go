package model

import (
	"cmp"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
)

// Config says which model to call, and how.
type Config struct {
	// BaseURL ends in the API's version, such as /v1. Empty means OpenAI.
	BaseURL string
	// APIKey may be empty for a server that needs none.
	APIKey string
	// Headers go with every request, for a gateway that needs them. Their values
	// are kept as secret as the key.
	Headers map[string]string
	// Name is the server's name for the model. It has a default at OpenAI only.
	Name string
	// API is "chat", the default, or "responses". What a server accepts only on
	// the second is sent there in any case.
	API string
	// Tools says how tools are offered: "native" uses the API's tool calls, and
	// "schema" holds each step to a JSON Schema, which small local models do
	// better with. "auto", the default, starts native and changes over for good
	// if the model shows that it needs to.
	Tools string
	// ContextTokens is the size of the model's window. Zero means 128,000.
	ContextTokens int
	// Timeout is the longest silence from the model before a call counts as
	// failed. It restarts with every chunk. Zero means one minute.
	Timeout time.Duration
	// ReasoningEffort is passed on if set, such as "none" or "low".
	ReasoningEffort string
	// Temperature is left to the server if nil, or if the model accepts none.
	Temperature *float64
	// MaxOutputTokens caps a reply, reasoning included. Zero means no cap.
	MaxOutputTokens int
	// Vision says that the model accepts images. Otherwise they are left out.
	Vision bool
	// Fallbacks are tried in order when this model fails. One without a BaseURL
	// is on the same server and shares its key and headers. Timeout is inherited too.
	Fallbacks []Config
	// Logger hears of retries and outages. Nil means [slog.Default].
	Logger *slog.Logger
}

const (
	openAIURL   = "https://api.openai.com/v1"
	openAIModel = openai.GPT5Dot4Mini

	chatAPI      = "chat"
	responsesAPI = "responses"
)

func (c Config) withDefaults() Config {
	c.BaseURL = strings.TrimRight(cmp.Or(c.BaseURL, openAIURL), "/")
	if c.BaseURL == openAIURL {
		c.Name = cmp.Or(c.Name, openAIModel)
	}
	c.APIKey = strings.TrimSpace(c.APIKey)
	c.API = cmp.Or(c.API, chatAPI)
	c.Tools = cmp.Or(c.Tools, autoTools)
	c.ContextTokens = cmp.Or(c.ContextTokens, 128_000)
	c.Timeout = cmp.Or(c.Timeout, time.Minute)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return c
}

// under completes a fallback from the first model's settings. A key or header is
// never lent to another server.
func (c Config) under(first Config) Config {
	if c.BaseURL == "" {
		c.BaseURL, c.APIKey = first.BaseURL, cmp.Or(c.APIKey, first.APIKey)
		if c.Headers == nil {
			c.Headers = first.Headers
		}
	}
	c.Timeout, c.Logger = cmp.Or(c.Timeout, first.Timeout), cmp.Or(c.Logger, first.Logger)
	return c.withDefaults()
}

func (c Config) validate() error {
	u, err := url.Parse(c.BaseURL)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery != "":
		return errors.New("base_url: want an address such as " + openAIURL + " or http://localhost:11434/v1")
	case c.Name == "":
		return errors.New("name: missing; give the model's name as the server lists it")
	case c.API != chatAPI && c.API != responsesAPI:
		return errors.New(`api: want "chat" or "responses"`)
	case c.Tools != autoTools && c.Tools != nativeTools && c.Tools != schemaTools:
		return errors.New(`tools: want "auto", "native" or "schema"`)
	case c.ContextTokens < 0:
		return errors.New("context_tokens: want the size of the model's window, such as 128000")
	case c.Timeout < 0:
		return errors.New(`timeout: want a positive duration, such as "60s"`)
	case c.MaxOutputTokens < 0 || c.MaxOutputTokens >= c.ContextTokens:
		return errors.New("max_output_tokens: want a positive number below context_tokens")
	case c.Temperature != nil && !(*c.Temperature >= 0 && *c.Temperature <= 2):
		return errors.New("temperature: want a number from 0 to 2")
	}
	return checkHeaders(c.Headers)
}
