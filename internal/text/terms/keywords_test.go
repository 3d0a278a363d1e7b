package terms_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/text/terms"
)

func TestKeywordsOfNames(t *testing.T) {
	for text, want := range map[string]string{
		"What are the orderItems?": "order item",
		"HTTPServer address2":      "http server address 2",
		"userIDs of Q3Sales":       "user id q 3 sale",
	} {
		var a terms.Analyzer
		if got := strings.Join(a.Keywords(terms.SplitNames(text)), " "); got != want {
			t.Errorf("keywords of %q = %q, want %q", text, got, want)
		}
	}
}
