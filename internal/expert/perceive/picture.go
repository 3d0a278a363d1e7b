package perceive

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const (
	// MaxPictureBytes is the size of the largest picture that a model is shown.
	MaxPictureBytes = 10 << 20
	// maxPictures is how many of one file's scanned pages and pictures a model is shown, and atOnce how many side by side.
	maxPictures, atOnce = 20, 3
)

var (
	//go:embed prompts/picture.tmpl
	promptText   string
	instructions = prompt.New[struct{}]("picture", promptText)
)

// Complete has a model read the scanned pages, and then the large pictures, of what
// extract made of data. Those past the budget stay named as unread.
func (r *Reader) Complete(ctx context.Context, data []byte, doc extract.Document, err error) (extract.Document, error) {
	wanted := slices.Concat(doc.Unread, doc.Pictures)
	if !r.Sees() || len(wanted) == 0 || err != nil && !errors.Is(err, extract.ErrOnlyPictures) {
		return doc, err
	}
	wanted = wanted[:min(len(wanted), maxPictures)]
	agents.Status(ctx, "%s", notice.ReadingPictures.Text(ctx))
	pictures, failure := extract.Pictures(ctx, data, wanted)
	texts, read := make([]string, len(pictures)), make([]bool, len(pictures))
	calls, stillWorks := errgroup.WithContext(ctx)
	calls.SetLimit(atOnce)
	for i, picture := range pictures {
		calls.Go(func() (err error) {
			if picture != nil && stillWorks.Err() == nil { // after one failure, no more calls are begun
				texts[i], err = r.picture(ctx, picture)
				read[i] = err == nil
			}
			return err
		})
	}
	failure = cmp.Or(calls.Wait(), failure)
	doc.Provisional = failure != nil
	for i, text := range texts {
		if read[i] {
			doc.Fill(wanted[i], text)
		}
	}
	switch {
	case ctx.Err() != nil:
		return extract.Document{}, ctx.Err()
	case err == nil, len(doc.Perceived) > 0, doc.Described > 0:
		return doc, nil
	case len(doc.Unread)+len(doc.Pictures) == 0:
		return doc, extract.ErrNoText
	}
	return doc, cmp.Or(failure, err)
}

// picture returns what a model reads in one, which is empty if it is blank.
func (r *Reader) picture(ctx context.Context, data []byte) (string, error) {
	if !extract.IsPicture(data) || len(data) > MaxPictureBytes {
		return "", notice.NotAPicture.Err(ctx, MaxPictureBytes>>20)
	}
	eyes := agents.ScopeOf(ctx).ModelOr(r.eyes)
	if !eyes.Info().Vision {
		eyes = r.eyes
	}
	return r.once(ctx, data, func() (string, error) {
		system, err := instructions.Render(ctx, struct{}{})
		if err != nil {
			return "", err
		}
		shown := model.Message{Role: model.User, Text: "Write out this picture.", Images: [][]byte{data}}
		reply, err := model.Complete(ctx, eyes, model.Request{Purpose: "picture", System: system, Messages: []model.Message{shown}})
		switch text := strings.TrimSpace(reply.Text); {
		case err != nil:
			slog.WarnContext(ctx, "a picture could not be read", "error", err)
			return "", cmp.Or(ctx.Err(), notice.PictureNotRead.Err(ctx))
		case strings.Trim(text, ".*") == "BLANK":
			return "", nil
		case reply.CutOff:
			return text + "\n\n[the rest of this picture was not read]", nil
		default:
			return text, nil
		}
	})
}
