package question

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// A shelf is a conversation's kept results. Most questions use none, so they are decoded on demand.
type shelf struct {
	items []memory.Item
	once  sync.Once
	// all are in the order in which they were shown, and open are those that the asker may see.
	all, open []*record.Result
}

func (c *conversation) shelved(ctx context.Context, r *handler.Request) *shelf {
	s := &c.shelf
	s.once.Do(func() {
		for _, it := range s.items {
			kept, err := record.DecodeResult(r.Store, it)
			if err != nil {
				slog.WarnContext(ctx, "a kept result is damaged", "error", err)
				continue
			}
			s.all = append(s.all, kept)
		}
		slices.SortStableFunc(s.all, func(a, b *record.Result) int {
			return cmp.Or(cmp.Compare(a.Message, b.Message), results.Number(a.Name)-results.Number(b.Name))
		})
		s.open = slices.DeleteFunc(slices.Clone(s.all), func(kept *record.Result) bool { return !kept.Open(r.Config, c.scope.Closed) })
	})
	return s
}

// withResults returns a context that carries the conversation's results.
func (a *asking) withResults(ctx context.Context) context.Context {
	return results.With(ctx, func() (list []results.Result) {
		for _, kept := range a.shelved(ctx, a.request).open {
			list = append(list, kept.Result)
		}
		return list
	})
}

// Results returns those of the request's conversation that its writer may see, oldest first.
func Results(ctx context.Context, r *handler.Request) ([]*record.Result, error) {
	c, err := recall(ctx, r, r.Message)
	if err != nil {
		return nil, err
	}
	return c.shelved(ctx, r).open, nil
}

// aboutAResult returns the question's text, addressed to the expert that has the
// results if it does nothing but ask for one of them in another form.
func (a *asking) aboutAResult(ctx context.Context, text string) string {
	if len(a.shelf.items) == 0 {
		return text
	}
	wish, scoped := results.ReadWish(text), a.scoped(ctx)
	if _, found := wish.Subject(scoped); !found {
		return text
	}
	for _, e := range a.request.Router.Experts(scoped) {
		if e.Stream != nil {
			return e.Name + ": " + text
		}
	}
	return text
}

// keep has the conversation keep an answer's results, under names that are not taken.
func (a *asking) keep(ctx context.Context, question string, answer *agents.Answer, behind []string, into *handler.Result) error {
	if len(answer.Queries) == 0 {
		return nil
	}
	r, held := a.request, slices.Clone(a.shelved(ctx, a.request).all)
	answer.Queries = slices.Clone(answer.Queries)
	for _, i := range results.Standing(answer.Queries) {
		q := &answer.Queries[i]
		kept := &record.Result{ID: fmt.Sprintf("%d-%d", r.Job.Number, i), Asker: a.carried.Asked.From.ID, Message: r.Job.Number,
			Behind: behind, Result: results.Result{Question: clip.Line(question, 300), Time: time.Now()}}
		kept.Warnings, kept.Notes = doubtsOf(*answer, i)
		switch at := slices.IndexFunc(held, func(old *record.Result) bool { return old.Name == q.Name }); {
		case at >= 0 && q.Derived && held[at].SQL == q.SQL: // it was shown again, and so becomes the newest
			again := *held[at]
			again.Message, kept, held = r.Job.Number, &again, slices.Delete(held, at, at+1)
		case at >= 0 || q.Name == "":
			q.Name = freeName(held, answer.Queries)
		}
		kept.Query, kept.Rules = *q, record.RulesOf(r.Config, kept.Behind)
		kept.Title, kept.Doubts, kept.Cited = cmp.Or(q.Title, clip.Line(question, 80)), nil, nil
		item, err := kept.Item(r.Job.Key)
		if err != nil {
			return err
		}
		if kept.Bytes > record.MaxResultBytes {
			answer.Notes = append(answer.Notes, notice.ResultNotKept.Text(ctx, q.Name, record.MaxResultBytes>>20))
			continue
		}
		held, into.Put = append(held, kept), append(into.Put, item)
	}
	bytes := 0
	for i, kept := range slices.Backward(held) {
		if bytes += kept.Bytes; bytes > record.MaxResultBytes || len(held)-i > record.MaxResults {
			into.Put = slices.DeleteFunc(into.Put, func(it memory.Item) bool { return it.Kind == record.ResultKind && it.ID == kept.ID })
			into.Remove = append(into.Remove, memory.Item{Kind: record.ResultKind, ID: kept.ID})
		}
	}
	return nil
}

func freeName(held []*record.Result, queries []agents.Query) string {
	last := 0
	for _, kept := range held {
		last = max(last, results.Number(kept.Name))
	}
	for _, q := range queries {
		last = max(last, results.Number(q.Name))
	}
	return results.Name(last + 1)
}

// doubtsOf returns what an answer says of its ith query: all that is not about its wording or another query.
func doubtsOf(a agents.Answer, i int) (warnings []agents.Warning, notes []string) {
	says := func(q agents.Query, text string) bool {
		return q.Doubts != nil && slices.Contains(q.Doubts.Texts, text)
	}
	for _, w := range a.Warnings {
		ofAnother := slices.ContainsFunc(a.Queries, func(q agents.Query) bool { return says(q, w.Text) })
		if w.Kind != figures.Kind && (says(a.Queries[i], w.Text) || !ofAnother) {
			warnings = append(warnings, w)
		}
	}
	for _, note := range a.Notes {
		if says(a.Queries[i], note) {
			notes = append(notes, strings.Clone(note))
		}
	}
	return warnings, notes
}
