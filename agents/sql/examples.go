package sql

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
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
	asked := terms(question)
	for _, example := range all {
		if score := similarity(asked, terms(example.Question)); score >= minSimilarity {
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

// terms are a text's runs of a few letters, which match across word endings in
// any language. Two letters say as much in Korean or Chinese as four in English.
func terms(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) }) {
		letters, n := []rune(word), 4
		if unicode.In(letters[0], unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			n = 2
		}
		for i := range max(1, len(letters)-n+1) {
			set[string(letters[i:min(i+n, len(letters))])] = true
		}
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
