package extract_test

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"github.com/switchboard/switchboard/internal/text/extract"
)

func TestAnyPlainText(t *testing.T) {
	const line = "# 12:00 결제 서버가 응답하지 않아 주문을 다시 보냈습니다"
	for _, name := range []string{"app.log", "query.SQL", "main.go", "Makefile", "app.log.1", "notes"} {
		wantText(t, name, line+"\r\n", line)
		wantText(t, name, encode(t, korean.EUCKR, line), line)
		wantText(t, name, encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), line), line)
	}
	wantText(t, "a.json", `{"city": "\uc11c\uc6b8", "path": "c:\\u0041"}`, `{"city": "서울", "path": "c:\\u0041"}`)
}

func TestRotatedLogsAreKnownByName(t *testing.T) {
	for name, want := range map[string]bool{"app.log.1": true, "logs/App.LOG-2026-03-01": true, "app.log.2.gz": false, "id.key.1": false} {
		if extract.Supported(name) != want {
			t.Errorf("Supported(%q) = %v", name, !want)
		}
	}
}

var htmlCases = map[string]string{
	"<table><tr><th>Grade<th>Days<th>Perks<tr><td>Grade 1<td>20<td><ul><li>car<li>phone</ul><tr><td rowspan=2>Grade 2<td><td>a|b<tr><td>9<td></table>": "" +
		"| Grade | Days | Perks |\n|---|---|---|\n| Grade 1 | 20 | - car - phone |\n| Grade 2 | | a\\|b |\n| Grade 2 | 9 | |",
	`10<sup>6</sup> by <a href="https://example.com/f">this form</a>`:                           "10^6 by [this form](https://example.com/f)",
	`<del>14</del><s>15</s><span style="text-decoration: line-through">16</span><ins>30</ins>`:  "30",
	`<ol start=3><li><input type=checkbox checked>Sign<li><div class="checkbox-off"></div>File`: "3. [x] Sign\n4. [ ] File",
	`<span class="selected-value">Ops</span><span class="selected-value">Legal</span>`:          "Ops, Legal",
}

func TestHTMLKeepsItsMeaning(t *testing.T) {
	for markup, want := range htmlCases {
		wantText(t, "a.html", markup, want)
	}
}

func TestSpreadsheetsAsAPersonSeesThem(t *testing.T) {
	wantText(t, "a.csv", "Rates 2027;\r\n\r\nCity;Fee\r\nOslo;1.234,50\r\nRome;\r\nTotal;1.234,50\r\n",
		"Rates 2027\n\n| City | Fee |\n|---|---|\n| Oslo | 1.234,50 |\n| Rome | |\n| Total | 1.234,50 |")

	book := excelize.NewFile()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for cell, row := range map[string][]any{"A1": {"City", "Share", "Fee"}, "A2": {"Oslo", 0.125, 30}, "A3": {"Seoul", 0.5, 9000}} {
		must(book.SetSheetRow("Sheet1", cell, &row))
	}
	for cell, style := range map[string]*excelize.Style{"B2": {NumFmt: 10}, "B3": {Font: &excelize.Font{Strike: true}},
		"C2": {CustomNumFmt: new(`[$€-407]#,##0.00`)}, "C3": {CustomNumFmt: new(`#,##0"원"`)}} {
		id, err := book.NewStyle(style)
		must(err)
		must(book.SetCellStyle("Sheet1", cell, cell, id))
	}
	must(book.SetCellRichText("Sheet1", "A3", []excelize.RichTextRun{{Text: "Busan", Font: &excelize.Font{Strike: true}}, {Text: "Seoul"}}))
	var data strings.Builder
	must(book.Write(&data))
	wantText(t, "a.xlsx", data.String(), "# Sheet1\n\n| City | Share | Fee |\n|---|---|---|\n| Oslo | 12.5% | €30 |\n| Seoul | | 9000 원 |")
}

func TestALongHeaderOverSeveralColumnsIsKeptWhole(t *testing.T) {
	long := strings.Repeat("days of leave, ", 20) + "without holidays"
	table := "<table><tr><th rowspan=2>Grade<th colspan=2>" + long + "<tr><th>Paid<th>Unpaid<tr><td>1<td>20<td>5</table>"
	if got := read(t, "a.html", table).Text(); !strings.Contains(got, "| "+long+": Paid |") || !strings.Contains(got, "…: Unpaid |") {
		t.Errorf("got %s", got)
	}
}
