package cite_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/cite"
)

var sources = []agents.Source{
	{Title: "A", URL: "https://a.example/one"},
	{Title: "B", URL: "https://b.example/wiki/Go_(game)"},
	{Title: "C"},
	{Title: "D", URL: "https://a.example/one"},
}

var cases = []struct{ name, in, want, cited string }{
	{"renumbered", "One [3]. Two [1]. Again [3].", "One [1]. Two [2]. Again [1].", "CA"},
	{"lists", "x is so [2, 1] and so [1][3] or [1-2].", "x is so [1][2] and so [2][3] or [2][1].", "BAC"},
	{"no such source", "True [9]. Also [2, 9].", "True. Also [1].", "B"},
	{"the same page twice", "Yes [4][1].", "Yes [1].", "A"},
	{"against a word", "It reopened[2]. 열었다[3].", "It reopened[1]. 열었다[2].", "BC"},
	{"against a brand", "iPhone[2]. Samsung fell[3].", "iPhone[1]. Samsung fell[2].", "BC"},
	{"before a bracket", "A study [2](2024) and [3](p.12) but not [1](z.example).", "A study [1] (2024) and [2] (p.12) but not ….", "BC"},
	{"indexing", "Use a[1], my_list[2][3], row[0] and [2024].", "", ""},
	{"code", "`x [9]` and\n\n```\nget https://z.example [2]\nSources: [1]\n```\n", "", ""},
	{"link to a source", "See [the rules](https://b.example/wiki/Go_(game)#top).", "See the rules [1].", "B"},
	{"numbered link", "So [2](http://www.a.example/one/).", "So [1].", "A"},
	{"bare address", "See https://a.example/one, or <https://b.example/wiki/Go_(game)>.", "See [1], or [2].", "AB"},
	{"other links", "See [this](https://z.example), ![pic](//z.example/p.png) or www.z.example/x.", "See this, pic or ….", ""},
	{"address as a label", "[https://z.example](https://a.example/one)", "[1]", "A"},
	{"given by the person", "It says so at https://mine.example/page.", "", ""},
	{"source list", "Yes [2].\n\n**Sources:**\n1. [A](https://a.example/one)\n- [2] B\n\nAsk again.", "Yes [1].\n\nAsk again.", "B"},
	{"only a source list", "네.\n\n출처: https://a.example/one", "네.", "A"},
	{"footnotes", "Yes [2].\n\n[2]: https://z.example", "Yes [1].", "B"},
	{"sources of income", "Two kinds.\n\nSources:\n- ads\n- fees", "", ""},
}

func TestResolve(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, cited := cite.Resolve(c.in, sources, func(url string) bool { return url == "https://mine.example/page" })
			titles := ""
			for _, s := range cited {
				titles += s.Title
			}
			if want := cmp.Or(c.want, c.in); got != want || titles != c.cited {
				t.Errorf("Resolve(%q) = %q, %q; want %q, %q", c.in, got, titles, want, c.cited)
			}
		})
	}
}

func TestShift(t *testing.T) {
	got := cite.Shift("So [1, 2], `b [1]`, a[1] and [x](https://a.example).", 3)
	if want := "So [4][5], `b [1]`, a[1] and [x](https://a.example)."; got != want {
		t.Errorf("Shift = %q, want %q", got, want)
	}
}

func FuzzResolve(f *testing.F) {
	for _, c := range cases {
		f.Add(c.in)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, cited := cite.Resolve(text, sources, nil)
		if utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("Resolve(%q) cut a character: %q", text, got)
		}
		for i, s := range cited {
			if slices.Index(cited, s) != i || !slices.Contains(sources, s) {
				t.Errorf("Resolve(%q) cites %v", text, cited)
			}
		}
		if !strings.ContainsAny(text, "[【:.") && got != text {
			t.Errorf("Resolve(%q) = %q, though it refers to nothing", text, got)
		}
	})
}
