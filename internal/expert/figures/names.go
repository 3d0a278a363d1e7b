package figures

import (
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// A name is words that the answer writes as one: in capitals, or as the label of an item.
type name struct {
	span
	sentence *sentence
	known    bool // the rows have it
}

var (
	capitalised = lazy.Regexp(`\p{Lu}[\p{L}\d'’&-]*(?: (?:& )?\p{Lu}[\p{L}\d'’&-]*)*`)
	// itemLabel matches the words that open a list's item or a table's row.
	itemLabel = lazy.Regexp(`^[ \x00]*(?:[-•|\x00]|\|[ \d]+\|)? *(\pL[\pL '’&]*?) *(?:[:(|–—]|- |\n|$)`)
	itemStart = lazy.Regexp(`^\s*(?:[-*•] |\(?\d+[.)]\** )`)
)

// inventedNames returns the names that stand where a result's would, and come from nowhere.
// One that may translate or spell out a cell is left alone, so it takes more than absence:
// the rows have no names at all, or the answer copies the others as they are.
func (a *answer) inventedNames(e *evidence, s Support) (found []span) {
	if len(e.tables) == 0 {
		return nil
	}
	vocabulary := vocabularyOf(s)
	for _, list := range a.lists() {
		list = slices.DeleteFunc(list, func(n name) bool { return !n.known && vocabulary.has(n.of(a.text)) })
		unknown := slices.DeleteFunc(slices.Clone(list), func(n name) bool { return n.known })
		for _, n := range unknown {
			amongResults := len(list) > 1 && (e.hasOnlyKeys() && a.looksNamed(n) && n.sentence.presentsResults() ||
				2*len(unknown) <= len(list) && a.outOfPlace(n, list))
			if amongResults || a.displaces(n, len(list) > 1) {
				found = append(found, n.span)
			}
		}
	}
	return found
}

// presentsResults tells the answer proper from a remark after it.
func (s *sentence) presentsResults() bool {
	return s.previous == nil || s.isItem() || len(s.claims) > 0 || extreme.occurs(s.of(s.answer.text)) ||
		strings.HasSuffix(strings.TrimSpace(s.previous.of(s.answer.text)), ":")
}

func (s *sentence) isItem() bool {
	return s.header != nil || itemStart().MatchString(s.of(s.answer.original))
}

// lists returns the answer's names, with those of one list, table or enumeration together.
func (a *answer) lists() (lists [][]name) {
	var items []name
	for _, s := range a.sentences {
		isItem := s.isItem()
		at := itemLabel().FindStringSubmatchIndex(s.of(a.text))
		if isItem && at != nil && len(wordsOf(s.of(a.text)[at[2]:at[3]])) <= 5 {
			items = append(items, a.nameAt(span{s.start + at[2], s.start + at[3]}, s))
			continue
		}
		if !isItem && !s.isRow() && runeBefore(a.text, s.start) == '\n' && items != nil {
			lists, items = append(lists, items), nil
		}
		if !s.isRow() {
			lists = append(lists, a.enumerations(s)...)
		}
	}
	return append(lists, items)
}

func (a *answer) nameAt(at span, s *sentence) name {
	coversMost := func(m *mention) bool { return m.overlaps(at) && 2*(m.end-m.start) >= at.end-at.start }
	return name{at, s, slices.ContainsFunc(s.mentions, coversMost)}
}

func (a *answer) enumerations(s *sentence) (lists [][]name) {
	text := s.of(a.text)
	if !english.occurs(text) && strings.ContainsFunc(text, isHangul) {
		lists = a.koreanEnumeration(s)
	} else if !english.occurs(a.text) && len(wordsOf(capitalised().ReplaceAllString(s.of(a.original), ""))) > 1 {
		return nil // other languages have other uses for capitals
	}
	end := -1
	for _, at := range capitalised().FindAllStringIndex(s.of(a.original), -1) {
		n := span{s.start + at[0], s.start + at[1]}
		if first := wordAt(a.text, n.start); terms.Filler(first) || ordinary.is(first) {
			n.start = min(n.end, n.start+len(first)+1)
		}
		opens := n.start == skipSpace(a.text, s.start) && !strings.Contains(n.of(a.text), " ") // "However, Seoul"
		if !n.found() || a.text[n.start] == hidden[0] || opens && !a.nameAt(n, s).known {
			continue
		}
		if end < 0 || !enumerates(a.text[end:n.start]) {
			lists = append(lists, nil)
		}
		lists[len(lists)-1], end = append(lists[len(lists)-1], a.nameAt(n, s)), n.end
	}
	return lists
}

// enumerates reports whether what stands between two names, brackets aside, makes them one list.
func enumerates(between string) bool {
	before, _, _ := strings.Cut(between, "(")
	_, after, _ := strings.Cut(between, ")")
	between = before + after
	return only(between, and) && digitsOf(between) == "" && (strings.Contains(between, ",") || and.occurs(between))
}

// koreanEnumeration finds the names of "상품은 A, B입니다".
func (a *answer) koreanEnumeration(s *sentence) [][]name {
	topics, ends := topic.in(a.text, s.span), copula.in(a.text, s.span)
	if len(topics) == 0 || len(ends) == 0 || topics[len(topics)-1].end >= ends[0].start {
		return nil
	}
	var list []name
	at := topics[len(topics)-1].end
	for part := range strings.SplitSeq(a.text[at:ends[0].start], ",") {
		label, _, _ := strings.Cut(part, "(")
		n := span{skipSpace(a.text, at), backSpace(a.text, at+len(label))}
		if n.found() && digitsOf(label) == "" && isHangul(runeAt(a.text, n.start)) {
			list = append(list, a.nameAt(n, s))
		}
		at += len(part) + 1
	}
	return [][]name{list}
}

// looksNamed reports whether each word is in capitals, in a script that has them.
func (a *answer) looksNamed(n name) bool {
	isLower := func(word string) bool { return unicode.IsLower(runeAt(word, 0)) }
	return !slices.ContainsFunc(strings.Fields(n.of(a.original)), isLower)
}

// hasOnlyKeys reports whether the results tell their rows apart by numbers alone.
func (e *evidence) hasOnlyKeys() (keys bool) {
	for _, t := range e.tables {
		for _, col := range t.columns {
			if col.labels != nil && !col.isKey && !col.isTime {
				return false
			}
			keys = keys || col.lastWord() == "id"
		}
	}
	return keys
}

// outOfPlace reports whether n is written like the names that its list copies from a column, and can be none of that column's.
func (a *answer) outOfPlace(n name, list []name) bool {
	known := list[slices.IndexFunc(list, func(o name) bool { return o.known })]
	i := slices.IndexFunc(known.sentence.mentions, func(m *mention) bool { return m.overlaps(known.span) })
	col := known.sentence.mentions[i].by
	if col == nil || col.isKey || !a.looksNamed(n) || isHangul(runeAt(a.text, n.start)) != isHangul(runeAt(a.text, known.start)) {
		return false
	}
	for r, label := range col.labels {
		if !a.names(col, r) && mayBecome(label, n.of(a.original)) {
			return false
		}
	}
	return true
}

// displaces reports whether n stands beside a row's figure, in place of a name or an id that the answer never gives.
func (a *answer) displaces(n name, listed bool) bool {
	s := n.sentence
	if !a.looksNamed(n) || !listed && !strings.Contains(n.of(a.text), " ") || len(s.claims) == 0 {
		return false
	}
	i := slices.IndexFunc(s.claims, func(c *claim) bool { return c.start >= n.end && !c.label })
	if i < 0 || len(s.claims[i].cells) != 1 || len(s.claims[i].owners) > 0 {
		return false
	}
	quoted, displaced := s.claims[i].cells[0], false
	for _, col := range quoted.column.table.columns {
		if col.labels == nil {
			continue
		}
		if col.isTime && col.table.periods != nil || a.names(col, quoted.row) {
			return false
		}
		if !col.isKey && !col.isTime && mayBecome(col.labels[quoted.row], n.of(a.original)) {
			return false
		}
		displaced = displaced || !col.isKey && !col.isTime
	}
	return displaced && (english.occurs(a.text) || strings.ContainsFunc(a.text, isHangul))
}

// names reports whether the answer has a row's label anywhere.
func (a *answer) names(col *column, row int) bool {
	return slices.ContainsFunc(a.mentions, func(m *mention) bool { return m.by == col && slices.Contains(m.rows, row) })
}

// mayBecome reports whether a name may be a label translated, spelt out or shortened.
func mayBecome(label, name string) bool {
	first := runeAt(label, 0)
	isCode := strings.ToUpper(label) == label || strings.ToLower(label) == label || len(label) <= 3
	if isSpaced(first) != isSpaced(runeAt(name, 0)) || label == "" || isSpaced(first) && isCode {
		return true
	}
	if strings.ContainsFunc(label, func(r rune) bool { return isSpaced(r) && r > unicode.MaxASCII }) { // München
		return true
	}
	return slices.ContainsFunc(wordsOf(fold(label)), func(word string) bool {
		return len(word) > 2 && strings.Contains(fold(name), word[:min(len(word), 6)])
	})
}
