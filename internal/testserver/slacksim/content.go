package slacksim

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Slack's limits on text, in characters.
const (
	maxPostText   = 40000
	maxUpdateText = 4000
	maxMarkdown   = 12000
	maxSection    = 3000
	maxTask       = 256
)

var (
	livePing  = regexp.MustCompile(`<(!(here|channel|everyone|group|subteam\^\w+)|@[UW]\w+)(\|[^>]*)?>`)
	barePing  = regexp.MustCompile(`\B@(here|channel|everyone)\b`)
	liveLink  = regexp.MustCompile(`(https?://|www\.)\S+`)
	eventType = regexp.MustCompile(`^[\w-]+$`)
)

func chars(text string) int { return utf8.RuneCountInString(text) }

// over reports, and records, a size past its limit.
func (s *Server) over(what string, size, limit int) bool {
	if size > limit {
		s.violations = append(s.violations, fmt.Sprintf("size: %s is %d, limit %d", what, size, limit))
	}
	return size > limit
}

// fill replaces what m shows. Beside blocks, text is only the notification.
func (s *Server) fill(m *message, args object, maxText int) (problem string) {
	text, markdown, blocks := first(args["text"]), first(args["markdown_text"]), as[[]any](args["blocks"])
	switch {
	case text+markdown == "" && len(blocks) == 0:
		return "no_text"
	case markdown != "" && (text != "" || len(blocks) > 0):
		return "markdown_text_conflict"
	case s.over("text", chars(text), maxText), s.over("markdown_text", chars(markdown), maxMarkdown):
		return "msg_too_long"
	case !s.validBlocks(blocks):
		return "invalid_blocks"
	}
	s.inspect(text+markdown, blocks, args)
	m.text, m.blocks, m.streamed, m.cards = text+markdown, blocks, false, nil
	m.label(args)
	return ""
}

// label sets m's metadata. Slack ignores a bad type, and keeps what is omitted.
func (m *message) label(args object) {
	if metadata := as[object](args["metadata"]); eventType.MatchString(first(metadata["event_type"])) {
		m.metadata = metadata
	}
}

// extend adds to a stream.
func (s *Server) extend(m *message, args object) (problem string) {
	added, chunks := first(args["markdown_text"]), as[[]any](args["chunks"])
	switch {
	case added != "" && len(chunks) > 0:
		return "cannot_provide_both_markdown_text_and_chunks"
	case added != "" && m.chunked, len(chunks) > 0 && !m.chunked:
		return "streaming_mode_mismatch"
	}
	cards, titles := slices.Clone(m.cards), ""
	var blocks []any
	for _, v := range chunks {
		switch chunk := as[object](v); chunk["type"] {
		case "markdown_text":
			added += first(chunk["text"])
		case "blocks":
			blocks = append(blocks, as[[]any](chunk["blocks"])...)
		case "task_update", "plan_update":
			if s.over("task title", chars(first(chunk["title"])), maxTask) {
				return "invalid_chunks"
			}
			cards = append(slices.DeleteFunc(cards, func(card object) bool { return card["id"] == chunk["id"] }), chunk)
			titles += "\n" + first(chunk["title"])
		default:
			return "invalid_chunks"
		}
	}
	switch {
	case s.over("stream", chars(m.text+added), maxMarkdown):
		return "msg_too_long"
	case !s.validBlocks(blocks):
		return "invalid_blocks"
	}
	m.text, m.cards, m.blocks = m.text+added, cards, slices.Concat(m.blocks, blocks)
	s.inspect(m.text+titles, blocks, object{}) // a stream takes no unfurl arguments
	return ""
}

// inspect records what would ping or unfurl.
func (s *Server) inspect(text string, blocks []any, args object) {
	linked := ""
	if truthy(args["link_names"]) || args["parse"] == "full" {
		linked = text
	}
	walk(blocks, func(o object) bool {
		if o["type"] == "markdown" || o["type"] == "mrkdwn" {
			text += "\n" + first(o["text"])
		}
		if o["type"] == "mrkdwn" && !truthy(o["verbatim"]) {
			linked += "\n" + first(o["text"])
		}
		return true
	})
	if strings.Contains(text, "<") || linked != "" {
		for _, ping := range slices.Concat(livePing.FindAllString(text, -1), barePing.FindAllString(linked, -1)) {
			s.violations = append(s.violations, "ping: "+ping)
		}
	}
	if !falsy(args["unfurl_links"]) || !falsy(args["unfurl_media"]) {
		for _, link := range liveLink.FindAllString(text, -1) {
			s.violations = append(s.violations, "unfurl: "+link)
		}
	}
}

func (s *Server) validBlocks(blocks []any) bool {
	bad, markdown := s.over("blocks", len(blocks), 50), 0
	walk(blocks, func(o object) bool {
		text, elements := first(o["text"]), len(as[[]any](o["elements"]))
		switch o["type"] {
		case "markdown":
			markdown += chars(text)
			bad = bad || text == "" || s.noMarkdown
		case "mrkdwn", "plain_text":
			bad = bad || text == "" || s.over("text object", chars(text), maxSection)
		case "context":
			bad = bad || elements == 0 || s.over("context elements", elements, 10)
		case "actions":
			bad = bad || elements == 0 || s.over("actions elements", elements, 25)
		case "button":
			bad = bad || s.over("button label", chars(textOf(o["text"])), 75) || s.over("button value", chars(first(o["value"])), 2000)
		case "table":
			rows := as[[]any](o["rows"])
			bad = bad || s.over("table rows", len(rows), 100) ||
				slices.ContainsFunc(rows, func(row any) bool { return s.over("table columns", len(as[[]any](row)), 20) })
		case nil:
			bad = true
		}
		return true
	})
	return !bad && !s.over("markdown blocks", markdown, maxMarkdown)
}
