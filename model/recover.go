package model

import (
	"context"
	"slices"
	"strings"
)

// nativeStep offers the tools through the API. recovered reports that the model
// wrote its calls as text, which a server passes on when it does not know the
// model's format. Such text is never shown.
func (s *server) nativeStep(ctx context.Context, req Request, out *output) (reply *Reply, recovered bool, f *fault) {
	gate := &callGate{out: out}
	reply, f = s.attempt(ctx, req, out.filtered(gate))
	if f != nil {
		return nil, false, f
	}
	var written []ToolCall
	reply.Text, written = recoverCalls(reply.Text, req)
	out.write(reply.Text[min(gate.at, len(reply.Text)):])
	if len(reply.Calls) == 0 && len(written) > 0 {
		reply.Calls, reply.CutOff = written, false
		return reply, true, nil
	}
	if len(reply.Calls) == 0 && reply.Text == "" && s.Tools == nativeTools {
		return nil, false, s.fail(blank, "tools", `%s wrote a tool call that cannot be read; set this to "schema"`, s.Name)
	}
	return reply, false, nil
}

// recoverCalls splits a reply into the text before its first call, and the
// calls. What follows them is dropped: the model has made up their results.
func recoverCalls(reply string, req Request) (text string, calls []ToolCall) {
	var scan callScanner
	for scan.seek(reply, true) {
		rest := reply[scan.at:]
		calls = readCalls(rest, req.Tools)
		if !opensWithMarker(rest) {
			// With no marker, JSON is a call only if it names a tool, and the person did not ask to see one.
			calls = slices.DeleteFunc(calls, func(call ToolCall) bool {
				return findTool(req.Tools, call.Name) == nil || rest[0] == '`' && req.askedFor(call.Name)
			})
		}
		if len(calls) > 0 || opensWithMarker(rest) {
			return strings.TrimSpace(reply[:scan.at]), calls
		}
		scan.advance(reply)
	}
	return reply, nil
}

// askedFor reports whether the person may want a call of the tool as an example.
func (r Request) askedFor(tool string) bool {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == User {
			return r.ToolChoice != "required" && strings.Contains(m.Text, tool)
		}
	}
	return false
}

// markers open a call in the chat formats of open models.
var markers = []string{
	"<tool_call>", "<tool_calls>", "<|tool_call", "<function=", "<function_call", "<invoke ",
	"<|python_tag|>", "[TOOL_CALLS]", "[TOOL_REQUEST]", "<｜tool▁call",
}

// fences open a reply that may be nothing but a call.
var fences = []string{"```json", "```tool", "```\n{"}

func opensWithMarker(text string) bool { return opensWith(text, markers) }

func opensWith(text string, openings []string) bool {
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// mayGrowInto reports whether more text could make this one of the openings.
func mayGrowInto(text string, openings []string) bool {
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(opening, text) })
}

// A callScanner walks a reply, as it grows, to the places where a call may
// begin: a marker or a line of JSON outside code, or a fence at the very start.
type callScanner struct {
	at    int
	ticks int // the length of the run of backticks that opened the code around at
}

// seek moves to the next such place, and reports whether there is one. Unless
// text is whole, it also stops where it cannot tell yet.
func (c *callScanner) seek(text string, whole bool) bool {
	for c.at < len(text) {
		rest := text[c.at:]
		var openings []string
		switch {
		case c.ticks > 0:
		case c.at == 0 && rest[0] == '`':
			openings = fences
		case rest[0] == '{' && (c.at == 0 || text[c.at-1] == '\n'):
			return true
		case rest[0] == '[' && c.at == 0:
			openings = append([]string{"[{", "[\n"}, markers...)
		case rest[0] == '<' || rest[0] == '[':
			openings = markers
		}
		if opensWith(rest, openings) {
			return true
		}
		if !whole && (mayGrowInto(rest, openings) || strings.Trim(rest, "`") == "") {
			return false
		}
		c.advance(text)
	}
	return false
}

// advance passes one byte, or one run of backticks.
func (c *callScanner) advance(text string) {
	const fence = 3
	rest := text[c.at:]
	run := len(rest) - len(strings.TrimLeft(rest, "`"))
	switch {
	case run > 0 && c.ticks == 0:
		c.ticks = run
	case run > 0 && run >= c.ticks, rest[0] == '\n' && c.ticks < fence:
		c.ticks = 0
	}
	c.at += max(run, 1)
}

// A callGate passes text on up to the first place where a call may begin.
type callGate struct {
	out *output
	callScanner
	text strings.Builder
}

func (g *callGate) reset() { *g = callGate{out: g.out} }

func (g *callGate) write(piece string) {
	g.text.WriteString(piece)
	from := g.at
	g.seek(g.text.String(), false)
	g.out.write(g.text.String()[from:g.at])
}
