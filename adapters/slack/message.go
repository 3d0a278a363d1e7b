package slack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A message has only the fields that are used, since other apps put anything in the rest.
type message struct {
	Timestamp                     string `json:"ts"`
	SubType, User, Username, Text string

	Thread      string                 `json:"thread_ts"`
	ReplyCount  int                    `json:"reply_count"`
	LatestReply string                 `json:"latest_reply"`
	BotID       string                 `json:"bot_id"`
	BotProfile  *struct{ Name string } `json:"bot_profile"`
	Metadata    struct {
		Type    string               `json:"event_type"`
		Payload struct{ Key string } `json:"event_payload"`
	}
	// These are decoded only for a message that is read, which few of a channel's are.
	Blocks, Attachments, Files json.RawMessage
}

// written tells what someone wrote from Slack's own notices, such as "Ada has joined".
func (m *message) written() bool {
	return slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message", "bot_message"}, m.SubType)
}

// A node is any object in a message. Slack gives one name different types in
// different places, so a field of another type reads as empty.
type node map[string]any

func (n node) str(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) number(key string) int64 {
	number, _ := n[key].(float64)
	return int64(number)
}

func (n node) list(key string) []node { return nodesIn(n[key]) }

// nodesIn returns an array's items, or an object by itself. An item that is no object is an empty node.
func nodesIn(v any) (nodes []node) {
	switch v := v.(type) {
	case map[string]any:
		return []node{v}
	case []any:
		for _, item := range v {
			n, _ := item.(map[string]any)
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func decodeNodes(raw json.RawMessage) []node {
	if len(raw) == 0 {
		return nil
	}
	return nodesIn(*decode[any](raw))
}

// A reading is a message as people see it, except that it has ids where they see names.
type reading struct {
	text   string
	files  []adapters.Attachment
	unread []notice.ID

	of     *message
	self   string // the bot's user id
	own    bool
	tables int
}

// see turns any message into text. It makes no call.
func (id *identity) see(m *message) reading {
	r := reading{of: m, self: id.user, own: id.wrote(m)}
	blocks := m.Blocks
	if m.Text != "" && id.person(m) && onlyWords(blocks) {
		blocks = nil
	}
	r.text = r.body(m.Text, decodeNodes(blocks), decodeNodes(m.Attachments), decodeNodes(m.Files))
	return r
}

// onlyWords reports, without decoding them, whether blocks are one run of words
// and mentions, as in most questions. Slack's text for those says the same.
func onlyWords(blocks []byte) bool {
	count := func(field string) int { return bytes.Count(blocks, []byte(field)) }
	return count(`"type":"rich_text_section"`) == 1 && count(`"type":`) == 2+count(`"type":"text"`)+count(`"type":"user"`)
}

func (r *reading) body(text string, blocks, attachments, files []node) string {
	shown := r.blocks(blocks)
	// Beside blocks, text is a copy of them or a notification, which may say something more.
	if shown == "" || !slices.ContainsFunc(blocks, replacesText) {
		if text = plainText(text, r.self); !strings.Contains(shown, text) {
			shown = join("\n", text, shown)
		}
	}
	for _, a := range attachments {
		shown = join("\n", shown, r.attachment(a))
	}
	for _, f := range files {
		r.file(f)
	}
	return shown
}

func replacesText(block node) bool {
	kind := block.str("type")
	return kind == "rich_text" || kind == "markdown" || strings.HasPrefix(block.str("block_id"), keyBlock)
}

// attachment reads an app's card, a link's preview, a pasted table or a forwarded message.
func (r *reading) attachment(a node) string {
	if a["is_share"] == true || a["is_msg_unfurl"] == true {
		return r.forward(a)
	}
	field := func(n node, key string) string { return plainText(n.str(key), r.self) }
	parts := []string{field(a, "pretext"), field(a, "author_name"), linkText(a.str("title_link"), field(a, "title")),
		r.body(a.str("text"), a.list("blocks"), nil, a.list("files"))}
	for _, f := range a.list("fields") {
		parts = append(parts, join(": ", field(f, "title"), plainText(figure(f["value"]), r.self)))
	}
	if a.str("image_url") != "" && a.str("from_url") == "" { // a preview's picture is only decoration
		r.miss(notice.SlackImage)
	}
	text := join("\n", append(parts, field(a, "footer"))...)
	if text == "" && a["blocks"] == nil {
		return field(a, "fallback")
	}
	return text
}

func (r *reading) forward(a node) string {
	blocks, attachments := a.list("blocks"), a.list("attachments")
	for _, wrapper := range a.list("message_blocks") {
		for _, m := range wrapper.list("message") {
			blocks, attachments = append(blocks, m.list("blocks")...), append(attachments, m.list("attachments")...)
		}
	}
	text := cmp.Or(r.body(a.str("text"), blocks, attachments, a.list("files")), plainText(a.str("fallback"), r.self))
	if text == "" && a["files"] == nil {
		r.miss(notice.SlackForward)
		return ""
	}
	author := cmp.Or(a.str("author_name"), a.str("author_subname"))
	return quote(join("\n", "[forwarded"+prefixed(" from ", author)+prefixed(" in #", a.str("channel_name"))+"]", text))
}

func (r *reading) file(f node) {
	switch kind := f.str("filetype"); {
	case kind == "quip" || kind == "canvas":
		r.miss(notice.SlackCanvas)
	case kind == "list":
		r.miss(notice.SlackList)
	case f.str("mode") == "tombstone" || f.str("mode") == "hidden_by_limit":
		r.miss(notice.SlackLostFile)
	default:
		r.files = append(r.files, adapters.Attachment{
			ID: f.str("id"), Name: cmp.Or(f.str("name"), f.str("id")), Size: f.number("size"), URL: f.str("url_private_download")})
	}
}

// unreadable lists all that a reading can miss.
var unreadable = []notice.ID{notice.SlackImage, notice.SlackVideo, notice.SlackCall, notice.SlackCanvas, notice.SlackList,
	notice.SlackLostFile, notice.SlackForward, notice.SlackOtherPart}

func (r *reading) miss(part notice.ID) {
	if !slices.Contains(r.unread, part) {
		r.unread = append(r.unread, part)
	}
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func quote(text string) string { return prefixed("> ", strings.ReplaceAll(text, "\n", "\n> ")) }
