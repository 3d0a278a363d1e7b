package summary

import (
	"context"
	_ "embed" // for the prompts
	"errors"
	"strings"
	"sync/atomic"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/summary.tmpl
	systemText   string
	systemPrompt = prompt.New[voice]("summary", systemText)

	//go:embed prompts/summary_step.tmpl
	stepText   string
	stepPrompt = prompt.New[task]("summary_step", stepText)
)

const parallelCalls = 4

type voice struct{ Tone, Audience, Instructions string }

// A task is one model call.
type task struct {
	// Text is the material, and Draft the notes or the summary to improve with it.
	Text, Draft string
	// Final asks for the summary itself. Otherwise the reply is notes.
	Final       bool
	Part, Parts int

	// These come from the job.
	Name, Wish string
	Words      int
	Dense      bool

	shown bool
}

// A job is what the nodes of one summary share, and is not saved.
type job struct {
	*plan
	model    model.Model
	embedder *model.Embedder
	slots    chan struct{}
	begun    atomic.Int64
}

type jobKey struct{}

func withJob(ctx context.Context, cfg Config, p *plan) context.Context {
	j := &job{plan: p, model: agents.ScopeOf(ctx).ModelOr(cfg.Model), embedder: cfg.Embedder, slots: make(chan struct{}, parallelCalls)}
	return context.WithValue(ctx, jobKey{}, j)
}

func jobOf(ctx context.Context) *job { return ctx.Value(jobKey{}).(*job) }

// ask returns the model's text, and remarks for the person. Notes are held to a
// third of a call's material, so reducing ends however wordy the model is.
func (j *job) ask(ctx context.Context, t task) (text string, remarks []string, err error) {
	limit := min(j.Size/3, notesTokens)
	t.Name, t.Wish, t.Dense, t.Words = j.Name, j.Wish, j.Dense, limit/4
	t.Draft = clip.Tokens(t.Draft, j.Size/3)
	reply, err := j.call(ctx, t)
	if errors.Is(err, model.ErrContextOverflow) && model.Tokens(t.Text) > leastTokens {
		return j.askInHalves(ctx, t, err)
	}
	text = strings.TrimSpace(reply.Text)
	switch short := clip.Tokens(text, limit); {
	case t.Final && reply.CutOff && t.shown:
		remarks = []string{notice.SummaryCutOff.Text(ctx)}
	case !t.Final && (short != text || reply.CutOff):
		text, remarks = short, []string{notice.SummaryNotesCut.Text(ctx)}
	}
	return text, remarks, err
}

// askInHalves believes a server whose window is smaller than the config says.
func (j *job) askInHalves(ctx context.Context, t task, overflow error) (string, []string, error) {
	size := model.Tokens(t.Text)
	halves := split(t.Text, size*3/5)
	var remarks []string
	for i, half := range halves {
		notes, more, err := j.ask(ctx, task{Text: half, Part: i + 1, Parts: len(halves)})
		if err != nil {
			return "", nil, err
		}
		halves[i], remarks = notes, append(remarks, more...)
	}
	if t.Text = strings.Join(halves, between); model.Tokens(t.Text) > size*3/4 {
		return "", nil, overflow
	}
	text, more, err := j.ask(ctx, t)
	return text, append(remarks, more...), err
}

func (j *job) call(ctx context.Context, t task) (reply model.Reply, err error) {
	if t.Text = prompt.Quote(t.Text); t.Draft != "" {
		t.Draft = prompt.Quote(t.Draft)
	}
	scope := agents.ScopeOf(ctx)
	req := model.Request{Purpose: "summarize", Messages: []model.Message{{Role: model.User}}}
	if req.System, err = systemPrompt.Render(ctx, voice{scope.Tone, scope.Audience, scope.Instructions}); err != nil {
		return reply, err
	}
	if req.Messages[0].Text, err = stepPrompt.Render(ctx, t); err != nil {
		return reply, err
	}
	if t.shown {
		return agents.Write(ctx, j.model, req)
	}
	return model.Complete(ctx, j.model, req)
}
