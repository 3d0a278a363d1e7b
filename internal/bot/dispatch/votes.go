package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/router"
)

const (
	voteItem = "vote"
	// A candidateItem becomes an exampleItem on a reviewer's thumbs up.
	candidateItem = "candidate"
	exampleItem   = "example"
)

type candidate struct {
	agents.Example
	Database string `json:"database"`
}

// invitesVotes returns the answer's thumbs, and keeps its SQL if someone can verify it.
func (t *turn) invitesVotes(place *place, result router.Result) []adapters.Button {
	id := strconv.FormatInt(t.job.Number, 10)
	if n := len(result.Answer.Queries); n > 0 && result.Route == "sql" && len(t.policy.Reviewers(result.Answer.Queries[n-1].Database)) > 0 {
		last := result.Answer.Queries[n-1]
		asked := append([]string{result.Question.Text}, result.Answer.Heard...)
		// "And by month?" means nothing without the question before it.
		if h := place.scope.History; len(h) > 0 && h[len(h)-1].Route == "sql" {
			asked[0] = "(After: " + h[len(h)-1].Question + ") " + asked[0]
		}
		value, _ := json.Marshal(candidate{agents.Example{Question: strings.Join(asked, " "), SQL: last.SQL}, last.Database}) // strings always encode
		t.end.Put = append(t.end.Put, memory.Item{Kind: candidateItem, ID: id, Key: t.job.Key, Value: value})
	} else if t.Only != nil {
		return nil // at the terminal, a vote that verifies nothing has no reader
	}
	return []adapters.Button{{Label: "👍", Value: voteItem + ":" + id + ":" + yes}, {Label: "👎", Value: voteItem + ":" + id + ":" + no}}
}

func (t *turn) vote(ctx context.Context, argument string) (string, error) {
	const thanks = "Thanks for the feedback."
	id, value, _ := strings.Cut(argument, ":")
	t.end.Put = append(t.end.Put, memory.Item{Kind: voteItem, ID: id + "/" + t.job.Asker, Key: t.job.Key, Value: []byte(value)})
	it, err := t.Store.Get(ctx, candidateItem, id)
	if it == nil {
		return thanks, err
	}
	var c candidate
	if err := json.Unmarshal(it.Value, &c); err != nil || !t.policy.Among(t.From, t.policy.Reviewers(c.Database)) {
		return thanks, err
	}
	example := memory.Item{Kind: exampleItem, ID: examplesOf(c.Database) + id, Value: it.Value, Lasting: true}
	if value != yes {
		t.end.Remove = append(t.end.Remove, example)
		return "Thanks. This is not a verified example.", nil
	}
	t.end.Put = append(t.end.Put, example)
	return fmt.Sprintf("Saved as a verified example for %s.", c.Database), nil
}

func examplesOf(database string) string { return url.PathEscape(database) + "/" }

// Verified lists the examples that reviewers have confirmed for a database.
func Verified(ctx context.Context, store *memory.Store, database string) ([]agents.Example, error) {
	return list[agents.Example](ctx, store, exampleItem, examplesOf(database))
}

// Votes counts the thumbs up and down on the answer to a question.
func Votes(ctx context.Context, store *memory.Store, question int64) (up, down int, err error) {
	items, err := store.List(ctx, voteItem, fmt.Sprint(question, "/"))
	for _, it := range items {
		if string(it.Value) == yes {
			up++
		}
	}
	return up, len(items) - up, err
}
