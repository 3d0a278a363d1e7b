package command

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	maxPrompts     = 4
	maxPromptRunes = 120
)

// Welcome returns the home page of the request's writer: the sources that are open to them, the help text and their schedules.
func Welcome(ctx context.Context, r *handler.Request) (w chat.Welcome, err error) {
	helped, err := help(ctx, r, "")
	if err != nil {
		return w, err
	}
	open, closed := r.Policy.Sources(r.Message)
	var sources []string
	var prompts [][]string
	offer := func(s config.Source, questions ...string) {
		sources = append(sources, strings.TrimSuffix(s.Name+": "+clip.OneLine(s.Description), ": "))
		prompts = append(prompts, questions)
	}
	for _, db := range r.Config.Databases {
		if !slices.Contains(open, db.Name) {
			continue
		}
		verified, err := record.Verified(ctx, r.Store, db.Name, closed...)
		if err != nil {
			return w, err
		}
		offer(db.Source, append(standingAlone(verified), notice.PromptOnTables.Text(ctx, db.Name), notice.PromptOnRows.Text(ctx, db.Name))...)
	}
	for _, set := range r.Config.Documents {
		if slices.Contains(open, set.Name) {
			offer(set.Source, notice.PromptOnDocuments.Text(ctx, set.Name))
		}
	}
	own, err := ownSchedules(ctx, r)
	w.Text = section(notice.YourSources.Text(ctx), sources) + helped.Answer.Text + "\n\n" + section(notice.YourSchedules.Text(ctx), own)
	w.Text, w.Prompts = strings.TrimSpace(w.Text), inTurn(prompts)
	return w, err
}

// standingAlone returns, newest first, the verified questions that are short and follow no other.
func standingAlone(verified []agents.Example) (questions []string) {
	for _, e := range slices.Backward(verified) {
		if clip.Line(e.Question, maxPromptRunes) == e.Question && !record.IsFollowUp(e.Question) && !slices.Contains(questions, e.Question) {
			questions = append(questions, e.Question)
		}
	}
	return questions
}

// inTurn takes the first prompt of each source, then the second, until there are enough.
func inTurn(bySource [][]string) (prompts []string) {
	for i := range maxPrompts {
		for _, own := range bySource {
			if i < len(own) && len(prompts) < maxPrompts {
				prompts = append(prompts, own[i])
			}
		}
	}
	return prompts
}

// ownSchedules describes the schedules that the request's writer has made in its workspace.
func ownSchedules(ctx context.Context, r *handler.Request) (lines []string, err error) {
	items, err := r.Store.List(ctx, schedule.Kind, "")
	for _, it := range items {
		var s struct {
			Zone string
			Ask  adapters.Message
		}
		if err := json.Unmarshal(it.Value, &s); err != nil {
			return nil, err
		}
		if record.AskerOf(s.Ask) != record.AskerOf(r.Message) || s.Ask.Conversation.Workspace != r.Conversation.Workspace {
			continue
		}
		where := s.Ask.Conversation.Channel
		if guide, ok := r.Platform.(chat.Guide); s.Ask.Direct {
			where = notice.DirectMessage.Text(ctx)
		} else if ok {
			where = guide.ChannelName(ctx, s.Ask)
		}
		due := agents.Question{Time: it.Due, Zone: s.Zone}.Local()
		lines = append(lines, notice.YourSchedule.Text(ctx, it.ID, where, clip.Line(s.Ask.Text, maxPromptRunes), due, s.Zone))
	}
	return lines, err
}

// section lists plain texts under a heading, or is empty.
func section(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(heading + "\n\n")
	for _, item := range items {
		b.WriteString("- " + markdown.Escape(item) + "\n")
	}
	return b.String() + "\n"
}
