package question

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// maxSpokenTokens is about two minutes of speech. A longer recording is not a question, but something to ask about.
const maxSpokenTokens = 400

// examine finds out now if a document cannot be read, so that the reply says why whichever expert writes it.
// It returns what is said in a recording.
func (a *asking) examine(ctx context.Context, file agents.Upload, content []byte) (said, problem string) {
	var err error
	switch {
	case perceive.IsRecording(file.Name):
		var doc extract.Document
		if doc, err = a.request.Files.Read(ctx, file.Name, content); errors.Is(err, extract.ErrNoText) {
			err = notice.NoSpeech.Err(ctx)
		}
		said = doc.Text()
	case file.Kind == agents.Document:
		err = extract.Check(ctx, file.Name, content)
	}
	if err != nil {
		return "", notice.UploadUnread.Text(ctx, file.Name, err.Error())
	}
	return said, ""
}

// takeAsQuestion reports whether a recording is the message's question, as a short one with no typed words is.
func (a *asking) takeAsQuestion(ctx context.Context, name, said string) bool {
	if said == "" || a.request.Text != "" || a.spoken != "" || model.Tokens(said) > maxSpokenTokens {
		return false
	}
	a.spoken = said
	a.note(notice.Heard.Text(ctx, name, clip.Line(said, 300)))
	return true
}

// perceiveFiles puts into words the question's recordings, and its images if the model that answers cannot see.
func (s *sight) perceiveFiles(ctx context.Context) {
	files := s.request.Files
	if files == nil {
		return
	}
	for _, u := range s.scope.Uploads {
		unseen := u.Kind == agents.Image && files.Sees() && !s.model().Info().Vision
		if !slices.Contains(s.q.Uploads, u.ID) || !unseen && !perceive.IsRecording(u.Name) {
			continue
		}
		content, err := u.Read(ctx)
		if err != nil {
			continue // an earlier file's problem is noted with the answer
		}
		doc, err := files.Read(ctx, u.Name, content)
		if err != nil {
			s.note(notice.UploadUnread.Text(ctx, u.Name, err.Error()))
			continue
		}
		text := clip.Tokens(doc.Text(), max(s.room/2, maxSpokenTokens))
		if text != doc.Text() {
			text += " [the rest is left out here]"
		}
		s.add(fmt.Sprintf("What a model made out in %s:\n%s", u.Name, text))
		s.q.Private = true
		s.note(notice.PutIntoWords.Text(ctx, u.Name))
	}
}
