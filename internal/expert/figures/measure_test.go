package figures_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/figures"
)

var (
	evalFiles = flag.String("eval", "", "SQL eval files (JSONL, comma-separated) whose gold queries TestGoldResults words as answers")
	seed      = flag.Uint64("seed", 1, "seed of the wordings and alterations in TestGoldResults")
)

// A score counts right answers that were marked, and altered ones that were not.
type score struct{ pairs, marked, missed int }

// add checks an answer both ways. An alteration is caught only if it is what gets marked.
func (s *score) add(t *testing.T, before, right, wrong, after string, support figures.Support) {
	t.Helper()
	s.pairs++
	if text := before + right + after; len(figures.Unsupported(text, support)) > 0 {
		s.marked++
		t.Logf("wrongly marked: %q", figures.Mark(text, figures.Unsupported(text, support)))
	}
	for _, f := range figures.Unsupported(before+wrong+after, support) {
		if f.End > len(before) && f.Start < len(before)+len(wrong) {
			return
		}
	}
	s.missed++
	t.Logf("missed: %q, which should be %s", before+wrong+after, right)
}

func (s score) String() string {
	caught := s.pairs - s.missed
	return fmt.Sprintf("of %d right answers, %d wrongly marked (%.1f%%); of as many altered, %d caught (%.1f%%)",
		s.pairs, s.marked, 100*float64(s.marked)/float64(s.pairs), caught, 100*float64(caught)/float64(s.pairs))
}

func (s score) judge(t *testing.T) {
	t.Helper()
	t.Log(s)
	if 100*s.marked >= 2*s.pairs || 100*s.missed >= 5*s.pairs {
		t.Error("want under 2% wrongly marked and over 95% caught")
	}
}

func TestWrittenAnswers(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	choice := regexp.MustCompile(`(?s)^(.*)\{(.*)\|(.*)\}(.*)$`)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var s score
			for line := range strings.Lines(string(data)) {
				if strings.HasPrefix(line, "#") {
					continue
				}
				fields := strings.Split(strings.TrimSpace(line), " ¦ ")
				m := choice.FindStringSubmatch(strings.ReplaceAll(fields[2], `\n`, "\n"))
				s.add(t, m[1], m[2], m[3], m[4], figures.Support{Queries: result(t, fields[1]), Texts: append(fields[3:], fields[0])})
			}
			s.judge(t)
		})
	}
}

func result(t *testing.T, rows string) []agents.Query {
	t.Helper()
	var q agents.Query
	if err := json.Unmarshal([]byte(rows), &q.Rows); err != nil {
		t.Fatal(err)
	}
	return []agents.Query{q}
}

// TestGoldResults measures the checker on real results, worded by templates:
//
//	go test ./internal/expert/figures -run GoldResults -v -eval /path/a.jsonl,/path/b.jsonl
func TestGoldResults(t *testing.T) {
	if *evalFiles == "" {
		t.Skip("a measurement: give it -eval FILE.jsonl")
	}
	// Alterations that land on another number of the same result count as misses too.
	var all score
	random := rand.New(rand.NewPCG(*seed, 0))
	ran := 0
	for file := range strings.SplitSeq(*evalFiles, ",") {
		for _, support := range goldResults(t, file) {
			ran++
			for _, l := range locales {
				before, right, wrong, after := l.answer(random, support.Queries[0])
				all.add(t, before, right, wrong, after, support)
			}
		}
	}
	t.Logf("%d gold queries ran, each worded in %d locales", ran, len(locales))
	all.judge(t)
}

func goldResults(t *testing.T, file string) (all []figures.Support) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c struct {
			Question, Database string
			SQL                string `json:"gold_sql"`
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		db, err := database.Open(database.Config{URL: filepath.Join(filepath.Dir(file), c.Database)})
		if err != nil {
			t.Fatal(err)
		}
		r, err := db.Query(t.Context(), c.SQL)
		if err != nil { // the bot's connections refuse "text" in double quotes
			r, err = db.Query(t.Context(), strings.ReplaceAll(c.SQL, `"`, "'"))
		}
		db.Close()
		if err != nil {
			t.Logf("left out: %v", err)
			continue
		}
		q := agents.Query{SQL: c.SQL, Columns: r.Columns, Rows: r.Rows, Truncated: r.Truncated}
		all = append(all, figures.Support{Queries: []agents.Query{q}, Texts: []string{c.Question}})
	}
	return all
}

// A locale words results. Its sentences have one %s for the figure, among dates and ordinals.
type locale struct {
	group, point string
	unit         string
	scale        float64
	sentences    []string
}

var locales = []locale{
	{",", ".", "K", 1e3, []string{"The answer is **%s**.", "As of Dec 25, 2026 at 14:30 it is %s.", "1. In Q3, the 2nd query gave %s [1]."}},
	{"", ".", " million", 1e6, []string{"It comes to %s (2026-01-01 to 2026-12-25).", "- Result: %s", "From March 3 to 9 April: %s in all."}},
	{".", ",", " Mio.", 1e6, []string{"Das Ergebnis ist %s (Stand 25.12.2026).", "Am 3. März waren es %s insgesamt."}},
	{"\u202f", ",", " millions", 1e6, []string{"Le résultat est de %s au 1er décembre.", "On obtient %s en 2026."}},
	{",", ".", "만", 1e4, []string{"결과는 %s입니다.", "2026년 12월 25일 기준 %s개이며, 3분기 1위입니다."}},
	{",", ".", "万", 1e4, []string{"結果は%sです。", "2026年12月25日時点で%s件です。"}},
}

// answer states a numeric cell or else the row count, then quotes the first
// rows. wrong is that figure with another value.
func (l locale) answer(random *rand.Rand, q agents.Query) (before, right, wrong, after string) {
	value := float64(len(q.Rows))
	var cells []float64
	var quoted string
	for i, row := range q.Rows[:min(3, len(q.Rows))] {
		quoted += fmt.Sprintf("\n%d.", i+1)
		for _, cell := range row {
			if n, ok := cell.(json.Number); ok {
				v, _ := n.Float64()
				cells, cell = append(cells, v), l.write(v, 2, false)
			}
			quoted += fmt.Sprint(" ", cell, ";")
		}
	}
	before, after, _ = strings.Cut(l.sentences[random.IntN(len(l.sentences))], "%s")
	if len(cells) > 0 {
		value = cells[random.IntN(len(cells))]
	} else if q.Truncated {
		before += "≥ "
	}
	decimals, scaled := 1+random.IntN(2), random.IntN(2) == 0
	right = l.write(value, decimals, scaled)
	for wrong = right; wrong == right; {
		wrong = l.write(alter(random, value), decimals, scaled)
	}
	return before, right, wrong, after + "\n" + quoted
}

// alter makes a slip: a little off, well off, or ten times too much.
func alter(random *rand.Rand, value float64) float64 {
	sign := float64(1 - 2*random.IntN(2))
	altered := []float64{value + sign*float64(1+random.IntN(3)), value * (1 + sign*(0.05+random.Float64()/2)), value * 10}[random.IntN(3)]
	if value == math.Trunc(value) {
		altered = math.Round(altered)
	}
	return math.Abs(altered)
}

func (l locale) write(value float64, decimals int, scaled bool) string {
	unit := ""
	if scaled && value >= 10*l.scale {
		value, unit = value/l.scale, l.unit
	}
	if value == math.Trunc(value) {
		decimals = 0
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'f', decimals, 64), ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + l.group + whole[at:]
	}
	if fraction != "" {
		whole += l.point + fraction
	}
	return whole + unit
}
