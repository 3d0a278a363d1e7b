package documents

import (
	"context"
	"database/sql"
	"log/slog"
	"math"
	"time"
)

const (
	queryTimeout = 5 * time.Second
	// meaningWeight is what the nearest passage gains when no word matches. The
	// better the best match of words, the less, down to leastMeaning: so meaning
	// decides where words cannot, and a poor model cannot overturn them.
	meaningWeight = 0.4
	leastMeaning  = 0.1
	neighbours    = 50
)

// A matrix is one set's vectors, as of a revision. It is never changed.
type matrix struct {
	revision int64
	width    int
	ids      []int64
	lengths  []float32
	values   []byte // signed; a quarter of the memory of floats, at no cost to the order
}

// quantize scales a vector to fill the range of a signed byte.
func quantize(vector []float32) []byte {
	peak := math.SmallestNonzeroFloat32
	for _, v := range vector {
		peak = max(peak, math.Abs(float64(v)))
	}
	out := make([]byte, len(vector))
	for i, v := range vector {
		out[i] = byte(int8(math.Round(float64(v) / peak * 127)))
	}
	return out
}

func dot(a, b []byte) (sum int) {
	b = b[:len(a)]
	for i, v := range a {
		sum += int(int8(v)) * int(int8(b[i]))
	}
	return sum
}

// embedQuery returns nil if there is no model or it fails.
func (x *Index) embedQuery(ctx context.Context, query string) []byte {
	if x.cfg.Embedder == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	vector, err := x.cfg.Embedder.Query(ctx, query)
	if err != nil {
		slog.WarnContext(ctx, "searching documents by keyword only", "error", err)
		return nil
	}
	return quantize(vector)
}

func (x *Index) matrixOf(ctx context.Context, tx *sql.Tx, set storedSet) (*matrix, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if m := x.matrices[set.id]; m != nil && m.revision == set.revision {
		return m, nil
	}
	delete(x.matrices, set.id)
	m := &matrix{revision: set.revision}
	var id int64
	var vector sql.RawBytes
	err := each(ctx, tx, `SELECT chunk_id, vector FROM vectors WHERE set_id = ?`, []any{set.id}, []any{&id, &vector}, func() {
		if m.values == nil {
			m.width, m.values = len(vector), make([]byte, 0, len(vector)*set.chunks)
		}
		m.ids, m.values = append(m.ids, id), append(m.values, vector...)
		m.lengths = append(m.lengths, float32(math.Sqrt(float64(max(1, dot(vector, vector))))))
	})
	if err != nil {
		return nil, err
	}
	x.matrices[set.id] = m
	return m, nil
}

// nearest finds the chunks closest to vector, each with its bonus.
func (x *Index) nearest(ctx context.Context, tx *sql.Tx, vector []byte, sets []storedSet) ([]hit, error) {
	var hits []hit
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
		for i, id := range m.ids {
			if s := float64(dot(vector, m.values[i*m.width:])) / float64(m.lengths[i]); s > floor {
				if hits = append(hits, hit{id, s}); len(hits) == 4*neighbours {
					hits = top(hits, neighbours)
					floor = hits[neighbours-1].score
				}
			}
		}
	}
	return bonuses(top(hits, neighbours)), nil
}

// bonuses rescales similarities, whose range differs from model to model, to
// run from 1 for the nearest down to 0 for the last.
func bonuses(hits []hit) []hit {
	if len(hits) == 0 {
		return nil
	}
	high, low := hits[0].score, hits[len(hits)-1].score
	if len(hits) == 1 {
		low = high - 1
	} else if high == low {
		return nil
	}
	for i, h := range hits {
		hits[i].score = (h.score - low) / (high - low)
	}
	return hits
}
