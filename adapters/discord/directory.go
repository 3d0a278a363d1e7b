package discord

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
)

// channel returns a channel's name, type and parent, from the cache if they are there.
func (a *Adapter) channel(ctx context.Context, id string) (channel, error) {
	if c, ok := a.channels.Get(id); ok {
		return c, nil
	}
	return a.freshChannel(ctx, id)
}

func (a *Adapter) freshChannel(ctx context.Context, id string) (c channel, err error) {
	if err = a.rest.get(ctx, "channels/"+url.PathEscape(id), &c); err == nil {
		a.remember(c)
	}
	return c, err
}

func (a *Adapter) remember(c channel) {
	c.Overwrites = nil
	a.channels.Add(c.ID, c)
}

// forget drops what an event about a channel or a role has made stale.
func (a *Adapter) forget(event []byte) error {
	var changed struct {
		ID      string `json:"id"`
		GuildID string `json:"guild_id"`
	}
	err := json.Unmarshal(event, &changed)
	if changed.ID == "" {
		a.roles.Remove(changed.GuildID)
	}
	a.channels.Remove(changed.ID)
	return err
}

// parent returns the channel that holds the thread c, or "" if c is no thread.
// known is c's type, if the event told it.
func (a *Adapter) parent(ctx context.Context, c adapters.Conversation, known *discordgo.ChannelType) (string, error) {
	if c.Workspace == "" || known != nil && !isThread(*known) {
		return "", nil
	}
	found, err := a.channel(ctx, c.Channel)
	if !isThread(found.Type) {
		return "", err
	}
	return found.ParentID, err
}

func (a *Adapter) member(ctx context.Context, guild, id string) (*member, error) {
	var found member
	if err := a.rest.get(ctx, "guilds/"+guild+"/members/"+id, &found); err != nil {
		return nil, err
	}
	return &found, nil
}

func (a *Adapter) rolesOf(ctx context.Context, guildID string) ([]role, error) {
	if roles, ok := a.roles.Get(guildID); ok {
		return roles, nil
	}
	var found guild
	if err := a.rest.get(ctx, "guilds/"+guildID, &found); err != nil && !refused(err) {
		return nil, err
	}
	a.roles.Add(guildID, found.Roles)
	return found.Roles, nil
}

// managedRole returns the role that Discord made for the bot, or "". It has the
// bot's name, so people pick it from the list by mistake.
func (a *Adapter) managedRole(ctx context.Context, guild, self string) (string, error) {
	roles, err := a.rolesOf(ctx, guild)
	for _, r := range roles {
		if r.Tags.BotID == self {
			return r.ID, nil
		}
	}
	return "", err
}

// Direct opens the DM with a user. Whether they take DMs from the bot shows only when it posts there.
func (a *Adapter) Direct(ctx context.Context, _ adapters.Message, user string) (adapters.Message, error) {
	if parseID(user) == 0 { // a list of people may hold those of another platform too
		return adapters.Message{}, fmt.Errorf("%q is no Discord id: %w", user, adapters.ErrUndeliverable)
	}
	var dm channel
	r := request{method: http.MethodPost, path: "users/@me/channels", body: map[string]string{"recipient_id": user}}
	if err := a.rest.await(ctx, r, &dm); err != nil {
		return adapters.Message{}, a.rest.judge(ctx, err)
	}
	return adapters.Message{
		Conversation: adapters.Conversation{Platform: platform, Channel: dm.ID}, Direct: true, From: adapters.User{ID: user},
	}, nil
}

// ChannelName returns the name of m's channel or, for a thread, of the channel that holds it.
func (a *Adapter) ChannelName(ctx context.Context, m adapters.Message) string {
	id := homeOf(m)
	if c, err := a.channel(ctx, id); err == nil && c.Name != "" {
		return "#" + c.Name
	}
	return id
}
