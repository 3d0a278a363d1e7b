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

// describe returns c as Discord takes it.
func (a *Adapter) describe(c adapters.Command) command {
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
	}
	if c.Argument != "" {
		slash.Options = []command{{
			Type: int(discordgo.ApplicationCommandOptionString), Name: "text",
			Description:  clip.Runes(c.Argument, descriptionLimit),
			Descriptions: a.localize(descriptionLimit, func(tag string) string { return in(tag).Argument }),
		}}
	}
	return slash
}

// waysToAsk returns /ask and the command on a message.
func (a *Adapter) waysToAsk(ctx context.Context) []command {
	describe := func(c command, about notice.ID) command {
		c.Description, c.Descriptions = about.Text(ctx), a.localizeNotice(ctx, descriptionLimit, about)
		return c
	}
	ask := describe(command{Type: int(discordgo.ChatApplicationCommand), Name: askCommand}, notice.AboutAsk)
	ask.Options = []command{
		describe(command{Type: int(discordgo.ApplicationCommandOptionString), Name: "question", Required: true}, notice.AskArgument),
		describe(command{Type: int(discordgo.ApplicationCommandOptionAttachment), Name: "file"}, notice.FileArgument),
	}
	return []command{ask, {
		Type: int(discordgo.MessageApplicationCommand),
		Name: notice.AskAboutThis.Text(ctx), Names: a.localizeNotice(ctx, commandNameLimit, notice.AskAboutThis),
	}}
}

// register replaces the application's commands. They are global, so one shard is enough.
func (a *Adapter) register(ctx context.Context) {
	var commands []command
	for _, c := range a.cfg.Commands {
		commands = append(commands, a.describe(c))
	}
	if a.cfg.Ask {
		commands = append(commands, a.waysToAsk(ctx)...)
	}
	if len(commands) == 0 || a.cfg.ShardID != 0 {
		return
	}
	for i := range commands {
		commands[i].Installs, commands[i].Contexts = []int{installedInGuild}, []int{inGuild, inBotDM}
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
