package eval

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/expert/cite"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/model"
)

// The kinds of search. Each adds to the one before.
const (
	keyword  = "keyword"
	fused    = "fused"
	reranked = "reranked"
	reworded = "reworded"
)

const (
	setName     = "documents"
	topPassages = 5
)

// findFolder finds the deepest folder that holds every document of the file,
// whatever the limit, so that a limit does not make the search easier.
func (e *Evaluation) findFolder() error {
	for _, l := range e.suite.lines {
		path, err := e.suite.path(l.Document)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return fmt.Errorf(`line %d: "document" is a path from the file's folder: %w`, l.number, err)
		}
		e.folder = cmp.Or(e.folder, filepath.Dir(path))
		for !strings.HasPrefix(path, e.folder+string(filepath.Separator)) {
			parent := filepath.Dir(e.folder)
			if parent == e.folder {
				return fmt.Errorf("line %d: the documents have no folder in common", l.number)
			}
			e.folder = parent
		}
	}
	return nil
}

// chooseRetrieval settles how the questions of a retrieval file are scored.
func (e *Evaluation) chooseRetrieval(cfg *config.Config) error {
	var models []string
	if cfg.Embeddings != nil {
		models = append(models, cfg.Embeddings.Name)
	}
	if cfg.Reranker != nil {
		models = append(models, cfg.Reranker.Name)
	}
	e.score, e.model = e.retrieve, strings.Join(models, ", ")
	if err := e.findFolder(); err != nil || !e.Reword && !e.Expert {
		return err
	}
	e.model = cmp.Or(cfg.Search.Model, cfg.Model.Name)
	if e.Expert {
		e.score, e.Route = e.despiteOutage(e.cites), "search"
		cfg.Search.Provider, cfg.Search.Fallbacks = config.Provider{}, nil // the documents alone must answer
		cfg.Experts = nil                                                  // they may name tools that are now missing
	}
	return cfg.NeedModel()
}

// index builds a temporary index, and opens it for each kind of search.
func (e *Evaluation) index(ctx context.Context) error {
	cfg := documents.Config{Path: e.app.Config.Memory.Index, Sets: []documents.Set{{Name: setName, Path: e.folder}},
		Embedder: e.app.Embedder, Reranker: e.app.Reranker, Withheld: append(e.app.Config.Withheld(), e.suite.file, e.Out)}
	e.indexes = map[string]*documents.Index{}
	var fullest *documents.Index
	for _, kind := range []string{reranked, fused, keyword} {
		if kind == reranked && cfg.Reranker == nil || kind == fused && cfg.Embedder == nil {
			continue
		}
		open := cfg
		if kind != reranked {
			open.Reranker = nil
		}
		if kind == keyword {
			open.Embedder = nil
		}
		index, err := documents.Open(open)
		if err != nil {
			return err
		}
		e.indexes[kind], fullest = index, cmp.Or(fullest, index)
	}
	if e.Reword {
		e.indexes[reworded] = fullest
	}
	report, err := fullest.Update(ctx, func(p documents.Progress) { e.Progress(string(p.Stage), p.Done, p.Total) })
	if err != nil {
		return fmt.Errorf("index %s: %w", e.folder, err)
	}
	for _, problem := range report.Problems {
		problem.Log(e.Logger)
	}
	return nil
}

// wanted is the path of a line's document within the set.
func (e *Evaluation) wanted(l *line) (string, error) {
	path, err := e.suite.path(l.Document)
	if err != nil {
		return "", err
	}
	return filepath.ToSlash(path[len(e.folder)+1:]), nil
}

func (l *line) answerIsIn(text string) bool {
	return strings.Contains(clip.OneLine(text), clip.OneLine(extract.Tidy(l.Answer)))
}

func (e *Evaluation) retrieve(ctx context.Context, q question, o *outcome) (err error) {
	if o.Want, err = e.wanted(q.line); err != nil {
		return err
	}
	ctx, lapses := documents.Strict(ctx)
	ctx, recorder := trace.Begin(ctx)
	o.Ranks = map[string]int{}
	for kind, index := range e.indexes {
		var reworder model.Model
		if kind == reworded {
			reworder = e.app.Models[e.model]
		}
		found, err := index.Find(ctx, reworder, []string{q.Question}, []string{setName}, topPassages)
		if err != nil {
			return err
		}
		o.Ranks[kind] = 1 + slices.IndexFunc(found, func(p documents.Passage) bool { return p.File == o.Want && q.line.answerIsIn(p.Text) })
		if kind == keyword && len(found) > 0 {
			o.Got = found[0].File
		}
	}
	o.Correct, o.Tokens = o.Ranks[keyword] == 1, recorder.Trace().Usage().Tokens()
	return lapses()
}

// cites asks the search expert, which is correct if its answer cites the right passage.
func (e *Evaluation) cites(ctx context.Context, q question, o *outcome) (err error) {
	if o.Want, err = e.wanted(q.line); err != nil {
		return err
	}
	ctx, lapses := documents.Strict(ctx)
	result, err := e.ask(ctx, q, o)
	if isOutage(err) {
		return err
	} else if err != nil {
		o.Error = err.Error()
	}
	a, quoted := result.Answer, false
	for _, claim := range cite.Claims(a.Text) {
		for _, n := range claim.Sources {
			if n > len(a.Sources) {
				continue
			}
			source := a.Sources[n-1]
			if file, _, _ := strings.Cut(source.Title, extract.Separator); file == o.Want && q.line.answerIsIn(source.Text) {
				o.Correct, quoted = true, quoted || q.line.answerIsIn(source.Quote)
			}
		}
	}
	o.Got = a.Text
	for _, warning := range a.Warnings {
		o.Warnings = append(o.Warnings, warning.Text)
	}
	o.Checks = map[string]bool{
		"cites the right passage": o.Correct, "quotes the right sentence": quoted,
		"holds the labelled words": q.line.answerIsIn(a.Text), "has no unsupported figure": err == nil && !a.Unchecked,
	}
	return lapses()
}
