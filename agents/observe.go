package agents

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/graph"
)

// A ToolRun is emitted on the graph's stream when a tool call ends.
type ToolRun struct {
	Name     string
	Start    time.Time
	Duration time.Duration
	Err      error
}

func observe(ctx context.Context, tool string) (end func(*error)) {
	start := time.Now()
	return func(err *error) { graph.Emit(ctx, ToolRun{tool, start, time.Since(start), *err}) }
}
