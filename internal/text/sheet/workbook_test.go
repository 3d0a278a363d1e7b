package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/switchboard/switchboard/internal/text/sheet"
)

func save(tb testing.TB, f *excelize.File, steps ...error) []byte {
	tb.Helper()
	buf, err := f.WriteToBuffer()
	if err := errors.Join(append(steps, err)...); err != nil {
		tb.Fatal(err)
	}
	return buf.Bytes()
}

func TestWorkbook(t *testing.T) {
	const s = "Sheet1"
	f := excelize.NewFile()
	format := func(column, code string) error {
		id, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
		return errors.Join(err, f.SetCellStyle(s, column+"4", column+"5", id))
	}
	add := func(name string) error {
		_, err := f.NewSheet(name)
		return errors.Join(err, f.SetSheetCol(name, "A1", &[]any{"n", 7}))
	}
	book := read(t, "f.xlsx", save(t, f,
		f.SetCellValue(s, "A1", "Report"),
		f.SetSheetRow(s, "A3", &[]any{"city", "day", "amount", "zip", "paid", "share", "took", "sum"}),
		f.SetSheetRow(s, "A4", &[]any{"Seoul", 45306, 1234.567, 501, true, 0.25, 1.5}),
		f.SetSheetRow(s, "A5", &[]any{nil, 45307, 1.234, 10115, false, 0.5, 0.25}),
		f.MergeCell(s, "A4", "A5"), f.SetCellFormula(s, "H4", "C4*2"),
		format("B", "dd/mm/yy"), format("C", `#,##0 "days"`), format("D", "00000"), format("F", "0%"), format("G", "[h]:mm"),
		add("Second sheet"), add("Lookup"), f.SetSheetVisible("Lookup", false),
	), sheet.Options{Decimal: ","})

	want := "city:T day:T amount:R zip:T paid:T share:R took:T sum:T " +
		"| 'Seoul' '2024-01-15' 1234.567 '00501' 'TRUE' 0.25 '36:00:00' <nil> | 'Seoul' '2024-01-16' 1.234 '10115' 'FALSE' 0.5 '06:00:00' <nil>"
	if got := book.Tables[0]; show(got) != want || got.HeaderRow != 3 || len(book.Tables) != 2 {
		t.Errorf("%d tables, header on line %d: %s\nwant 2, line 3: %s", len(book.Tables), got.HeaderRow, show(got), want)
	}
	for _, part := range []string{"second_sheet: 1 row", `"Lookup": skipped, being hidden`, "fractions", "no saved result are empty (1, from H4 on)"} {
		if !strings.Contains(book.Report.String(), part) {
			t.Errorf("report = %q, want it to contain %q", book.Report.String(), part)
		}
	}
}

func TestZipBombIsRefusedUnopened(t *testing.T) {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := tryRead(t, "f.xlsx", buf.Bytes(), sheet.Options{}); err == nil || !strings.Contains(err.Error(), "unpacks to more than") {
		t.Errorf("Read = %v, want a refusal for size", err)
	}
}
