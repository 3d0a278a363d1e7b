package agents

import (
	"context"
	"fmt"

	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/model"
)

// Progress is what an expert emits on its graph's stream while it works.
type Progress struct {
	// Status, if set, says what is happening now.
	Status string
	// Restart withdraws the draft so far. It applies before Text.
	Restart bool
	// Text continues the draft of the answer.
	Text string
}

// Status tells the person what is happening, such as "Querying shop…".
func Status(ctx context.Context, format string, a ...any) {
	graph.Emit(ctx, Progress{Status: fmt.Sprintf(format, a...)})
}

type quietKey struct{}

// Quiet returns a context under which no draft is shown. Statuses still are.
func Quiet(ctx context.Context) context.Context { return context.WithValue(ctx, quietKey{}, true) }

// Write calls the model and shows its text as a new draft of the answer.
func Write(ctx context.Context, m model.Model, req model.Request) (model.Reply, error) {
	return stream(ctx, m, req, drafter(ctx))
}

func drafter(ctx context.Context) func(Progress) {
	if ctx.Value(quietKey{}) != nil {
		return func(Progress) {}
	}
	return func(p Progress) { graph.Emit(ctx, p) }
}

func stream(ctx context.Context, m model.Model, req model.Request, show func(Progress)) (reply model.Reply, err error) {
	first := true
	for chunk, err := range m.Stream(ctx, req) {
		if err != nil {
			return reply, err
		}
		if chunk.Restart || chunk.Text != "" {
			show(Progress{Restart: first || chunk.Restart, Text: chunk.Text})
			first = false
		}
		if chunk.Reply != nil {
			reply = *chunk.Reply
		}
	}
	return reply, nil
}
