package figures_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/figures"
)

var choice = regexp.MustCompile(`\{([^{}|]*)\|([^{}|]*)\}`)

// scoreResults checks each answer of a file as it should be and as altered. The file's first lines give its form.
func scoreResults(t *testing.T, file string, report func(format string, args ...any)) (s score) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var (
		scope    agents.Scope
		question agents.Question
		evidence agents.Evidence
	)
	for line := range strings.Lines(string(data)) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch kind {
		case "?":
			scope, question, evidence = agents.Scope{}, agents.Question{Text: rest}, agents.Evidence{}
		case "=":
			evidence.Queries = append(evidence.Queries, query(t, rest))
		case "<":
			scope.History = append(scope.History, agents.Turn{Answer: rest, Checked: true})
		case "+":
			expression, value, _ := strings.Cut(rest, " = ")
			evidence.Calculations = append(evidence.Calculations, agents.Calculation{Expression: expression, Value: value})
		case ">":
			support := figures.SupportFor(scope, question, evidence)
			rest = strings.ReplaceAll(rest, `\n`, "\n")
			right, wrong := choice.ReplaceAllString(rest, "$1"), choice.ReplaceAllString(rest, "$2")
			s.pairs++
			if found := figures.Unsupported(right, support); len(found) > 0 {
				s.marked++
				report("wrongly marked: %q", figures.Mark(right, found))
			}
			if wrong != right && len(figures.Unsupported(wrong, support)) == 0 {
				s.missed++
				report("missed: %q", wrong)
			}
		}
	}
	return s
}

// query reads "columns ¦ rows", with " ¦ SQL" after it if that matters.
func query(t testing.TB, text string) (q agents.Query) {
	t.Helper()
	parts := append(strings.Split(text, " ¦ "), "")
	for column := range strings.SplitSeq(parts[0], ",") {
		fields := append(strings.Split(column, ":"), "", "")
		meaning := agents.Meaning{Unit: fields[1]}
		meaning.Scale, _ = strconv.ParseFloat(fields[2], 64)
		if meaning.Unit == "typed" {
			meaning = agents.Meaning{Typed: true}
		}
		q.Columns, q.Meanings = append(q.Columns, fields[0]), append(q.Meanings, meaning)
	}
	if err := json.Unmarshal([]byte(parts[1]), &q.Rows); err != nil {
		t.Fatal(err)
	}
	q.SQL = parts[2]
	return q
}

func TestResults(t *testing.T) { t.Log(scoreResults(t, "testdata/results/tuned.txt", t.Errorf)) }

// It names no answer that fails, so that nobody tunes on one by accident.
func TestHeldOutResults(t *testing.T) {
	s := scoreResults(t, "testdata/results/held_out.txt", func(string, ...any) {})
	t.Log(s)
	if 100*s.marked > 4*s.pairs || 100*s.missed > 10*s.pairs {
		t.Error("want at most 4% wrongly marked and at least 90% caught")
	}
}
