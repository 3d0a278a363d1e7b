package markdown_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/text/markdown"
)

func TestScreen(t *testing.T) {
	screen := markdown.Screen{Width: 20, Clean: strings.NewReplacer("\x1b", "").Replace}
	for text, want := range map[string]string{
		"# Sales\n**Up** by 5 \\* 2, says [Ada](https://a.example)\nnext": "Sales\n\nUp by 5 * 2, says\nAda\n(https://a.example)\nnext",
		"2. one\n   - inner\n3. two":                                      "2. one\n   • inner\n3. two",
		"> a note that is long enough":                                    "│ a note that is\n│ long enough",
		"| 도시 | n |\n| --- | --: |\n| 서울 | 12 |":                          "  도시   n\n  ----  --\n  서울  12",
		"```sql\nSELECT a_long_name FROM a_long_table\n```":               "  SELECT a_long_name FROM a_long_table",
		"&#27;[31mred <b>x</b>":                                           "[31mred <b>x</b>",
	} {
		if got := screen.Render(text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
	screen.Styled = true
	if got := screen.Render("**Up**"); got != "\x1b[1mUp\x1b[m" {
		t.Errorf("bold is %q", got)
	}
}
