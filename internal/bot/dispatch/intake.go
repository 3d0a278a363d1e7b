package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/pause"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// inbox is the dispatcher as one adapter sees it.
type inbox struct {
	d        *Dispatcher
	platform adapters.Adapter
}

func (in inbox) Receive(ctx context.Context, m adapters.Message) error {
	err := in.receive(ctx, m)
	if err != nil && ctx.Err() == nil {
		in.d.cfg.Logger.Error("could not store a message, so it is not acknowledged", "platform", in.platform.Name(), "error", err)
	}
	return err
}

func (in inbox) receive(ctx context.Context, m adapters.Message) error {
	switch {
	case m.ID == "": // it would pass for a second delivery of the last such message
		return errors.New("the message has no ID")
	case m.Conversation.Platform != in.platform.Name(): // no adapter would ever answer it
		return fmt.Errorf("the message's Platform is %q, but its adapter's name is %q", m.Conversation.Platform, in.platform.Name())
	case m.Time.IsZero():
		m.Time = time.Now()
	}
	id, e := m.Conversation.Channel+"/"+m.ID, record.Envelope{Message: m}
	snapshot := in.d.snapshot.Load()
	policy := in.d.policy(snapshot, in.platform)

	p, err := pause.Meant(ctx, in.d.cfg.Store, policy, m)
	if p == nil && err == nil && !exceeds(utf8.RuneCountInString(m.Text), snapshot.Config.Limits.QuestionCharacters) {
		p, err = in.askedAbove(ctx, m)
	}
	if err != nil {
		return err
	}
	if p != nil { // it is dealt with in the paused question's conversation, and on its asker's account
		e.Pause = p.ID
		return in.d.store(ctx, p.Asked, id, e)
	}
	if err := in.follow(ctx, m); err != nil {
		return err
	}
	ctx = in.speaking(ctx, m)
	call, isCommand := command.Parse(snapshot, m)
	if isCommand && call.Stops() && policy.Refusal(m) == "" {
		e.Outcome = record.Handled
		e.Notice, err = in.d.stop(ctx, policy, m)
	} else {
		e, err = in.d.admit(ctx, snapshot.Config.Limits, e)
	}
	if err != nil {
		return err
	}
	return in.d.store(ctx, m, id, e)
}

// admit returns e or, if it is too long or finds no room in the queue, a refusal in its place.
func (d *Dispatcher) admit(ctx context.Context, limits config.Limits, e record.Envelope) (record.Envelope, error) {
	inLane, inAll, err := d.cfg.Store.Waiting(ctx, e.Conversation.String())
	switch length := utf8.RuneCountInString(e.Text); {
	case err != nil:
		return e, err
	case exceeds(length, limits.QuestionCharacters):
		e.Notice = notice.QuestionTooLong.Text(ctx, length, limits.QuestionCharacters)
	case exceeds(inLane+1, limits.QueuePerConversation):
		e.Notice = notice.ConversationQueueFull.Text(ctx, limits.QueuePerConversation)
	case exceeds(inAll+1, limits.Queue):
		e.Notice = notice.QueueFull.Text(ctx, limits.Queue)
	default:
		return e, nil
	}
	e.Outcome, e.Text, e.Attachments = record.Refused, "", nil
	return e, nil
}

func exceeds(n, limit int) bool { return limit > 0 && n > limit }

// store puts e in the inbox, in the lane of home's conversation and on the account of home's writer.
func (d *Dispatcher) store(ctx context.Context, home adapters.Message, id string, e record.Envelope) error {
	payload, err := json.Marshal(e)
	if err != nil {
		return err
	}
	lane := home.Conversation.String()
	if e.Notice != "" { // it does not wait behind the answer that it is about
		lane += "/notices"
	}
	return d.cfg.Store.Add(ctx, memory.Message{
		Key: record.KeyOf(home.Conversation), ID: id, Lane: lane, Asker: record.AskerOf(home), Sent: e.Time, Payload: payload,
		Parent: record.ParentOf(home),
	})
}

func (in inbox) Connected(up bool) {
	was, _ := in.d.connected.Swap(in.platform.Name(), up)
	if was != up && in.d.cfg.Only == nil {
		in.d.cfg.Logger.Info("connection changed", "platform", in.platform.Name(), "up", up)
	}
}

// adapterKind is the kind of item that holds an adapter's own state.
const adapterKind = "adapter"

func (in inbox) Save(ctx context.Context, key string, value []byte) error {
	return in.d.cfg.Store.Put(ctx, memory.Item{Kind: adapterKind, ID: in.platform.Name() + "/" + key, Value: value, Lasting: true})
}

func (in inbox) Load(ctx context.Context, prefix string) (map[string][]byte, error) {
	own := in.platform.Name() + "/"
	items, err := in.d.cfg.Store.List(ctx, adapterKind, own+prefix)
	values := map[string][]byte{}
	for _, it := range items {
		values[strings.TrimPrefix(it.ID, own)] = it.Value
	}
	return values, err
}
