// Package agents says what an expert is, and holds the one tool-calling loop
// that most experts run on. [New] makes an expert from instructions and tools;
// [FromGraph] makes one from any graph.
package agents

import (
	"context"

	"github.com/switchboard/switchboard/graph"
)

// A Profile is an expert as the router sees it.
type Profile struct {
	// Name is the expert's route, in lower-case letters, digits and underscores.
	Name string
	// Description says what the expert is for. With none, the router never
	// picks it, and a question reaches it only by starting with "name:" or by its Claims.
	Description string
	// Kind is a plain word for the messages that it takes, such as "fact". A small
	// model chooses better among these than among names. Empty means the Name.
	Kind string
	// Examples are questions that belong to it.
	Examples []string
	// Offer, if set, says whether the expert is open to the conversation whose
	// [Scope] ctx carries, and what it has there. It is called for every
	// question, so it must not wait for a network.
	Offer func(ctx context.Context) (Offer, bool)
	// Claims, if set, says that code can tell that a question is this expert's.
	// A router whose model is small then does not ask the model, nor does any if the expert has no Description.
	Claims func(ctx context.Context, q Question) bool

	// Help, if set, is what the help command says in place of the Description.
	Help func(ctx context.Context) string
	// Fallback marks the expert for what no other is for. It gets the questions
	// that could not be classified, and the bot's own tools, such as schedule.
	// An expert named "general" is one unasked.
	Fallback bool
	// Previews, if set, is the kind of upload that the expert shows the start
	// of when one arrives without a question.
	Previews UploadKind
	// Delegates marks an expert whose evidence answers questions that it put to
	// other experts, so that no one query stands for the person's question.
	Delegates bool
	// Stream, if set, runs the ith of an answer's queries again, and passes on its rows
	// as they come, beyond the bounds of a result. It reports whether a limit cut them short.
	Stream func(ctx context.Context, queries []Query, i int, row func(columns []string, cells []any) error) (cut bool, err error)
}

// An Offer is what an expert has for one conversation.
type Offer struct {
	// Detail follows the description in the router's prompt.
	Detail string
	// Words hint that a question is for this expert: table names, say.
	Words []string
	// Whole says that the Words name all that the expert can answer about.
	Whole bool
}

// An Expert answers one kind of question, as a subgraph. It is safe for concurrent use.
type Expert struct {
	Profile
	ask   func(ctx context.Context, key string, q Question) (Answer, error)
	edges func() []graph.Edge
	loop  *loop // nil unless the expert came from New
}

// FromGraph makes an expert that runs g on in(question) and answers with out
// of the final state. Both functions must be pure.
func FromGraph[S, U any](p Profile, g *graph.Graph[S, U], in func(Question) U, out func(S) Answer) *Expert {
	p.Fallback = p.Fallback || p.Name == "general"
	return &Expert{Profile: p, edges: g.Edges, ask: func(ctx context.Context, key string, q Question) (Answer, error) {
		state, err := graph.Call(ctx, key, g, in(q))
		if err != nil {
			return Answer{}, err
		}
		return out(state), nil
	}}
}

// Ask runs the expert to its answer. Inside a graph's node it runs as that
// node's subgraph, so its steps are saved and it may pause; a node can ask
// each expert once.
func (e *Expert) Ask(ctx context.Context, q Question) (Answer, error) { return e.ask(ctx, e.Name, q) }

// Config returns what [New] made the expert from, so that another can borrow
// its tools together with their checks. It reports false for other experts.
func (e *Expert) Config() (Config, bool) {
	if e.loop == nil {
		return Config{}, false
	}
	return e.loop.Config, true
}

// Edges describes the expert's graph, for drawing.
func (e *Expert) Edges() []graph.Edge { return e.edges() }

// Open reports whether the conversation whose [Scope] ctx carries may use the
// expert, and what the expert has for it.
func (e *Expert) Open(ctx context.Context) (Offer, bool) {
	switch {
	case !ScopeOf(ctx).allowsExpert(e.Name):
		return Offer{}, false
	case e.Offer == nil:
		return Offer{}, true
	}
	return e.Offer(ctx)
}
