package model

import (
	"strings"

	"github.com/sashabaranov/go-openai"
)

// A quirk is a way in which a server departs from the common request form. A
// name does not always tell (a deployment may be called anything), so quirks
// are also learnt from the server's first refusal.
type quirk uint32

const (
	fixedTemperature     quirk = 1 << iota
	completionTokens           // max_completion_tokens in place of max_tokens
	noStreamOptions            // and so no token counts
	noEncryptedReasoning       // a Responses model that does not reason
	needsReasoning             // reasoning_content on each assistant message, if only empty
	needsSignature             // a thought signature on each tool call, if only a placeholder
	noNativeTools              // tools are refused altogether
)

func (s *server) knows() quirk { return quirk(s.quirks.Load()) }

func (s *server) has(q quirk) bool { return s.knows()&q != 0 }

// learn remembers q for all later calls. Of the calls that learn it, the first
// logs why, which must hold no secret.
func (s *server) learn(q quirk, why string) {
	if known := quirk(s.quirks.Or(uint32(q))); q&^known != 0 {
		s.Logger.Info("adapting to the model", "model", s.Name, "why", why)
	}
}

// knownQuirks asks go-openai what it knows of the model's name.
func knownQuirks(cfg Config) (q quirk) {
	refuses := func(req openai.ChatCompletionRequest) bool {
		req.Model, req.ReasoningEffort = cfg.Name, cfg.ReasoningEffort
		return openai.NewReasoningValidator().Validate(req) != nil
	}
	if refuses(openai.ChatCompletionRequest{Temperature: 0.5}) {
		q |= fixedTemperature
	}
	if refuses(openai.ChatCompletionRequest{MaxTokens: 1}) {
		q |= completionTokens
	}
	return q
}

// quirkIn reads a refusal, in lower case.
func quirkIn(refusal string) quirk {
	switch {
	case strings.Contains(refusal, "max_completion_tokens"):
		return completionTokens
	case strings.Contains(refusal, "temperature"):
		return fixedTemperature
	case strings.Contains(refusal, "stream_options"):
		return noStreamOptions
	case strings.Contains(refusal, "encrypted content is not supported"):
		return noEncryptedReasoning
	case strings.Contains(refusal, "reasoning_content"):
		return needsReasoning
	case containsAny(refusal, "thought_signature", "thought signature"):
		return needsSignature
	case containsAny(refusal, "does not support tools", "--enable-auto-tool-choice", "--jinja"):
		return noNativeTools
	}
	return 0
}
