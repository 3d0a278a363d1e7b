package question

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/lookback"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const nothingFound = "No message of this channel matches. Do not guess what its people said."

// lookBack searches the channel for a question that asks what its people said. If
// that finds something, the fallback expert answers from it. If not, the answer
// may be in a document, so the router decides as usual.
func (s *sight) lookBack(ctx context.Context) {
	cue := lookback.CueOf(s.q.Text)
	if cue < lookback.Named || s.request.Direct || s.picksExpert() {
		return
	}
	search := lookback.For(s.q.Text, s.q.Local())
	if search.Vague() && (rootOf(s.request.Message) != "" || len(s.scope.History) > 0) {
		return // it is about this conversation
	}
	found, byName := s.searchChannel(ctx, search)
	if cue == lookback.Named && !byName {
		return // that person is not of this channel
	}
	s.carried.Notes = append(s.carried.Notes, found.Notes...)
	if len(found.Sources) == 0 {
		s.add(nothingFound)
		return
	}
	s.add("Messages of this channel on the question:")
	for i, source := range found.Sources {
		s.add(fmt.Sprintf("[%d] %s", i+1, source.Text))
		s.carried.Sources = append(s.carried.Sources, agents.Source{Title: source.Title, URL: source.URL})
	}
	s.q.Private = true
	open := s.request.Router.Experts(agents.WithScope(ctx, s.scope))
	if i := slices.IndexFunc(open, func(e *agents.Expert) bool { return e.Fallback }); i >= 0 {
		s.q.Text = open[i].Name + ": " + s.q.Text
	}
}

// searchChannel returns the messages that match as sources, with notes on how far back it read.
func (s *sight) searchChannel(ctx context.Context, search lookback.Search) (found agents.Evidence, byName bool) {
	entries, reached, err := s.browser.Channel(ctx, s.carried.Asked, search.Since)
	if err != nil {
		return agents.Evidence{Notes: []string{notice.ChannelUnread.Text(ctx, err.Error())}}, false
	}
	zone, finding := s.q.Local().Location(), search.In(entries)
	for _, passage := range finding.Passages {
		var text strings.Builder
		for _, e := range passage {
			text.WriteString(s.line(ctx, e, zone, s.room/(2*len(finding.Passages)*len(passage))))
		}
		first := passage[0]
		title := notice.MessageOf.Text(ctx, first.Speaker, first.Time.In(zone))
		found.Sources = append(found.Sources, agents.Source{Title: title, URL: first.Link, Text: strings.TrimSpace(text.String())})
	}
	found.Private, found.Notes = true, []string{reach(ctx, finding, search.Since.In(zone), reached.In(zone))}
	return found, finding.ByName
}

// reach says how far back a search read, and what became of it.
func reach(ctx context.Context, f lookback.Finding, since, reached time.Time) string {
	said := []string{notice.SearchedChannel.Text(ctx, notice.Day(since))}
	if reached.After(since) {
		said[0] = notice.SearchedInPart.Text(ctx, reached, notice.Day(since))
	}
	switch {
	case len(f.Passages) == 0:
		said = append(said, notice.NoMessageMatched.Text(ctx))
	case f.Later:
		said = append(said, notice.MatchedOnlyLater.Text(ctx))
	}
	if f.More > 0 {
		said = append(said, notice.MoreMatched.Text(ctx, f.More))
	}
	return strings.Join(said, " ")
}

type channelSearch struct {
	Query string `json:"query" jsonschema:"the subject in a few words, with any period, such as: launch date last week"`
}

var channelTool = sync.OnceValue(func() model.Tool {
	return agents.NewTool[channelSearch]("search_channel", "Search what people wrote in this channel.", nil).Tool
})

// channelTools lets a model search the channel, for a question that may be about its talk and that code found nothing for.
// A small model is not given the choice, since it calls any tool that it is offered.
func (a *asking) channelTools() []agents.Tool {
	browser, canBrowse := a.request.Platform.(chat.Browser)
	asked := a.carried.Asked
	if !canBrowse || asked.Direct || a.carried.Sources != nil || lookback.CueOf(asked.Text) == lookback.None || a.model().Info().Held {
		return nil
	}
	return []agents.Tool{{Tool: channelTool(), Run: func(ctx context.Context, w agents.Work, raw json.RawMessage) (agents.Result, error) {
		var args channelSearch
		if err := json.Unmarshal(raw, &args); err != nil {
			return agents.Result{}, err
		}
		s := sight{asking: a, q: &w.Question, browser: browser, room: a.model().Info().ContextTokens / 6}
		found, _ := s.searchChannel(ctx, lookback.For(args.Query, w.Question.Local()))
		return agents.Result{Text: strings.Join(found.Notes, " "), Evidence: found}, nil
	}}}
}
