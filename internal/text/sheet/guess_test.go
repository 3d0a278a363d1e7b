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

	"github.com/xuri/excelize/v2"

	"github.com/switchboard/switchboard/internal/text/sheet"
)

func TestRowsThatAreKept(t *testing.T) {
	orders := "order,amount,refund\n"
	for i := 1; i <= 100; i++ {
		orders += fmt.Sprintf("#%d,10,%s\n", 1000+i, map[int]string{40: "5"}[i])
	}
	const tickets = "title,owner,state,age\nLogin fails,Ann,open,3\nCrash on save,Bob,done,5\n"
	const pay = "name,team,pay\nAnn,red,1\nBob,blue,2\n"
	for name, c := range map[string]struct {
		file string
		rows int
	}{
		"keys with a hash":         {orders, 100},
		"titles with a colon":      {tickets + "Bug: export is empty,,,\nRe: invoice,,open,\n", 4},
		"a title like a note":      {tickets + "Note: call back,,,\n", 3},
		"a starred title":          {tickets + "* urgent,,,\n", 3},
		"a long title":             {tickets + "The export of invoices is empty whenever a filter on dates is set,,,\n", 3},
		"a name after a blank":     {pay + "\nCy,,\n", 3},
		"a word among numbers":     {pay + ",,pending\n", 3},
		"years after a blank":      {pay + ",,\nCy,red,2019\nDi,red,7\n", 4},
		"capitals in a first row":  {"code,n\nABC,TBD\nDEF,1\n", 2},
		"dashes in a first row":    {"a,n\n-,-\nx,1\n", 2},
		"a remark in a first row":  {"a,n\n,(pending)\nx,1\n", 2},
		"a currency and no amount": {"currency,n\nUSD,-\nEUR,1\n", 2},
		"words under equal names":  {"name,try,try\nAnn,absent,absent\nBob,1,2\n", 2},
		"words by an index":        {",size,n\nx,big,tbd\ny,small,2\n", 2},
		"numbers as names":         {"who,1,2,3\nAnn,yes,no,yes\nBob,no,no,no\n", 2},
		"a firm whose sum fits":    {"firm,n\nx,5\ny,6\nTotal Wine,11\n", 3},
		"a total with a city":      {"firm,city,n\nx,Oslo,5\ny,Rome,6\nTotal,Paris,11\n", 3},
		"one sum of three":         {"firm,a,b,c\nx,1,5,7\ny,1,6,8\nTotal,2,3,4\n", 3},
		"separators in one column": {"tags\nred;big\nblue\ngreen;small\n", 3},
	} {
		b := read(t, "f.csv", []byte(c.file), sheet.Options{})
		if got := b.Tables[0]; len(got.Rows) != c.rows || got.HeaderRow != 1 {
			t.Errorf("%s: %d rows under line %d, want %d under line 1; report %q", name, len(got.Rows), got.HeaderRow, c.rows, b.Report)
		}
	}
}

func TestWhatIsDroppedIsWarnedOf(t *testing.T) {
	const table = "id,name,n\n1,x,5\n2,y,6\n"
	for file, want := range map[string]string{
		table + "Source: the shop,,\n":                  "Source: the shop",
		table + "\nEnd of report\n":                     "End of report",
		table + "Total,,11\n* rounded\n":                "Total",
		table + "Thanks,,\n,for,\n,,reading\n":          "Thanks",
		"Sales in thousands\n" + table:                  "Sales in thousands",
		"id,name,n\n,,kg\n1,x,5\n2,y,6\n":               "kg",
		"id,name,n\n---,---,---\n1,x,5\n2,y,6\n":        "---",
		"id,name,n\n1,x,5\nid,name,n\n2,y,6\n":          "id",
		"a,b,c\nx,1,2\ny,3,4\n\nMade by the old till\n": "Made by the old till",
	} {
		b := read(t, "f.csv", []byte(file), sheet.Options{})
		if warnings := b.Report.Only(sheet.Warning).String(); len(b.Tables[0].Rows) != 2 || !strings.Contains(warnings, strconv.Quote(want)) {
			t.Errorf("%q: read %s, with %q", file, show(b.Tables[0]), warnings)
		}
	}
}

func TestValuesAreNotGuessed(t *testing.T) {
	for _, c := range []struct{ file, want, report string }{
		{"id,picks,kg\n1,\"1,2\",1.250\n2,3,12.125\n", "id:I picks:T kg:R | 1 '1,2' 1.25 | 2 '3' 12.125", "make a list"},
		{"a,kg\n\"0,5\",1.250\n", "a:R kg:R | 0.5 1.25", "another column may have decimal commas"},
		{"a,kg\n\"1.234,5\",1.250\n", "a:R kg:I | 1234.5 1250", "taken from the other columns"},
		{"picks;kg\n1,2;1.250\n", "picks:R kg:T | 1.2 '1.250'", "decimals or thousands"},
		{"a,b\nx,\"12,50\"\ny,\"3,99\"\n", "a:T b:R | 'x' 12.5 | 'y' 3.99", "decimal commas"},
		{"a,v\nx,1.1\ny,1.10\n", "a:T v:T | 'x' '1.1' | 'y' '1.10'", "as in a version"},
		{"v\n1.9\n1.10\n1.11\n", "v:T | '1.9' | '1.10' | '1.11'", "as in a version"},
		{"v\n3.2\n3.20\n", "v:T | '3.2' | '3.20'", "as in a version"},
		{"App version\n2.0\n2.1\n", "App version:T | '2.0' | '2.1'", "labels"},
		{"price\n1.10\n2.50\n3\n", "price:R | 1.1 | 2.5 | 3", ""},
		{"price\n1.10\n2.5\n3.05\n", "price:R | 1.1 | 2.5 | 3.05", ""},
		{"m\n2005.1\n2005.10\n", "m:T | '2005.1' | '2005.10'", "year.month"},
		{"host,kg\n192.168.100.200,1.250\n", "host:T kg:R | '192.168.100.200' 1.25", "labels"},
		{"a;picks\nx;1,2,10\ny;3,4,12\n", "a:T picks:T | 'x' '1,2,10' | 'y' '3,4,12'", ""},
		{"a;picks\nx;1,2\ny;3\nz;1,2,3\n", "a:T picks:T | 'x' '1,2' | 'y' '3' | 'z' '1,2,3'", ""},
		{"item\n(1)\n(2)\n", "item:T | '(1)' | '(2)'", "labels"},
		{"phone,n\n555 123 456,1e5\n", "phone:T n:T | '555 123 456' '1e5'", "labels"},
	} {
		b := read(t, "f.csv", []byte(c.file), sheet.Options{})
		if got := show(b.Tables[0]); got != c.want || !strings.Contains(b.Report.String(), c.report) {
			t.Errorf("%q:\nread %s\nwant %s\nreport %q, want %q in it", c.file, got, c.want, b.Report, c.report)
		}
	}
}

// awkward are ordinary cells that look like notes, totals, units or markup.
var awkward = []string{
	"#1041", "# of items", "* urgent", "Bug: export is empty", "Re: invoice", "Note: call back", "Source: web", "1) first", "[2] draft",
	"Total", "Total Wine", "합계", "kg", "USD", "(none)", "ABC", "NA", "-", "a, b", "c;d", "x|y", `say "hi"`, `5" nail`, "two\nlines",
	"=SUM(A1)", "007", "서울", "Zoë", "© Acme", "The printer on the second floor is out of toner again",
}

// Each kind of column makes a cell as it is written, and the value that it stands for.
var kinds = []func(*rand.Rand) (string, any){
	func(rng *rand.Rand) (string, any) { s := awkward[rng.IntN(len(awkward))]; return s, s },
	func(rng *rand.Rand) (string, any) { s := fmt.Sprint("#", 1000+rng.IntN(999)); return s, s },
	func(rng *rand.Rand) (string, any) { s := fmt.Sprintf("%05d", rng.IntN(999)); return s, s },
	func(rng *rand.Rand) (string, any) { n := rng.Int64N(4000) - 1000; return fmt.Sprint(n), n },
	func(rng *rand.Rand) (string, any) { n := 1990 + rng.Int64N(40); return fmt.Sprint(n), n },
	func(rng *rand.Rand) (string, any) {
		f := float64(rng.IntN(1e5)) / 100
		return fmt.Sprintf("%.2f", f), f
	},
	func(rng *rand.Rand) (string, any) {
		f := float64(rng.IntN(999)) / 1000
		return fmt.Sprintf("%.3f", f), f
	},
	func(rng *rand.Rand) (string, any) {
		s := fmt.Sprintf("2024-%02d-%02d", 1+rng.IntN(12), 1+rng.IntN(28))
		return s, s
	},
	func(rng *rand.Rand) (string, any) {
		s := fmt.Sprintf("1.%d.%d", rng.IntN(12), rng.IntN(12))
		return s, s
	},
}

// plainTable has a header, and rows with any share of their cells empty, except all.
func plainTable(rng *rand.Rand) (records [][]string, want [][]any) {
	columns, header := make([]int, 2+rng.IntN(5)), []string{}
	for i := range columns {
		columns[i] = rng.IntN(len(kinds)+3) % len(kinds) * rng.IntN(2)
		header = append(header, fmt.Sprint([]string{"name", "Note", "Total", "# of polls", "Q1: why?", "금액"}[rng.IntN(6)], " ", string(rune('a'+i))))
	}
	records = append(records, header)
	empty := rng.Float64()
	for range 1 + rng.IntN(12) {
		record, values, kept := make([]string, len(columns)), make([]any, len(columns)), rng.IntN(len(columns))
		for i, kind := range columns {
			if i == kept || rng.Float64() > empty {
				record[i], values[i] = kinds[kind](rng)
			}
		}
		records, want = append(records, record), append(want, values)
	}
	return records, want
}

func TestPlainTablesComeBackWhole(t *testing.T) {
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 12))
		records, want := plainTable(rng)
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rune(",;\t"[rng.IntN(3)]), rng.IntN(2) == 0
		must(t, w.WriteAll(records))
		data := file.Bytes()
		if seed%10 == 0 {
			f := excelize.NewFile()
			for i, record := range records {
				must(t, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &record))
			}
			data = save(t, f)
		}
		b, err := tryRead(t, "f.csv", data, sheet.Options{Encoding: "utf-8"})
		if err != nil {
			t.Fatalf("seed %d: %v, from\n%s", seed, err, &file)
		}
		if got := b.Tables[0]; !reflect.DeepEqual(got.Rows, want) {
			t.Fatalf("seed %d: read %s\nwith %s\nfrom\n%s", seed, show(got), b.Report, &file)
		}
	}
}
