package learned

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/database/metrics/asked"
	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// exclusions are the ways to say that a whole leaves out a part. Their groups hold all the words that they do not spell out.
var exclusions = sync.OnceValue(func() (all []*regexp.Regexp) {
	const (
		whole, part = `(?P<whole>.+?)`, `(?P<part>.+?)`
		modal       = `(?:(?:should|must|always|here|now|needs to|has to) )*`
		out         = ` ?(?:제외|빼|뺀|빠|차감|(?:포함(?:하|되|시키)|넣)지는? ?[않말마]|포함 ?안|안 ?들어)` +
			`(?P<ending>\S*(?: (?:해|하|돼|거|것|금액|값|말|줘|계산|봐)\S*)*)$`
	)
	for _, pattern := range []string{
		`^` + whole + ` ` + modal + `(?:excludes?|(?:(?:does|do|should|must) ?(?:not|n['’]t)|never) (?:includes?|counts?)|leaves? out|` +
			`(?:is|are|be|means) (?:net of|after|without|excluding))(?: any| all)? ` + part + `$`,
		`^` + modal + `(?:exclude|subtract|deduct|leave out|take out) ` + part + ` from ` + whole + `$`,
		`^` + part + ` ` + modal + `(?:(?:is|are|be) (?:excluded|subtracted|deducted) from|` +
			`(?:do|does) ?(?:not|n['’]t) count (?:as|towards?|in)) ` + whole + `$`,
		`^` + part + `[은는을를] ` + whole + `에[서는]*` + out,
		`^` + whole + `(?:[은는]|에[서는]*) ` + part + `[은는을를이가]?` + out,
	} {
		all = append(all, regexp.MustCompile("(?i)"+pattern))
	}
	return all
})

// exclusion reads a statement that a metric leaves out another, or a dimension's
// value. The change has no Name if code cannot tell, and already says that none is needed.
func (s *subject) exclusion(ctx context.Context, statement string) (c lessons.Change, already bool) {
	for _, pattern := range exclusions() {
		m := pattern.FindStringSubmatch(statement)
		if m == nil || slices.ContainsFunc(m[1:], terms.Negates) {
			continue
		}
		whole := s.only(func(metric *definitions.Metric) bool {
			return isCalled(namesOf(metric), m[pattern.SubexpIndex("whole")])
		})
		if whole == nil {
			continue
		}
		c.Name = whole.Name
		words := m[pattern.SubexpIndex("part")]
		if part := s.deductible(whole, words); part != nil {
			c.Formula = whole.Name + " - " + part.Name
			return c, slices.Contains(s.catalog.Bases(whole), part)
		}
		if c.Filter = s.without(ctx, whole, words); c.Filter != "" {
			return c, false
		}
	}
	return lessons.Change{}, false
}

// only returns the one metric that passes a test, or nil.
func (s *subject) only(passes func(*definitions.Metric) bool) *definitions.Metric {
	found := slices.DeleteFunc(slices.Clone(s.catalog.Metrics), func(m *definitions.Metric) bool { return !passes(m) })
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func isCalled(names []string, words string) bool {
	said := keywords(words)
	return len(said) > 0 && slices.ContainsFunc(names, func(name string) bool { return slices.Equal(keywords(name), said) })
}

// deductible finds the amount that some words name, if it can be taken off the
// whole. One from the whole's own table might be no part of it.
func (s *subject) deductible(whole *definitions.Metric, words string) *definitions.Metric {
	c := s.catalog
	begins := func(name string) bool { // 환불 for 환불액
		return utf8.RuneCountInString(words) > 1 && len(words) > utf8.RuneCountInString(words) && strings.HasPrefix(name, words)
	}
	return s.only(func(m *definitions.Metric) bool {
		named := isCalled(append(namesOf(m), m.Table), words) || slices.ContainsFunc(m.Synonyms, begins)
		return named && m.Formula == "" && m.Table != c.Bases(whole)[0].Table && c.Unit(m) != "" && c.Unit(m) == c.Unit(whole)
	})
}

// without writes the condition that leaves out the dimension's values which some words name, or "".
func (s *subject) without(ctx context.Context, whole *definitions.Metric, words string) string {
	r, fit := asked.Read(ctx, s.catalog, strings.ReplaceAll(whole.Name, "_", " ")+" without "+words, nil, time.Now()).Suggest()
	if fit != asked.Exact || len(r.Where) != 1 || r.Where[0].Op != "!=" || len(r.By)+len(r.Periods) > 0 {
		return ""
	}
	d := s.catalog.Dimension(r.Where[0].Dimension)
	var spellings []string
	for _, stored := range s.catalog.Values(ctx, d) {
		if slices.ContainsFunc(r.Where[0].Values, func(value string) bool { return metrics.Key(value) == metrics.Key(stored) }) {
			spellings = append(spellings, s.Literal(stored))
		}
	}
	if len(spellings) == 0 {
		return ""
	}
	return "(" + d.SQL + ") IS NULL OR (" + d.SQL + ") NOT IN (" + strings.Join(spellings, ", ") + ")"
}
