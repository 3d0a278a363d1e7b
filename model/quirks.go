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
	noChoiceRequired           // a call cannot be demanded
	noChoiceNone               // a call can be prevented only by leaving out the tools
	toolsOnResponses           // tools work on the Responses API alone
	allOnResponses             // and so does everything else
	noSchemaLimits             // json_schema, but without limitKeywords
	noJSONSchema               // json_object at most
	noResponseFormat           // not even that
	refusesSomeSchemas         // those in server.badSchemas
	noFinishReason             // [DONE] is the only sign that a reply is whole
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

// A lesson is a quirk, and what a refusal must say to teach it.
type lesson struct {
	quirk quirk
	// applies says that the request had the feature, and that the refusal is about it.
	applies bool
	feature string
}

var (
	// unsupportedSigns say that a feature is lacking, and not that one use of it failed.
	unsupportedSigns = []string{
		"support", "requires", "unavailable", "not available", "not allowed", "not permitted", "not enabled", "disabled",
		"not implemented", "unrecognized", "unknown field", "unknown parameter", "unknown name",
	}
	toolSigns   = []string{"tools", "tool use", "tool call", "tool_use", "function call"}
	formatSigns = []string{
		"response_format", "response format", "text.format", "json_schema", "json_object", "json mode", "structured output",
	}
	// oneSchemaSigns blame the schema at hand, so that others may still be accepted.
	oneSchemaSigns = []string{"invalid schema", ".schema", "too complex", "grammar"}
)

// interpret returns the fault that teaches a quirk, if f refuses a feature that
// req can do without, and otherwise f. It goes by what this attempt sent, which
// other calls may since have learnt not to send.
func (a *attempt) interpret(req Request, f *fault) *fault {
	if f.kind == misconfigured && a.API == chatAPI && a.onResponses(req) && strings.HasPrefix(f.Error(), a.prefix+"base_url:") {
		return a.fail(refused, "reasoning_effort", `%s wants the Responses API, which this server lacks; try "none"`, a.Name)
	}
	if f.words == "" || f.kind != refused && !containsAny(f.words, unsupportedSigns...) {
		return f
	}
	for _, l := range a.lessons(req, f.words) {
		if l.applies && !a.assumes(l.quirk) {
			taught := a.fail(refused, "name", "%s refuses %s (%s)", a.Name, l.feature, f.said)
			taught.quirk = l.quirk
			return taught
		}
	}
	return f
}

// lessons lists what a refusal may teach, the most particular first.
func (a *attempt) lessons(req Request, words string) []lesson {
	says := func(signs ...string) bool { return containsAny(words, signs...) }
	var (
		tools    = len(req.Tools) > 0
		toChoice = tools && says("tool_choice", "tool choice", "toolchoice", "forced tool", "forced function")
		toChat   = !a.onResponses(req) && says("/responses", "responses api", "tools with reasoning_effort")
		// With both tools and a format, it may be only the pair that is refused.
		toFormat = !tools && says(formatSigns...) && !says(oneSchemaSigns...)
		toTools  = tools && a.format == plainText && says(toolSigns...) && says(unsupportedSigns...) &&
			!says("tools[", "tools.", "messages[", "messages.", "parallel", "signature", "reasoning")
	)
	return []lesson{
		{toolsOnResponses, toChat && tools, "tools on the chat API, so they go to the Responses API"},
		{allOnResponses, toChat, "the chat API, so the Responses API is used"},
		{completionTokens, says("max_completion_tokens"), "max_tokens"},
		{fixedTemperature, a.Temperature != nil && says("temperature"), "a temperature"},
		{noStreamOptions, says("stream_options"), "stream_options"},
		{noEncryptedReasoning, says("encrypted content is not supported"), "encrypted reasoning"},
		{needsReasoning, says("reasoning_content"), "messages without reasoning_content"},
		{needsSignature, says("thought_signature", "thought signature"), "tool calls without a signature"},
		{noNativeTools, tools && says("--enable-auto-tool-choice", "--tool-call-parser", "--jinja"), "tools"},
		{noChoiceRequired, toChoice && req.ToolChoice == "required", `tool_choice "required"`},
		{noChoiceNone, toChoice && req.ToolChoice == "none", `tool_choice "none"`},
		{noSchemaLimits, a.format == jsonSchema && namesLimit(words, req.Schema), "limits in a schema, so the prompt states them"},
		{noJSONSchema, toFormat && a.format == jsonSchema, "json_schema, so the prompt states the schema"},
		{noResponseFormat, toFormat && a.format == jsonObject, "json_object, so the prompt alone asks for JSON"},
		{noNativeTools, toTools, "tools"},
	}
}

// suspect returns a quirk that would explain f, although the server does not say
// so. It is learnt only if a second attempt bears it out.
func (a *attempt) suspect(req Request, f *fault) quirk {
	switch {
	case f.kind == transient && a.lacksOnlyFinish():
		return noFinishReason
	case f.kind != refused || f.words == "" || containsAny(f.words, "reasoning_effort", "reasoning.effort", "content_filter"):
		return 0
	case a.format != plainText:
		return noResponseFormat
	case len(req.Tools) > 0 && req.ToolChoice == "required":
		return noChoiceRequired
	case len(req.Tools) > 0 && req.ToolChoice == "none":
		return noChoiceNone
	}
	return 0
}

// confirm learns the suspected quirk q from this attempt, which assumed it and
// succeeded where the one before failed with f.
func (a *attempt) confirm(q quirk, req Request, f *fault) {
	switch q {
	case noFinishReason:
		if a.finish == "" {
			a.learn(q, a.Name+" ends its replies with no finish_reason, so [DONE] is taken for one")
		}
	case noResponseFormat:
		a.badSchemas.add(req.Schema)
		a.learn(refusesSomeSchemas, a.Name+" refuses some schemas, so the prompt states those ("+f.said+")")
	default:
		a.learn(q, a.Name+` refuses tool_choice "`+req.ToolChoice+`" (`+f.said+")")
	}
}
