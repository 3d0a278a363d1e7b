package command

import (
	"context"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/question"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

func help(ctx context.Context, r *handler.Request, _ string) (handler.Result, error) {
	scope, err := question.Scope(ctx, r)
	if err != nil {
		return handler.Result{}, err
	}
	lines := []string{notice.HelpOnExperts.Text(ctx), ""}
	for _, e := range r.Router.Experts(agents.WithScope(ctx, scope)) {
		about, _, _ := strings.Cut(e.Description, ". ")
		if e.Help != nil {
			about = e.Help(ctx)
		}
		if about != "" {
			lines = append(lines, fmt.Sprintf("- `%s:` %s", e.Name, markdown.Escape(about)))
		}
	}
	lines = append(lines, "", notice.HelpOnCommands.Text(ctx), "")
	for _, c := range Describe(ctx) {
		names := "`" + c.Name + "`"
		if alias := notice.Alias(ctx, c.Name); alias != "" {
			names = "`" + alias + "`, " + names
		}
		lines = append(lines, "- "+names+" "+c.Description)
	}
	return say(strings.Join(lines, "\n")), nil
}

func usage(ctx context.Context, r *handler.Request, _ string) (handler.Result, error) {
	byAsker, inChannel, err := r.UsageToday(ctx)
	amounts := func(used memory.Usage, limit int) string {
		questions, tokens := notice.Questions.Text(ctx, used.Questions), notice.Tokens.Text(ctx, used.Tokens)
		if limit > 0 {
			return notice.UsedOfLimit.Text(ctx, questions, tokens, limit)
		}
		return notice.Used.Text(ctx, questions, tokens)
	}
	limits := r.Config.Limits
	own, shared := amounts(byAsker, limits.TokensPerUserPerDay), amounts(inChannel, limits.TokensPerChannelPerDay)
	text := notice.UsageToday.Text(ctx, r.Zone.String(), own, shared)
	if err != nil || limits.TokensPerDay == 0 {
		return say(text), err
	}
	total, err := r.Store.TotalUsage(ctx, r.Midnight())
	return say(text + "\n" + notice.UsageOfAll.Text(ctx, amounts(total, limits.TokensPerDay))), err
}
