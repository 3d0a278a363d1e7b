package extract_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/extract"
)

const handbook = "---\ntitle: \"Staff handbook\"\n---\nWelcome.\n\n# Leave\n\n## Sick **days** ##\n\n병가는 10일.\n\n```sh\n# not a heading\n```\n\n" +
	"[Holidays](x.md)\n--------\n\n25 days.\n- item\n---\n\n# Pay\n"

func read(t *testing.T, name, text string) extract.Document {
	t.Helper()
	doc, err := extract.Read(t.Context(), name, []byte(text))
	if err != nil {
		t.Fatalf("Read(%s): %v", name, err)
	}
	return doc
}

func encode(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	out, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestMarkdownSections(t *testing.T) {
	want := extract.Document{Title: "Staff handbook", Sections: []extract.Section{
		{Text: "Welcome."},
		{Heading: "Leave › Sick days", Text: "병가는 10일.\n\n```sh\n# not a heading\n```"},
		{Heading: "Leave › Holidays", Text: "25 days.\n- item\n---"},
		{Heading: "Pay", Text: "Pay"},
	}}
	for name, text := range map[string]string{
		"plain":      handbook,
		"CRLF":       strings.ReplaceAll(handbook, "\n", "\r\n"),
		"CR":         strings.ReplaceAll(handbook, "\n", "\r"),
		"BOM":        "\ufeff" + handbook,
		"UTF-16":     encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), handbook),
		"coloured":   strings.Replace(handbook, "Welcome.", "\x1b[1;32mWelcome.\x1b[0m", 1),
		"decomposed": norm.NFD.String(handbook),
		"hard space": strings.ReplaceAll(handbook, " ", "\u00a0"),
	} {
		if got := read(t, "a.MD", text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestHTMLFile(t *testing.T) {
	page := `<meta charset="euc-kr"><title>규정</title><nav>Home</nav><script>track()</script><p hidden>unseen</p>
		<h1>휴가</h1><p>R&amp;D gets <a href="/x"><b>5</b> days</a> if x &lt; 3.</p><p># of staff</p>
		<h2>Rates</h2><table><tr><td>Grade</td><td>Days</td></tr><tr><td>A</td><td>20</td></tr></table>`
	got := read(t, "a.html", encode(t, korean.EUCKR, page))
	want := extract.Document{Title: "규정", Sections: []extract.Section{
		{Heading: "휴가", Text: "R&D gets [5 days](/x) if x < 3.\n\n\\# of staff"},
		{Heading: "휴가 › Rates", Text: "| Grade | Days |\n|---|---|\n| A | 20 |"},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got.Sections, want.Sections)
	}
	late := "<!--" + strings.Repeat(" ", 2000) + "--><p>연차</p>"
	if got := read(t, "a.htm", late).Text(); got != "연차" {
		t.Errorf("undeclared UTF-8 after the first kilobyte = %q", got)
	}
}

func TestHTMLHeadingThatEndsInAHash(t *testing.T) {
	for markup, want := range map[string]string{
		"<h2>Using C#</h2>":                      "Using C#",
		"<h3>주문#</h3>":                           "주문#",
		`<h2>Set-up<a href="#set-up">#</a></h2>`: "Set-up",
		"<h1>#</h1>":                             "#",
	} {
		got := read(t, "a.html", markup+"<p>text</p>").Sections
		if !reflect.DeepEqual(got, []extract.Section{{Heading: want, Text: "text"}}) {
			t.Errorf("%s: got %q, want the heading %q", markup, got, want)
		}
	}
}

func TestHugeSpanIsNotFilledIn(t *testing.T) {
	if got := read(t, "a.html", "<table><tr><td colspan=500 rowspan=500>a<td>b</table>").Text(); got != "| a | b |\n|---|---|" {
		t.Errorf("got %.40q", got)
	}
}

func TestPageKeepsTheArticle(t *testing.T) {
	page := `<title>Bridge</title><div class="sidebar"><a href="/a">Buy socks</a></div><article>` +
		strings.Repeat("<p>"+strings.Repeat("The bridge reopened on Monday, after repairs. ", 8)+"</p>", 4) + "</article>"
	doc, err := extract.ReadPage(t.Context(), "text/html; charset=utf-8", []byte(page))
	if text := doc.Text(); err != nil || doc.Title != "Bridge" || !strings.Contains(text, "reopened") || strings.Contains(text, "socks") {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"a.docx", "PK", "damaged"},
		{"a.md", "a\x00b\x00", "save it as UTF-8"},
		{"a.md", " \n\n", "no text"},
		{"a.html", "<script>x()</script>", "no text"},
		{"a.html", strings.Repeat("<div>", 5000), "damaged"},
		{"a.pdf", "<html>Sign in</html>", "not a PDF"},
		{"a.txt", strings.Repeat("a", extract.MaxBytes+1), "larger than 32 MB"},
	} {
		if _, err := extract.Read(t.Context(), c.name, []byte(c.data)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.20q: error = %v, want %q", c.name, c.data, err, c.want)
		}
	}
}

func TestLongTextIsCutAndSaysSo(t *testing.T) {
	doc := read(t, "a.txt", strings.Repeat("abcdefg\n", 1<<20+10))
	if !doc.Truncated || len(doc.Text()) != 8<<20-1 || !strings.Contains(doc.Gaps(t.Context()), "left out") {
		t.Errorf("kept %d bytes, gaps %q", len(doc.Text()), doc.Gaps(t.Context()))
	}
}

func TestGapsListsRuns(t *testing.T) {
	if got := (extract.Document{Unread: []int{1, 2, 3, 7}}).Gaps(t.Context()); !strings.HasPrefix(got, "pages 1-3, 7 could not") {
		t.Errorf("Gaps = %q", got)
	}
}

func TestCancelledRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := extract.Read(ctx, "a.md", []byte("text")); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}
