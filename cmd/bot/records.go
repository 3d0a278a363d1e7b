package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/person"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/memory"
)

func (c *cli) approvals() *cobra.Command {
	return &cobra.Command{Use: "approvals", Short: "Print who approved, rejected or sent back what, as JSON lines", Args: cobra.NoArgs,
		RunE: c.withStore(func(s session, store *memory.Store, _ []string) error {
			decisions, err := record.Decisions(s.ctx, store)
			for _, d := range decisions {
				err = cmp.Or(err, printJSON(d))
			}
			return err
		})}
}

func (c *cli) export() *cobra.Command {
	var who person.Person
	var cmd *cobra.Command
	cmd = &cobra.Command{Use: "export [PLATFORM[/WORKSPACE[/CHANNEL[/THREAD]]]]",
		Short: "Print conversations' turns, or all of one person's data, as JSON lines", Args: cobra.MaximumNArgs(1),
		RunE: c.withStore(func(s session, store *memory.Store, args []string) (err error) {
			if cmd.Flags().Changed("user") || len(who.Names) > 0 {
				return exportPerson(s, store, who, args)
			}
			wanted := strings.TrimSuffix(strings.Join(args, ""), "/")
			parts := strings.SplitN(wanted, "/", 4)
			readErr := store.Export(s.ctx, strings.Join(parts[:min(len(parts), 3)], "/"), func(stored memory.Turn) {
				line := struct {
					Conversation string `json:"conversation"`
					history.Turn
				}{Conversation: record.Where(stored.Key)}
				if wanted == "" || strings.HasPrefix(line.Conversation+"/", wanted+"/") {
					err = cmp.Or(err, json.Unmarshal(stored.Data, &line.Turn), printJSON(line))
				}
			})
			return errors.Join(readErr, err)
		})}
	cmd.Flags().StringVar((*string)(&who.User), "user", "", "print all that is stored of this person: an `id`, or platform/id")
	cmd.Flags().StringArrayVar(&who.Names, "name", nil, nameUsage)
	return cmd
}

func exportPerson(s session, store *memory.Store, who person.Person, args []string) error {
	if who.User == "" || len(args) > 0 {
		return wrongCall{errors.New("give --user an id, and no conversation")}
	}
	data, err := person.Find(s.ctx, store, who)
	if err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, doubts(data))
	return data.Export(s.ctx, store, os.Stdout)
}

func (c *cli) backup() *cobra.Command {
	return &cobra.Command{Use: "backup FILE", Short: "Copy the SQLite memory to a new file, also while the bot runs",
		Args: cobra.ExactArgs(1),
		RunE: c.withStore(func(s session, store *memory.Store, args []string) error { return store.Backup(s.ctx, args[0]) })}
}

func (c *cli) copy() *cobra.Command {
	return &cobra.Command{Use: "copy-memory POSTGRES_URL", Short: "Copy the SQLite memory into an empty PostgreSQL database",
		Args: cobra.ExactArgs(1),
		RunE: c.withStore(func(s session, store *memory.Store, args []string) error {
			if !memory.IsPostgres(args[0]) {
				return wrongCall{errors.New("give a postgres:// URL")}
			}
			to, err := memory.Open(s.ctx, memory.Config{URL: args[0], Logger: s.log})
			if err != nil {
				return err
			}
			defer to.Close()
			rows, err := store.CopyTo(s.ctx, to)
			if err == nil {
				fmt.Printf("Copied %d rows. Set memory.url to that URL.\n", rows)
			}
			return err
		})}
}
