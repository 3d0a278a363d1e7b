package learned

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/terms"
)

var patterns = sync.OnceValue(func() (p struct{ remember, onward, defines, objects *regexp.Regexp }) {
	const please = `(?:(?:please|pls|and|so|can you|could you),? )*`
	p.remember = regexp.MustCompile(`(?i)(?:^\W*|[.!,;:—–-] *| and )` + please +
		`(?:remember|keep (?:that|this|it) in mind|keep in mind|memori[sz]e|make a note of)(?: (?:that|this|it))?` +
		`(?: for (?:next time|later|the future))?(?:,? please)?(?:[.!?]*$|[:,]? )|` +
		`(?:이거|그거|이걸|그걸|그렇게|꼭|앞으로)? ?기억해 ?(?:줘요?|둬|두세요|주세요|요|놔)?(?:[.!:, ]+|$)|` +
		`merke? dir(?: das)?|retiens(?: ça| que)?|recu[eé]rda(?:lo| que| eso)?|覚えて(?:おいて)?(?:ください)?|记住`)
	p.onward = regexp.MustCompile(`(?i)\b(?:from now on|going forward|in (?:the )?future)\b,?|앞으로는?|이제부터는?`)
	p.defines = regexp.MustCompile(`(?i)\b(?:means?|(?:ex|in)clud\w+|counts?|net of|without|defined?|subtract|deduct)\b|제외|포함|빼|뺀|차감|뜻|정의`)
	p.objects = regexp.MustCompile(`(?i)^\W*(?:no|nope|wrong|actually|that['’]s (?:wrong|not right)|아니[야요에]*|아냐|틀렸어요?|nein|non)[,.!:;] *`)
	return p
})

// statementOf returns what a message wants remembered, and whether it wants that. "Remember that" alone means the message before it.
func statementOf(ctx context.Context, text string) (statement string, asked bool) {
	const mostRunes = 2000
	p := patterns()
	asked = p.remember.MatchString(text) || p.onward.MatchString(text) && p.defines.MatchString(text)
	tidy := func(text string) string {
		text = p.onward.ReplaceAllString(p.remember.ReplaceAllString(p.objects.ReplaceAllString(text, ""), " "), " ")
		return clip.Line(strings.Trim(strings.Join(strings.Fields(text), " "), " .,;:!。"), mostRunes)
	}
	statement = tidy(text)
	if history := agents.ScopeOf(ctx).History; statement == "" && len(history) > 0 {
		statement = tidy(history[len(history)-1].Question)
	}
	return statement, asked
}

// claims takes a request to remember something about a metric, or about the figure that was just given.
func (e *expert) claims(ctx context.Context, q agents.Question) bool {
	const longest = 600
	cues := []string{"emember", "EMEMBER", "in mind", "emori", "note of", "now on", "forward", "future", "기억", "앞으로", "이제부터",
		"erk", "etiens", "ecuerda", "ecuérda", "覚え", "记住"}
	if len(q.Text) > longest || !slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(q.Text, cue) }) {
		return false
	}
	statement, asked := statementOf(ctx, q.Text)
	if !asked || strings.ContainsAny(statement, "?？") && strings.Contains(q.Text, statement) {
		return false
	}
	all, _ := lessons.Load(ctx) // the expert has the error, if it comes to that
	for _, d := range e.open(ctx) {
		if set, _ := d.Definitions.Taught(lessons.About(all, d.Name())); namesMetric(set, statement) {
			return true
		}
	}
	history := agents.ScopeOf(ctx).History
	if len(history) == 0 || !strings.Contains(history[len(history)-1].Note, "SQL on ") {
		return false
	}
	last := history[len(history)-1]
	shares := func(text string) bool {
		words := keywords(text)
		return slices.ContainsFunc(keywords(statement), func(word string) bool { return slices.Contains(words, word) })
	}
	if patterns().defines.MatchString(statement) {
		return shares(last.Question) || patterns().objects.MatchString(q.Text)
	}
	return shares(last.Question) && shares(last.Note) // a word of the question alone may be any word
}

func keywords(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(new(terms.Analyzer).Keywords(terms.SplitNames(text)))))
}

func namesOf(m *definitions.Metric) []string { return append([]string{m.Name}, m.Synonyms...) }

// isNamedIn reports whether a text has all the words of one of a metric's names.
func isNamedIn(m *definitions.Metric, text string) bool {
	have := keywords(text)
	return slices.ContainsFunc(namesOf(m), func(name string) bool {
		words := keywords(name)
		return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(have, word) })
	})
}

// namesMetric reports whether a text names one of the metrics that are on offer.
func namesMetric(set *definitions.Set, text string) bool {
	return set != nil && slices.ContainsFunc(set.Metrics, func(m *definitions.Metric) bool { return !m.Helper && isNamedIn(m, text) })
}
