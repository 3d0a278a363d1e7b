package markdown_test

import (
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/switchboard/switchboard/internal/text/markdown"
)

func TestEscapeLeavesHarmlessText(t *testing.T) {
	for _, text := range []string{"order_items", "2 * 3 < 7", "-5.2", "3.14", "R&D #1 (a | b)", `C:\data`, "주문_합계"} {
		if got := markdown.Escape(text); got != text {
			t.Errorf("Escape(%q) = %q", text, got)
		}
	}
}

func TestAlignTables(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"widths", "Sales:\n| name | n |\n|---|--:|\n| 서울시 | 5 |\n| **Rome** | 120 |\n\nDone.",
			"Sales:\n```\nname      n\n------  ---\n서울시    5\nRome    120\n```\n\nDone."},
		{"inline", "a | b\n-|-\n[x](http://y) | `p\\|q`<br>&lt;", "```\na             b\n------------  -----\nx (http://y)  p|q <\n```"},
		{"short row", "|a|b|\n|-|-|\n|1|", "```\na  b\n-  -\n1\n```"},
		{"in code", "```\n|a|\n|-|\n```", "```\n|a|\n|-|\n```"},
		{"not a table", "a | b | c\n|-|", "a | b | c\n|-|"},
	} {
		if got := markdown.AlignTables(c.text); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestSimplify(t *testing.T) {
	got := markdown.Simplify("#### Deep\n~~~sh\n#### kept\n~~~\n" + markdown.Code("md", "```x"))
	if want := "### Deep\n```sh\n#### kept\n```\n```md\n``\u200b`x\n```"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// shows checks that source renders as the HTML shape, whose group holds just want.
func shows(t *testing.T, source string, shape *regexp.Regexp, want string) {
	t.Helper()
	var out strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Convert([]byte(source), &out); err != nil {
		t.Fatal(err)
	}
	if m := shape.FindStringSubmatch(out.String()); m == nil || html.UnescapeString(m[1]) != want {
		t.Errorf("%q renders as %q, want the text %q", source, out.String(), want)
	}
}

func FuzzLiteral(f *testing.F) {
	for _, seed := range []string{"a|b", "`x` **y** _z_ ~~w~~", "[a](http://b) ![c](d) <b>", "# h", "1. x", "> q", "---", "- a", `a\|b\`, "&amp; &#35;", "```\n# out", "a\nb"} {
		f.Add(seed)
	}
	paragraph := regexp.MustCompile(`^<p>([^<]*)</p>\n$`)
	block := regexp.MustCompile(`^<pre><code>([^<]*)\n</code></pre>\n$`)
	cell := regexp.MustCompile(`<tbody>\n<tr>\n<td>([^<]*)</td>\n<td>end</td>\n</tr>\n</tbody>`)
	f.Fuzz(func(t *testing.T, text string) {
		aligned := markdown.Simplify(markdown.AlignTables(text))
		if !strings.ContainsAny(text, "|`~#") && aligned != text {
			t.Errorf("plain text became %q", aligned)
		}
		// A parser replaces or trims these by itself.
		text = strings.TrimSpace(text)
		if text == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			return
		}
		shows(t, markdown.Escape(text), paragraph, strings.ReplaceAll(text, "\n", " "))
		shows(t, markdown.Code("", text), block, text)
		table, flat := markdown.Table([]string{"a"}, [][]string{{text, "end"}}), strings.ReplaceAll(text, "\n", "↵")
		shows(t, table, cell, flat)
		if got := markdown.AlignTables(table); !strings.Contains(got, "\n"+flat+" ") {
			t.Errorf("aligned as %q, want the cell %q", got, flat)
		}
	})
}
