// Package perceive reads files as package extract does, and has models read what that cannot.
package perceive

import (
	"context"
	"strconv"

	"github.com/switchboard/switchboard/internal/text/extract"
)

// A Reader is safe for concurrent use. A nil Reader uses no model.
type Reader struct{}

// Version changes whenever the same file would give other text.
func (r *Reader) Version() string { return strconv.Itoa(extract.Version) }

// Supported reports whether a file of this name is worth giving to Read.
func (r *Reader) Supported(name string) bool { return extract.Supported(name) }

// Read is [extract.Read].
func (r *Reader) Read(ctx context.Context, name string, data []byte) (extract.Document, error) {
	return extract.Read(ctx, name, data)
}
