package dispatch

import (
	"context"
	"slices"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/memory"
)

var (
	_ chat.Listener = inbox{}
	_ chat.Host     = inbox{}
	_ chat.Parser   = inbox{}
)

// answerWindow is how long after a question its asker's talk in a channel may be
// the answer to a question back. In a thread, that is as long as the pause lasts.
const answerWindow = 15 * time.Minute

func inThread(m adapters.Message) bool { return m.Conversation.Thread != "" || m.Parent != "" }

// Overhear stores m if it is a follow-up in a thread that the bot follows, or may
// answer a question back. It keeps no state of its own, so any replica can decide.
func (in inbox) Overhear(ctx context.Context, m adapters.Message, toOthers bool) error {
	snapshot := in.d.snapshot.Load()
	follows := snapshot.Config.Bot.FollowThreads && inThread(m)
	if m.ID == "" || m.ID == m.Conversation.Thread || toOthers && !follows { // it begins a thread, or can change nothing
		return nil
	}
	followed, pauses, err := record.Waiting(ctx, in.d.cfg.Store, m.Conversation)
	if err != nil {
		return err
	}
	follows = follows && followed.Asker != "" && m.Time.After(followed.Since)
	if follows && (toOthers || m.From.ID != followed.Asker) {
		if err := in.setFollow(ctx, m, ""); err != nil {
			return err
		}
		follows = false
	}
	askedBack := slices.ContainsFunc(pauses, func(p *record.Pause) bool { return mayAnswer(m, p) })
	if !toOthers && !follows && !askedBack {
		above, err := in.askedAbove(ctx, m)
		if above == nil {
			return err
		}
		follows = true
	}
	switch {
	case toOthers:
		return nil
	case m.Text == "" && len(m.Attachments) == 0, in.d.policy(snapshot, in.platform).Refusal(m) != "":
		return nil
	case follows || inThread(m) && len(m.Attachments) > 0:
		return in.Receive(ctx, m)
	case len(m.Attachments) > 0:
		return nil
	}
	e, err := in.d.admit(ctx, snapshot.Config.Limits, record.Envelope{Message: m, Overheard: true})
	if err != nil || e.Notice != "" {
		return err
	}
	return in.d.store(ctx, m, m.Conversation.Channel+"/"+m.ID, e)
}

// mayAnswer reports whether m comes from the person, and at a time, that a question back waits for.
func mayAnswer(m adapters.Message, p *record.Pause) bool {
	waited := m.Time.Sub(p.Asked.Time)
	return p.Kind == agents.Clarification && p.Asked.From.ID == m.From.ID && m.Time.Before(p.Expires) &&
		waited > 0 && (inThread(m) || waited < answerWindow)
}

// rootWait bounds the reading of a thread's root, since the acknowledgement waits for it.
const rootWait = 2 * time.Second

// askedAbove returns the question back that m answers by being in a thread under it, or nil. Such a
// question was put in the channel itself, as it is in a DM and for a slash command or a schedule.
func (in inbox) askedAbove(ctx context.Context, m adapters.Message) (*record.Pause, error) {
	root := m.Conversation.Thread
	if m.Parent != "" { // a thread that is a channel has its first message's id
		root = m.Conversation.Channel
	}
	if root == "" || root == m.ID || m.Kind != "" || m.Text == "" || len(m.Attachments) > 0 {
		return nil, nil
	}
	_, pauses, err := record.Waiting(ctx, in.d.cfg.Store, record.ChannelOf(m))
	for _, p := range pauses {
		if mayAnswer(m, p) && p.Prompt != nil && !in.IsCommand(m) && in.isRoot(ctx, m, root, p.Prompt) {
			return p, nil
		}
	}
	return nil, err
}

// isRoot reports whether m's thread hangs from a post. The id of a response to a slash command may have to be read.
func (in inbox) isRoot(ctx context.Context, m adapters.Message, root string, post *adapters.Post) bool {
	browser, canBrowse := in.platform.(chat.Browser)
	if post.ID == root || post.To.Kind != adapters.Slash || !canBrowse {
		return post.ID == root
	}
	ctx, cancel := context.WithTimeout(ctx, rootWait)
	defer cancel()
	entries, _, _ := browser.Before(ctx, m, m.Time, 1) // without them, the buttons still work
	return len(entries) > 0 && entries[0].PostedAs == post.ID
}

// follow has the bot follow the writer of a question in a thread. It is done at
// intake, since a follow-up, or someone else's word, may come before the answer.
func (in inbox) follow(ctx context.Context, m adapters.Message) error {
	snapshot := in.d.snapshot.Load()
	if !snapshot.Config.Bot.FollowThreads || !inThread(m) || m.Direct || m.Kind == adapters.Click {
		return nil
	}
	policy := in.d.policy(snapshot, in.platform)
	if _, isCommand := command.Parse(snapshot, m); isCommand || policy.Refusal(m) != "" || policy.IsReviewChannel(m) {
		return nil
	}
	followed, _, err := record.Waiting(ctx, in.d.cfg.Store, m.Conversation)
	if err != nil || followed.Asker == m.From.ID || m.Time.Before(followed.Since) { // a second delivery changes nothing
		return err
	}
	return in.setFollow(ctx, m, m.From.ID)
}

func (in inbox) setFollow(ctx context.Context, from adapters.Message, asker string) error {
	it, err := record.Follow{Asker: asker, Since: from.Time}.Item(from.Conversation)
	if err != nil {
		return err
	}
	return in.d.cfg.Store.Put(ctx, it)
}

// IsCommand implements [chat.Parser].
func (in inbox) IsCommand(m adapters.Message) bool {
	_, isCommand := command.Parse(in.d.snapshot.Load(), m)
	return isCommand
}

// Welcome says what the writer of m can ask.
func (in inbox) Welcome(ctx context.Context, m adapters.Message) (chat.Welcome, error) {
	snapshot := in.d.snapshot.Load()
	r := &handler.Request{
		Snapshot: snapshot, Envelope: record.Envelope{Message: m}, Policy: in.d.policy(snapshot, in.platform),
		Store: in.d.cfg.Store, Platform: in.platform, Job: &memory.Job{Message: memory.Message{Key: record.KeyOf(m.Conversation)}},
	}
	if r.Policy.Refusal(m) != "" {
		return chat.Welcome{}, nil
	}
	return command.Welcome(speaking(ctx, r), r)
}

// messageIDs lists a question and the posts that answer it, by which a later question can point to their turn.
func messageIDs(asked adapters.Message, posts []adapters.Post) (ids []string) {
	if asked.Kind == "" {
		ids = append(ids, asked.ID)
	}
	for _, p := range posts {
		ids = append(ids, p.ID)
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}
