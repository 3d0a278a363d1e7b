package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/bot/app"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/expert/prompt"
)

// version is set by the linker for a release.
var version string

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version)
	}
	return version
}

func versionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("switchboard", currentVersion()) }}
}

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{Use: "doctor", Short: "Try each configured part and say what to fix",
		Args: cobra.NoArgs, RunE: c.withApp(examine)}
}

func examine(s session, a *app.App, _ []string) error {
	platforms, err := a.Platforms()
	if err != nil {
		return wrongCall{err}
	}
	ctx, cancel := context.WithTimeout(s.ctx, 5*time.Minute)
	defer cancel()
	checks, failed := a.Checks(platforms), 0
	results := make([]chan error, len(checks))
	for i, check := range checks {
		results[i] = make(chan error, 1)
		go func() { results[i] <- check.Try(ctx) }()
	}
	for i, check := range checks {
		if err := <-results[i]; err != nil {
			failed++
			fmt.Printf("FAIL  %s\n      %s\n", check.Name, strings.ReplaceAll(err.Error(), "\n", "\n      "))
		} else {
			fmt.Println("ok   ", check.Name)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d checks failed", failed, len(checks))
	}
	return nil
}

func (c *cli) manifest() *cobra.Command {
	var requestURL, applicationID string
	var link, agentView bool
	forSlack := &cobra.Command{Use: "slack", Short: "Print the Slack app's manifest", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			describe := slack.Manifest
			if agentView {
				describe = slack.AgentManifest
			}
			if manifest := describe(command.Describe(cmd.Context()), requestURL); link {
				fmt.Println(slack.CreateLink(manifest))
			} else {
				fmt.Println(strings.TrimSpace(string(manifest)))
			}
		}}
	forSlack.Flags().StringVar(&requestURL, "request-url", "",
		"take events over HTTP at this public `URL` of /slack/events, not by Socket Mode")
	forSlack.Flags().BoolVar(&link, "link", false, "print a link that creates the app")
	forSlack.Flags().BoolVar(&agentView, "agent-view", false,
		"add the agent view, its stop button and a Home tab; set slack.agent_view too")
	forDiscord := &cobra.Command{Use: "discord", Short: "Print the Discord invite link and the intents", Args: cobra.NoArgs,
		RunE: c.configured(func(s session, _ []string) error { return printInvite(s, applicationID) })}
	forDiscord.Flags().StringVar(&applicationID, "application-id", "", "the application's `id`, if there is no token yet")
	cmd := &cobra.Command{Use: "manifest slack|discord", Short: "Print what a platform needs to set the bot up", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return wrongCall{errors.New("say which: `bot manifest slack` or `bot manifest discord`")}
		}}
	cmd.AddCommand(forSlack, forDiscord)
	return cmd
}

func printInvite(s session, applicationID string) error {
	invite := discord.InviteLink(cmp.Or(applicationID, "APPLICATION_ID"))
	if c := s.cfg.Discord; c != nil && c.Token != "" && applicationID == "" {
		adapter, err := discord.New(discord.Config{Token: c.Token, APIURL: c.APIURL, Threads: c.Threads, Logger: s.log})
		if err != nil {
			return wrongCall{err}
		}
		if invite, err = adapter.Invite(s.ctx); err != nil {
			return err
		}
	}
	fmt.Println("Invite link:", invite)
	fmt.Println("Intents: Guilds, Guild Messages and Direct Messages, none of them privileged.")
	fmt.Println("To read other people's messages, also switch on Message Content and set discord.message_content = true.")
	if c := s.cfg.Discord; c != nil && c.Threads {
		fmt.Println("discord.threads needs the Create Public Threads permission.")
	}
	return nil
}

func (c *cli) graph() *cobra.Command {
	var format string
	cmd := &cobra.Command{Use: "graph", Short: "Draw the configured graph", Args: cobra.NoArgs,
		RunE: c.withApp(func(s session, a *app.App, _ []string) error {
			draw, ok := map[string]func([]graph.Edge) string{"mermaid": graph.Mermaid, "ascii": graph.ASCII}[format]
			if !ok {
				return wrongCall{errors.New("--format is mermaid or ascii")}
			}
			fmt.Print(draw(a.Router.Edges(s.ctx)))
			return nil
		})}
	cmd.Flags().StringVar(&format, "format", "mermaid", "mermaid or ascii")
	return cmd
}

func (c *cli) prompts() *cobra.Command {
	var dir string
	cmd := &cobra.Command{Use: "prompts [NAME]", Short: "List the built-in prompts, print one, or export them", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			all := prompt.All()
			names := slices.Sorted(maps.Keys(all))
			switch {
			case len(args) > 0 && all[args[0]] == "":
				return wrongCall{fmt.Errorf("no prompt is called %q; `bot prompts` lists them", args[0])}
			case len(args) > 0 && dir == "":
				fmt.Print(all[args[0]])
				return nil
			case len(args) > 0:
				names = args
			case dir == "":
				fmt.Println(strings.Join(names, "\n"))
				return nil
			}
			err := os.MkdirAll(dir, 0o755)
			for _, name := range names {
				err = errors.Join(err, writeNew(filepath.Join(dir, name+prompt.Ext), all[name]))
			}
			return err
		}}
	cmd.Flags().StringVar(&dir, "export", "", "write them to this `folder`, replacing no file")
	return cmd
}

func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
