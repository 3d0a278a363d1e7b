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

func TestNegates(t *testing.T) {
	for want, texts := range map[bool]string{
		true:  "does NOT|isn’t|doesnt|no longer|all but ios|except Sundays|fails to|하지 않아|하지마|빼지 말아 줘|환불을 안|면안돼|넘지못하면|주말 빼고",
		false: "notes|nothingness|November|button|failed payments|bus stops|한 달 동안 매출|안내|메시지 마케팅|금액을 말해|주말",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			if terms.Negates(text) != want {
				t.Errorf("Negates(%q) = %v", text, !want)
			}
		}
	}
}
