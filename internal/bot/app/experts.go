package app

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/general"
	"github.com/switchboard/switchboard/agents/plan"
	"github.com/switchboard/switchboard/agents/search"
	"github.com/switchboard/switchboard/agents/sql"
	"github.com/switchboard/switchboard/agents/summary"
	"github.com/switchboard/switchboard/agents/think"
	"github.com/switchboard/switchboard/internal/bot/custom"
	"github.com/switchboard/switchboard/internal/expert/mcptools"
	"github.com/switchboard/switchboard/router"
)

// A roster collects experts, and the errors of those that could not be made.
type roster struct {
	experts []*agents.Expert
	// own are the embedding program's experts that have not joined yet.
	own []*agents.Expert
	err error
}

// add returns the expert that joined: e, or the program's own of the same name.
func (r *roster) add(e *agents.Expert, err error) *agents.Expert {
	if err != nil {
		r.err = errors.Join(r.err, err)
		return nil
	}
	if i := slices.IndexFunc(r.own, named(e.Name)); i >= 0 {
		r.own[i].Fallback = r.own[i].Fallback || e.Fallback
		e = r.own[i]
		r.own = slices.Delete(r.own, i, i+1)
	}
	r.experts = append(r.experts, e)
	return e
}

func named(name string) func(*agents.Expert) bool {
	return func(e *agents.Expert) bool { return e.Name == name }
}

// ownExperts makes the embedding program's experts, and checks the config's names against them.
func (a *App) ownExperts() (own []*agents.Expert, err error) {
	var names []string
	for i, build := range a.added.Experts {
		e, err := build(a.model(""))
		if err == nil && e == nil {
			err = errors.New("it returned no expert")
		}
		if err != nil {
			return nil, fmt.Errorf("Config.Experts[%d]: %w", i, err)
		}
		own, names = append(own, e), append(names, e.Name)
	}
	return own, a.Config.CheckExpertNames(names)
}

// joinExperts is where a built-in expert is added.
func (a *App) joinExperts() error {
	own, err := a.ownExperts()
	if err != nil {
		return err
	}
	c, r := a.Config, &roster{own: own}
	if len(c.Databases) > 0 && slices.ContainsFunc(own, named("sql")) {
		a.Logger.Warn("the program's own sql expert replaces the built-in one, so [[databases]] is unused")
	}
	summarizer, summarize, err := summary.New(summary.Config{Model: a.model(c.General.Model), Embedder: a.Embedder, Pages: a.Pages,
		Files: a.Files})
	tools := custom.Toolbox{Summarize: summarize, Own: a.added.Tools, Servers: a.Servers}
	if a.Web == nil {
		tools.Unavailable = map[string]string{"web_search": "a provider in [search]", "read_page": "a provider in [search]"}
	}
	tools.SQL = r.add(sql.New(a.sqlConfig()))
	tools.Search = r.add(search.New(search.Config{Model: a.model(c.Search.Model), Web: a.Web, Pages: a.Pages, Index: a.Index,
		Files: a.Files, AllowPrivate: c.Search.AllowPrivateData, MaxSteps: c.Search.MaxSteps}))
	r.add(general.New(general.Config{Model: a.model(c.General.Model), MaxSteps: c.General.MaxSteps,
		Tools: append([]agents.Tool{summarize}, a.added.Tools...)}))
	if err := errors.Join(err, r.err, tools.CheckOwn()); err != nil {
		return err
	}
	for _, s := range c.MCPServers {
		a.Servers[s.Name] = mcptools.New(mcptools.Config{
			Name: s.Name, Command: s.Command, Env: s.Env, Dir: s.Dir, URL: s.URL, Headers: s.Headers,
			Tools: s.Tools, SafeTools: s.SafeTools, Approvers: s.Approvers, Timeout: s.Timeout.Duration,
		}, a.Logger)
	}
	for _, e := range c.Experts {
		r.add(custom.New(e, a.model(e.Model), tools))
	}
	if c.Router.Plan {
		team := slices.Concat(r.experts, slices.DeleteFunc(slices.Clone(r.own), func(e *agents.Expert) bool {
			return e.Description == "" || e.Delegates
		}))
		r.add(plan.New(plan.Config{Model: a.model(""), Experts: team}))
	}
	r.add(think.New(think.Config{Model: a.model(c.Think.Model), Breadth: c.Think.Breadth, Depth: c.Think.Depth}))
	r.add(summarizer, nil)
	a.joinStanding(r, tools.SQL)
	if r.err != nil {
		return r.err
	}
	return a.route(slices.Concat(r.experts, r.own))
}

// route puts the router in front of the experts.
func (a *App) route(experts []*agents.Expert) (err error) {
	c := a.Config
	a.experts = experts
	for _, e := range experts {
		e.Examples = slices.Concat(e.Examples, c.Router.Examples[e.Name])
	}
	routing := router.Config{Model: a.model(c.Router.Model), Editor: a.model(""), Experts: experts,
		Speculate: c.Router.Speculate, Logger: a.Logger}
	if c.Router.Semantic {
		routing.Embedder, routing.Margin = a.Embedder, c.Router.SemanticMargin
	}
	a.Router, err = router.New(routing)
	return err
}

func (a *App) sqlConfig() sql.Config {
	c := a.Config
	cfg := sql.Config{Model: a.model(c.SQL.Model), MaxSteps: c.SQL.MaxSteps, SchemaTokens: c.SQL.SchemaTokens,
		Candidates: c.SQL.Candidates, Font: c.Bot.Font}
	cfg.Zone, _ = time.LoadLocation(c.Bot.TimeZone) // the config has been checked
	for i, d := range c.Databases {
		cfg.Databases = append(cfg.Databases, sql.Database{DB: a.Databases[i], Glossary: d.Glossary, Definitions: a.definitions[i],
			Profile: a.profiles[i], Approvers: d.Approvers, ScanApprovers: d.ScanApprovers, MaxExportRows: d.MaxExportRows})
	}
	return cfg
}
