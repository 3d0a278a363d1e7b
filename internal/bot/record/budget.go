package record

import "github.com/switchboard/switchboard/adapters"

// ParentOf names in the store the channel that holds m's thread, whose budget
// m is charged to. It is "" unless that thread is a channel of its own, as on Discord.
func ParentOf(m adapters.Message) string {
	if m.Parent == "" {
		return ""
	}
	m.Conversation.Channel = m.Parent
	return KeyOf(m.Conversation).Channel
}
