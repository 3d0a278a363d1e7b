package documents_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/documents"
)

// A corpus is made-up text whose words follow Zipf's law, led by English's commonest.
type corpus struct {
	*rand.Rand
	zipf  *rand.Zipf
	words []string
}

func newCorpus() corpus {
	c := corpus{Rand: rand.New(rand.NewPCG(1, 2))}
	c.words = strings.Fields("the of and to a in is that for it as was with be by on not this are or from at which but have an")
	for len(c.words) < 200_000 {
		word := ""
		for range 2 + c.IntN(3) {
			word += string([]byte{"bcdfghklmnprstvz"[c.IntN(16)], "aeiou"[c.IntN(5)]})
		}
		c.words = append(c.words, word)
	}
	c.zipf = rand.NewZipf(c.Rand, 1.07, 2, uint64(len(c.words)-1))
	return c
}

func (c corpus) sentence() []string {
	words := make([]string, 12+c.IntN(16))
	for i := range words {
		words[i] = c.words[c.zipf.Uint64()]
	}
	return words
}

// write makes files of 50 passages of about 120 words, and 200 questions. Each
// is "what is the" and seven words in a row from a passage, common ones included.
func (c corpus) write(b *testing.B, dir string, passages int) (questions []string) {
	for file := range passages / 50 {
		var text strings.Builder
		for i := range 50 {
			for s := range 6 {
				words := c.sentence()
				if text.WriteString(strings.Join(words, " ") + ". "); s == 0 && (file*50+i)%(passages/200) == 0 {
					questions = append(questions, "what is the "+strings.Join(words[:7], " ")+"?")
				}
			}
			text.WriteString("\n\n")
		}
		write(b, dir, map[string]string{fmt.Sprint(file, ".md"): text.String()})
	}
	return questions
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// BenchmarkSearch is run with -benchtime 200x, once for each question. The fused
// search has random 384-d vectors from a loopback server, and its index-s is the
// time to add them. heap-MB is what the open index holds on the Go heap.
func BenchmarkSearch(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			cfg := config(b, nil)
			questions := newCorpus().write(b, cfg.Sets[0].Path, size)
			b.Run("keyword", func(b *testing.B) { measure(b, cfg, questions) })
			cfg.Embedder = embedder(b, "noise", noise)
			b.Run("fused", func(b *testing.B) { measure(b, cfg, questions) })
		})
	}
}

func measure(b *testing.B, cfg documents.Config, questions []string) {
	before, start := heap(), time.Now()
	x := open(b, cfg)
	report := update(b, x)
	indexing := time.Since(start)
	var times []float64
	right := 0
	for b.Loop() {
		question := questions[len(times)%len(questions)]
		start := time.Now()
		found := search(b, x, question)
		times = append(times, time.Since(start).Seconds()*1000)
		if strings.Contains(found[0].Text, question[len("what is the "):len(question)-1]) {
			right++
		}
	}
	slices.Sort(times)
	file, err := os.Stat(cfg.Path)
	if err != nil {
		b.Fatal(err)
	}
	for unit, value := range map[string]float64{
		"passages": float64(report.Passages), "index-s": indexing.Seconds(), "file-MB": float64(file.Size()) / 1e6, "heap-MB": heap() - before,
		"median-ms": times[len(times)/2], "p95-ms": times[len(times)*95/100], "first-%": 100 * float64(right) / float64(len(times)),
	} {
		b.ReportMetric(value, unit)
	}
}
