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
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const (
	maxPassages = 6
	// maxWidened is how many of the best hits come with the section around them.
	maxWidened = 3
)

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
	sets := t.sets(agents.ScopeOf(ctx))
	wordings, reworder := []string{args.Query}, model.Model(nil)
	// The first search is for the question as a whole. A later one is the model's own attempt, or for another matter.
	if !slices.ContainsFunc(w.Messages, func(m model.Message) bool { return m.Role == model.ToolResult }) && isOnlyCall(w) {
		wordings, reworder = []string{w.Question.Text, args.Query}, agents.ScopeOf(ctx).ModelOr(t.cfg.Model)
	}
	var found []documents.Passage
	if len(sets) > 0 {
		var names []string
		for _, set := range sets {
			names = append(names, set.Name)
		}
		if found, err = t.cfg.Index.Find(ctx, reworder, wordings, names, maxPassages); err != nil {
			slog.ErrorContext(ctx, "document search failed", "error", err)
			result = unavailable(ctx, notice.IndexUnreadable.Text(ctx))
		}
	}
	all, openings, notes := t.readUploads(ctx, w.Question)
	result.Notes, result.Data = append(result.Notes, notes...), strings.Join(notes, "\n")
	// "What is this about?" shares no word with the file, so its opening fills what room is left.
	shared := slices.Concat(documents.Find(ctx, reworder, wordings, all, maxPassages), openings)

	shown := selection{room: t.room(ctx)}
	for _, p := range alternate(shared, found) {
		if shown.count < maxPassages {
			shown.add(p)
		}
	}
	t.widen(ctx, &shown, all)
	result.Sources = shown.sources(sets)
	if result.Private = len(result.Sources) > 0; !result.Private {
		result.Text = cmp.Or(result.Text, "No passage matched. Try other words, in the documents' language.")
	}
	return result, nil
}

// isOnlyCall reports that the model has not divided the question among several calls.
func isOnlyCall(w agents.Work) bool {
	return len(w.Messages) == 0 || len(w.Messages[len(w.Messages)-1].Calls) <= 1
}

// widen adds the text around the best hits, since a rule's exceptions are seldom in its own paragraph.
func (t *toolbox) widen(ctx context.Context, shown *selection, shared []documents.Passage) {
	shown.room = min(shown.room, t.room(ctx)/4)
	for _, section := range shown.sections[:min(len(shown.sections), maxWidened)] {
		var around []documents.Passage
		var err error
		if hit := section[0]; hit.Set == "" {
			around = documents.Around(hit, shared)
		} else if around, err = t.cfg.Index.Around(ctx, hit); err != nil {
			slog.WarnContext(ctx, "showing a passage without its section", "error", err)
		}
		for _, p := range around {
			shown.add(p)
		}
	}
}

// A selection is the passages that the model is shown, by section, the best first.
type selection struct {
	sections [][]documents.Passage
	count    int
	room     int // in tokens
}

// add takes a passage if it is new and fits. The first always does.
func (s *selection) add(p documents.Passage) {
	i := slices.IndexFunc(s.sections, func(section []documents.Passage) bool { return section[0].SameSection(p) })
	size := model.Tokens(p.Title() + p.Text)
	switch {
	case size > s.room && s.count > 0:
		return
	case i < 0:
		s.sections = append(s.sections, []documents.Passage{p})
	case slices.ContainsFunc(s.sections[i], func(shown documents.Passage) bool { return shown.Text == p.Text }):
		return
	default:
		s.sections[i] = append(s.sections[i], p)
	}
	s.room -= size
	s.count++
}

func (s *selection) sources(sets []documents.Set) (sources []agents.Source) {
	for _, section := range s.sections {
		p, source := section[0], agents.Source{Text: documents.Join(section)}
		if i := slices.IndexFunc(sets, func(set documents.Set) bool { return set.Name == p.Set }); i >= 0 {
			source.Link = sets[i].Link(p)
		}
		if len(sets) > 1 {
			p.File = path.Join(p.Set, p.File) // two sets may each have a README.md
		}
		source.Title = p.Title()
		sources = append(sources, source)
	}
	return sources
}

// alternate merges two rankings whose scores cannot be compared.
func alternate(a, b []documents.Passage) (merged []documents.Passage) {
	for i := range max(len(a), len(b)) {
		merged = slices.Concat(merged, a[min(i, len(a)):min(i+1, len(a))], b[min(i, len(b)):min(i+1, len(b))])
	}
	return merged
}

// readUploads returns the passages of the shared files, and the first few of those
// that the question is likely to mean. It says what of them could not be read.
func (t *toolbox) readUploads(ctx context.Context, q agents.Question) (all, openings []documents.Passage, notes []string) {
	files := sharedFiles(agents.ScopeOf(ctx))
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
	return all, openings, notes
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
	doc, err := t.cfg.Files.Read(ctx, file.Name, data)
	if err != nil {
		return upload{}, err
	}
	u := upload{documents.Split(file.Name, doc), doc.Gaps(ctx)}
	if !doc.Provisional {
		t.uploads.Add(file.ID, u)
	}
	return u, nil
}
