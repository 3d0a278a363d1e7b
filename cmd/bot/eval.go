package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/progress"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/eval"
	"github.com/switchboard/switchboard/memory"
)

const evalHelp = `Score routing, SQL or retrieval, whichever the file's lines describe:

  {"question": "…", "route": "sql", "database": "shop.sqlite"}
  {"question": "…", "gold_sql": "SELECT …", "database": "shop.sqlite"}
  {"turns": [{"question": "…", "gold_sql": "SELECT …"}], "database": "shop.sqlite"}
  {"question": "…", "document": "docs/leave.md", "answer": "25 days"}

Paths start at the file's folder. "database" may also be a name in the config,
and a file that the config names is opened with its settings there.
The bot's memory and document index are left as they are.`

func (c *cli) eval() *cobra.Command {
	var opts eval.Options
	var asJSON, verified bool
	cmd := &cobra.Command{Use: "eval {FILE.jsonl | --verified}", Short: "Score routing, SQL or retrieval on labelled questions",
		Long: evalHelp}
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if verified && len(args) == 0 || !verified && len(args) == 1 {
			return nil
		}
		return errors.New("want either one JSONL file or --verified")
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if verified {
			return c.withStore(func(s session, store *memory.Store, _ []string) error {
				return evaluateVerified(s, store, opts, asJSON)
			})(cmd, args)
		}
		return c.configured(func(s session, args []string) error {
			suite, err := eval.Read(args[0])
			if err != nil {
				return wrongCall{err}
			}
			_, err = evaluate(s, suite, opts, asJSON)
			return err
		})(cmd, args)
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	flags.IntVar(&opts.Limit, "limit", 0, "score only the first `N` lines")
	flags.StringVar(&opts.Out, "out", "", "add each question's outcome to this `file`, and resume from it")
	flags.StringVar(&opts.Route, "route", "", "send SQL questions straight to this `expert`")
	flags.BoolVar(&opts.Floor, "floor", false, "score one plain call to the model in place of the bot, for comparison")
	flags.StringVar(&opts.Predictions, "predictions", "",
		"score the SQL in this `file` in place of the bot's: {line, turn, sql, tokens, seconds} on each line")
	flags.IntVar(&opts.TableTokens, "tables", 0, "score which tables are picked for a schema of this many `tokens`")
	flags.BoolVar(&opts.Reword, "reword", false, "also score a search of the documents with the model's rewording of each question")
	flags.BoolVar(&opts.Expert, "expert", false, "score the search expert's answers and citations in place of the index")
	cmd.MarkFlagsMutuallyExclusive("reword", "expert")
	flags.BoolVar(&verified, "verified", false, "run the team's verified examples, and fail on any miss")
	cmd.MarkFlagsMutuallyExclusive("route", "floor", "predictions", "tables")
	cmd.MarkFlagsMutuallyExclusive("verified", "predictions", "tables")
	return cmd
}

func evaluateVerified(s session, store *memory.Store, opts eval.Options, asJSON bool) error {
	var suite eval.Suite
	for _, d := range s.cfg.Databases {
		examples, err := record.Verified(s.ctx, store, d.Name)
		if err != nil {
			return err
		}
		suite.AddVerified(d.Name, examples)
	}
	report, err := evaluate(s, &suite, opts, asJSON)
	if err == nil && report.Correct < report.Total {
		err = fmt.Errorf("missed %d of %d verified examples", report.Total-report.Correct, report.Total)
	}
	return err
}

// evaluate prints the report of a run, even of one that was cut short.
func evaluate(s session, suite *eval.Suite, opts eval.Options, asJSON bool) (eval.Report, error) {
	bar := progress.New()
	opts.Progress, opts.Logger = bar.Show, s.log
	e, err := eval.New(*s.cfg, suite, opts)
	if err != nil {
		return eval.Report{}, wrongCall{err}
	}
	defer e.Close()
	report, err := e.Run(s.ctx)
	bar.Clear()
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil && opts.Out != "" {
		err = fmt.Errorf("%w\nThe same command resumes from %s", err, opts.Out)
	}
	switch {
	case report.Total == 0:
	case asJSON:
		err = errors.Join(err, json.NewEncoder(os.Stdout).Encode(report))
	default:
		fmt.Print(report)
	}
	return report, err
}
