package sheet_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"github.com/switchboard/switchboard/internal/text/sandbox"
	"github.com/switchboard/switchboard/internal/text/sheet"
)

func read(t *testing.T, name string, data []byte, opts sheet.Options) book {
	t.Helper()
	b, err := tryRead(t, name, data, opts)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// show writes a table on one line, with text in quotes.
func show(table table) string {
	var b strings.Builder
	for _, c := range table.Columns {
		fmt.Fprintf(&b, "%s:%c ", c.Name, c.Type[0])
	}
	for _, row := range table.Rows {
		b.WriteString("|")
		for _, v := range row {
			if s, ok := v.(string); ok {
				v = "'" + s + "'"
			}
			fmt.Fprint(&b, " ", v)
		}
		b.WriteString(" ")
	}
	return strings.TrimSpace(b.String())
}

var textCases = []struct{ name, file, want, report string }{
	{"plain", "a,b\nx,1\ny,2.5\n", "a:T b:R | 'x' 1 | 'y' 2.5", "2 rows, 2 columns."},
	{"decimal commas", "a;b\r\nx;1.234,5\r\ny;2\r\n", "a:T b:R | 'x' 1234.5 | 'y' 2", "decimal commas"},
	{"old Mac lines", "a\tb\rx\t1\r", "a:T b:I | 'x' 1", "1 row"},
	{"separator hint", "sep=|\na|b\nx,y|1\n", "a:T b:I | 'x,y' 1", ""},
	{"one column", "price\n1,5\n2,25\n", "price:R | 1.5 | 2.25", "decimal commas"},
	{"loose quotes", "a,b\n5\" nail,1\n\"x\" ,2\n", `a:T b:I | '5" nail' 1 | 'x' 2`, ""},
	{"titles and notes", "Sales,,\n\na,b,c\nx,1,2\ny,3,4\n,,\nSource: us,,\n", "a:T b:I c:I | 'x' 1 2 | 'y' 3 4", `1 footnote row ("Source: us" on line 7)`},
	{"scattered title", "some,,words\na,b,c\nx,1,2\ny,3,4\n", "a:T b:I c:I | 'x' 1 2 | 'y' 3 4", "1 title row"},
	{"margins", ",By,us,,\n,a,b,c,\n,x,1,2,\n,y,3,4,\n", "a:T b:I c:I | 'x' 1 2 | 'y' 3 4", "1 title row"},
	{"sparse last record", "a,b,c\nx,1,2\nBob,,\n", "a:T b:I c:I | 'x' 1 2 | 'Bob' <nil> <nil>", ""},
	{"unnamed index", ",a\n0,x\n1,y\n", "column_1:I a:T | 0 'x' | 1 'y'", ""},
	{"two-row header", "City,Sales,\n,Q1,Q2\nx,5,7\ny,6,8\n", "City:T Sales Q1:I Sales Q2:I | 'x' 5 7 | 'y' 6 8", "two rows"},
	{"no header", "x,5\ny,6\n", "column_1:T column_2:I | 'x' 5 | 'y' 6", "line 1 looks like data"},
	{"years as names", "City,2023,2024\nx,5,6\n", "City:T 2023:I 2024:I | 'x' 5 6", ""},
	{"repeated names", "a,A,a_2\n1,2,3\n", "a:I A_2:I a_2_2:I | 1 2 3", ""},
	{"repeated header", "a,b\nx,1\na,b\ny,2\n", "a:T b:I | 'x' 1 | 'y' 2", "repeated header"},
	{"units", "a,b,c\n,(kg),(m)\nx,1,2\ny,3,4\n", "a:T b:I c:I | 'x' 1 2 | 'y' 3 4", `units ("(kg)" on line 2, "(m)"`},
	{"total", "id,n\n1,5\n2,6\nTotal,11\n", "id:I n:I | 1 5 | 2 6", `above ("Total" on line 4)`},
	{"subtotal", "a,n\nx,5\n소계,5\ny,6\n", "a:T n:I | 'x' 5 | '소계' 5 | 'y' 6", `"소계" on line 3`},
	{"a firm called Total", "a,n\nx,5\ny,6\nTotal,9\n", "a:T n:I | 'x' 5 | 'y' 6 | 'Total' 9", "totals seem"},
	{"codes", "zip,tel,sku\n01234,+821012345678,12E3\n10115,+821012345679,13E4\n", "zip:T tel:T sku:T | '01234' '+821012345678' '12E3' | '10115' '+821012345679' '13E4'", ""},
	{"long numbers", "a,b\n12345678901234567890,0.12345678901234567891\n", "a:T b:T | '12345678901234567890' '0.12345678901234567891'", "too many digits"},
	{"large integer among decimals", "a\n9007199254740993\n0.5\n", "a:T | '9007199254740993' | '0.5'", "too many digits"},
	{"months", "m,n\n2005.09,1\n2005.1,2\n", "m:T n:I | '2005.09' 1 | '2005.10' 2", "year.month"},
	{"money", "a,b\n\"$1,200.50\",5%\n($3.00),１２%\n", "a:R b:I | 1200.5 5 | -3 12", "amounts in $"},
	{"mixed money", "a\n$1\n€2\n", "a:T | '$1' | '€2'", "units are mixed"},
	{"missing", "a,b\nNA,n/a\nDE,2\n", "a:T b:I | 'NA' <nil> | 'DE' 2", `read as empty ("b": "n/a" on line 2)`},
	{"stray word", "a,b\nx,1\ny,about 2\n", "a:T b:T | 'x' '1' | 'y' 'about 2'", `"about 2" on line 3`},
	{"ambiguous number", "a;b\nx;1.234\n", "a:T b:T | 'x' '1.234'", `"1.234" on line 2`},
	{"number settled by a neighbour", "a;b\n0,5;1.234\n", "a:R b:I | 0.5 1234", ""},
	{"ambiguous date", "a,b\nx,01/02/2024\n", "a:T b:T | 'x' '01/02/2024'", `"01/02/2024" on line 2`},
	{"date settled by its column", "d\n01/02/2024\n13/02/2024\n", "d:T | '2024-02-01' | '2024-02-13'", "day/month/year"},
	{"dates of both orders", "d\n13/02/2024\n02/13/2024\n", "d:T | '13/02/2024' | '02/13/2024'", "not every value is a date"},
	{"date spellings", "a;b;c\n2024년 3월 5일;March 5th, 2024;5-Mar-24 1:30 PM\n", "a:T b:T c:T | '2024-03-05' '2024-03-05' '2024-03-05 13:30:00'", "two-digit"},
	{"year first under a Korean header", "날짜,n\n24.01.15,1\n24.02.16,2\n", "날짜:T n:I | '2024-01-15' 1 | '2024-02-16' 2", "year/month/day"},
	{"year first by its values", "d\n98/01/15\n24/02/16\n", "d:T | '1998-01-15' | '2024-02-16'", "year/month/day"},
	{"year first by its sign", "d\n24년 1월 15일\n", "d:T | '2024-01-15'", "year/month/day"},
	{"year last by its values", "날짜\n15.01.98\n16.02.24\n", "날짜:T | '1998-01-15' | '2024-02-16'", "day/month/year"},
	{"year at either end", "d\n24.01.15\n24.02.16\n", "d:T | '2015-01-24' | '2016-02-24'", `Warning: f: read with the year last, though it could be first ("d")`},
	{"thousands among words", "a,b\nx,\"6,718\"\ny,\"1,200\"\nz,about 5\n", "a:T b:T | 'x' '6718' | 'y' '1200' | 'z' 'about 5'", `"about 5" on line 4`},
	{"decimal commas among words", "a;b\nx;1.234,5\ny;2.000\nz;ca. 5\n", "a:T b:T | 'x' '1234.5' | 'y' '2000' | 'z' 'ca. 5'", `"ca. 5" on line 4`},
	{"ambiguous number among words", "a;b\nx;1,234\nz;ca. 5\n", "a:T b:T | 'x' '1,234' | 'z' 'ca. 5'", `"ca. 5" on line 3`},
	{"section numbers", "a,b\nx,1.10\ny,1.2\nz,1.2a\n", "a:T b:T | 'x' '1.10' | 'y' '1.2' | 'z' '1.2a'", `"1.2a" on line 4`},
	{"percentages and fractions", "a\n40%\n0.5\n30%\n", "a:T | '40%' | '0.5' | '30%'", "only some values have a percent sign"},
	{"percentages and zero", "a\n40%\n0\n", "a:I | 40 | 0", "5% is stored as 5"},
	{"blank line among records", "a,b\nx,1\n\ny,2\nz,3\n\na,b\nw,4\n", "a:T b:I | 'x' 1 | 'y' 2 | 'z' 3 | 'w' 4", "4 rows"},
	{"serial dates", "date\n45300\n", "date:I | 45300", "may be dates"},
}

func TestText(t *testing.T) {
	for _, c := range textCases {
		t.Run(c.name, func(t *testing.T) {
			book := read(t, "f.csv", []byte(c.file), sheet.Options{})
			if got := show(book.Tables[0]); got != c.want {
				t.Errorf("table = %s\nwant    %s", got, c.want)
			}
			if got := book.Report.String(); !strings.Contains(got, c.report) {
				t.Errorf("report = %q, want it to contain %q", got, c.report)
			}
		})
	}
}

func TestOptionsSettleAmbiguity(t *testing.T) {
	book := read(t, "f.csv", []byte("n;d;s\n1.234;01/02/2024;\xb0\xa1\n"), sheet.Options{Decimal: ",", DateOrder: "mdy", Encoding: "cp949"})
	if got, want := show(book.Tables[0]), "n:I d:T s:T | 1234 '2024-01-02' '가'"; got != want {
		t.Errorf("table = %s, want %s", got, want)
	}
}

func TestYearFirstOption(t *testing.T) {
	book := read(t, "f.csv", []byte("a,b\n24.01.15,01/02/2024\n"), sheet.Options{DateOrder: "ymd"})
	if got, want := show(book.Tables[0]), "a:T b:T | '2024-01-15' '01/02/2024'"; got != want {
		t.Errorf("table = %s, want %s", got, want)
	}
}

func TestStackedTables(t *testing.T) {
	const first = "city,sales\nx,5\ny,6\n\n"
	for second, want := range map[string]string{
		"item,stock\npen,7\n":               "item:T stock:I | 'pen' 7",
		"Stock\n\nitem,n,kg,m\npen,7,8,9\n": "item:T n:I kg:I m:I | 'pen' 7 8 9",
		"Last year\ncity,sales\nx,4\n":      "city:T sales:I | 'x' 4",
		"name,team\nAda,red\n":              "name:T team:T | 'Ada' 'red'",
	} {
		book := read(t, "f.csv", []byte(first+second), sheet.Options{})
		if len(book.Tables) != 2 || show(book.Tables[0]) != "city:T sales:I | 'x' 5 | 'y' 6" || show(book.Tables[1]) != want ||
			book.Tables[1].Name != "f_2" || !strings.Contains(book.Report.String(), "header of another table") {
			t.Errorf("%q: read %+v", second, book.Tables)
		}
	}
}

func TestShortLatinFile(t *testing.T) {
	book := read(t, "f.csv", []byte("Stadt;Zahl\nM\xfcnchen;1\nK\xf6ln;2\n"), sheet.Options{})
	if got, want := show(book.Tables[0]), "Stadt:T Zahl:I | 'München' 1 | 'Köln' 2"; got != want || !strings.Contains(book.Report.String(), "encoding is a guess") {
		t.Errorf("table = %s, want %s; report %q", got, want, book.Report.String())
	}
}

func TestEncodings(t *testing.T) {
	for text, enc := range map[string]encoding.Encoding{
		"서울에서 가장 많이 팔린 상품입니다":              korean.EUCKR,
		"Die Größe der Fläche für München": charmap.Windows1252,
		"서울 Zürich":                        unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"Zoë":                              unicode.UTF8BOM,
	} {
		data, err := enc.NewEncoder().String("a,b\n" + strings.Repeat(text+",1\n", 10))
		if err != nil {
			t.Fatal(err)
		}
		if got := read(t, "f.csv", []byte(data), sheet.Options{}).Tables[0]; got.Rows[0][0] != text || got.Columns[0].Name != "a" {
			t.Errorf("%v: read %s", enc, show(got))
		}
	}
}

func TestTableNames(t *testing.T) {
	for file, want := range map[string]string{"Sales (Q1).CSV": "sales_q1", "2024.tsv": "t_2024", "order.csv": "t_order", "매출.csv": "매출", "!.csv": "data"} {
		if got := read(t, file, []byte("a\n1\n"), sheet.Options{}).Tables[0].Name; got != want || !sheet.Supported(file) {
			t.Errorf("%s: table %q, supported %t; want %q, true", file, got, sheet.Supported(file), want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, file, want string }{
		{"f.csv", " \n", "no data"},
		{"f.csv", "a,b\n\"x,1\ny,2\n", "line 2 has a quotation mark"},
		{"f.csv", "a,b\nx,1\nx,2\nx,3\nx,4\nSmith, J,2\n", "line 6 has 3 values"},
		{"f.csv", "a\n\"" + strings.Repeat("b\n", 1<<20+5000), "line 2 starts a row of more than 2 MB"},
		{"f.csv", strings.Repeat("Title\na,b\nx,1\n\n", 51), "more than 50 tables"},
		{"f.csv", "a\x00b", "not plain text"},
		{"f.csv", strings.Repeat("a,", 2001), "2000 columns"},
		{"f.csv", strings.Repeat("a", sheet.MaxBytes+1), "larger than 50 MB"},
		{"f.xlsx", "a,b\n", "not an Excel workbook"},
		{"f.xlsx", "PK\x03\x04", "damaged"},
		{"f.xlsx", "\xd0\xcf\x11\xe0", "password"},
	} {
		if _, err := sheet.Load(t.Context(), c.name, sandbox.Bytes([]byte(c.file)), sheet.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Read(%.30q) = %v, want an error with %q", c.file, err, c.want)
		}
	}
}

func TestWrittenTablesReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	words := []string{"a, b", "c;d", `say "hi"`, "two\nlines", "서울", "x|y", "plain"}
	for range 100 {
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma = rune(",;\t|"[rng.IntN(4)])
		mark := string(".,"[rng.IntN(2)])
		records, want := [][]string{{"name", "count", "price"}}, [][]any{}
		for range 1 + rng.IntN(20) {
			word, n, price := words[rng.IntN(len(words))], rng.Int64()-1<<62, float64(rng.IntN(1e5)-5e4)/100
			records = append(records, []string{word, strconv.FormatInt(n, 10), strings.Replace(fmt.Sprintf("%.2f", price), ".", mark, 1)})
			want = append(want, []any{word, n, price})
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		if got := read(t, "f.csv", file.Bytes(), sheet.Options{}).Tables[0]; !reflect.DeepEqual(got.Rows, want) {
			t.Fatalf("read %s from\n%s", show(got), &file)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range textCases {
		f.Add([]byte(c.file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		book, err := tryRead(t, "f.csv", data, sheet.Options{})
		if err != nil {
			return
		}
		goTypes := map[string]string{sheet.Integer: "int64", sheet.Real: "float64", sheet.Text: "string"}
		table := book.Tables[0]
		for _, row := range table.Rows {
			for i, c := range table.Columns {
				if v := row[i]; v != nil && fmt.Sprintf("%T", v) != goTypes[c.Type] {
					t.Fatalf("%s column %q holds %#v", c.Type, c.Name, v)
				}
			}
		}
	})
}
