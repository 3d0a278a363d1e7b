package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// foreignSignature lets Gemini accept a tool call that another model made.
const foreignSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// openChat starts a stream on the Chat Completions API.
func (a *attempt) openChat(req Request) error {
	body := openai.ChatCompletionRequest{Model: a.Name, ReasoningEffort: a.ReasoningEffort, ToolChoice: req.toolChoice()}
	if a.assumes(completionTokens) {
		body.MaxCompletionTokens = a.MaxOutputTokens
	} else {
		body.MaxTokens = a.MaxOutputTokens //nolint:staticcheck // the only cap that Ollama reads
	}
	if !a.assumes(noStreamOptions) {
		body.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	if req.System != "" {
		body.Messages = append(body.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: req.System})
	}
	for _, m := range req.Messages {
		body.Messages = append(body.Messages, a.chatMessage(m, len(body.Messages)))
	}
	for _, tool := range req.Tools {
		body.Tools = append(body.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: new(tool.definition())})
	}
	switch a.format {
	case plainText:
	case jsonObject:
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	case jsonSchema:
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: schemaName, Schema: req.Schema, Strict: !req.loose},
		}
	}
	_, err := a.api().CreateChatCompletionStream(a.ctx, body) // the exchange holds the stream
	return err
}

// chatMessage translates m, which will be at position i.
func (a *attempt) chatMessage(m Message, i int) openai.ChatCompletionMessage {
	text, images := a.content(m)
	echo, own := a.echoOf(m)
	out := openai.ChatCompletionMessage{Role: string(m.Role), Content: text, ToolCallID: m.CallID, ReasoningContent: echo.Reasoning}
	if len(images) > 0 {
		out.Content, out.MultiContent = "", []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: text}}
	}
	for _, url := range images {
		out.MultiContent = append(out.MultiContent,
			openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: url}})
	}
	if m.Role == Assistant && echo.Reasoning == "" && a.assumes(needsReasoning) {
		a.set(fmt.Sprintf("messages.%d.reasoning_content", i), "")
	}
	if len(echo.Details) > 0 {
		a.set(fmt.Sprintf("messages.%d.reasoning_details", i), echo.Details)
	}
	for j, call := range m.Calls {
		out.ToolCalls = append(out.ToolCalls, openai.ToolCall{
			ID: call.ID, Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: call.replayedArguments()},
		})
		switch path := fmt.Sprintf("messages.%d.tool_calls.%d.extra_content", i, j); {
		case own && len(call.Extra) > 0:
			a.set(path, call.Extra)
		case a.assumes(needsSignature):
			a.set(path, json.RawMessage(foreignSignature))
		}
	}
	return out
}

// readChat takes in one chunk, or a whole completion. It runs for every token,
// so it walks each object once.
func (a *attempt) readChat(event gjson.Result) *fault {
	for key, value := range event.ForEach {
		switch {
		case value.Type == gjson.Null:
		case key.Str == "error":
			return a.rejection(0, event.Raw)
		case key.Str == "choices":
			if f := a.readChoice(value.Get("0")); f != nil {
				return f
			}
		case key.Str == "usage":
			a.usage.InputTokens = int(value.Get("prompt_tokens").Int())
			a.usage.OutputTokens = int(value.Get("completion_tokens").Int())
			a.usage.CachedTokens = int(value.Get("prompt_tokens_details.cached_tokens").Int())
		}
	}
	return nil
}

func (a *attempt) readChoice(choice gjson.Result) *fault {
	for key, value := range choice.ForEach {
		switch key.Str {
		case "delta", "message":
			a.readDelta(value, key.Str == "message")
		case "finish_reason":
			a.finish = cmp.Or(value.Str, a.finish)
		case "error":
			if value.Type != gjson.Null {
				a.finish = "error"
				return a.rejection(0, choice.Raw)
			}
		}
	}
	return nil
}

func (a *attempt) readDelta(delta gjson.Result, whole bool) {
	thought := 0 // servers send the same reasoning in several fields
	for key, value := range delta.ForEach {
		switch key.Str {
		case "content", "refusal":
			if !value.IsArray() {
				a.text.write(value.Str)
				continue
			}
			for _, part := range value.Array() {
				if part.Get("type").Str == "text" {
					a.text.write(part.Get("text").Str)
				} else {
					thought += len(part.Get("thinking.0.text").Str)
				}
			}
		case "reasoning_content":
			a.reasoning.WriteString(value.Str)
			thought = max(thought, len(value.Str))
		case "reasoning":
			thought = max(thought, len(value.Str))
		case "reasoning_details":
			thought = max(thought, a.readDetails(value))
		case "tool_calls":
			for _, piece := range value.Array() {
				a.readCall(piece, whole)
			}
		}
	}
	a.thoughtBytes += thought
}

func (a *attempt) readCall(piece gjson.Result, whole bool) {
	id, name, index := piece.Get("id").Str, piece.Get("function.name").Str, piece.Get("index")
	call := a.continuedCall(id, name, index)
	if call == nil || whole {
		call = &partialCall{ToolCall: ToolCall{ID: id}, index: index.Int()}
		a.calls = append(a.calls, call)
	}
	call.Name = cmp.Or(call.Name, name)
	arguments := piece.Get("function.arguments").String() // the JSON of an object, or what a string holds
	call.arguments.WriteString(arguments)
	a.argumentBytes += len(arguments)
	if extra := piece.Get("extra_content"); extra.IsObject() {
		call.Extra = json.RawMessage(extra.Raw)
	}
}

// continuedCall finds the call that a piece belongs to, or nil if it starts one.
// Servers variously leave out the index, number every call 0, leave out the id,
// or repeat the id and the name in every piece.
func (a *attempt) continuedCall(id, name string, index gjson.Result) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		if index.Type == gjson.Number && index.Int() != call.index || id != "" && id != call.ID {
			continue
		}
		if id == "" && name != "" && call.Name != "" && (name != call.Name || isWholeObject(call.arguments.String())) {
			return nil
		}
		return call
	}
	return nil
}

func isWholeObject(text string) bool {
	return strings.HasSuffix(strings.TrimSpace(text), "}") && gjson.Valid(text)
}
