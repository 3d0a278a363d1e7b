package extract

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/sandbox"
)

type format int

const (
	unsupported format = iota
	textFile
	markdownFile
	htmlFile
	pdfFile
	textPage
	htmlPage
)

// A job tells the child how to read its bytes.
type job struct {
	Format      format
	ContentType string // of a page
}

var (
	textReader = &sandbox.Reader[job, Document]{
		Name: "document", Func: parse, Memory: 384 << 20, Time: 20 * time.Second, AtOnce: 2, Linger: 10 * time.Second,
	}
	// PDFs have a child of their own, whose budget also pays for starting PDFium.
	pdfReader = &sandbox.Reader[job, Document]{
		Name: "pdf", Func: parse, Memory: 640 << 20, Time: 2 * time.Minute, AtOnce: 1, Linger: 10 * time.Minute,
	}
)

func init() {
	textReader.Serve()
	pdfReader.Serve()
}

func (j job) run(ctx context.Context, data []byte) (Document, error) {
	switch {
	case len(data) > MaxBytes:
		return Document{}, fmt.Errorf("it is larger than %d MB; split it into smaller files", MaxBytes>>20)
	case len(data) == 0:
		return Document{}, ErrNoText
	}
	reader := textReader
	if j.Format == pdfFile {
		reader = pdfReader
	}
	doc, err := reader.Read(ctx, j, sandbox.Bytes(data))
	if err == nil && len(doc.Sections) == 0 {
		return Document{}, ErrNoText
	}
	return doc, err
}

// parse runs in the child.
func parse(j job, data []byte) (doc Document, err error) {
	switch j.Format {
	case textFile:
		doc, err = decode(data, "", plain)
	case markdownFile:
		doc, err = decode(data, "utf-8", markdown)
	case htmlFile:
		doc, err = decode(data, declared("", data), wholeHTML)
	case textPage:
		doc, err = decode(data, declared(j.ContentType, data), markdown)
	case htmlPage:
		doc, err = decode(data, declared(j.ContentType, data), article)
	case pdfFile:
		doc, err = readPDF(data)
	}
	return finish(doc), err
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
