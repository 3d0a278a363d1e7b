package slacksim

import (
	"strings"

	"github.com/switchboard/switchboard/internal/testserver"
)

// addressed is the markup of text that is said to the bot in p.
func addressed(p *testserver.Place, text string) string {
	if strings.HasPrefix(p.Channel, "D") {
		return escaper.Replace(text)
	}
	return mention + " " + escaper.Replace(text)
}

// richText is the block in which Slack's composer sends plain text.
func richText(text string) object {
	section := object{"type": "rich_text_section", "elements": []object{{"type": "text", "text": text}}}
	return object{"type": "rich_text", "elements": []object{section}}
}

// Paste is Say with cells pasted from a spreadsheet, which Slack keeps out of the text.
func (s *Server) Paste(p *testserver.Place, user, text string, rows [][]string) string {
	table := make([][]object, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			if i == 0 {
				table[i] = append(table[i], richText(cell))
			} else {
				table[i] = append(table[i], object{"type": "raw_text", "text": cell})
			}
		}
	}
	return s.Write(p, user, addressed(p, text), object{"attachments": []object{
		{"id": 1, "fallback": "[no preview available]", "blocks": []object{{"type": "table", "rows": table}}}}})
}

// Forward is Say with a message forwarded from an author, who is given by name.
func (s *Server) Forward(p *testserver.Place, user, text, author, forwarded string) string {
	return s.Write(p, user, addressed(p, text), object{"attachments": []object{{
		"id": 1, "is_share": true, "is_msg_unfurl": true, "author_name": author, "text": escaper.Replace(forwarded),
		"footer": "Slack Conversation", "message_blocks": []object{{"message": object{"blocks": []object{richText(forwarded)}}}}}}})
}
