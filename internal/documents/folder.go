package documents

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/extract"
)

// A folder is the files of a set. It reaches nothing outside the set's path,
// wherever a link points: whoever can commit to a handbook must not thereby
// publish the machine's other files.
type folder struct {
	root  *os.Root
	files []string // in order, with forward slashes
	// closed holds the subfolders that could not be listed, and why.
	closed map[string]error
}

func openFolder(path string) (*folder, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &folder{closed: map[string]error{}}
	if !info.IsDir() {
		f.files = []string{info.Name()}
		f.root, err = os.OpenRoot(filepath.Dir(path))
		return f, err
	}
	if f.root, err = os.OpenRoot(path); err != nil {
		return nil, err
	}
	if err := fs.WalkDir(os.DirFS(path), ".", f.visit); err != nil {
		f.root.Close()
		return nil, err
	}
	return f, nil
}

func (f *folder) visit(path string, entry fs.DirEntry, err error) error {
	switch {
	case path == ".":
		return err
	case err != nil:
		f.closed[path] = err
	case strings.HasPrefix(entry.Name(), "."), entry.Name() == "node_modules":
		if entry.IsDir() {
			return fs.SkipDir
		}
	case !entry.IsDir() && (extract.Supported(path) || isOfficeFile(path)):
		f.files = append(f.files, path)
	}
	return nil
}

// isOfficeFile picks out documents that cannot be read but that their owner
// would expect to be, so that they are named and not silently passed over.
func isOfficeFile(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".doc", ".docx", ".ppt", ".pptx", ".hwp", ".hwpx", ".odt", ".rtf", ".epub":
		return true
	}
	return false
}

// stamp tells a file's versions apart without reading it. It is empty for a
// file so fresh that another write could still get the same time.
func (f *folder) stamp(path string) (string, error) {
	info, err := f.root.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not an ordinary file")
	case time.Since(info.ModTime()) < 2*time.Second:
		return "", nil
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}

// read stops one byte past the size that extract accepts.
func (f *folder) read(path string) ([]byte, error) {
	file, err := f.root.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, extract.MaxBytes+1))
}

// reason is an error without the path, which a Problem has already.
func reason(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}
