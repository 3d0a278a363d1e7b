package model

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// A Client is a [Model] on OpenAI-compatible servers. It retries what may pass,
// obeys Retry-After across all its calls, and then turns to its fallbacks.
type Client struct {
	servers []*server
}

// New checks cfg and returns a client, without calling any server. An error
// begins with the config key at fault, such as "fallbacks[0].name".
func New(cfg Config) (*Client, error) {
	cfg = cfg.withDefaults()
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	c := &Client{servers: []*server{newServer(cfg, "")}}
	for i, fallback := range cfg.Fallbacks {
		prefix := fmt.Sprintf("fallbacks[%d].", i)
		if len(fallback.Fallbacks) > 0 {
			return nil, fmt.Errorf("%sfallbacks: list every fallback under the first model", prefix)
		}
		fallback = fallback.under(cfg)
		if err := fallback.validate(); err != nil {
			return nil, fmt.Errorf("%s%w", prefix, err)
		}
		c.servers = append(c.servers, newServer(fallback, prefix))
	}
	return c, nil
}

// Info describes the first model.
func (c *Client) Info() Info {
	first := c.servers[0]
	return Info{Name: first.Name, ContextTokens: first.ContextTokens, Vision: first.Vision, Held: first.holdsSteps()}
}

// Stream implements [Model]. A reply always holds text or tool calls. An error
// is the context's, or wraps [ErrContextOverflow] or [ErrUnavailable].
func (c *Client) Stream(ctx context.Context, req Request) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		out := &output{yield: yield}
		reply, err := c.answer(ctx, req, out)
		switch {
		case out.left:
		case err != nil:
			yield(Chunk{}, err)
		default:
			yield(Chunk{Reply: reply}, nil)
		}
	}
}

// answer asks one server after another until one replies.
func (c *Client) answer(ctx context.Context, req Request, out *output) (*Reply, error) {
	var failures error
	queue := c.order()
	for i := 0; i < len(queue); i++ {
		s := queue[i]
		var reply *Reply
		f := s.retry(ctx, i == len(queue)-1, func() (f *fault) {
			reply, f = s.step(ctx, req, out)
			return f
		})
		switch {
		case f == nil:
			return reply, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case f.kind == abandoned:
			return nil, f
		case f.kind == overflow:
			return nil, fmt.Errorf("%w: %w", ErrContextOverflow, f)
		case f.kind == limited && i < len(c.servers) && i < len(queue)-1:
			queue = append(queue, s) // worth the wait after all, should the others fail
		case failures == nil:
			failures = f
		default:
			failures = fmt.Errorf("%w; %w", failures, f)
		}
	}
	return nil, fmt.Errorf("%w: %w", ErrUnavailable, failures)
}

// order lists the servers with those known to be down last: they are tried only
// if the others fail, so the first question after an outage is answered.
func (c *Client) order() []*server {
	var up, down []*server
	for _, s := range c.servers {
		if s.isDown() {
			down = append(down, s)
		} else {
			up = append(up, s)
		}
	}
	return slices.Concat(up, down)
}

// output is the caller's end of a stream, across all attempts.
type output struct {
	yield func(Chunk, error) bool
	shown bool // the caller holds text
	left  bool // the caller has left the loop
}

func (o *output) write(text string) {
	if text != "" && !o.left {
		o.shown, o.left = true, !o.yield(Chunk{Text: text}, nil)
	}
}

func (o *output) withdraw() {
	if o.shown && !o.left {
		o.shown, o.left = false, !o.yield(Chunk{Restart: true}, nil)
	}
}

// Complete returns the whole of m's reply to req.
func Complete(ctx context.Context, m Model, req Request) (Reply, error) {
	for chunk, err := range m.Stream(ctx, req) {
		if err != nil {
			return Reply{}, err
		}
		if chunk.Reply != nil {
			return *chunk.Reply, nil
		}
	}
	return Reply{}, errors.New("the model's stream ended without a reply")
}
