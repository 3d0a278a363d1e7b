package present

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/adapters"
)

// A kind is a series of a reply's messages, numbered from zero.
type kind string

const (
	textPart     kind = ""  // the drafts, and the answer that they become
	repostedPart kind = "r" // the answer, if its drafts were abandoned
	filePart     kind = "f"
	remarkPart   kind = "n" // what the courier has to say of the delivery
)

const nameBytes = 8

func (t Target) key(k kind, n int) string {
	sum := sha256.Sum256([]byte(t.Name))
	return fmt.Sprintf("%s%s-%d", hex.EncodeToString(sum[:nameBytes]), k, n)
}

// suffix is a key without its reply's name.
func suffix(key string) string { return key[2*nameBytes:] }

// opens reports whether key is that of a reply's first message.
func opens(key string) bool { return suffix(key) == string(textPart)+"-0" }

// drafted reports whether the message under key may have begun as a draft.
func drafted(key string) bool { return strings.HasPrefix(suffix(key), string(textPart)+"-") }

// A part is what is known of the message under one key.
type part struct {
	id string
	// begun means that the part is in the receipt, or will be at the next save.
	begun bool
	// unsure means that the message may exist although its id is not known.
	unsure bool
	// failedLooks counts the searches for it that have failed in a row.
	failedLooks int
	// shown is the last Put, if that succeeded.
	shown adapters.Post
}

func (p *part) mayExist() bool { return p.id != "" || p.unsure }

// forget notes that the message has been deleted.
func (p *part) forget() { *p = part{begun: p.begun} }

// A book holds the parts of all the replies to one message.
//
// A part is recorded before it is created, so that a restart looks only for
// what may exist: platforms ration searches. A reply's first message is the
// exception, and is always looked for. That spares most replies a write.
type book struct {
	parts   map[string]*part
	resumed bool
	// partial means that the receipt lists only the parts whose ids were known.
	partial bool
	unsaved bool
}

// A receipt is a book as it is stored. The first release stored a bare map of the known ids.
type receipt struct {
	// Parts has the id under each key, or "" where none is known.
	Parts map[string]string `json:"parts"`
}

func openBook(stored []byte, resumed bool) *book {
	b := &book{parts: map[string]*part{}, resumed: resumed}
	var r receipt
	_ = json.Unmarshal(stored, &r) // one that cannot be read is partial
	if len(stored) > 0 && r.Parts == nil {
		b.partial = true
		_ = json.Unmarshal(stored, &r.Parts)
	}
	for key, id := range r.Parts {
		b.parts[key] = &part{id: id, begun: true, unsure: id == ""}
	}
	return b
}

func (b *book) part(key string) *part {
	if b.parts[key] == nil {
		older := drafted(key) || strings.HasPrefix(suffix(key), string(filePart))
		b.parts[key] = &part{unsure: b.resumed && (opens(key) || b.partial && older)}
	}
	return b.parts[key]
}

// begin notes that a part is about to be created.
func (b *book) begin(key string) {
	p := b.part(key)
	b.unsaved = b.unsaved || !p.begun
	p.begun = true
}

// found notes a part's id.
func (b *book) found(key, id string) {
	p := b.part(key)
	b.unsaved = b.unsaved || p.id != id
	p.id, p.begun, p.unsure = id, true, false
}

// holds reports whether some part has this id.
func (b *book) holds(id string) bool {
	for _, p := range b.parts {
		if p.id == id {
			return true
		}
	}
	return false
}

func (b *book) receipt() ([]byte, error) {
	r := receipt{Parts: map[string]string{}}
	for key, p := range b.parts {
		if p.begun {
			r.Parts[key] = p.id
		}
	}
	return json.Marshal(r)
}
