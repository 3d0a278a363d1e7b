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

// A reply that passes one of these bounds is taken to be endless, and is cut.
const (
	maxTextChars     = 50_000
	maxThoughtBytes  = 400_000
	maxArgumentBytes = 150_000
	maxCalls         = 128
	// draftChars is how much of an endless reply's text is kept: a few chat messages.
	draftChars = 8000
)

// An attempt is one streamed request to one server, and the reply as it grows.
type attempt struct {
	*exchange
	out *output

	// assumed is the quirks that shape the request. Other calls may learn more meanwhile.
	assumed quirk
	format  format

	text      visibleText
	reasoning strings.Builder
	calls     []*partialCall
	details   []*detail
	echo      echo
	finish    string // as Chat Completions names the reasons
	usage     Call

	thoughtBytes, argumentBytes int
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
	Model     string                       `json:"model"`
	Reasoning string                       `json:"reasoning_content,omitempty"`
	Details   []map[string]json.RawMessage `json:"reasoning_details,omitempty"`
	Items     []json.RawMessage            `json:"reasoning_items,omitempty"`
	Phase     string                       `json:"phase,omitempty"`
}

// echoOf returns what m holds for this server, and whether m is its own.
func (s *server) echoOf(m Message) (echo, bool) {
	var e echo
	if len(m.Extra) > 0 && (json.Unmarshal(m.Extra, &e) != nil || e.Model != s.Name) {
		return echo{}, false
	}
	return e, true
}

// attempt sends req, and sends it again only to try a suspected quirk.
func (s *server) attempt(ctx context.Context, req Request, out *output) (*Reply, *fault) {
	known := s.knows()
	if s.saysStop.Load() { // so a reply without it may well be cut
		known &^= noFinishReason
	}
	first := &attempt{out: out, assumed: known}
	reply, f := first.send(ctx, s, req)
	if f == nil {
		return reply, nil
	}
	return s.workRound(ctx, req, first, f)
}

// workRound tries once more, if the first attempt's fault points to a quirk that it did not assume.
func (s *server) workRound(ctx context.Context, req Request, first *attempt, f *fault) (*Reply, *fault) {
	suspected := first.suspect(req, f) &^ first.assumed
	if suspected == 0 {
		return nil, f
	}
	second := &attempt{out: first.out, assumed: first.assumed | suspected}
	reply, again := second.send(ctx, s, req)
	if again == nil {
		second.confirm(suspected, req, f)
	}
	return reply, again
}

func (a *attempt) assumes(q quirk) bool { return a.assumed&q != 0 }

func (a *attempt) onResponses(req Request) bool {
	return a.API == responsesAPI || a.assumes(allOnResponses) || a.assumes(toolsOnResponses) && len(req.Tools) > 0
}

// send makes the request, and reports the call to the observer however it ends.
func (a *attempt) send(ctx context.Context, s *server, req Request) (*Reply, *fault) {
	a.exchange, a.text.out = s.begin(ctx), a.out
	defer a.end()
	if a.out.withdraw(); a.out.left {
		return nil, &fault{kind: abandoned, err: context.Canceled}
	}
	start := time.Now()
	req = a.fit(req)
	reply, f := a.run(req)
	switch {
	case f == nil:
	case ctx.Err() != nil || a.out.left:
		f = &fault{kind: abandoned, err: cmp.Or(ctx.Err(), context.Canceled)}
	default:
		f = a.interpret(req, f)
	}
	a.warnIfCut(req)
	if observe, ok := ctx.Value(observerKey{}).(func(Call)); ok && observe != nil {
		observe(a.account(req, start, f))
	}
	return reply, f
}

func (a *attempt) run(req Request) (*Reply, *fault) {
	open, read := a.openChat, a.readChat
	if a.onResponses(req) {
		open, read = a.openResponse, a.readResponse
	}
	a.tune(req)
	if err := open(req); err != nil {
		return nil, a.failure(err)
	}
	f := a.events(func(event gjson.Result) *fault {
		f := read(event)
		a.endless = a.endless || a.pastBounds()
		if f == nil && a.out.left {
			return &fault{kind: abandoned, err: context.Canceled}
		}
		return f
	})
	if a.finish == "stop" {
		a.saysStop.Store(true)
	}
	switch {
	case a.out.left:
	case a.endless:
		a.Logger.WarnContext(a.ctx, "cut a reply that did not end", "model", a.Name)
		return a.reply(req)
	case a.finish != "" && a.finish != "error", a.lacksOnlyFinish() && a.assumes(noFinishReason):
		return a.reply(req) // whatever went wrong afterwards, only the token count is lost
	}
	if f != nil && !a.lacksOnlyFinish() {
		return nil, f
	}
	return nil, a.fail(transient, "base_url", "the reply broke off before its end, or this is not an OpenAI-compatible server")
}

// pastBounds reports whether the reply is too long to be worth waiting for. An
// operator who allows a longer one in MaxOutputTokens is obeyed.
func (a *attempt) pastBounds() bool {
	allowed := 4 * a.MaxOutputTokens
	return a.text.chars > max(maxTextChars, allowed) || a.argumentBytes > max(maxArgumentBytes, allowed) ||
		a.text.raw.Len()+a.thoughtBytes > max(maxThoughtBytes, allowed) || len(a.calls) > maxCalls
}

// lacksOnlyFinish reports a reply that ended in good order, but for its finish_reason.
func (a *attempt) lacksOnlyFinish() bool {
	return a.done && a.finish == "" && (a.text.raw.Len() > 0 || len(a.calls) > 0)
}

func (a *attempt) reply(req Request) (*Reply, *fault) {
	reply := &Reply{
		Message: Message{Role: Assistant, Text: a.text.close(a.endless)},
		CutOff:  a.endless || a.finish == "length" || a.finish == "content_filter",
	}
	if !reply.CutOff { // or the arguments may be incomplete
		reply.Calls = a.finishedCalls()
	}
	if reply.Text == "" && len(reply.Calls) == 0 && !reply.CutOff && len(req.Messages) > 0 {
		reply.Text = a.text.askedFor(req.Messages[len(req.Messages)-1].Text)
	}
	switch {
	case len(reply.Calls) > 0:
		for _, block := range a.details {
			a.echo.Details = append(a.echo.Details, block.whole())
		}
		a.echo.Model, a.echo.Reasoning = a.Name, a.reasoning.String()
		reply.Extra, _ = json.Marshal(a.echo) // strings and validated JSON
	case reply.Text != "":
	case a.endless:
		return nil, a.fail(refused, "name", "%s went on without end, and %w", a.Name, ErrOutputLimit)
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
