package agents

import (
	"context"
	"errors"
	"fmt"

	"github.com/switchboard/switchboard/graph"
)

// A PauseKind says what a run is waiting for.
type PauseKind string

// The kinds of pause.
const (
	// Clarification waits for the asker's click or next message.
	Clarification PauseKind = "clarification"
	// Approval waits for one of the deciders to approve or reject an action.
	Approval PauseKind = "approval"
	// Review waits for one of the deciders to send, reject or give feedback on
	// a draft, which the asker must not see.
	Review PauseKind = "review"
)

// A Pause is a question that a run puts to people.
type Pause struct {
	Kind PauseKind `json:"kind"`
	// Text is Markdown.
	Text    string   `json:"text,omitempty"`
	Choices []string `json:"choices,omitempty"`
	// Draft is the answer under Review.
	Draft *Answer `json:"draft,omitempty"`
	// Deciders are the ids of the users who may answer. With none, the asker does.
	Deciders []string `json:"deciders,omitempty"`
}

// A Response ends a [Pause].
type Response struct {
	// By is the name of the person who gave it.
	By string `json:"by,omitempty"`
	// Approved is true for Approve and Send only.
	Approved bool `json:"approved,omitempty"`
	// Text is a choice, or what the person wrote.
	Text string `json:"text,omitempty"`
}

// Await returns the response to p, or an error that the tool or node must
// return, so that the run pauses until there is one. Call it once in a tool or node.
func Await(ctx context.Context, p Pause) (Response, error) {
	return graph.Interrupt[Response](ctx, string(p.Kind), p)
}

// Approve is called by a tool before an action that one of approvers must
// allow; action is the Markdown they are shown. The tool may act only on a nil
// result, and gets one at most once, whatever is clicked and whenever the
// process dies. With no approvers, the asker decides.
func Approve(ctx context.Context, action string, approvers []string) error {
	verdict, err := Await(ctx, Pause{Kind: Approval, Text: action, Deciders: approvers})
	if err != nil {
		return err
	}
	if !verdict.Approved {
		return fmt.Errorf("%s rejected this, so it did not run; tell the person and do not try it another way", verdict.By)
	}
	begun, err := graph.Mark(ctx, "approved")
	if err == nil && begun {
		err = errors.New("the bot restarted while this was running, so it may or may not have taken effect; it was not repeated")
	}
	return err
}
