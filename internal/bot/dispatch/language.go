package dispatch

import (
	"context"
	"slices"

	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// speaking returns a context whose notices are in the language of a request.
func speaking(ctx context.Context, r *handler.Request) context.Context {
	return notice.WithChoice(ctx, func() language.Tag { return languageOf(ctx, r) })
}

// speaking is for a reply that is settled at intake.
func (in inbox) speaking(ctx context.Context, m adapters.Message) context.Context {
	return notice.WithChoice(ctx, func() language.Tag {
		r := &handler.Request{Snapshot: in.d.snapshot.Load(), Store: in.d.cfg.Store, Platform: in.platform}
		r.Message = m
		return languageOf(ctx, r)
	})
}

// languageOf goes by a message's own words or, if they do not say, by what its
// writer wrote before, their locale, and what others wrote. A fault of the store
// is left for the handler to meet.
func languageOf(ctx context.Context, r *handler.Request) language.Tag {
	if r.Pause != "" {
		if p, _ := record.LoadPause(ctx, r.Store, r.Pause); p != nil {
			return p.Speaks()
		}
	}
	if tag, ok := written(r); ok {
		return tag
	}
	key := record.KeyOf(r.Conversation)
	open, _ := r.Store.In(ctx, key, record.PauseKind)
	for _, it := range open {
		if p, err := record.DecodePause(it); err == nil && p.Asked.From.ID == r.From.ID {
			return p.Speaks()
		}
	}
	remembered, _ := history.Load(ctx, r.Store, key)
	writer := r.Writer(ctx)
	own := slices.DeleteFunc(slices.Clone(remembered.Turns), func(t agents.Turn) bool { return t.Speaker != writer.Name })
	if tag, ok := latest(own); ok {
		return tag
	}
	if writer.Locale != "" {
		return notice.ForLocale(writer.Locale)
	}
	tag, _ := latest(remembered.Turns)
	return tag
}

// written returns the language of a message's own words, if they show one.
func written(r *handler.Request) (language.Tag, bool) {
	switch {
	case r.Kind == adapters.Click:
		return language.English, false
	case r.Original != "": // a model wrote the schedule's text
		return notice.Detect(r.Original)
	}
	if _, isCommand := command.Parse(r.Snapshot, r.Message); !isCommand {
		return notice.Detect(r.Text)
	}
	_, tag, aliased := notice.Unalias(r.Text)
	if !aliased {
		tag, _ = notice.Detect(r.Text)
	}
	return tag, tag != language.English // everyone uses the commands' own names
}

func latest(turns []agents.Turn) (language.Tag, bool) {
	for _, t := range slices.Backward(turns) {
		if tag, ok := notice.Detect(t.Question); ok {
			return tag, true
		}
	}
	return language.English, false
}
