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
	// maxQuestion, even if all of it is escaped, fits beside maxPart in a block of 12,000.
	maxQuestion = 400
)

const (
	// replyEvent is the type of the metadata that holds a post's key.
	replyEvent = "switchboard_reply"
	// keyBlock begins the id of a block that holds the key too, in case metadata is refused.
	keyBlock = "switchboard:"
)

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
	for i := range parts {
		parts[i].Private = r.Private
	}
	return parts
}

// A content is one way to show a reply. Beside blocks, text is only the notification.
type content struct {
	Text     string                 `json:"text"`
	Blocks   []slackgo.Block        `json:"blocks,omitempty"`
	Metadata *slackgo.SlackMetadata `json:"metadata,omitempty"`
}

// A form writes a post in one way.
type form func(adapters.Post) content

// triesPerForm is how often a form may fail for no stated reason before a plainer one is tried.
const triesPerForm = 2

// show sends p in ever plainer forms until Slack has no objection to one. It
// refuses Markdown that expands into too many blocks or tables, for instance,
// and sometimes does so with nothing but a server error.
func (a *Adapter) show(p adapters.Post, forms []form, send func(content) error) (err error) {
	setbacks, _ := a.setbacks.Get(p.Key)
	labelled := true
	for _, form := range forms[min(setbacks/triesPerForm, len(forms)-1):] {
		c := form(p)
		if labelled {
			c.Metadata = metadata(p.Key)
		}
		err = send(c)
		labelled = labelled && !is(err, badMetadata)
		if !is(err, badForm, badMetadata, unlisted) {
			break
		}
	}
	return err
}

// formsOf lists the forms that the Web API may be sent p in, richest first.
func formsOf(p adapters.Post) []form {
	if p.ID != "" && len(p.Buttons) > 0 { // a new message may keep the buttons that this edit would lose
		return []form{asMarkdown, asSections}
	}
	return []form{asMarkdown, asSections, asText}
}

func asMarkdown(p adapters.Post) content {
	var blocks []slackgo.Block
	if p.Text != "" {
		blocks = append(blocks, slackgo.NewMarkdownBlock("", silence(p.Text)))
	}
	return content{Text: preview(p.Reply), Blocks: append(blocks, trimmings(p.Reply)...)}
}

func asSections(p adapters.Post) content {
	blocks := sections(p.Text)
	if len(blocks) > 0 {
		blocks[0].(*slackgo.SectionBlock).BlockID = keyBlock + p.Key
	}
	return content{Text: preview(p.Reply), Blocks: append(blocks, trimmings(p.Reply)...)}
}

// sections writes Markdown for the places that take no markdown block.
func sections(text string) (blocks []slackgo.Block) {
	if text == "" {
		return nil
	}
	for _, part := range markdown.Split(markdown.Mrkdwn(text), maxSection) {
		blocks = append(blocks, slackgo.NewSectionBlock(slackgo.NewTextBlockObject(slackgo.MarkdownType, part, false, true), nil, nil))
	}
	return blocks
}

func asText(p adapters.Post) content {
	return content{Text: strings.TrimSpace(markdown.Mrkdwn(p.Text) + "\n" + escaper.Replace(cmp.Or(p.Status, p.Footer)))}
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

func metadata(key string) *slackgo.SlackMetadata {
	return &slackgo.SlackMetadata{EventType: replyEvent, EventPayload: map[string]any{"key": key}}
}

// with returns the arguments that post or edit c, added to those that say where.
func (c content) with(where args) args {
	where["text"], where["unfurl_links"], where["unfurl_media"] = c.Text, false, false
	if len(c.Blocks) > 0 {
		where["blocks"] = c.Blocks
	}
	if c.Metadata != nil {
		where["metadata"] = c.Metadata
	}
	return where
}
