package sql

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A lessoned is a configured source with the definitions that it has learned laid over its own.
type lessoned struct {
	*source
	// lessons are those that it was made from, and misfits the ids of those that it does without.
	lessons []lessons.Lesson
	misfits []string
}

// taught returns a configured source as its lessons have it. It never reads the
// store: until the question has, as when it is only being routed, the last that were read stand in.
func (s *source) taught(ctx context.Context) *source {
	if t := s.withLessons(ctx); t != nil {
		return t.source
	}
	return s
}

func (s *source) withLessons(ctx context.Context) *lessoned {
	last := s.learned.Load()
	all, loaded := lessons.Loaded(ctx)
	own := lessons.About(all, s.name)
	if !loaded || last != nil && slices.EqualFunc(own, last.lessons, func(a, b lessons.Lesson) bool { return a.ID == b.ID }) {
		return last
	}
	var t *lessoned
	if len(own) > 0 {
		t = &lessoned{source: configured(s.Database), lessons: own}
		t.Definitions, t.misfits = s.Definitions.Taught(own)
	}
	s.learned.CompareAndSwap(last, t)
	return t
}

// learning has the lessons read before anything is made of a question, and says which no longer fit.
func (e *expert) learning(cfg agents.Config) agents.Config {
	if len(e.configured) == 0 {
		return cfg
	}
	steer, brief := cfg.Steer, cfg.Brief
	cfg.Steer = func(ctx context.Context, w agents.Work, spent bool) agents.Move {
		_, _ = lessons.Load(ctx) // the brief, which comes next, has the error
		return steer(ctx, w, spent)
	}
	cfg.Brief = func(ctx context.Context, q agents.Question, tokens int) (agents.Brief, error) {
		if _, err := lessons.Load(ctx); err != nil {
			return agents.Brief{}, err
		}
		b, err := brief(ctx, q, tokens)
		for _, s := range e.configured {
			if t := s.withLessons(ctx); t != nil && agents.ScopeOf(ctx).Allows(s.name) {
				for _, id := range t.misfits {
					b.Evidence.Notes = append(b.Evidence.Notes, notice.LessonMisfit.Text(ctx, id))
				}
			}
		}
		return b, err
	}
	return cfg
}
