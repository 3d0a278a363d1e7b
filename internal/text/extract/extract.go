// Package extract turns Markdown, text, HTML and PDF into titled sections of
// plain text, within bounds of size and time.
package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"path/filepath"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// MaxBytes is the size of the largest file that can be read.
const MaxBytes = 32 << 20

const (
	maxText = 8 << 20 // what is kept of one document
	timeout = 2 * time.Minute
)

// Separator joins the headings on the path to a section.
const Separator = " › "

// ErrNoText marks a document that is sound but has no text in it.
var ErrNoText = errors.New("it holds no text")

var errTooSlow = errors.New("it takes too long to read; split it into smaller files")

// A Document is the text of a file or a web page.
type Document struct {
	// Title is empty if the document gives itself none.
	Title    string
	Sections []Section
	// Unread lists the pages, from 1, that are damaged or hold only pictures.
	Unread []int
	// Truncated reports that the end was left out for its length.
	Truncated bool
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
func (d Document) Gaps() string {
	var gaps []string
	if len(d.Unread) > 0 {
		gaps = append(gaps, pageList(d.Unread)+" could not be read (scanned or damaged)")
	}
	if d.Truncated {
		gaps = append(gaps, "the end was left out for its length")
	}
	return strings.Join(gaps, ", and ")
}

// pageList spells ascending numbers as "pages 1-3, 7".
func pageList(pages []int) string {
	if len(pages) == 1 {
		return fmt.Sprint("page ", pages[0])
	}
	var runs []string
	for i := 0; i < len(pages); i++ {
		if len(runs) == 10 {
			return fmt.Sprintf("pages %s and %d more", strings.Join(runs, ", "), len(pages)-i)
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
	return "pages " + strings.Join(runs, ", ")
}

type reader func(ctx context.Context, data []byte) (Document, error)

func readerFor(name string) reader {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return readMarkdown
	case ".txt", ".text":
		return readText
	case ".html", ".htm", ".xhtml":
		return readHTML
	case ".pdf":
		return readPDF
	}
	return nil
}

// Supported reports whether [Read] takes a file of this name.
func Supported(name string) bool { return readerFor(name) != nil }

// Read extracts a file, whose name says its format. A Document has at least
// one section. An error is fit to show to a person, after the file's name.
func Read(ctx context.Context, name string, data []byte) (Document, error) {
	read := readerFor(name)
	if read == nil {
		return Document{}, errors.New("only Markdown, text, HTML and PDF files can be read")
	}
	return bounded(ctx, read, data)
}

func pageReaderFor(contentType string) reader {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	switch mediaType {
	case "text/html", "application/xhtml+xml":
		return declared(contentType, article)
	case "text/plain", "text/markdown", "text/x-markdown":
		return declared(contentType, func(text string) (Document, error) { return markdown(text), nil })
	case "application/pdf":
		return readPDF
	}
	return nil
}

// SupportedPage reports whether [ReadPage] takes this Content-Type.
func SupportedPage(contentType string) bool { return pageReaderFor(contentType) != nil }

// ReadPage is [Read] for the body of a web page. Of HTML it keeps the article
// and drops what surrounds it.
func ReadPage(ctx context.Context, contentType string, data []byte) (Document, error) {
	read := pageReaderFor(contentType)
	if read == nil {
		return Document{}, errors.New("only HTML, text and PDF pages can be read")
	}
	return bounded(ctx, read, data)
}

// bounded runs read on the side, since the HTML libraries take no context and
// a parser's panic on a strange file must not end the program.
func bounded(ctx context.Context, read reader, data []byte) (Document, error) {
	switch {
	case len(data) > MaxBytes:
		return Document{}, fmt.Errorf("it is larger than %d MB; split it into smaller files", MaxBytes>>20)
	case len(data) == 0:
		return Document{}, ErrNoText
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTooSlow)
	defer cancel()

	var doc Document
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if recover() != nil {
				err = errors.New("it is damaged")
			}
			done <- err
		}()
		doc, err = read(ctx, data)
	}()
	select {
	case <-ctx.Done():
		return Document{}, context.Cause(ctx)
	case err := <-done:
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return Document{}, err
		}
		return finish(doc)
	}
}

// finish drops empty sections and holds the rest to maxText.
func finish(doc Document) (Document, error) {
	var kept []Section
	room := maxText
	for _, s := range doc.Sections {
		if strings.TrimSpace(s.Text) == "" {
			continue
		}
		if room -= len(s.Heading); len(s.Text) > room {
			doc.Truncated = true
			if s.Text = clip.Bytes(s.Text, max(room, 0)); strings.TrimSpace(s.Text) != "" {
				kept = append(kept, s)
			}
			break
		}
		room -= len(s.Text)
		kept = append(kept, s)
	}
	if len(kept) == 0 {
		return Document{}, ErrNoText
	}
	doc.Title, doc.Sections = oneLine(doc.Title), kept
	return doc, nil
}
