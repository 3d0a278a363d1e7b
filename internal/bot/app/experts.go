package app

import (
	"errors"
	"slices"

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
	err     error
}

func (r *roster) add(e *agents.Expert, err error) *agents.Expert {
	if r.err = errors.Join(r.err, err); err == nil {
		r.experts = append(r.experts, e)
	}
	return e
}

// joinExperts is where an expert written in Go is added.
func (a *App) joinExperts() error {
	c, r := a.Config, &roster{}
	summarizer, summarize, err := summary.New(summary.Config{Model: a.model(c.General.Model), Embedder: a.Embedder, Pages: a.Pages})
	tools := custom.Toolbox{Summarize: summarize, Servers: a.Servers}
	if a.Web == nil {
		tools.Unavailable = map[string]string{"web_search": "a provider in [search]", "read_page": "a provider in [search]"}
	}
	tools.SQL = r.add(sql.New(a.sqlConfig()))
	tools.Search = r.add(search.New(search.Config{Model: a.model(c.Search.Model), Web: a.Web, Pages: a.Pages, Index: a.Index,
		AllowPrivate: c.Search.AllowPrivateData, MaxSteps: c.Search.MaxSteps}))
	r.add(general.New(general.Config{Model: a.model(c.General.Model), Tools: []agents.Tool{summarize}, MaxSteps: c.General.MaxSteps}))
	if err = errors.Join(err, r.err); err != nil {
		return err
	}
	for _, server := range c.MCPServers {
		a.Servers[server.Name] = mcptools.New(server, a.Logger)
	}
	for _, e := range c.Experts {
		r.add(custom.New(e, a.model(e.Model), tools))
	}
	if c.Router.Plan {
		r.add(plan.New(plan.Config{Model: a.model(""), Experts: slices.Clone(r.experts)}))
	}
	r.add(think.New(think.Config{Model: a.model(c.Think.Model), Breadth: c.Think.Breadth, Depth: c.Think.Depth}))
	r.add(summarizer, nil)
	if r.err != nil {
		return r.err
	}
	for _, e := range r.experts {
		e.Examples = slices.Concat(e.Examples, c.Router.Examples[e.Name])
	}
	routing := router.Config{Model: a.model(c.Router.Model), Editor: a.model(""), Experts: r.experts, Speculate: c.Router.Speculate, Logger: a.Logger}
	if c.Router.Semantic {
		routing.Embedder, routing.Margin = a.Embedder, c.Router.SemanticMargin
	}
	a.Router, err = router.New(routing)
	return err
}

func (a *App) sqlConfig() sql.Config {
	c := a.Config
	cfg := sql.Config{Model: a.model(c.SQL.Model), MaxSteps: c.SQL.MaxSteps, SchemaTokens: c.SQL.SchemaTokens, Candidates: c.SQL.Candidates, Font: c.Bot.Font}
	for i, d := range c.Databases {
		cfg.Databases = append(cfg.Databases, sql.Database{DB: a.Databases[i], Glossary: d.Glossary, Definitions: a.definitions[i], Approvers: d.Approvers})
	}
	return cfg
}
