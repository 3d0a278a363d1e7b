package sql

import (
	"context"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/model"
)

// maxForcedTries bounds the queries that a model is made to write for one question.
const maxForcedTries = 3

// distractions lists the tools that a small model would pick in place of a query.
// It asks back to put off any hard question, so it may only when given next to nothing.
func distractions(ctx context.Context, q agents.Question) []string {
	const fewWords = 2
	tools := []string{"calculate", "find_values", chartTool}
	if len(strings.Fields(q.Text)) > fewWords || len(agents.ScopeOf(ctx).History) > 0 {
		tools = append(tools, "ask_user")
	}
	return tools
}

// steer settles what code can about the next step. Any model's answer is vetted
// while no query has run. One whose steps are held to a schema is likely to be
// small, so it is also kept at a query until that works, and is then spared
// from restating the rows.
func (e *expert) steer(ctx context.Context, w agents.Work, spent bool) (move agents.Move) {
	if move, granted := grant(ctx, w); granted {
		return move
	}
	if len(w.Queries) == 0 {
		move.Vet = func(ctx context.Context, answer string) string { return e.vet(ctx, w, answer) }
	}
	if !e.held(ctx) {
		return move
	}
	tried := tries(w)
	// People may have rejected the query, and then it must not be pressed.
	guarded := slices.ContainsFunc(e.sources(ctx), (*source).needsApproval)
	mayPress := !spent && tried < maxForcedTries && !guarded && !scanRejected(ctx, w)
	again := agents.Move{Without: distractions(ctx, w.Question), MustCall: true, Varied: len(w.Queries) == 0, Vet: move.Vet}
	if tried == 0 && !spent {
		if call, fits := e.fitsMetrics(ctx, w); fits {
			without := append(distractions(ctx, w.Question), "run_sql", "list_tables", "describe_tables")
			return agents.Move{Call: call, Without: without, MustCall: true, Vet: move.Vet}
		}
	}
	explained, explaining := outcome(w, changeTool)
	wish := results.ReadWish(w.Question.Text)
	switch {
	case explaining && !failed(explained):
		move.Answer = w.Facts[len(w.Facts)-1]
	case len(w.Queries) == 0 && (tried == 0 || guarded):
		move.Without = again.Without
	case len(w.Queries) == 0 && mayPress:
		// A small model that has not mended its query at the first telling only copies it after that.
		again.Afresh = tried > 1 && tried == steps(w)
		return again
	case len(w.Queries) == 0:
		move.Answer = noQuery(ctx, w)
	case mayPress && len(w.Queries) == 1 && doubted(w):
		return again
	case !spent && nextForm(w, wish, "") != nil:
		move.Call = nextForm(w, wish, "")
	case !wantsMoreThanRows(wish.Rest):
		move.Answer = fromRows(ctx, w.Queries[len(w.Queries)-1])
	}
	return move
}

// held reports whether the conversation's model takes its steps held to a schema.
func (e *expert) held(ctx context.Context) bool {
	return agents.ScopeOf(ctx).ModelOr(e.Model).Info().Held
}

func isQuery(c model.ToolCall) bool {
	return slices.Contains([]string{"run_sql", metricsTool, changeTool, joinTool}, c.Name)
}

// tries counts the steps in which the model sent a query.
func tries(w agents.Work) (n int) {
	for _, m := range w.Messages {
		if slices.ContainsFunc(m.Calls, isQuery) {
			n++
		}
	}
	return n
}

func steps(w agents.Work) (n int) {
	for _, m := range w.Messages {
		if m.Role == model.Assistant {
			n++
		}
	}
	return n
}

// inDoubt opens, in a query's result, what code has found against the query.
const inDoubt = "Before you rely on this:"

// doubted reports whether the model has been given a reason to write its query again.
func doubted(w agents.Work) bool {
	return slices.ContainsFunc(w.Messages, func(m model.Message) bool {
		own, _, _ := strings.Cut(m.Text, "<data>")
		return m.Role == model.ToolResult && strings.Contains(own, inDoubt)
	})
}
