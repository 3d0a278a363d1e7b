package discord

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"
	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	// askCommand is the command whose argument is a question.
	askCommand = "ask"

	commandNameLimit, descriptionLimit = 32, 100

	installedInGuild = 0
	inGuild, inBotDM = 0, 1
)

// A command, or one of its options. It says where it may be used, which discordgo's cannot. Otherwise
// whoever adds the application to their account could use it in servers that the bot is not in.
type command struct {
	Type         int               `json:"type"`
	Name         string            `json:"name"`
	Names        map[string]string `json:"name_localizations,omitempty"`
	Description  string            `json:"description,omitempty"`
	Descriptions map[string]string `json:"description_localizations,omitempty"`
	Required     bool              `json:"required,omitempty"`
	Options      []command         `json:"options,omitempty"`
	Installs     []int             `json:"integration_types,omitempty"`
	Contexts     []int             `json:"contexts,omitempty"`
}

// localize returns a text by Discord's locales, for each of the translations that Discord has a locale for.
func (a *Adapter) localize(limit int, text func(tag string) string) map[string]string {
	texts := map[string]string{}
	for known := range discordgo.Locales {
		locale := string(known)
		base, _, _ := strings.Cut(locale, "-")
		for _, tag := range []string{base, locale} {
			if a.cfg.Translations[tag] != nil && text(tag) != "" {
				texts[locale] = clip.Runes(text(tag), limit)
			}
		}
	}
	return texts
}

func (a *Adapter) localizeNotice(ctx context.Context, limit int, id notice.ID) map[string]string {
	return a.localize(limit, func(tag string) string { return id.Text(notice.WithLanguage(ctx, language.Make(tag))) })
}

// describe returns c as Discord takes it: a slash command and, for the one that asks, a command on messages.
func (a *Adapter) describe(ctx context.Context, c adapters.Command) []command {
	in := func(tag string) (translated adapters.Command) {
		all := a.cfg.Translations[tag]
		if i := slices.IndexFunc(all, func(t adapters.Command) bool { return t.Name == c.Name }); i >= 0 {
			translated = all[i]
		}
		return translated
	}
	slash := command{
		Type: int(discordgo.ChatApplicationCommand), Name: c.Name, Description: clip.Runes(cmp.Or(c.Description, c.Name), descriptionLimit),
		Descriptions: a.localize(descriptionLimit, func(tag string) string { return in(tag).Description }),
		Installs:     []int{installedInGuild}, Contexts: []int{inGuild, inBotDM},
	}
	if c.Argument != "" {
		slash.Options = []command{{
			Type: int(discordgo.ApplicationCommandOptionString), Name: "text", Required: c.Name == askCommand,
			Description:  clip.Runes(c.Argument, descriptionLimit),
			Descriptions: a.localize(descriptionLimit, func(tag string) string { return in(tag).Argument }),
		}}
	}
	if c.Name != askCommand {
		return []command{slash}
	}
	slash.Options = append(slash.Options, command{
		Type: int(discordgo.ApplicationCommandOptionAttachment), Name: "file",
		Description: notice.FileArgument.Text(ctx), Descriptions: a.localizeNotice(ctx, descriptionLimit, notice.FileArgument),
	})
	return []command{slash, {
		Type: int(discordgo.MessageApplicationCommand), Installs: slash.Installs, Contexts: slash.Contexts,
		Name: notice.AskAboutThis.Text(ctx), Names: a.localizeNotice(ctx, commandNameLimit, notice.AskAboutThis),
	}}
}

// register replaces the application's commands. They are global, so one shard is enough.
func (a *Adapter) register(ctx context.Context) {
	if len(a.cfg.Commands) == 0 || a.cfg.ShardID != 0 {
		return
	}
	var commands []command
	for _, c := range a.cfg.Commands {
		commands = append(commands, a.describe(ctx, c)...)
	}
	err := a.persist(ctx, "register commands", func() error {
		app, err := a.application(ctx)
		if err != nil {
			return err
		}
		return a.rest.await(ctx, request{method: http.MethodPut, path: "applications/" + app.ID + "/commands", body: commands}, nil)
	})
	if refused(err) {
		a.log.Error("Discord refused the slash commands", "error", err)
	}
}
