package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/memory"
)

// Commands are those that each platform offers.
var Commands = []adapters.Command{
	{Name: "help", Description: "What I can do here"},
	{Name: "reset", Description: "Erase what I remember here"},
	{Name: "memory", Description: "Show what I remember here"},
	{Name: "stop", Description: "Cancel the answer that I am working on"},
	{Name: "usage", Description: "Show today's questions and tokens"},
	{Name: "model", Description: "Show or switch the model for this conversation", Argument: "a model's name, or default"},
	{Name: "summarize", Description: "Summarise this conversation, the channel's day or week, a link or a file", Argument: "thread, day, week, a link or a file's name; a method; dense"},
	{Name: "schedules", Description: "List this channel's scheduled questions"},
	{Name: "unschedule", Description: "Remove a scheduled question", Argument: "its number"},
}

// inMention are the arguments that make a mention a command. With any others
// it is a question that happens to begin with the word.
var inMention = map[string]*regexp.Regexp{
	"summarize":  regexp.MustCompile(`^((thread|day|week|dense|single|map-reduce|refine|map-refine|cluster|\S+\.\S+)\s*)+$`),
	"unschedule": regexp.MustCompile(`^[\d-]+$`),
}

// parse returns the command in m, or "" if it is a question.
func (d *Dispatcher) parse(m adapters.Message) (name, argument string) {
	if m.Kind == adapters.Click {
		name, argument, _ = strings.Cut(m.Text, ":")
		return cmp.Or(name, pauseItem), argument
	}
	name, argument, _ = strings.Cut(strings.TrimSpace(m.Text), " ")
	name, argument = strings.ToLower(strings.Trim(name, "/.!")), strings.TrimSpace(argument)
	if name == "summarise" {
		name = "summarize"
	}
	known := slices.ContainsFunc(Commands, func(c adapters.Command) bool { return c.Name == name })
	switch {
	case m.ID == "": // a schedule only ever asks
	case m.Kind == adapters.Slash && !known:
		return "help", ""
	case m.Kind == adapters.Slash, known && argument == "",
		inMention[name] != nil && inMention[name].MatchString(argument),
		name == "model" && (argument == "default" || d.Models[argument] != nil):
		return name, argument
	}
	return "", ""
}

func (t *turn) command(ctx context.Context, name, argument string) error {
	if name == "summarize" {
		t.Text = "summarize: " + cmp.Or(argument, "this")
		return t.question(ctx)
	}
	handle, ok := map[string]func(context.Context, string) (string, error){
		"help": t.help, "reset": t.reset, "memory": t.memory, "usage": t.usage, "model": t.model, voteItem: t.vote,
		"schedules": t.schedules(t.Message).List, "unschedule": t.schedules(t.Message).Remove,
	}[name]
	if !ok {
		return t.tell(ctx, Handled, noLongerOpen)
	}
	text, err := handle(ctx, argument)
	if err != nil {
		return err
	}
	return t.tell(ctx, Handled, text)
}

func (t *turn) name(ctx context.Context) string {
	from := t.profile(ctx, t.Message)
	return cmp.Or(from.Name, from.ID)
}

func (t *turn) help(ctx context.Context, _ string) (string, error) {
	place, err := t.recall(ctx, t.Message)
	if err != nil {
		return "", err
	}
	lines := []string{"Ask me anything, in your own language, and I will pick an expert. To pick one yourself, start with its name.", ""}
	for _, e := range t.Router.Experts(agents.WithScope(ctx, place.scope)) {
		if about := cmp.Or(e.Description, map[string]string{"think": "Weighs several lines of reasoning. Slower, for hard problems."}[e.Name]); about != "" {
			first, _, _ := strings.Cut(about, ". ")
			lines = append(lines, fmt.Sprintf("- `%s:` %s", e.Name, markdown.Escape(first)))
		}
	}
	lines = append(lines, "", "Attach a spreadsheet or a document to ask about it. Commands work after a mention, or as slash commands:", "")
	for _, c := range Commands {
		lines = append(lines, fmt.Sprintf("- `%s` %s", c.Name, c.Description))
	}
	return strings.Join(lines, "\n"), nil
}

func (t *turn) reset(ctx context.Context, _ string) (string, error) {
	if t.Settings.Access.OnlyAdminsReset && !t.policy.IsAdmin(t.From) {
		return "Sorry, only an admin can reset my memory.", nil
	}
	where := "this conversation"
	if t.Kind == adapters.Slash && !t.Direct {
		where = "this channel"
	}
	defer t.checkStops()
	return fmt.Sprintf("%s reset my memory of %s.", markdown.Escape(t.name(ctx)), where), t.job.Erase(ctx, t.Kind == adapters.Slash)
}

func (t *turn) memory(ctx context.Context, _ string) (string, error) {
	place, err := t.recall(ctx, t.Message)
	if err != nil {
		return "", err
	}
	const latest = 10
	var lines []string
	scope := place.scope
	if scope.Summary != "" {
		lines = append(lines, "**A summary of earlier turns:** "+markdown.Escape(scope.Summary), "")
	}
	if n := len(scope.History); n > 0 {
		lines = append(lines, fmt.Sprintf("**%s, word for word.** The latest:", present.Count(n, "turn")))
		for _, turn := range scope.History[max(0, n-latest):] {
			lines = append(lines, "- "+markdown.Escape(turn.Speaker+": "+clip.Line(turn.Question, 100)))
		}
	}
	for _, u := range scope.Uploads {
		lines = append(lines, "", "**File:** "+markdown.Escape(u.Name))
	}
	if len(lines) == 0 {
		return "I remember nothing here. Each thread has a memory of its own.", nil
	}
	return strings.Join(append(lines, "", "`reset` erases all of this."), "\n"), nil
}

func (t *turn) model(ctx context.Context, name string) (string, error) {
	choice := memory.Item{Kind: modelItem, ID: t.job.Key.Channel + "/" + t.job.Key.Thread, Key: t.job.Key, Value: []byte(name)}
	switch {
	case name == "default":
		t.end.Remove = append(t.end.Remove, choice)
		return "This conversation is back on its default model.", nil
	case t.Models[name] != nil:
		t.end.Put = append(t.end.Put, choice)
		return fmt.Sprintf("This conversation now uses `%s`.", name), nil
	}
	chosen, err := t.chosenModel(ctx)
	return fmt.Sprintf("This conversation uses `%s`. `model NAME` switches to one of: `%s`.",
		cmp.Or(chosen, t.policy.Channel(t.Message).Model, t.Settings.Model.Name), strings.Join(slices.Sorted(maps.Keys(t.Models)), "`, `")), err
}
