package discord

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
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
	var problems []error
	if a.cfg.MessageContent && app.Flags&contentFlags == 0 {
		problems = append(problems, errIntent)
	}
	if app.InteractionsURL != "" {
		problems = append(problems, errors.New(
			"discord: commands and buttons are sent elsewhere; clear Interactions Endpoint URL on the General Information page of "+portal))
	}
	return errors.Join(append(problems, a.checkGuilds(ctx, app), a.checkForums(ctx))...)
}

// checkGuilds only warns of a permission that the bot's roles lack, since a channel may grant it.
func (a *Adapter) checkGuilds(ctx context.Context, app application) error {
	var guilds []struct {
		Name        string `json:"name"`
		Permissions *int64 `json:"permissions,string"`
	}
	if err := a.rest.get(ctx, "users/@me/guilds", &guilds); err != nil {
		return setupError(err)
	}
	if len(guilds) == 0 {
		return errors.New("discord: the bot is in no server; invite it with " + a.inviteLink(app.ID))
	}
	for _, g := range guilds {
		if g.Permissions == nil || *g.Permissions&discordgo.PermissionAdministrator != 0 {
			continue
		}
		if lacking := a.wanted() &^ *g.Permissions; lacking != 0 {
			a.log.Warn("the bot lacks permissions, except where a channel grants them; inviting it again adds them",
				"server", g.Name, "lacks", permissionNames(lacking), "invite", a.inviteLink(app.ID))
		}
	}
	return nil
}

func permissionNames(bits int64) string {
	var names []string
	for bit, name := range map[int64]string{
		discordgo.PermissionViewChannel:           "View Channel",
		discordgo.PermissionSendMessages:          "Send Messages",
		discordgo.PermissionAttachFiles:           "Attach Files",
		discordgo.PermissionReadMessageHistory:    "Read Message History",
		discordgo.PermissionSendMessagesInThreads: "Send Messages in Threads",
		discordgo.PermissionCreatePublicThreads:   "Create Public Threads",
	} {
		if bits&bit != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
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
	return inviteLink(applicationID, a.wanted())
}

// wanted returns the permissions that the Config calls for.
func (a *Adapter) wanted() int64 {
	if a.cfg.Threads {
		return permissions | discordgo.PermissionCreatePublicThreads
	}
	return permissions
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
