package documents_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/documents"
)

func TestLink(t *testing.T) {
	one := filepath.Join(write(t, t.TempDir(), map[string]string{"a.pdf": ""}), "a.pdf")
	for _, c := range []struct{ url, path, file, heading, want string }{
		{"", "", "a.md", "", ""},
		{"https://w.example/d", "", "hr/pay & (b)#1.docx", "Pay", "https://w.example/d/hr/pay%20%26%20%28b%29%231.docx"},
		{"https://w.example/d/?ref=main", "", "a.md", "Leave › Sick days, 2026", "https://w.example/d/a.md?ref=main#sick-days-2026"},
		{"https://w.example/{stem}/", "", "hr/a.md", "", "https://w.example/hr/a/"},
		{"https://w.example/open?f={path}", "", "a.pdf", "page 3 › Fees", "https://w.example/open?f=a.pdf#page=3"},
		{"https://w.example/", "", "\u1100\u1161.txt", "", "https://w.example/%EA%B0%80.txt"},
		{"https://w.example/file/7", one, "a.pdf", "page 2", "https://w.example/file/7#page=2"},
	} {
		if got := (documents.Set{URL: c.url, Path: c.path}).Link(documents.Passage{File: c.file, Heading: c.heading}); got != c.want {
			t.Errorf("link = %q, want %q", got, c.want)
		}
	}
}

const rules = `Leave is agreed with a manager. New staff get **15 days** of [leave](https://w.example/a) a year.

| Grade | Days | Note |
|---|---|---|
| Junior | 20 | |
| Senior | 28 | a \| b |

- 연차는 입사일에 부여한다.`

func TestQuote(t *testing.T) {
	for claim, want := range map[string]string{
		"New staff have 15 days.":    "New staff get 15 days of leave a year.",
		"A senior gets 28 days.":     "Grade: Senior; Days: 28; Note: a | b",
		"주니어는 20일입니다.":               "Grade: Junior; Days: 20",
		"연차는 입사일에 생깁니다.":             "연차는 입사일에 부여한다.",
		"Dogs may visit on any day.": "",
	} {
		if got := documents.Quote(claim, rules); got != want {
			t.Errorf("quote for %q = %q, want %q", claim, got, want)
		}
	}
}

func FuzzQuote(f *testing.F) {
	f.Add("senior 28", rules)
	f.Add("a", "|\n|-|\n|-|\n|a")
	f.Fuzz(func(t *testing.T, claim, text string) {
		if quote := documents.Quote(claim, text); strings.Contains(quote, "\n") {
			t.Errorf("quote = %q", quote)
		}
	})
}

func TestJoinGivesBackTheSection(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		for block := range 1 + random.IntN(6) {
			table := random.IntN(2) == 0
			if table {
				fmt.Fprintf(&text, "| Name%d | Value |\n|---|---|\n", block)
			}
			for i := range 1 + random.IntN(90) {
				if words := strings.Repeat("word ", 1+random.IntN(12)); table {
					fmt.Fprintf(&text, "| %s| r%d-%d |\n", words, block, i)
				} else {
					fmt.Fprintf(&text, "The %ss%d-%d. ", words, block, i)
				}
			}
			text.WriteString("\n\n")
		}
		got := documents.Join(split(text.String()))
		if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(text.String()), " ") {
			t.Fatalf("seed %d: joined\n%s\nwant\n%s", seed, got, &text)
		}
	}
}
