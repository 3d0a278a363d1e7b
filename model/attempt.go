package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// An attempt is one streamed request to one server, and the reply as it grows.
type attempt struct {
	*exchange
	out *output

	text      visibleText
	reasoning strings.Builder
	calls     []*partialCall
	echo      echo
	finish    string // as Chat Completions names the reasons
	usage     Call
}

// A partialCall is a tool call whose arguments are still arriving.
type partialCall struct {
	ToolCall
	index     int64
	arguments strings.Builder
}

// An echo is the content of [Message.Extra]: what the model that wrote a
// message needs to see again. Other models are not sent it.
type echo struct {
	Model     string            `json:"model"`
	Reasoning string            `json:"reasoning_content,omitempty"`
	Items     []json.RawMessage `json:"reasoning_items,omitempty"`
	Phase     string            `json:"phase,omitempty"`
}

// echoOf returns what m holds for this server, and whether m is its own.
func (s *server) echoOf(m Message) (echo, bool) {
	var e echo
	if len(m.Extra) > 0 && (json.Unmarshal(m.Extra, &e) != nil || e.Model != s.Name) {
		return echo{}, false
	}
	return e, true
}

// attempt sends req once, and reports the call to the observer however it ends.
func (s *server) attempt(ctx context.Context, req Request, out *output) (reply *Reply, f *fault) {
	if out.withdraw(); out.left {
		return nil, &fault{kind: abandoned, err: context.Canceled}
	}
	a := &attempt{exchange: s.begin(ctx), out: out, text: visibleText{out: out}}
	defer a.end()
	start := time.Now()
	reply, f = a.run(req)
	if f != nil && (ctx.Err() != nil || out.left) {
		f = &fault{kind: abandoned, err: cmp.Or(ctx.Err(), context.Canceled)}
	}
	a.warnIfCut(req)
	if observe, ok := ctx.Value(observerKey{}).(func(Call)); ok && observe != nil {
		observe(a.account(req, start, f))
	}
	return reply, f
}

func (a *attempt) run(req Request) (*Reply, *fault) {
	open, read := a.openChat, a.readChat
	if a.API == responsesAPI {
		open, read = a.openResponse, a.readResponse
	}
	a.tune(req)
	if err := open(req); err != nil {
		return nil, a.failure(err)
	}
	f := a.events(func(event gjson.Result) *fault {
		if f := read(event); f != nil || !a.out.left {
			return f
		}
		return &fault{kind: abandoned, err: context.Canceled}
	})
	switch {
	case a.finish != "" && a.finish != "error" && !a.out.left:
		return a.reply() // whatever went wrong afterwards, only the token count is lost
	case f != nil:
		return nil, f
	}
	return nil, a.fail(transient, "base_url", "the reply broke off before its end, or this is not an OpenAI-compatible server")
}

func (a *attempt) reply() (*Reply, *fault) {
	reply := &Reply{
		Message: Message{Role: Assistant, Text: a.text.close()},
		CutOff:  a.finish == "length" || a.finish == "content_filter",
	}
	if !reply.CutOff { // or the arguments may be incomplete
		reply.Calls = a.finishedCalls()
	}
	switch {
	case len(reply.Calls) > 0:
		a.echo.Model, a.echo.Reasoning = a.Name, a.reasoning.String()
		reply.Extra, _ = json.Marshal(a.echo) // strings and validated JSON
	case reply.Text != "":
	case a.finish == "length":
		return nil, a.fail(refused, "max_output_tokens", "%s %w; raise this, or lower reasoning_effort", a.Name, ErrOutputLimit)
	case a.finish == "content_filter":
		return nil, a.fail(refused, "name", "the content filter of %s withheld the reply", a.Name)
	default:
		return nil, a.fail(blank, "name", "%s replied with nothing, or with reasoning alone", a.Name)
	}
	return reply, nil
}

func (a *attempt) finishedCalls() (calls []ToolCall) {
	seen := map[string]bool{"": true}
	for _, partial := range a.calls {
		call := partial.ToolCall
		if call.Name == "" {
			continue
		}
		if seen[call.ID] {
			call.ID = "call_" + rand.Text()
		}
		seen[call.ID] = true
		call.Arguments = cmp.Or(strings.TrimSpace(partial.arguments.String()), "{}")
		calls = append(calls, call)
	}
	return calls
}

func (a *attempt) account(req Request, start time.Time, f *fault) Call {
	call := a.usage
	call.Purpose, call.Model, call.Start, call.Duration = req.Purpose, a.Name, start, time.Since(start)
	if f != nil {
		call.Err = f
	}
	underWay := a.stream != nil || f.kind == abandoned || f.kind == silent
	if underWay && call.InputTokens == 0 {
		call.InputTokens = req.Tokens()
		call.OutputTokens = Tokens(a.text.raw.String()) + Tokens(a.reasoning.String())
		for _, partial := range a.calls {
			call.OutputTokens += Tokens(partial.Name) + Tokens(partial.arguments.String())
		}
	}
	return call
}

// warnIfCut notices a server that drops part of a prompt without saying so. No
// tokenizer gets eight bytes into the average token.
func (a *attempt) warnIfCut(req Request) {
	size := len(req.System)
	for _, m := range req.Messages {
		size += len(m.Text)
	}
	read := a.usage.InputTokens
	if read > 0 && size > 8000 && read+a.usage.CachedTokens < size/8 && !a.warned.Swap(true) {
		a.Logger.WarnContext(a.ctx, "the server seems to cut prompts: raise its window (OLLAMA_CONTEXT_LENGTH on Ollama) or lower "+a.prefix+"context_tokens",
			"model", a.Name, "sent_bytes", size, "read_tokens", read)
	}
}
