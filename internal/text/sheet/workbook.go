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
	formats  map[int]string    // by style
	targets  map[string]string // the parts of the archive, by relationship
	cells    int               // counted so far, against maxCells
}

func readWorkbook(data []byte) (grids []grid, notes Report, err error) {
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
			notes = append(notes, Entry{Kind: Warning, Sheet: name, Text: "skipped, being hidden"})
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
	m := markup{workbook: w, rows: make(map[int]row, len(g.rows))}
	for _, r := range g.rows {
		m.rows[r.line] = r
	}
	if err := m.apply(w.part(name)); err != nil {
		return g, err
	}
	if m.percent {
		g.report = append(g.report, note("cells formatted as percentages hold fractions (5% is stored as 0.05)"))
	}
	if len(m.unsaved) > 0 {
		g.report = append(g.report, warning("formulas with no saved result are empty ("+some(m.unsaved)+")", "Open the file in a spreadsheet program and save it."))
	}
	return g, nil
}

// scan reads the values as they are stored.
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
		g.report = append(g.report, note("includes "+count(hidden, "hidden row")))
	}
	if rows.Error() != nil {
		return errDamaged
	}
	return nil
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
		case n >= 14 && n <= 22 || n >= 27 && n <= 36 || n >= 50 && n <= 58:
			format = "ymd"
		}
	}
	w.formats[id] = format
	return format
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
	}
	if isDigits(strings.TrimPrefix(stored, "-")) {
		return stored, true
	}
	return strconv.FormatFloat(v, 'f', -1, 64), true
}
