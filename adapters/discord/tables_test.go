package discord

import (
	"encoding/csv"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func tablesIn(text string) (contents []string) {
	for _, f := range pastedTables("1", text) {
		contents = append(contents, f.Content)
	}
	return contents
}

func TestPastedTables(t *testing.T) {
	const sales = "region,total\nNorth,5\nSouth,7\n"
	for text, want := range map[string][]string{
		"sum this\nregion    total\nNorth    5\nSouth    7\nplease":              {sales},
		"what is the sum? region\ttotal\nNorth\t5\nSouth\t7":                     {sales},
		"see ```region    total\nNorth    5\nSouth    7``` thanks":               {sales},
		"| region | total |\n|:--|--:|\n| North | 5 |\n| South | 7 |\nand this?": {sales},
		"a|b\n-|-\nx\\|y|1\n|| 2 |\n\nc    d\n1    2\n3    4":                    {"a,b\nx|y,1\n,2\n", "c,d\n1,2\n3,4\n"},
		"Q1    Q2\n서울        1,200\n부산    3":                                     {",Q1,Q2\n서울,,\"1,200\"\n부산,3,\n"},
		"id    note\n1    \"two\nlines\"\n2    5\" disk":                         {"id,note\n1,\"two\nlines\"\n2,\"5\"\" disk\"\n"},

		"def f():\n    x = 1\n    y = 2\n    return x":   nil,
		"name      size\nlonger    12\nab        3":      nil,
		"Error\n\tat a.b(C.java)\n\tat d\n\tat e":        nil,
		"one    gap\nand    another":                     nil,
		"a    b\n1    2\n1    2    3    4":               nil,
		"||spoiler||\ncat a | sort\ncat b | sort | uniq": nil,
	} {
		if got := tablesIn(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestPastedCellsKeepTheirPlaces(t *testing.T) {
	random, values := rand.New(rand.NewPCG(1, 2)), []string{"", "12", "1,5", "New York", "서울", "a-b"}
	for range 500 {
		var rows [][]string
		text, width := "add these up", 2+random.IntN(5)
		for range leastRows + random.IntN(9) {
			row := []string{"key", "7"}
			for len(row) < width {
				row = append(row, values[random.IntN(len(values))])
			}
			rows, text = append(rows, row), text+"\n"+strings.Join(row, tabAsSent)
		}
		got, err := csv.NewReader(strings.NewReader(strings.Join(tablesIn(strings.TrimSpace(text)), ""))).ReadAll()
		if err != nil || !reflect.DeepEqual(got, rows) {
			t.Fatalf("%q gave %q, %v", text, got, err)
		}
	}
}

func FuzzPastedTables(f *testing.F) {
	f.Add("a    b\n1    \"2\n3    4\n\n|a|b|\n|-|-|\n|1|2|\n|3|4|")
	f.Fuzz(func(t *testing.T, text string) {
		for _, content := range tablesIn(text) {
			if rows, err := csv.NewReader(strings.NewReader(content)).ReadAll(); err != nil || len(rows) < leastRows {
				t.Errorf("%q gave %q: %v", text, content, err)
			}
		}
	})
}
