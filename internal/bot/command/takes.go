package command

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/bot/handler"
)

// pasted is the length, in bytes, beyond which the words after a command are material and no question.
const pasted = 300

// takes reports whether the words after the command's name are its argument, and not the rest of a question.
func (c command) takes(s *handler.Snapshot, argument string, slash bool) bool {
	accepted := func(words string) bool { return c.accepts != nil && c.accepts(s, words) }
	if argument == "" || accepted(argument) {
		return true
	}
	if !slash || c.argument == "" {
		return false
	}
	// A single wrong word is a slip, and the command's reply lists the right ones.
	words := strings.Fields(argument)
	return len(words) == 1 || c.wishes && (len(argument) > pasted || slices.ContainsFunc(words, accepted))
}
