// Package handler is the contract between the dispatcher and the code that
// works out what a message means. A [Func] is given a [Request], which it only
// reads, and returns a [Result], which the dispatcher carries out. So a handler
// never posts, and never has to think about crashes, retries or other replicas.
//
// The handlers are in packages question and command.
package handler

import (
	"cmp"
	"context"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
	"github.com/switchboard/switchboard/router"
)

// A Func works out what to do about a message. It is called again for the same
// message after a crash. If it fails, its Result is ignored and the person gets an apology.
type Func func(ctx context.Context, r *Request) (Result, error)

// A Snapshot is a config and what was built from it. It is never changed, and
// one message is handled on one Snapshot from start to end.
type Snapshot struct {
	Config *config.Config
	// Zone is that of bot.time_zone.
	Zone   *time.Location
	Router *router.Router
	// Experts are all of the Router's, open or not.
	Experts []*agents.Expert
	// Models are the configured ones, by name.
	Models  map[string]model.Model
	Prompts prompt.Overrides
	// Databases run the statements of alerts and pinned reports.
	Databases schedule.Databases
	// Files is nil if no model reads pictures or recordings.
	Files *perceive.Reader
}

// A Request is one message, and all that a handler may read.
type Request struct {
	*Snapshot
	record.Envelope
	Policy access.Policy
	Store  record.Reader
	// Job is the message's claim. A handler writes nothing through it; a run
	// saves its steps in the log that Job.Log returns.
	Job *memory.Job
	// Platform is for its optional interfaces, such as [adapters.Reader].
	Platform adapters.Adapter
	// Schedules returns the channel's schedules, as the writer of a message may see and change them.
	Schedules func(asked adapters.Message) schedule.Book
}

// Writer returns the message's writer, with all that the platform knows of them.
func (r *Request) Writer(ctx context.Context) adapters.User {
	from := r.From
	if namer, ok := r.Platform.(adapters.Namer); ok {
		from = namer.Profile(ctx, from)
	}
	from.Name = cmp.Or(from.Name, from.ID)
	return from
}

// Midnight returns when today began, in the bot's time zone.
func (s *Snapshot) Midnight() time.Time {
	year, month, day := time.Now().In(s.Zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, s.Zone)
}
