package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/internal/bot/command"
	"github.com/switchboard/switchboard/internal/bot/config"
)

func (c *cli) initialize() *cobra.Command {
	return &cobra.Command{Use: "init", Short: "Write a config by answering a few questions", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			c.path = cmp.Or(c.path, config.DefaultFile)
			if _, err := os.Stat(c.path); err == nil {
				return wrongCall{fmt.Errorf("%s exists; edit it, or name another file with --config", c.path)}
			}
			w := &interview{answers: bufio.NewScanner(os.Stdin)}
			w.model()
			w.platforms()
			w.sources()
			if w.ended {
				return errors.New("the input ended before the last question, so nothing was written")
			}
			if err := writeNew(c.path, strings.TrimSpace(w.toml.String())+"\n"); err != nil {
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

// An interview builds a config from answers. Secrets are never asked for, only named.
type interview struct {
	answers     *bufio.Scanner
	ended       bool
	toml, links strings.Builder
	unset       []string
}

func (w *interview) ask(question, suggestion string) string {
	if w.ended {
		return ""
	}
	if suggestion != "" {
		question += " [" + suggestion + "]"
	}
	fmt.Print(question + ": ")
	w.ended = !w.answers.Scan()
	return cmp.Or(strings.Trim(w.answers.Text(), " \t\r\"'"), suggestion)
}

func (w *interview) yes(question string) bool {
	return strings.HasPrefix(strings.ToLower(w.ask(question+" (y/n)", "n")), "y")
}

func (w *interview) section(name string) { fmt.Fprintf(&w.toml, "\n%s\n", name) }

func (w *interview) set(key, value string) { fmt.Fprintf(&w.toml, "%s = %q\n", key, value) }

func (w *interview) secret(key, variable string) {
	w.set(key, "${"+variable+"}")
	if os.Getenv(variable) == "" {
		w.unset = append(w.unset, variable)
	}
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
		fmt.Fprintln(&w.toml, "temperature = 0")
	}
	for !hosted && !w.ended {
		if tokens, err := strconv.Atoi(w.ask("Its context window, in tokens", "8192")); err == nil && tokens > 0 {
			fmt.Fprintf(&w.toml, "context_tokens = %d\n", tokens)
			w.section("[router]")
			fmt.Fprintln(&w.toml, "speculate = false # a second call at once would only slow the first")
			return
		}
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
	provider := strings.ToLower(w.ask("Web search: wikipedia, tavily, brave, serpapi, searxng or none", "wikipedia"))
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
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = home + path[1:]
	}
	full, _ := filepath.Abs(path) // empty on failure
	return cmp.Or(full, path)
}
