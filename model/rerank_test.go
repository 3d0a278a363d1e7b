package model_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/model"
)

func TestRerankerReadsEachServersReply(t *testing.T) {
	const list = `[{"index": 1, "relevance_score": 0.9}, {"index": 0, "relevance_score": -2}]`
	for name, c := range map[string]struct{ field, reply, failure string }{
		"results":      {"documents", `{"results": ` + list + `}`, ""},
		"data":         {"documents", `{"data": ` + list + `}`, ""},
		"texts":        {"texts", strings.ReplaceAll(list, "relevance_", ""), ""},
		"one missing":  {"documents", `{"results": [{"index": 0, "score": 1}, {"index": 0, "score": 1}]}`, "reranker.name"},
		"out of range": {"documents", `{"results": [{"index": 0, "score": 1}, {"index": 2, "score": 1}]}`, "reranker.name"},
		"not JSON":     {"documents", `<html>`, "reranker.name"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				switch {
				case r.URL.Path != "/v1/rerank" || r.Header.Get("Authorization") != "Bearer key":
					http.NotFound(w, r)
				case !strings.Contains(string(body), `"`+c.field+`":["a","b"]`):
					http.Error(w, "missing field `"+c.field+"`", http.StatusUnprocessableEntity)
				default:
					_, _ = io.WriteString(w, c.reply)
				}
			}))
			defer server.Close()
			reranker := model.NewReranker(model.RerankerConfig{BaseURL: server.URL + "/v1", APIKey: "key", Name: "r"})
			scores, err := reranker.Scores(t.Context(), "q", []string{"a", "b"})
			if c.failure == "" && !slices.Equal(scores, []float64{-2, 0.9}) ||
				c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure)) {
				t.Errorf("scores = %v, error = %v", scores, err)
			}
		})
	}
}
