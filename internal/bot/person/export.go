package person

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/tidwall/sjson"

	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/memory"
)

// A head starts each line of an export.
type head struct {
	Kind         string `json:"kind"`
	Conversation string `json:"conversation,omitempty"`
}

// Export writes the data as JSON lines, each with its "kind". A file's content is in base64.
func (d *Data) Export(ctx context.Context, store *memory.Store, w io.Writer) (err error) {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	for _, m := range d.messages {
		err = cmp.Or(err, out.Encode(struct {
			head
			Number  int64           `json:"number"`
			Time    time.Time       `json:"time"`
			Outcome string          `json:"outcome,omitempty"`
			Tokens  int             `json:"tokens"`
			Trace   json.RawMessage `json:"trace,omitempty"`
		}{head{"message", record.Where(m.Key)}, m.Number, m.Sent.UTC(), m.Outcome, m.Tokens, m.Data}))
	}
	for _, stored := range d.turns {
		line := struct {
			head
			history.Turn
		}{head: head{"turn", record.Where(stored.Key)}}
		err = cmp.Or(err, json.Unmarshal(stored.Data, &line.Turn), out.Encode(line))
	}
	type item struct {
		head
		ID      string `json:"id,omitempty"`
		Value   any    `json:"value"`
		Content any    `json:"content,omitempty"`
	}
	for _, stored := range d.summaries {
		err = cmp.Or(err, out.Encode(item{head: head{"summary", record.Where(stored.Key)}, Value: json.RawMessage(stored.Summary)}))
	}
	for _, it := range d.items {
		content, readErr := store.Content(ctx, it.Kind, it.ID)
		err = cmp.Or(err, readErr, out.Encode(item{head{it.Kind, record.Where(it.Key)}, it.ID, valueOf(it), contentOf(it, content)}))
	}
	return err
}

func contentOf(it memory.Item, content []byte) any {
	switch {
	case len(content) == 0:
		return nil
	case it.Kind == record.ResultKind && json.Valid(content):
		return json.RawMessage(content)
	}
	return content
}

// valueOf leaves out a stored message's handle and the addresses of its files, since those may be secret.
func valueOf(it memory.Item) any {
	if ruleFor(it.Kind).bare || !json.Valid(it.Value) {
		return string(it.Value)
	}
	value := it.Value
	for _, message := range []string{"asked", "ask", "prompt.To", "told.To"} {
		for _, field := range []string{".handle", ".attachments"} {
			value, _ = sjson.DeleteBytes(value, message+field) // the path is valid
		}
	}
	return json.RawMessage(value)
}
