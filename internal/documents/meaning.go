package documents

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"time"
)

const (
	queryTimeout = 5 * time.Second
	neighbours   = 50

	// A passage gains this much for each standard deviation by which it is nearer
	// to the query than the average one: the most if the model has a full grasp of the set.
	leastMeaning, mostMeaning = 0.02, 0.33
	// Meaning counts half as much where words put one passage this far ahead of the fifth.
	clearLead = 0.55
)

// embedQuery returns nil if there is no model or it fails.
func (x *Index) embedQuery(ctx context.Context, query string) []byte {
	if x.cfg.Embedder == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	vector, err := x.cfg.Embedder.Query(ctx, query)
	if err != nil {
		lapse(ctx, "embeddings", err)
		return nil
	}
	return quantize(vector)
}

// A nearness is how the passages of some sets lie around a query.
type nearness struct {
	vector   []byte
	matrices []*matrix
	nearest  []hit
	spread   spread
}

func (x *Index) nearnessTo(ctx context.Context, tx *sql.Tx, vector []byte, sets []storedSet) (*nearness, error) {
	n := &nearness{vector: vector}
	floor := math.Inf(-1)
	for _, set := range sets {
		if vector == nil || set.embedder != x.cfg.Embedder.Name() {
			continue
		}
		m, err := x.matrixOf(ctx, tx, set)
		if err != nil {
			return nil, err
		}
		if m.width != len(vector) {
			continue
		}
		n.matrices = append(n.matrices, m)
		for i, id := range m.ids {
			s := m.similarity(vector, i)
			if n.spread.add(s); s <= floor {
				continue
			}
			if n.nearest = append(n.nearest, hit{id, s}); len(n.nearest) == 4*neighbours {
				n.nearest = top(n.nearest, neighbours)
				floor = n.nearest[neighbours-1].score
			}
		}
	}
	n.nearest = top(n.nearest, neighbours)
	return n, nil
}

// addTo adds meaning to scores that words gave. Similarities are standardised, as their range differs from model to model.
func (n *nearness) addTo(passages []Passage) {
	if len(n.nearest) == 0 {
		return
	}
	grasp := 0.0
	for _, m := range n.matrices {
		grasp += m.grasp * float64(len(m.ids)) / n.spread.count
	}
	weight := max(leastMeaning, mostMeaning*grasp/(1+math.Pow(lead(passages)/clearLead, 4)))
	for i, p := range passages {
		passages[i].Score += weight * max(0, n.spread.standard(n.similarity(p)))
	}
}

// similarity takes a passage whose vector is yet to be made for a fairly near one, so that words can still find it.
func (n *nearness) similarity(p Passage) float64 {
	for _, m := range n.matrices {
		if i, ok := slices.BinarySearch(m.ids, p.id); ok {
			return m.similarity(n.vector, i)
		}
	}
	return n.nearest[len(n.nearest)/10].score
}

// lead is how far the best score is ahead of the fifth.
func lead(passages []Passage) float64 {
	scores := make([]float64, len(passages), len(passages)+5)
	for i, p := range passages {
		scores[i] = p.Score
	}
	scores = append(scores, 0, 0, 0, 0, 0)
	slices.Sort(scores)
	return scores[len(scores)-1] - scores[len(scores)-5]
}

// A spread is the mean and variance of some numbers.
type spread struct{ count, sum, squares float64 }

func (s *spread) add(v float64) { s.count, s.sum, s.squares = s.count+1, s.sum+v, s.squares+v*v }

// standard is the number of standard deviations by which v is above the mean. A lone number counts as 1.
func (s *spread) standard(v float64) float64 {
	mean := s.sum / s.count
	variance := s.squares/s.count - mean*mean
	switch {
	case s.count == 1:
		return 1
	case variance <= 1e-9*mean*mean:
		return 0
	}
	return (v - mean) / math.Sqrt(variance)
}
