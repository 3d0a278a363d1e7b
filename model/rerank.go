package model

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

// RerankerConfig says which reranking model to call.
type RerankerConfig struct {
	// BaseURL is what comes before /rerank.
	BaseURL string
	APIKey  string
	// Headers are as in [Config].
	Headers map[string]string
	// Name is the server's name for the model.
	Name string
	// Timeout bounds one request. Zero means one minute.
	Timeout time.Duration
}

// A Reranker scores passages by how well they answer a question. It retries as
// a [Client] does, and is safe for concurrent use.
type Reranker struct {
	server *server
	// wantsTexts is set once the server has refused "documents" and taken "texts", as Text Embeddings Inference does.
	wantsTexts atomic.Bool
}

// NewReranker returns a reranker, without calling the server.
func NewReranker(cfg RerankerConfig) *Reranker {
	base := Config{BaseURL: cfg.BaseURL, APIKey: cfg.APIKey, Headers: cfg.Headers, Name: cfg.Name, Timeout: cfg.Timeout}
	return &Reranker{server: newServer(base.withDefaults(), "reranker.")}
}

// Name is the model's name.
func (r *Reranker) Name() string { return r.server.Name }

// Scores returns a score for each text, in order. Higher is better, on the model's own scale.
func (r *Reranker) Scores(ctx context.Context, query string, texts []string) (scores []float64, err error) {
	if err := r.server.validate(); err != nil {
		return nil, fmt.Errorf("reranker.%w", err)
	}
	if len(texts) == 0 {
		return nil, nil
	}
	f := r.server.retry(ctx, true, func() (f *fault) {
		scores, f = r.request(ctx, query, texts, r.wantsTexts.Load())
		if f != nil && strings.HasPrefix(f.said, "422") && !r.wantsTexts.Load() {
			if other, refusal := r.request(ctx, query, texts, true); refusal == nil {
				r.wantsTexts.Store(true)
				scores, f = other, nil
			}
		}
		return f
	})
	switch {
	case f == nil:
		return scores, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case f.kind == overflow:
		return nil, fmt.Errorf("rerank: %w: raise the server's input limit, or choose a model with a longer one", ErrContextOverflow)
	}
	return nil, fmt.Errorf("rerank: %w", f)
}

func (r *Reranker) request(ctx context.Context, query string, texts []string, asTexts bool) ([]float64, *fault) {
	x := r.server.begin(ctx)
	defer x.end()
	fields := map[string]any{"model": x.Name, "query": query, "documents": texts}
	if asTexts {
		fields = map[string]any{"query": query, "texts": texts, "truncate": true}
	}
	body, _ := json.Marshal(fields) // strings always encode
	req, err := http.NewRequestWithContext(x.ctx, http.MethodPost, strings.TrimSuffix(x.BaseURL, "/rerank")+"/rerank", bytes.NewReader(body))
	if err != nil {
		return nil, x.failure(err)
	}
	req.Header.Set("Content-Type", "application/json")
	if x.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+x.APIKey)
	}
	resp, err := x.Do(req)
	if err != nil {
		return nil, x.failure(err)
	}
	defer resp.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(resp.Body, maxEventBytes)); err != nil {
		return nil, x.failure(err)
	}
	scores, ok := scoresIn(gjson.ParseBytes(body), len(texts))
	if !ok {
		return nil, x.fail(blank, "name", "%s did not score each of %d texts; name a reranking model", x.Name, len(texts))
	}
	return scores, nil
}

// scoresIn reads a list of results, which servers give bare or under one of two names.
func scoresIn(reply gjson.Result, n int) (scores []float64, ok bool) {
	scores = make([]float64, n)
	scored := map[int64]bool{}
	for _, result := range firstOf(reply, "results", "data", "@this").Array() {
		index, score := result.Get("index"), firstOf(result, "relevance_score", "score")
		if index.Type != gjson.Number || score.Type != gjson.Number || index.Int() < 0 || index.Int() >= int64(n) {
			return nil, false
		}
		scores[index.Int()], scored[index.Int()] = score.Num, true
	}
	return scores, len(scored) == n
}

func firstOf(doc gjson.Result, paths ...string) (found gjson.Result) {
	for _, path := range paths {
		if found = doc.Get(path); found.Exists() {
			break
		}
	}
	return found
}
