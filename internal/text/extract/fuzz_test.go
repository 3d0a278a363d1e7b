package extract_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/testserver/samples"
	"github.com/switchboard/switchboard/internal/text/extract"
)

// fuzz wraps each input in a sound container, so that the fuzzer gets past checksums to the reader.
func fuzz(f *testing.F, name string, wrap func(string) string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		folder := ""
		if strings.HasSuffix(name, ".csv") || strings.HasSuffix(name, ".xlsx") {
			folder = t.TempDir()
		}
		doc, err := extract.Parse(name, folder, []byte(wrap(input)))
		if all := doc.Text(); err == nil && (!utf8.ValidString(all) || strings.ContainsAny(all, "\r\x00\x1b")) {
			t.Fatalf("got %q", all)
		}
	})
}

func asItIs(input string) string { return input }

func FuzzMarkdown(f *testing.F) { fuzz(f, "a.md", asItIs, handbook, "#\t\n==\n+++\n") }

func FuzzText(f *testing.F) {
	fuzz(f, "a.json", asItIs, `{"a": "\uc11c\ud83d"}`, "\xff\xfea\x00", "\x1b[1mbold")
}

func FuzzHTML(f *testing.F) {
	seeds := []string{"<h1>a<table><tr><td colspan=3>b<pre>```\n# c", "<h1>#"}
	for markup := range htmlCases {
		seeds = append(seeds, markup)
	}
	fuzz(f, "a.html", asItIs, seeds...)
}

func FuzzCSV(f *testing.F) { fuzz(f, "a.csv", asItIs, "Title\n\na,b\n1,\"2\n3\"\n\nc;d\n") }

func FuzzXLSX(f *testing.F) {
	fuzz(f, "a.xlsx", func(part string) string {
		return samples.Zip(samples.Parts{
			"_rels/.rels":                samples.Relations("main officeDocument xl/workbook.xml"),
			"xl/workbook.xml":            samples.Root("workbook", `<sheets><sheet name="A" r:id="s"/></sheets>`),
			"xl/_rels/workbook.xml.rels": samples.Relations("s worksheet sheet.xml", "t styles sheet.xml"),
			"xl/sheet.xml":               samples.Root("worksheet", part),
		})
	}, `<numFmt numFmtId="164" formatCode="&quot;$&quot;0"/><font><strike/></font><cellXfs><xf numFmtId="164" fontId="1"/></cellXfs>`+
		`<row><c s="0"><v>1.5</v></c><c t="inlineStr"><is><t>a</t></is></c></row><mergeCell ref="A1:A2"/>`)
}

func FuzzDOCX(f *testing.F) {
	var seeds []string
	for c := range maps.Values(wordCases) {
		seeds = append(seeds, c.body)
	}
	fuzz(f, "a.docx", func(body string) string { return samples.DOCX(body, wordParts) }, seeds...)
}

func FuzzPPTX(f *testing.F) {
	fuzz(f, "a.pptx", func(shapes string) string { return samples.PPTX(nil, shapes) }, slideTable, box(1, 1, "a")+box(2, 1, "b")+box(1, 2, "c"))
}

func FuzzHWP(f *testing.F) {
	fuzz(f, "a.hwp", func(records string) string { return samples.HWP(0, records, records) }, hwpLooks+hwpRules)
}

func FuzzHWPX(f *testing.F) {
	fuzz(f, "a.hwpx", func(part string) string { return samples.HWPX(part, part) }, hwpxLooks+hwpxRules)
}

func FuzzContainers(f *testing.F) {
	fuzz(f, "a.hwp", asItIs, samples.HWP(1, hwpLooks, hwpRules), samples.DOCX(samples.Paragraph("a"), nil))
}

func FuzzPDF(f *testing.F) {
	needPDFium(f)
	fuzz(f, "a.pdf", func(content string) string { return pdf(content) }, byColumns+rules(254, 310, 296, 282, 268, 254), samples.Scan)
}

// Whatever cells are blank, each format gives the same rows.
func TestATableIsTheSameInEveryFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		columns, markup := 2+random.IntN(4), "<table>"
		var rows, lines []string
		for y := range 2 + random.IntN(5) {
			cells := make([]string, columns)
			for x := range cells {
				if x == 0 || y == 0 || random.IntN(3) > 0 {
					cells[x] = fmt.Sprint(100*y + x)
				}
			}
			rows, markup = append(rows, strings.Join(cells, "|")), markup+"<tr><td>"+strings.Join(cells, "<td>")
			lines = append(lines, strings.ReplaceAll("| "+strings.Join(cells, " | ")+" |", "  ", " "))
		}
		want := lines[0] + "\n|" + strings.Repeat("---|", columns) + "\n" + strings.Join(lines[1:], "\n")
		wantText(t, "a.html", markup, want)
		wantText(t, "a.docx", samples.DOCX(samples.Table(rows...), nil), want)
		wantText(t, "a.hwp", samples.HWP(1, hwpLooks, samples.HWPTable(rows...)), want)
	}
}
