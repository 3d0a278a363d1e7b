package markdown_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/text/markdown"
)

func TestFences(t *testing.T) {
	// One character for each line: outside, opening, inside, closing.
	for text, want := range map[string]string{
		"a\n```sql\nb\n\n```\nc":  ".<==>.",
		"````\n```\n````\na":      "<=>.",
		"~~~\n```\n~~~~\r\na":     "<=>.",
		"```a``` is inline\nb":    "..",
		"  ```\n``` not an end\n": "<=",
	} {
		var fences markdown.Fences
		got := ""
		for line := range strings.Lines(text) {
			got += string(".<=>"[fences.Next(line)])
		}
		if got != want {
			t.Errorf("places in %q = %s, want %s", text, got, want)
		}
	}
}
