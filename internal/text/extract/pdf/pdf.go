// Package pdf reads PDF files with PDFium. It must run in a sandbox.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/sandbox"
)

const (
	// maxHandles is how many objects are looked at before the file is opened anew, as the library frees none until then.
	maxHandles = 200_000
	// pictureSide is enough pixels for small print, and about what models scale a picture down to.
	pictureSide = 1600
)

var errDamaged = errors.New("the PDF is damaged")

// engine is PDFium, which takes seconds to compile, so a child keeps it for the next file.
var engine = sync.OnceValues(func() (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal: 1,
		FSConfig: wazero.NewFSConfig(), // left nil, it would mount the whole disk
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			// Its checks return to Go. An endless loop without them would stall the
			// garbage collector, and with it the sandbox's watch on the limits.
			WithCloseOnContextDone(true),
		Stdout: io.Discard, Stderr: io.Discard,
	})
})

// A file is an open PDF.
type file struct {
	pdfium.Pdfium
	data    []byte
	doc     references.FPDF_DOCUMENT
	form    references.FPDF_FORMHANDLE // is made when the first field is met
	handles int
}

func (f *file) open() error {
	if !bytes.Contains(f.data[:min(len(f.data), 1024)], []byte("%PDF-")) {
		return errors.New("it is not a PDF")
	}
	f.close()
	pool, err := engine()
	if err == nil {
		f.Pdfium, err = pool.GetInstanceWithContext(context.Background())
	}
	if err != nil {
		return sandbox.Unavailable(err)
	}
	opened, err := f.OpenDocument(&requests.OpenDocument{File: &f.data})
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return errors.New("it is encrypted; save a copy without the password")
	case err != nil:
		return errDamaged
	}
	f.doc = opened.Document
	return nil
}

func (f *file) close() {
	if f.Pdfium != nil {
		_ = f.Close() // its memory is dropped in any case
	}
	*f = file{data: f.data}
}

func (f *file) page(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: f.doc, Index: index}}
}

// value is the result of a call or, if it failed, an empty one. A part of a page that PDFium cannot describe is as good as absent.
func value[T any](result *T, err error) T {
	if err != nil || result == nil {
		return *new(T)
	}
	return *result
}

// Read stops after maxPages, or at the page that passes room bytes of text.
func Read(data []byte, maxPages, room int) (doc form.Document, err error) {
	f := &file{data: data}
	defer f.close()
	if err := f.open(); err != nil {
		return doc, err
	}
	if value(f.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: f.doc})).FormType == enums.FPDF_FORMTYPE_XFA_FULL {
		return doc, errors.New("it is an XFA form, which only Adobe's programs show; print it to a new PDF")
	}
	count := value(f.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.doc})).PageCount
	if count == 0 {
		return doc, errDamaged
	}
	doc.Title = value(f.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.doc, Tag: "Title"})).Value
	doc.Pictures = form.Pictures{}
	var before []form.Block
	for i := range count {
		if doc.Truncated = i == maxPages || room < 0; doc.Truncated {
			break
		}
		if f.handles > maxHandles {
			if err := f.open(); err != nil {
				return doc, err
			}
		}
		page := f.readPage(f.page(i))
		blocks := page.blocks
		if page.unread {
			doc.Unread = append(doc.Unread, i+1)
		} else if page.picture.area() > 0 {
			blocks = append(blocks, doc.Pictures.Add(i+1, nil)...)
		}
		carryHeader(before, blocks)
		before, room = blocks, room-len(form.Flat(blocks))
		doc.Blocks = append(append(doc.Blocks, form.Block{Kind: form.Place, Text: fmt.Sprint("page ", i+1)}), blocks...)
	}
	return doc, nil
}

// carryHeader gives a table that goes on from the page before the header that it has there. A running head or foot may lie between.
func carryHeader(before, page []form.Block) {
	isTable := func(b form.Block) bool { return b.Kind == form.Table }
	hasDigits := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsDigit) }
	first := slices.IndexFunc(page, isTable)
	if first < 0 || first > 1 {
		return
	}
	for _, b := range slices.Backward(before[max(len(before)-3, 0):]) {
		if !isTable(b) {
			continue
		}
		header, top, last := b.Rows[0], page[first].Rows[0], b.Rows[len(b.Rows)-1]
		for i := range header {
			if len(top) == len(header) && !hasDigits(header[i]) && hasDigits(last[i]) && hasDigits(top[i]) {
				page[first].Rows = slices.Insert(page[first].Rows, 0, header)
				break
			}
		}
		return
	}
}

// Pictures draws pages, which count from 1, as JPEG. One that cannot be drawn is nil.
func Pictures(data []byte, pages []int) ([][]byte, error) {
	f := &file{data: data}
	defer f.close()
	if err := f.open(); err != nil {
		return nil, err
	}
	all := make([][]byte, len(pages))
	for i, number := range pages {
		drawn, err := f.RenderPageInPixels(&requests.RenderPageInPixels{Page: f.page(number - 1), Width: pictureSide, Height: pictureSide,
			RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT})
		if err != nil {
			continue
		}
		var picture bytes.Buffer
		shown := onWhite(drawn.Result.RenderedImage, f.frame(f.page(number-1), drawn.Result.RenderedImage.Bounds()))
		if jpeg.Encode(&picture, shown, &jpeg.Options{Quality: 85}) == nil {
			all[i] = picture.Bytes()
		}
		drawn.Cleanup()
	}
	return all, nil
}
