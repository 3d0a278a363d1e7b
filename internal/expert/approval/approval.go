// Package approval ties an approver's answer to what they were shown. A tool
// starts again after its pause, and may by then have another statement or other values.
package approval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
)

var errChanged = errors.New("what this would run changed while it waited for approval, so it did not run; send it again to have it approved")

// Ask is [agents.Approve] for an action that subject spells out in full, the same in any language.
func Ask(ctx context.Context, subject, action string, approvers []string) error {
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(subject)))
	shown, err := Once(ctx, "shown", func(context.Context) string { return digest })
	if err == nil {
		err = agents.Approve(ctx, action, approvers)
	}
	if err == nil && shown != digest {
		err = errChanged
	}
	return err
}

// Once returns what work returned the first time that this tool or node reached key.
func Once[T any](ctx context.Context, key string, work func(context.Context) T) (first T, err error) {
	b := graph.New(func(s *T, updates []T) error { *s = updates[0]; return nil })
	b.Node(key, func(ctx context.Context, _ T) (T, error) { return work(ctx), nil })
	b.Edge(graph.Start, key)
	b.Edge(key, graph.End)
	g, err := b.Compile(graph.Config{})
	if err != nil {
		return first, err
	}
	return graph.Call(ctx, key, g, first)
}
