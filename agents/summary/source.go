package summary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// An input is the text to summarise. Its notes say what could not be read.
type input struct {
	// name is code's own words for the source, so it can stand in a prompt.
	name notice.ID
	text string
	agents.Evidence
}

// load reads what the order names. Its error is fit for the chat.
func (c Config) load(ctx context.Context, q agents.Question, o *order) (input, error) {
	scope := agents.ScopeOf(ctx)
	source := strings.ToLower(o.Source)
	attached := slices.DeleteFunc(slices.Clone(scope.Uploads), func(u agents.Upload) bool { return !slices.Contains(q.Uploads, u.ID) })
	unnamed := source == "" || source == "this"
	switch {
	case o.pasted != "":
		return input{name: notice.TheText, text: o.pasted}, nil
	case unnamed && len(attached) > 0:
		return c.files(ctx, attached)
	case unnamed || source == "thread":
		return conversation(ctx, scope)
	case source == "day":
		return channel(ctx, q, notice.TheLastDay, 1)
	case source == "week":
		return channel(ctx, q, notice.TheLastWeek, 7)
	}
	var names []string
	for _, u := range slices.Backward(scope.Uploads) {
		if strings.EqualFold(u.Name, o.Source) {
			return c.files(ctx, []agents.Upload{u})
		}
		names = append(names, u.Name)
	}
	if linkPattern().MatchString(o.Source) {
		return c.page(ctx, q, o.Source)
	}
	return input{}, notice.NoSuchFile.Err(ctx,
		clip.Line(o.Source, 80), cmp.Or(clip.Line(strings.Join(names, ", "), 300), notice.NoFilesShared.Text(ctx)))
}

// conversation joins what people wrote with the bot's memory, which alone has its answers.
func conversation(ctx context.Context, scope agents.Scope) (input, error) {
	in := input{name: notice.ThisConversation}
	var talk string
	var err error
	if scope.Talk != nil {
		agents.Status(ctx, "%s", notice.ReadingConversation.Text(ctx))
		var more bool
		if talk, more, err = scope.Talk(ctx, time.Time{}); more {
			in.Notes = append(in.Notes, notice.OlderUnread.Text(ctx))
		}
	}
	var b strings.Builder
	if strings.TrimSpace(talk) != "" {
		fmt.Fprintf(&b, "# What people wrote\n\n%s\n\n", talk)
	}
	in.Private = scope.Private || b.Len() > 0
	if scope.Summary != "" {
		fmt.Fprintf(&b, "# Earlier questions to the assistant, in short\n\n%s\n\n", scope.Summary)
	}
	if len(scope.History) > 0 {
		b.WriteString("# Questions to the assistant, and its answers\n\n")
	}
	for _, turn := range scope.History {
		fmt.Fprintf(&b, "%s: %s\nAssistant: %s\n\n", cmp.Or(turn.Speaker, "Person"), turn.Question, turn.Answer)
	}
	if in.text = b.String(); in.text == "" {
		return in, cmp.Or(err, notice.NothingSaidYet.Err(ctx))
	}
	if err != nil {
		in.Notes = append(in.Notes, notice.OnlyExchangesRead.Text(ctx, strings.TrimSuffix(err.Error(), ".")))
	}
	return in, nil
}

func channel(ctx context.Context, q agents.Question, span notice.ID, days time.Duration) (input, error) {
	talk := agents.ScopeOf(ctx).Talk
	if talk == nil {
		return input{}, notice.NoChannelHere.Err(ctx)
	}
	agents.Status(ctx, "%s", notice.ReadingChannel.Text(ctx))
	text, more, err := talk(ctx, cmp.Or(q.Time, time.Now()).Add(-days*24*time.Hour))
	if err != nil {
		return input{}, err
	}
	if strings.TrimSpace(text) == "" {
		return input{}, notice.NobodyWrote.Err(ctx, span.Text(ctx))
	}
	in := input{name: span, text: text, Evidence: agents.Evidence{Private: true}}
	if more {
		in.Notes = []string{notice.OlderUnread.Text(ctx)}
	}
	return in, nil
}

func (c Config) page(ctx context.Context, q agents.Question, link string) (input, error) {
	if c.Pages == nil {
		return input{}, notice.LinksAreOff.Err(ctx)
	}
	link, ok := written(agents.ScopeOf(ctx), q, link)
	if !ok {
		return input{}, notice.LinkNotWritten.Err(ctx)
	}
	agents.Status(ctx, "%s", notice.ReadingThePage.Text(ctx))
	page, err := c.Pages.Open(ctx, link)
	if err != nil {
		return input{}, notice.PageUnread.Err(ctx, err.Error())
	}
	in := input{name: notice.ThePage, text: strings.TrimSpace(page.Title + "\n\n" + page.Text())}
	source := agents.Source{Title: cmp.Or(page.Title, link), URL: link}
	if page.Internal { // the words of a source that has an address count as public
		source.Title, in.Private = link, true
	}
	in.Sources = []agents.Source{source}
	if gaps := page.Gaps(ctx); gaps != "" {
		in.Notes = []string{notice.GapsIn.Text(ctx, notice.ThePage.Text(ctx), gaps)}
	}
	return in, nil
}

// files reads the uploads that it can, and fails only if there are none.
func (c Config) files(ctx context.Context, uploads []agents.Upload) (input, error) {
	in := input{name: notice.TheFile, Evidence: agents.Evidence{Private: true}}
	var texts []string
	for _, u := range uploads {
		name := clip.Line(u.Name, 80)
		agents.Status(ctx, "%s", notice.ReadingTheFile.Text(ctx))
		doc, err := c.document(ctx, u)
		if err != nil {
			in.Notes = append(in.Notes, notice.FileNotSummarised.Text(ctx, name, err))
			continue
		}
		if gaps := doc.Gaps(ctx); gaps != "" {
			in.Notes = append(in.Notes, notice.GapsIn.Text(ctx, name, gaps))
		}
		texts, in.Sources = append(texts, "# "+name+"\n\n"+doc.Text()), append(in.Sources, agents.Source{Title: name})
	}
	if len(texts) == 0 {
		return input{}, errors.New(strings.Join(in.Notes, " "))
	}
	if in.text = strings.Join(texts, "\n\n"); len(texts) > 1 {
		in.name = notice.TheFiles
	}
	return in, nil
}

func (c Config) document(ctx context.Context, u agents.Upload) (extract.Document, error) {
	if u.Kind == agents.Spreadsheet || u.Kind == agents.Image && !c.Files.Sees() {
		return extract.Document{}, notice.OnlyDocuments.Err(ctx, string(u.Kind))
	}
	data, err := u.Read(ctx)
	if err != nil {
		slog.ErrorContext(ctx, "loading a shared file failed", "error", err)
		return extract.Document{}, notice.SharedFileUnloaded.Err(ctx)
	}
	return c.Files.Read(ctx, u.Name, data)
}
