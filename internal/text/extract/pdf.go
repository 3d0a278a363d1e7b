package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/switchboard/switchboard/internal/text/sandbox"
)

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

func readPDF(data []byte) (Document, error) {
	if !strings.Contains(string(data[:min(len(data), 1024)]), "%PDF-") {
		return Document{}, errors.New("it is not a PDF")
	}
	pool, err := engine()
	if err != nil {
		return Document{}, sandbox.Unavailable(err)
	}
	worker, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return Document{}, sandbox.Unavailable(err)
	}
	defer worker.Close()
	return pages(worker, data)
}

func pages(worker pdfium.Pdfium, data []byte) (Document, error) {
	file, err := worker.OpenDocument(&requests.OpenDocument{File: &data})
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return Document{}, errors.New("it is encrypted; save a copy without the password")
	case err != nil:
		return Document{}, errors.New("the PDF is damaged")
	}
	count, err := worker.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file.Document})
	if err != nil {
		return Document{}, errors.New("the PDF is damaged")
	}
	var doc Document
	if title, err := worker.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: file.Document, Tag: "Title"}); err == nil {
		doc.Title = title.Value
	}
	for i, size := 0, 0; i < count.PageCount; i++ {
		if doc.Truncated = i == maxSections || size > maxText; doc.Truncated {
			break
		}
		text, ok := pageText(worker, requests.Page{ByIndex: &requests.PageByIndex{Document: file.Document, Index: i}})
		if !ok {
			doc.Unread = append(doc.Unread, i+1)
		}
		size += len(text)
		doc.Sections = append(doc.Sections, Section{fmt.Sprint("page ", i+1), text})
	}
	if len(doc.Unread) > 0 && len(doc.Unread) == len(doc.Sections) {
		return Document{}, errors.New("its pages are pictures with no text; run it through OCR first")
	}
	return doc, nil
}

// pageText reports false for a page that shows something but yields no text.
func pageText(worker pdfium.Pdfium, page requests.Page) (string, bool) {
	got, err := worker.GetPageText(&requests.GetPageText{Page: page})
	if err != nil {
		return "", false
	}
	if text := strings.TrimSpace(tidy(got.Text)); text != "" {
		return text, true
	}
	objects, err := worker.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	return "", err == nil && objects.Count == 0
}
