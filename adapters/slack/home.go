package slack

import (
	"cmp"
	"context"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	maxPrompts    = 4
	maxHomeBlocks = 100
)

// greet fills the tab of the app that m's writer has opened: Home, or Messages.
func (a *Adapter) greet(ctx context.Context, host chat.Host, m adapters.Message, home bool) error {
	if !home && !a.isAgent() {
		return nil
	}
	m.From = a.Profile(ctx, m.From)
	if p, _ := a.profiles.Get(m.From.ID); p.team != "" {
		m.From.External = !p.member
	}
	welcome, err := host.Welcome(ctx, m)
	if err != nil {
		return err
	}
	if !home {
		return a.suggest(ctx, m, welcome.Prompts)
	}
	// A view stays until it is replaced, so one who is now refused gets a new one too.
	blocks := sections(cmp.Or(welcome.Text, notice.SlackHomeClosed.Text(notice.WithLanguage(ctx, notice.ForLocale(m.From.Locale)))))
	view := slackgo.HomeTabViewRequest{Type: slackgo.VTHomeTab, Blocks: slackgo.Blocks{BlockSet: blocks[:min(len(blocks), maxHomeBlocks)]}}
	return a.invoke(ctx, "views.publish", args{"user_id": m.From.ID, "view": view}, nil)
}

// suggest names no thread, since the agent view shows prompts above the whole DM.
func (a *Adapter) suggest(ctx context.Context, m adapters.Message, questions []string) error {
	prompts := []slackgo.AssistantThreadsPrompt{}
	for _, question := range questions[:min(len(questions), maxPrompts)] {
		prompts = append(prompts, slackgo.AssistantThreadsPrompt{Title: clip.Line(question, maxLabel), Message: question})
	}
	if len(prompts) == 0 {
		return nil
	}
	return a.invoke(ctx, "assistant.threads.setSuggestedPrompts", args{"channel_id": m.Conversation.Channel, "prompts": prompts}, nil)
}
