package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/memory"
)

// An envelope is a message as the inbox stores it, so later releases must be able to read it.
type envelope struct {
	adapters.Message
	// Notice is a reply that was settled at intake, and Outcome what it amounts to.
	Notice  string  `json:"notice,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Pause is the id of the pause that the message is meant for, or that has Expired.
	Pause string `json:"pause,omitempty"`
	// Schedule is the id of the schedule that asks.
	Schedule string `json:"schedule,omitempty"`
	schedule.Origin
}

// inbox is the dispatcher as one adapter sees it.
type inbox struct {
	*Dispatcher
	platform string
}

func (in inbox) Receive(ctx context.Context, m adapters.Message) error {
	if m.Time.IsZero() {
		m.Time = time.Now()
	}
	e := envelope{Message: m}
	home, err := in.sort(ctx, &e)
	if err == nil {
		err = in.add(ctx, home, m.Conversation.Channel+"/"+m.ID, e)
	}
	if err != nil && ctx.Err() == nil {
		in.Logger.Error("could not store a message, so it is not acknowledged", "platform", in.platform, "error", err)
	}
	return err
}

// sort settles what cannot wait for its turn, and returns the message in whose
// conversation, and on whose writer's account, the rest is done.
func (in inbox) sort(ctx context.Context, e *envelope) (home adapters.Message, err error) {
	if p, err := in.pauseMeant(ctx, e.Message); err != nil {
		return home, err
	} else if p != nil {
		e.Pause = p.ID
		return p.Asked, nil
	}
	home = e.Message
	if name, _ := in.parse(e.Message); name == "stop" && in.policy.Refusal(e.Message) == "" {
		e.Outcome = Handled
		e.Notice, err = in.stop(ctx, e.Message)
		return home, err
	}
	limits := in.Settings.Limits
	if n := utf8.RuneCountInString(e.Text); exceeds(n, limits.QuestionCharacters) {
		e.refuse(fmt.Sprintf("Sorry, that is %d characters, and the limit for a question is %d. Shorten it, or attach it as a file.", n, limits.QuestionCharacters))
		return home, nil
	}
	inLane, total, err := in.Store.Waiting(ctx, home.Conversation.String())
	switch {
	case exceeds(inLane+1, limits.QueuePerConversation):
		e.refuse(fmt.Sprintf("Sorry, the limit of %d waiting questions in one conversation is reached. Ask again once I have answered one.", limits.QueuePerConversation))
	case exceeds(total+1, limits.Queue):
		e.refuse(fmt.Sprintf("Sorry, my queue is at its limit of %d questions. It lifts as I answer them, so please ask again in a minute.", limits.Queue))
	}
	return home, err
}

func (e *envelope) refuse(notice string) {
	e.Notice, e.Outcome, e.Text, e.Attachments = notice, Refused, "", nil
}

func exceeds(n, limit int) bool { return limit > 0 && n > limit }

func (d *Dispatcher) add(ctx context.Context, home adapters.Message, id string, e envelope) error {
	payload, err := json.Marshal(e)
	if err != nil {
		return err
	}
	lane := home.Conversation.String()
	if e.Notice != "" { // it does not wait behind the answer that it is about
		lane += "/notices"
	}
	return d.Store.Add(ctx, memory.Message{Key: keyOf(home.Conversation), ID: id, Lane: lane, Asker: askerOf(home), Sent: e.Time, Payload: payload})
}

func (in inbox) Connected(up bool) {
	if was, _ := in.connected.Swap(in.platform, up); was != up && in.Only == nil {
		in.Logger.Info("connection changed", "platform", in.platform, "up", up)
	}
}

const adapterItem = "adapter"

func (in inbox) Save(ctx context.Context, key string, value []byte) error {
	return in.Store.Put(ctx, memory.Item{Kind: adapterItem, ID: in.platform + "/" + key, Value: value, Lasting: true})
}

func (in inbox) Load(ctx context.Context, prefix string) (map[string][]byte, error) {
	items, err := in.Store.List(ctx, adapterItem, in.platform+"/"+prefix)
	values := map[string][]byte{}
	for _, it := range items {
		values[strings.TrimPrefix(it.ID, in.platform+"/")] = it.Value
	}
	return values, err
}
