package sheet

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
)

// A row is a line of a sheet.
type row struct {
	line     int
	apart    bool     // a blank line is above it
	cells    []string // trimmed
	typed    []bool   // the cell is a workbook's own number, so no locale applies
	from, to int64    // where it is in the spool
}

func (r row) at(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (r row) isTyped(i int) bool { return i < len(r.typed) && r.typed[i] }

func (r row) filled() (n int) {
	for _, c := range r.cells {
		if c != "" {
			n++
		}
	}
	return n
}

// start returns the index of the first cell that is not empty, or -1.
func (r row) start() int { return slices.IndexFunc(r.cells, func(c string) bool { return c != "" }) }

func (r row) first() string { return r.cells[r.start()] }

func (r row) cite() Cell { return cite(r.line, r.first()) }

func (r row) clone() row {
	r.cells, r.typed = slices.Clone(r.cells), slices.Clone(r.typed)
	return r
}

// A spool keeps rows on disk, so that they can be read many times without being
// parsed again or held in memory. Each has a cell that is not empty. A failure
// of the disk ends any reading early, and is reported by close.
type spool struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
	used   struct{ cells, text int }
	record []byte
	err    error
}

func newSpool(path string) (*spool, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	return &spool{file: file, writer: bufio.NewWriterSize(file, 64<<10)}, err
}

func (s *spool) close() error { return errors.Join(s.err, s.file.Close(), os.Remove(s.file.Name())) }

// flagged packs a number and a flag.
func flagged(n int, flag bool) uint64 {
	if flag {
		return uint64(n)<<1 | 1
	}
	return uint64(n) << 1
}

// add writes a row as its size, its line, and each cell after its length.
func (s *spool) add(r row) error {
	record, text := binary.AppendUvarint(s.record[:0], flagged(r.line, r.apart)), 0
	for i, c := range r.cells {
		text += len(c)
		if text > maxRow {
			return errLongRow(r.line)
		}
		record = append(binary.AppendUvarint(record, flagged(len(c), r.isTyped(i))), c...)
	}
	s.record = record
	s.used.cells += len(r.cells)
	s.used.text += text
	switch {
	case s.used.cells > maxCells:
		return errTooManyCells
	case s.used.text > maxText:
		return errTooMuchText
	}
	size := binary.AppendUvarint(s.writer.AvailableBuffer(), uint64(len(record)))
	s.size += int64(len(size) + len(record))
	_, _ = s.writer.Write(size) // its error recurs
	_, s.err = s.writer.Write(record)
	return s.err
}

// since returns the rows that were added once the spool had this size.
func (s *spool) since(size int64) span {
	s.err = cmp.Or(s.err, s.writer.Flush())
	return span{spool: s, from: size, to: s.size}
}

// A span is a run of rows in a spool, less some columns on the left.
type span struct {
	spool    *spool
	from, to int64
	margin   int
}

// all yields the rows. Each overwrites the slices of the one before.
func (p span) all() iter.Seq[row] {
	return func(yield func(row) bool) {
		in := bufio.NewReaderSize(io.NewSectionReader(p.spool.file, p.from, p.to-p.from), 32<<10)
		var record []byte
		var prefix [binary.MaxVarintLen64]byte
		for r := (row{to: p.from}); r.to < p.to; {
			size, err := binary.ReadUvarint(in)
			if err == nil {
				record = slices.Grow(record[:0], int(size))[:size]
				_, err = io.ReadFull(in, record)
			}
			if err != nil {
				p.spool.err = cmp.Or(p.spool.err, err)
				return
			}
			r.from, r.to = r.to, r.to+int64(binary.PutUvarint(prefix[:], size))+int64(size)
			r.decode(record, p.margin)
			if !yield(r) {
				return
			}
		}
	}
}

func (r *row) decode(record []byte, margin int) {
	text := string(record)
	line, at := binary.Uvarint(record)
	r.line, r.apart, r.cells, r.typed = int(line>>1), line&1 == 1, r.cells[:0], r.typed[:0]
	for i := 0; at < len(record); i++ {
		length, n := binary.Uvarint(record[at:])
		start := at + n
		at = start + int(length>>1)
		if i >= margin {
			r.cells, r.typed = append(r.cells, text[start:at]), append(r.typed, length&1 == 1)
		}
	}
}

// head returns up to n rows from the start.
func (p span) head(n int) (rows []row) {
	for r := range p.all() {
		rows = append(rows, r.clone())
		if len(rows) == n {
			break
		}
	}
	return rows
}

// tail returns up to n rows from the end.
func (p span) tail(n int) []row {
	starts, seen := make([]int64, n), 0
	for r := range p.all() {
		starts[seen%n] = r.from
		seen++
	}
	if seen > n {
		p.from = starts[seen%n]
	}
	return p.head(n)
}
