package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var sqlToken = regexp.MustCompile("(?s)'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^]]*]|--[^\n]*|/\\*.*?\\*/|[\\pL\\pN_]+|[()]")

// Ordered reports whether a statement has an ORDER BY outside all parentheses.
func Ordered(sql string) bool {
	depth := 0
	for _, token := range sqlToken.FindAllString(sql, -1) {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth == 0 && strings.EqualFold(token, "order"): // a reserved word in every dialect
			return true
		}
	}
	return false
}

// Match reports whether two results hold the same rows, each as many times,
// under some order of the columns. Cells are nil, bool, string or json.Number.
// Two numbers are the same within a millionth, or a billionth of their size,
// but whole numbers must be equal.
func Match(want, got [][]any, ordered bool) bool {
	if len(want) != len(got) || len(want) == 0 {
		return len(want) == len(got)
	}
	if len(want[0]) != len(got[0]) {
		return false
	}
	same := nearNumbers(slices.Concat(want, got))
	rows := make([]string, len(want))
	if ordered {
		for i := range rows {
			rows[i] = strconv.Itoa(i)
		}
	}
	return pair(columns(want, same), columns(got, same), rows, rows)
}

// pair finds a column of got for each of want, such that the rows agree. The
// row keys spell out the columns that are paired so far.
func pair(want, got [][]string, wantRows, gotRows []string) bool {
	if len(want) == 0 {
		return true
	}
	wantRows = extend(wantRows, want[0])
	sorted := slices.Sorted(slices.Values(wantRows))
	for i, column := range got {
		if slices.ContainsFunc(got[:i], func(tried []string) bool { return slices.Equal(tried, column) }) {
			continue
		}
		rows := extend(gotRows, column)
		if slices.Equal(sorted, slices.Sorted(slices.Values(rows))) && pair(want[1:], slices.Concat(got[:i], got[i+1:]), wantRows, rows) {
			return true
		}
	}
	return false
}

func extend(rows, column []string) []string {
	longer := make([]string, len(rows))
	for i := range rows {
		longer[i] = rows[i] + "," + column[i]
	}
	return longer
}

// columns turns a result on its side, with each cell as text that is equal only for equal cells.
func columns(rows [][]any, same map[json.Number]json.Number) [][]string {
	out := make([][]string, len(rows[0]))
	for _, row := range rows {
		for j, cell := range row {
			text := fmt.Sprintf("%#v", cell)
			if n, ok := cell.(json.Number); ok {
				text = string(same[n])
			}
			out[j] = append(out[j], text)
		}
	}
	return out
}

// nearNumbers maps each number to one that stands for all those near it.
// Rounding would part two near numbers that fall on either side of a step.
func nearNumbers(rows [][]any) map[json.Number]json.Number {
	values := map[json.Number]float64{}
	for _, cell := range slices.Concat(rows...) {
		if n, ok := cell.(json.Number); ok {
			values[n], _ = n.Float64() // one that is out of range is infinite
		}
	}
	same := map[json.Number]json.Number{}
	var first, whole json.Number
	for _, n := range slices.SortedFunc(maps.Keys(values), func(a, b json.Number) int {
		return cmp.Or(cmp.Compare(values[a], values[b]), cmp.Compare(a, b))
	}) {
		isWhole := !strings.ContainsAny(string(n), ".eE")
		near := first != "" && values[n]-values[first] <= max(1e-6, 1e-9*math.Abs(values[first]))
		if !near || isWhole && whole != "" {
			first, whole = n, ""
		}
		if isWhole {
			whole = n
		}
		same[n] = first
	}
	return same
}
