package figures

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/calc"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

// unresolved is printed, with the mark, for a citation that names nothing.
const unresolved = "…"

var (
	// citation matches "{{…}}", and at the end of a draft, as much of one as has arrived.
	citation = lazy.Regexp(`\{\{([^{}\n]{0,400})\}\}|\{(?:\{[^{}\n]{0,400}\}?)?\z`)
	// reference matches a column, quoted if need be, and its row. With a bracket after it, it is a function.
	reference = lazy.Regexp(`("[^"]+"|\b[A-Za-z_][\pL\w]*|\pL[\pL\w]*)(?:\[([^\]]*)\]|(\s*\())?`)
)

// Fill prints the value of each citation in an answer, or in a draft of one, and
// returns the calculations that this took. A citation is a cell or arithmetic on cells:
//
//	{{revenue}}       the column's only cell, in the latest result that has the column
//	{{revenue[web]}}  its cell in the row with that label, or with several: [web, 2026]
//	{{revenue[#2]}}   its cell in the second row
//	{{round(revenue[web] / sum(revenue) * 100, 1)}}
//
// A value is printed in its column's unit, so cents become dollars. Braces that
// the question or a cell holds too are somebody's text, and are left alone,
// as are those in a code block that name no cell.
func Fill(text, question string, queries []agents.Query) (filled string, calculations []agents.Calculation) {
	if !strings.Contains(text, "{") {
		return text, nil
	}
	var tables []*table
	for _, q := range slices.Backward(queries) {
		tables = append(tables, newTable(q))
	}
	var b strings.Builder
	done, code := 0, fence().FindAllStringIndex(text, -1)
	for _, at := range citation().FindAllStringIndex(text, -1) {
		cited := text[at[0]:at[1]]
		b.WriteString(text[done:at[0]])
		done = at[1]
		if !strings.HasSuffix(cited, "}}") {
			break
		}
		value, worked := evaluate(strings.TrimSpace(cited[2:len(cited)-2]), tables)
		isCode := slices.ContainsFunc(code, func(block []int) bool { return block[0] < at[0] && at[0] < block[1] })
		isText := strings.Contains(question, cited) || slices.ContainsFunc(tables, func(t *table) bool { return t.hasText(cited) })
		if isText || isCode && value == unresolved+mark {
			value, worked = cited, nil
		}
		b.WriteString(value)
		calculations = append(calculations, worked...)
	}
	return b.String() + text[done:], calculations
}

// Amount returns a cell in whole units of money, if its column holds money.
func Amount(q agents.Query, row, column int) (text string, isMoney bool) {
	q.Rows = q.Rows[row : row+1]
	col := newTable(q).columns[column]
	return col.print(0), col.unit.kind == money
}

func (t *table) hasText(text string) bool {
	return slices.ContainsFunc(t.columns, func(col *column) bool {
		return slices.ContainsFunc(col.labels, func(label string) bool { return strings.Contains(label, text) })
	})
}

func evaluate(expression string, tables []*table) (printed string, worked []agents.Calculation) {
	whole := reference().FindStringSubmatch(expression)
	if whole == nil || whole[0] != expression {
		whole = []string{"", expression, ""} // a column may be called "COUNT(*)"
	}
	if col, rows := lookUp(tables, whole[1], whole[2]); len(rows) == 1 {
		return col.print(rows[0]), nil
	}

	// A model that divides by 100 means the cents as it saw them.
	constants := operandsOf(reference().ReplaceAllString(expression, " "))
	isMoney := false
	arithmetic := reference().ReplaceAllStringFunc(expression, func(name string) string {
		m := reference().FindStringSubmatch(name)
		col, rows := lookUp(tables, m[1], m[2])
		if m[3] != "" || rows == nil || m[2] == "" && col.table.Truncated && len(rows) > 1 {
			return name
		}
		isMoney = isMoney || col.unit.kind == money
		asStored := converts(constants, col.printScale()) && !strings.Contains(strings.ReplaceAll(expression, " ", ""), "*100") &&
			!strings.HasPrefix(strings.TrimPrefix(expression, "round("), "100")
		var values []string
		for _, r := range col.sorted(rows) {
			if asStored {
				values = append(values, col.text(r))
			} else {
				values = append(values, col.inUnit(r))
			}
		}
		if len(values) == 1 {
			return "(" + values[0] + ")"
		}
		return strings.Join(values, ", ")
	})
	value, err := calc.Eval(arithmetic)
	if err != nil {
		return unresolved + mark, nil
	}
	isRounded := strings.HasPrefix(expression, "round")
	return format(value, isMoney && !isRounded), []agents.Calculation{{Expression: arithmetic, Value: value}}
}

// lookUp finds a column, and the rows that a selector picks from it. An empty selector picks all.
func lookUp(tables []*table, name, selector string) (*column, []int) {
	for _, t := range tables {
		i := slices.IndexFunc(t.Columns, func(column string) bool { return strings.EqualFold(column, strings.Trim(name, `"`)) })
		if i < 0 || i >= len(t.columns) {
			continue
		}
		if rows := t.pick(selector); rows != nil {
			return t.columns[i], rows
		}
	}
	return nil, nil
}

func (t *table) pick(selector string) []int {
	if selector == "" {
		return t.all()
	}
	has := func(r int, label string) bool {
		label = strings.Trim(label, ` "'`)
		return slices.ContainsFunc(t.columns, func(col *column) bool {
			return (col.labels != nil || col == t.columns[0]) && strings.EqualFold(col.text(r), label)
		})
	}
	return t.rowsWhere(func(r int) bool {
		lacks := func(label string) bool { return !has(r, label) }
		return selector == "#"+strconv.Itoa(r+1) || has(r, selector) || !slices.ContainsFunc(strings.Split(selector, ","), lacks)
	})
}

// printScale turns a cell into whole units of money, or into the unit that its meaning names.
func (col *column) printScale() float64 {
	if col.unit.kind == money {
		return col.inBase()
	}
	return cmp.Or(col.scale, 1)
}

// inUnit returns a numeric cell in its unit, with every digit.
func (col *column) inUnit(row int) string {
	value, err := calc.Eval(col.text(row) + " * " + strconv.FormatFloat(col.printScale(), 'g', 12, 64))
	if err != nil {
		return col.text(row)
	}
	return strings.TrimPrefix(value, "≈")
}

func (col *column) print(row int) string {
	switch {
	case col.text(row) == "":
		return "NULL"
	case col.labels != nil || math.IsNaN(col.values[row]) || periodOf(col.lastWord(), int(col.values[row])).known():
		return col.text(row)
	}
	return format(col.inUnit(row), col.unit.kind == money)
}

// format groups a decimal's digits, and rounds it to two places, or if it is small, to three digits that are not zero.
func format(decimal string, isMoney bool) string {
	decimal = strings.TrimPrefix(decimal, "≈")
	places := 2
	if size, _ := strconv.ParseFloat(decimal, 64); size != 0 && math.Abs(size) < 1 {
		places = 2 - int(math.Floor(math.Log10(math.Abs(size))))
	}
	rounded, err := calc.Eval("round(" + decimal + ", " + strconv.Itoa(places) + ")")
	if err != nil || strings.Contains(rounded, "e") {
		return decimal
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(rounded, "≈"), ".")
	for at := len(whole) - 3; at > 0 && isDigit(whole, at-1); at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	if isMoney && len(fraction) == 1 {
		fraction += "0"
	}
	return strings.TrimSuffix(whole+"."+fraction, ".")
}
