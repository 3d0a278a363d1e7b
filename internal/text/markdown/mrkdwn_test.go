package markdown_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/text/markdown"
)

func TestMrkdwn(t *testing.T) {
	for text, want := range map[string]string{
		"**bold**, *slanted*, ~~struck~~ and `a<b`": "*bold*, _slanted_, ~struck~ and `a&lt;b`",
		"## 매출\n\n- one\n  * two\n1. three":         "*매출*\n\n• one\n  • two\n1. three",
		`> R\&D \[2\] order_id & co`:                "> R&amp;D [2] order_id &amp; co",
		"[a|b](https://a.example/?x=1&y=2)":         "<https://a.example/?x=1&amp;y=2|a|b>",
		"[all](!here) <!here> &lt;@U1>":             "all (!here) &lt;!here&gt; &lt;@U1&gt;",
		"```sql\nSELECT **a** < 1\n```":             "```\nSELECT **a** &lt; 1\n```",
		"|a|b|\n|-|-|\n|1|22|":                      "```\na  b\n-  --\n1  22\n```",
	} {
		if got := markdown.Mrkdwn(text); got != want {
			t.Errorf("Mrkdwn(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzMrkdwnOpensOnlyLinks(f *testing.F) {
	f.Add("[<!here>](<@U1>) <#C1> ![x](!channel)\n```\n<!here>")
	link := regexp.MustCompile(`<(?:https?://|mailto:)`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := markdown.Mrkdwn(text); strings.Contains(link.ReplaceAllString(got, ""), "<") {
			t.Errorf("Mrkdwn(%q) = %q", text, got)
		}
	})
}
