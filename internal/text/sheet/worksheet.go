package sheet

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// literals matches what a number format prints as it stands, and its colours.
var literals = lazy.Regexp(`"[^"]*"|[\\_*].|\[[^\]]{3,}\]|(?i:general)`)

// A worksheet is one sheet as it is being read.
type worksheet struct {
	*workbook
	*part
	row     row
	percent bool // a cell is formatted as a percentage
	unsaved tally
}

// A merge is a cell that spans several lines.
type merge struct{ column, top, bottom int }

func (w *workbook) readSheet(p *part, rows *spool) (g grid, err error) {
	s := worksheet{workbook: w, part: p}
	size, used := rows.size, rows.used
	var merges []merge
	hidden, above := 0, 0
	for e := range p.until("") {
		switch e.Name.Local {
		case "mergeCell":
			if m := parseMerge(attribute(e, "ref")); m.bottom > m.top {
				merges = append(merges, m)
			}
		case "row":
			s.readRow(e)
			if s.row.start() < 0 {
				continue
			}
			s.row.apart, above = s.row.line > above+1, s.row.line
			if err := rows.add(s.row); err != nil {
				return g, err
			}
			if isHidden, _ := strconv.ParseBool(cmp.Or(attribute(e, "hidden"), "0")); isHidden {
				hidden++
			}
		}
	}
	if p.damaged {
		return g, errDamaged
	}
	g = grid{span: rows.since(size), report: s.report(hidden)}
	if len(merges) > 0 {
		rows.used = used
		err = g.fillDown(merges)
	}
	return g, err
}

func (s *worksheet) report(hidden int) (report Report) {
	if hidden > 0 {
		report = append(report, note(notice.SheetHiddenRows).with(hidden))
	}
	if s.percent {
		report = append(report, note(notice.SheetFractions))
	}
	if s.unsaved.count > 0 {
		report = append(report, warning(notice.SheetFormulas, notice.SheetFixFormulas).with(s.unsaved.count, s.unsaved.first[0].Text))
	}
	return report
}

func (s *worksheet) readRow(start xml.StartElement) {
	r := row{line: s.row.line + 1, cells: s.row.cells[:0], typed: s.row.typed[:0]}
	if line, err := strconv.Atoi(attribute(start, "r")); err == nil && line > 0 {
		r.line = line
	}
	column := 0
	for e := range s.until("row") {
		if e.Name.Local != "c" {
			continue
		}
		column++
		if name := attribute(e, "r"); name != "" {
			column, _, _ = excelize.CellNameToCoordinates(name)
		}
		if column < 1 || column > excelize.MaxColumns {
			s.damaged = true
			return
		}
		text, typed, saved := s.readCell(e)
		if !saved {
			name, _ := excelize.CoordinatesToCellName(column, r.line)
			s.unsaved.add(Cell{r.line, name})
		}
		if text == "" {
			continue
		}
		for len(r.cells) < column {
			r.cells, r.typed = append(r.cells, ""), append(r.typed, false)
		}
		r.cells[column-1], r.typed[column-1] = text, typed
	}
	s.row = r
}

// readCell also reports whether the cell is a number, and whether any formula in it has a result.
func (s *worksheet) readCell(start xml.StartElement) (text string, typed, saved bool) {
	kind := attribute(start, "t")
	var formula, valued bool
	for e := range s.until("c") {
		switch e.Name.Local {
		case "f":
			formula = true
		case "v":
			text, valued = unescape(s.text()), true
		case "is":
			text = s.richText("is")
		}
	}
	if text == "" {
		return "", false, !formula || valued && kind == "str"
	}
	if s.part.shown && s.lookOf(start) == struckOut {
		return "", false, true
	}
	switch kind {
	case "s":
		shared, ok := s.texts.at(text)
		s.damaged = s.damaged || !ok
		return shared, false, true
	case "b":
		return strings.ToUpper(strconv.FormatBool(text != "0" && text != "false")), false, true
	case "", "n":
		if v, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(v) {
			format, _ := s.formats.at(attribute(start, "s"))
			format, unit, _ := strings.Cut(format, lookMark)
			s.percent = s.percent || strings.Contains(format, "%")
			if text, typed = s.spell(text, v, format); typed && unit != "" {
				text = strings.Replace(unit, "#", text, 1)
			}
		}
	}
	return text, typed, true
}

// numberFormats yields the format of each style, reduced to what tells its kind.
func (p *part) numberFormats(yield func(string) bool) {
	custom, ofCells := map[int]string{}, false
	var looks looks
	for e := range p.until("cellXfs") {
		id, _ := strconv.Atoi(cmp.Or(attribute(e, "numFmtId"), "0"))
		looks.see(p, e, id)
		switch e.Name.Local {
		case "numFmt":
			custom[id] = strings.ToLower(literals().ReplaceAllString(attribute(e, "formatCode"), ""))
		case "cellXfs":
			ofCells = true
		case "xf":
			format, ok := custom[id]
			if !ok {
				format = builtInFormat(id)
			}
			if ofCells && !yield(format+looks.of(e, id)) {
				return
			}
		}
	}
}

func builtInFormat(id int) string {
	switch {
	case id == 9 || id == 10:
		return "%"
	case id >= 18 && id <= 21 || id >= 45 && id <= 47 || id == 32 || id == 33:
		return "h"
	case id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return "ymd"
	}
	return ""
}

// spell writes a stored number as text, and reports whether it is still a number.
func (w *workbook) spell(stored string, v float64, format string) (string, bool) {
	switch {
	case strings.ContainsAny(format, "yd") || strings.Contains(format, "mmm"):
		if t, err := excelize.ExcelDateToTime(v, w.date1904); err == nil {
			return strings.TrimSuffix(t.Round(time.Second).Format(time.DateTime), midnight), false
		}
	case strings.ContainsAny(format, "hs") && v >= 0:
		s := int64(math.Round(v * 24 * 60 * 60))
		return fmt.Sprintf("%02d:%02d:%02d", s/3600, s/60%60, s%60), false
	case len(format) > len(stored) && len(format) < 30 && strings.Trim(format, "0") == "" && isDigits(stored):
		return format[len(stored):] + stored, false // a code, such as a postcode
	case w.shown && (!isDigits(stored) || strings.Contains(format, "%")):
		return asShown(v, format), true
	}
	if isDigits(strings.TrimPrefix(stored, "-")) {
		return stored, true
	}
	return strconv.FormatFloat(v, 'f', -1, 64), true
}

// parseMerge returns the zero merge for a range that makes no sense.
func parseMerge(ref string) merge {
	start, end, _ := strings.Cut(ref, ":")
	column, top, errStart := excelize.CellNameToCoordinates(start)
	_, bottom, errEnd := excelize.CellNameToCoordinates(end)
	if errStart != nil || errEnd != nil {
		return merge{}
	}
	return merge{column - 1, top, bottom}
}

// fillDown spools the rows again, with a label that is merged down a column in
// each of its rows. Amounts are not repeated, since they would be summed more than once.
func (g *grid) fillDown(merges []merge) error {
	type label struct {
		merge
		text string
	}
	slices.SortFunc(merges, func(a, b merge) int { return a.top - b.top })
	var open []label
	size, repeated := g.spool.size, false
	for r := range g.all() {
		open = slices.DeleteFunc(open, func(l label) bool { return l.bottom < r.line })
		for _, l := range open {
			for len(r.cells) <= l.column {
				r.cells = append(r.cells, "")
			}
			r.cells[l.column], repeated = cmp.Or(r.cells[l.column], l.text), true
		}
		for ; len(merges) > 0 && merges[0].top <= r.line; merges = merges[1:] {
			if text := r.at(merges[0].column); merges[0].top == r.line && text != "" && !isFigure(text) {
				open = append(open, label{merges[0], text})
			}
		}
		if err := g.spool.add(r); err != nil {
			return err
		}
	}
	if repeated {
		g.report = append(g.report, note(notice.SheetMerged))
	}
	g.span = g.spool.since(size)
	return nil
}
