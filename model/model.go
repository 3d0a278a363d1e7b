// Package model is one small interface to any OpenAI-compatible server:
// streams, tool calls, structured output, retries and fallbacks.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"time"
)

// A Model continues a conversation. It is safe for concurrent use.
type Model interface {
	// Stream yields the reply's text as it is written, and last either a Chunk
	// with the whole Reply or an error. Leaving the loop cancels the call.
	Stream(ctx context.Context, req Request) iter.Seq2[Chunk, error]

	// Info describes the model.
	Info() Info
}

// Info is what a caller must know to build a request.
type Info struct {
	Name          string
	ContextTokens int  // for the request and the reply together
	Vision        bool // it accepts images
	// Held reports that each step with tools is a reply held to a JSON Schema,
	// as suits a small model. It may turn true as a model shows that it needs it.
	Held bool
}

// A Request is one call to a model.
type Request struct {
	// Purpose labels the call in traces, such as "router". It is not sent.
	Purpose string
	// System is the one system message.
	System   string
	Messages []Message
	Tools    []Tool
	// ToolChoice is "", "required" or "none".
	ToolChoice string
	// Schema, if set, is the JSON Schema of an object that the reply must match.
	// Give it beside Tools only to a model whose steps are [Info.Held].
	Schema json.RawMessage
	// Varied asks for a reply that differs from call to call. Otherwise the
	// configured temperature applies.
	Varied bool

	// loose marks a Schema that OpenAI's strict mode would refuse. Local servers enforce it all the same.
	loose bool
}

// A Role says who a message is from.
type Role string

// The roles of a conversation.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// A Message is one entry of a conversation. It survives a trip through JSON.
type Message struct {
	Role   Role       `json:"role"`
	Text   string     `json:"text,omitempty"`
	Images [][]byte   `json:"images,omitempty"` // PNG, JPEG, GIF or WebP
	Calls  []ToolCall `json:"calls,omitempty"`
	// CallID is the call that a ToolResult answers.
	CallID string `json:"call_id,omitempty"`
	// Extra holds provider fields that must go back unchanged.
	Extra json.RawMessage `json:"extra,omitempty"`
}

// A Tool describes a function that the model may call.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage // the JSON Schema of its arguments
}

// A ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // as the model wrote them, so perhaps not JSON
	// Extra holds provider fields that must go back unchanged.
	Extra json.RawMessage `json:"extra,omitempty"`
}

// A Chunk is one event of a stream.
type Chunk struct {
	// Restart withdraws all the text so far. It applies before Text.
	Restart bool
	// Text continues the reply. Reasoning is never part of it.
	Text string
	// Reply is set on the last chunk only.
	Reply *Reply
}

// A Reply is a finished message from the model.
type Reply struct {
	Message
	// CutOff reports that the model ran out of room before it had finished, or
	// went on for so long that it was stopped.
	CutOff bool
}

// A Call is the account of one request to a server, however it ended.
type Call struct {
	Purpose, Model string
	Start          time.Time
	Duration       time.Duration
	// Tokens are estimated when a call that was under way ended without a count.
	InputTokens, OutputTokens, CachedTokens int
	Err                                     error
}

// ErrContextOverflow marks a request that is too long for the model.
var ErrContextOverflow = errors.New("the request does not fit the model's context")

// ErrUnavailable marks a request that no server answered, retries and fallbacks included.
var ErrUnavailable = errors.New("no model is available")

// ErrOutputLimit comes with [ErrUnavailable] when a model used up its output
// before it had written any text or a whole tool call.
var ErrOutputLimit = errors.New("ran out of room before it answered")

type observerKey struct{}

// Observe returns a context under which every [Call] is reported to fn when it
// ends, perhaps from several goroutines at once.
func Observe(ctx context.Context, fn func(Call)) context.Context {
	return context.WithValue(ctx, observerKey{}, fn)
}
