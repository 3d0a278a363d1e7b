package modelsim

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/switchboard/switchboard/model"
)

// A writer puts a reply into the events of one API.
type writer interface {
	text(word string)
	call(index int, call model.ToolCall)
	finish(resp Response, tokens int)
}

// stream sends resp a word or a call at a time.
func stream(ctx context.Context, w http.ResponseWriter, resp Response, out writer) {
	w.Header().Set("Content-Type", "text/event-stream")
	flush := func() { _ = http.NewResponseController(w).Flush() } // a client that has left ends ctx
	words := strings.SplitAfter(resp.Text, " ")
	steps, start := len(words)+len(resp.Calls), time.Now().Add(resp.FirstToken)
	for i := range steps {
		due := start
		if resp.PerSecond > 0 {
			due = due.Add(time.Duration(float64(i) / resp.PerSecond * float64(time.Second)))
		}
		if wait := time.Until(due); wait > 0 {
			flush()
			if !await(ctx, time.After(wait)) {
				return
			}
		}
		if i == steps/2 && (resp.Cut || resp.Hold != nil) {
			flush()
			if resp.Hold != nil && !await(ctx, resp.Hold) || resp.Cut {
				return
			}
		}
		if i < len(words) {
			out.text(words[i])
		} else {
			out.call(i-len(words), resp.Calls[i-len(words)])
		}
	}
	out.finish(resp, steps)
}

func await[T any](ctx context.Context, signal <-chan T) bool {
	select {
	case <-signal:
		return true
	case <-ctx.Done():
		return false
	}
}

type chatWriter struct {
	w   io.Writer
	req Request
}

func newChatWriter(w io.Writer, req Request) writer { return &chatWriter{w, req} }

func (c *chatWriter) chunk(fields string) {
	_, _ = fmt.Fprintf(c.w, `data: {"id":"chatcmpl-sim","object":"chat.completion.chunk","created":1,"model":%q,%s}`+"\n\n", Name, fields)
}

func (c *chatWriter) delta(delta, finish string) {
	c.chunk(`"choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + `}]`)
}

func (c *chatWriter) text(word string) { c.delta(`{"content":`+encode(word)+`}`, "null") }

func (c *chatWriter) call(index int, call model.ToolCall) {
	arguments := []rune(call.Arguments)
	head := object{"index": index, "id": call.ID, "type": "function",
		"function": object{"name": call.Name, "arguments": string(arguments[:len(arguments)/2])}}
	if call.Extra != nil {
		head["extra_content"] = call.Extra
	}
	tail := object{"index": index, "function": object{"arguments": string(arguments[len(arguments)/2:])}}
	for _, piece := range []object{head, tail} {
		c.delta(encode(object{"tool_calls": []object{piece}}), "null")
	}
}

func (c *chatWriter) finish(resp Response, tokens int) {
	switch {
	case resp.CutOff:
		c.delta("{}", `"length"`)
	case len(resp.Calls) > 0:
		c.delta("{}", `"tool_calls"`)
	default:
		c.delta("{}", `"stop"`)
	}
	c.chunk(fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}`, c.req.Tokens, tokens))
	_, _ = io.WriteString(c.w, "data: [DONE]\n\n")
}

type responsesWriter struct {
	w   io.Writer
	req Request
}

func newResponsesWriter(w io.Writer, req Request) writer { return &responsesWriter{w, req} }

func (r *responsesWriter) event(kind, key string, value any) {
	_, _ = fmt.Fprintf(r.w, "event: %s\ndata: {\"type\":%q,%q:%s}\n\n", kind, kind, key, encode(value))
}

func (r *responsesWriter) text(word string) { r.event("response.output_text.delta", "delta", word) }

func (r *responsesWriter) call(_ int, call model.ToolCall) {
	r.event("response.output_item.done", "item", object{"type": "function_call", "call_id": call.ID, "name": call.Name,
		"arguments": call.Arguments})
}

func (r *responsesWriter) finish(resp Response, tokens int) {
	status := "completed"
	if resp.CutOff {
		status = "incomplete"
	}
	r.event("response."+status, "response",
		object{"status": status, "usage": object{"input_tokens": r.req.Tokens, "output_tokens": tokens}})
}
