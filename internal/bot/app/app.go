// Package app builds the bot's parts from a config, and serves them. It is the
// one place that names every expert (experts.go) and every platform (platforms.go).
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/expert/mcptools"
	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/sheet"
	"github.com/switchboard/switchboard/internal/web"
	"github.com/switchboard/switchboard/model"
	"github.com/switchboard/switchboard/router"
)

// An App is all that answers a question, apart from the platforms and the memory.
type App struct {
	Config *config.Config
	Logger *slog.Logger
	Router *router.Router
	// Models holds a *model.Client for each configured name.
	Models    map[string]model.Model
	Databases []*database.DB
	Servers   map[string]*mcptools.Server
	// These are nil unless they are configured.
	Embedder *model.Embedder
	Reranker *model.Reranker
	Web      *web.Searcher
	Pages    *web.Reader
	Index    *documents.Index
	Files    *perceive.Reader

	added       Additions
	experts     []*agents.Expert
	prompts     prompt.Overrides
	unread      []documents.Problem // as last logged
	profiles    []*profile.Keeper   // one for each database
	definitions []*definitions.Set  // one for each database, or nil
	scans       scanBook
}

// Additions are what a program that embeds the bot brings to it.
type Additions struct {
	Experts  []func(model.Model) (*agents.Expert, error)
	Tools    []agents.Tool
	Adapters []adapters.Adapter
}

// New builds an App without calling any server. Its errors name a config key.
func New(cfg *config.Config, log *slog.Logger, added Additions) (*App, error) {
	a := &App{Config: cfg, Logger: log, added: added, Models: map[string]model.Model{}, Servers: map[string]*mcptools.Server{}}
	for _, step := range []func() error{a.loadPrompts, a.openModels, a.openFiles, a.openDatabases, a.loadDefinitions, a.openWeb, a.openIndex,
		a.joinExperts} {
		if err := step(); err != nil {
			return nil, errors.Join(err, a.Close())
		}
	}
	return a, nil
}

// Context returns the context to run questions under.
func (a *App) Context(ctx context.Context) context.Context { return prompt.With(ctx, a.prompts) }

// Snapshot returns what the dispatcher handles a message on.
func (a *App) Snapshot() *handler.Snapshot {
	zone, _ := time.LoadLocation(a.Config.Bot.TimeZone) // the config has been checked
	return &handler.Snapshot{Config: a.Config, Zone: zone, Router: a.Router, Experts: a.experts, Models: a.Models, Prompts: a.prompts,
		Databases: pinned{a}, Files: a.Files}
}

// Close releases the databases, the index and the MCP servers.
func (a *App) Close() (err error) {
	for _, keeper := range a.profiles {
		keeper.Close()
	}
	for _, db := range a.Databases {
		err = errors.Join(err, db.Close())
	}
	err = errors.Join(err, a.scans.close())
	for _, server := range a.Servers {
		server.Close()
	}
	if a.Index != nil {
		err = errors.Join(err, a.Index.Close())
	}
	return err
}

func (a *App) loadPrompts() (err error) {
	if dir := a.Config.Bot.Prompts; dir != "" {
		if a.prompts, err = prompt.Load(dir); err != nil {
			return fmt.Errorf("bot.prompts: %w", err)
		}
	}
	return nil
}

// model returns the one with a configured name, or the default for "".
func (a *App) model(name string) model.Model { return a.Models[cmp.Or(name, a.Config.Model.Name)] }

func modelKey(i int) string {
	if i == 0 {
		return "model"
	}
	return fmt.Sprintf("models[%d]", i-1)
}

func (a *App) openModels() error {
	for i, m := range slices.Concat([]config.Model{a.Config.Model}, a.Config.Models) {
		client, err := model.New(a.modelConfig(m))
		if err != nil {
			return fmt.Errorf("%s.%w", modelKey(i), err)
		}
		a.Models[m.Name] = client
	}
	if e := a.Config.Embeddings; e != nil {
		a.Embedder = model.NewEmbedder(model.EmbedderConfig{
			BaseURL: e.BaseURL, APIKey: e.APIKey, Headers: &e.Headers, Name: e.Name,
			QueryPrefix: e.QueryPrefix, DocumentPrefix: e.DocumentPrefix,
		})
	}
	return nil
}

func (a *App) modelConfig(m config.Model) model.Config {
	c := model.Config{BaseURL: m.BaseURL, APIKey: m.APIKey, Name: m.Name, API: m.API, Tools: m.Tools,
		ContextTokens: m.ContextTokens, MaxOutputTokens: m.MaxOutputTokens, Timeout: m.Timeout.Duration,
		ReasoningEffort: m.ReasoningEffort, Temperature: m.Temperature, Vision: m.Vision, Logger: a.Logger}
	c.Headers = m.Headers
	for _, fallback := range m.Fallbacks {
		c.Fallbacks = append(c.Fallbacks, a.modelConfig(fallback))
	}
	return c
}

func (a *App) openDatabases() error {
	a.scans.config.URL, a.scans.config.Logger = a.Config.Memory.URL, a.Logger
	for _, d := range a.Config.Databases {
		zone, err := time.LoadLocation(cmp.Or(d.TimeZone, a.Config.Bot.TimeZone))
		if err != nil {
			return err
		}
		db, err := database.Open(database.Config{Name: d.Name, URL: d.URL, Description: d.Description, Timeout: d.Timeout.Duration,
			MaxRows: d.MaxRows, MaxBytes: d.MaxBytes, AllowPrivileged: d.AllowPrivileged, Hide: d.Hide,
			Zone: zone, StoredTimes: d.StoredTimes, Credentials: d.Credentials, Include: d.Include,
			MaxScanBytes: d.MaxScanBytes.Bytes, MaxScanBytesPerDay: d.MaxScanBytesPerDay.Bytes, Ledger: ledger{&a.scans, d.Name},
			Sheet: sheet.Options{Decimal: d.Decimal, DateOrder: d.DateOrder, Encoding: d.Encoding}})
		if err != nil {
			return err
		}
		a.Databases = append(a.Databases, db)
		a.profiles = append(a.profiles, profile.Keep(db, a.profileFile(d)))
	}
	return nil
}

// openWeb leaves the bot with no way to the web unless there is a provider.
func (a *App) openWeb() (err error) {
	s := a.Config.Search
	if s.Name == "" {
		return nil
	}
	var allow []netip.Prefix
	for _, network := range s.AllowNetworks {
		allow = append(allow, netip.MustParsePrefix(network)) // the config has been checked
	}
	var providers []web.Provider
	for _, p := range slices.Concat([]config.Provider{s.Provider}, s.Fallbacks) {
		providers = append(providers, web.Provider(p))
	}
	a.Pages = web.NewReader(allow)
	a.Pages.Files = a.Files
	a.Web, err = web.NewSearcher(providers...)
	return err
}
