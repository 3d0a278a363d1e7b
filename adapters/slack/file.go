package slack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// upload shares p's file and returns the file's id. A share takes no metadata,
// so the key is the id of its caption's block.
func (a *Adapter) upload(ctx context.Context, p adapters.Post) (string, error) {
	f, in := p.Files[0], p.To.Conversation
	content, size, err := contentOf(f)
	if err != nil {
		return "", fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	}
	defer content.Close()
	switch {
	case size == 0 || f.Name == "":
		return "", fmt.Errorf("%w: Slack takes no file that is empty or has no name", adapters.ErrUndeliverable)
	case ephemeral(p) && p.Private:
		return "", fmt.Errorf("%w: Slack cannot show a file to one person in a channel", adapters.ErrUndeliverable)
	}
	if in.Thread != "" && a.budget.affords(readThread, false) { // a share does not say whether it found its thread
		if _, err := a.read(ctx, span{in: in, before: in.Thread}, 1); refused(err, "thread_not_found") {
			return "", err
		}
	}
	var slot struct {
		ID  string `json:"file_id"`
		URL string `json:"upload_url"`
	}
	err = a.invoke(ctx, "files.getUploadURLExternal", args{"filename": f.Name, "length": size}, &slot)
	if err == nil {
		err = a.call(ctx, uploadBytes, func(ctx context.Context) error {
			return a.api.UploadToURL(ctx, slackgo.UploadToURLParameters{UploadURL: slot.URL, Filename: f.Name, Reader: content})
		})
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", chat.ErrNotShared, err)
	}
	share := args{"files": []slackgo.FileSummary{{ID: slot.ID, Title: f.Name}}, "channel_id": in.Channel, "thread_ts": in.Thread,
		"blocks": []slackgo.Block{slackgo.NewContextBlock(p.Key, plain(f.Name, maxSection))}}
	err = a.invoke(ctx, "files.completeUploadExternal", share, nil)
	if is(err, badForm) { // a file that a crash could double is better than none
		delete(share, "blocks")
		err = a.invoke(ctx, "files.completeUploadExternal", share, nil)
	}
	return slot.ID, err
}

func contentOf(f adapters.File) (_ io.ReadCloser, size int64, _ error) {
	if f.Path == "" {
		return io.NopCloser(bytes.NewReader(f.Data)), int64(len(f.Data)), nil
	}
	info, err := os.Stat(f.Path)
	if err != nil {
		return nil, 0, err
	}
	file, err := os.Open(f.Path)
	return file, info.Size(), err
}

// MaxFileBytes returns Slack's limit of 1 GB, which is the same everywhere.
func (a *Adapter) MaxFileBytes(adapters.Message) int64 { return 1e9 }

func (a *Adapter) removeFile(ctx context.Context, id string) error {
	err := a.invoke(ctx, "files.delete", args{"file": id}, nil)
	if refused(err, "file_not_found", "file_deleted") {
		return nil
	}
	return err
}

// Download returns the content of a file, up to limit bytes. The bot's token
// goes only to Slack's own hosts.
func (a *Adapter) Download(ctx context.Context, _ adapters.Message, f adapters.Attachment, limit int64) ([]byte, error) {
	if f.Content != "" {
		return []byte(f.Content), nil
	}
	if f.URL == "" { // in a Slack Connect channel, an event has only the file's id
		var info struct {
			File struct {
				URL  string `json:"url_private_download"`
				Size int64
			}
		}
		if err := a.invoke(ctx, "files.info", args{"file": f.ID}, &info); err != nil {
			return nil, explain(ctx, err)
		}
		f.URL, f.Size = info.File.URL, info.File.Size
	}
	if f.URL == "" {
		return nil, errors.New(notice.NotStoredInSlack.Text(ctx))
	}
	content, err := boundedBuffer{limit: limit}, errTooLarge
	if f.Size <= limit {
		err = a.call(ctx, downloadBytes, func(ctx context.Context) error { return a.api.GetFileContext(ctx, f.URL, &content) })
	}
	switch {
	case err == nil:
		return content.data, nil
	case errors.Is(err, errTooLarge):
		return nil, errors.New(notice.DownloadTooLarge.Text(ctx, limit))
	case status(err) == http.StatusNotFound:
		return nil, errors.New(notice.DownloadDeleted.Text(ctx))
	case status(err) == http.StatusForbidden || strings.Contains(err.Error(), "sign-in page"): // slack-go has no type for this
		return nil, errors.New(notice.NeedsScope.Text(ctx, "files:read"))
	}
	return nil, explain(ctx, err)
}

var errTooLarge = errors.New("too large")

type boundedBuffer struct {
	data  []byte
	limit int64
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if int64(len(b.data)+len(p)) > b.limit {
		return 0, errTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
