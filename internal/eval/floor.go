package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/model"
)

type floorReply struct {
	SQL string `json:"sql"`
}

func (r floorReply) String() string {
	text, _ := json.Marshal(r) // a string always encodes
	return string(text)
}

// floor scores what the model does with none of the bot's help: it is given the
// CREATE statements and the question, and one more try if its query fails.
func (e *Evaluation) floor(ctx context.Context, q question, o *outcome) error {
	const tries = 2
	db := e.databases[q.line.Database]
	req, err := floorRequest(ctx, db, q)
	if err != nil {
		return err
	}
	ctx, recorder := trace.Begin(ctx)
	var reply floorReply
	var result database.Result
	for range tries {
		reply, err = model.Structured[floorReply](ctx, e.app.Models[e.model], req)
		if err == nil {
			result, err = db.Query(ctx, reply.SQL)
		}
		if err == nil || isOutage(err) {
			break
		}
		req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Text: reply.String()},
			model.Message{Role: model.User, Text: fmt.Sprintf("That failed: %v. Correct it.", err)})
	}
	o.spent(recorder.Trace())
	o.Want, o.Memory = q.Gold, &agents.Turn{Question: q.text(), Answer: reply.String()}
	switch {
	case isOutage(err):
		return err
	case err != nil:
		o.Error = err.Error()
		return nil
	}
	o.Got = reply.SQL
	return e.judge(ctx, q, o, result.Rows)
}

func floorRequest(ctx context.Context, db *database.DB, q question) (req model.Request, err error) {
	schema, err := db.Schema(ctx)
	if err != nil {
		return req, err
	}
	req.Purpose = "floor"
	req.System = fmt.Sprintf("Write one %s query for the question. Reply as {\"sql\": \"...\"}.\n\n%s", db.Dialect(), schema.Bare())
	for _, turn := range q.history {
		req.Messages = append(req.Messages, model.Message{Role: model.User, Text: turn.Question},
			model.Message{Role: model.Assistant, Text: turn.Answer})
	}
	req.Messages = append(req.Messages, model.Message{Role: model.User, Text: q.text()})
	return req, nil
}

// isOutage tells a server that is down from a question that went wrong.
func isOutage(err error) bool {
	return errors.Is(err, database.ErrUnavailable) || errors.Is(err, model.ErrUnavailable) && !errors.Is(err, model.ErrOutputLimit)
}
