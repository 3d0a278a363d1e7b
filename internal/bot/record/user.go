package record

import (
	"strings"

	"github.com/switchboard/switchboard/memory"
)

// A UserID is a user as an operator names one: an id, or platform/id.
type UserID string

// Is reports whether the user is the one that [AskerOf] named. An asker's platform may be unknown, as in "/U123".
func (u UserID) Is(asker string) bool {
	platform, id, _ := strings.Cut(asker, "/")
	_, own, _ := strings.Cut(string(u), "/")
	return id != "" && (string(u) == asker || string(u) == id || platform == "" && own == id)
}

// Where names a conversation for an operator, as platform/workspace/channel and any thread.
func Where(k memory.Key) string { return strings.TrimSuffix(k.Channel+"/"+k.Thread, "/") }
