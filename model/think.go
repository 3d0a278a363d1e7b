package model

import (
	"strings"
	"unicode/utf8"
)

// A marker is the pair of tags around a part of a reply. Case does not matter.
type marker struct{ open, close string }

const harmonyAnswer = "<|channel|>final<|message|>"

// thoughts are how the model families mark their reasoning.
var thoughts = []marker{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"<thoughts>", "</thoughts>"},
	{"<reasoning>", "</reasoning>"},
	{"<scratchpad>", "</scratchpad>"},
	{"<seed:think>", "</seed:think>"},
	{"<mm:think>", "</mm:think>"},
	{"[THINK]", "[/THINK]"},
	{"◁think▷", "◁/think▷"},
	{"<|channel>thought", "<channel|>"},
	{"<|channel|>analysis", harmonyAnswer},
	{"<|start|>assistant", harmonyAnswer},
	{"<|begin_of_thought|>", "<|end_of_thought|>"},
	{"<|START_THINKING|>", "<|END_THINKING|>"},
	{"<|inner_prefix|>", "<|inner_suffix|>"},
}

// frames are what some of them then put around the answer.
var frames = []marker{
	{harmonyAnswer, "<|return|>"},
	{"<|begin_of_solution|>", "<|end_of_solution|>"},
	{"<|START_RESPONSE|>", "<|END_RESPONSE|>"},
}

// tagStarts holds the first character of every tag.
const tagStarts = "<[◁"

// visibleText passes a reply on without the reasoning that some models write
// into it, however the tags fall across chunks. Reasoning is a block at the very
// start, whose opening tag the chat template may have supplied. Tags elsewhere
// are text: the reply may be about them.
//
// Text past draftChars is held until the reply is known to end.
type visibleText struct {
	out *output
	raw strings.Builder

	start int // where the visible text begins in raw
	sent  int // the first byte that has not been passed on
	next  int // the first byte that has not been dealt with
	chars int // between start and next

	thought marker // the block that next is within, if any
	frame   marker // around the visible text, if any
	settled bool   // no closing tag is expected without its opening one
	ended   bool   // next is at the end of the frame
}

func (v *visibleText) write(piece string) {
	v.raw.WriteString(piece)
	for more := !v.ended; more; {
		more = v.step(v.raw.String())
	}
}

// step deals with what it can of raw, and reports whether to go on.
func (v *visibleText) step(raw string) bool {
	switch {
	case v.thought != marker{}:
		at, _, found := findClose(raw, v.next, v.thought)
		if v.next = at; found {
			v.leave(v.thought)
		}
		return found
	case v.next == v.start:
		if opened, undecided := v.open(raw); opened || undecided {
			return opened
		}
	}
	switch {
	case v.frame != marker{}:
		at, _, found := findClose(raw, v.next, v.frame)
		v.advance(raw, at)
		v.ended = found
		return false
	case v.settled:
		v.advance(raw, len(raw))
		return false
	}
	at, m, found := findClose(raw, v.next, thoughts...)
	if v.settled = found; found && !mentionsTag(raw[v.start:at], m) {
		v.out.withdraw()
		v.next = at
		v.leave(m)
		return true
	}
	v.advance(raw, at)
	return found
}

// open enters the block or frame that the text begins with. It is undecided
// while the text may yet grow into a tag.
func (v *visibleText) open(raw string) (opened, undecided bool) {
	rest := strings.TrimLeft(raw[v.next:], " \t\r\n")
	v.restart(len(raw) - len(rest))
	enter := func(markers []marker, within *marker) {
		for _, m := range markers {
			whole, partial := startsWith(rest, m.open)
			if whole {
				*within = m
				v.restart(v.next + len(m.open))
			}
			opened, undecided = opened || whole, undecided || partial
		}
	}
	enter(thoughts, &v.thought)
	enter(frames, &v.frame)
	return opened, undecided
}

// leave ends the reasoning at next, where m's closing tag is.
func (v *visibleText) leave(m marker) {
	v.thought, v.settled = marker{}, true
	if m.close != harmonyAnswer { // which opens a frame too
		v.next += len(m.close)
	}
	v.restart(v.next)
}

func (v *visibleText) restart(at int) { v.start, v.sent, v.next, v.chars = at, at, at, 0 }

func (v *visibleText) advance(raw string, to int) {
	v.chars += utf8.RuneCountInString(raw[v.next:to])
	if v.next = to; v.chars <= draftChars {
		v.out.write(raw[v.sent:to])
		v.sent = to
	}
}

// close passes on what was held back and returns all the visible text. Of a
// reply that was endless, it keeps only draftChars.
func (v *visibleText) close(endless bool) string {
	if v.thought != (marker{}) {
		return ""
	}
	raw := v.raw.String()
	if v.ended {
		raw = raw[:v.next]
	}
	if endless {
		raw = raw[:max(v.sent, v.start+len(firstChars(raw[v.start:], draftChars)))]
	}
	v.out.write(raw[v.sent:])
	return raw[v.start:]
}

// askedFor returns a reply that is one block and nothing else, if the question
// names its tag: it is then markup that the person wanted.
func (v *visibleText) askedFor(question string) string {
	raw := strings.TrimSpace(v.raw.String())
	for _, m := range thoughts {
		if strings.HasPrefix(raw, m.open) && strings.HasSuffix(raw, m.close) && strings.Contains(question, m.open) {
			v.out.write(raw)
			return raw
		}
	}
	return ""
}

// findClose returns where the first closing tag of any of the markers is, from
// an offset on. With none, it returns how much of raw cannot be part of one.
func findClose(raw string, from int, markers ...marker) (at int, m marker, found bool) {
	for at = from; ; at++ {
		skip := strings.IndexAny(raw[at:], tagStarts)
		if skip < 0 {
			return len(raw), marker{}, false
		}
		at += skip
		for _, m := range markers {
			if whole, partial := startsWith(raw[at:], m.close); whole || partial {
				return at, m, whole
			}
		}
	}
}

// startsWith reports whether text begins with tag, or else may grow into it.
func startsWith(text, tag string) (whole, partial bool) {
	n := min(len(text), len(tag))
	same := strings.EqualFold(text[:n], tag[:n])
	return same && n == len(tag), same && n < len(tag)
}

// mentionsTag reports whether m's closing tag after this text is being talked
// about: it is in code, in JSON, in quotes, amid a sentence, or paired with a visible one.
func mentionsTag(before string, m marker) bool {
	name := strings.ToLower(strings.TrimSuffix(m.open, ">")) // which attributes may follow
	return strings.Count(before, "`")%2 == 1 || strings.HasPrefix(before, "{") ||
		strings.Contains(strings.ToLower(before), name) || strings.TrimRight(before, ` "'(`) != before
}

func firstChars(text string, n int) string {
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}
