package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/report"
	"github.com/switchboard/switchboard/memory"
)

func (c *cli) trace() *cobra.Command {
	var (
		limit  int
		filter report.Filter
	)
	cmd := &cobra.Command{Use: "trace [NUMBER]", Short: "List recent questions, or show one with its answer and steps",
		Args: cobra.MaximumNArgs(1),
		RunE: c.withStore(func(s session, store *memory.Store, args []string) error {
			out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			defer out.Flush()
			if len(args) == 0 {
				return listTraces(s, store, out, filter, limit)
			}
			number, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return wrongCall{errors.New("give a question's number, as `bot trace` lists it")}
			}
			return showTrace(s, store, out, number)
		})}
	cmd.Flags().IntVar(&limit, "limit", 20, "how many to list")
	cmd.Flags().StringVar((*string)(&filter.Asker), "asker", "", "only this user's: an `id`, or platform/id")
	cmd.Flags().StringVar(&filter.Channel, "channel", "", "only here: a channel's `id`, or the start of platform/workspace/channel/thread")
	cmd.Flags().StringVar(&filter.Route, "route", "", "only this `expert`'s")
	cmd.Flags().StringVar(&filter.Outcome, "outcome", "", "only those that ended so, such as failed")
	cmd.Flags().StringVar(&filter.Thumbs, "thumbs", "", "only those with thumbs up, down or none")
	return cmd
}

// oneOf accepts an empty value.
func oneOf[T ~string](flag, value string, known ...T) error {
	if value == "" || slices.Contains(known, T(value)) {
		return nil
	}
	return fmt.Errorf("%s: %q is not one of %v", flag, value, known)
}

func listTraces(s session, store *memory.Store, out io.Writer, f report.Filter, limit int) error {
	err := cmp.Or(oneOf("--thumbs", f.Thumbs, "up", "down", "none"), oneOf("--outcome", f.Outcome, record.Answered, record.Handled,
		record.Paused, record.Refused, record.Rejected, record.Expired, record.Stopped, record.Failed, record.SetAside, record.Undeliverable))
	if err != nil {
		return wrongCall{err}
	}
	found, err := report.Latest(s.ctx, store, f, limit)
	fmt.Fprintln(out, "NUMBER\tTIME\tROUTE\tOUTCOME\tMS\tTOKENS\tQUESTION")
	for _, m := range found {
		fmt.Fprintf(out, "%d\t%s\t%s\t%s\t%d\t%d\t%q\n",
			m.Number, m.Sent.Format(time.DateTime), cmp.Or(m.Run.Route, "-"), m.Outcome, m.Run.Total, m.Tokens, m.Run.Question)
	}
	return err
}

func showTrace(s session, store *memory.Store, out io.Writer, number int64) error {
	found, err := report.Latest(s.ctx, store, report.Filter{Through: number}, 1)
	if len(found) == 0 || found[0].Number != number {
		return cmp.Or(err, fmt.Errorf("question %d has no trace: it is unfinished, erased or too old", number))
	}
	m, t := found[0], found[0].Run
	var turn history.Turn
	stored, turnErr := store.TurnOf(s.ctx, number)
	if stored != nil && m.Outcome == string(record.Answered) {
		turnErr = json.Unmarshal(stored.Data, &turn)
	}
	fmt.Fprintf(out, "Question %d: %q\nFrom %s in %s at %s\n",
		number, cmp.Or(turn.Question, t.Question), m.Asker, record.Where(m.Key), m.Sent.Format(time.DateTime))
	fmt.Fprintf(out, "Route %s (by %s), %s on attempt %d; first word %d ms, whole %d ms, %d tokens; thumbs %d up, %d down\n",
		cmp.Or(t.Route, "-"), cmp.Or(t.By, "-"), m.Outcome, max(t.Attempt, 1), t.FirstWord, t.Total, m.Tokens, m.Thumbs.Up, m.Thumbs.Down)
	if t.Error != "" {
		fmt.Fprintf(out, "Error: %q\n", t.Error)
	}
	for _, w := range t.Warnings {
		fmt.Fprintf(out, "Warning (%s): %q\n", w.Kind, w.Text)
	}
	for _, f := range m.Thumbs.Feedback {
		fmt.Fprintf(out, "Thumbs down from %s (%s): %q\n", f.Asker, cmp.Or(f.Reason, "no reason"), f.Text)
	}
	for _, part := range [][2]string{{"Answer", cmp.Or(turn.Answer, t.Reply)}, {"Behind it", turn.Note}} {
		if part[1] != "" {
			fmt.Fprintf(out, "\n%s:\n  %s\n", part[0], strings.ReplaceAll(report.Printable(part[1]), "\n", "\n  "))
		}
	}
	fmt.Fprintln(out, "\nAT\tMS\tSTEP\tMODEL\tIN\tCACHED\tOUT\tERROR")
	for _, step := range t.Steps {
		fmt.Fprintf(out, "%d\t%d\t%s\t%s\t%d\t%d\t%d\t%s\n", step.At, step.Took, step.Name, cmp.Or(step.Model, "(tool)"),
			step.Input, step.Cached, step.Output, strings.Trim(strconv.Quote(step.Error), `"`))
	}
	return errors.Join(err, turnErr)
}
