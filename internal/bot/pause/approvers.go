package pause

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	maxSummoned = 10
	// lookupWait bounds the search for the approvers' DMs, since the prompt waits for it.
	lookupWait = 5 * time.Second
)

// summon returns a DM for each approver, with a link to where the prompt is. It
// holds nothing of the question, since an approver may have no right to that channel.
func summon(ctx context.Context, r *handler.Request, p *record.Pause, asker string, promptAt adapters.Message) (posts []handler.Post) {
	guide, ok := r.Platform.(chat.Guide)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupWait)
	defer cancel()
	where := markdown.Escape(guide.ChannelName(ctx, promptAt))
	if link := guide.Link(ctx, promptAt); link != "" {
		where = "[" + where + "](" + link + ")"
	}
	for _, id := range p.Deciders {
		dm, err := guide.Direct(ctx, p.Asked, id)
		if err != nil { // they may be of another platform, or a role
			continue
		}
		text := notice.ApprovalWaits.Text(inLocaleOf(ctx, r, id), markdown.Escape(asker), where)
		posts = append(posts, handler.Post{Reply: adapters.Reply{Text: text}, Name: "approver/" + id, To: dm, Optional: true})
		if len(posts) == maxSummoned {
			break
		}
	}
	return posts
}

// inLocaleOf returns a context with a user's language, if the platform knows it.
func inLocaleOf(ctx context.Context, r *handler.Request, user string) context.Context {
	if namer, ok := r.Platform.(adapters.Namer); ok {
		if locale := namer.Profile(ctx, adapters.User{ID: user}).Locale; locale != "" {
			return notice.WithLanguage(ctx, notice.ForLocale(locale))
		}
	}
	return ctx
}

// whoAsked introduces a question. For a prompt that is shown elsewhere, it also says where it was asked.
func whoAsked(ctx context.Context, r *handler.Request, asked adapters.Message, speaker, text string, elsewhere bool) string {
	guide, ok := r.Platform.(chat.Guide)
	switch {
	case !elsewhere:
		return notice.WhoAsked.Text(ctx, speaker, text)
	case asked.Direct:
		return notice.WhoAskedWhere.Text(ctx, speaker, notice.DirectMessage.Text(ctx), text)
	case ok:
		return notice.WhoAskedWhere.Text(ctx, speaker, guide.ChannelName(ctx, asked), text)
	}
	return notice.WhoAskedWhere.Text(ctx, speaker, asked.Conversation.Channel, text)
}
