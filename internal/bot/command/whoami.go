package command

import (
	"cmp"
	"context"
	"strings"

	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// ForAnyone reports whether the call is answered even for someone whom the access rules refuse.
func (c Call) ForAnyone() bool { return c.command.forAnyone }

// whoami lists the ids that the config knows a message by. Someone who is refused needs theirs to be let in.
func whoami(ctx context.Context, r *handler.Request, _ string) (handler.Result, error) {
	var lines []string
	show := func(label notice.ID, id string) {
		if id != "" {
			lines = append(lines, label.Text(ctx, id))
		}
	}
	show(notice.WhoamiUser, r.From.ID)
	show(notice.WhoamiRoles, strings.Join(r.From.Roles, "`, `"))
	show(notice.WhoamiChannel, cmp.Or(r.Parent, r.Conversation.Channel))
	if r.Parent != "" {
		show(notice.WhoamiThread, r.Conversation.Channel)
	}
	show(notice.WhoamiWorkspace, r.Conversation.Workspace)
	if r.Policy.IsAdmin(r.From) {
		lines = append(lines, notice.WhoamiAdmin.Text(ctx))
	}
	result := say(strings.Join(lines, "\n"))
	if r.Policy.Refusal(r.Message) != "" {
		result.Refusal = notice.WhoamiUser
	}
	return result, nil
}
