package extract

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/extract/pdf"
	"github.com/switchboard/switchboard/internal/text/extract/webpage"
	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// A job tells the child how to read its bytes.
type job struct {
	Format      format
	ContentType string // of a page
	Name        string // the end of a spreadsheet's
	Folder      string `json:"-"` // for a spreadsheet's rows; no part of what makes two files the same
	Pictures    []int  // the pages or pictures that are wanted as images, in place of the text
}

type result struct {
	Document
	Images [][]byte
	// Workbook says that the file is one, whatever its name.
	Workbook bool
}

var (
	textReader = &sandbox.Reader[job, result]{
		Name: "document", Func: work, Memory: 384 << 20, Time: 20 * time.Second, AtOnce: 2, Linger: 10 * time.Second,
	}
	// PDFs have a child of their own, whose budget also pays for starting PDFium.
	pdfReader = &sandbox.Reader[job, result]{
		Name: "pdf", Func: work, Memory: 640 << 20, Time: 2 * time.Minute, AtOnce: 1, Linger: 10 * time.Minute,
	}
)

func init() {
	textReader.Serve()
	pdfReader.Serve()
}

func (j job) reader() *sandbox.Reader[job, result] {
	if j.Format == pdfFile {
		return pdfReader
	}
	return textReader
}

func (j job) run(ctx context.Context, data []byte) (Document, error) {
	switch {
	case len(data) > MaxBytes:
		return Document{}, fmt.Errorf("it is larger than %d MB; split it into smaller files", MaxBytes>>20)
	case len(data) == 0:
		return Document{}, ErrNoText
	case j.Format == sheetFile:
		folder, err := sandbox.NewFolder()
		if err != nil {
			return Document{}, sandbox.ErrUnavailable
		}
		defer func() { _ = folder.Remove() }() // its janitor deletes what is left
		j.Folder = folder.Path
	}
	got, err := j.reader().Read(ctx, j, sandbox.Bytes(data))
	switch {
	case err != nil:
		return Document{}, err
	case got.Workbook:
		return job{Format: sheetFile}.run(ctx, data)
	case got.hasWords():
		return got.Document, nil
	case len(got.Unread)+len(got.Pictures) > 0:
		return got.Document, ErrOnlyPictures
	}
	return Document{}, ErrNoText
}

// work runs in the child.
func work(j job, data []byte) (got result, err error) {
	if j.Pictures != nil {
		got.Images, err = pictures(j, data)
		return got, err
	}
	doc, err := parse(j, data)
	if errors.Is(err, errWorkbook) {
		return result{Workbook: true}, nil
	}
	return result{Document: finish(doc)}, err
}

func parse(j job, data []byte) (Document, error) {
	switch j.Format {
	case markdownFile:
		return decode(data, "utf-8", markdown)
	case jsonFile:
		return decode(data, "", indented)
	case htmlFile:
		return decode(data, declared("", data), structured(webpage.Read))
	case textPage:
		return decode(data, declared(j.ContentType, data), markdown)
	case htmlPage:
		return decode(data, declared(j.ContentType, data), structured(webpage.ReadArticle))
	case sheetFile:
		return readSheets(j, data)
	case officeFile:
		read, err := readOffice(data)
		return render(read), err
	case pdfFile:
		read, err := pdf.Read(data, maxSections, maxText)
		return render(read), err
	}
	return decode(data, "", plain)
}

// finish drops empty sections, and holds the rest to what the parent may be sent.
func finish(doc Document) Document {
	var kept []Section
	room := maxText
	for _, s := range doc.Sections {
		if strings.TrimSpace(s.Text) == "" {
			continue
		}
		if len(kept) == maxSections {
			doc.Truncated = true
			break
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
	doc.Title, doc.Sections = oneLine(doc.Title), kept
	return doc
}
