package database

import (
	"math"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/switchboard/switchboard/internal/text/clip"
	words "github.com/switchboard/switchboard/internal/text/terms"
)

// How much a question's word says for a table, by where the table has it.
const (
	weightName    = 3.0
	weightColumn  = 1.0
	weightValue   = 1.0
	weightComment = 0.8
	weightPartial = 0.5 // factor for a word that is only part of another
)

// An index ranks a schema's tables for a question.
type index struct {
	terms  map[string]map[int]float64 // stem → table → weight
	values map[string][]int           // a stored value's stems → tables
	names  [][]string                 // each table's name, as stems
	links  [][]int                    // the tables that each can be joined to
}

func newIndex(tables []Table) *index {
	x := &index{terms: map[string]map[int]float64{}, values: map[string][]int{}, links: make([][]int, len(tables))}
	stems := remembered(stems) // the names of columns repeat
	for i, t := range tables {
		name := stems(t.Name)
		x.names = append(x.names, name)
		x.add(i, name, weightName/math.Sqrt(float64(len(name))))
		x.add(i, stems(t.Comment), weightComment)
		if t.qualified {
			x.add(i, stems(t.schema), weightComment)
		}
		for _, c := range t.Columns {
			x.add(i, stems(c.Name), weightColumn)
			x.add(i, stems(c.Comment), weightComment)
			for _, value := range c.values {
				if key := strings.Join(valueStems(value), " "); key != "" && !slices.Contains(x.values[key], i) {
					x.values[key] = append(x.values[key], i)
				}
			}
		}
	}
	x.link(tables, stems)
	return x
}

func remembered(fn func(string) []string) func(string) []string {
	known := map[string][]string{}
	return func(text string) []string {
		if _, ok := known[text]; !ok {
			known[text] = fn(text)
		}
		return known[text]
	}
}

func (x *index) add(table int, terms []string, weight float64) {
	for _, term := range terms {
		if x.terms[term] == nil {
			x.terms[term] = map[int]float64{}
		}
		x.terms[term][table] = max(x.terms[term][table], weight)
	}
}

// link joins tables by their foreign keys. A table that declares none, as is
// usual in a warehouse, is joined by names: customer_id to customers.
func (x *index) link(tables []Table, stems func(string) []string) {
	byName, byStems := map[string]int{}, map[string]int{}
	for i, t := range tables {
		byName[strings.ToLower(t.fullName())] = i
		byStems[strings.Join(x.names[i], " ")] = i
	}
	join := func(a, b int) {
		if a != b && !slices.Contains(x.links[a], b) {
			x.links[a], x.links[b] = append(x.links[a], b), append(x.links[b], a)
		}
	}
	for i, t := range tables {
		for _, k := range t.ForeignKeys {
			if j, ok := byName[strings.ToLower(k.Table)]; ok {
				join(i, j)
			}
		}
		if len(t.ForeignKeys) > 0 {
			continue
		}
		for _, c := range t.Columns {
			name, isID := strings.CutSuffix(strings.Join(stems(c.Name), " "), " id")
			if j, ok := byStems[name]; ok && isID {
				join(i, j)
			}
		}
	}
}

// matches returns, for each word or stored value in the question, what it says
// for each table. A word that few tables have says more.
func (x *index) matches(question string) []map[int]float64 {
	var all []map[int]float64
	note := func(weights map[int]float64) {
		rarity := math.Log(1 + float64(len(x.names))/float64(max(len(weights), 1)))
		for table := range weights {
			weights[table] *= rarity
		}
		all = append(all, weights)
	}
	question = clip.Line(question, 2000)
	terms := stems(question)
	for i, term := range terms {
		if !slices.Contains(terms[:i], term) {
			note(x.tablesWith(term))
		}
	}
	terms = valueStems(question)
	for i := range terms {
		for end := i + 1; end <= min(i+6, len(terms)); end++ {
			if tables := x.values[strings.Join(terms[i:end], " ")]; len(tables) > 0 {
				weights := map[int]float64{}
				for _, table := range tables {
					weights[table] = weightValue
				}
				note(weights)
			}
		}
	}
	return all
}

func (x *index) tablesWith(term string) map[int]float64 {
	weights := map[int]float64{}
	for known, tables := range x.terms {
		factor := 1.0
		if known != term {
			if factor = weightPartial; !partOf(term, known) && !partOf(known, term) {
				continue
			}
		}
		for table, weight := range tables {
			weights[table] = max(weights[table], weight*factor)
		}
	}
	return weights
}

// partOf finds abbreviations and words run together: cust in customer, line in orderline.
func partOf(part, whole string) bool {
	return len(part) >= 4 && (strings.HasPrefix(whole, part) || strings.HasSuffix(whole, part))
}

// rank returns the tables that bear on the question, best first.
func (x *index) rank(question string) []int {
	matches := x.matches(question)
	own := make([]float64, len(x.names))
	for _, weights := range matches {
		for table, weight := range weights {
			own[table] += weight
		}
	}
	// A neighbour of a good match may hold the names behind its ids; a table
	// between two good matches gains from both, and is how they are joined.
	score := slices.Clone(own)
	for table, links := range x.links {
		near := append(mapped(links, func(other int) float64 { return own[other] }), 0, 0)
		slices.Sort(near)
		score[table] += 0.4*near[len(near)-1] + 0.3*near[len(near)-2]
	}
	var order []int
	for table := range score {
		if score[table] > 0 {
			order = append(order, table)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return int(math.Round(1e6 * (score[b] - score[a]))) })
	return order
}

// stems splits text into words, also at camelCase and digits, and stems them.
// Korean, Chinese and Japanese, whose words are not set apart from their
// particles, become overlapping pairs of characters.
func stems(text string) []string {
	var out []string
	for w, script := range words.Runs(words.SplitNames(text)) {
		switch w = strings.ToLower(w); {
		case script != words.Spaced:
			out = append(out, fragments(w)...)
		case len(w) > 1 && !english.IsStopWord(w):
			out = append(out, english.Stem(w, true))
		}
	}
	return out
}

// valueStems does not split at capitals, which people do not type as stored.
func valueStems(text string) []string { return stems(strings.ToLower(text)) }

// splitWords returns the words of a text or a name, as they are written.
func splitWords(text string) (found []string) {
	for w := range words.Runs(words.SplitNames(text)) {
		found = append(found, w)
	}
	return found
}
