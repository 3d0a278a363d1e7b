package slack

import (
	"context"
	"errors"
	"iter"

	"github.com/switchboard/switchboard/adapters"
)

// How much one reading takes from Slack.
const (
	pageSize = 200
	maxPages = 10
)

// A page is part of a list of messages or members.
type page[T any] struct {
	items []T
	more  bool
}

// pages yields a method's results, up to maxPages of them. An error is the last.
func pages[T any](ctx context.Context, a *Adapter, method string, arguments args) iter.Seq2[page[T], error] {
	return func(yield func(page[T], error) bool) {
		for range maxPages {
			var result struct {
				Messages, Members []T
				More              struct {
					Cursor string `json:"next_cursor"`
				} `json:"response_metadata"`
			}
			err := a.invoke(ctx, method, arguments, &result)
			p := page[T]{append(result.Messages, result.Members...), result.More.Cursor != ""}
			if !yield(p, err) || err != nil || !p.more {
				return
			}
			arguments["cursor"] = result.More.Cursor
		}
	}
}

// A span is the messages of a conversation between two ids, either of which may be empty.
type span struct {
	in            adapters.Conversation
	after, before string
	inclusive     bool
}

// messages yields a thread from its start, which always comes first, or a channel from its end.
func (a *Adapter) messages(ctx context.Context, s span) iter.Seq2[page[message], error] {
	method := readThread
	if s.in.Thread == "" {
		method = "conversations.history"
	}
	arguments := args{"channel": s.in.Channel, "ts": s.in.Thread, "oldest": s.after, "latest": s.before,
		"limit": pageSize, "include_all_metadata": true}
	if s.inclusive {
		arguments["inclusive"] = true
	}
	return pages[message](ctx, a, method, arguments)
}

// read gathers pages until it has enough messages. It fails only if it could read nothing.
func (a *Adapter) read(ctx context.Context, s span, enough int) (all page[message], _ error) {
	for p, err := range a.messages(ctx, s) {
		if err != nil && len(all.items) == 0 {
			return all, err
		}
		all = page[message]{append(all.items, p.items...), p.more || err != nil}
		if len(all.items) >= enough {
			break
		}
	}
	return all, nil
}

var errCrowded = errors.New("too many members")

// members lists all of a channel's.
func (a *Adapter) members(ctx context.Context, channel string) (all []string, _ error) {
	for p, err := range pages[string](ctx, a, "conversations.members", args{"channel": channel, "limit": 1000}) {
		if all = append(all, p.items...); err != nil || !p.more {
			return all, err
		}
	}
	return nil, errCrowded
}
