package discord

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/latex"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Sizes of text are in runes.
const (
	contentLimit = 2000
	// textLimit is the same with or without a footer, so that parts stay put.
	textLimit    = 1850
	subtextLimit = 900
	labelLimit   = 80
	rowLimit     = 5 // buttons in a row, and rows in a message
	fileLimit    = 10 << 20
	markSize     = 16
	markDigits   = "\u200b\u200c\u2060\u2063"
)

// Split divides r into messages of at most 2,000 characters, with tables turned
// into aligned code blocks and LaTeX into plain text. A file over 10 MiB is replaced by a notice.
func (a *Adapter) Split(r adapters.Reply) []adapters.Reply {
	var parts []adapters.Reply
	for _, text := range markdown.Split(markdown.Simplify(markdown.AlignTables(latex.Plain(r.Text))), textLimit) {
		parts = append(parts, adapters.Reply{Text: text})
	}
	if r.Status != "" || r.Footer != "" || len(r.Buttons) > 0 {
		tail := adapters.Reply{Status: r.Status, Footer: r.Footer, Buttons: r.Buttons}
		if n := len(parts) - 1; n >= 0 && utf8.RuneCountInString(parts[n].Text+subtext(tail))+1+markSize <= contentLimit {
			tail.Text, parts = parts[n].Text, parts[:n]
		}
		parts = append(parts, tail)
	}
	for _, f := range r.Files {
		if sizeOf(f) > fileLimit {
			text := notice.AttachTooLarge.Text(context.Background(), shownName(f), fileLimit>>20)
			parts = append(parts, adapters.Reply{Text: text})
		} else {
			parts = append(parts, adapters.Reply{Files: []adapters.File{f}})
		}
	}
	for i := range parts {
		parts[i].Private = r.Private
	}
	return parts
}

// MaxFileBytes returns the size of the largest file that every server takes.
func (a *Adapter) MaxFileBytes(adapters.Message) int64 { return fileLimit }

func shownName(f adapters.File) string { return markdown.Escape(clip.Runes(f.Name, labelLimit)) }

// subtext returns the status and the footer as small grey lines, each after a newline.
func subtext(r adapters.Reply) (lines string) {
	for _, s := range []string{r.Status, r.Footer} {
		if s = markdown.Escape(s); s != "" {
			lines += "\n-# " + clip.Runes(s, subtextLimit)
		}
	}
	return lines
}

// mark spells a hash of key in characters that have no width. Every message
// ends with it, because history shows no nonce for Find to look for.
func mark(key string) string {
	digits := []rune(markDigits)
	sum := crc32.ChecksumIEEE([]byte(key))
	var out [markSize]rune
	for i := range out {
		out[i] = digits[sum>>(2*i)&3]
	}
	return string(out[:])
}

// A payload creates or edits a message. discordgo's has no nonce.
type payload struct {
	Content         string                           `json:"content"`
	Components      []discordgo.ActionsRow           `json:"components"`
	AllowedMentions discordgo.MessageAllowedMentions `json:"allowed_mentions"`
	Flags           discordgo.MessageFlags           `json:"flags"`
	Reference       *discordgo.MessageReference      `json:"message_reference,omitempty"`
	Nonce           string                           `json:"nonce,omitempty"`
	EnforceNonce    bool                             `json:"enforce_nonce,omitempty"`
}

// simplify drops the reference or, failing that, the buttons. It reports whether there was either.
func (p *payload) simplify() bool {
	switch {
	case p.Reference != nil:
		p.Reference = nil
	case len(p.Components) > 0:
		p.Components = []discordgo.ActionsRow{}
	default:
		return false
	}
	return true
}

func render(p adapters.Post) payload {
	out := payload{
		// The space keeps the mark out of a link that ends the text.
		Content: strings.TrimLeft(strings.TrimPrefix(p.Text+subtext(p.Reply), "\n")+" "+mark(p.Key), " "),
		// These lists are empty and not null, which would leave old buttons and default pings.
		Components:      []discordgo.ActionsRow{},
		AllowedMentions: discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}},
		Flags:           discordgo.MessageFlagsSuppressEmbeds,
	}
	for buttons := range slices.Chunk(p.Buttons[:min(len(p.Buttons), rowLimit*rowLimit)], rowLimit) {
		var row discordgo.ActionsRow
		for _, b := range buttons {
			row.Components = append(row.Components,
				discordgo.Button{Label: clip.Runes(cmp.Or(b.Label, b.Value), labelLimit),
					Style: discordgo.SecondaryButton, CustomID: b.Value})
		}
		out.Components = append(out.Components, row)
	}
	return out
}
