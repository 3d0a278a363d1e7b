package question

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/expert/export"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// maxHeldBytes bounds a file for a platform that states no limit, and so is handed it in memory.
const maxHeldBytes = 25 << 20

// writeExports writes the answer's files that are yet to be written, and notes
// what each holds. They are too large for the run's log, so after a crash they
// are written again. release, unless nil, deletes them.
func (a *asking) writeExports(ctx context.Context, asked agents.Question, answer *agents.Answer) (
	files []adapters.File, release func(), err error,
) {
	var folder *sandbox.Folder
	for _, f := range answer.Files {
		if f.Data != nil || f.SQL == "" {
			continue
		}
		if folder == nil {
			if folder, err = sandbox.NewFolder(); err != nil {
				return nil, nil, err
			}
			release = func() { _ = folder.Remove() } // its janitor deletes what is left
		}
		file, err := a.writeExport(ctx, filepath.Join(folder.Path, filepath.Base(f.Name)), f, asked, answer)
		switch {
		case ctx.Err() != nil:
			release()
			return nil, nil, ctx.Err()
		case err != nil:
			slog.WarnContext(ctx, "could not write an export", "error", err)
			answer.Warnings = append(answer.Warnings, agents.Warning{Kind: "partial", Text: notice.ExportFailed.Text(ctx, f.Name)})
		default:
			files = append(files, file)
		}
	}
	return files, release, nil
}

func (a *asking) writeExport(ctx context.Context, path string, f agents.File, asked agents.Question, answer *agents.Answer) (
	adapters.File, error,
) {
	r, file := a.request, adapters.File{Name: filepath.Base(path), Path: path}
	place := slices.IndexFunc(answer.Queries, func(q agents.Query) bool { return results.Shows(f, q) })
	expert := slices.IndexFunc(r.Experts, func(e *agents.Expert) bool { return e.Stream != nil })
	if place < 0 || expert < 0 {
		return file, errors.New("no expert can run its query")
	}
	q, scoped := answer.Queries[place], a.scoped(ctx)
	q.AsOf = time.Time{}
	if kept, found := results.Find(results.From(scoped), q.Name); found && kept.SQL == q.SQL {
		asked.Text = kept.Question
	}
	out, err := os.Create(path)
	if err != nil {
		return file, err
	}
	defer out.Close()
	w, err := export.New(ctx, out, results.Format(path), results.About(q, asked.Text, time.Now().In(asked.Local().Location())))
	if err != nil {
		return file, err
	}
	defer w.Discard()
	limiter, onDisk := r.Platform.(chat.FileLimiter)
	if w.Limit = maxHeldBytes; onDisk {
		w.Limit = limiter.MaxFileBytes(a.carried.Asked)
	}
	if err := w.Header(q.Columns); err != nil {
		return file, err
	}

	cut, err := r.Experts[expert].Stream(scoped, answer.Queries, place, w.Row)
	rows, partial := notice.Grouped(w.Rows()), ""
	switch {
	case errors.Is(err, export.ErrFull):
		partial = notice.ExportCutAtSize.Text(ctx, file.Name, rows, w.Limit>>20)
	case err != nil:
		return file, err
	case cut:
		partial = notice.ExportCutAtRows.Text(ctx, file.Name, rows)
	}
	if partial != "" {
		w.Note(partial)
	}
	if err := errors.Join(w.Close(), out.Close()); err != nil {
		return file, err
	}
	if partial != "" {
		answer.Warnings = append(answer.Warnings, agents.Warning{Kind: "partial", Text: partial})
		answer.Notes = append(answer.Notes, notice.ExportedAfresh.Text(ctx))
	} else {
		answer.Notes = append(answer.Notes, notice.ExportedAfresh.Text(ctx)+" "+notice.Exported.Text(ctx, rows, file.Name))
	}
	if answer.Notes = append(answer.Notes, w.Changes()...); !onDisk {
		file.Path = ""
		file.Data, err = os.ReadFile(path)
	}
	return file, err
}
