package modelsim

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/model"
)

// A Request is one call to the model, on either API.
type Request struct {
	Model, System string
	Messages      []model.Message
	Tools         []string // their names
	ToolChoice    string
	Schema        json.RawMessage
	// Routes is the enum of the schema's route property: it marks a router's call.
	Routes []string
	// Body is the request as it was sent.
	Body string
	// Tokens is a low estimate of its size.
	Tokens int
	// Refused says why the server turned it down without asking the script.
	Refused string
	// Ctx ends when the client leaves or the server closes.
	Ctx context.Context

	maxTokens int
}

// LastUser is the text of the last user message.
func (r Request) LastUser() string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == model.User {
			return m.Text
		}
	}
	return ""
}

// ToolResults lists the tool results since the last user message, oldest first.
func (r Request) ToolResults() (results []string) {
	for _, m := range r.Messages {
		switch m.Role {
		case model.User:
			results = nil
		case model.ToolResult:
			results = append(results, m.Text)
		}
	}
	return results
}

func parseChat(body []byte) Request {
	r, doc := parseCommon(body, "function.name")
	r.maxTokens = int(max(doc.Get("max_tokens").Int(), doc.Get("max_completion_tokens").Int()))
	r.readFormat(doc.Get("response_format.json_schema"))
	for i, item := range doc.Get("messages").Array() {
		m := readMessage(item)
		m.CallID = item.Get("tool_call_id").Str
		for _, call := range item.Get("tool_calls").Array() {
			r.require(call.Get("type").Str == "function", "a tool call in messages[%d] has no type", i)
			m.Calls = append(m.Calls, readCall(call.Get("id").Str, call.Get("function"), call.Get("extra_content")))
		}
		r.require(item.Get("content").Type != gjson.Null || len(m.Calls) > 0, "messages[%d] has no content", i)
		if m.Role == "system" {
			r.require(i == 0, "messages[%d]: the system message must be the first and only one", i)
			r.System = m.Text
		} else {
			r.Messages = append(r.Messages, m)
		}
	}
	r.checkMessages()
	return r
}

func parseResponses(body []byte) Request {
	r, doc := parseCommon(body, "name")
	r.System, r.maxTokens = doc.Get("instructions").Str, int(doc.Get("max_output_tokens").Int())
	r.readFormat(doc.Get("text.format"))
	for _, item := range doc.Get("input").Array() {
		switch item.Get("type").Str {
		case "reasoning":
			r.require(item.Get("encrypted_content").Str != "", "a reasoning item refers to a response that was not stored")
		case "function_call":
			if n := len(r.Messages); n == 0 || r.Messages[n-1].Role != model.Assistant {
				r.Messages = append(r.Messages, model.Message{Role: model.Assistant})
			}
			m := &r.Messages[len(r.Messages)-1]
			m.Calls = append(m.Calls, readCall(item.Get("call_id").Str, item, gjson.Result{}))
		case "function_call_output":
			r.Messages = append(r.Messages,
				model.Message{Role: model.ToolResult, CallID: item.Get("call_id").Str, Text: item.Get("output").Str})
		default:
			r.Messages = append(r.Messages, readMessage(item))
		}
	}
	r.checkMessages()
	return r
}

func parseCommon(body []byte, toolName string) (Request, gjson.Result) {
	r := Request{Body: string(body)}
	doc := gjson.Parse(r.Body)
	r.Model, r.ToolChoice = doc.Get("model").Str, doc.Get("tool_choice").Str
	for _, tool := range doc.Get("tools").Array() {
		r.Tools = append(r.Tools, tool.Get(toolName).Str)
		r.Tokens += lowEstimate(tool.Raw)
	}
	r.require(gjson.Valid(r.Body), "the body is not JSON")
	r.require(r.Model != "", "model is required")
	r.require(doc.Get("stream").Bool(), "this server only streams")
	r.require(r.ToolChoice == "" || len(r.Tools) > 0, "tool_choice is allowed only with tools")
	return r, doc
}

func readMessage(item gjson.Result) model.Message {
	content := item.Get("content")
	m := model.Message{Role: model.Role(item.Get("role").Str), Text: content.Str}
	if !content.IsArray() {
		return m
	}
	for _, part := range content.Array() {
		m.Text += part.Get("text").Str
		_, data, ok := strings.Cut(cmp.Or(part.Get("image_url.url").Str, part.Get("image_url").Str), ";base64,")
		if image, err := base64.StdEncoding.DecodeString(data); ok && err == nil {
			m.Images = append(m.Images, image)
		}
	}
	return m
}

func readCall(id string, function, extra gjson.Result) model.ToolCall {
	call := model.ToolCall{ID: id, Name: function.Get("name").Str, Arguments: function.Get("arguments").Str}
	if extra.Exists() {
		call.Extra = json.RawMessage(extra.Raw)
	}
	return call
}

func (r *Request) readFormat(format gjson.Result) {
	schema := format.Get("schema")
	if !schema.Exists() {
		return
	}
	r.Schema = json.RawMessage(schema.Raw)
	for _, route := range schema.Get("properties.route.enum").Array() {
		r.Routes = append(r.Routes, route.Str)
	}
	r.require(format.Get("name").Str != "", "json_schema needs a name")
	r.require(!format.Get("strict").Bool() || isStrict(schema), "a strict schema must require every property and forbid others")
}

func isStrict(schema gjson.Result) bool {
	if items := schema.Get("items"); items.Exists() {
		return isStrict(items)
	}
	if !schema.Get("properties").Exists() {
		return true
	}
	properties := schema.Get("properties").Map()
	for _, property := range properties {
		if !isStrict(property) {
			return false
		}
	}
	return schema.Get("additionalProperties").Type == gjson.False && len(schema.Get("required").Array()) == len(properties)
}

// checkMessages counts the messages' tokens and pairs each call with its result.
func (r *Request) checkMessages() {
	r.require(len(r.Messages) > 0, "messages are required")
	r.Tokens += lowEstimate(r.System)
	open := map[string]bool{}
	for i, m := range r.Messages {
		r.Tokens += 3 + lowEstimate(m.Text)
		if m.Role == model.ToolResult {
			r.require(open[m.CallID], "message %d is a tool result without its call", i)
			delete(open, m.CallID)
			continue
		}
		r.require(m.Role == model.User || m.Role == model.Assistant, "message %d has the role %q", i, m.Role)
		r.require(len(open) == 0, "a tool call before message %d has no result", i)
		for _, call := range m.Calls {
			r.Tokens += lowEstimate(call.Name + call.Arguments)
			open[call.ID] = true
		}
	}
	r.require(len(open) == 0, "the last tool call has no result")
}

// require refuses the request, for the first reason found, unless ok.
func (r *Request) require(ok bool, format string, args ...any) {
	if !ok && r.Refused == "" {
		r.Refused = fmt.Sprintf(format, args...)
	}
}

func lowEstimate(text string) int { return len(text) / 5 }
