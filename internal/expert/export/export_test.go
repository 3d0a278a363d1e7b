package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/internal/text/notice"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func closed(t testing.TB, w *Writer) {
	t.Helper()
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestCellsAreTypedAndTextStaysText(t *testing.T) {
	const number, text = excelize.CellTypeUnset, excelize.CellTypeInlineString
	cases := []struct {
		value any
		kind  excelize.CellType
		shown string
	}{
		{json.Number("-12.5"), number, "-12.5"},
		{json.Number("123456789012345"), number, "123456789012345"},
		{json.Number("1234567890.25"), number, "1234567890.25"},
		{json.Number("9007199254740993"), text, "9007199254740993"},
		{json.Number("12345678901234.56"), text, "12345678901234.56"},
		{json.Number("1e999"), text, "1e999"},
		{json.Number("0.50000000000000000001"), number, "0.5"},
		{true, excelize.CellTypeBool, "TRUE"},
		{nil, number, ""},
		{"007", text, "007"},
		{"=1+1", text, "=1+1"},
		{" 서울 <b>&_x0041_", text, " 서울 <b>&_x0041_"},
		{"a\x00b", text, "a\uFFFDb"},
		{"2026-03-01", number, "2026-03-01"},
		{"2026-03-01T08:30", number, "2026-03-01 08:30:00"},
		{"2026-03-01 08:30:05+09", number, "2026-03-01 08:30:05 +09"},
		{"2026-03-01T08:30:05Z", number, "2026-03-01 08:30:05 Z"},
		{"23:59:01", number, "23:59:01"},
		{"09:00-17:00", text, "09:00-17:00"},
		{"2026-02-30", text, "2026-02-30"},
		{"1899-12-31", text, "1899-12-31"},
		{"2026-03-01 launch", text, "2026-03-01 launch"},
		{strings.Repeat("😀", 20000), text, strings.Repeat("😀", 16383) + "…"},
	}
	var file bytes.Buffer
	w := must(New(t.Context(), &file, "xlsx", About{}))
	for _, c := range cases {
		if err := w.Row([]string{"=name"}, []any{c.value}); err != nil {
			t.Fatal(err)
		}
	}
	closed(t, w)
	book := must(excelize.OpenReader(&file))
	for i, c := range cases {
		at := fmt.Sprint("A", i+2)
		kind, shown := must(book.GetCellType("Result", at)), must(book.GetCellValue("Result", at))
		if kind != c.kind || shown != c.shown || must(book.GetCellFormula("Result", at)) != "" {
			t.Errorf("%.40v is %.40q of type %d, want %.40q of type %d", c.value, shown, kind, c.shown, c.kind)
		}
	}
	if c := cellOf("00:00:01.25"); c.value != 1.25/86400 || c.format != "hh:mm:ss.000" { // excelize reads whole seconds
		t.Errorf("a fraction of a second became %+v", c)
	}
	for _, want := range []string{"1 number has more decimals", "3 numbers are too long", "1 text is cut", "1 text has control"} {
		if !strings.Contains(fmt.Sprint(w.Changes()), want) || !strings.Contains(fmt.Sprint(must(book.GetRows("About"))), want) {
			t.Errorf("changes = %q, want %q in them and on the second sheet", w.Changes(), want)
		}
	}
}

func TestAWorkbookWithoutRowsStillSaysWhatWasAsked(t *testing.T) {
	var file bytes.Buffer
	sql := "SELECT " + strings.Repeat("1, ", 12000) + "1"
	w := must(New(notice.WithLanguage(t.Context(), language.Korean), &file, "xlsx",
		About{Question: "=매출?", Database: "shop", SQL: sql, Time: time.Date(2026, 3, 1, 9, 0, 0, 0, time.FixedZone("", 9*3600))}))
	if err := w.Header([]string{"id", "아주 긴 한국어 열 이름"}); err != nil {
		t.Fatal(err)
	}
	w.Note("mine")
	closed(t, w)
	book := must(excelize.OpenReader(&file))
	want := [][]string{{"질문", "=매출?"}, {"데이터베이스", "shop"}, {"SQL", sql[:32767]}, {"SQL", sql[32767:]},
		{"시각", "2026-03-01 09:00:00 +09:00"}, {"행 수", "0"}, {"참고", "mine"}}
	if got := must(book.GetRows("정보")); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("second sheet = %.30q, want %.30q", got, want)
	}
	panes, style := must(book.GetPanes("결과")), must(book.GetStyle(must(book.GetCellStyle("결과", "B1"))))
	if width := must(book.GetColWidth("결과", "B")); !panes.Freeze || panes.YSplit != 1 || !style.Font.Bold || width < 22 {
		t.Errorf("header: panes %+v, font %+v, width %v; want it frozen, bold and wide enough", panes, style.Font, width)
	}
}

func TestCSV(t *testing.T) {
	var file bytes.Buffer
	w := must(New(t.Context(), &file, "csv", About{}))
	for _, value := range []any{"서울, \"강남\"", nil, "\t=1+1", "＠a", json.Number("-5"), "-5", true} {
		if err := w.Row([]string{"+x"}, []any{value}); err != nil {
			t.Fatal(err)
		}
	}
	closed(t, w)
	if want := "\uFEFF'+x\n\"서울, \"\"강남\"\"\"\n\"\"\n'\t=1+1\n'＠a\n-5\n'-5\ntrue\n"; file.String() != want {
		t.Errorf("file = %q, want %q", file.String(), want)
	}
}

var orderColumns = []string{"id", "placed", "customer", "city", "total", "paid"}

func order(random *rand.Rand, i int) []any {
	return []any{json.Number(fmt.Sprint(i)), time.Unix(1.7e9+int64(i)*37, 0).UTC().Format(time.DateTime),
		fmt.Sprintf("user%d@example.com", random.IntN(1e5)), []any{"서울", " Lyon", "a\nb", nil}[random.IntN(4)],
		json.Number(fmt.Sprintf("%.2f", random.Float64()*500)), random.IntN(2) == 0}
}

func TestAFileStopsJustUnderItsLimit(t *testing.T) {
	noise := func(random *rand.Rand, _ int) []any {
		text := make([]rune, random.IntN(500))
		for i := range text {
			text[i] = '가' + random.Int32N(11000)
		}
		return []any{string(text), nil, nil, nil, nil, nil}
	}
	same := func(*rand.Rand, int) []any { return []any{"a", "b", "c", true, json.Number("1"), "2026-01-01"} }
	for _, format := range []string{"csv", "xlsx"} {
		for name, row := range map[string]func(*rand.Rand, int) []any{"orders": order, "noise": noise, "same": same} {
			var file bytes.Buffer
			random := rand.New(rand.NewPCG(1, 2))
			w := must(New(t.Context(), &file, format, About{SQL: fmt.Sprint(random.Perm(5000))}))
			w.Limit = 150_000
			var err error
			for err == nil {
				err = w.Row(orderColumns, row(random, w.Rows()))
			}
			closed(t, w)
			if size := int64(file.Len()); !errors.Is(err, ErrFull) || size > w.Limit || size < w.Limit*85/100 {
				t.Errorf("%s of %s: %d bytes after %v, want just under %d", format, name, size, err, w.Limit)
			}
			var rows [][]string
			if format == "csv" {
				rows = must(csv.NewReader(&file).ReadAll())
			} else {
				book := must(excelize.OpenReader(&file))
				rows = must(book.GetRows("Result"))
				if !strings.Contains(fmt.Sprint(must(book.GetRows("About"))), "only the start") {
					t.Errorf("%s: the workbook does not say that it is partial", name)
				}
			}
			if len(rows) != w.Rows()+1 {
				t.Errorf("%s of %s has %d lines, want a header and %d", format, name, len(rows), w.Rows())
			}
		}
	}
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	if _, err := New(t.Context(), io.Discard, "pdf", About{}); err == nil {
		t.Error("pdf was taken for a format")
	}
	for name, c := range map[string]struct {
		format         string
		limit          int64
		columns, cells int
	}{"tiny csv": {"csv", 2, 1, 1}, "tiny xlsx": {"xlsx", 999, 1, 1}, "wide": {"xlsx", 0, 16385, 16385}, "ragged": {"csv", 0, 2, 1}} {
		w := must(New(t.Context(), io.Discard, c.format, About{}))
		w.Limit = c.limit
		if err := w.Row(make([]string, c.columns), make([]any, c.cells)); err == nil || errors.Is(err, ErrFull) || w.Close() == nil {
			t.Errorf("%s: Row = %v, want it and Close to fail", name, err)
		}
	}
}

func TestASheetEndsAtExcelsLastRow(t *testing.T) {
	w := must(New(t.Context(), io.Discard, "xlsx", About{}))
	defer w.Discard()
	_ = w.Header([]string{"n"})
	w.file.(*workbook).taken = excelize.TotalRows - 1
	first, second := w.Row(nil, []any{true}), w.Row(nil, []any{true})
	if first != nil || !errors.Is(second, ErrFull) || !strings.Contains(fmt.Sprint(w.Changes()), "1,048,575") {
		t.Errorf("the last row and the next: %v, %v, %q", first, second, w.Changes())
	}
}

func TestNoRowsAreLeftOnTheDisk(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	w := must(New(t.Context(), io.Discard, "xlsx", About{}))
	for range 2 * excelize.StreamChunkSize / 150_000 {
		if err := w.Row([]string{"text"}, []any{strings.Repeat("&", 30000)}); err != nil {
			t.Fatal(err)
		}
	}
	if left := must(os.ReadDir(w.file.(*workbook).spool.folder)); len(left) > 0 {
		t.Errorf("a kill would leave %v", left)
	}
	closed(t, w)
	if left := must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("closing left %v", left)
	}
}

func FuzzCell(f *testing.F) {
	for _, seed := range []string{"2026-03-01 08:30:05.1+09:00", "12:00:00", "-0.1e5", "2026-03-01T"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range []cell{cellOf(text), cellOf(json.Number(text))} {
			if got, ok := c.value.(string); ok && got != text && c.change != shortened {
				t.Errorf("%q became %q unannounced", text, got)
			}
		}
	})
}

// Run one of these alone under /usr/bin/time -v for the peak memory.
func BenchmarkMillionRows(b *testing.B) {
	for _, format := range []string{"csv", "xlsx"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				random, out := rand.New(rand.NewPCG(1, 2)), &counter{to: io.Discard}
				w := must(New(b.Context(), out, format, About{}))
				w.Limit = 1 << 30
				for i := range 1_000_000 {
					if err := w.Row(orderColumns, order(random, i)); err != nil {
						b.Fatal(err)
					}
				}
				closed(b, w)
				b.ReportMetric(float64(out.size)/1e6, "MB/file")
			}
		})
	}
}
