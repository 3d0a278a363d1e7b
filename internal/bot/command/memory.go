package command

import (
	"context"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/question"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// turnsShown is how many turns, the latest, the memory command lists.
const turnsShown = 10

func reset(ctx context.Context, r *handler.Request, _ string) (handler.Result, error) {
	if opensThread := r.ID != "" && (r.ID == r.Conversation.Thread || r.ID == r.Conversation.Channel); opensThread {
		return say(notice.NothingToReset.Text(ctx)), nil
	}
	done := notice.ResetConversation
	if r.Kind == adapters.Slash && !r.Direct {
		done = notice.ResetChannel
	}
	result := say(done.Text(ctx, markdown.Escape(r.Writer(ctx).Name)))
	result.Erase = handler.Conversation
	if r.Kind == adapters.Slash {
		result.Erase = handler.Channel
	}
	return result, nil
}

func showMemory(ctx context.Context, r *handler.Request, _ string) (handler.Result, error) {
	scope, err := question.Scope(ctx, r)
	if err != nil {
		return handler.Result{}, err
	}
	var lines []string
	if scope.Summary != "" {
		lines = append(lines, notice.RemembersSummary.Text(ctx, markdown.Escape(scope.Summary)), "")
	}
	if n := len(scope.History); n > 0 {
		lines = append(lines, notice.RemembersTurns.Text(ctx, n))
		for _, turn := range scope.History[max(0, n-turnsShown):] {
			lines = append(lines, "- "+markdown.Escape(turn.Speaker+": "+clip.Line(turn.Question, 100)))
		}
	}
	for _, u := range scope.Uploads {
		lines = append(lines, "", notice.RemembersFile.Text(ctx, markdown.Escape(u.Name)))
	}
	if len(lines) == 0 {
		return say(notice.RemembersNothing.Text(ctx)), nil
	}
	lines = append(lines, "", notice.ResetErasesThis.Text(ctx))
	return say(strings.Join(lines, "\n")), nil
}
