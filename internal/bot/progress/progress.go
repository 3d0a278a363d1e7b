// Package progress shows how far a long command has come, on standard error.
package progress

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// A Bar redraws one line on a terminal. Elsewhere it writes a line now and then.
type Bar struct {
	terminal bool
	label    string
	drawn    time.Time
}

// New returns a bar that has shown nothing yet.
func New() *Bar { return &Bar{terminal: term.IsTerminal(int(os.Stderr.Fd()))} }

// Show says that done of total are done.
func (b *Bar) Show(label string, done, total int) {
	const width = 24
	pace, ending := 10*time.Second, "\n"
	if b.terminal {
		pace, ending = 50*time.Millisecond, "\x1b[K\r"
	}
	if label == b.label && done < total && time.Since(b.drawn) < pace {
		return
	}
	b.label, b.drawn = label, time.Now()
	filled := min(width, width*done/max(total, 1))
	fmt.Fprintf(os.Stderr, "[%s%s] %d/%d %s%s", strings.Repeat("#", filled), strings.Repeat(".", width-filled), done, total, label, ending)
}

// Clear takes the bar off a terminal.
func (b *Bar) Clear() {
	if b.terminal {
		fmt.Fprint(os.Stderr, "\x1b[K")
	}
}
