package export

import (
	"os"
	"path/filepath"

	"github.com/xuri/excelize/v2"
)

// A spool is the folder in which excelize keeps a large sheet until the file is finished.
type spool struct {
	folder string // empty if none could be made
	looked int64  // the size of the sheet when hide last looked
}

func newSpool() spool {
	folder, _ := os.MkdirTemp("", "switchboard-export-")
	return spool{folder: folder}
}

// room is how large the sheet's XML may grow. With no folder it stays in memory.
func (s *spool) room() int64 {
	if s.folder == "" {
		return 2 * excelize.StreamChunkSize
	}
	return 2 << 30
}

// hide unlinks the sheet's file, which stays open, so that a kill leaves no rows on the disk.
func (s *spool) hide(size int64) {
	if s.folder == "" || size < s.looked+1<<20 {
		return
	}
	s.looked = size
	entries, _ := os.ReadDir(s.folder)
	for _, entry := range entries {
		_ = os.Remove(filepath.Join(s.folder, entry.Name())) // where the system refuses, remove has it later
	}
}

func (s *spool) remove() { _ = os.RemoveAll(s.folder) }
