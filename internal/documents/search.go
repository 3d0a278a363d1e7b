package documents

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// A storedSet is a set as the index holds it.
type storedSet struct {
	id, revision   int64
	chunks, length int
	embedder       string
}

// A hit is a chunk and its score at some stage of a search.
type hit struct {
	id    int64
	score float64
}

// Search returns the n passages of the named sets that best match query, best
// first. Other sets have no effect on the result. While the embedding model is
// unavailable it searches by keyword alone.
func (x *Index) Search(ctx context.Context, query string, sets []string, n int) ([]Passage, error) {
	sets = slices.DeleteFunc(slices.Clone(sets), func(name string) bool {
		return !slices.ContainsFunc(x.cfg.Sets, func(s Set) bool { return s.Name == name })
	})
	if len(sets) == 0 || strings.TrimSpace(query) == "" {
		return nil, nil
	}
	vector := x.embedQuery(ctx, query)
	q := newQuery(new(terms.Analyzer), query)

	var found []Passage
	err := x.transact(ctx, func(tx *sql.Tx) error {
		stored, err := loadSets(ctx, tx, sets)
		if err != nil {
			return err
		}
		hits, err := keywordHits(ctx, tx, q, stored, max(n, candidates))
		if err != nil {
			return err
		}
		near, err := x.nearest(ctx, tx, vector, stored)
		if err != nil {
			return err
		}
		found, err = score(ctx, tx, q, stored, hits, near)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("search documents: %w", err)
	}
	return best(found, n), nil
}

func loadSets(ctx context.Context, tx *sql.Tx, names []string) (sets []storedSet, err error) {
	var s storedSet
	err = each(ctx, tx, `SELECT id, revision, chunks, length, embedder FROM sets WHERE name IN (SELECT value FROM json_each(?))`,
		[]any{jsonList(names)}, []any{&s.id, &s.revision, &s.chunks, &s.length, &s.embedder}, func() { sets = append(sets, s) })
	return sets, err
}

func jsonList[T string | int64](items []T) string {
	data, _ := json.Marshal(append([]T{}, items...)) // strings and integers always encode
	return string(data)
}

func top(hits []hit, n int) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id)) })
	return hits[:min(n, len(hits))]
}

// score loads the candidates of both searches. Each scores for all the query's
// terms, plus a share for its nearness in meaning.
func score(ctx context.Context, tx *sql.Tx, q *query, sets []storedSet, hits, near []hit) (found []Passage, err error) {
	bonus := map[int64]float64{}
	for _, h := range near {
		bonus[h.id] = h.score
	}
	var ids []int64
	for _, h := range slices.Concat(hits, near) {
		ids = append(ids, h.id)
	}
	var p Passage
	var nearness []float64
	clearest := 0.0
	err = each(ctx, tx, `SELECT c.id, s.name, f.path, f.title, c.heading, c.text, c.summary, c.terms
		FROM chunks c JOIN files f ON f.id = c.file_id JOIN sets s ON s.id = c.set_id
		WHERE c.id IN (SELECT value FROM json_each(?)) ORDER BY c.id`,
		[]any{jsonList(ids)}, []any{&p.id, &p.Set, &p.File, &p.title, &p.Heading, &p.Text, &p.Summary, &p.terms}, func() {
			found, nearness = append(found, p), append(nearness, bonus[p.id])
		})
	sizes := map[fileKey]int{}
	var k fileKey
	var n int
	each(ctx, tx, `SELECT s.name, f.path, count(*) FROM chunks c JOIN files f ON f.id = c.file_id JOIN sets s ON s.id = c.set_id GROUP BY 1, 2`, nil, []any{&k.set, &k.file, &n}, func() { sizes[k] = n })
	q.score(found, sizes, float64(sets[0].chunks)/float64(len(sizes)))
	for i := range found {
		found[i].Score += nearness[i] * max(leastMeaning, meaningWeight*(1-clearest))
	}
	return found, err
}
