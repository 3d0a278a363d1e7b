package figures

import (
	"encoding/json"
	"slices"

	"github.com/switchboard/switchboard/agents"
)

// Cited returns, for each of the support's queries, the rows that a Markdown text quotes or names, in order.
func Cited(markdown string, s Support) [][]int {
	cited := make([][]int, len(s.Queries))
	e := &evidence{long: map[string]bool{}, texts: &table{}}
	for _, q := range s.Queries {
		e.addQuery(q)
	}
	a := readAnswer(markdown, e.tables)
	e.check(a)
	for i, t := range e.tables {
		var rows []int
		for _, sentence := range a.sentences {
			quoted := len(rows)
			for _, c := range sentence.claims {
				for _, quote := range c.cells {
					if quote.column.table == t && !slices.Contains(rows[quoted:], quote.row) {
						rows = append(rows, quote.row)
					}
				}
			}
			if rows = append(rows, named(t, sentence.mentions)...); len(rows)-quoted > maxUnnamedRows {
				rows = rows[:quoted] // the sentence is about the result as a whole
			}
		}
		slices.Sort(rows)
		cited[i] = slices.Compact(rows)
	}
	return cited
}

// Grounded lists where a Markdown text has a figure that s supports, or the name of a row of its queries.
func Grounded(markdown string, s Support) (starts []int) {
	e := gather(s)
	a := readAnswer(markdown, e.tables)
	e.check(a)
	for _, sentence := range a.sentences {
		for _, c := range sentence.claims {
			if c.supported {
				starts = append(starts, c.start)
			}
		}
	}
	for _, m := range a.mentions {
		if m.by != nil {
			starts = append(starts, m.start)
		}
	}
	return starts
}

// InUnits returns a result's rows with money in whole units, as an answer states it.
func InUnits(q agents.Query) [][]any {
	rows := make([][]any, len(q.Rows))
	for r, row := range q.Rows {
		rows[r] = slices.Clone(row)
	}
	for i, col := range newTable(q).columns {
		if i >= len(q.Meanings) || q.Meanings[i].Scale == 0 || col.unit.kind != money || col.printScale() == 1 {
			continue
		}
		for r := range rows {
			if _, isNumber := rows[r][i].(json.Number); isNumber {
				rows[r][i] = json.Number(col.inUnit(r))
			}
		}
	}
	return rows
}
