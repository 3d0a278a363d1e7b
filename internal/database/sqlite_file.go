package database

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A sqliteFile is a SQLite database on disk, which others may write or replace.
type sqliteFile struct {
	path string

	// file stays open because closing any descriptor of a file drops every
	// POSIX lock that the process holds on it, including SQLite's.
	file    *os.File
	info    fs.FileInfo
	edition int
}

var uriEscaper = strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23")

func (f *sqliteFile) locate() (location, error) {
	// SQLite keeps the log beside the real file, not beside a link to it.
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return location{}, missing(f.path, err)
	}
	info, err := f.follow(path)
	if err != nil {
		return location{}, err
	}
	var header [100]byte
	if _, err := f.file.ReadAt(header[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return location{}, err
	}
	if info.Size() > 0 && string(header[:16]) != "SQLite format 3\x00" {
		return location{}, fmt.Errorf("%s is not a SQLite database; a spreadsheet's name must end in .csv, .tsv or .xlsx", f.path)
	}
	at := location{
		dsn:     "file:" + uriEscaper.Replace(filepath.ToSlash(path)) + "?mode=ro",
		edition: f.edition,
		stamp:   stamp(info) + string(header[:]),
	}
	const writeAheadLog = 2
	if log, err := os.Stat(path + "-wal"); err == nil {
		at.stamp += stamp(log)
	} else if header[18] == writeAheadLog {
		// Even a read-only connection would create -wal and -shm files and
		// leave them there. Without a log, nobody has the database open.
		at.dsn += "&immutable=1"
		at.unlocked = true
	}
	return at, nil
}

// follow keeps f.file on whichever file is at path.
func (f *sqliteFile) follow(path string) (fs.FileInfo, error) {
	info, err := statFile(path)
	if err != nil || f.file != nil && os.SameFile(info, f.info) {
		return info, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	_ = f.close() // it was only read
	f.file, f.info = file, info
	f.edition++
	return info, nil
}

func (f *sqliteFile) close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}

func statFile(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file; correct the url", path)
	}
	return info, missing(path, err)
}

func missing(path string, err error) error {
	var clearer error
	if errors.Is(err, fs.ErrNotExist) {
		clearer = fmt.Errorf("there is no file %s; correct the url", path)
	}
	return cmp.Or(clearer, err)
}

func stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%d@%d ", info.Size(), info.ModTime().UnixNano())
}
