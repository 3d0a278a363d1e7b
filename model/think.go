package model

import "strings"

const (
	thinkOpen, thinkClose = "<think>", "</think>"
	whitespace            = " \t\r\n"
)

// visibleText passes a reply on without the reasoning that some models write
// into it, however the tags fall across chunks. Reasoning is a block at the very
// start, whose opening tag the chat template may have supplied. Tags elsewhere
// are text: the reply may be about them.
type visibleText struct {
	out *output
	raw strings.Builder

	start    int  // where the visible text begins in raw
	next     int  // the first byte that has not been dealt with
	thinking bool // next is within a block
	settled  bool // no closing tag is expected any more
}

func (v *visibleText) write(piece string) {
	v.raw.WriteString(piece)
	for v.step(v.raw.String()) {
	}
}

// step deals with what it can of raw, and reports whether to go on.
func (v *visibleText) step(raw string) bool {
	if v.next == v.start && !v.thinking {
		rest := strings.TrimLeft(raw[v.next:], whitespace)
		v.start, v.next = len(raw)-len(rest), len(raw)-len(rest)
		if strings.HasPrefix(rest, thinkOpen) {
			v.thinking = true
		} else if strings.HasPrefix(thinkOpen, rest) {
			return false
		}
	}
	if v.settled && !v.thinking {
		v.advance(raw, len(raw))
		return false
	}
	i := strings.Index(raw[v.next:], thinkClose)
	if i < 0 {
		v.advance(raw, len(raw)-partialTag(raw[v.next:]))
		return false
	}
	v.settled = true
	if at := v.next + i; v.thinking || !mentionsTag(raw[v.start:at]) {
		v.out.withdraw()
		v.thinking, v.start, v.next = false, at+len(thinkClose), at+len(thinkClose)
	}
	return true
}

func (v *visibleText) advance(raw string, to int) {
	if !v.thinking {
		v.out.write(raw[v.next:to])
	}
	v.next = to
}

// close passes on what was held back and returns all the visible text.
func (v *visibleText) close() string {
	if v.thinking {
		return ""
	}
	raw := v.raw.String()
	v.advance(raw, len(raw))
	return raw[v.start:]
}

// partialTag is the length of the end of text that may grow into a closing tag.
func partialTag(text string) int {
	if i := strings.LastIndexByte(text, '<'); i >= 0 && strings.HasPrefix(thinkClose, text[i:]) {
		return len(text) - i
	}
	return 0
}

// mentionsTag reports whether a closing tag after this text is being talked
// about: it is in code, in quotes, amid a sentence, or paired with a visible one.
func mentionsTag(before string) bool {
	return strings.Count(before, "`")%2 == 1 || strings.Contains(before, thinkOpen) ||
		strings.TrimRight(before, ` "'(`) != before
}
