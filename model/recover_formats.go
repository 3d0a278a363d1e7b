package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// Open models write a call in one of three ways, whatever markers they put round it:
//
//	{"name": "run_sql", "arguments": {"query": "…"}}            Hermes, Llama, Granite
//	[TOOL_CALLS]run_sql[ARGS]{"query": "…"}                     Mistral, DeepSeek, Llama
//	<function=run_sql><parameter=query>…</parameter></function> Qwen Coder, GLM

var (
	toolName    = lazy.Regexp(`[A-Za-z][\w-]*`)
	callEnd     = lazy.Regexp(`</(?:function|invoke|tool_call)>`)
	taggedValue = lazy.Regexp(`(?s)<(?:parameter=|parameter name="|arg_key>)([\w-]+)(?:"?>|</arg_key>\s*<arg_value>)` +
		`(.*?)</(?:parameter|arg_value)>`)
	// markup is what may stand between two calls.
	markup = lazy.Regexp("^(?:[\\s,;\\]]|```\\w*|</[^<>]*>|<[|｜][^<>]*end[^<>]*>)*")
)

// readCalls reads the calls that text begins with.
func readCalls(text string, tools []Tool) (calls []ToolCall) {
	for {
		call, rest, ok := readCall(text, tools)
		if !ok {
			return calls
		}
		calls = append(calls, call)
		text = rest[len(markup().FindString(rest)):]
		if !strings.HasPrefix(text, "{") && !opensWithMarker(text) {
			return calls
		}
	}
}

// readCall reads one call, and returns what follows it.
func readCall(text string, tools []Tool) (call ToolCall, rest string, ok bool) {
	brace := strings.IndexByte(text, '{')
	tagged := taggedValue().FindStringIndex(text)
	if tagged != nil && (brace < 0 || tagged[0] < brace) {
		return readTagged(text, tagged[0], tools)
	}
	object := firstObject(text)
	if object == nil {
		return call, "", false
	}
	rest = text[brace+len(object):]
	if tool := toolIn(text[:brace], tools); tool != nil {
		return newCall(tool.Name, string(object)), rest, true
	}
	fields := gjson.ParseBytes(object)
	if inner := fields.Get("function"); inner.IsObject() {
		fields = inner
	}
	name := cmp.Or(fields.Get("name").Str, fields.Get("tool").Str)
	// Arguments may be an object, or a string that holds one.
	arguments := cmp.Or(fields.Get("arguments").String(), fields.Get("parameters").String(), fields.Get("args").String())
	return newCall(name, arguments), rest, name != "" && arguments != ""
}

// readTagged reads a call whose arguments, the first of them at from, are in tags.
func readTagged(text string, from int, tools []Tool) (call ToolCall, rest string, ok bool) {
	tool := toolIn(text[:from], tools)
	if tool == nil {
		return call, "", false
	}
	if end := callEnd().FindStringIndex(text); end != nil {
		text, rest = text[:end[0]], text[end[1]:]
	}
	var members []string
	for _, match := range taggedValue().FindAllStringSubmatch(text, -1) {
		name, value := match[1], strings.TrimSpace(match[2])
		if gjson.GetBytes(tool.Parameters, "properties."+name+".type").Str == "string" || !json.Valid([]byte(value)) {
			value = quote(value)
		}
		members = append(members, quote(name)+":"+value)
	}
	return newCall(tool.Name, "{"+strings.Join(members, ",")+"}"), rest, true
}

// toolIn finds the tool that a call's opening names.
func toolIn(opening string, tools []Tool) *Tool {
	for _, word := range slices.Backward(toolName().FindAllString(opening, -1)) {
		if tool := findTool(tools, word); tool != nil {
			return tool
		}
	}
	return nil
}

func findTool(tools []Tool, name string) *Tool {
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return &tools[i]
	}
	return nil
}

func newCall(name, arguments string) ToolCall {
	return ToolCall{ID: "call_" + rand.Text(), Name: name, Arguments: cmp.Or(arguments, "{}")}
}
