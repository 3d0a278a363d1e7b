package search_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
)

func TestFiguresAreCheckedAgainstWhatTheirSentenceCites(t *testing.T) {
	w := newWorld(t)
	w.scope = agents.Scope{Closed: []string{"board", "handbook"}, Uploads: []agents.Upload{
		upload("lease.md", "# Rent\nThe rent is $1,900 a month, due within two weeks.\n"+
			"# Deposit\nThe deposit is 450. It is returned at the end."),
	}}
	for answer, want := range map[string]string{
		"Rent is $1900 [1]. The deposit is 450 [2].": "",
		"Rent is $1,900. It is monthly. [1]":         "",
		"Rent is due within 2 weeks [1].":            "",
		"월세는 2주 안에 냅니다 [1].":                         "",
		"Rent is $1,950 [1].":                        "1,950",
		"Rent is 450 [1]. So is the deposit [2].":    "450",
		"Rent is due [1]. The deposit is 450.":       "450",
	} {
		a := w.ask("What is the rent?", answer, call("search_documents", "rent"))
		objected := strings.Contains(w.last().Body, "automatic check")
		if a.Unchecked != (want != "") || objected != a.Unchecked || want != "" && !strings.Contains(a.Text, want+"(?)") {
			t.Errorf("%q: objected = %t, answer = %+v", answer, objected, a)
		}
	}
	a := w.ask("What is the rent?", "You get it returned in the end [2].", call("search_documents", "rent"))
	if len(a.Sources) != 1 || a.Sources[0].Quote != "It is returned at the end." {
		t.Errorf("sources = %+v", a.Sources)
	}
}

func TestCodeCitesForATextThatDoesNot(t *testing.T) {
	w := newWorld(t)
	w.scope = agents.Scope{Closed: []string{"board", "handbook"}, Uploads: []agents.Upload{
		upload("lease.md", "# Rent\nThe rent is $1,900 a month.\n# Deposit\nThe deposit on the rent is 450."),
	}}
	a := w.ask("What is the deposit?", "The deposit is 450. Pay it soon.", call("search_documents", "rent"))
	if a.Text != "The deposit is 450 [1]. Pay it soon." || len(a.Sources) != 1 || a.Sources[0].Quote != "The deposit on the rent is 450." {
		t.Errorf("answer = %+v", a)
	}
	if a = w.ask("What is the deposit?", "The deposit is 460.", call("search_documents", "rent")); strings.Contains(a.Text, "[1]") {
		t.Errorf("a wrong figure was given a source: %+v", a)
	}
}

func TestTheSectionAroundAHitIsShown(t *testing.T) {
	w := newWorld(t)
	var text strings.Builder
	for i := range 12 {
		fmt.Fprintf(&text, "Clause c%d. %s\n\n", i, strings.Repeat("Some more. ", 75))
	}
	const opening = "# Intro\na\n# One\nb\n# Two\nc\n# Three\nd\n# Four\ne\n# Five\nf\n# Terms\n"
	w.Index, w.scope.Uploads = nil, []agents.Upload{upload("lease.md", opening+text.String())}
	a := w.ask("c6?", "So [1].", call("search_documents", "c6"))
	if shown := a.Sources[0].Text; !strings.Contains(shown, "c6.") || !strings.Contains(shown, "c7.") || strings.Contains(shown, "c10.") {
		t.Errorf("shown = %q", shown)
	}
}
