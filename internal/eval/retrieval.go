package eval

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

// The kinds of search.
const (
	keyword = "keyword"
	fused   = "fused"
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

// index builds a temporary index for each kind of search.
func (e *Evaluation) index(ctx context.Context) error {
	embedders := map[string]*model.Embedder{keyword: nil}
	if e.app.Embedder != nil {
		embedders[fused] = e.app.Embedder
	}
	e.indexes = map[string]*documents.Index{}
	for kind, embedder := range embedders {
		index, err := documents.Open(documents.Config{Path: filepath.Join(e.scratch, kind+".db"),
			Sets: []documents.Set{{Name: setName, Path: e.folder}}, Embedder: embedder})
		if err != nil {
			return err
		}
		e.indexes[kind] = index
		report, err := index.Update(ctx, func(p documents.Progress) { e.Progress(string(p.Stage), p.Done, p.Total) })
		if err != nil {
			return fmt.Errorf("index %s: %w", e.folder, err)
		}
		for _, problem := range report.Problems {
			e.Logger.Warn("could not read a document", "file", problem.File, "reason", problem.Reason)
		}
	}
	return nil
}

func (e *Evaluation) retrieve(ctx context.Context, q question, o *outcome) error {
	path, err := e.suite.path(q.line.Document)
	if err != nil {
		return err
	}
	o.Want, o.Ranks = filepath.ToSlash(path[len(e.folder)+1:]), map[string]int{}
	for kind, index := range e.indexes {
		found, err := index.Search(ctx, q.Question, []string{setName}, topPassages)
		if err != nil {
			return err
		}
		o.Ranks[kind] = 1 + slices.IndexFunc(found, func(p documents.Passage) bool {
			return p.File == o.Want && strings.Contains(clip.OneLine(p.Text), clip.OneLine(q.line.Answer))
		})
		if kind == keyword && len(found) > 0 {
			o.Got = found[0].File
		}
	}
	o.Correct = o.Ranks[keyword] == 1
	if e.app.Embedder != nil { // a search hides an outage by using keywords alone
		_, err = e.app.Embedder.Query(ctx, q.Question)
	}
	return err
}
