// Package extract turns Markdown, text, HTML and PDF into titled sections of
// plain text. It parses in a child process, within bounds of memory and time.
package extract

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"path/filepath"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// Version changes whenever the same file would give other text, so that what was stored of it is read again.
const Version = 2

// MaxBytes is the size of the largest file that can be read.
const MaxBytes = 32 << 20

// What is kept of one document.
const (
	maxText     = 8 << 20
	maxSections = 50_000
)

// Separator joins the headings on the path to a section.
const Separator = " › "

// ErrNoText marks a document that is sound but has no text in it.
var ErrNoText = errors.New("it holds no text")

// A Document is the text of a file or a web page.
type Document struct {
	// Title is empty if the document gives itself none.
	Title    string
	Sections []Section
	// Unread lists the pages, from 1, that are damaged or hold only pictures.
	Unread []int
	// Truncated reports that the end was left out for its length.
	Truncated bool
	// Garbled reports that some letters may be wrong, as the encoding is a guess or does not fit.
	Garbled bool
	// Provisional reports that some of Unread is no fault of the file, so a later reading may get more.
	Provisional bool
}

// A Section is the text under one heading, or on one page.
type Section struct {
	// Heading is a path such as "Leave › Sick days", or "page 3". It is empty
	// for the text before the first heading.
	Heading string
	Text    string
}

// Text is the whole document, with each section under its heading.
func (d Document) Text() string {
	parts := make([]string, len(d.Sections))
	for i, s := range d.Sections {
		parts[i] = s.Text
		if s.Heading != "" {
			parts[i] = "# " + s.Heading + "\n\n" + s.Text
		}
	}
	return strings.Join(parts, "\n\n")
}

// Gaps says what could not be read, as a clause. It is empty if all was read.
func (d Document) Gaps(ctx context.Context) string {
	var gaps []string
	if len(d.Unread) > 0 {
		gaps = append(gaps, notice.PagesUnread.Text(ctx, pageList(ctx, d.Unread)))
	}
	if d.Truncated {
		gaps = append(gaps, notice.EndLeftOut.Text(ctx))
	}
	if d.Garbled {
		gaps = append(gaps, notice.LettersInDoubt.Text(ctx))
	}
	return strings.Join(gaps, notice.BetweenGaps.Text(ctx))
}

// pageList spells ascending numbers as "pages 1-3, 7".
func pageList(ctx context.Context, pages []int) string {
	if len(pages) == 1 {
		return notice.OnePage.Text(ctx, pages[0])
	}
	var runs []string
	for i := 0; i < len(pages); i++ {
		if len(runs) == 10 {
			return notice.PagesAndMore.Text(ctx, strings.Join(runs, ", "), len(pages)-i)
		}
		first := pages[i]
		for i+1 < len(pages) && pages[i+1] == pages[i]+1 {
			i++
		}
		run := fmt.Sprint(first)
		if pages[i] > first {
			run += fmt.Sprint("-", pages[i])
		}
		runs = append(runs, run)
	}
	return notice.SomePages.Text(ctx, strings.Join(runs, ", "))
}

func formatOf(name string) format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return markdownFile
	case ".txt", ".text":
		return textFile
	case ".html", ".htm", ".xhtml":
		return htmlFile
	case ".pdf":
		return pdfFile
	}
	return unsupported
}

// Supported reports whether [Read] takes a file of this name.
func Supported(name string) bool { return formatOf(name) != unsupported }

// Read extracts a file, whose name says its format. A Document has at least
// one section. An error is fit to show to a person, after the file's name.
// A file that has failed is not parsed again.
func Read(ctx context.Context, name string, data []byte) (Document, error) {
	if !Supported(name) {
		return Document{}, errors.New("only Markdown, text, HTML and PDF files can be read")
	}
	return job{Format: formatOf(name)}.run(ctx, data)
}

func pageFormatOf(contentType string) format {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	switch mediaType {
	case "text/html", "application/xhtml+xml":
		return htmlPage
	case "text/plain", "text/markdown", "text/x-markdown":
		return textPage
	case "application/pdf":
		return pdfFile
	}
	return unsupported
}

// SupportedPage reports whether [ReadPage] takes this Content-Type.
func SupportedPage(contentType string) bool { return pageFormatOf(contentType) != unsupported }

// ReadPage is [Read] for the body of a web page. Of HTML it keeps the article
// and drops what surrounds it.
func ReadPage(ctx context.Context, contentType string, data []byte) (Document, error) {
	if !SupportedPage(contentType) {
		return Document{}, errors.New("only HTML, text and PDF pages can be read")
	}
	return job{Format: pageFormatOf(contentType), ContentType: contentType}.run(ctx, data)
}
