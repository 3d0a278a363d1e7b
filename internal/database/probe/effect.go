package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// against reports whether a doubt, which may be nil, stands against the query's
// result. Where it can, it adds to the finding how much is at stake.
func (d *doubt) against(ctx context.Context, result database.Result) (Finding, bool) {
	if d == nil {
		return Finding{}, false
	}
	if d.corrected == nil {
		return d.Finding, true
	}
	before, after := result.Rows, d.corrected.Rows
	if sameRows(before, after) || d.unlessEmptied && emptied(before, after) {
		return Finding{}, false
	}
	f := d.Finding
	switch {
	case len(before) != len(after) && !result.Truncated && !d.corrected.Truncated:
		f.Text += " " + notice.ProbeEffectOnRows.Text(ctx, notice.Grouped(len(after)), notice.Grouped(len(before)))
	case len(before) == 1 && len(after) == 1 && len(before[0]) == len(after[0]):
		for i, cell := range before[0] {
			was, wasNumber := cell.(json.Number)
			is, isNumber := after[0][i].(json.Number)
			if wasNumber && isNumber && !sameCell(was, is) {
				f.Text += " " + notice.ProbeEffect.Text(ctx, clip.Line(result.Columns[i], 40), figure(is), figure(was))
				break
			}
		}
	}
	return f, true
}

// figure writes a number with at most two decimals, or with four digits if it is small.
func figure(n json.Number) string {
	f, _ := n.Float64()
	switch {
	case !strings.Contains(string(n), "."):
		return string(n)
	case math.Abs(f) < 10:
		return strconv.FormatFloat(f, 'g', 4, 64)
	}
	return strconv.FormatFloat(math.Round(f*100)/100, 'f', -1, 64)
}

// sameRows ignores the order of rows, the spelling of text, and the last digits
// of fractions, which depend on the order of adding.
func sameRows(a, b [][]any) bool {
	return slices.EqualFunc(sorted(a), sorted(b), func(x, y []any) bool { return slices.EqualFunc(x, y, sameCell) })
}

func sorted(rows [][]any) [][]any {
	keys, order := make([]string, len(rows)), make([]int, len(rows))
	for i, row := range rows {
		order[i] = i
		for _, cell := range row {
			keys[i] += sortKey(cell) + "\x00"
		}
	}
	slices.SortFunc(order, func(i, j int) int { return strings.Compare(keys[i], keys[j]) })
	out := make([][]any, len(rows))
	for i, from := range order {
		out[i] = rows[from]
	}
	return out
}

func sortKey(cell any) string {
	switch v := cell.(type) {
	case string:
		return profile.Fold(v)
	case json.Number:
		if f, _ := v.Float64(); strings.Contains(string(v), ".") {
			return strconv.FormatFloat(f, 'g', 8, 64)
		}
	}
	return fmt.Sprint(cell)
}

func sameCell(a, b any) bool {
	x, xIsNumber := a.(json.Number)
	y, yIsNumber := b.(json.Number)
	if !xIsNumber || !yIsNumber || !strings.Contains(string(x+y), ".") {
		return sortKey(a) == sortKey(b)
	}
	f, _ := x.Float64()
	g, _ := y.Float64()
	return math.Abs(f-g) <= 1e-8*math.Abs(f)
}

// emptied reports whether some column that had something in it has only zeros and NULLs after.
func emptied(before, after [][]any) bool {
	blank := func(rows [][]any, i int) bool {
		return !slices.ContainsFunc(rows, func(row []any) bool { return row[i] != nil && !sameCell(json.Number("0"), row[i]) })
	}
	for i := 0; len(before) > 0 && i < len(before[0]); i++ {
		if blank(after, i) && !blank(before, i) {
			return true
		}
	}
	return false
}
