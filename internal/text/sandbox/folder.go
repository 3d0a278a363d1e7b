package sandbox

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	rootPrefix  = "switchboard-files-"
	janitorRole = "janitor"
)

// A Folder is a private temporary folder. It goes at Remove or when the program
// ends, even by a kill: a janitor process outlives the program to delete it. If
// that is killed too, the next program to make a Folder does so.
type Folder struct {
	Path    string
	removal sync.Once
}

// root holds all of this process's folders, and exists only while there is one.
var root struct {
	sync.Mutex
	folders int
	path    string
	claim   *os.File
	janitor *child
}

// NewFolder makes an empty Folder in the system's temporary directory.
func NewFolder() (*Folder, error) {
	root.Lock()
	defer root.Unlock()
	if root.folders == 0 {
		if err := openRoot(); err != nil {
			return nil, errors.Join(err, closeRoot())
		}
	}
	// A cleaner of temporary files may have taken the root since.
	err := os.MkdirAll(root.path, 0o700)
	path := ""
	if err == nil {
		path, err = os.MkdirTemp(root.path, "")
	}
	if err != nil {
		return nil, errors.Join(err, closeRoot())
	}
	root.folders++
	return &Folder{Path: path}, nil
}

// Remove deletes the folder and all in it. Later calls do nothing.
func (f *Folder) Remove() (err error) {
	f.removal.Do(func() {
		err = os.RemoveAll(f.Path)
		root.Lock()
		defer root.Unlock()
		root.folders--
		err = errors.Join(err, closeRoot())
	})
	return err
}

func openRoot() (err error) {
	sweep()
	if root.path, err = os.MkdirTemp("", rootPrefix); err != nil {
		return err
	}
	root.claim, _ = claim(root.path) // where there are no locks, nobody sweeps
	if root.janitor, err = start(janitorRole); err != nil {
		return err
	}
	_, err = io.WriteString(root.janitor.in, root.path)
	return err
}

// closeRoot does nothing while there are folders.
func closeRoot() error {
	if root.folders > 0 {
		return nil
	}
	_ = root.claim.Close() // it was only a lock, if it was anything
	err := os.RemoveAll(root.path)
	if root.janitor != nil {
		root.janitor.stop()
	}
	root.path, root.claim, root.janitor = "", nil, nil
	return err
}

// sweep deletes the roots that no living process claims. An empty one may be
// about to be claimed.
func sweep() {
	paths, _ := filepath.Glob(filepath.Join(os.TempDir(), rootPrefix+"*"))
	for _, path := range paths {
		if entries, _ := os.ReadDir(path); len(entries) == 0 {
			continue
		}
		if lock, err := claim(path); err == nil {
			_ = os.RemoveAll(path) // another user's is not ours to delete
			_ = lock.Close()
		}
	}
}

// The janitor's input is the root's path, and ends when its parent does.
func init() {
	if !assume(janitorRole) {
		return
	}
	input, _ := io.ReadAll(os.Stdin)
	if path := string(input); strings.HasPrefix(filepath.Base(path), rootPrefix) {
		// A reader may go on writing for a moment.
		for try := 0; os.RemoveAll(path) != nil && try < 20; try++ {
			time.Sleep(100 * time.Millisecond)
		}
	}
	os.Exit(0)
}
