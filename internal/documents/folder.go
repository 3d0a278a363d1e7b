package documents

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/text/extract"
)

// A folder is the files of a set. It reaches nothing outside the set's path,
// wherever a link points: whoever can commit to a handbook must not thereby
// publish the machine's other files.
type folder struct {
	root  *os.Root
	files []string // in order, with forward slashes
	// skipped lists the files that are withheld, or of kinds that are not read.
	skipped []string
	// closed holds the subfolders that could not be listed, and why.
	closed map[string]error

	reader   *perceive.Reader
	withheld []fs.FileInfo
	version  string // of all that turns a file into passages
}

func (x *Index) openFolder(path string) (*folder, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &folder{closed: map[string]error{}, reader: x.cfg.Reader, version: fmt.Sprint(cutting, " ", x.cfg.Reader.Version())}
	for _, path := range x.cfg.Withheld {
		if info, err := os.Stat(path); err == nil {
			f.withheld = append(f.withheld, info)
		}
	}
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
	case isClutter(entry.Name()):
		if entry.IsDir() {
			return fs.SkipDir
		}
	case entry.IsDir():
	case f.isWithheld(path):
		f.skipped = append(f.skipped, path)
	case f.reader.Supported(path), isOtherDocument(path):
		f.files = append(f.files, path)
	default:
		f.skipped = append(f.skipped, path)
	}
	return nil
}

// isClutter picks out what programs leave in a folder for themselves.
func isClutter(name string) bool {
	switch strings.ToLower(name) {
	case "node_modules", "__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r":
		return true
	}
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~")
}

// isOtherDocument picks out the kinds that their owner would expect to be read,
// so that each is tried, and is named with the reason if that fails.
func isOtherDocument(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".doc", ".docx", ".ppt", ".pptx", ".xls", ".xlsb", ".hwp", ".hwpx", ".odt", ".ods", ".odp", ".rtf", ".epub", ".pages", ".numbers":
		return true
	}
	return false
}

func (f *folder) isWithheld(path string) bool {
	if len(f.withheld) == 0 {
		return false
	}
	info, err := f.root.Stat(path)
	return err == nil && slices.ContainsFunc(f.withheld, func(w fs.FileInfo) bool { return os.SameFile(w, info) })
}

// problems lists what is wrong with the folder itself.
func (f *folder) problems(set Set) (list []Problem) {
	for _, path := range slices.Sorted(maps.Keys(f.closed)) {
		list = append(list, Problem{Set: set.Name, File: path, Reason: reason(f.closed[path])})
	}
	if len(f.files) == 0 {
		list = append(list, Problem{Set: set.Name, File: set.Path, Reason: "it holds no document, spreadsheet or text file"})
	}
	return list
}

// recentFirst lists the files with those of the last few minutes first, so that an edit does not wait behind a backlog.
func (f *folder) recentFirst() []string {
	var recent, rest []string
	for _, path := range f.files {
		if info, err := f.root.Stat(path); err == nil && time.Since(info.ModTime()) < 5*time.Minute {
			recent = append(recent, path)
		} else {
			rest = append(rest, path)
		}
	}
	return append(recent, rest...)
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
	case time.Since(info.ModTime()).Abs() < 2*time.Second:
		return "", nil
	}
	return fmt.Sprint(f.version, " ", info.Size(), info.ModTime().UnixNano()), nil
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

// hash tells a file's contents apart, and the same contents as two releases read them.
func (f *folder) hash(data []byte) []byte {
	sum := sha256.Sum256(data)
	return append(sum[:], f.version...)
}

// reason is an error without the path, which a Problem has already.
func reason(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}
