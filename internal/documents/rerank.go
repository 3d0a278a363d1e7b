package documents

import (
	"context"
	"math"
	"slices"
	"time"
)

const (
	reranked      = 24
	rerankTimeout = 20 * time.Second
	// rerankWeight is what a passage gains for each unit of the reranker's log odds.
	rerankWeight = 0.2
	// Below leastOdds a reranker only says no, and the order that it gives is noise.
	leastOdds = -7
)

// rerank adds the reranker's opinion to the scores of the likeliest passages, and returns the n best.
func (x *Index) rerank(ctx context.Context, r results, n int) []Passage {
	if x.cfg.Reranker == nil || len(r.passages) < 2 {
		return best(r.passages, n)
	}
	texts := make([]string, min(len(r.passages), reranked))
	for i := range texts {
		texts[i] = r.passages[i].forModel()
	}
	ctx, cancel := context.WithTimeout(ctx, rerankTimeout)
	defer cancel()
	scores, err := x.cfg.Reranker.Scores(ctx, r.asked, texts)
	if err != nil {
		lapse(ctx, "the reranker", err)
	}
	for i, odds := range logOdds(scores) {
		r.passages[i].Score += rerankWeight * (max(odds, leastOdds) - leastOdds)
	}
	return best(r.passages, n)
}

// logOdds converts the scores of a server that gives probabilities. The others give log odds already.
func logOdds(scores []float64) []float64 {
	if slices.ContainsFunc(scores, func(s float64) bool { return s < 0 || s > 1 }) {
		return scores
	}
	for i, p := range scores {
		scores[i] = math.Log((p + 1e-6) / (1 - p + 1e-6))
	}
	return scores
}
