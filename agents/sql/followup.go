package sql

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
)

// previousQuery finds the conversation's latest query, if it was made of late,
// in the note that memory keeps beside an answer.
func previousQuery(history []agents.Turn) (database, sql string) {
	const recent = 2 // a "thanks" may stand between
	for _, turn := range slices.Backward(history[max(0, len(history)-recent):]) {
		for _, line := range slices.Backward(strings.Split(turn.Note, "\n")) {
			if query, ok := strings.CutPrefix(line, "SQL on "); ok {
				database, sql, _ = strings.Cut(query, ": ")
				return database, sql
			}
		}
	}
	return "", ""
}
