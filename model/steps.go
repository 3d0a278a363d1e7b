package model

import (
	"context"
	"sync/atomic"
)

// The values of [Config.Tools].
const (
	autoTools   = "auto"
	nativeTools = "native"
	schemaTools = "schema"
)

// holdsSteps reports whether the model's steps are replies held to a schema.
func (s *server) holdsSteps() bool {
	return s.Tools == schemaTools || s.Tools == autoTools && s.has(noNativeTools)
}

// step sends req once. It is the one place that knows the two ways of offering
// tools: whichever is used, the caller gets a reply with text or with calls.
func (s *server) step(ctx context.Context, req Request, out *output) (*Reply, *fault) {
	switch {
	case len(req.Tools) == 0:
		return s.attempt(ctx, req, out)
	case s.holdsSteps():
		return s.heldStep(ctx, req, out)
	}
	reply, recovered, f := s.nativeStep(ctx, req, out)
	switch {
	case f != nil || s.Tools == nativeTools:
		return reply, f
	case !obeys(req, reply) && (reply.Text == "" || !s.has(noChoiceRequired)): // or it was never told to call
		return s.secondChance(ctx, req, reply, out)
	case recovered:
		s.lapse("it writes tool calls as text")
	case len(reply.Calls) > 0:
		s.record.succeed()
	}
	return reply, nil
}

// secondChance asks for a held step in place of a native one that did not do
// as it was told. Only a model that does better so has shown that it needs to.
func (s *server) secondChance(ctx context.Context, req Request, native *Reply, out *output) (*Reply, *fault) {
	held, f := s.heldStep(ctx, req, out)
	if f != nil && f.kind == abandoned {
		return nil, f
	}
	if f != nil || !obeys(req, held) {
		if native.Text == "" && len(native.Calls) == 0 {
			return nil, s.fail(blank, "name", "%s wrote a tool call that cannot be read", s.Name)
		}
		out.withdraw()
		out.write(native.Text)
		return native, nil
	}
	for range lapsesToChange {
		s.lapse("it follows a schema better than a choice of tools")
	}
	return held, nil
}

// obeys reports whether reply is of the kind that req allows.
func obeys(req Request, reply *Reply) bool {
	switch {
	case len(reply.Calls) > 0:
		return req.ToolChoice != "none" || reply.Text != ""
	case reply.Text == "":
		return false
	}
	return req.ToolChoice != "required"
}

// lapse counts a failure of native calls, and gives them up when there are too many.
func (s *server) lapse(why string) {
	if s.record.fail() {
		s.learn(noNativeTools, why+`, so its steps are now held to a schema; tools = "schema" does that from the start`)
	}
}

// A model changes over once its lapses outnumber its good calls by
// lapsesToChange. Good calls count up to mostCredit, so that a capable model
// survives an odd lapse, and one that has been swapped for a weaker does not.
const (
	lapsesToChange = 2
	mostCredit     = 8
)

// A trackRecord is how well a model has made native calls.
type trackRecord struct{ credit atomic.Int32 }

func (r *trackRecord) succeed() {
	if r.credit.Load() < mostCredit {
		r.credit.Add(1)
	}
}

// fail reports whether the credit has run out.
func (r *trackRecord) fail() bool { return r.credit.Add(-1) <= -lapsesToChange }

// A filter stands between an attempt and the caller, and decides what of the
// model's text the caller sees.
type filter interface {
	write(text string)
	reset()
}

// filtered returns an output that leads through f, which writes to o.
func (o *output) filtered(f filter) *output {
	o.withdraw()
	return &output{left: o.left, yield: func(chunk Chunk, _ error) bool {
		if chunk.Restart {
			f.reset()
			o.withdraw()
		}
		f.write(chunk.Text)
		return !o.left
	}}
}
