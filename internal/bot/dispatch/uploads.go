package dispatch

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/sheet"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/router"
)

const (
	uploadItem    = "upload"
	maxUploads    = 20
	maxImageBytes = 10 << 20
)

// kindOf also returns the size limit, which is zero for a file that cannot be read.
func kindOf(name string) (agents.UploadKind, int64) {
	switch {
	case sheet.Supported(name):
		return agents.Spreadsheet, sheet.MaxBytes
	case extract.Supported(name):
		return agents.Document, extract.MaxBytes
	case slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(name))):
		return agents.Image, maxImageBytes
	}
	return "", 0
}

func (t *turn) upload(it memory.Item) agents.Upload {
	kind, _ := kindOf(string(it.Value))
	return agents.Upload{ID: it.ID, Name: string(it.Value), Kind: kind, Read: func(ctx context.Context) ([]byte, error) {
		return t.Store.Content(ctx, uploadItem, it.ID)
	}}
}

// keepUploads stores the message's files with the conversation, and tells the
// question about them. A file that cannot be had costs only a note.
func (t *turn) keepUploads(ctx context.Context, place *place, q *agents.Question) error {
	for i, a := range t.Attachments {
		it := memory.Item{Kind: uploadItem, ID: fmt.Sprintf("%d-%d", t.job.Number, i), Key: t.job.Key, Value: []byte(a.Name)}
		if !slices.ContainsFunc(place.scope.Uploads, func(u agents.Upload) bool { return u.ID == it.ID }) {
			var err error
			if it.Content, err = t.download(ctx, a); err != nil {
				place.notes = append(place.notes, fmt.Sprintf("%s was not read: %v", a.Name, err))
				q.Context += fmt.Sprintf("The attached file %s could not be read.\n", a.Name)
				continue
			}
			if err := t.keep(ctx, place, it); err != nil {
				return err
			}
		}
		kind, _ := kindOf(a.Name)
		q.Uploads = append(q.Uploads, it.ID)
		q.Context += fmt.Sprintf("Attached %s: %s\n", kind, a.Name)
		if q.Text == "" && kind == agents.Spreadsheet {
			q.Text = "sql: Show me the first rows of " + a.Name
		}
	}
	if q.Text == "" {
		q.Text = "Summarise what I attached."
	}
	return nil
}

func (t *turn) download(ctx context.Context, a adapters.Attachment) ([]byte, error) {
	downloader, ok := t.adapter.(adapters.Downloader)
	switch _, limit := kindOf(a.Name); {
	case !ok || limit == 0:
		return nil, errors.New("only CSV, TSV, XLSX, Markdown, text, HTML, PDF and image files can be")
	case a.Size > limit:
		return nil, fmt.Errorf("it is over the limit of %d MB", limit>>20)
	default:
		return downloader.Download(ctx, t.Message, a, limit)
	}
}

// keep saves an upload in place of an earlier message's of the same name, or of the oldest if there is no room.
func (t *turn) keep(ctx context.Context, place *place, it memory.Item) error {
	if err := t.job.Put(ctx, it); err != nil {
		return err
	}
	uploads := place.scope.Uploads
	old := slices.IndexFunc(uploads, func(u agents.Upload) bool {
		return u.Name == string(it.Value) && !strings.HasPrefix(u.ID, fmt.Sprint(t.job.Number, "-"))
	})
	if old < 0 && len(uploads) >= maxUploads {
		old = 0
		place.notes = append(place.notes, fmt.Sprintf("A conversation keeps %d files, so I let go of %s.", maxUploads, uploads[0].Name))
	}
	if old >= 0 {
		if err := t.Store.Remove(ctx, memory.Item{Kind: uploadItem, ID: uploads[old].ID}); err != nil {
			return err
		}
		place.scope.Uploads = slices.Delete(uploads, old, old+1)
	}
	place.scope.Uploads = append(place.scope.Uploads, t.upload(it))
	return nil
}

func (p *place) unseenImages(result router.Result) (notes []string) {
	for _, u := range p.scope.Uploads {
		if u.Kind == agents.Image && slices.Contains(result.Question.Uploads, u.ID) && !slices.Contains(result.Answer.Seen, u.ID) {
			notes = append(notes, u.Name+" was not read: the model that answered is not set up to see images.")
		}
	}
	return notes
}
