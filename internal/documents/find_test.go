package documents_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestOtherSpellingsMatch(t *testing.T) {
	x := open(t, config(t, map[string]string{
		"a.md": "The pay day is Friday.", "b.md": "Your login expires.", "c.md": "We bought desks.", "d.md": "A technology budget.",
	}))
	update(t, x)
	for query, title := range map[string]string{"payday": "a.md", "log in": "b.md", "buying": "c.md", "tech": "d.md"} {
		wantFirst(t, x, query, title)
	}
}

func TestRewordsOnlyWhenInDoubt(t *testing.T) {
	reply := `{"question": "연차휴가는 언제 부여하나요?", "keywords": "입사일"}`
	server := modelsim.New(func(modelsim.Request) modelsim.Response { return modelsim.Response{Text: reply} })
	defer server.Close()
	m, err := model.New(model.Config{BaseURL: server.URL, Name: modelsim.Name})
	if err != nil {
		t.Fatal(err)
	}
	cfg := config(t, map[string]string{
		"규정.txt": "연차휴가는 입사일을 기준으로 부여한다.",
		"도서.txt": "책은 library 도서실에서 빌린다.",
	})
	cfg.Sets = append(cfg.Sets, documents.Set{Name: "board", Path: write(t, t.TempDir(), map[string]string{"merger.md": "Osprey"})})
	x := open(t, cfg)
	update(t, x)
	first := func(question string) string {
		found, err := x.Find(t.Context(), m, []string{question}, []string{"docs"}, 1)
		if err != nil || len(found) == 0 {
			t.Fatalf("%q: found %v, %v", question, found, err)
		}
		return found[0].File
	}
	if got := first("도서실"); got != "도서.txt" || len(server.Requests()) > 0 {
		t.Errorf("a sure match gave %s after %d calls", got, len(server.Requests()))
	}
	got := first("When do I get my annual leave?")
	if sent := server.Requests()[0].Body; got != "규정.txt" || !strings.Contains(sent, "in Korean") || strings.Contains(sent, "merger") {
		t.Errorf("found %s after sending %s", got, sent)
	}
	if reply = "no JSON"; first("Where is the nearest library?") != "도서.txt" {
		t.Error("a failed rewording lost the first results")
	}
}

func TestSearchOutlivesTheReranker(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	cfg := config(t, handbook)
	cfg.Reranker = model.NewReranker(model.RerankerConfig{BaseURL: server.URL, Name: "r"})
	x := open(t, cfg)
	update(t, x)
	ctx, lapses := documents.Strict(t.Context())
	found, err := x.Search(ctx, "sick days", []string{"docs"}, 5)
	if err != nil || len(found) != 2 || found[0].Heading != "Leave › Sick days" || lapses() == nil {
		t.Errorf("found %v, %v; lapse %v", found, err, lapses())
	}
}

func TestMeaningCountsAsFarAsTheModelGraspsTheSet(t *testing.T) {
	files := map[string]string{"words.md": "One word of the query: yak."}
	for i := range 25 {
		files[fmt.Sprint(i, ".md")] = fmt.Sprintf("# A\nt%d\n# B\nt%d", i, i)
	}
	for want, grasps := range map[string]bool{"7.md": true, "words.md": false} {
		cfg := config(t, files)
		cfg.Embedder = embedder(t, "m", func(text string) []float32 {
			if strings.HasPrefix(text, "yak") || strings.HasSuffix(text, "t7") {
				return noise("t7")
			}
			if grasps {
				text = text[strings.LastIndex(text, "\n")+1:]
			}
			return noise(text)
		})
		x := open(t, cfg)
		update(t, x)
		if got := search(t, x, "yak zebu")[0].File; got != want {
			t.Errorf("first = %s, want %s", got, want)
		}
	}
}
