package slack

import (
	"cmp"
	"strconv"
	"strings"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
)

// Sizes in characters, at or safely under Slack's limits.
const (
	maxPart    = 11000
	maxSection = 3000
	maxPreview = 150
	maxTask    = 250
	maxLabel   = 75
	maxButtons = 25
)

// replyEvent is the type of the metadata that holds a post's key.
const replyEvent = "switchboard_reply"

// Split divides r into parts that each fit one message. The last part of the
// text has the status, footer and buttons, and each file follows by itself.
func (a *Adapter) Split(r adapters.Reply) []adapters.Reply {
	var parts []adapters.Reply
	if strings.TrimSpace(r.Text) != "" {
		// Escapes take room, so they go in before the text is measured.
		for _, text := range markdown.Split(silence(r.Text), maxPart) {
			parts = append(parts, adapters.Reply{Text: text})
		}
	}
	if r.Status != "" || r.Footer != "" || len(r.Buttons) > 0 {
		if len(parts) == 0 {
			parts = append(parts, adapters.Reply{})
		}
		last := &parts[len(parts)-1]
		last.Status, last.Footer, last.Buttons = r.Status, r.Footer, r.Buttons
	}
	for _, f := range r.Files {
		parts = append(parts, adapters.Reply{Files: []adapters.File{f}})
	}
	return parts
}

// A content is one way to show a reply. Beside blocks, text is only the notification.
type content struct {
	text   string
	blocks []slackgo.Block
}

// show sends r in ever plainer forms until Slack has no objection to one. It
// refuses Markdown that expands into too many blocks or tables, for instance.
func show(r adapters.Reply, send func(content) error) (err error) {
	for _, form := range []func(adapters.Reply) content{asMarkdown, asSections, asText} {
		if err = send(form(r)); !badContent(err) {
			break
		}
	}
	return err
}

func asMarkdown(r adapters.Reply) content {
	var blocks []slackgo.Block
	if r.Text != "" {
		blocks = append(blocks, slackgo.NewMarkdownBlock("", silence(r.Text)))
	}
	return content{preview(r), append(blocks, trimmings(r)...)}
}

func asSections(r adapters.Reply) content {
	var blocks []slackgo.Block
	if r.Text != "" {
		for _, text := range markdown.Split(r.Text, maxSection) {
			blocks = append(blocks, slackgo.NewSectionBlock(plain(text, maxSection), nil, nil))
		}
	}
	return content{preview(r), append(blocks, trimmings(r)...)}
}

func asText(r adapters.Reply) content {
	return content{text: escaper.Replace(strings.TrimSpace(r.Text + "\n" + cmp.Or(r.Status, r.Footer)))}
}

func preview(r adapters.Reply) string {
	return escaper.Replace(clip.Runes(cmp.Or(r.Text, r.Status, r.Footer), maxPreview))
}

// trimmings are the blocks under the text.
func trimmings(r adapters.Reply) (blocks []slackgo.Block) {
	for _, line := range []string{r.Status, r.Footer} {
		if line != "" {
			blocks = append(blocks, slackgo.NewContextBlock("", plain(line, maxSection)))
		}
	}
	var buttons []slackgo.BlockElement
	for i, b := range r.Buttons[:min(len(r.Buttons), maxButtons)] {
		buttons = append(buttons, slackgo.NewButtonBlockElement("button-"+strconv.Itoa(i), b.Value, plain(b.Label, maxLabel)))
	}
	if len(buttons) > 0 {
		blocks = append(blocks, slackgo.NewActionBlock("", buttons...))
	}
	return blocks
}

func plain(text string, limit int) *slackgo.TextBlockObject {
	return slackgo.NewTextBlockObject(slackgo.PlainTextType, clip.Runes(text, limit), false, false)
}

func metadata(key string) slackgo.SlackMetadata {
	return slackgo.SlackMetadata{EventType: replyEvent, EventPayload: map[string]any{"key": key}}
}

// options are the arguments that post or edit c under a key.
func (c content) options(key string) slackgo.MsgOption {
	return slackgo.MsgOptionCompose(
		slackgo.MsgOptionText(c.text, false),
		slackgo.MsgOptionBlocks(c.blocks...),
		slackgo.MsgOptionMetadata(metadata(key)),
		slackgo.MsgOptionDisableLinkUnfurl(),
		slackgo.MsgOptionDisableMediaUnfurl(),
	)
}

// inThread is the argument that puts a message in c's thread, if c is one.
func inThread(c adapters.Conversation) slackgo.MsgOption {
	if c.Thread == "" {
		return slackgo.MsgOptionCompose()
	}
	return slackgo.MsgOptionTS(c.Thread)
}
