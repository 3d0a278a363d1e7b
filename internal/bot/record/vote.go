package record

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/memory"
)

// VoteKind is a vote's kind of item, and the start of the value of each thumb.
const VoteKind = "vote"

const (
	// An item of candidateKind is copied to exampleKind on a reviewer's thumbs up.
	candidateKind = "candidate"
	exampleKind   = "example"
)

// VoteItem records a job's [Yes] or [No] on the answer to a question, in place of its asker's last.
func VoteItem(job *memory.Job, question, value string) memory.Item {
	return memory.Item{Kind: VoteKind, ID: question + "/" + job.Asker, Key: job.Key, Value: []byte(value)}
}

// Voter returns the question that a vote is on, and whose vote it is.
func Voter(vote memory.Item) (question int64, asker string) {
	digits, asker, _ := strings.Cut(vote.ID, "/")
	question, _ = strconv.ParseInt(digits, 10, 64) // no question has the number 0
	return question, asker
}

// FollowUp puts a question in the words of an example, when it means nothing without the one before.
func FollowUp(before, question string) string { return followUpMark + before + ") " + question }

const followUpMark = "(After: "

// An Example is a question and its SQL, which a reviewer may verify or has verified.
type Example struct {
	agents.Example
	Database string `json:"database"`
	// Needs names the other sources that the conversation had drawn on. The
	// words or the SQL may quote them, so the example serves only where they
	// are open. It is nil, and not empty, in an example of the first release.
	Needs []string `json:"needs,omitzero"`

	asker string // of the question, whoever verifies it
}

// servesWithout reports whether the example may be shown where the given sources are closed.
func (e Example) servesWithout(closed []string) bool {
	if e.Needs == nil && strings.HasPrefix(e.Question, followUpMark) {
		return len(closed) == 0 // the question before it may have been about any source
	}
	return !slices.ContainsFunc(e.Needs, func(source string) bool { return slices.Contains(closed, source) })
}

// CandidateItem keeps the example with the conversation, for a reviewer's thumb on the job's answer.
func (e Example) CandidateItem(job *memory.Job) (memory.Item, error) {
	return holding(memory.Item{Kind: candidateKind, ID: fmt.Sprint(job.Number), Key: job.Key}, e)
}

// Candidate returns the example that the answer to a question would make, or nil.
func Candidate(ctx context.Context, store Reader, question string) (*Example, error) {
	it, err := store.Get(ctx, candidateKind, question)
	if it == nil {
		return nil, err
	}
	e, err := decode[Example](*it)
	if err == nil {
		e.asker = it.Asker
	}
	return e, err
}

// VerifiedItem keeps the example for good, under the number of its question.
func (e Example) VerifiedItem(question string) (memory.Item, error) {
	return holding(memory.Item{Kind: exampleKind, ID: examplesOf(e.Database) + question, Asker: e.asker, Lasting: true}, e)
}

func examplesOf(database string) string { return url.PathEscape(database) + "/" }

// Verified lists the examples that reviewers have confirmed for a database,
// without those that may hold something of a closed source.
func Verified(ctx context.Context, store Reader, database string, closed ...string) (open []agents.Example, err error) {
	all, err := list[Example](ctx, store, exampleKind, examplesOf(database))
	for _, e := range all {
		if e.servesWithout(closed) {
			open = append(open, e.Example)
		}
	}
	return open, err
}
