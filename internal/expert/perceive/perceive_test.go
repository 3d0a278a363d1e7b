package perceive_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/samples"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/model"
)

func seeing(t *testing.T, response modelsim.Response) (*perceive.Reader, *modelsim.Server) {
	server := modelsim.New(func(modelsim.Request) modelsim.Response { return response })
	t.Cleanup(server.Close)
	eyes, err := model.New(model.Config{BaseURL: server.URL, Name: modelsim.Name, Vision: true})
	if err != nil {
		t.Fatal(err)
	}
	return perceive.New(eyes, nil), server
}

// album is a Word file of different screenshots and nothing else.
func album(pictures int) []byte {
	parts, body := samples.Parts{}, ""
	var related []string
	for i := range pictures {
		parts[fmt.Sprintf("word/%d.png", i)] = samples.PNG(i + 1)
		related = append(related, fmt.Sprintf("p%d image %[1]d.png", i))
		body += fmt.Sprintf(`<w:p><w:r><inline><extent cx="4000000" cy="4000000"/><blip r:embed="p%d"/></inline></w:r></w:p>`, i)
	}
	parts["word/_rels/document.xml.rels"] = samples.Relations(related...)
	return []byte(samples.DOCX(body, parts))
}

func TestPicturesAreReadOnceAndWithinTheBudget(t *testing.T) {
	reader, server := seeing(t, modelsim.Response{Text: "Code 4471"})
	for range 2 {
		doc, err := reader.Read(t.Context(), "a.docx", album(23))
		const gaps = "3 large pictures were not read, and a model read 20 pictures, and may have made mistakes"
		if err != nil || strings.Count(doc.Text(), "Code 4471") != 20 || doc.Gaps(t.Context()) != gaps || doc.Provisional {
			t.Fatalf("got %+v, %v; gaps %q", doc, err, doc.Gaps(t.Context()))
		}
	}
	if calls := len(server.Requests()); calls != 20 {
		t.Errorf("%d calls, want 20", calls)
	}
}

func TestARationLeavesTheRestForLater(t *testing.T) {
	reader, server := seeing(t, modelsim.Response{Text: "Code 4471"})
	rationed := reader.Rationed(2)
	if doc, err := rationed.Read(t.Context(), "a.docx", album(5)); err != nil || !doc.Provisional || len(doc.Pictures) != 3 {
		t.Errorf("got %+v, %v", doc, err)
	}
	if _, err := rationed.Read(t.Context(), "a.png", []byte(samples.PNG(99))); err == nil || !strings.Contains(err.Error(), "waits its turn") {
		t.Errorf("error = %v", err)
	}
	if doc, err := reader.Read(t.Context(), "a.docx", album(5)); err != nil || doc.Described != 5 || len(server.Requests()) != 5 {
		t.Errorf("with no ration: got %+v, %v after %d calls", doc, err, len(server.Requests()))
	}
}

func TestWhatNoModelReadsIsNamed(t *testing.T) {
	var blind *perceive.Reader
	if _, err := blind.Read(t.Context(), "a.docx", album(1)); !errors.Is(err, extract.ErrOnlyPictures) || blind.Supported("a.png") {
		t.Errorf("with no model: error = %v", err)
	}
	blank, _ := seeing(t, modelsim.Response{Text: "BLANK."})
	if _, err := blank.Read(t.Context(), "a.docx", album(1)); !errors.Is(err, extract.ErrNoText) {
		t.Errorf("a blank picture: error = %v", err)
	}
	if _, err := blank.Read(t.Context(), "a.png", []byte("<html>")); err == nil || !strings.Contains(err.Error(), "not a PNG") {
		t.Errorf("a false picture: error = %v", err)
	}
	failing, _ := seeing(t, modelsim.Response{Status: http.StatusForbidden})
	if doc, err := failing.Read(t.Context(), "a.docx", album(1)); err == nil || !strings.Contains(err.Error(), "try again") || !doc.Provisional {
		t.Errorf("with a failing model: got %+v, %v", doc, err)
	}
}
