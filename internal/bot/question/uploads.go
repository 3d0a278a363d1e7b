package question

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/sheet"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/router"
)

const maxUploads = 20

// kindOf also returns the size limit, which is zero for a file that cannot be read. A recording is a document, once transcribed.
func kindOf(name string, files *perceive.Reader) (agents.UploadKind, int64) {
	switch {
	case sheet.Supported(name):
		return agents.Spreadsheet, sheet.MaxBytes
	case perceive.IsPicture(name):
		return agents.Image, perceive.MaxPictureBytes
	case perceive.IsRecording(name) && files.Hears():
		return agents.Document, perceive.MaxRecordingBytes
	case perceive.IsRecording(name):
		return agents.Document, 0
	case extract.Possible(name):
		return agents.Document, extract.MaxBytes
	}
	return "", 0
}

func storedUpload(store record.Reader, id, name string) agents.Upload {
	kind, _ := kindOf(name, nil)
	return agents.Upload{ID: id, Name: name, Kind: kind, Read: func(ctx context.Context) ([]byte, error) {
		return store.Content(ctx, record.UploadKind, id)
	}}
}

// fetchUpload returns the step that fetches the message's ith file or, after
// the last, starts the run. Each file is a step of its own, so that it is saved
// and out of memory before the next is fetched. A file that cannot be had costs only a note.
func (a *asking) fetchUpload(i int) handler.Step {
	r := a.request
	if i == len(r.Attachments) {
		return a.start
	}
	return func(ctx context.Context, _ func(any)) (*handler.Result, error) {
		file := r.Attachments[i]
		upload := storedUpload(r.Store, fmt.Sprintf("%d-%d", r.Job.Number, i), file.Name)
		result := &handler.Result{Next: a.fetchUpload(i + 1)}
		savedBeforeACrash := slices.ContainsFunc(a.scope.Uploads, func(u agents.Upload) bool { return u.ID == upload.ID })
		if !savedBeforeACrash {
			content, problem := download(ctx, r, file)
			var said string
			if problem == "" {
				said, problem = a.examine(ctx, upload, content)
			}
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if a.takeAsQuestion(ctx, file.Name, said) {
				return result, nil
			}
			if problem != "" {
				a.note(problem)
				a.unread = append(a.unread, problem)
				a.attached = append(a.attached, fmt.Sprintf("The attached file %s could not be read.", file.Name))
				return result, nil
			}
			result.Save = []memory.Item{{Kind: record.UploadKind, ID: upload.ID, Key: r.Job.Key,
				Value: []byte(file.Name), Content: content}}
			result.Discard = a.makeRoom(ctx, file.Name)
			a.scope.Uploads = append(a.scope.Uploads, upload)
		}
		a.uploadIDs = append(a.uploadIDs, upload.ID)
		a.attached = append(a.attached, fmt.Sprintf("Attached %s: %s", upload.Kind, file.Name))
		return result, nil
	}
}

// download returns a file's content or else, in words for the person, why it cannot be had.
func download(ctx context.Context, r *handler.Request, file adapters.Attachment) (content []byte, problem string) {
	downloader, canDownload := r.Platform.(adapters.Downloader)
	_, limit := kindOf(file.Name, r.Files)
	switch {
	case file.Content != "":
		return []byte(file.Content), ""
	case !canDownload:
		return nil, notice.NoFilesHere.Text(ctx, file.Name)
	case limit == 0 && perceive.IsRecording(file.Name):
		return nil, notice.NoTranscription.Text(ctx, file.Name)
	case limit == 0:
		return nil, notice.UploadOfOtherKind.Text(ctx, file.Name)
	case file.Size > limit:
		return nil, notice.UploadTooLarge.Text(ctx, file.Name, limit>>20)
	}
	content, err := downloader.Download(ctx, r.Message, file, limit)
	if err != nil {
		return nil, notice.UploadUnread.Text(ctx, file.Name, err.Error())
	}
	return content, ""
}

// makeRoom lets go of an earlier message's file of the same name or, if the
// conversation is full, of its oldest. It returns what must leave the store.
func (a *asking) makeRoom(ctx context.Context, name string) []memory.Item {
	uploads := a.scope.Uploads
	ofThisMessage := fmt.Sprint(a.request.Job.Number, "-")
	old := slices.IndexFunc(uploads, func(u agents.Upload) bool { return u.Name == name && !strings.HasPrefix(u.ID, ofThisMessage) })
	if old < 0 {
		if len(uploads) < maxUploads {
			return nil
		}
		old = 0
		a.note(notice.UploadLetGo.Text(ctx, maxUploads, uploads[old].Name))
	}
	gone := memory.Item{Kind: record.UploadKind, ID: uploads[old].ID}
	a.scope.Uploads = slices.Delete(uploads, old, old+1)
	return []memory.Item{gone}
}

// impliedQuestion is what files ask that come without a typed word.
func (a *asking) impliedQuestion(ctx context.Context) string {
	if a.spoken != "" {
		return a.spoken
	}
	open := a.request.Router.Experts(a.scoped(ctx))
	for _, u := range a.scope.Uploads {
		i := slices.IndexFunc(open, func(e *agents.Expert) bool { return e.Previews == u.Kind })
		if i >= 0 && slices.Contains(a.uploadIDs, u.ID) {
			return open[i].Name + ": " + notice.ShowFirstRows.Text(ctx, u.Name)
		}
	}
	return notice.SummariseAttached.Text(ctx)
}

// unseenImages returns a note for each of the question's images that no model was shown.
func (a *asking) unseenImages(ctx context.Context, ended router.Result) (notes []string) {
	for _, u := range a.scope.Uploads {
		cameAlong := slices.Contains(ended.Question.Uploads, u.ID)
		described := slices.Contains(a.carried.Notes, notice.PutIntoWords.Text(ctx, u.Name))
		if u.Kind == agents.Image && cameAlong && !described && !slices.Contains(ended.Answer.Seen, u.ID) {
			notes = append(notes, notice.ImageUnseen.Text(ctx, u.Name))
		}
	}
	return notes
}
