package markdown_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/markdown"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		name, text string
		limit      int
		want       []string
	}{
		{"blank", " \n\n", 10, nil},
		{"counts runes", "가나다라마", 5, []string{"가나다라마"}},
		{"paragraph", "one two three\n\nfour\nfive six", 22, []string{"one two three", "four\nfive six"}},
		{"line", "one two three\nfour five", 20, []string{"one two three", "four five"}},
		{"word", "one two three four", 15, []string{"one two three", "four"}},
		{"grapheme", "ab👩‍💻cd", 4, []string{"ab", "👩‍💻c", "d"}},
		{"heading", "one two three four\n\n# Five\n\nsix seven", 30, []string{"one two three four", "# Five\n\nsix seven"}},
		{"only headings", "# one\n# two\n# three", 15, []string{"# one\n# two", "# three"}},
		{"open fence", "```go\nx := 1", 50, []string{"```go\nx := 1\n```"}},
		{"half a closing fence", "```go\nx\n``", 50, []string{"```go\nx\n```"}},
		{"fence", "```go\nfirst()\n  second()\n```\nend", 24, []string{"```go\nfirst()\n```", "```go\n  second()\n```\nend"}},
		{"fence in a fence", "````\n```\nfirst line\nsecond\n````", 26, []string{"````\n```\nfirst line\n````", "````\nsecond\n````"}},
		{"table", "|a|\n|-|\n|one|\n|two|\n|six|", 20, []string{"|a|\n|-|\n|one|\n|two|", "|a|\n|-|\n|six|"}},
		{"aligned table", "```\na\n---\nthe first row\nthe second\n```", 30, []string{"```\na\n---\nthe first row\n```", "```\na\n---\nthe second\n```"}},
	} {
		if got := markdown.Split(c.text, c.limit); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// document returns an answer in which every word is different, and those words.
func document(r *rand.Rand) (text string, all []string) {
	words := func(most int) string {
		start := len(all)
		for range 1 + r.IntN(most) {
			all = append(all, fmt.Sprint([]string{"w", "주문", "👩‍💻"}[r.IntN(3)], len(all), "."))
		}
		return strings.Join(all[start:], " ")
	}
	for range 1 + r.IntN(8) {
		switch r.IntN(5) {
		case 0:
			text += "```go\n"
			for range r.IntN(20) {
				text += "\t" + words(4) + "\n"
			}
			text += "```\n"
		case 1:
			text += "| a | b |\n| --- | --- |\n"
			for range r.IntN(20) {
				text += "| " + words(2) + " | " + words(2) + " |\n"
			}
		case 2:
			text += "## " + words(3) + "\n"
		default:
			text += words(60) + "\n"
		}
		text += "\n"
	}
	return text, all
}

func TestSplitKeepsEveryWordOnceInWholeBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		text, want := document(r)
		limit := 80 + r.IntN(200)
		var got []string
		for _, part := range markdown.Split(text, limit) {
			if utf8.RuneCountInString(part) > limit || strings.Count(part, "```")%2 != 0 ||
				strings.Contains(part, ". |") && !strings.Contains(part, "| a | b |\n| --- | --- |") {
				t.Fatalf("limit %d: bad part %q of %q", limit, part, text)
			}
			got = append(got, slices.DeleteFunc(strings.Fields(part), func(w string) bool { return !strings.HasSuffix(w, ".") })...)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("limit %d: got the words %q from %q", limit, got, text)
		}
	}
}

func TestSplitKeepsEarlierPartsAsTextGrows(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		text, _ := document(r)
		limit := 80 + r.IntN(200)
		final := markdown.Split(text, limit)
		for end := range text {
			parts := markdown.Split(text[:end], limit)
			if n := len(parts) - 1; n > 0 && (n > len(final) || !slices.Equal(parts[:n], final[:n])) {
				t.Fatalf("limit %d: %q became %q", limit, parts, final)
			}
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("intro\n\n```go\nfunc main() {}\n```\n\n| a |\n|---|\n| 👩‍💻 |", uint8(24))
	f.Add("~~~ x y z\n```\n\xff\n   ~~~~~~~~~~~~~~~~~~~~~~~~", uint8(20))
	f.Add("e\u0301\u0301\u0301 가", uint8(0))
	f.Fuzz(func(t *testing.T, text string, n uint8) {
		limit := int(n) + 1
		parts := markdown.Split(text, limit)
		for _, part := range parts {
			if utf8.RuneCountInString(part) > limit || strings.TrimSpace(part) == "" || utf8.ValidString(text) && !utf8.ValidString(part) {
				t.Fatalf("bad part %q", part)
			}
		}
		// Fences may change length. All else must be there, in order.
		rest := strings.Join(parts, "\n")
		for _, r := range strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), "") {
			var found bool
			if r == '`' || r == '~' {
				continue
			}
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Fatalf("%q is missing from %q", r, parts)
			}
		}
	})
}

func BenchmarkSplit(b *testing.B) {
	for name, text := range map[string]string{
		"short": strings.Repeat("a few words ", 30),
		"long":  strings.Repeat("Some words of prose.\n\n```go\nx := 1\n```\n\n", 300),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				markdown.Split(text, 2000)
			}
		})
	}
}
