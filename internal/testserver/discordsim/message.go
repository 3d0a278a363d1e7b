package discordsim

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/testserver"
)

const (
	flagNoEmbeds  = 1 << 2
	flagEphemeral = 1 << 6
	flagLoading   = 1 << 7
)

type component struct {
	Type       int         `json:"type"`
	Label      string      `json:"label,omitempty"`
	CustomID   string      `json:"custom_id,omitempty"`
	Components []component `json:"components,omitempty"`
}

type message struct {
	id, content, nonce string
	channel            *channel
	author             *user
	kind, flags        int
	created            time.Time
	rows               []component
	files              []testserver.File
	embeds             []object
	extra              object
	replyTo, forward   *message
	via                *interaction
	quiet, deleted     bool
}

func (m *message) public() bool { return m.flags&flagEphemeral == 0 }

func (s *Server) add(m *message) {
	if m.created = s.now(); m.id == "" {
		m.id = s.newID()
	}
	s.messages[m.id] = m
	m.channel.messages = append(m.channel.messages, m)
	s.announce("MESSAGE_CREATE", m)
}

func (s *Server) backdate(m *message, at time.Time) {
	id := uint64(at.UnixMilli()-epoch)<<22 + uint64(len(s.messages))
	m.id, m.created = strconv.FormatUint(id, 10), at
	s.messages[m.id] = m
	i, _ := slices.BinarySearchFunc(m.channel.messages, id, func(m *message, id uint64) int { return cmp.Compare(number(m.id), id) })
	m.channel.messages = slices.Insert(m.channel.messages, i, m)
}

func timeOf(id string) time.Time { return time.UnixMilli(int64(number(id)>>22) + epoch).UTC() }

func (s *Server) remove(m *message) {
	m.deleted = true
	s.announce("MESSAGE_DELETE", m)
}

func (s *Server) announce(event string, m *message) {
	if !m.public() {
		return
	}
	intent := intentGuildMessages
	if m.channel.kind == typeDM {
		intent = intentDirectMessages
	}
	s.broadcast(m.channel, event, intent, func(content bool) object {
		out := object{"id": m.id, "channel_id": m.channel.id}
		if !m.deleted {
			out = s.render(m, content)
		}
		if m.channel.kind != typeDM {
			out["guild_id"], out["member"] = GuildID, m.author.member()
		}
		if m.nonce != "" {
			out["nonce"] = m.nonce
		}
		return out
	})
}

var mention = regexp.MustCompile(`<@([!&]?)(\d+)>`)

// render shows m as REST does. content says whether the reader has the intent.
func (s *Server) render(m *message, content bool) object {
	out := s.renderAlone(m, content)
	if m.replyTo != nil {
		out["referenced_message"] = nil
		if !m.replyTo.deleted {
			out["referenced_message"] = s.renderAlone(m.replyTo, content)
		}
	}
	return out
}

func (s *Server) renderAlone(m *message, content bool) object {
	users, roles := []object{}, []string{}
	content = content || m.author.id == BotID || m.channel.kind == typeDM
	for _, match := range mention.FindAllStringSubmatch(m.content, -1) {
		if u := s.users[match[2]]; match[1] == "&" {
			roles = append(roles, match[2])
		} else if u != nil {
			users, content = append(users, u.json()), content || u.id == BotID
		}
	}
	out := object{
		"id": m.id, "channel_id": m.channel.id, "type": m.kind, "author": m.author.json(), "flags": m.flags,
		"timestamp": timeOf(m.id),
		"content":   "", "attachments": []object{}, "components": []component{}, "embeds": []object{},
	}
	if m.via != nil {
		out["webhook_id"] = BotID
		if m.via.kind == interactionCommand {
			out["type"] = messageCommandAnswer
		}
	}
	if to := m.replyTo; to != nil {
		out["type"], out["message_reference"] = cmp.Or(m.kind, 19), object{"message_id": to.id, "channel_id": to.channel.id}
		if !m.quiet {
			users, content = append(users, to.author.json()), content || to.author.id == BotID && to.via == nil
		}
	}
	out["mentions"], out["mention_roles"] = users, roles
	if content {
		out["content"], out["attachments"], out["components"] = m.content, s.attachments(m), append([]component{}, m.rows...)
		out["embeds"] = append([]object{}, m.embeds...)
		maps.Copy(out, m.extra)
	}
	if from := m.forward; from != nil {
		snapshot := s.renderAlone(from, content)
		for _, key := range []string{"id", "channel_id", "author"} {
			delete(snapshot, key)
		}
		out["message_reference"] = object{"type": 1, "message_id": from.id, "channel_id": from.channel.id}
		out["message_snapshots"] = []object{{"message": snapshot}}
	}
	return out
}

func (s *Server) attachments(m *message) []object {
	files := []object{}
	for i, f := range m.files {
		address := fmt.Sprintf("%s/attachments/%s/%d?ex=%x", s.http.URL, m.id, i, s.now().Add(attachmentLife).Unix())
		files = append(files, object{"id": m.id + strconv.Itoa(i), "filename": f.Name, "size": len(f.Data), "url": address})
	}
	return files
}

func (s *Server) serveAttachment(w http.ResponseWriter, r *http.Request) {
	expires, _ := strconv.ParseInt(r.URL.Query().Get("ex"), 16, 64)
	var file *testserver.File
	s.do(func() {
		if r.Header.Get("Authorization") != "" {
			s.violations = append(s.violations, "token sent to an attachment's address")
		}
		m, i := s.messages[r.PathValue("message")], number(r.PathValue("index"))
		if m != nil && !m.deleted && i < uint64(len(m.files)) && s.now().Unix() < expires {
			file = &m.files[i]
		}
	})
	if file == nil {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(file.Data) // the client may have left
}

// A draft is the body of a post or an edit. What is absent or null stays as it was.
type draft struct {
	Content         *string     `json:"content"`
	Components      []component `json:"components"`
	Flags           *int        `json:"flags"`
	AllowedMentions struct {
		Parse []string `json:"parse"`
		Users []string `json:"users"`
		Roles []string `json:"roles"`
	} `json:"allowed_mentions"`
	Reference *struct {
		MessageID       string `json:"message_id"`
		FailIfNotExists *bool  `json:"fail_if_not_exists"`
	} `json:"message_reference"`
	Nonce        any  `json:"nonce"`
	EnforceNonce bool `json:"enforce_nonce"`
}

var ping = regexp.MustCompile(`@everyone|@here|<@[!&]?\d+>`)

// apply writes d and files into m, or returns why not.
func (s *Server) apply(m *message, d draft, files []testserver.File) *response {
	next := *m
	if d.Content != nil {
		next.content = strings.TrimSpace(*d.Content)
	}
	if d.Components != nil {
		next.rows = d.Components
	}
	if next.flags &^= flagLoading; d.Flags != nil {
		next.flags = m.flags&flagEphemeral | *d.Flags&flagNoEmbeds
	}
	next.files = slices.Concat(m.files, files)
	if refusal := s.checkSizes(&next); refusal != nil {
		return refusal
	}
	if next.content == "" && len(next.files)+len(next.rows) == 0 {
		return failure(http.StatusBadRequest, 50006, "Cannot send an empty message")
	}
	allowed := d.AllowedMentions
	if live := ping.FindString(next.content); live != "" &&
		(allowed.Parse == nil || len(allowed.Parse)+len(allowed.Users)+len(allowed.Roles) > 0) {
		s.violations = append(s.violations, "live ping: "+live)
	}
	if next.flags&flagNoEmbeds == 0 && (strings.Contains(next.content, "http://") || strings.Contains(next.content, "https://")) {
		s.violations = append(s.violations, "link that could unfurl in: "+next.content)
	}
	*m = next
	return nil
}

func (s *Server) checkSizes(m *message) *response {
	for _, f := range m.files {
		if s.over("file", len(f.Data), 10<<20) {
			return failure(http.StatusRequestEntityTooLarge, 40005, "Request entity too large")
		}
	}
	bad := s.over("content", utf8.RuneCountInString(m.content), 2000) || s.over("rows", len(m.rows), 5) || s.over("nonce", len(m.nonce), 25)
	taken := map[string]bool{"": true}
	for _, row := range m.rows {
		bad = bad || s.over("buttons", len(row.Components), 5)
		for _, b := range row.Components {
			bad = bad || taken[b.CustomID] || s.over("custom_id", utf8.RuneCountInString(b.CustomID), 100) ||
				s.over("label", utf8.RuneCountInString(b.Label), 80)
			taken[b.CustomID] = true
		}
	}
	if bad {
		return invalidBody
	}
	return nil
}

func (s *Server) over(what string, n, limit int) bool {
	if n > limit {
		s.violations = append(s.violations, fmt.Sprintf("%s: %d is over the limit of %d", what, n, limit))
	}
	return n > limit
}
