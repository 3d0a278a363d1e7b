package discord

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/bwmarrin/discordgo"
)

const (
	portal = "https://discord.com/developers/applications"

	permissions = discordgo.PermissionViewChannel | discordgo.PermissionSendMessages | discordgo.PermissionAttachFiles |
		discordgo.PermissionReadMessageHistory | discordgo.PermissionSendMessagesInThreads

	// contentFlags are the application flags that say the Message Content intent is on.
	contentFlags = 1<<18 | 1<<19
)

var (
	errToken  = errors.New("discord.token: Discord refused it; use Reset Token on the Bot page of " + portal + " and copy the new one")
	errIntent = errors.New("discord.message_content: switch on Message Content Intent on the Bot page of " + portal + ", or set this to false")
)

type application struct {
	ID              string `json:"id"`
	Flags           int64  `json:"flags"`
	InteractionsURL string `json:"interactions_endpoint_url"`
}

func (a *Adapter) application(ctx context.Context) (application, error) {
	var app application
	err := a.rest.get(ctx, "applications/@me", &app)
	return app, err
}

// setupError names the setting behind a failed call that needs only a good token.
func setupError(err error) error {
	if status(err) == http.StatusUnauthorized {
		return errToken
	}
	return fmt.Errorf("discord.api_url: no answer from Discord's API; check the address and the network: %w", err)
}

// Check tries the token and compares the application's settings with the
// Config, without logging in to the gateway. Its error names the fix.
func (a *Adapter) Check(ctx context.Context) error {
	app, err := a.application(ctx)
	if err != nil {
		return setupError(err)
	}
	if a.cfg.MessageContent && app.Flags&contentFlags == 0 {
		return errIntent
	}
	if app.InteractionsURL != "" {
		return errors.New("discord: commands and buttons are sent elsewhere; clear Interactions Endpoint URL on the General Information page of " + portal)
	}
	var guilds []struct{}
	if err := a.rest.get(ctx, "users/@me/guilds?limit=1", &guilds); err != nil {
		return setupError(err)
	}
	if len(guilds) == 0 {
		return errors.New("discord: the bot is in no server; invite it with " + a.inviteLink(app.ID))
	}
	return a.checkForums(ctx)
}

func (a *Adapter) checkForums(ctx context.Context) error {
	for _, id := range a.cfg.Forums {
		switch c, err := a.channel(ctx, id); {
		case refused(err):
			return fmt.Errorf("discord.forums: the bot cannot see %s; check the id and the View Channel permission there", id)
		case err != nil:
			return setupError(err)
		case !c.holdsOnlyThreads():
			return fmt.Errorf("discord.forums: %s (#%s) is not a forum", id, c.Name)
		}
	}
	return nil
}

// InviteLink returns the address that adds an application's bot to a server,
// with the permissions that it needs.
func InviteLink(applicationID string) string { return inviteLink(applicationID, permissions) }

func (a *Adapter) inviteLink(applicationID string) string {
	if a.cfg.Threads {
		return inviteLink(applicationID, permissions|discordgo.PermissionCreatePublicThreads)
	}
	return InviteLink(applicationID)
}

func inviteLink(applicationID string, wanted int64) string {
	return fmt.Sprintf("https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d",
		url.QueryEscape(applicationID), wanted)
}

// Invite returns the [InviteLink] of this bot. It asks Discord only if the
// token does not start with the id, as tokens usually do.
func (a *Adapter) Invite(ctx context.Context) (string, error) {
	head, _, _ := strings.Cut(a.cfg.Token, ".")
	if id, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(head, "=")); err == nil && parseID(string(id)) != 0 {
		return a.inviteLink(string(id)), nil
	}
	app, err := a.application(ctx)
	if err != nil {
		return "", setupError(err)
	}
	return a.inviteLink(app.ID), nil
}
