package person

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/memory"
)

// A rule says how the items of one kind relate to people. Under the zero rule, an item is
// that of the user whose id is its JSON's "asker" or, if it has none, of the item's own Asker.
type rule struct {
	// owner is another path to that id.
	owner string
	// shared items hold nothing of a person's, and stay.
	shared bool
	// old items may be from before an item's asker was recorded.
	old bool
	// bare items are no JSON.
	bare bool
	// quotes items may begin with the question before their own, as [record.FollowUp] puts it.
	quotes bool
	// signer is the path to the id of a second person, which is blanked when they are forgotten.
	signer string
}

// ruleFor gives the zero rule to results, feedback, follows, alerts, learned definitions and any kind to come.
func ruleFor(kind string) rule {
	switch kind {
	case "adapter", "erased", "model":
		return rule{shared: true}
	case "upload":
		return rule{bare: true, old: true}
	case "vote":
		return rule{bare: true}
	case "pause", "prompt":
		return rule{owner: "asked.from.id"}
	case "schedule":
		return rule{owner: "ask.from.id"}
	case "candidate", "example":
		return rule{quotes: true, old: true}
	case "decision":
		return rule{signer: "by"}
	}
	return rule{}
}

// ownerOf returns platform/id, or "" if that is not known.
func (r rule) ownerOf(it memory.Item) string {
	if it.Kind == record.VoteKind {
		_, voter := record.Voter(it)
		return voter
	}
	id := gjson.GetBytes(it.Value, cmp.Or(r.owner, "asker")).Str
	if r.bare || id == "" || strings.HasSuffix("/"+it.Asker, "/"+id) {
		return it.Asker
	}
	return qualified(id, it.Key)
}

func (d *Data) findItems(ctx context.Context, store *memory.Store) error {
	items, err := store.Items(ctx)
	user := d.person.User
	for _, it := range items {
		r := ruleFor(it.Kind)
		owner := r.ownerOf(it)
		if !r.shared && (user.Is(owner) || r.quotes && d.quotedIn(it)) {
			d.items, d.erasure.Remove = append(d.items, it), append(d.erasure.Remove, it)
			if it.Kind == record.PauseKind {
				d.erasure.Runs = append(d.erasure.Runs, gjson.GetBytes(it.Value, "run").Int())
			}
			continue
		}
		if owner == "" && r.old {
			d.Unattributed[it.Kind]++
		}
		// It stays, but must not name them.
		signed := r.signer != "" && user.Is(qualified(gjson.GetBytes(it.Value, r.signer).Str, it.Key))
		if signed {
			d.items = append(d.items, it)
			it.Value, _ = sjson.SetBytes(it.Value, r.signer, "") // the path is valid
		}
		if saved := user.Is(it.Asker); saved || signed {
			if saved {
				it.Asker = ""
			}
			d.erasure.Rewrite = append(d.erasure.Rewrite, it)
		}
	}
	return err
}

func (d *Data) quotedIn(example memory.Item) bool {
	question := gjson.GetBytes(example.Value, "question").Str
	return slices.ContainsFunc(d.questions, func(own string) bool { return strings.HasPrefix(question, record.FollowUp(own, "")) })
}
