package documents

import (
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/extract"
)

// Link returns the address of one of the set's passages, or "" if the set has no URL.
//
// The file's path takes the place of {path} in the URL, or without its extension
// that of {stem}. If there is neither it is appended, unless the set is one file
// and the URL does not end in a slash.
func (s Set) Link(p Passage) string {
	if s.URL == "" {
		return ""
	}
	file := norm.NFC.String(p.File)
	link := strings.NewReplacer("{path}", escaped(file), "{stem}", escaped(strings.TrimSuffix(file, path.Ext(file)))).Replace(s.URL)
	if link == s.URL && (strings.HasSuffix(s.URL, "/") || !isFile(s.Path)) {
		base, query, hasQuery := strings.Cut(s.URL, "?")
		if link = strings.TrimSuffix(base, "/") + "/" + escaped(file); hasQuery {
			link += "?" + query
		}
	}
	if place := p.fragment(); place != "" && !strings.Contains(link, "#") {
		link += "#" + place
	}
	return link
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// escaped makes a path safe both in an address's path and in its query.
func escaped(file string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(file))
}

// fragment leads to a PDF's page, or to a Markdown heading as forges and site generators name it.
func (p Passage) fragment() string {
	if p.Summary {
		return ""
	}
	places := strings.Split(p.Heading, extract.Separator)
	switch strings.ToLower(path.Ext(p.File)) {
	case ".pdf":
		if page, err := strconv.Atoi(strings.TrimPrefix(places[0], "page ")); err == nil {
			return "page=" + strconv.Itoa(page)
		}
	case ".md", ".markdown", ".mdx":
		return url.PathEscape(strings.Map(inAnchor, withoutAddresses(places[len(places)-1])))
	}
	return ""
}

func inAnchor(r rune) rune {
	switch {
	case r == ' ':
		return '-'
	case r == '-', r == '_', unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return unicode.ToLower(r)
	}
	return -1
}
