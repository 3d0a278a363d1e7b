package summary

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/model"
)

func FuzzSplit(f *testing.F) {
	for _, text := range []string{"", "one. two\n\nthree four", strings.Repeat("회의는 끝났다。", 900), strings.Repeat("x", 9000), "\xff\x80🙂 a"} {
		f.Add(text, uint16(0))
		f.Add(text, uint16(300))
	}
	f.Fuzz(func(t *testing.T, text string, n uint16) {
		tokens := int(n) + 3 // the dearest character
		parts := split(text, tokens)
		if strings.Join(parts, "") != text {
			t.Fatalf("the parts %q are not the text", parts)
		}
		for _, part := range slices.Concat(parts, pack(parts, tokens)) {
			if part == "" || model.Tokens(part) > tokens || utf8.ValidString(text) && !utf8.ValidString(part) {
				t.Fatalf("part %q for a limit of %d", part, tokens)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"", "week dense refine", "(https://example.com/a_(b)).", "www.example.com/글을", "a (1).md cluster", "http://.", "www.)"} {
		f.Add(text, "a (1).md")
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		o := parse(text, []agents.Upload{{Name: name}})
		if o.Method != "" && !slices.Contains(methodNames(), o.Method) {
			t.Errorf("method = %q", o.Method)
		}
		if o.pasted == "" && linkPattern().MatchString(text) {
			if _, ok := written(agents.Scope{}, agents.Question{Text: text}, o.Source); !ok {
				t.Errorf("the link %q is not one that was written", o.Source)
			}
		}
	})
}
