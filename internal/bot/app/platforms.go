package app

import (
	"context"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/internal/bot/dispatch"
	"github.com/switchboard/switchboard/memory"
)

// A Platform is an adapter that can try its own settings.
type Platform interface {
	adapters.Adapter
	Check(ctx context.Context) error
}

// Platforms makes an adapter for each configured platform. This is where one is added.
func (a *App) Platforms() (platforms []Platform, err error) {
	if c := a.Config.Slack; c != nil {
		p, err := slack.New(slack.Config{BotToken: c.BotToken, AppToken: c.AppToken, SigningSecret: c.SigningSecret, APIURL: c.APIURL, Logger: a.Logger})
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, p)
	}
	if c := a.Config.Discord; c != nil {
		p, err := discord.New(discord.Config{Token: c.Token, APIURL: c.APIURL, MessageContent: c.MessageContent, ShardID: c.ShardID, ShardCount: c.ShardCount,
			Replica: memory.IsPostgres(a.Config.Memory.URL), Commands: dispatch.Commands, Logger: a.Logger})
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, p)
	}
	return platforms, nil
}
