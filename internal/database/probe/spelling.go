package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// spellings looks for text that misses other spellings of itself or matches
// nothing, and for groups that one value is split across.
func (p *planner) spellings() {
	for _, b := range p.blocks {
		var negated []*expr
		for _, e := range b.parts() {
			if e.is(operatorExpr, "not") {
				negated = append(negated, e.args[0])
			}
			if t, ok := asTest(e); ok && !slices.Contains(negated, e) {
				p.spelling(t, func(missed string) []edit { return []edit{p.widen(t, missed)} })
			}
			if e.is(caseExpr) && e.subject.is(columnExpr) {
				p.caseSpellings(e)
			}
		}
		for _, c := range b.groupedColumns() {
			p.splitGroups(c)
		}
	}
}

// widen returns the edit that has a test treat some more values like its own.
func (p *planner) widen(t test, values string) edit {
	format := "(%s OR %s IN (%s))"
	if t.negated {
		format = "(%s AND (%s IS NULL OR %[2]s NOT IN (%s)))"
	}
	return edit{t.span, fmt.Sprintf(format, p.text(t.span), p.ref(t.column), values)}
}

// caseSpellings checks "CASE column WHEN 'text'" like a test for all its texts.
func (p *planner) caseSpellings(e *expr) {
	t := test{expr: e, subject: e.subject, column: e.subject.column}
	for i := 0; i+1 < len(e.args); i += 2 {
		t.literals = append(t.literals, e.args[i])
	}
	if t.column.known() {
		p.spelling(t, func(missed string) []edit {
			subject := p.text(e.subject.span)
			return []edit{{e.subject.span, fmt.Sprintf("CASE WHEN %s IN (%s) THEN %s ELSE %[1]s END",
				subject, missed, p.text(e.args[0].span))}}
		})
	}
}

// tidying returns what an expression of one column does to a value, if it only changes case or space.
func tidying(e *expr) (tidy func(string) string, origin column, ok bool) {
	switch {
	case e.is(columnExpr) && e.column.definition() != nil:
		return tidying(e.column.definition())
	case e.is(columnExpr):
		return func(value string) string { return value }, e.column, e.column.known() && e.column.rel.table != nil
	case len(e.args) == 0:
		return nil, column{}, false
	}
	inner, origin, ok := tidying(e.args[0])
	var outer func(string) string
	switch {
	case e.is(callExpr, "lower", "lowerutf8", "lcase", "unicode_lower"):
		outer = strings.ToLower
	case e.is(callExpr, "upper", "upperutf8", "ucase"):
		outer = strings.ToUpper
	case e.is(callExpr, "btrim", "trim", "rtrim", "ltrim", "trimboth") && len(e.args) == 1:
		outer = strings.TrimSpace
	case e.is(callExpr, "coalesce", "ifnull"), e.is(castExpr, "text", "varchar", "bpchar"), e.is(otherExpr, "collate"):
		return inner, origin, ok
	default:
		return nil, column{}, false
	}
	return func(value string) string { return outer(inner(value)) }, origin, ok
}

// holdsWords reports whether a stored column may hold text that is not times.
func (p *planner) holdsWords(c column) bool {
	kind, declared := p.profiled(c).Kind, strings.ToLower(c.stored().Type)
	return kind != profile.Date && kind != profile.Time && kind != profile.JSON &&
		!slices.ContainsFunc([]string{"date", "time", "bool", "json", "uuid"}, func(part string) bool { return strings.Contains(declared, part) })
}

// spelling plans the probe of one test. include gives the edits that take in a list of missed values.
func (p *planner) spelling(t test, include func(missed string) []edit) {
	tidy, origin, ok := tidying(t.subject)
	var wanted []string
	for _, literal := range t.literals {
		value := literal.uncast()
		_, isNumber := (&expr{kind: numberExpr, name: value.name}).number()
		_, isTime := readMoment(value.name)
		isDefault := t.subject.has(func(e *expr) bool { return e.is(textExpr, value.name) }) // of a COALESCE
		if value.is(textExpr) && strings.Trim(value.name, " %") != "" && !isNumber && !isTime && !isDefault {
			wanted = append(wanted, value.name)
		}
	}
	if !ok || len(wanted) == 0 || !p.holdsWords(origin) {
		return
	}
	m := matcher{wanted: wanted, pattern: t.pattern, tidy: tidy}
	if t.pattern && p.DB.Dialect() == "SQLite" || t.has(func(e *expr) bool { return e.is(operatorExpr, "ilike", "not ilike") }) {
		m.anyCase = true
	}
	// A condition from the definitions, or one of several that are tried, may well name what is not there.
	mayBeAbsent := p.isAlways(t.expr) || p.isFilter(t.expr) || p.isAlternative(t)
	values := p.valuesOf(origin, m)
	p.add(Spelling, func(ctx context.Context) (*doubt, error) {
		list, err := values(ctx)
		if err != nil {
			return nil, err
		}
		if absent := m.absent(list); len(absent) > 0 && !mayBeAbsent {
			return &doubt{Finding: p.absence(origin, absent, list)}, nil
		}
		missed := m.missed(list.values)
		if len(missed) == 0 {
			return nil, nil
		}
		literals := profile.Literals(p.DB.Literal, profile.Texts(missed))
		text := notice.ProbeSpellingMissed
		if t.negated {
			text = notice.ProbeSpellingKept
		}
		f := Finding{Spelling, p.say(text, origin.String(), p.listed(missed)), "Match these too: " + literals + "."}
		return p.correct(ctx, f, include(literals)...)
	})
}

// isAlternative reports whether a pattern is one of several that are joined by OR.
func (p *planner) isAlternative(t test) bool {
	return t.pattern && slices.ContainsFunc(p.parts(),
		func(e *expr) bool { return e.is(operatorExpr, "or") && slices.Contains(e.args, t.expr) })
}

// groupedColumns lists the columns whose distinct values the block tells apart.
func (b *block) groupedColumns() (columns []column) {
	keys := slices.Clone(b.groups)
	for _, o := range b.outputs {
		if b.distinct && b.stmt.top != b && !b.isTest {
			keys = append(keys, o.expr)
		}
	}
	for _, e := range b.parts() {
		if e.is(callExpr, "count") && e.distinct {
			keys = append(keys, e.args...)
		}
	}
	for _, key := range keys {
		if origin := key.column.origin(); origin.known() && origin.rel.table != nil && !slices.Contains(columns, origin) {
			columns = append(columns, origin)
		}
	}
	return columns
}

// splitGroups plans the probe of a column that is grouped by as it is stored.
func (p *planner) splitGroups(c column) {
	known := p.profiled(c)
	isText := known.Kind == profile.Text || p.Profile[c.rel.tableName] == nil && len(c.stored().Examples) > 0
	isLabel := p.Profile[c.rel.tableName] != nil && !known.Repeats || p.isKey(c) // each row has its own
	if !isText || isLabel || !p.holdsWords(c) {
		return
	}
	values := p.valuesOf(c, matcher{})
	p.add(Spelling, func(ctx context.Context) (*doubt, error) {
		list, err := values(ctx)
		groups := profile.Spellings(list.values)
		if len(groups) == 0 {
			return nil, err
		}
		name, merged := p.DB.Ident(c.name), "CASE"
		for _, group := range groups {
			merged += fmt.Sprintf(" WHEN %s IN (%s) THEN %s", name, profile.Literals(p.DB.Literal, profile.Texts(group)),
				p.DB.Literal(group[0].Text))
		}
		var selected []string
		for _, own := range c.rel.columnNames() {
			selected = append(selected, p.DB.Ident(own))
		}
		selected[slices.Index(selected, name)] = merged + " ELSE " + name + " END AS " + name
		f := Finding{Spelling, p.say(notice.ProbeSpellingSplit, c.String(), p.listed(groups[0])),
			"Group the spellings as one, as with lower(trim(" + name + "))."}
		return p.correct(ctx, f, c.rel.replace("SELECT "+strings.Join(selected, ", ")+" FROM "+p.tableOf(c)))
	})
}
