package app

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/memory"
)

// Platforms makes an adapter for each configured platform, and lists the
// program's own after them. This is where a built-in one is added.
func (a *App) Platforms() (platforms []adapters.Adapter, err error) {
	if err := a.Config.NeedPlatforms(); err != nil {
		return nil, err
	}
	if c := a.Config.Slack; c != nil {
		p, err := slack.New(slack.Config{
			BotToken: c.BotToken, AppToken: c.AppToken, SigningSecret: c.SigningSecret, APIURL: c.APIURL, Logger: a.Logger,
			AgentView: c.AgentView,
		})
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, p)
	}
	if c := a.Config.Discord; c != nil {
		p, err := discord.New(discord.Config{
			Token: c.Token, APIURL: c.APIURL, MessageContent: c.MessageContent, ShardID: c.ShardID, ShardCount: c.ShardCount,
			Replica: memory.IsPostgres(a.Config.Memory.URL), Commands: command.Describe(context.Background()), Logger: a.Logger,
			Threads: c.Threads, Forums: c.Forums, Ask: true, Translations: command.Translations(context.Background()),
		})
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, p)
	}
	for i, own := range a.added.Adapters {
		if err := checkAdapter(own, platforms); err != nil {
			return nil, fmt.Errorf("Config.Adapters[%d]: %w", i, err)
		}
		platforms = append(platforms, own)
	}
	return platforms, nil
}

// checkAdapter refuses a name that could not begin a conversation's key or an HTTP route.
func checkAdapter(a adapters.Adapter, others []adapters.Adapter) error {
	switch {
	case a == nil:
		return errors.New("it is nil")
	case !regexp.MustCompile(`^\w[\w.-]*$`).MatchString(a.Name()):
		return fmt.Errorf("its name is %q; use letters, digits, _ and -", a.Name())
	case slices.ContainsFunc(others, func(other adapters.Adapter) bool { return other.Name() == a.Name() }):
		return fmt.Errorf("another platform is called %q", a.Name())
	}
	return nil
}
