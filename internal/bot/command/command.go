// Package command holds what people can tell the bot to do, as against ask it.
// Each command is one row of the table in this file. The help text, the slash
// commands that a platform registers and the app manifests are all made from
// that table, so a new command is a row, a handler and its notices.
package command

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/question"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A command is a row of the table.
type command struct {
	// name is the same in every language. The language files give its aliases.
	name string
	// help says what it does, and argument, if it takes one, what that is. A
	// command with no help is not typed: it is the name in a button's value.
	help, argument notice.ID
	// rights, if set, says why a message's writer may not use it, or returns "".
	rights func(access.Policy, adapters.Message) notice.ID
	// accepts, if set, recognises its arguments. A message with any others is a
	// question that happens to begin with the command's name.
	accepts func(s *handler.Snapshot, argument string) bool
	// wishes marks a command whose slash form takes a person's own words beside its arguments.
	wishes bool
	// private marks a command whose reply is for its writer alone, and forAnyone one that the access rules do not refuse.
	private, forAnyone bool
	// stops marks the command that ends running answers, and so cannot wait its turn behind them.
	stops  bool
	handle func(ctx context.Context, r *handler.Request, argument string) (handler.Result, error)
}

// table lists the commands in the order of the help text. The first answers a slash command with no words.
func table() []command {
	return []command{
		{name: "help", help: notice.AboutHelp, handle: help},
		{name: "reset", help: notice.AboutReset, rights: access.Policy.ResetRefusal, handle: reset},
		{name: "memory", help: notice.AboutMemory, private: true, handle: showMemory},
		{name: "stop", help: notice.AboutStop, stops: true, handle: reply(notice.NothingToStop)},
		{name: "usage", help: notice.AboutUsage, private: true, handle: usage},
		{name: "model", help: notice.AboutModel, argument: notice.ModelArgument, accepts: namesModel, handle: switchModel},
		{name: "summarize", help: notice.AboutSummarize, argument: notice.SummarizeArgument,
			accepts: matches(`^((thread|day|week|dense|single|map-reduce|refine|map-refine|cluster|\S+\.\S+)\s*)+$`),
			wishes:  true, handle: askExpert("summarize")},
		{name: "results", help: notice.AboutResults, argument: notice.ResultsArgument, accepts: matches(`^[rR]\d+$`), handle: showResults},
		{name: "feedback", help: notice.AboutFeedback, argument: notice.FeedbackArgument, accepts: anyWords, private: true,
			handle: giveFeedback},
		{name: "schedules", help: notice.AboutSchedules, handle: listSchedules},
		{name: "unschedule", help: notice.AboutUnschedule, argument: notice.UnscheduleArgument,
			accepts: matches(`^[\d-]+$`), handle: unschedule},
		{name: "whoami", help: notice.AboutWhoami, private: true, forAnyone: true, handle: whoami},
		{name: "definitions", help: notice.AboutDefinitions, handle: listDefinitions},
		{name: "undefine", help: notice.AboutUndefine, argument: notice.UndefineArgument, accepts: matches(`^\d+$`), handle: undefine},
		{name: record.VoteKind, handle: vote},
		{name: reasonButton, handle: giveReason},
		{name: record.ResultKind, handle: showOtherQueries},
	}
}

// matches compiles its pattern at each use, since few messages begin with a command's name.
func matches(pattern string) func(*handler.Snapshot, string) bool {
	return func(_ *handler.Snapshot, argument string) bool {
		return regexp.MustCompile(pattern).MatchString(argument)
	}
}

// Describe lists the commands that can be typed, for a platform to register.
func Describe(ctx context.Context) (typed []adapters.Command) {
	for _, c := range table() {
		if c.help == "" {
			continue
		}
		described := adapters.Command{Name: c.name, Description: c.help.Text(ctx), Private: c.private}
		if c.argument != "" {
			described.Argument = c.argument.Text(ctx)
		}
		typed = append(typed, described)
	}
	return typed
}

// A Call is a command as one message gives it.
type Call struct {
	command  command
	argument string
}

// rows is the table, built once, since every message is looked up in it.
var rows = sync.OnceValue(table)

// Parse returns the command in m, or false if m is a question.
func Parse(s *handler.Snapshot, m adapters.Message) (Call, bool) {
	if m.Kind == adapters.Click {
		return parseClick(m.Text), true
	}
	text, _, _ := notice.Unalias(m.Text)
	word, argument, _ := strings.Cut(strings.TrimSpace(text), " ")
	word, argument = strings.ToLower(strings.Trim(word, "/.!")), strings.TrimSpace(argument)
	commands := rows()
	i := slices.IndexFunc(commands, func(c command) bool { return c.help != "" && c.name == word })
	if i < 0 {
		return Call{command: commands[0]}, m.Kind == adapters.Slash && word == "" && len(m.Attachments) == 0
	}
	return Call{commands[i], argument}, commands[i].takes(s, argument, m.Kind == adapters.Slash)
}

// parseClick reads a button's value. The buttons of an open pause never get here.
func parseClick(value string) Call {
	name, argument, _ := strings.Cut(value, ":")
	for _, c := range table() {
		if c.name == name {
			return Call{c, argument}
		}
	}
	return Call{command: command{handle: reply(notice.NoLongerOpen)}}
}

// Stops reports whether the call is to end running answers, which the dispatcher does as soon as it arrives.
func (c Call) Stops() bool { return c.command.stops }

// Handle is the call's [handler.Func].
func (c Call) Handle(ctx context.Context, r *handler.Request) (handler.Result, error) {
	if c.command.rights != nil {
		if refusal := c.command.rights(r.Policy, r.Message); refusal != "" {
			return handler.Refuse(ctx, refusal), nil
		}
	}
	result, err := c.command.handle(ctx, r, c.argument)
	if c.command.private {
		result.Confide()
	}
	return result, err
}

func say(text string) handler.Result { return handler.Say(record.Handled, text) }

// reply returns a handler that always says the same.
func reply(id notice.ID) func(context.Context, *handler.Request, string) (handler.Result, error) {
	return func(ctx context.Context, _ *handler.Request, _ string) (handler.Result, error) {
		return say(id.Text(ctx)), nil
	}
}

// askExpert returns a handler that puts its argument to one expert, as a question.
func askExpert(name string) func(context.Context, *handler.Request, string) (handler.Result, error) {
	return func(ctx context.Context, r *handler.Request, argument string) (handler.Result, error) {
		asked := *r
		asked.Text = name + ": " + cmp.Or(argument, "this")
		return question.Ask(ctx, &asked)
	}
}
