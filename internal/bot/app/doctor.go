package app

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/memory"
	"github.com/switchboard/switchboard/model"
)

// A Check tries one configured part. Its error says what to fix.
type Check struct {
	Name string
	Try  func(context.Context) error
}

// Checks lists a check for each configured part.
func (a *App) Checks(platforms []adapters.Adapter) []Check {
	c := a.Config
	checks := []Check{{"memory", func(ctx context.Context) error {
		store, err := memory.Open(ctx, memory.Config{URL: c.Memory.URL, Logger: a.Logger})
		if err != nil {
			return fmt.Errorf("memory.url: %w", err)
		}
		return store.Close()
	}}}
	for i, m := range slices.Concat([]config.Model{c.Model}, c.Models) {
		checks = append(checks, Check{modelKey(i) + " " + m.Name, func(ctx context.Context) error {
			if err := c.NeedModel(); i == 0 && err != nil {
				return err
			}
			return a.Models[m.Name].(*model.Client).Check(ctx)
		}})
	}
	if a.Embedder != nil {
		checks = append(checks, Check{"embeddings " + a.Embedder.Name(), func(ctx context.Context) error {
			_, err := a.Embedder.Query(ctx, "hello")
			return err
		}})
	}
	checks = append(checks, a.transcriptionChecks()...)
	for _, p := range platforms {
		if checker, ok := p.(interface{ Check(context.Context) error }); ok {
			checks = append(checks, Check{p.Name(), checker.Check})
		}
	}
	if c.Bot.FollowThreads && c.Discord != nil && !c.Discord.MessageContent {
		a.Logger.Warn("bot.follow_threads does nothing on Discord without discord.message_content")
	}
	checks = append(checks, Check{"ids", a.checkIDs})
	for i, db := range a.Databases {
		checks = append(checks, Check{"database " + db.Name(), func(ctx context.Context) error {
			err := db.Check(ctx)
			for _, remark := range db.Remarks() {
				a.Logger.Warn(remark, "database", db.Name())
			}
			return err
		}})
		if a.definitions[i] != nil {
			checks = append(checks, Check{"definitions " + db.Name(),
				func(ctx context.Context) error { return a.checkDefinitions(ctx, i) }})
		}
	}
	if a.Web != nil {
		checks = append(checks, Check{"search " + c.Search.Name, a.Web.Check})
	}
	checks = append(checks, a.documentChecks()...)
	for _, server := range c.MCPServers {
		checks = append(checks, Check{"MCP server " + server.Name, a.Servers[server.Name].Check})
	}
	if c.Bot.Font != "" {
		checks = append(checks, Check{"font", exists("bot.font", c.Bot.Font)})
	}
	return checks
}

func (a *App) checkIDs(context.Context) error { return a.Config.CheckIDs(len(a.added.Adapters) > 0) }

func exists(key, path string) func(context.Context) error {
	return func(context.Context) error {
		file, err := os.Open(path)
		if err != nil {
			return fmt.Errorf("%s: %w (a relative path starts at the config file)", key, err)
		}
		return file.Close()
	}
}
