package documents

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/extract"
)

// A Report says what an update did.
type Report struct {
	// These count the files that have, or had, passages.
	Added, Changed, Removed, Unchanged int
	// Passages is the size of the whole index afterwards.
	Passages int
	// Problems are the files that are missing from the index, in whole or in
	// part. Each update lists them again.
	Problems []Problem
	// Skipped are the files that were not tried, for their kind or for being withheld.
	Skipped []Problem
}

// A Problem is a file that could not be read, or not all of it.
type Problem struct {
	Set, File, Reason string
	// Partial reports that the rest of the file is in the index.
	Partial bool
}

func (p Problem) String() string { return p.Set + ": " + p.File + ": " + p.Reason }

// Log warns of the problem, and says whether any of the file was read.
func (p Problem) Log(logger *slog.Logger) {
	message := "could not read a document"
	if p.Partial {
		message = "a document is read in part"
	}
	logger.Warn(message, "set", p.Set, "file", p.File, "reason", p.Reason)
}

// Unread counts the Problems of which nothing was read.
func (r *Report) Unread() (n int) {
	for _, p := range r.Problems {
		if !p.Partial {
			n++
		}
	}
	return n
}

// SkippedByKind counts and names the Skipped, in one line for each set and extension.
func (r *Report) SkippedByKind() (lines []string) {
	const mostNamed = 10
	kinds := map[string][]string{}
	for _, p := range r.Skipped {
		kind := p.Set + ": " + cmp.Or(strings.ToLower(path.Ext(p.File)), "no extension")
		kinds[kind] = append(kinds[kind], p.File)
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		files := kinds[kind]
		line := fmt.Sprintf("%s (%d): %s", kind, len(files), strings.Join(files[:min(len(files), mostNamed)], ", "))
		if len(files) > mostNamed {
			line += fmt.Sprintf(" and %d more", len(files)-mostNamed)
		}
		lines = append(lines, line)
	}
	return lines
}

// list takes in what the listing of a folder showed.
func (r *Report) list(set Set, f *folder) {
	r.Problems = append(r.Problems, f.problems(set)...)
	for _, path := range f.skipped {
		r.Skipped = append(r.Skipped, Problem{Set: set.Name, File: path})
	}
}

func (r *Report) note(set Set, path string, f storedFile) {
	if f.problem != "" {
		r.Problems = append(r.Problems, Problem{Set: set.Name, File: path, Reason: f.problem, Partial: !f.blank})
	}
}

// keep takes in a file that is as it was.
func (r *Report) keep(set Set, path string, f storedFile) {
	r.note(set, path, f)
	if !f.blank {
		r.Unchanged++
	}
}

// count takes in whether a file had passages before it was read, and whether it has now.
func (r *Report) count(had, has bool) {
	switch {
	case had && has:
		r.Changed++
	case had:
		r.Removed++
	case has:
		r.Added++
	}
}

func (r *Report) sort() {
	slices.SortStableFunc(r.Problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.File, b.File)) })
}

// Survey reports what of a set cannot be read, and counts the rest as Unchanged. It
// changes nothing and calls no model, so a scan that is not yet indexed counts as read.
func (x *Index) Survey(ctx context.Context, set Set) (report Report, err error) {
	folder, err := x.openFolder(set.Path)
	if err != nil {
		return report, err
	}
	defer folder.root.Close()
	stored, err := x.storedFiles(ctx, set.Name)
	if err != nil {
		return report, err
	}
	report.list(set, folder)
	for _, path := range folder.files {
		f := stored[path]
		if stamp, err := folder.stamp(path); err != nil {
			f = outcome(ctx, extract.Document{}, err)
		} else if stamp == "" || stamp != f.stamp {
			f = folder.try(ctx, path)
		}
		if ctx.Err() != nil {
			return report, fmt.Errorf("not all files were tried (%w); `bot index` has no time limit", ctx.Err())
		}
		report.keep(set, path, f)
	}
	return report, nil
}

// try reads a file without a model.
func (f *folder) try(ctx context.Context, path string) storedFile {
	if f.reader.Supported(path) && !extract.Supported(path) {
		return storedFile{}
	}
	var doc extract.Document
	data, err := f.read(path)
	if err == nil {
		doc, err = extract.Read(ctx, path, data)
	}
	if len(doc.Unread)+len(doc.Pictures) > 0 && f.reader.Supported("page.png") {
		return storedFile{}
	}
	return outcome(ctx, doc, err)
}
