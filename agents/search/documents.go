package search

import (
	"cmp"
	"context"
	"log/slog"
	"path"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const maxPassages = 6

// An upload is a shared file, cut into passages.
type upload struct {
	passages []documents.Passage
	gaps     string
}

func sharedFiles(scope agents.Scope) []agents.Upload {
	return slices.DeleteFunc(slices.Clone(scope.Uploads), func(u agents.Upload) bool { return u.Kind != agents.Document })
}

func (t *toolbox) searchFiles(ctx context.Context, w agents.Work, args queryArgs) (result agents.Result, err error) {
	if strings.TrimSpace(args.Query) == "" {
		return result, errEmptyQuery
	}
	agents.Status(ctx, "%s", notice.SearchingDocuments.Text(ctx))
	var names []string
	for _, set := range t.sets(agents.ScopeOf(ctx)) {
		names = append(names, set.Name)
	}
	var found []documents.Passage
	if len(names) > 0 {
		if found, err = t.cfg.Index.Search(ctx, args.Query, names, maxPassages); err != nil {
			slog.ErrorContext(ctx, "document search failed", "error", err)
			result = unavailable(ctx, notice.IndexUnreadable.Text(ctx))
		}
	}
	shared, notes := t.searchUploads(ctx, w.Question, args.Query)
	result.Notes, result.Data = append(result.Notes, notes...), strings.Join(notes, "\n")

	room := t.room(ctx)
	for _, p := range alternate(shared, found) {
		if room -= model.Tokens(p.Title() + p.Text); len(result.Sources) == maxPassages || room < 0 && result.Sources != nil {
			break
		}
		if len(names) > 1 {
			p.File = path.Join(p.Set, p.File) // two sets may each have a README.md
		}
		result.Sources = append(result.Sources, agents.Source{Title: p.Title(), Text: p.Text})
	}
	if result.Private = len(result.Sources) > 0; !result.Private {
		result.Text = cmp.Or(result.Text, "No passage matched. Try other words, in the documents' language.")
	}
	return result, nil
}

// alternate merges two rankings whose scores cannot be compared.
func alternate(a, b []documents.Passage) (merged []documents.Passage) {
	for i := range max(len(a), len(b)) {
		merged = slices.Concat(merged, a[min(i, len(a)):min(i+1, len(a))], b[min(i, len(b)):min(i+1, len(b))])
	}
	return merged
}

// searchUploads ranks the passages of the shared files, and says what of them
// could not be read.
func (t *toolbox) searchUploads(ctx context.Context, q agents.Question, query string) (found []documents.Passage, notes []string) {
	files := sharedFiles(agents.ScopeOf(ctx))
	var all, openings []documents.Passage
	for i, file := range slices.Backward(files) {
		u, err := t.load(ctx, file)
		if err != nil {
			u.gaps = notice.SharedFileUnread.Text(ctx, err.Error())
		}
		if u.gaps != "" {
			notes = append(notes, clip.Line(file.Name, 80)+": "+u.gaps+".")
		}
		all = append(all, u.passages...)
		if slices.Contains(q.Uploads, file.ID) || i == len(files)-1 && len(t.sets(agents.ScopeOf(ctx))) == 0 {
			openings = alternate(openings, u.passages[:min(len(u.passages), maxPassages)])
		}
	}
	// "What is this about?" shares no word with the file, so its opening fills what room is left.
	found = documents.Rank(query, all, maxPassages)
	for _, p := range openings {
		if !slices.ContainsFunc(found, func(f documents.Passage) bool { return f.Text == p.Text }) {
			found = append(found, p)
		}
	}
	return found, notes
}

func (t *toolbox) load(ctx context.Context, file agents.Upload) (upload, error) {
	if u, ok := t.uploads.Get(file.ID); ok {
		return u, nil
	}
	data, err := file.Read(ctx)
	if err != nil {
		slog.ErrorContext(ctx, "loading a shared file failed", "error", err)
		return upload{}, notice.SharedFileUnloaded.Err(ctx)
	}
	doc, err := extract.Read(ctx, file.Name, data)
	if err != nil {
		return upload{}, err
	}
	u := upload{documents.Split(file.Name, doc), doc.Gaps(ctx)}
	t.uploads.Add(file.ID, u)
	return u, nil
}
