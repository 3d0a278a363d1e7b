package model

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A held step is one JSON object, in one of two forms:
//
//	{"name": "run_sql", "arguments": {"query": "SELECT 1"}}
//	{"answer": "Markdown, or JSON if the request has a Schema"}
//
// Local servers enforce a reply's schema token by token, so a step cannot be
// malformed. It needs nothing of the chat template either: earlier calls and
// their results go back as plain messages.

// heldStep asks for a step that is held to a schema.
func (s *server) heldStep(ctx context.Context, req Request, out *output) (*Reply, *fault) {
	text := &answerText{out: out}
	reply, f := s.attempt(ctx, held(req), out.filtered(text))
	if f != nil || len(reply.Calls) > 0 {
		return reply, f
	}
	step := firstObject(reply.Text)
	answer, name := gjson.GetBytes(step, "answer"), gjson.Get(reply.Text, "name")
	switch {
	case answer.Exists():
		reply.Text = answer.String()
	case text.shown.Len() > 0: // cut off in mid-answer
		reply.Text = text.shown.String()
	case step == nil && reply.CutOff && strings.HasPrefix(reply.Text, "{"):
		if name.Str == "" {
			return nil, s.fail(refused, "max_output_tokens", "%s %w; raise this", s.Name, ErrOutputLimit)
		}
		// The tool will refuse these arguments, and the model can try a shorter call.
		reply.Calls = []ToolCall{newCall(name.Str, gjson.Get(reply.Text, "arguments").Raw)}
		reply.Text, reply.CutOff = "", false
	default: // a call, or text from a server that does not enforce schemas
		reply.Text, reply.Calls = recoverCalls(reply.Text, req)
	}
	reply.Text = strings.TrimSpace(reply.Text)
	if reply.Text == "" && len(reply.Calls) == 0 {
		return nil, s.fail(blank, "name", "%s replied with neither a call nor an answer", s.Name)
	}
	out.write(strings.TrimPrefix(reply.Text, strings.TrimSpace(text.shown.String())))
	return reply, nil
}

// held rewrites a request with tools as one with a schema.
func held(req Request) Request {
	step := Request{Purpose: req.Purpose, Varied: req.Varied, Schema: stepSchema(req), loose: true}
	step.System = strings.TrimSpace(req.System + "\n\n" + stepGuide(req.Tools))
	for _, m := range req.Messages {
		plain := Message{Role: User, Text: m.Text, Images: m.Images}
		switch m.Role {
		case Assistant:
			plain = Message{Role: Assistant, Text: asStep(m, len(req.Schema) > 0)}
		case ToolResult:
			if m.Text == "" { // as in a worked example
				continue
			}
			plain.Text = "Result: " + m.Text
		}
		// Some chat templates insist that the roles alternate.
		if n := len(step.Messages); n > 0 && step.Messages[n-1].Role == plain.Role {
			last := &step.Messages[n-1]
			last.Text += "\n\n" + plain.Text
			last.Images = slices.Concat(last.Images, plain.Images)
			continue
		}
		step.Messages = append(step.Messages, plain)
	}
	return step
}

// asStep writes an earlier message of the model's as the step that it was.
func asStep(m Message, structured bool) string {
	var steps []string
	for _, call := range m.Calls {
		steps = append(steps, `{"name": `+quote(call.Name)+`, "arguments": `+call.replayedArguments()+`}`)
	}
	answer := quote(m.Text)
	if structured && json.Valid([]byte(m.Text)) {
		answer = m.Text
	}
	return cmp.Or(strings.Join(steps, "\n"), `{"answer": `+answer+`}`)
}

// quote writes text as a JSON string, leaving < and > as a model would write them.
func quote(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

var answerOpening = lazy.Regexp(`^\s*\{\s*"answer"\s*:\s*"`)

// answerText passes on the answer of a held step as it is written, and nothing of a call.
type answerText struct {
	out     *output
	pending string // read, and not yet passed on
	inside  bool   // the answer's string has opened
	done    bool   // it has closed, or the step is no answer
	shown   strings.Builder
}

func (a *answerText) reset() { *a = answerText{out: a.out} }

func (a *answerText) write(text string) {
	const longestOpening = 100
	if a.done {
		return
	}
	a.pending += text
	if !a.inside {
		opening := answerOpening().FindString(a.pending)
		if opening == "" {
			a.done = len(a.pending) > longestOpening
			return
		}
		a.inside, a.pending = true, a.pending[len(opening):]
	}
	var n int
	n, a.done = wholeCharacters(a.pending)
	decoded := gjson.Parse(`"` + a.pending[:n] + `"`).Str
	a.pending = a.pending[n:]
	a.shown.WriteString(decoded)
	a.out.write(decoded)
}

// wholeCharacters measures how much of the inside of a JSON string can be
// decoded now, and reports whether the string closes there.
func wholeCharacters(text string) (n int, closed bool) {
	for n < len(text) {
		size := 1
		switch rest := strings.ToLower(text[n:min(n+4, len(text))]); {
		case rest[0] == '"':
			return n, true
		case rest >= `\ud8` && rest <= `\udb`: // the first half of a surrogate pair
			size = 12
		case strings.HasPrefix(rest, `\u`):
			size = 6
		case rest[0] == '\\':
			size = 2
		}
		if n+size > len(text) {
			break
		}
		n += size
	}
	return n, false
}
