package documents

import (
	"context"
	"database/sql"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

const (
	// maxPostings bounds the work of a search. Candidates come from the rarest
	// terms that fit in it; the common ones count once candidates are scored.
	maxPostings = 8000
	candidates  = 100
)

// A clause finds one spelling of a query's term in the keyword table.
type clause struct {
	term    int
	pattern string
	worth   float64
	chunks  int // that it finds
}

// keywordHits weighs q against the sets and finds its n likeliest chunks.
func keywordHits(ctx context.Context, tx *sql.Tx, q *query, sets []storedSet, n int) ([]hit, error) {
	clauses, err := q.clauses(ctx, tx, sets)
	if err != nil {
		return nil, err
	}
	holders := make([]float64, len(q.terms))
	for _, c := range clauses {
		holders[c.term] += c.worth * float64(c.chunks)
	}
	chunks, length := 0, 0
	for _, set := range sets {
		chunks, length = chunks+set.chunks, length+set.length
	}
	q.weigh(holders, chunks, length)

	if clauses = rarest(clauses); len(clauses) == 0 {
		return nil, nil
	}
	patterns := make([]string, len(clauses))
	for i, c := range clauses {
		patterns[i] = c.pattern
	}
	var hits []hit
	counts := make([]float64, len(q.terms))
	for _, set := range sets {
		var id int64
		var info sql.RawBytes // the count of each clause, then the chunk's length
		number := func(i int) int { return int(binary.NativeEndian.Uint32(info[4*i:])) }
		err := each(ctx, tx, `SELECT docid, matchinfo(keywords, 'yl') FROM keywords WHERE keywords MATCH ? AND set_id = ?`,
			[]any{strings.Join(patterns, " OR "), set.id}, []any{&id, &info}, func() {
				clear(counts)
				for i, c := range clauses {
					counts[c.term] = max(counts[c.term], c.worth*float64(number(i)))
				}
				hits = append(hits, hit{id, q.inPassage(counts, number(len(clauses)))})
			})
		if err != nil {
			return nil, err
		}
	}
	return top(hits, n), nil
}

// clauses lists the spellings of q's terms that occur in the sets.
func (q *query) clauses(ctx context.Context, tx *sql.Tx, sets []storedSet) (clauses []clause, err error) {
	const (
		word   = `SELECT documents FROM spread WHERE term = ? AND languageid = ? AND col = '*'`
		longer = `SELECT documents FROM spread WHERE term > ?1 AND term < ?1 || '{' AND languageid = ?2 AND col = '*'`
		phrase = `SELECT count(*) FROM keywords WHERE keywords MATCH ? AND set_id = ?`
	)
	add := func(c clause, statement, argument string) {
		for _, set := range sets {
			var count int
			if err == nil {
				err = each(ctx, tx, statement, []any{argument, set.id}, []any{&count}, func() { c.chunks += count })
			}
		}
		if c.chunks > 0 {
			clauses = append(clauses, c)
		}
	}
	for _, spelling := range slices.Sorted(maps.Keys(q.forms)) {
		for _, f := range q.forms[spelling] {
			if f.after == "" {
				add(clause{term: f.term, pattern: `"` + spelling + `"`, worth: 1}, word, spelling)
				continue
			}
			pattern := `"` + f.after + " " + spelling + `"`
			add(clause{term: f.term, pattern: pattern, worth: 1}, phrase, pattern)
		}
	}
	for t, term := range q.terms {
		if q.clips(t) {
			add(clause{term: t, pattern: `"` + term + `*"`, worth: clippedWeight}, longer, term)
		}
	}
	return clauses, err
}

// rarest picks the clauses that fit in maxPostings, and always one if there is any.
func rarest(clauses []clause) []clause {
	slices.SortStableFunc(clauses, func(a, b clause) int { return a.chunks - b.chunks })
	postings := 0
	for i, c := range clauses {
		// A stray rare word must not be the only way in to the results.
		if postings+c.chunks > maxPostings && postings >= candidates {
			return clauses[:i]
		}
		postings += c.chunks
	}
	return clauses
}
