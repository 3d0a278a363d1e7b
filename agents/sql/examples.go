package sql

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/terms"
	"github.com/switchboard/switchboard/model"
)

const (
	maxExamples   = 3
	minSimilarity = 0.2
)

// examples writes out the verified examples that are most like the question.
func examples(ctx context.Context, s *source, question string, tokens int) string {
	verified := agents.ScopeOf(ctx).Verified
	if verified == nil || s.DB == nil {
		return ""
	}
	all, err := verified(ctx, s.name)
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "answering without verified examples", "database", s.name, "error", err)
	}
	type scored struct {
		text  string
		score float64
	}
	var similar []scored
	asked := keywords(question)
	for _, example := range all {
		if score := similarity(asked, keywords(example.Question)); score >= minSimilarity {
			similar = append(similar, scored{"Question: " + example.Question + "\nSQL: " + example.SQL, score})
		}
	}
	slices.SortStableFunc(similar, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var kept []string
	for _, example := range similar[:min(len(similar), maxExamples)] {
		if size := model.Tokens(example.text); size <= tokens {
			kept, tokens = append(kept, example.text), tokens-size
		}
	}
	if kept == nil {
		return ""
	}
	return prompt.Quote(strings.Join(kept, "\n"))
}

// keywords is the set of terms that say what a text is about.
func keywords(text string) map[string]bool {
	set := map[string]bool{}
	for _, term := range new(terms.Analyzer).Keywords(text) {
		set[term] = true
	}
	return set
}

// similarity is the Dice coefficient.
func similarity(a, b map[string]bool) float64 {
	shared := 0
	for term := range a {
		if b[term] {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(a)+len(b)))
}
