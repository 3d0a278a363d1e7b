// Package perceive reads files as package extract does, and has models read what
// that cannot: scanned pages and pictures (picture.go), and recordings (recording.go).
package perceive

import (
	"context"
	"crypto/sha256"
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/model"
)

// remembered is how many pictures' and recordings' texts are kept, so that reading a file again is not paid for again.
const remembered = 256

// A Reader is safe for concurrent use. A nil Reader uses no model.
type Reader struct {
	eyes   model.Model
	ears   *model.Transcriber
	known  *lru.Cache[[sha256.Size]byte, string]
	ration *ration
}

// New returns a Reader that shows pictures to eyes and plays recordings to ears. Either may be nil.
func New(eyes model.Model, ears *model.Transcriber) *Reader {
	if eyes == nil && ears == nil {
		return nil
	}
	known, _ := lru.New[[sha256.Size]byte, string](remembered) // the size is valid
	return &Reader{eyes: eyes, ears: ears, known: known}
}

// Rationed returns a Reader for work that nobody waits for, which makes at most so many calls an hour.
func (r *Reader) Rationed(perHour int) *Reader {
	if r == nil {
		return nil
	}
	return &Reader{r.eyes, r.ears, r.known, &ration{perHour: perHour}}
}

// Sees reports whether a model reads pictures.
func (r *Reader) Sees() bool { return r != nil && r.eyes != nil }

// Hears reports whether a model transcribes recordings.
func (r *Reader) Hears() bool { return r != nil && r.ears != nil }

// Version changes whenever the same file would give other text.
func (r *Reader) Version() string { return fmt.Sprint(extract.Version, r.Sees(), r.Hears()) }

func endsIn(name string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

// IsPicture reports whether a name is that of an image of a kind that models take.
func IsPicture(name string) bool { return endsIn(name, ".png", ".jpg", ".jpeg", ".gif", ".webp") }

// IsRecording reports whether a name is that of a file that transcription servers take.
func IsRecording(name string) bool {
	return endsIn(name, ".ogg", ".oga", ".opus", ".m4a", ".mp3", ".mp4", ".mpga", ".mpeg", ".wav", ".webm", ".flac")
}

// Supported reports whether a file of this name is worth giving to Read.
func (r *Reader) Supported(name string) bool {
	return extract.Supported(name) || r.Sees() && IsPicture(name) || r.Hears() && IsRecording(name)
}

// NameFor returns a name under which Read takes a picture or a recording of this Content-Type, or else "".
func (r *Reader) NameFor(contentType string) string {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	name := "linked." + strings.NewReplacer("x-", "", "wave", "wav").Replace(path.Base(mediaType))
	if r.Supported(name) && !extract.Supported(name) {
		return name
	}
	return ""
}

// Read is [extract.Read], for pictures and recordings too.
func (r *Reader) Read(ctx context.Context, name string, data []byte) (extract.Document, error) {
	switch {
	case r.Sees() && IsPicture(name):
		return whole(r.picture(ctx, data))
	case r.Hears() && IsRecording(name):
		return whole(r.recording(ctx, name, data))
	}
	doc, err := extract.Read(ctx, name, data)
	return r.Complete(ctx, data, doc, err)
}

func whole(text string, err error) (extract.Document, error) {
	switch {
	case err != nil:
		return extract.Document{}, err
	case text == "":
		return extract.Document{}, extract.ErrNoText
	}
	return extract.Document{Sections: []extract.Section{{Text: text}}, Transcribed: true}, nil
}

// once returns the text of a picture or a recording, and asks a model only if that is not known.
func (r *Reader) once(ctx context.Context, data []byte, ask func() (string, error)) (string, error) {
	key := sha256.Sum256(data)
	if text, ok := r.known.Get(key); ok {
		return text, nil
	}
	if err := r.ration.take(ctx); err != nil {
		return "", err
	}
	text, err := ask()
	if err != nil {
		return "", err
	}
	text = extract.Tidy(text)
	r.known.Add(key, text)
	return text, nil
}
