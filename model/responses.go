package model

import (
	"encoding/json"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// openResponse starts a stream on the Responses API. Nothing is stored at the
// provider: reasoning travels, encrypted, with the message that it led to.
func (a *attempt) openResponse(req Request) error {
	var input []any
	for _, m := range req.Messages {
		input = append(input, a.responseItems(m)...)
	}
	body := openai.CreateResponseRequest{
		Model: a.Name, Instructions: req.System, Input: input, Store: new(false),
		MaxOutputTokens: a.MaxOutputTokens, ToolChoice: req.toolChoice(),
	}
	if !a.assumes(noEncryptedReasoning) {
		body.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	if a.ReasoningEffort != "" {
		body.Reasoning = &openai.ResponseReasoning{Effort: a.ReasoningEffort}
	}
	for _, tool := range req.Tools {
		function := openai.NewResponseFunctionTool(tool.definition())
		function.Parameters["strict"] = false // or optional arguments become required
		body.Tools = append(body.Tools, function)
	}
	switch a.format {
	case plainText:
	case jsonObject:
		body.Text = &openai.ResponseTextConfig{Format: &openai.ResponseTextFormat{Type: "json_object"}}
	case jsonSchema:
		body.Text = &openai.ResponseTextConfig{
			Format: &openai.ResponseTextFormat{Type: "json_schema", Name: schemaName, Schema: req.Schema, Strict: !req.loose},
		}
	}
	_, err := a.api().CreateResponseStream(a.ctx, body) // the exchange holds the stream
	return err
}

func (a *attempt) responseItems(m Message) (items []any) {
	text, images := a.content(m)
	if m.Role == ToolResult {
		return []any{openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.CallID, Output: text}}
	}
	echo, _ := a.echoOf(m)
	for _, item := range echo.Items {
		items = append(items, item)
	}
	message := openai.ResponseInputMessage{Type: "message", Role: string(m.Role), Content: text, Phase: echo.Phase}
	if len(images) > 0 {
		parts := []any{openai.ResponseInputText{Type: "input_text", Text: text}}
		for _, url := range images {
			parts = append(parts, openai.ResponseInputImage{Type: "input_image", ImageURL: url, Detail: "auto"})
		}
		message.Content = parts
	}
	if text != "" {
		items = append(items, message)
	}
	for _, call := range m.Calls {
		items = append(items, openai.ResponseOutputItem{Type: "function_call", CallID: call.ID, Name: call.Name,
			Arguments: call.replayedArguments()})
	}
	return items
}

// readResponse takes in one event, or a whole response.
func (a *attempt) readResponse(event gjson.Result) *fault {
	switch event.Get("type").Str {
	case "response.output_text.delta", "response.refusal.delta":
		a.text.write(event.Get("delta").Str)
	case "response.reasoning_text.delta", "response.reasoning_summary_text.delta":
		a.thoughtBytes += len(event.Get("delta").Str)
	case "response.function_call_arguments.delta":
		a.argumentBytes += len(event.Get("delta").Str)
	case "response.output_item.done":
		a.readItem(event.Get("item"))
	case "response.completed", "response.incomplete", "response.failed":
		return a.readOutcome(event.Get("response"))
	case "error":
		return a.rejection(0, event.Raw)
	case "":
		for _, item := range event.Get("output").Array() {
			a.readItem(item)
		}
		return a.readOutcome(event)
	}
	return nil
}

func (a *attempt) readItem(item gjson.Result) {
	switch item.Get("type").Str {
	case "reasoning":
		if item.Get("encrypted_content").Str != "" { // without it, the item refers to storage
			a.echo.Items = append(a.echo.Items, json.RawMessage(item.Raw))
		}
	case "message":
		a.echo.Phase = item.Get("phase").Str
		if a.text.raw.Len() == 0 {
			for _, text := range item.Get("content.#.text").Array() {
				a.text.write(text.Str)
			}
		}
	case "function_call":
		call := &partialCall{ToolCall: ToolCall{ID: item.Get("call_id").Str, Name: item.Get("name").Str}}
		call.arguments.WriteString(item.Get("arguments").Str)
		a.calls = append(a.calls, call)
	}
}

func (a *attempt) readOutcome(response gjson.Result) *fault {
	a.usage.InputTokens = int(response.Get("usage.input_tokens").Int())
	a.usage.OutputTokens = int(response.Get("usage.output_tokens").Int())
	a.usage.CachedTokens = int(response.Get("usage.input_tokens_details.cached_tokens").Int())
	switch status := response.Get("status").Str; {
	case response.Get("error").Type != gjson.Null:
		return a.rejection(0, response.Raw)
	case status == "completed":
		a.finish = "stop"
	case response.Get("incomplete_details.reason").Str == "content_filter":
		a.finish = "content_filter"
	case status == "incomplete":
		a.finish = "length"
	}
	return nil
}
