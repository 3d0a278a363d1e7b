package documents_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

// embedder serves the vectors that fn makes. A nil vector refuses the request.
func embedder(t testing.TB, name string, fn func(text string) []float32) *model.Embedder {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			t.Error(err)
		}
		var data []map[string]any
		for i, text := range in.Input {
			vector := fn(text)
			if vector == nil {
				http.Error(w, "refused", http.StatusBadRequest)
				return
			}
			data = append(data, map[string]any{"index": i, "embedding": vector})
		}
		testserver.WriteJSON(w, http.StatusOK, map[string]any{"data": data})
	}))
	t.Cleanup(server.Close)
	return model.NewEmbedder(model.EmbedderConfig{BaseURL: server.URL, Name: name})
}

// embedded updates an index, and counts the passages that got a vector.
func embedded(t testing.TB, x *documents.Index) (n int) {
	t.Helper()
	_, err := x.Update(t.Context(), func(p documents.Progress) {
		if p.Stage == documents.Embedding {
			n = p.Done
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// meaning knows that a vacation is a holiday.
func meaning(text string) []float32 {
	if text = strings.ToLower(text); strings.Contains(text, "holiday") || strings.Contains(text, "vacation") {
		return []float32{1, 0.1}
	}
	return []float32{-0.1, 1}
}

// noise knows nothing.
func noise(text string) []float32 {
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(text))), 0))
	vector := make([]float32, 384)
	for i := range vector {
		vector[i] = float32(random.NormFloat64())
	}
	return vector
}

func TestEmbeddings(t *testing.T) {
	const holidays = "leave.md › Leave › Holidays"
	var down atomic.Bool
	down.Store(true)
	cfg := config(t, handbook)
	cfg.Embedder = embedder(t, "first", func(text string) []float32 {
		if down.Load() {
			return nil
		}
		return meaning(text)
	})
	x := open(t, cfg)
	if _, err := x.Update(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "keyword search works") {
		t.Errorf("in an outage: error = %v", err)
	}
	wantFirst(t, x, "holidays", holidays)

	down.Store(false)
	wantFirst(t, x, "vacation", "")
	for _, want := range []int{5, 0} {
		if got := embedded(t, x); got != want {
			t.Errorf("embedded %d, want %d", got, want)
		}
	}
	wantFirst(t, x, "a vacation allowance", holidays)

	cfg.Embedder = embedder(t, "second", meaning)
	renamed := open(t, cfg)
	wantFirst(t, renamed, "vacation", "")
	cfg.Embedder = embedder(t, "second", noise)
	if a, b := embedded(t, renamed), embedded(t, open(t, cfg)); a != 5 || b != 5 {
		t.Errorf("embedded %d for a new name and %d for a new width, want 5", a, b)
	}
}

func TestUselessEmbeddingsDoNotOverturnKeywords(t *testing.T) {
	files := map[string]string{}
	for i := range 60 {
		files[fmt.Sprint(i, ".md")] = fmt.Sprintf("The office of team t%d is in room r%d.", i, i)
	}
	cfg := config(t, files)
	cfg.Embedder = embedder(t, "noise", noise)
	x := open(t, cfg)
	update(t, x)
	for i := range 60 {
		wantFirst(t, x, fmt.Sprintf("Where is the office of t%d?", i), fmt.Sprint(i, ".md"))
	}
}

func TestPassageTooLongForTheEmbedder(t *testing.T) {
	cfg := config(t, map[string]string{"a.md": strings.Repeat("holiday ", 190), "b.md": "pay"})
	cfg.Embedder = embedder(t, "small", func(text string) []float32 {
		if len(text) > 500 {
			return nil
		}
		return meaning(text)
	})
	x := open(t, cfg)
	update(t, x)
	wantFirst(t, x, "vacation", "a.md")
}

func TestRaptor(t *testing.T) {
	server := modelsim.New(func(r modelsim.Request) modelsim.Response {
		if strings.Contains(r.System, "the whole document") {
			return modelsim.Response{Text: "A chronicle of orchards and engines."}
		}
		return modelsim.Response{Text: "Some chapters."}
	}, modelsim.Window(4096))
	defer server.Close()
	var book strings.Builder
	for i := range 30 {
		fmt.Fprintf(&book, "# Chapter %d\n%s\n", i, strings.Repeat([]string{"Apples ripen late. ", "Pistons wear out. "}[i%2], 70))
	}
	cfg := config(t, map[string]string{"book.md": book.String(), "short.md": "One line."})
	var err error
	if cfg.Model, err = model.New(model.Config{BaseURL: server.URL, Name: modelsim.Name, ContextTokens: 4096}); err != nil {
		t.Fatal(err)
	}
	cfg.Sets[0].Raptor = true
	x := open(t, cfg)
	if got := update(t, x); got.Passages != 31+len(server.Requests()) {
		t.Errorf("report = %+v after %d calls", got, len(server.Requests()))
	}
	for _, r := range server.Requests() {
		if text := r.LastUser(); r.Refused != "" || strings.Contains(text, "Apples") && strings.Contains(text, "Pistons") {
			t.Errorf("a group mixes subjects or was refused: %s", r.Refused)
		}
	}
	wantFirst(t, x, "overview of the whole book", "book.md › summary of the whole document")
	calls := len(server.Requests())
	if update(t, x); len(server.Requests()) != calls {
		t.Errorf("a second update made %d calls", len(server.Requests())-calls)
	}

	cfg.Sets[0].Raptor = false
	update(t, open(t, cfg))
	wantFirst(t, x, "chronicle", "")
}
