package export

import (
	"archive/zip"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/rivo/uniseg"
	"github.com/xuri/excelize/v2"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Widths come before the rows in a sheet, so the first rows are held until they have been measured.
const (
	measuredRows  = 200
	measuredBytes = 1 << 20
	narrowest     = 9
	widest        = 60
)

// A workbook is an XLSX file: the rows on one sheet, and where they came from on another.
type workbook struct {
	ctx   context.Context
	to    io.Writer
	about About

	book    *excelize.File
	stream  *excelize.StreamWriter
	spool   spool
	gauge   *gauge
	styles  map[string]int // by number format
	bold    int
	widths  []int
	held    [][]any
	taken   int // rows, with the header
	written int
	changed [changeKinds]int
}

func (w *workbook) begin(columns []string, limit int64) (err error) {
	if len(columns) > excelize.MaxColumns {
		return notice.ExportTooWide.Err(w.ctx, notice.Grouped(len(columns)), notice.Grouped(excelize.MaxColumns))
	}
	w.spool = newSpool()
	w.book = excelize.NewFile(excelize.Options{TmpDir: w.spool.folder})
	w.gauge = newGauge(limit, w.spool.room(), len(columns), w.about)
	w.styles, w.widths = map[string]int{"": 0}, make([]int, len(columns))
	sheet := notice.ExportRowsSheet.Text(w.ctx)
	if err = w.book.SetSheetName(w.book.GetSheetName(0), sheet); err != nil {
		return err
	}
	w.bold, err = w.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}, Alignment: &excelize.Alignment{Vertical: "top"}})
	if err != nil {
		return err
	}
	if w.stream, err = w.book.NewStreamWriter(sheet); err != nil {
		return err
	}
	header := make([]any, len(columns))
	for i, name := range columns {
		name = clip.Runes(name, 255)
		header[i], w.widths[i] = excelize.Cell{Value: name, StyleID: w.bold}, uniseg.StringWidth(name)+1
	}
	if !w.gauge.admit(1, header) {
		return tooSmall(limit)
	}
	w.held, w.taken = [][]any{header}, 1
	return w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

func (w *workbook) add(row []any) error {
	cells, changed := make([]any, len(row)), w.changed
	for i, value := range row {
		if value == nil {
			continue
		}
		c := cellOf(value)
		style, err := w.style(c.format)
		if err != nil {
			return err
		}
		cells[i] = excelize.Cell{Value: c.value, StyleID: style}
		changed[c.change]++
		if w.written == 0 {
			if c.width == 0 {
				c.width = uniseg.StringWidth(clip.Bytes(fmt.Sprint(c.value), 4*widest))
			}
			w.widths[i] = max(w.widths[i], c.width)
		}
	}
	if w.taken == excelize.TotalRows || !w.gauge.admit(w.taken+1, cells) {
		return ErrFull
	}
	w.held, w.taken, w.changed = append(w.held, cells), w.taken+1, changed
	if w.taken < measuredRows && w.gauge.raw < measuredBytes {
		return nil
	}
	return w.writeHeld()
}

func (w *workbook) style(format string) (int, error) {
	id, known := w.styles[format]
	if known {
		return id, nil
	}
	id, err := w.book.NewStyle(&excelize.Style{CustomNumFmt: &format})
	w.styles[format] = id
	w.gauge.reserve(styleBytes)
	return id, err
}

func (w *workbook) writeHeld() error {
	if w.written == 0 {
		for i, width := range w.widths {
			if err := w.stream.SetColWidth(i+1, i+1, float64(min(max(width+2, narrowest), widest))); err != nil {
				return err
			}
		}
	}
	for _, cells := range w.held {
		w.written++
		if err := w.stream.SetRow("A"+strconv.Itoa(w.written), cells); err != nil {
			return err
		}
	}
	w.held = w.held[:0]
	w.spool.hide(w.gauge.raw)
	return nil
}

func (w *workbook) changes() (notes []string) {
	for kind, id := range [changeKinds]notice.ID{rounded: notice.ExportRounded, keptAsText: notice.ExportKeptAsText,
		shortened: notice.ExportShortened, unprintable: notice.ExportUnprintable} {
		if n := w.changed[kind]; n > 0 && id != "" {
			notes = append(notes, id.Text(w.ctx, notice.Grouped(n)))
		}
	}
	if w.taken == excelize.TotalRows {
		notes = append(notes, notice.ExportSheetFull.Text(w.ctx, notice.Grouped(w.taken-1)))
	}
	return notes
}

func (w *workbook) finish(rows int, full bool, notes []string) error {
	if err := w.writeHeld(); err != nil {
		return err
	}
	if err := w.stream.Flush(); err != nil {
		return err
	}
	if full {
		notes = append(notes, notice.ExportPartial.Text(w.ctx))
	}
	if err := w.describe(rows, append(notes, w.changes()...)); err != nil {
		return err
	}
	// Left to itself, excelize builds the whole archive in memory.
	out := &counter{to: w.to, limit: w.gauge.limit}
	w.book.SetZipWriter(func(io.Writer) excelize.ZipWriter {
		archive := zip.NewWriter(out)
		archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, compression) })
		return archive
	})
	return w.book.Write(io.Discard)
}

// describe adds the second sheet.
func (w *workbook) describe(rows int, notes []string) error {
	name := notice.ExportAboutSheet.Text(w.ctx)
	if _, err := w.book.NewSheet(name); err != nil {
		return err
	}
	wrapped, err := w.book.NewStyle(&excelize.Style{Alignment: &excelize.Alignment{WrapText: true, Horizontal: "left", Vertical: "top"}})
	if err != nil {
		return err
	}
	sheet, err := w.book.NewStreamWriter(name)
	if err != nil {
		return err
	}
	failures, lines := []error{sheet.SetColWidth(1, 1, 16), sheet.SetColWidth(2, 2, 110)}, 0
	line := func(label notice.ID, value any) {
		lines++
		failures = append(failures, sheet.SetRow("A"+strconv.Itoa(lines), []any{
			excelize.Cell{Value: label.Text(w.ctx), StyleID: w.bold}, excelize.Cell{Value: value, StyleID: wrapped}}))
	}
	text := func(label notice.ID, rest string) {
		for head := ""; rest != ""; line(label, head) {
			head, rest = cut(rest, excelize.TotalCellChars)
		}
	}
	text(notice.ExportQuestion, w.about.Question)
	text(notice.ExportDatabase, w.about.Database)
	text(notice.ExportSQL, w.about.SQL)
	if !w.about.Time.IsZero() {
		text(notice.ExportTime, w.about.Time.Format("2006-01-02 15:04:05 -07:00"))
	}
	line(notice.ExportRows, rows)
	for _, note := range notes {
		text(notice.ExportNote, note)
	}
	return errors.Join(append(failures, sheet.Flush())...)
}

func (w *workbook) release() {
	if w.book != nil {
		_ = w.book.Close() // it only removes what goes with the spool
		w.spool.remove()
	}
}
