package documents

import (
	"context"
	"database/sql"
	_ "embed" // for the prompt
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/internal/expert/cluster"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/model"
)

const (
	branching     = 6   // passages to a summary, on average
	clusterWindow = 600 // passages clustered at once, as the cost grows with the square
	summarizers   = 4

	partHeading  = "summary of a part"
	wholeHeading = "summary of the whole document"
)

type raptorData struct{ Whole bool }

var (
	//go:embed prompts/raptor.tmpl
	raptorText   string
	raptorPrompt = prompt.New[raptorData]("raptor", raptorText)
)

// summarize gives each file of the set a RAPTOR tree, or takes the trees away
// if the set no longer asks for them. A tree belongs to one file, so a change
// costs only that file's tree and a summary has one source to cite.
func (u *update) summarize(ctx context.Context) error {
	if !u.set.Raptor {
		_, err := u.db.ExecContext(ctx, `DELETE FROM chunks WHERE summary AND file_id IN (SELECT id FROM files WHERE set_id = ? AND summarized);
			UPDATE files SET summarized = 0 WHERE set_id = ? AND summarized`, u.setID, u.setID)
		return err
	}
	if u.cfg.Model == nil {
		return errors.New("documents.raptor needs a [model] to write them")
	}
	type file struct {
		id          int64
		path, title string
	}
	var f file
	var files []file
	err := each(ctx, u.db, `SELECT id, path, title FROM files WHERE set_id = ? AND NOT summarized ORDER BY path`,
		[]any{u.setID}, []any{&f.id, &f.path, &f.title}, func() { files = append(files, f) })
	if err != nil {
		return err
	}
	var errs []error
	for i, f := range files {
		if err := u.summarizeFile(ctx, f.id, f.path, f.title); err != nil {
			// One file may be refused for what it says; several failures mean an outage.
			if errs = append(errs, fmt.Errorf("%s: %w", f.path, err)); len(errs) == 3 {
				break
			}
		}
		u.progress(Progress{Set: u.set.Name, Stage: Summarizing, Done: i + 1, Total: len(files), File: f.path})
		if u.overtaken() {
			break
		}
	}
	return errors.Join(errs...)
}

func (u *update) summarizeFile(ctx context.Context, id int64, path, title string) error {
	var heading, text string
	var level []string
	err := each(ctx, u.db, `SELECT heading, text FROM chunks WHERE file_id = ? ORDER BY id`,
		[]any{id}, []any{&heading, &text}, func() { level = append(level, strings.TrimSpace(heading+"\n"+text)) })
	if err != nil {
		return err
	}
	var tree []Passage
	for len(level) > 1 {
		groups, err := u.group(ctx, level)
		if err != nil {
			return err
		}
		if level, err = u.summaries(ctx, groups); err != nil {
			return err
		}
		for _, text := range level {
			p := Passage{File: path, Heading: partHeading, Text: text, Summary: true}
			if len(level) == 1 {
				p.Heading = wholeHeading
			}
			p.analyze(u.analyzer, title+" summarize overview 요약 개요 概要")
			tree = append(tree, p)
		}
	}
	return u.transact(ctx, func(tx *sql.Tx) error {
		if err := u.insert(ctx, tx, id, tree); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE files SET summarized = 1 WHERE id = ?`, id)
		return err
	})
}

// group clusters texts into fewer groups, each of which fits the model.
func (u *update) group(ctx context.Context, texts []string) ([][]string, error) {
	// Half the window, at a cautious three bytes to a token.
	size := min(max(u.cfg.Model.Info().ContextTokens/2*3/maxChunk, 2), 2*branching)
	if len(texts) <= size {
		return [][]string{texts}, nil
	}
	var groups [][]string
	for window := range slices.Chunk(texts, clusterWindow) {
		clusters, err := cluster.Texts(ctx, u.cfg.Embedder, window, len(window)/branching)
		if err != nil {
			return nil, err
		}
		for _, c := range clusters {
			members := make([]string, len(c.Members))
			for i, m := range c.Members {
				members[i] = window[m]
			}
			groups = slices.AppendSeq(groups, slices.Chunk(members, size))
		}
	}
	return groups, nil
}

func (u *update) summaries(ctx context.Context, groups [][]string) ([]string, error) {
	system, err := raptorPrompt.Render(ctx, raptorData{Whole: len(groups) == 1})
	if err != nil {
		return nil, err
	}
	summaries := make([]string, len(groups))
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(summarizers)
	for i, texts := range groups {
		calls.Go(func() error {
			reply, err := model.Complete(ctx, u.cfg.Model, model.Request{Purpose: "raptor", System: system,
				Messages: []model.Message{{Role: model.User, Text: prompt.Quote(strings.Join(texts, "\n\n"))}}})
			if err != nil {
				return err
			}
			text := strings.TrimSpace(reply.Text)
			if text == "" {
				return errors.New("the model wrote an empty summary")
			}
			summaries[i] = strings.ToValidUTF8(text[:min(len(text), maxChunk)], "")
			return nil
		})
	}
	return summaries, calls.Wait()
}
