package probe

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	maxRead  = 2000 // of a column's values
	maxNamed = 5    // in one finding
)

// A valueList is some of a column's values.
type valueList struct {
	values   []profile.Value
	complete bool // they are all that there are
	searched bool // they include any that a matcher wants
}

// valuesOf returns the way to get the values of a column that bear on a matcher.
// A small table is read afresh. For a large one the profile serves where it can.
func (p *planner) valuesOf(c column, m matcher) func(context.Context) (valueList, error) {
	if p.DB.Billed() {
		return p.unscanned(c, m)
	}
	known, large := p.profiled(c), p.Profile.Large(c.rel.tableName)
	if p.values[c.String()] == nil {
		p.values[c.String()] = once(func(ctx context.Context) (valueList, error) {
			if large {
				return valueList{values: known.Values, complete: known.Complete}, nil
			}
			return p.count(ctx, c, "")
		})
	}
	common := p.values[c.String()]
	return func(ctx context.Context) (valueList, error) {
		list, err := common(ctx)
		if large && len(m.missed(list.values)) > 0 {
			return list, nil
		}
		// A value that the profile lacks may be newer than it.
		settled := list.complete && (!large || len(m.absent(list)) == 0)
		if err != nil || settled || len(m.wanted) == 0 {
			return list, err
		}
		condition := p.search(c, m, list.values, large)
		if seen := m.taken(list.values); large && len(seen) > 0 {
			// Counting their rows, which may be most of the table, would tell nothing new.
			condition = fmt.Sprintf("(%s) AND %s NOT IN (%s)",
				condition, p.DB.Ident(c.name), profile.Literals(p.DB.Literal, profile.Texts(seen)))
		}
		found, err := p.count(ctx, c, condition)
		for _, v := range list.values {
			if !slices.Contains(profile.Texts(found.values), v.Text) {
				found.values = append(found.values, v)
			}
		}
		return valueList{values: found.values, complete: list.complete, searched: true}, err
	}
}

func (p *planner) count(ctx context.Context, c column, condition string) (valueList, error) {
	values, complete, err := profile.Count(ctx, p.DB, *c.rel.table, c.name, condition, maxRead)
	return valueList{values: values, complete: complete}, err
}

// search returns the condition that finds a matcher's values in any spelling, or,
// so that an index of a large table can serve, in the likeliest ones.
func (p *planner) search(c column, m matcher, seen []profile.Value, large bool) string {
	lowered := "lower(" + p.DB.Clipped(c.stored(), 1000) + ")"
	if m.pattern {
		return fmt.Sprintf("%s LIKE lower(%s)", lowered, p.DB.Literal(m.wanted[0]))
	}
	var likely, lower []string
	for _, wanted := range m.wanted {
		bare := strings.TrimSpace(wanted)
		likely = append(likely, wanted, bare+" ", " "+bare,
			strings.ToLower(bare), strings.ToUpper(bare), cases.Title(language.Und).String(bare))
		lower = append(lower, strings.ToLower(bare))
		resembles := m.resembles(wanted)
		likely = append(likely, profile.Texts(slices.DeleteFunc(slices.Clone(seen), func(v profile.Value) bool { return !resembles(v) }))...)
	}
	condition := p.DB.Ident(c.name) + " IN (" + profile.Literals(p.DB.Literal, likely) + ")"
	if !large || m.tidy("aB ") != "aB " { // a test that tidies the column reads every row itself
		condition += " OR trim(" + lowered + ") IN (" + profile.Literals(p.DB.Literal, lower) + ")"
	}
	return condition
}

// listed writes values for a person, with their rows where those are known.
func (p *planner) listed(values []profile.Value) string {
	var parts []string
	for _, v := range values[:min(len(values), maxNamed)] {
		part := "'" + clip.Runes(v.Text, 60) + "'"
		if v.Rows > 0 {
			part = p.say(notice.ProbeValue, notice.Grouped(v.Rows), part)
		}
		parts = append(parts, part)
	}
	if len(values) > maxNamed {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

// absence reports values that a column lacks, with those that it has if they are few or near.
func (p *planner) absence(c column, absent []string, list valueList) Finding {
	plain := func(texts []string) string {
		values := make([]profile.Value, len(texts))
		for i, text := range texts {
			values[i].Text = text
		}
		return p.listed(values)
	}
	f := Finding{Spelling, p.say(notice.ProbeAbsent, c.String(), plain(absent)), "Check which column holds the value, and how it is spelt."}
	held := profile.Texts(list.values)
	if database.Private(c.name, held) {
		return f
	}
	scores := map[string]float64{}
	for _, value := range held {
		scores[value] = database.Similarity(absent[0], value)
	}
	slices.SortStableFunc(held, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	if !list.complete || len(held) > 4*maxNamed {
		held = slices.DeleteFunc(held, func(value string) bool { return scores[value] < 0.4 })
	}
	if len(held) > 0 {
		f.Text += " " + p.say(notice.ProbeHolds, plain(held))
		f.Fix = "If one of these is meant, use it: " +
			clip.Runes(profile.Literals(p.DB.Literal, held[:min(len(held), 4*maxNamed)]), 600) + "."
	}
	return f
}

// A matcher tells which stored values a test takes, and which it was meant to.
type matcher struct {
	wanted           []string
	pattern, anyCase bool
	tidy             func(string) string
}

func like(pattern string) func(string) bool {
	expression := strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile("(?s)^" + strings.ToValidUTF8(expression, ".") + "$").MatchString
}

// resembles returns the test of whether a value is a spelling of what is wanted.
func (m matcher) resembles(wanted string) func(profile.Value) bool {
	folded := profile.Fold(wanted)
	if !m.pattern {
		return func(v profile.Value) bool { return profile.Fold(v.Text) == folded }
	}
	loosely, inAnyCase := like(folded), like(strings.ToLower(wanted))
	anchored := !strings.HasPrefix(wanted, "%") // else, with its spaces gone, a word could be found across two
	return func(v profile.Value) bool {
		return inAnyCase(strings.ToLower(strings.TrimSpace(v.Text))) || anchored && loosely(profile.Fold(v.Text))
	}
}

func (m matcher) takes(wanted string) func(profile.Value) bool {
	switch {
	case m.anyCase:
		match := like(strings.ToLower(wanted))
		return func(v profile.Value) bool { return match(strings.ToLower(m.tidy(v.Text))) }
	case m.pattern:
		match := like(wanted)
		return func(v profile.Value) bool { return match(m.tidy(v.Text)) }
	}
	return func(v profile.Value) bool { return m.tidy(v.Text) == wanted }
}

// taken lists the values that the test matches as it is written.
func (m matcher) taken(values []profile.Value) (taken []profile.Value) {
	for _, wanted := range m.wanted {
		takes := m.takes(wanted)
		for _, v := range values {
			if takes(v) {
				taken = append(taken, v)
			}
		}
	}
	return taken
}

// missed lists the other spellings of what is wanted, which the test does not match.
func (m matcher) missed(values []profile.Value) (missed []profile.Value) {
	for _, wanted := range m.wanted {
		resembles := m.resembles(wanted)
		for _, v := range values {
			if resembles(v) && !slices.Contains(missed, v) {
				missed = append(missed, v)
			}
		}
	}
	taken := m.taken(missed)
	return slices.DeleteFunc(missed, func(v profile.Value) bool { return slices.Contains(taken, v) })
}

// absent lists what is wanted and not there in any spelling, but for guesses at
// another spelling of something that is, as in IN ('cancelled', 'canceled').
func (m matcher) absent(list valueList) (absent []string) {
	var present []string
	for _, wanted := range m.wanted {
		if slices.ContainsFunc(list.values, m.resembles(wanted)) {
			present = append(present, wanted)
		} else if list.complete || list.searched {
			absent = append(absent, wanted)
		}
	}
	return slices.DeleteFunc(absent, func(guess string) bool {
		return slices.ContainsFunc(present, func(value string) bool { return database.Similarity(guess, value) > 0.7 })
	})
}

// once returns a function that gives every caller the outcome of the first call.
func once[T any](fn func(context.Context) (T, error)) func(context.Context) (T, error) {
	var first sync.Once
	var value T
	var err error
	return func(ctx context.Context) (T, error) {
		first.Do(func() { value, err = fn(ctx) })
		return value, err
	}
}
