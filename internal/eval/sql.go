package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/textfile"
	"github.com/switchboard/switchboard/model"
)

// answer scores the last query that the bot ran.
func (e *Evaluation) answer(ctx context.Context, q question, o *outcome) error {
	o.Want = q.Gold
	result, err := e.ask(ctx, q, o)
	if isOutage(err) {
		return err
	} else if err != nil {
		o.Error = err.Error()
		return nil
	}
	o.Memory = new(history.NewTurn(result.Question, result.Route, result.Answer).Turn)
	for _, warning := range result.Answer.Warnings {
		o.Warnings = append(o.Warnings, warning.Text)
	}
	var rows [][]any
	if queries := result.Answer.Queries; len(queries) > 0 {
		o.Got, rows = queries[len(queries)-1].SQL, queries[len(queries)-1].Rows
	}
	return e.judge(ctx, q, o, rows)
}

// judge compares the rows of the statement o.Got with those of the gold.
func (e *Evaluation) judge(ctx context.Context, q question, o *outcome, rows [][]any) error {
	gold, err := e.databases[q.line.Database].Query(database.Approved(ctx, q.Gold), q.Gold)
	switch {
	case errors.Is(err, database.ErrUnavailable):
		return err
	case err != nil:
		o.Error = "the gold query fails: " + err.Error()
	case gold.Truncated && !gold.Limited:
		o.Error = "the gold query's result is cut short by max_rows or max_bytes"
	case o.Got == "":
		o.Error = cmp.Or(o.Error, "no query ran")
	default:
		o.Correct = Match(gold.Rows, rows, Ordered(q.Gold))
	}
	return nil
}

// A prediction is another system's last query for a question. Turn may be left
// out for the first, and Question is only checked.
type prediction struct {
	place
	Question string  `json:"question"`
	SQL      string  `json:"sql"`
	Error    string  `json:"error"`
	Model    string  `json:"model"`
	Tokens   int     `json:"tokens"`
	Seconds  float64 `json:"seconds"`
}

func (e *Evaluation) readPredictions() error {
	text, err := textfile.Read(e.Predictions)
	if err != nil {
		return fmt.Errorf("--predictions: %w", err)
	}
	e.predictions = map[place]prediction{}
	err = eachLine(text, func(_ int, p prediction) error {
		if p.Line == 0 {
			return errors.New(`want "line", the number of the question's line`)
		}
		p.Turn, p.Question, p.SQL = cmp.Or(p.Turn, 1), norm.NFC.String(p.Question), norm.NFC.String(p.SQL)
		e.predictions[p.place], e.model = p, cmp.Or(e.model, p.Model)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", e.Predictions, err)
	}
	for n, l := range e.lines {
		for i, t := range l.Turns {
			p, ok := e.predictions[place{l.number, i + 1}]
			switch {
			case !ok && n > 0:
				return fmt.Errorf("%s: nothing for line %d, turn %d; --limit %d scores the lines before it",
					e.Predictions, l.number, i+1, n)
			case !ok || p.Question != "" && p.Question != t.Question:
				return fmt.Errorf("%s: nothing for the question of line %d, turn %d; was it made from another file?",
					e.Predictions, l.number, i+1)
			}
		}
	}
	return nil
}

func (e *Evaluation) predicted(ctx context.Context, q question, o *outcome) (err error) {
	p := e.predictions[q.place]
	o.Want, o.Got, o.Error, o.Tokens, o.Seconds = q.Gold, strings.TrimSpace(p.SQL), p.Error, p.Tokens, p.Seconds
	var result database.Result
	if o.Got != "" {
		result, err = e.databases[q.line.Database].Query(database.Approved(ctx, o.Got), o.Got)
	}
	if err != nil && !errors.Is(err, database.ErrUnavailable) {
		o.Error = err.Error()
		return nil
	}
	return cmp.Or(err, e.judge(ctx, q, o, result.Rows))
}

// pickTables counts a question as correct if every table that it needs is picked.
func (e *Evaluation) pickTables(ctx context.Context, q question, o *outcome) error {
	schema, err := e.databases[q.line.Database].Schema(ctx)
	if err != nil {
		return err
	}
	text, picked, complete := schema.Pick(q.text(), e.TableTokens, model.Tokens)
	if complete {
		picked = schema.Names()
	}
	o.Want, o.Got, o.Tokens = strings.Join(q.line.Tables, ", "), strings.Join(picked, ", "), model.Tokens(text)
	o.Correct = !slices.ContainsFunc(q.line.Tables, func(want string) bool {
		return !slices.ContainsFunc(picked, func(got string) bool { return strings.EqualFold(want, got) })
	})
	return nil
}
