package documents_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/text/extract"
)

func split(text string) []documents.Passage {
	return documents.Split("a.md", extract.Document{Sections: []extract.Section{{Heading: "H", Text: text}}})
}

func TestLongTableRepeatsItsHeader(t *testing.T) {
	const header = "| City | Allowance |\n|---|---|\n"
	table := header
	for i := range 300 {
		table += fmt.Sprintf("| City%d | %d. Paid monthly |\n", i, i)
	}
	passages := split(table)
	for _, p := range passages {
		if !strings.HasPrefix(p.Text, header) || !strings.HasSuffix(p.Text, "monthly |") {
			t.Errorf("passage = %q", p.Text)
		}
	}
	if got := documents.Rank("allowance in City250", passages, 1); len(passages) < 4 || !strings.Contains(got[0].Text, "City250") {
		t.Errorf("%d passages, best %v", len(passages), got)
	}
}

func TestRankPrefersWordsTogether(t *testing.T) {
	passages := []documents.Passage{
		{Text: "Parking is free. Visitors need badges."}, {Text: "Badges are free. Visitors need parking."}, {Text: "Lunch."},
	}
	if got := documents.Rank("visitor parking", passages, 5); len(got) != 2 || got[0].Text != passages[1].Text {
		t.Errorf("got %v", got)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("One. Two words!\n\n```\ncode\n\nmore", uint8(90))
	f.Add("休暇は十日です。", uint8(200))
	f.Add("가", uint8(255))
	f.Add("| a |\n|-|\n- b.\n \n", uint8(150))
	f.Fuzz(func(t *testing.T, unit string, times uint8) {
		if !utf8.ValidString(unit) || len(unit) > 500 {
			t.Skip()
		}
		text := strings.Repeat(unit, 3*int(times))
		missing := []rune(strings.Join(strings.Fields(text), ""))
		for _, p := range split(text) {
			most := 1600
			if strings.Contains(p.Text, "|") {
				most = 10_000 // a header and a row are kept whole
			}
			if len(p.Text) > most || strings.TrimSpace(p.Text) == "" || !utf8.ValidString(p.Text) {
				t.Fatalf("passage of %d bytes: %q", len(p.Text), p.Text)
			}
			for _, r := range p.Text {
				if len(missing) > 0 && missing[0] == r {
					missing = missing[1:]
				}
			}
		}
		if len(missing) > 0 {
			t.Fatalf("lost %q", string(missing))
		}
	})
}
