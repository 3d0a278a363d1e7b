package sql

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/model"
)

// vote has the model write the query of this step again, several times, and
// returns the earliest run whose result is the most common. Failures have no vote.
func (e *expert) vote(ctx context.Context, t target, w agents.Work, first run) run {
	m := agents.ScopeOf(ctx).ModelOr(e.Model)
	req, err := e.sameStep(ctx, m, w)
	if err != nil {
		return first
	}
	runs := make([]run, e.Candidates)
	runs[0] = first
	var wg sync.WaitGroup
	for i := 1; i < len(runs); i++ {
		wg.Go(func() {
			err := panics.Catch(func() error {
				sql, err := sample(ctx, m, req, t.name)
				if runs[i] = first; err == nil && sql != first.sql {
					runs[i] = t.run(ctx, sql)
				}
				return err
			})
			runs[i].err = errors.Join(runs[i].err, err)
		})
	}
	wg.Wait()

	if runs = slices.DeleteFunc(runs, func(r run) bool { return r.err != nil }); len(runs) == 0 {
		return first
	}
	keys, votes := make([]string, len(runs)), map[string]int{}
	for i, r := range runs {
		keys[i] = fingerprint(r.Rows)
		votes[keys[i]]++
	}
	best := 0
	for i, key := range keys {
		if votes[key] > votes[keys[best]] {
			best = i
		}
	}
	return runs[best]
}

// sameStep rebuilds the request to which the model answered with the pending call.
func (e *expert) sameStep(ctx context.Context, m model.Model, w agents.Work) (req model.Request, err error) {
	pending := len(w.Messages) - 1
	if len(w.Messages[pending].Calls) > 1 {
		return req, errors.New("there is no telling which of several calls a sample stands for")
	}
	brief, err := e.brief(ctx, w.Question, m.Info().ContextTokens*3/10)
	if err != nil {
		return req, err
	}
	if req, err = agents.Request(ctx, m, w.Question, brief.Instructions, brief.Hints); err != nil {
		return req, err
	}
	req.Messages = append(req.Messages, w.Messages[:pending]...)
	req.Tools = []model.Tool{brief.Tools[0].Tool}
	req.Purpose, req.ToolChoice, req.Varied = "sql vote", "required", true
	return req, nil
}

func sample(ctx context.Context, m model.Model, req model.Request, database string) (sql string, err error) {
	reply, err := model.Complete(ctx, m, req)
	if err != nil {
		return "", err
	}
	var args struct{ Database, Query string }
	if len(reply.Calls) != 1 || json.Unmarshal([]byte(reply.Calls[0].Arguments), &args) != nil ||
		args.Database != "" && args.Database != database {
		return "", errors.New("the sample is not one query of the same database")
	}
	return unfenced(args.Query), nil
}

// fingerprint is the same for results that differ only in names, in the order
// of rows and columns, and in how numbers are written.
func fingerprint(rows [][]any) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			if n, ok := cell.(json.Number); ok && strings.Contains(string(n), ".") {
				value, _ := n.Float64()
				cell = json.Number(fmt.Sprintf("%.12g", value))
			}
			cells[j] = fmt.Sprintf("%#v", cell)
		}
		slices.Sort(cells)
		lines[i] = strings.Join(cells, ",")
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
