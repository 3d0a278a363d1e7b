package slack

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// maxTableText is about how many characters of a table go in the text. Its file has all of it.
const maxTableText = 2000

// blockParts are the fields in which a block of any type holds what is shown, in reading order.
var blockParts = []string{"title", "rich_text_title", "subtitle", "label", "caption", "text", "body", "description", "fields", "elements",
	"child_blocks", "blocks", "rows", "items", "block", "element", "tasks", "details", "output", "sources", "subtext", "accessory", "actions"}

func (r *reading) blocks(blocks []node) string {
	var lines []string
	for _, b := range blocks {
		lines = append(lines, r.block(b))
	}
	return join("\n", lines...)
}

func (r *reading) block(b node) string {
	switch b.str("type") {
	case "mrkdwn":
		return plainText(b.str("text"), r.self)
	case "plain_text", "markdown":
		return unescaper.Replace(b.str("text"))
	case "raw_text":
		return b.str("text")
	case "raw_number":
		return cmp.Or(b.str("text"), figure(b["value"]))
	case "rich_text_section":
		return strings.TrimSpace(r.inline(b))
	case "rich_text_quote":
		return quote(strings.TrimSpace(r.inline(b)))
	case "rich_text_preformatted":
		return markdown.Code(b.str("language"), r.inline(b))
	case "rich_text_list":
		return r.items(b)
	case "table", "data_table":
		return join("\n", b.str("caption"), r.table(b))
	case "data_visualization":
		return join("\n", b.str("title"), chart(b.list("chart")))
	case "button", "workflow_button":
		if r.own {
			return ""
		}
		return "[" + linkText(b.str("url"), r.blocks(b.list("text"))) + "]"
	case "image":
		r.miss(notice.SlackImage)
		return join("\n", r.parts(b), b.str("alt_text"))
	case "video":
		r.miss(notice.SlackVideo)
		return r.parts(b)
	case "call":
		r.miss(notice.SlackCall)
		return ""
	case "section", "context", "actions": // a picture or a menu in one of these is no part of what it says
		unread := slices.Clone(r.unread)
		defer func() { r.unread = unread }()
		return r.parts(b)
	case "rich_text":
		return r.blocks(b.list("elements"))
	case "": // a row or an item of a layout
		return r.parts(b)
	case "divider", "context_actions":
		return ""
	}
	text := r.parts(b)
	if text == "" {
		r.miss(notice.SlackOtherPart)
	}
	return text
}

func (r *reading) parts(b node) string {
	var lines []string
	for _, key := range blockParts {
		lines = append(lines, b.str(key), r.blocks(b.list(key)))
	}
	return join("\n", lines...)
}

func (r *reading) items(list node) string {
	var lines []string
	indent := strings.Repeat("  ", int(min(max(list.number("indent"), 0), 8)))
	for i, item := range list.list("elements") {
		marker := "- "
		if list.str("style") == "ordered" {
			marker = strconv.FormatInt(list.number("offset")+int64(i)+1, 10) + ". "
		}
		lines = append(lines, indent+marker+r.block(item))
	}
	return join("\n", lines...)
}

// inline reads a run of rich text. Of its styles, it keeps those that change the meaning.
func (r *reading) inline(section node) string {
	var text strings.Builder
	for _, e := range section.list("elements") {
		mark := ""
		if style, _ := e["style"].(map[string]any); style["code"] == true {
			mark = "`"
		} else if style["strike"] == true {
			mark = "~~"
		}
		text.WriteString(mark + r.element(e) + mark)
	}
	return text.String()
}

func (r *reading) element(e node) string {
	switch e.str("type") {
	case "text":
		return e.str("text")
	case "user":
		return r.mention("@" + e.str("user_id"))
	case "channel":
		return r.mention("#" + e.str("channel_id"))
	case "usergroup":
		return r.mention("!subteam^" + e.str("usergroup_id"))
	case "broadcast":
		return "@" + e.str("range")
	case "emoji":
		return ":" + e.str("name") + ":"
	case "date":
		return cmp.Or(e.str("fallback"), time.Unix(e.number("timestamp"), 0).UTC().Format("2006-01-02 15:04 UTC"))
	case "canvas":
		r.miss(notice.SlackCanvas)
		return cmp.Or(e.str("text"), e.str("label"))
	}
	text := cmp.Or(linkText(e.str("url"), e.str("text")), e.str("value"))
	if text == "" {
		r.miss(notice.SlackOtherPart)
	}
	return text
}

// mention reads one by its target. Rich text has only the id, but the message's markup may have a label.
func (r *reading) mention(target string) string {
	_, rest, _ := strings.Cut(r.of.Text, "<"+target+"|")
	label, _, _ := strings.Cut(rest, ">")
	return mentionText(target, unescaper.Replace(label), r.self)
}

// table returns the start of a table, and adds all of it to the files, so that it can be queried.
func (r *reading) table(b node) string {
	var rows [][]string
	shown, size, width := 0, 0, 0
	all, _ := b["rows"].([]any)
	for _, row := range all {
		var cells []string
		for _, cell := range nodesIn(row) {
			cells = append(cells, r.block(cell))
		}
		rows, width = append(rows, cells), max(width, len(cells))
		if size += utf8.RuneCountInString(strings.Join(cells, " | ")); size <= maxTableText || shown == 0 {
			shown++
		}
	}
	switch {
	case width == 0:
		return ""
	case r.own:
		return markdown.Table(rows[0], rows[1:])
	}
	// The name differs from message to message, so that a table never replaces an earlier one.
	r.tables++
	_, serial, _ := strings.Cut(r.of.Timestamp, ".")
	name := fmt.Sprintf("pasted_%s_%d.csv", serial, r.tables)
	var content strings.Builder
	_ = csv.NewWriter(&content).WriteAll(rows) // a Builder does not fail
	r.files = append(r.files, adapters.Attachment{
		ID: r.of.Timestamp + "/" + name, Name: name, Size: int64(content.Len()), Content: content.String()})

	text := markdown.Table(rows[0], rows[1:shown])
	if shown < len(rows) {
		text += fmt.Sprintf("\n[%d more rows in %s]", len(rows)-shown, name)
	}
	return text
}

// chart lists the values of a pie, or of each series.
func chart(series []node) string {
	var lines []string
	for _, s := range series {
		var points []string
		for _, p := range append(s.list("segments"), s.list("data")...) {
			points = append(points, p.str("label")+" = "+figure(p["value"]))
		}
		lines = append(lines, join(": ", s.str("name"), strings.Join(points, "; ")), chart(s.list("series")))
	}
	return join("\n", lines...)
}

func figure(v any) string {
	if number, ok := v.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	text, _ := v.(string)
	return text
}
