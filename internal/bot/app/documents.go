package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/model"
)

// watchInterval is how often the folders of documents are looked at.
const watchInterval = 5 * time.Second

func (a *App) openIndex() (err error) {
	if r := a.Config.Reranker; r != nil {
		a.Reranker = model.NewReranker(model.RerankerConfig{BaseURL: r.BaseURL, APIKey: r.APIKey, Headers: r.Headers, Name: r.Name})
	}
	var sets []documents.Set
	for _, d := range a.Config.Documents {
		sets = append(sets, documents.Set{Name: d.Name, Path: d.Path, Description: d.Description, URL: d.URL, Raptor: d.Raptor})
	}
	if sets == nil {
		return nil
	}
	a.Index, err = documents.Open(documents.Config{Path: a.Config.Memory.Index, Sets: sets, Embedder: a.Embedder, Reranker: a.Reranker,
		Reader: a.Files.Rationed(folderCallsPerHour), Withheld: a.Config.Withheld(), Model: a.model(a.Config.Search.Model)})
	if err != nil {
		return fmt.Errorf("memory.index: %w", err)
	}
	return nil
}

// UpdateIndex brings the documents, if there are any, up to date, and logs how that went.
func (a *App) UpdateIndex(ctx context.Context) {
	if a.Index == nil {
		return
	}
	if r, err := a.Index.Update(ctx, nil); ctx.Err() == nil {
		a.logUpdate(r, err)
	}
}

// WatchIndex keeps the documents, if there are any, up to date until stop is called.
func (a *App) WatchIndex(ctx context.Context) (stop func()) {
	if a.Index == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { a.Index.Watch(ctx, watchInterval, a.logUpdate) })
	return func() {
		cancel()
		watching.Wait()
	}
}

// logUpdate names once each file that is unread, or read in part.
func (a *App) logUpdate(r documents.Report, err error) {
	for _, problem := range r.Problems {
		if !slices.Contains(a.unread, problem) {
			problem.Log(a.Logger)
		}
	}
	if a.unread = r.Problems; err != nil {
		a.Logger.Error("could not index all the documents", "error", err)
		return
	}
	a.Logger.Info("documents are indexed", "added", r.Added, "changed", r.Changed, "removed", r.Removed,
		"unread", r.Unread(), "skipped", len(r.Skipped), "passages", r.Passages)
}

func (a *App) documentChecks() (checks []Check) {
	if a.Reranker != nil {
		checks = append(checks, Check{"reranker " + a.Reranker.Name(), func(ctx context.Context) error {
			_, err := a.Reranker.Scores(ctx, "hello", []string{"hello", "goodbye"})
			return err
		}})
	}
	for i, set := range a.Index.Sets() {
		checks = append(checks, Check{"documents " + set.Name, func(ctx context.Context) error {
			if err := exists(fmt.Sprintf("documents[%d].path", i), set.Path)(ctx); err != nil {
				return err
			}
			return a.checkDocuments(ctx, set)
		}})
	}
	return checks
}

// checkDocuments fails for the files of which nothing can be read, and warns of the rest that is left out.
func (a *App) checkDocuments(ctx context.Context, set documents.Set) error {
	r, err := a.Index.Survey(ctx, set)
	for _, line := range r.SkippedByKind() {
		a.Logger.Warn("files are skipped", "files", line)
	}
	var unread []error
	for _, p := range r.Problems {
		if p.Partial {
			p.Log(a.Logger)
		} else {
			unread = append(unread, fmt.Errorf("%s: %s", p.File, p.Reason))
		}
	}
	if unread == nil {
		return err
	}
	return fmt.Errorf("%d of %d files cannot be read:\n%w", len(unread), len(unread)+r.Unchanged, errors.Join(append(unread, err)...))
}
