// Package custom makes the experts that [[experts]] describes. A built-in tool
// comes with the instructions and checks of the expert that lends it.
package custom

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/expert/mcptools"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// A Toolbox is what experts may borrow from. Any of it may be absent.
type Toolbox struct {
	SQL, Search *agents.Expert
	Summarize   agents.Tool
	// Own are the tools of a program that embeds the bot.
	Own     []agents.Tool
	Servers map[string]*mcptools.Server
	// Unavailable gives, for each built-in tool that its lender was not set up
	// for, what the operator must add.
	Unavailable map[string]string
}

type expert struct {
	kit
	output *output // nil for an expert that answers in Markdown
}

// New returns the expert, without calling any server. An error names the config key at fault.
func New(cfg config.Expert, m model.Model, from Toolbox) (*agents.Expert, error) {
	e := &expert{}
	var err error
	if e.kit, err = from.pick(cfg.Tools); err != nil {
		return nil, fmt.Errorf("experts.tools of %s: %w", cfg.Name, err)
	}
	if e.output, err = loadOutput(cfg); err != nil {
		return nil, err
	}
	return agents.New(agents.Config{
		Profile: agents.Profile{Name: cfg.Name, Description: cfg.Description, Examples: cfg.Examples},
		Model:   m, Instructions: cfg.Instructions, Tools: e.tools, MaxSteps: cfg.MaxSteps,
		Quiet: e.output != nil, Brief: e.brief, Check: e.check, Finish: e.finish,
	})
}

func (e *expert) brief(ctx context.Context, q agents.Question, tokens int) (brief agents.Brief, err error) {
	for _, l := range e.open(ctx) {
		lent, err := l.brief(ctx, q, tokens)
		if err != nil {
			return brief, err
		}
		brief.Instructions, brief.Hints = join(brief.Instructions, lent.Instructions), join(brief.Hints, lent.Hints)
		brief.Tools = append(brief.Tools, lent.Tools...)
		brief.Evidence.Add(lent.Evidence)
	}
	tools, down := e.remoteTools(ctx)
	brief.Tools = append(brief.Tools, tools...)
	for _, server := range down {
		note := notice.ToolsUnavailable.Text(ctx, server)
		brief.Hints, brief.Evidence.Notes = join(brief.Hints, note), append(brief.Evidence.Notes, note)
	}
	if e.output != nil {
		form, err := formPrompt.Render(ctx, e.output.text)
		brief.Instructions, brief.Schema = join(brief.Instructions, form), []byte(e.output.text)
		return brief, err
	}
	return brief, nil
}

// check makes all its objections at once, since the model gets only one chance.
func (e *expert) check(ctx context.Context, w agents.Work, answer string) (objection string) {
	if e.output != nil {
		var err error
		if answer, err = e.output.render(answer); err != nil {
			// Without an objection the answer is refused unrepaired, which is safe.
			objection, _ = repairPrompt.Render(ctx, problem(err))
			return objection
		}
	}
	for _, l := range e.open(ctx) {
		if l.Check != nil {
			objection = join(objection, l.Check(ctx, w, answer))
		}
	}
	if objection != "" && e.output != nil {
		objection = join(objection, "Reply with the whole JSON again.")
	}
	return objection
}

func (e *expert) finish(ctx context.Context, w agents.Work, a agents.Answer) (_ agents.Answer, err error) {
	if e.output != nil {
		if a.Text, err = e.output.render(a.Text); err != nil {
			a.Text = notice.AnswerOutOfForm.Text(ctx)
			return a, nil
		}
	}
	for _, l := range e.open(ctx) {
		if l.Finish == nil {
			continue
		}
		notes := a.Notes
		if a, err = l.Finish(ctx, w, a); err != nil {
			return a, err
		}
		// An answer from other tools is not one that a search failed to support.
		if len(a.Facts)+len(a.Calculations) > 0 && len(a.Sources) == 0 && !l.called(w) && !slices.Contains(l.names, "run_sql") {
			a.Notes = notes
		}
	}
	return a, nil
}

func join(a, b string) string { return strings.TrimSpace(a + "\n\n" + b) }
