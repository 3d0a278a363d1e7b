package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// Check tries each server in earnest: its address, key and model name, then
// structured output and a whole round with a tool. It returns one joined error for each server
// that fails, which begins with the config key at fault and says the fix.
func (c *Client) Check(ctx context.Context) error {
	errs := make([]error, len(c.servers))
	var wg sync.WaitGroup
	for i, s := range c.servers {
		wg.Go(func() { errs[i] = s.check(ctx) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (s *server) check(ctx context.Context) error {
	alone := &Client{servers: []*server{s}}
	_, err := Structured[struct {
		OK bool `json:"ok"`
	}](ctx, alone, Request{Purpose: "check", Messages: []Message{{Role: User, Text: `Reply with this JSON: {"ok": true}`}}})
	if err != nil {
		return s.diagnose(ctx, err, "structured output (json_schema)")
	}
	return s.checkRound(ctx, alone)
}

// checkRound takes the model through a call, its result and an answer. Servers
// that accept a call may still refuse to be sent it back.
func (s *server) checkRound(ctx context.Context, alone *Client) error {
	const tool, result = "get_gate", "Z47"
	req := Request{
		Purpose: "check", ToolChoice: "required",
		Messages: []Message{{Role: User, Text: "Which gate does the flight to Seoul leave from? Use the tool."}},
		Tools: []Tool{{
			Name: tool, Description: "Tells the gate of the flight to a city.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`),
		}},
	}
	reply, err := Complete(ctx, alone, req)
	if err != nil {
		return s.diagnose(ctx, err, "tool calls")
	}
	if len(reply.Calls) == 0 || reply.Calls[0].Name != tool {
		return s.fail(refused, "name", "%s did not call the tool it was given; %s", s.Name, s.toolsAdvice())
	}
	req.ToolChoice, req.Messages = "", append(req.Messages, reply.Message)
	for _, call := range reply.Calls {
		req.Messages = append(req.Messages, Message{Role: ToolResult, CallID: call.ID, Text: "Gate " + result})
	}
	reply, err = Complete(ctx, alone, req)
	if err != nil {
		return s.diagnose(ctx, err, "tool results")
	}
	if !strings.Contains(reply.Text, result) {
		return s.fail(refused, "name", "%s did not answer from the tool's result; %s", s.Name, s.toolsAdvice())
	}
	return nil
}

func (s *server) toolsAdvice() string {
	if s.holdsSteps() {
		return "choose a server that enforces json_schema, or a more capable model"
	}
	return `set tools = "schema", or choose a model that supports tool calls and turn them on in the server`
}

// diagnose explains why the trial of a feature failed.
func (s *server) diagnose(ctx context.Context, err error, feature string) error {
	if errors.Is(err, ErrMalformed) {
		return s.fail(refused, "name", "%s ignored the reply's schema; choose a model and a server that support %s", s.Name, feature)
	}
	f, ok := errors.AsType[*fault](err)
	switch {
	case !ok:
		return s.fail(abandoned, "base_url", "no answer in time (%v); check the address and that the server is running", err)
	case !strings.HasPrefix(f.Error(), s.prefix+"name:"):
		return f
	case f.kind == refused:
		return fmt.Errorf("%w; it must support %s", f, feature)
	case f.kind == misconfigured:
		return fmt.Errorf("%w%s", f, s.suggestNames(ctx))
	}
	return f
}

// suggestNames lists a few of the server's models, if it will tell.
func (s *server) suggestNames(ctx context.Context) string {
	x := s.begin(ctx)
	defer x.end()
	list, err := x.api().ListModels(x.ctx)
	if err != nil || len(list.Models) == 0 {
		return ""
	}
	var names []string
	for _, m := range list.Models[:min(len(list.Models), 8)] {
		names = append(names, m.ID)
	}
	return ", such as " + s.quote(strings.Join(names, ", "))
}
