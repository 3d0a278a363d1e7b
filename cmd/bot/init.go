package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/text/typedpath"
)

func (c *cli) initialize() *cobra.Command {
	return &cobra.Command{Use: "init", Short: "Write a config by answering a few questions", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			c.path = cmp.Or(c.path, config.DefaultFile)
			if _, err := os.Stat(c.path); err == nil {
				return wrongCall{fmt.Errorf("%s exists; edit it, or name another file with --config", c.path)}
			}
			w := &interview{answers: bufio.NewScanner(os.Stdin), keys: map[string]string{}}
			w.model()
			w.platforms()
			w.sources()
			if w.ended {
				return errors.New("the input ended before the last question, so nothing was written")
			}
			if w.rules(); w.ended { // a script may answer only the questions about the model, the platforms and the sources
				fmt.Println("\nThe input ended, so the remaining questions took their suggested answers.")
			}
			if err := writeNew(c.path, w.toml()); err != nil {
				return err
			}
			fmt.Printf("\nWrote %s.\n%s\n", c.path, w.links.String())
			if len(w.unset) > 0 {
				fmt.Printf("Next, set %s in the environment, and run `bot doctor`.\n", strings.Join(w.unset, ", "))
				return nil
			}
			return c.withApp(examine)(cmd, args)
		}}
}

func (w *interview) model() {
	w.section("[model]")
	url := w.ask("Model server (any OpenAI-compatible one)", cmp.Or(os.Getenv("OPENAI_BASE_URL"), config.DefaultServer))
	w.set("base_url", url)
	hosted := strings.HasPrefix(url, "https:")
	if hosted || w.yes("Does it need a key?") {
		w.secret("api_key", "OPENAI_API_KEY")
	}
	w.set("name", w.ask("Model name", cmp.Or(os.Getenv("OPENAI_MODEL"), config.DefaultModel)))
	if !hosted {
		// Local servers enforce a schema on any model, while their tool calls depend on its chat template.
		w.set("tools", "schema")
		w.set("timeout", "5m")
		w.line("temperature = 0")
		w.line("context_tokens = %d", w.askNumber("Its context window, in tokens", "8192", 1))
		w.section("[router]")
		w.line("speculate = false # a second call at once would only slow the first")
	}
}

func (w *interview) platforms() {
	if w.yes("Answer on Slack?") {
		w.section("[slack]")
		w.secret("bot_token", "SLACK_BOT_TOKEN")
		w.secret("app_token", "SLACK_APP_TOKEN")
		fmt.Fprintf(&w.links, "\nCreate the Slack app, install it, and make an app-level token with connections:write:\n%s\n",
			slack.CreateLink(slack.Manifest(command.Describe(context.Background()), "")))
	}
	if w.yes("Answer on Discord?") {
		w.section("[discord]")
		w.secret("token", "DISCORD_TOKEN")
		id := w.ask("Its application id, from https://discord.com/developers/applications", "")
		fmt.Fprintf(&w.links, "\nInvite the bot to your Discord server:\n%s\n", discord.InviteLink(cmp.Or(id, "APPLICATION_ID")))
	}
}

func (w *interview) sources() {
	if url := w.ask("A SQLite, CSV or XLSX file to query, or the word server (Enter for none)", ""); url != "" {
		w.section("[[databases]]")
		w.set("name", "main")
		if url == "server" || strings.Contains(url, "://") {
			fmt.Println("Its postgres://, mysql:// or clickhouse:// URL goes in DATABASE_URL, since it holds a password.")
			w.secret("url", "DATABASE_URL")
		} else {
			w.set("url", absolute(url))
		}
		w.set("description", w.ask("What is in it", "The team's data"))
	}
	if path := w.ask("A folder of documents to search (Enter for none)", ""); path != "" {
		w.section("[[documents]]")
		w.set("name", "documents")
		w.set("path", absolute(path))
	}
	provider := w.askOneOf("Web search: wikipedia, tavily, brave, serpapi, searxng or none", "wikipedia",
		"wikipedia", "tavily", "brave", "serpapi", "searxng", "none")
	if provider == "none" {
		return
	}
	w.section("[search]")
	w.set("provider", provider)
	switch provider {
	case "searxng":
		w.set("base_url", w.ask("Its address", "http://localhost:8888"))
	case "tavily", "brave", "serpapi":
		w.secret("api_key", strings.ToUpper(provider)+"_API_KEY")
	}
}

// absolute keeps a path meaning what it does here, wherever the config goes.
func absolute(path string) string {
	if dragged, rest := typedpath.Cut(path); rest == "" { // or else its spaces are typed as they are
		path = dragged
	}
	path = typedpath.Expand(path)
	full, _ := filepath.Abs(path) // empty on failure
	return cmp.Or(full, path)
}
