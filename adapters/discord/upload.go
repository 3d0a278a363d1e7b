package discord

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/textproto"
	"os"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
)

// sizeOf returns 0 for a file that is not on disk after all, which fails when it is posted.
func sizeOf(f adapters.File) int64 {
	if f.Path == "" {
		return int64(len(f.Data))
	}
	info, err := os.Stat(f.Path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// An upload is a multipart form that reads its files as it is sent. discordgo's holds them all in memory.
type upload struct {
	contentType string
	parts       []io.Reader
	size        int64
	open        []*os.File
}

func newUpload(payload []byte, files []adapters.File) (_ *upload, err error) {
	var framing bytes.Buffer
	form := multipart.NewWriter(&framing)
	u := &upload{contentType: form.FormDataContentType()}
	// Writes to a buffer cannot fail.
	_, _ = form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {`form-data; name="payload_json"`}, "Content-Type": {"application/json"},
	})
	framing.Write(payload)
	for i, f := range files {
		_, _ = form.CreateFormFile(fmt.Sprintf("files[%d]", i), clip.OneLine(f.Name))
		u.add(bytes.Clone(framing.Bytes()))
		framing.Reset()
		if err := u.addFile(f); err != nil {
			u.close()
			return nil, fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
		}
	}
	_ = form.Close()
	u.add(framing.Bytes())
	return u, nil
}

func (u *upload) add(data []byte) {
	u.parts, u.size = append(u.parts, bytes.NewReader(data)), u.size+int64(len(data))
}

func (u *upload) addFile(f adapters.File) error {
	if f.Path == "" {
		u.add(f.Data)
		return nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	u.open, u.parts, u.size = append(u.open, file), append(u.parts, file), u.size+sizeOf(f)
	return nil
}

// attach makes the form the body of a request.
func (u *upload) attach(cfg *discordgo.RequestConfig) {
	req := cfg.Request
	req.Body, req.GetBody, req.ContentLength = io.NopCloser(io.MultiReader(u.parts...)), nil, u.size
	req.Header.Set("Content-Type", u.contentType)
}

func (u *upload) close() {
	for _, file := range u.open {
		file.Close()
	}
}
