// Package office reads Word and PowerPoint files.
package office

import (
	"cmp"
	"path"
	"strings"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// A part is one file in the archive, with those that it refers to.
type part struct {
	archive *zipped.Archive
	name    string
	byID    map[string]string   // names of parts, and addresses of links
	byType  map[string][]string // the same, by the last word of the relationship's type
}

func openPart(archive *zipped.Archive, name string) part {
	p := part{archive, name, map[string]string{}, map[string][]string{}}
	folder, base := path.Split(name)
	for r := range archive.Tree(folder + "_rels/" + base + ".rels").All("Relationship") {
		target, kind := r.Attr("Target"), path.Base(r.Attr("Type"))
		if r.Attr("TargetMode") != "External" && !strings.HasPrefix(target, "/") {
			target = path.Join("/", folder, target)
		}
		p.byID[r.Attr("Id")], p.byType[kind] = target, append(p.byType[kind], target)
	}
	return p
}

// related names the first part of a type, or is empty.
func (p part) related(kind string) string { return cmp.Or(p.byType[kind]...) }

func (p part) tree(kind string) *zipped.Node { return p.archive.Tree(p.related(kind)) }

// A File is an Office document.
type File struct {
	// Kind is "word", "ppt" or "xl", or anything else for an archive that is none of these.
	Kind  string
	title string
	main  part
}

// Open finds the main part of an archive.
func Open(archive *zipped.Archive) File {
	root := openPart(archive, "")
	name := root.related("officeDocument")
	for _, usual := range []string{"/word/document.xml", "/ppt/presentation.xml", "/xl/workbook.xml"} {
		if name == "" && archive.Has(usual) {
			name = usual
		}
	}
	return File{path.Base(path.Dir(name)), root.tree("core-properties").Child("title").Text(), openPart(archive, name)}
}

// isTrue reads an attribute that is false if absent.
func isTrue(value string) bool { return value == "1" || value == "true" || value == "on" }

func (p part) loader(name string) func() []byte {
	return func() []byte { return p.archive.Bytes(name) }
}

// isLarge is [form.IsLarge] for an extent, on a page that is so many times as wide as paper.
func isLarge(extent *zipped.Node, scale float64) bool {
	const centimetre = 360_000
	return form.IsLarge(float64(extent.Int("cx"))/centimetre/scale, float64(extent.Int("cy"))/centimetre/scale)
}
