package sheet

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// Shown is a file's cells as text, with no row dropped and no type guessed.
type Shown struct {
	Parts  []Part
	Report Report
	// Truncated reports that there was no room for the last rows.
	Truncated bool
}

// A Part is a sheet, or one of the tables that are stacked on it.
type Part struct {
	Sheet string
	// Titles are the lines above the header.
	Titles []string
	// Rows start with the header, and are of one width.
	Rows [][]string
}

// Show reads a file for a person rather than for SQL, up to about room bytes. It
// must be called in a sandbox, and writes in folder.
func Show(name string, data []byte, folder string, room int) (Shown, error) {
	rows, err := newSpool(filepath.Join(folder, "rows"))
	if err != nil {
		return Shown{}, sandbox.Unavailable(err)
	}
	shown, err := show(job{Name: name, shown: true}, data, rows, room)
	return shown, cmp.Or(sandbox.Unavailable(rows.close()), err)
}

func show(j job, data []byte, rows *spool, room int) (shown Shown, err error) {
	sheets, skipped, err := readSheets(j, data, rows)
	if err != nil {
		return shown, err
	}
	shown.Report = skipped
	for _, whole := range sheets {
		shown.Report = append(shown.Report, whole.report...)
		grids, err := whole.unstack()
		if err != nil {
			grids = []grid{whole} // too many tables to tell apart, but their rows can be read all the same
		}
		for _, g := range grids {
			if shown.Truncated = room <= 0; shown.Truncated {
				return shown, nil
			}
			shown.Parts = append(shown.Parts, g.part(&room, &shown.Truncated))
		}
	}
	return shown, nil
}

func (g grid) part(room *int, truncated *bool) Part {
	part := Part{Sheet: g.sheet}
	titles := findHeader(g.head(headRows))
	var used []bool // of each column
	for r := range g.all() {
		if *truncated = *room <= 0 || len(part.Rows)*len(used) > maxCells/10; *truncated {
			*room = 0
			break
		}
		used = append(used, make([]bool, max(0, len(r.cells)-len(used)))...)
		for i, c := range r.cells {
			*room -= len(c) + len(" | ")
			used[i] = used[i] || c != "" && len(part.Titles) == titles
		}
		if len(part.Titles) < titles {
			part.Titles = append(part.Titles, strings.Join(r.cells, " "))
		} else {
			part.Rows = append(part.Rows, slices.Clone(r.cells))
		}
	}
	for i, cells := range part.Rows {
		part.Rows[i] = nil
		for column, isUsed := range used {
			if isUsed {
				part.Rows[i] = append(part.Rows[i], row{cells: cells}.at(column))
			}
		}
	}
	return part
}

// asShown writes a number to the fifteen digits that Excel keeps, and a share as a percentage.
func asShown(v float64, format string) string {
	sign := ""
	if strings.Contains(format, "%") {
		v, sign = v*100, "%"
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64) // it was a number
	return strconv.FormatFloat(v, 'f', -1, 64) + sign
}
