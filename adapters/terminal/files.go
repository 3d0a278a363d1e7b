package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/typedpath"
)

func attachment(path string) (adapters.Attachment, error) {
	path = typedpath.Expand(path)
	info, err := os.Stat(path)
	if err != nil {
		return adapters.Attachment{}, err
	}
	if !info.Mode().IsRegular() {
		return adapters.Attachment{}, fmt.Errorf("%s is not a regular file", path)
	}
	path, err = filepath.Abs(path) // a process in another directory may be the one to answer
	return adapters.Attachment{Name: info.Name(), Size: info.Size(), URL: path}, err
}

// Download reads a file that the person attached.
func (*Adapter) Download(ctx context.Context, _ adapters.Message, file adapters.Attachment, limit int64) ([]byte, error) {
	f, err := os.Open(file.URL)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, notice.LocalFileTooLarge.Err(ctx, file.Name, limit)
	}
	return data, err
}

// Saved lists the paths of the files that the bot has sent, oldest first.
func (a *Adapter) Saved() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.saved)
}

// save writes a new, visible file directly in dir, whatever its name says.
func save(dir string, file adapters.File) (path string, err error) {
	name := strings.TrimLeft(filepath.Base(oneLine(file.Name)), ". ")
	if !filepath.IsLocal(name) {
		name = "file"
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	ext := filepath.Ext(name)
	path = filepath.Join(dir, name)
	for n := 2; ; n++ {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return path, errors.Join(fill(f, file), f.Close())
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ext), n, ext))
	}
}

func fill(w io.Writer, file adapters.File) error {
	if file.Path == "" {
		_, err := w.Write(file.Data)
		return err
	}
	content, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}

// MaxFileBytes is the size of the largest file that is saved.
func (*Adapter) MaxFileBytes(adapters.Message) int64 { return 4 << 30 }
