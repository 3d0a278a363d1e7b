package markdown

import (
	"regexp"
	"strings"
)

var deepHeading = regexp.MustCompile(`^#{4,6} `)

// Simplify rewrites text for a renderer that has three levels of heading and
// one kind of code fence, which any three backticks close. Inside a code block,
// such a run is broken up with zero-width spaces.
func Simplify(text string) string {
	if !strings.Contains(text, "```") && !strings.Contains(text, "~~~") && !strings.Contains(text, "####") {
		return text
	}
	var out []string
	for _, l := range scan(text) {
		switch marker := strings.TrimSpace(l.closer); l.kind {
		case fenceOpen:
			l.text = strings.Replace(strings.ReplaceAll(l.text, "`", marker[:1]), marker, "```", 1)
		case fenceClose:
			l.text = strings.Replace(l.text, strings.TrimSpace(l.text), "```", 1)
		case code:
			for strings.Contains(l.text, "```") {
				l.text = strings.ReplaceAll(l.text, "```", "``\u200b`")
			}
		case prose:
			l.text = deepHeading.ReplaceAllString(l.text, "### ")
		}
		out = append(out, l.text)
	}
	return strings.Join(out, "\n")
}
