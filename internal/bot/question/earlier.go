package question

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// An earlierFile came with another message than the question. It is fetched and
// kept only once an expert reads it, so one that no question needs is never stored.
type earlierFile struct {
	request *handler.Request
	id      string
	file    adapters.Attachment
	// owner is who posted it, and not who asks about it.
	owner string

	mu      sync.Mutex
	saved   bool
	problem string
}

func (f *earlierFile) read(ctx context.Context) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.request
	switch {
	case f.problem != "":
		return nil, errors.New(f.problem)
	case f.saved:
		return r.Store.Content(ctx, record.UploadKind, f.id)
	}
	content, problem := download(ctx, r, f.file)
	if ctx.Err() != nil { // a wrong guess at the route was abandoned; the right expert may yet read it
		return nil, ctx.Err()
	}
	if f.problem = problem; problem != "" {
		return nil, errors.New(problem)
	}
	err := r.Job.Put(ctx, memory.Item{Kind: record.UploadKind, ID: f.id, Key: r.Job.Key, Asker: f.owner,
		Value: []byte(f.file.Name), Content: content})
	f.saved = err == nil
	return content, err
}

// offerFiles adds an entry's files to the scope. Those that are fresh have not been
// before the bot yet, and those that the question points to count as its own.
func (s *sight) offerFiles(ctx context.Context, e chat.Entry, fresh, pointedTo bool) {
	for i, file := range e.Files {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%d\n%s", s.request.Conversation, e.ID, i, file.ID+file.Content))
		id := fmt.Sprintf("earlier-%x", sum[:12])
		kind, limit := kindOf(file.Name, s.request.Files)
		held := slices.IndexFunc(s.scope.Uploads, func(u agents.Upload) bool {
			return u.ID == id || u.Name == file.Name && !strings.HasPrefix(u.ID, "earlier-") && (!fresh || e.Addressed)
		})
		switch {
		case held >= 0:
			id = s.scope.Uploads[held].ID
		case limit == 0 || file.Size > limit:
			if fresh {
				_, problem := download(ctx, s.request, file) // it says why, and fetches nothing
				s.note(problem)
			}
			continue
		case len(s.scope.Uploads) >= maxUploads:
			if fresh {
				s.note(notice.NoRoomForFile.Text(ctx, file.Name, maxUploads))
			}
			continue
		default:
			f := &earlierFile{request: s.request, id: id, file: file}
			if !e.Own && e.Writer != "" {
				f.owner = record.AskerOf(adapters.Message{Conversation: s.request.Conversation, From: adapters.User{ID: e.Writer}})
			}
			s.earlier = append(s.earlier, f)
			// The question's own files stay the newest.
			upload := agents.Upload{ID: id, Name: file.Name, Kind: kind, Read: f.read}
			s.scope.Uploads = slices.Insert(s.scope.Uploads, max(0, len(s.scope.Uploads)-len(s.uploadIDs)), upload)
		}
		if pointedTo || fresh && !s.picksExpert() {
			s.q.Uploads = append(s.q.Uploads, id)
		}
	}
}

// namesFileOf reports whether the question has the name of one of an entry's files, with or without its ending.
func (s *sight) namesFileOf(e chat.Entry) bool {
	return slices.ContainsFunc(e.Files, func(f adapters.Attachment) bool {
		stem := strings.TrimSuffix(f.Name, path.Ext(f.Name))
		return len(stem) > 2 && strings.Contains(strings.ToLower(s.q.Text), strings.ToLower(stem))
	})
}

// noteEarlierFiles says which of the earlier files that an expert wanted could not be had.
func (a *asking) noteEarlierFiles() {
	for _, f := range a.earlier {
		f.mu.Lock()
		if f.problem != "" {
			a.note(f.problem)
		}
		f.mu.Unlock()
	}
}
