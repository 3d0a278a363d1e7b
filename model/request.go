package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/sashabaranov/go-openai"
)

const (
	variedTemperature = 0.8
	schemaName        = "reply"
)

// tune sets the fields that both APIs share. go-openai would drop a temperature
// of zero, and has no cache key for chats.
func (a *attempt) tune(req Request) {
	if a.Temperature != nil && !a.assumes(fixedTemperature) {
		temperature := *a.Temperature
		if req.Varied {
			temperature = max(temperature, variedTemperature)
		}
		a.set("temperature", temperature)
	}
	if a.BaseURL == openAIURL { // other servers may refuse the field
		// Prompts put their stable text first, so those that begin alike share a cache.
		sum := sha256.Sum256([]byte(req.System[:min(len(req.System), 256)]))
		a.set("prompt_cache_key", fmt.Sprintf("%x", sum[:8]))
	}
}

// content is what m says to this server. Only a message with tool calls may be empty.
func (s *server) content(m Message) (text string, imageURLs []string) {
	if len(m.Images) > 0 && (!s.Vision || m.Role != User) {
		return m.Text + "\n[An image was attached, which you cannot see.]", nil
	}
	for _, image := range m.Images {
		imageURLs = append(imageURLs, "data:"+http.DetectContentType(image)+";base64,"+base64.StdEncoding.EncodeToString(image))
	}
	if len(m.Calls) > 0 {
		return m.Text, imageURLs
	}
	return cmp.Or(m.Text, "(empty)"), imageURLs
}

// replayedArguments is always JSON, since servers parse the calls in a history
// and would refuse the very request that lets the model correct itself.
func (c ToolCall) replayedArguments() string {
	if !json.Valid([]byte(c.Arguments)) {
		return "{}"
	}
	return c.Arguments
}

func (t Tool) definition() openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.parameters()}
}

func (t Tool) parameters() json.RawMessage {
	if len(t.Parameters) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Parameters
}

// toolChoice is nil unless there is a choice to make.
func (r Request) toolChoice() any {
	if r.ToolChoice == "" || len(r.Tools) == 0 {
		return nil
	}
	return r.ToolChoice
}
