package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	maxPages      = 5000
	pdfWorkers    = 2
	pdfMemory     = 512 << 20 // for each worker
	wasmPageBytes = 64 << 10
	pdfIdle       = 10 * time.Minute
)

// engine is PDFium, which takes seconds to compile and much memory to keep, so
// it starts with the first PDF and stops when none has come for a while.
var engine struct {
	sync.Mutex
	pool  pdfium.Pool
	users int
	idle  *time.Timer
}

func acquireEngine() (pdfium.Pool, error) {
	engine.Lock()
	defer engine.Unlock()
	if engine.pool == nil {
		pool, err := webassembly.Init(webassembly.Config{
			Context: experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
			MaxIdle: pdfWorkers, MaxTotal: pdfWorkers,
			FSConfig: wazero.NewFSConfig(), // left nil, it would mount the whole disk
			RuntimeConfig: wazero.NewRuntimeConfig().
				WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
				WithMemoryLimitPages(pdfMemory / wasmPageBytes).
				WithCloseOnContextDone(true),
			Stdout: io.Discard, Stderr: io.Discard,
		})
		if err != nil {
			return nil, fmt.Errorf("start the PDF reader: %w", err)
		}
		engine.pool, engine.idle = pool, time.AfterFunc(pdfIdle, stopIdleEngine)
	}
	engine.users++
	return engine.pool, nil
}

func releaseEngine() {
	engine.Lock()
	defer engine.Unlock()
	engine.users--
	engine.idle.Reset(pdfIdle)
}

func stopIdleEngine() {
	engine.Lock()
	defer engine.Unlock()
	if engine.users == 0 && engine.pool != nil {
		engine.pool.Close()
		engine.pool = nil
	}
}

func readPDF(ctx context.Context, data []byte) (Document, error) {
	if !strings.Contains(string(data[:min(len(data), 1024)]), "%PDF-") {
		return Document{}, errors.New("it is not a PDF")
	}
	pool, err := acquireEngine()
	if err != nil {
		return Document{}, err
	}
	defer releaseEngine()
	worker, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return Document{}, fmt.Errorf("start the PDF reader: %w", err)
	}
	// Only Kill can interrupt a page that never ends.
	spare := context.AfterFunc(ctx, func() { _ = worker.Kill() })
	defer func() {
		if spare() {
			worker.Close()
		}
	}()
	return pages(ctx, worker, data)
}

func pages(ctx context.Context, worker pdfium.Pdfium, data []byte) (Document, error) {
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
	for i, size := 0, 0; i < count.PageCount && ctx.Err() == nil; i++ {
		if doc.Truncated = i == maxPages || size > maxText; doc.Truncated {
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
