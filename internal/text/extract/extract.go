// Package extract turns documents, spreadsheets and text files into titled
// sections of Markdown. It parses in a child process, within bounds of memory and time.
//
// Each format with a structure has a package below this one, which reads it into a
// [form.Document]. render.go writes that as sections. In them, a table is a pipe
// table with a header row, and each of its rows is one line.
package extract

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// Version changes whenever the same file would give other text, so that what was stored of it is read again.
const Version = 4

// MaxBytes is the size of the largest file that can be read.
const MaxBytes = 32 << 20

// What is kept of one document.
const (
	maxText     = 8 << 20
	maxSections = 50_000
)

// Separator joins the headings on the path to a section.
const Separator = " › "

var (
	// ErrNoText marks a document that is sound but has no text in it.
	ErrNoText = errors.New("it holds no text")
	// ErrOnlyPictures marks a document such as a scan.
	ErrOnlyPictures = errors.New("its pages are pictures with no text; run it through OCR, or give the bot a model with vision")
	// ErrOtherPage marks a web page of a type that cannot be read.
	ErrOtherPage = errors.New("only HTML, text, PDF, Office and Hangul pages can be read")
)

// A Document is the text of a file or a web page.
type Document struct {
	// Title is empty if the document gives itself none.
	Title    string
	Sections []Section
	// Unread lists the pages or slides, from 1, that are damaged or hold only pictures.
	Unread []int
	// Pictures lists the large pictures that were not read. The text has a mark with the number of each.
	Pictures []int
	// Perceived lists the scanned pages that a model read, and Described counts the pictures.
	Perceived []int
	Described int
	// Transcribed reports that the file is a picture or a recording, so all the text is a model's.
	Transcribed bool
	// Hidden counts the sheets or slides that were left out for being hidden.
	Hidden int
	// Uncalculated reports that formulas have no saved result, so their cells are blank.
	Uncalculated bool
	// Truncated reports that the end was left out for its length.
	Truncated bool
	// Garbled reports that some letters may be wrong, as the encoding is a guess or does not fit.
	Garbled bool
	// Provisional reports that some of Unread or Pictures is no fault of the file, so a later reading may get more.
	Provisional bool
}

// A Section is the text under one heading, or on one page.
type Section struct {
	// Heading is a path such as "Leave › Sick days", "page 3" or "slide 2 › Goals". It is empty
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

// Gaps says what could not be read, or is in doubt, as a clause. It is empty if all was read.
func (d Document) Gaps(ctx context.Context) string {
	var gaps []string
	if len(d.Unread) > 0 {
		gaps = append(gaps, notice.PagesUnread.Text(ctx, pageList(ctx, d.Unread)))
	}
	if len(d.Perceived) > 0 {
		gaps = append(gaps, notice.ReadByAModel.Text(ctx, pageList(ctx, d.Perceived)))
	}
	if len(d.Pictures) > 0 {
		gaps = append(gaps, notice.PicturesUnread.Text(ctx, len(d.Pictures)))
	}
	if d.Described > 0 {
		gaps = append(gaps, notice.PicturesDescribed.Text(ctx, d.Described))
	}
	if d.Transcribed {
		gaps = append(gaps, notice.WrittenByAModel.Text(ctx))
	}
	if d.Hidden > 0 {
		gaps = append(gaps, notice.HiddenLeftOut.Text(ctx, d.Hidden))
	}
	if d.Uncalculated {
		gaps = append(gaps, notice.FormulasBlank.Text(ctx))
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

// Read extracts a file, whose name or content says its format. A Document has at
// least one section. An error is fit to show to a person, after the file's name.
// With [ErrOnlyPictures], the Document says which pages they are. A file that has
// failed is not parsed again.
func Read(ctx context.Context, name string, data []byte) (Document, error) {
	j := job{Format: formatFor(name, data)}
	switch j.Format {
	case unsupported:
		return Document{}, errors.New("only documents, spreadsheets and text files can be read")
	case sheetFile:
		j.Name = filepath.Ext(name)
	}
	return j.run(ctx, data)
}

// ReadPage is [Read] for the body of a web page. Of HTML it keeps the article
// and drops what surrounds it.
func ReadPage(ctx context.Context, contentType string, data []byte) (Document, error) {
	j := job{Format: pageFormatOf(contentType), ContentType: contentType}
	if byContent := formatFor("", data); byContent != textFile {
		j.Format = byContent
	}
	if j.Format == unsupported {
		return Document{}, ErrOtherPage
	}
	return j.run(ctx, data)
}

// Check returns, at less cost, the error of [Read] for a file that is protected, damaged or of no kind that can be read.
func Check(ctx context.Context, name string, data []byte) (err error) {
	switch format := formatFor(name, data); {
	case format == pdfFile:
		_, err = Pictures(ctx, data, []int{})
	case format == officeFile, !Supported(name):
		_, err = Read(ctx, name, data)
	}
	if errors.Is(err, ErrOnlyPictures) || errors.Is(err, sandbox.ErrUnavailable) {
		return nil
	}
	return err
}
