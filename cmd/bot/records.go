package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/memory"
)

func (c *cli) trace() *cobra.Command {
	var limit int
	cmd := &cobra.Command{Use: "trace [NUMBER]", Short: "List recent questions, or show one step by step", Args: cobra.MaximumNArgs(1),
		RunE: c.withStore(func(s session, store *memory.Store, args []string) error {
			out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			defer out.Flush()
			if len(args) == 0 {
				return listTraces(s, store, out, max(limit, 0))
			}
			number, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return wrongCall{errors.New("give a question's number, as `bot trace` lists it")}
			}
			return showTrace(s, store, out, number)
		})}
	cmd.Flags().IntVar(&limit, "limit", 20, "how many to list")
	return cmd
}

func listTraces(s session, store *memory.Store, out *tabwriter.Writer, limit int) error {
	rows, err := store.Traces(s.ctx, math.MaxInt64, limit)
	fmt.Fprintln(out, "NUMBER\tTIME\tROUTE\tOUTCOME\tMS\tTOKENS\tQUESTION")
	for _, row := range rows {
		t, decodeErr := trace.Decode(row.Data)
		err = errors.Join(err, decodeErr)
		fmt.Fprintf(out, "%d\t%s\t%s\t%s\t%d\t%d\t%q\n",
			row.Number, row.Sent.Format(time.DateTime), cmp.Or(t.Route, "-"), row.Outcome, t.Total, row.Tokens, t.Question)
	}
	return err
}

func showTrace(s session, store *memory.Store, out *tabwriter.Writer, number int64) error {
	rows, err := store.Traces(s.ctx, number, 1)
	if len(rows) == 0 || rows[0].Number != number {
		return cmp.Or(err, fmt.Errorf("question %d has no trace: it is unfinished, erased or too old", number))
	}
	row := rows[0]
	t, err := trace.Decode(row.Data)
	up, down, votesErr := record.Votes(s.ctx, store, number)
	fmt.Fprintf(out, "Question %d: %q\nFrom %s in %s at %s\n",
		number, t.Question, row.Asker, conversation(row.Key), row.Sent.Format(time.DateTime))
	fmt.Fprintf(out, "Route %s (by %s), %s on attempt %d; first word %d ms, whole %d ms, %d tokens; thumbs %d up, %d down\n",
		cmp.Or(t.Route, "-"), cmp.Or(t.By, "-"), row.Outcome, max(t.Attempt, 1), t.FirstWord, t.Total, row.Tokens, up, down)
	if t.Error != "" {
		fmt.Fprintf(out, "Error: %q\n", t.Error)
	}
	fmt.Fprintln(out, "\nAT\tMS\tSTEP\tMODEL\tIN\tCACHED\tOUT\tERROR")
	for _, step := range t.Steps {
		fmt.Fprintf(out, "%d\t%d\t%s\t%s\t%d\t%d\t%d\t%s\n", step.At, step.Took, step.Name, cmp.Or(step.Model, "(tool)"),
			step.Input, step.Cached, step.Output, strings.Trim(strconv.Quote(step.Error), `"`))
	}
	return errors.Join(err, votesErr)
}

func conversation(k memory.Key) string { return strings.TrimSuffix(k.Channel+"/"+k.Thread, "/") }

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
	return &cobra.Command{Use: "export [PLATFORM[/WORKSPACE[/CHANNEL[/THREAD]]]]",
		Short: "Print conversations' turns as JSON lines", Args: cobra.MaximumNArgs(1),
		RunE: c.withStore(func(s session, store *memory.Store, args []string) (err error) {
			wanted := strings.TrimSuffix(strings.Join(args, ""), "/")
			parts := strings.SplitN(wanted, "/", 4)
			readErr := store.Export(s.ctx, strings.Join(parts[:min(len(parts), 3)], "/"), func(stored memory.Turn) {
				line := struct {
					Conversation string `json:"conversation"`
					history.Turn
				}{Conversation: conversation(stored.Key)}
				if wanted == "" || strings.HasPrefix(line.Conversation+"/", wanted+"/") {
					err = cmp.Or(err, json.Unmarshal(stored.Data, &line.Turn), printJSON(line))
				}
			})
			return errors.Join(readErr, err)
		})}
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
