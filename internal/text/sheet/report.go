package sheet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Report says how the file was read: a line for each table, and another if it
// has warnings. It quotes the file, so it is as untrusted as the file is.
func (b *Book) Report() string {
	var lines []string
	for _, t := range b.Tables {
		size := fmt.Sprintf("%s: %s, %s", t.Name, count(len(t.Rows), "row"), count(len(t.Columns), "column"))
		lines = append(lines, strings.Join(append([]string{size}, t.Notes...), "; ")+".")
		if len(t.Warnings) > 0 {
			lines = append(lines, "Warning: "+strings.Join(t.Warnings, " "))
		}
	}
	return strings.Join(slices.Concat(lines, b.notes), "\n")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// quote shows the start of a value on one line.
func quote(s string) string {
	const limit = 40
	if short := fmt.Sprintf("%.*s", limit, s); short != s {
		s = short + "…"
	}
	return strconv.Quote(s)
}

// some lists the first few items and counts the rest.
func some(items []string) string {
	const limit = 3
	if len(items) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
	}
	return strings.Join(items, ", ")
}
