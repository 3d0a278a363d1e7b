package extract_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/korean"
)

func TestDeepQuotationsAreFlattened(t *testing.T) {
	for _, level := range []string{"<blockquote>", "<ul><li>"} {
		text := read(t, "a.html", strings.Repeat(level, 200)+strings.Repeat("<p>a line</p>", 100)).Text()
		if strings.Count(text, "a line") != 100 || len(text) > 100*60 {
			t.Errorf("%s: %d lines in %d bytes", level, strings.Count(text, "a line"), len(text))
		}
	}
}

func TestEndlessHeadingsAreCut(t *testing.T) {
	if doc := read(t, "a.md", strings.Repeat("# a\n", 60_000)); len(doc.Sections) != 50_000 || !doc.Truncated {
		t.Errorf("kept %d sections, gaps %q", len(doc.Sections), doc.Gaps(t.Context()))
	}
}

func TestOtherEncodings(t *testing.T) {
	const rule = "연차 휴가는 입사한 날부터 계산하며 해마다 이십오 일을 쓸 수 있습니다."
	if doc := read(t, "a.txt", encode(t, korean.EUCKR, rule)); doc.Text() != rule || doc.Gaps(t.Context()) != "" {
		t.Errorf("CP949: got %+v", doc)
	}
	for _, name := range []string{"a.txt", "a.md"} {
		if doc := read(t, name, encode(t, charmap.Windows1252, "Urlaub für alle")); !strings.Contains(doc.Gaps(t.Context()), "save it as UTF-8") {
			t.Errorf("%s in an uncertain encoding: got %+v", name, doc)
		}
	}
}
