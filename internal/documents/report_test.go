package documents_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/documents"
)

func TestTheLogTellsAPartlyReadFileFromAnUnreadOne(t *testing.T) {
	for partial, want := range map[bool]string{true: "a document is read in part", false: "could not read a document"} {
		var log strings.Builder
		documents.Problem{File: "a.pptx", Partial: partial}.Log(slog.New(slog.NewTextHandler(&log, nil)))
		if !strings.Contains(log.String(), want) {
			t.Errorf("logged %q, want %q", log.String(), want)
		}
	}
}
