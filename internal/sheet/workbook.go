package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// maxUnzipped bounds a workbook's XML. archive/zip stops at the size that an
// entry declares, so the declared sizes can be trusted.
const maxUnzipped = 5 * MaxBytes

var (
	errDamaged = errors.New("it is damaged or not an Excel workbook; save it again as .xlsx or CSV")
	// literals matches what a number format prints as it stands, and its colours.
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]{3,}\]|(?i:general)`)
)

func checkArchive(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return errDamaged
	}
	left := uint64(maxUnzipped)
	for _, f := range archive.File {
		if f.UncompressedSize64 > left {
			return fmt.Errorf("it unpacks to more than %d MB; remove sheets or rows, or save one sheet as CSV", maxUnzipped>>20)
		}
		left -= f.UncompressedSize64
	}
	return nil
}

type workbook struct {
	file     *excelize.File
	date1904 bool
	formats  map[int]string // by style
	cells    int
}

func readWorkbook(data []byte) (grids []grid, notes []string, err error) {
	if err := checkArchive(data); err != nil {
		return nil, nil, err
	}
	defer func() {
		// excelize indexes by numbers that it takes from the file.
		if recover() != nil {
			grids, notes, err = nil, nil, errDamaged
		}
	}()
	// Equal limits keep excelize from writing the data to temporary files.
	file, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped})
	if err != nil {
		return nil, nil, errDamaged
	}
	defer func() { _ = file.Close() }()
	props, err := file.GetWorkbookProps()
	if err != nil || file.SheetCount == 0 {
		return nil, nil, errDamaged
	}
	w := workbook{file: file, date1904: props.Date1904 != nil && *props.Date1904, formats: map[int]string{}}
	for _, name := range file.GetSheetList() {
		if visible, err := file.GetSheetVisible(name); err == nil && !visible {
			notes = append(notes, fmt.Sprintf("Skipped the hidden sheet %s.", quote(name)))
			continue
		}
		g, err := w.sheet(name)
		if err != nil {
			return nil, nil, err
		}
		if len(g.rows) > 0 {
			grids = append(grids, g)
		}
	}
	return grids, notes, nil
}

func (w *workbook) sheet(name string) (grid, error) {
	g := grid{sheet: name}
	if err := w.scan(&g); err != nil || len(g.rows) == 0 {
		return g, err
	}
	var unsaved []string
	percent := false
	for _, r := range g.rows {
		for i := range r.cells {
			ref, err := excelize.CoordinatesToCellName(i+1, r.line)
			if err != nil {
				return g, errDamaged
			}
			if r.cells[i] == "" {
				if formula, _ := w.file.GetCellFormula(name, ref); formula != "" && w.kind(name, ref) != excelize.CellTypeFormula {
					unsaved = append(unsaved, ref)
				}
				continue
			}
			format, err := w.convert(name, ref, r, i)
			if err != nil {
				return g, errDamaged
			}
			percent = percent || strings.Contains(format, "%")
		}
	}
	if percent {
		g.notes = append(g.notes, "cells formatted as percentages hold fractions (5% is stored as 0.05)")
	}
	if len(unsaved) > 0 {
		g.warnings = append(g.warnings, fmt.Sprintf("Formulas with no saved result are empty (%s); open the file in a spreadsheet program and save it.", some(unsaved)))
	}
	return g, w.fillMerged(g)
}

// scan streams the stored values, so that a sheet too big to load is refused first.
func (w *workbook) scan(g *grid) error {
	rows, err := w.file.Rows(g.sheet)
	if err != nil {
		return errDamaged
	}
	defer func() { _ = rows.Close() }()
	hidden := 0
	for line := 1; rows.Next(); line++ {
		isHidden := rows.GetRowOpts().Hidden
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil || line > excelize.TotalRows {
			return errDamaged
		}
		if w.cells += 1 + len(cells); w.cells > maxCells {
			return errTooManyCells
		}
		for i, c := range cells {
			cells[i] = clean(c)
		}
		if r := (row{line: line, cells: cells, typed: make([]bool, len(cells))}); r.filled() > 0 {
			g.rows = append(g.rows, r)
			if isHidden {
				hidden++
			}
		}
	}
	if hidden > 0 {
		g.notes = append(g.notes, "includes "+count(hidden, "hidden row"))
	}
	if rows.Error() != nil {
		return errDamaged
	}
	return nil
}

func (w *workbook) kind(sheet, ref string) excelize.CellType {
	kind, _ := w.file.GetCellType(sheet, ref) // a sheet that does not load fails in fillMerged
	return kind
}

// convert rewrites cell i of r as what its stored number stands for, and returns its format.
func (w *workbook) convert(sheet, ref string, r row, i int) (format string, err error) {
	v, err := strconv.ParseFloat(r.cells[i], 64)
	isNumeric := err == nil
	if !isNumeric {
		return "", nil
	}
	switch kind := w.kind(sheet, ref); {
	case kind == excelize.CellTypeBool:
		r.cells[i] = strings.ToUpper(strconv.FormatBool(v != 0))
		return "", nil
	case kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return "", nil
	}
	style, err := w.file.GetCellStyle(sheet, ref)
	if err != nil {
		return "", err
	}
	format = w.format(style)
	r.cells[i], r.typed[i] = w.spell(r.cells[i], v, format)
	return format, nil
}

// format returns a style's number format, reduced to what tells its kind.
func (w *workbook) format(id int) string {
	format, ok := w.formats[id]
	if ok {
		return format
	}
	if style, err := w.file.GetStyle(id); err == nil {
		switch n := style.NumFmt; {
		case style.CustomNumFmt != nil:
			format = strings.ToLower(literals.ReplaceAllString(*style.CustomNumFmt, ""))
		case n == 9 || n == 10:
			format = "%"
		case n >= 18 && n <= 21 || n >= 45 && n <= 47 || n == 32 || n == 33:
			format = "h"
		case n == 22:
			format = "ymd h"
		case n >= 14 && n <= 17 || n >= 27 && n <= 36 || n >= 50 && n <= 58:
			format = "ymd"
		}
	}
	w.formats[id] = format
	return format
}

// spell writes a stored number as text, and reports whether it is still a number.
func (w *workbook) spell(stored string, v float64, format string) (string, bool) {
	hasTime := strings.ContainsAny(format, "hs")
	switch {
	case strings.ContainsAny(format, "yd") || strings.Contains(format, "mmm"):
		if t, err := excelize.ExcelDateToTime(v, w.date1904); err == nil {
			if !hasTime && v == math.Trunc(v) {
				return t.Format(time.DateOnly), false
			}
			return t.Round(time.Second).Format(time.DateTime), false
		}
	case hasTime && v >= 0:
		s := int64(math.Round(v * 24 * 60 * 60))
		return fmt.Sprintf("%02d:%02d:%02d", s/3600, s/60%60, s%60), false
	case len(format) > len(stored) && len(format) < 30 && strings.Trim(format, "0") == "" && isDigits(stored):
		return format[len(stored):] + stored, false // a code, such as a postcode
	}
	if isDigits(strings.TrimPrefix(stored, "-")) {
		return stored, true
	}
	return strconv.FormatFloat(v, 'f', -1, 64), true
}

// fillMerged repeats a label that is merged down a column in each of its rows.
// Numbers are not repeated, since they would be summed more than once.
func (w *workbook) fillMerged(g grid) error {
	merged, err := w.file.GetMergeCells(g.sheet, true)
	if err != nil {
		return errDamaged
	}
	at := make(map[int]row, len(g.rows))
	for _, r := range g.rows {
		at[r.line] = r
	}
	for _, m := range merged {
		col, top, errStart := excelize.CellNameToCoordinates(m.GetStartAxis())
		_, bottom, errEnd := excelize.CellNameToCoordinates(m.GetEndAxis())
		if errStart != nil || errEnd != nil {
			return errDamaged
		}
		label := at[top].at(col - 1)
		if at[top].isTyped(col-1) && !period.MatchString(label) {
			continue
		}
		if w.cells += bottom - top; w.cells > maxCells {
			return errTooManyCells
		}
		for line := top + 1; line <= bottom; line++ {
			if cells := at[line].cells; col <= len(cells) && cells[col-1] == "" {
				cells[col-1] = label
			}
		}
	}
	return nil
}
