package record

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
)

const (
	// UploadKind is the kind of item whose Value is a file's name, and whose Content is the file.
	UploadKind = "upload"
	modelKind  = "model"
)

// ModelItem records the model that was chosen by command for a conversation.
func ModelItem(k memory.Key, name string) memory.Item {
	return memory.Item{Kind: modelKind, ID: k.Channel + "/" + k.Thread, Key: k, Value: []byte(name)}
}

// ChosenModel returns the model that was chosen for a conversation or, since a
// slash command cannot always reach a thread, for its channel. A choice that is
// no longer among models does not count, and with none the name is empty.
func ChosenModel(ctx context.Context, store Reader, k memory.Key, models map[string]model.Model) (string, error) {
	if len(models) < 2 {
		return "", nil
	}
	for _, place := range slices.Compact([]memory.Key{k, {Channel: k.Channel}}) {
		it, err := store.Get(ctx, modelKind, ModelItem(place, "").ID)
		if err != nil {
			return "", err
		}
		if it != nil && models[string(it.Value)] != nil {
			return string(it.Value), nil
		}
	}
	return "", nil
}
