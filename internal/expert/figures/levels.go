package figures

import (
	"math"
	"strconv"

	"github.com/switchboard/switchboard/agents"
)

// FindLevels returns the byte offsets of each number of a text, with its sign and its unit: "$3,000", "3천 달러", "3k".
func FindLevels(text string) (found [][2]int) {
	for _, q := range levels(text) {
		found = append(found, [2]int{q.outer.start, q.outer.end})
	}
	return found
}

func levels(original string) (found []quantity) {
	text := fold(original)
	for _, n := range numbers(text) {
		q := quantity{number: n, outer: n.span}
		q.readUnit(original, text)
		q.readSign(text)
		found = append(found, q)
	}
	return found
}

// Level reads one of [FindLevels] in the unit of a column's [Values]. If it has
// a unit that the column is not known to have, it is taken as it stands, and sure is false.
func Level(written string, q agents.Query, column int) (value float64, sure bool) {
	found := levels(written)
	if len(found) == 0 {
		return math.NaN(), false
	}
	want, have := found[0].unit, newTable(q).columns[column].unit
	value, sure = found[0].value(), want.kind == "" || want.kind == have.kind && sameCurrency(want, have)
	if found[0].sign < 0 {
		value = -value
	}
	if sure && len(want.sizes) > 0 && len(have.sizes) > 0 {
		if value *= want.sizes[0]; want.kind != money {
			value /= have.sizes[0]
		}
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64) // 1.1k is 1100, to the last digit
	return value, sure
}

// Measures lists the columns that hold amounts or nothing, and not names, dates or ids.
func Measures(q agents.Query) (columns []int) {
	for i, col := range newTable(q).columns {
		if col.labels == nil {
			columns = append(columns, i)
		}
	}
	return columns
}

// Values returns a column's cells in the unit that [Amount] prints them in. What is no number is NaN.
func Values(q agents.Query, column int) []float64 {
	col := newTable(q).columns[column]
	values := make([]float64, len(q.Rows))
	for row, value := range col.values {
		if values[row] = value; !math.IsNaN(value) {
			values[row], _ = strconv.ParseFloat(col.inUnit(row), 64) // it is a decimal
		}
	}
	return values
}
