// Package zipped reads the XML in the zip archives that office programs save.
package zipped

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxUnzipped bounds all that is read of one archive. Pictures that are passed over do not count.
	maxUnzipped = 160 << 20
	maxDepth    = 300
)

var (
	// ErrDamaged marks a file that breaks the rules of its format.
	ErrDamaged  = errors.New("it is damaged or incomplete; open it and save it again")
	errLocked   = errors.New("it has a password; save a copy without one")
	errUnzipped = fmt.Errorf("it unpacks to more than %d MB; split it into smaller files", maxUnzipped>>20)
)

// An Archive remembers its first failure, so that a reader need check only once.
type Archive struct {
	parts map[string]*zip.File
	left  uint64
	err   error
}

// Open reads the list of parts.
func Open(data []byte) (*Archive, error) {
	list, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, ErrDamaged
	}
	a := &Archive{parts: map[string]*zip.File{}, left: maxUnzipped}
	for _, f := range list.File {
		a.parts[key(f.Name)] = f
	}
	return a, nil
}

func key(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

// Err is the first failure to read a part. It is fit to show to a person.
func (a *Archive) Err() error { return a.err }

func (a *Archive) fail(err error) { a.err = cmp.Or(a.err, err) }

// Has reports whether there is a part of this name.
func (a *Archive) Has(name string) bool { return a.parts[key(name)] != nil }

// open returns nil if it fails. What it returns needs no closing.
func (a *Archive) open(name string) io.Reader {
	const encrypted = 1
	switch f := a.parts[key(name)]; {
	case f == nil:
	case f.Flags&encrypted != 0:
		a.fail(errLocked)
	case f.UncompressedSize64 > a.left: // archive/zip stops at the size that an entry declares
		a.fail(errUnzipped)
	default:
		a.left -= f.UncompressedSize64
		if in, err := f.Open(); err == nil {
			return in
		}
	}
	a.fail(ErrDamaged)
	return nil
}

// Bytes returns the content of a part.
func (a *Archive) Bytes(name string) []byte {
	in := a.open(name)
	if in == nil {
		return nil
	}
	data, err := io.ReadAll(in)
	if err != nil {
		a.fail(ErrDamaged)
	}
	return data
}

// Tree returns the root element of a part, or nil if there is no such part.
func (a *Archive) Tree(name string) *Node {
	if a.Has(name) {
		for root := range a.Within(name, "") {
			return root
		}
	}
	return nil
}

// Within yields the children of a part's first element called parent, so that a
// long text is never in memory whole. The parent of the root is "".
func (a *Archive) Within(name, parent string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		in := a.open(name)
		if in == nil {
			return
		}
		d := xml.NewDecoder(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
		d.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
			if strings.HasPrefix(strings.ToLower(label), "utf-16") {
				return in, nil // its byte order mark has had it decoded
			}
			return charset.NewReaderLabel(label, in)
		}
		if children(d, parent, yield) != nil {
			a.fail(ErrDamaged)
		}
	}
}

func children(d *xml.Decoder, parent string, yield func(*Node) bool) error {
	for inside := parent == ""; ; {
		token, err := d.Token()
		if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.EndElement:
			if inside {
				return nil
			}
		case xml.StartElement:
			if !inside {
				inside = t.Name.Local == parent
			} else if n, err := element(d, t, 0); err != nil || !yield(n) {
				return err
			}
		}
	}
}

func element(d *xml.Decoder, start xml.StartElement, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, ErrDamaged
	}
	n := &Node{Name: start.Name.Local, attrs: start.Attr}
	for {
		token, err := d.Token()
		if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.EndElement:
			return n, nil
		case xml.CharData:
			n.children = append(n.children, &Node{text: string(t)})
		case xml.StartElement:
			child, err := element(d, t, depth+1)
			if err != nil {
				return nil, err
			}
			n.children = append(n.children, child)
		}
	}
}
