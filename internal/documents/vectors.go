package documents

import (
	"context"
	"database/sql"
	"math"
	"slices"
)

// A matrix is one set's vectors, as of a revision. It is never changed.
type matrix struct {
	revision int64
	width    int
	ids      []int64
	lengths  []float32
	values   []byte // signed; a quarter of the memory of floats, at no cost to the order
	// grasp says, from 0 to 1, how well the model tells what the passages are about.
	grasp float64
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

func (m *matrix) similarity(vector []byte, row int) float64 {
	return float64(dot(vector, m.values[row*m.width:])) / float64(m.lengths[row])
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
	err := each(ctx, tx, `SELECT chunk_id, vector FROM vectors WHERE set_id = ?
		ORDER BY chunk_id`, []any{set.id}, []any{&id, &vector}, func() {
		if m.values == nil {
			m.width, m.values = len(vector), make([]byte, 0, len(vector)*set.chunks)
		}
		m.ids, m.values = append(m.ids, id), append(m.values, vector...)
		m.lengths = append(m.lengths, float32(math.Sqrt(float64(max(1, dot(vector, vector))))))
	})
	if err == nil {
		err = m.measureGrasp(ctx, tx)
	}
	if err != nil {
		return nil, err
	}
	x.matrices[set.id] = m
	return m, nil
}

// measureGrasp needs no labelled question: a model that understands the documents puts a passage much
// nearer to the next one in its file than to the average one. A model for another language does not.
func (m *matrix) measureGrasp(ctx context.Context, tx *sql.Tx) error {
	const (
		probes, fewestProbes, compared = 64, 8, 256
		// The next passage's standard score, for no grasp and for a full one.
		none, full = 1.0, 2.5
		unknown    = 0.5
	)
	var probed []int64
	for i := 0; i < len(m.ids)-1; i += len(m.ids)/probes + 1 {
		probed = append(probed, m.ids[i])
	}
	var id int64
	var scores []float64
	err := each(ctx, tx, `SELECT a.id FROM chunks a JOIN chunks b ON b.id = a.id + 1 AND b.file_id = a.file_id
		WHERE a.id IN (SELECT value FROM json_each(?))`, []any{jsonList(probed)}, []any{&id}, func() {
		row, _ := slices.BinarySearch(m.ids, id)
		vector := m.values[row*m.width:][:m.width]
		var others spread
		for i := 0; i < len(m.ids); i += len(m.ids)/compared + 1 {
			if i != row && i != row+1 {
				others.add(m.similarity(vector, i))
			}
		}
		scores = append(scores, others.standard(m.similarity(vector, row+1)))
	})
	if m.grasp = unknown; len(scores) >= fewestProbes {
		slices.Sort(scores)
		m.grasp = min(max((scores[len(scores)/2]-none)/(full-none), 0), 1)
	}
	return err
}
