package documents

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// A storedSet is a set as the index holds it.
type storedSet struct {
	id, revision   int64
	chunks, length int
	files          int
	embedder       string
}

// A hit is a chunk and its score at some stage of a search.
type hit struct {
	id    int64
	score float64
}

const (
	maxQuery    = 500 // characters that a model is given of a query
	maxWordings = 6
)

// Search returns the n passages of the named sets that best match query, best
// first. Other sets have no effect on the result. It does without a model that is unavailable.
func (x *Index) Search(ctx context.Context, query string, sets []string, n int) ([]Passage, error) {
	return x.Find(ctx, nil, []string{query}, sets, n)
}

// results are the candidates of a search, best first.
type results struct {
	passages []Passage
	// asked is the wording to show a reranker: the first that is in the documents' language.
	asked string
}

// A wording is one way to put a question.
type wording struct {
	*query
	text   string
	vector []byte
	near   *nearness
}

func (x *Index) wordings(ctx context.Context, texts []string) (list []*wording) {
	var analyzer terms.Analyzer
	for _, text := range usable(texts) {
		w := &wording{query: newQuery(&analyzer, text), text: clip.Runes(text, maxQuery)}
		if len(list) == 0 || list[0].vector != nil { // one wait for a model that is down is enough
			w.vector = x.embedQuery(ctx, w.text)
		}
		list = append(list, w)
	}
	return list
}

// usable leaves out the wordings that are blank, repeated or too many.
func usable(texts []string) []string {
	texts = slices.DeleteFunc(distinct(slices.Clone(texts)), func(text string) bool { return strings.TrimSpace(text) == "" })
	return texts[:min(len(texts), maxWordings)]
}

func (x *Index) configured(sets []string) []string {
	return slices.DeleteFunc(slices.Clone(sets), func(name string) bool {
		return !slices.ContainsFunc(x.cfg.Sets, func(s Set) bool { return s.Name == name })
	})
}

// search gathers candidates by the words and the meaning of each wording, and scores each for all of them.
func (x *Index) search(ctx context.Context, wordings []*wording, sets []string) (r results, err error) {
	err = x.transact(ctx, func(tx *sql.Tx) error {
		stored, err := loadSets(ctx, tx, sets)
		if err != nil {
			return err
		}
		var ids []int64
		for _, w := range wordings {
			hits, err := keywordHits(ctx, tx, w.query, stored, candidates)
			if err == nil {
				w.near, err = x.nearnessTo(ctx, tx, w.vector, stored)
			}
			if err != nil {
				return err
			}
			for _, h := range slices.Concat(hits, w.near.nearest) {
				ids = append(ids, h.id)
			}
		}
		found, sizes, err := loadPassages(ctx, tx, stored, ids)
		r = score(wordings, found, sizes)
		return err
	})
	if err != nil {
		return results{}, fmt.Errorf("search documents: %w", err)
	}
	return r, nil
}

// score gives each passage the mean of its scores. A wording in another language than
// the documents' is left out if there is one in theirs, as it would add only noise.
func score(wordings []*wording, passages []Passage, sizes fileSizes) results {
	if native := slices.DeleteFunc(slices.Clone(wordings), (*wording).isForeign); len(native) > 0 {
		wordings = native
	}
	totals := make([]float64, len(passages))
	for _, w := range wordings {
		w.score(passages, sizes)
		if w.near != nil {
			w.near.addTo(passages)
		}
		for i, p := range passages {
			totals[i] += p.Score / float64(len(wordings))
		}
	}
	for i := range passages {
		passages[i].Score = totals[i]
	}
	return results{best(passages, len(passages)), wordings[0].text}
}

func loadSets(ctx context.Context, tx *sql.Tx, names []string) (sets []storedSet, err error) {
	var s storedSet
	err = each(ctx, tx, `SELECT id, revision, chunks, length, embedder, (SELECT count(*) FROM files WHERE set_id = sets.id)
		FROM sets WHERE name IN (SELECT value FROM json_each(?))`,
		[]any{jsonList(names)}, []any{&s.id, &s.revision, &s.chunks, &s.length, &s.embedder, &s.files}, func() { sets = append(sets, s) })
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

func loadPassages(ctx context.Context, tx *sql.Tx, sets []storedSet, ids []int64) (found []Passage, sizes fileSizes, err error) {
	var p Passage
	var fileID int64
	files := map[int64]fileKey{}
	err = each(ctx, tx, `SELECT c.id, f.id, s.name, f.path, f.title, c.heading, c.text, c.summary, c.terms
		FROM chunks c JOIN files f ON f.id = c.file_id JOIN sets s ON s.id = c.set_id
		WHERE c.id IN (SELECT value FROM json_each(?)) ORDER BY c.id`,
		[]any{jsonList(ids)}, []any{&p.id, &fileID, &p.Set, &p.File, &p.title, &p.Heading, &p.Text, &p.Summary, &p.terms}, func() {
			found, files[fileID] = append(found, p), p.fileKey()
		})
	if err != nil {
		return nil, sizes, err
	}
	chunks, allFiles := 0, 0
	for _, set := range sets {
		chunks, allFiles = chunks+set.chunks, allFiles+set.files
	}
	sizes = fileSizes{of: map[fileKey]int{}, usual: float64(chunks) / float64(max(allFiles, 1))}
	// A file's own passages have consecutive ids, so its first and last give their number without a count.
	var size int
	err = each(ctx, tx, `SELECT value, 1 + (SELECT max(id) FROM chunks WHERE file_id = value AND summary = 0)
		- (SELECT min(id) FROM chunks WHERE file_id = value AND summary = 0) FROM json_each(?)`,
		[]any{jsonList(slices.Collect(maps.Keys(files)))}, []any{&fileID, &size}, func() { sizes.of[files[fileID]] = size })
	return found, sizes, err
}
