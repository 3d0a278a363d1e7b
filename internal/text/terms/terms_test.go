package terms_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/text/terms"
)

func TestTerms(t *testing.T) {
	var a terms.Analyzer
	for text, want := range map[string]string{
		"Refunded CAFÉS, ＶＰＮ!": "refund cafe vpn",
		"연차휴가는 15일":            "연 연차 차휴 휴가 가는 15 일",
		"休暇を":                  "休 休暇 暇 暇を",
		"Отпуска":              "отпуск",
		`"a" OR* -(`:           "a or",
	} {
		if got := strings.Join(a.Terms(text), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

// A term goes between quotes in an FTS query, and must be one token there.
func FuzzTerms(f *testing.F) {
	f.Add("It's 연차 休暇 ㈜ \"x\" \xff é́ ещё")
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range new(terms.Analyzer).Terms(text) {
			if term == "" || strings.ContainsFunc(term, func(r rune) bool { return r < 128 && (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
				t.Fatalf("term %q", term)
			}
		}
	})
}
