package documents

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	// maxPostings bounds the work of a search. Candidates come from the rarest
	// terms that fit in it; the common ones count once candidates are scored.
	maxPostings = 8000
	candidates  = 100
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
		found, err = score(ctx, tx, q, hits, near)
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

// keywordHits weighs q against the sets and finds its n likeliest chunks.
func keywordHits(ctx context.Context, tx *sql.Tx, q *query, sets []storedSet, n int) ([]hit, error) {
	spread := make([]int, len(q.terms))
	chunks, length := 0, 0
	for _, set := range sets {
		chunks, length = chunks+set.chunks, length+set.length
		for t, term := range q.terms {
			var count int
			err := each(ctx, tx, `SELECT documents FROM spread WHERE term = ? AND languageid = ? AND col = '*'`,
				[]any{term, set.id}, []any{&count}, func() { spread[t] += count })
			if err != nil {
				return nil, err
			}
		}
	}
	q.weigh(spread, chunks, length)

	chosen := rarest(spread)
	if len(chosen) == 0 {
		return nil, nil
	}
	quoted := make([]string, len(chosen))
	for i, t := range chosen {
		quoted[i] = `"` + q.terms[t] + `"`
	}
	var hits []hit
	for _, set := range sets {
		var id int64
		var info sql.RawBytes // the count of each term, then the chunk's length
		number := func(i int) int { return int(binary.NativeEndian.Uint32(info[4*i:])) }
		err := each(ctx, tx, `SELECT docid, matchinfo(keywords, 'yl') FROM keywords WHERE keywords MATCH ? AND set_id = ?`,
			[]any{strings.Join(quoted, " OR "), set.id}, []any{&id, &info}, func() {
				h := hit{id: id}
				for i, t := range chosen {
					h.score += q.bm25(t, number(i), number(len(chosen)))
				}
				hits = append(hits, h)
			})
		if err != nil {
			return nil, err
		}
	}
	return top(hits, n), nil
}

// rarest picks the terms that fit in maxPostings, and always one if any occurs.
func rarest(spread []int) []int {
	var order []int
	for t, count := range spread {
		if count > 0 {
			order = append(order, t)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return spread[a] - spread[b] })
	postings := 0
	for i, t := range order {
		// A stray rare word must not be the only way in to the results.
		if postings+spread[t] > maxPostings && postings >= candidates {
			return order[:i]
		}
		postings += spread[t]
	}
	return order
}

func top(hits []hit, n int) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id)) })
	return hits[:min(n, len(hits))]
}

// score loads the candidates of both searches. Each scores for all the query's
// terms, plus a share for its nearness in meaning.
func score(ctx context.Context, tx *sql.Tx, q *query, hits, near []hit) (found []Passage, err error) {
	bonus := map[int64]float64{}
	for _, h := range near {
		bonus[h.id] = h.score
	}
	var ids []int64
	for _, h := range slices.Concat(hits, near) {
		ids = append(ids, h.id)
	}
	var id int64
	var p Passage
	var nearness []float64
	clearest := 0.0
	err = each(ctx, tx, `SELECT c.id, s.name, f.path, c.heading, c.text, c.summary, c.terms
		FROM chunks c JOIN files f ON f.id = c.file_id JOIN sets s ON s.id = c.set_id
		WHERE c.id IN (SELECT value FROM json_each(?)) ORDER BY c.id`,
		[]any{jsonList(ids)}, []any{&id, &p.Set, &p.File, &p.Heading, &p.Text, &p.Summary, &p.terms}, func() {
			p.Score = q.score(p.terms)
			found, nearness, clearest = append(found, p), append(nearness, bonus[id]), max(clearest, p.Score)
		})
	for i := range found {
		found[i].Score += nearness[i] * max(leastMeaning, meaningWeight*(1-clearest))
	}
	return found, err
}
