package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// defaultModel is the argument that takes a conversation's choice back.
const defaultModel = "default"

func namesModel(s *handler.Snapshot, argument string) bool {
	return argument == defaultModel || s.Models[argument] != nil
}

func switchModel(ctx context.Context, r *handler.Request, name string) (handler.Result, error) {
	if refusal := r.Policy.ModelRefusal(r.Message); refusal != "" && name != "" {
		return handler.Refuse(ctx, refusal), nil
	}
	if name == defaultModel {
		return forgetModel(ctx, r)
	}
	if r.Models[name] != nil {
		result := say(notice.ModelSwitched.Text(ctx, name))
		result.Put = []memory.Item{record.ModelItem(r.Job.Key, name)}
		return result, nil
	}
	chosen, err := record.ChosenModel(ctx, r.Store, r.Job.Key, r.Models)
	choices := "`" + strings.Join(slices.Sorted(maps.Keys(r.Models)), "`, `") + "`"
	return say(notice.ModelInUse.Text(ctx, cmp.Or(chosen, configuredModel(r)), choices)), err
}

// forgetModel takes back the conversation's choice, and says what is then in force.
func forgetModel(ctx context.Context, r *handler.Request) (handler.Result, error) {
	text := notice.ModelIsDefault.Text(ctx, configuredModel(r))
	if r.Job.Key.Thread != "" {
		ofChannel, err := record.ChosenModel(ctx, r.Store, memory.Key{Channel: r.Job.Key.Channel}, r.Models)
		if err != nil {
			return handler.Result{}, err
		}
		if ofChannel != "" {
			text = notice.ModelIsChannels.Text(ctx, ofChannel)
		}
	}
	result := say(text)
	result.Remove = []memory.Item{record.ModelItem(r.Job.Key, "")}
	return result, nil
}

func configuredModel(r *handler.Request) string {
	return cmp.Or(r.Policy.Channel(r.Message).Model, r.Config.Model.Name)
}
