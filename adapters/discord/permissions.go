package discord

import (
	"context"
	"slices"

	"github.com/bwmarrin/discordgo"
)

// maxNamed is how many people with overwrites of their own are looked up before two channels count as differing.
const maxNamed = 25

// surroundings returns a guild and one of its channels as they are now.
func (a *Adapter) surroundings(ctx context.Context, guildID, channelID string) (g guild, c channel, err error) {
	if err := a.rest.get(ctx, "guilds/"+guildID, &g); err != nil {
		return g, c, err
	}
	c, err = a.freshChannel(ctx, channelID)
	return g, c, err
}

// permissions follows the steps of Discord's "Permission Overwrites". The role of everyone has the guild's id.
func (g guild) permissions(c channel, user string, roles []string) (held int64) {
	for _, r := range g.Roles {
		if r.ID == g.ID || slices.Contains(roles, r.ID) {
			held |= r.Permissions
		}
	}
	if user != "" && user == g.OwnerID || held&discordgo.PermissionAdministrator != 0 {
		return ^int64(0)
	}
	for _, ids := range [][]string{{g.ID}, roles, {user}} {
		var allow, deny int64
		for _, o := range c.Overwrites {
			if slices.Contains(ids, o.ID) {
				allow, deny = allow|o.Allow, deny|o.Deny
			}
		}
		held = held&^deny | allow
	}
	return held
}

// reads reports whether a member can read the earlier messages of c.
func (g guild) reads(c channel, user string, roles []string) bool {
	needed := int64(discordgo.PermissionViewChannel | discordgo.PermissionReadMessageHistory)
	if c.Type == discordgo.ChannelTypeGuildVoice || c.Type == discordgo.ChannelTypeGuildStageVoice {
		needed |= discordgo.PermissionVoiceConnect
	}
	return g.permissions(c, user, roles)&needed == needed
}

// leaks reports whether a member could see in here what they cannot read in source.
func (g guild) leaks(source, here channel, user string, roles []string) bool {
	return g.permissions(here, user, roles)&discordgo.PermissionViewChannel != 0 && !g.reads(source, user, roles)
}

// leaksByRole reports whether that is so of any set of roles that a person could have. Members
// cannot be listed without a privileged intent, but pairs of roles are enough: in any
// such set, one role at most is needed to let them in here, and one to keep them out there.
func (g guild) leaksByRole(source, here channel) bool {
	ids, keepOut := []string{""}, []string{""}
	for _, r := range g.Roles {
		if r.ID == g.ID || r.Tags.BotID != "" {
			continue
		}
		ids = append(ids, r.ID)
		if slices.ContainsFunc(source.Overwrites, func(o discordgo.PermissionOverwrite) bool { return o.ID == r.ID }) {
			keepOut = append(keepOut, r.ID)
		}
	}
	for _, first := range ids {
		for _, second := range keepOut {
			if g.leaks(source, here, "", []string{first, second}) {
				return true
			}
		}
	}
	return false
}

// mayShow reports whether everyone who can see the channel here can also read source.
func (a *Adapter) mayShow(ctx context.Context, g guild, source, here channel) (bool, error) {
	if source.NSFW && !here.NSFW || g.leaksByRole(source, here) {
		return false, nil
	}
	var named []string
	for _, o := range slices.Concat(source.Overwrites, here.Overwrites) {
		if o.Type == discordgo.PermissionOverwriteTypeMember && !slices.Contains(named, o.ID) {
			named = append(named, o.ID)
		}
	}
	if len(named) > maxNamed {
		return false, nil
	}
	for _, id := range named {
		switch found, err := a.member(ctx, g.ID, id); {
		case hasCode(err, discordgo.ErrCodeUnknownMember):
		case err != nil:
			return false, err
		case !found.User.Bot && g.leaks(source, here, id, found.Roles):
			return false, nil
		}
	}
	return true, nil
}
