package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/report"
	"github.com/switchboard/switchboard/memory"
)

// maxReportDays bounds a period, which has a row and a bar for each day.
const maxReportDays = 366

func (c *cli) report() *cobra.Command {
	var (
		from, to, format string
		days             int
		asJSON           bool
	)
	cmd := &cobra.Command{Use: "report", Short: "Sum up a period's questions, thumbs, warnings, tokens and cost", Args: cobra.NoArgs,
		RunE: c.withStore(func(s session, store *memory.Store, _ []string) error {
			zone, _ := time.LoadLocation(s.cfg.Bot.TimeZone) // the config has been checked
			first, last, err := period(from, to, days, zone)
			if err = cmp.Or(err, oneOf("--format", format, "text", "json", "html")); err != nil {
				return wrongCall{err}
			}
			r, err := report.Gather(s.ctx, store, s.cfg, first, last)
			switch {
			case err != nil:
				return err
			case asJSON || format == "json":
				return printJSON(r)
			case format == "html":
				return r.WriteHTML(s.ctx, os.Stdout)
			}
			return r.WriteText(os.Stdout)
		})}
	cmd.Flags().IntVar(&days, "days", 7, "how many days, up to the last")
	cmd.Flags().StringVar(&from, "from", "", "the first `day`, as 2026-03-01, in place of --days")
	cmd.Flags().StringVar(&to, "to", "", "the last `day` (default today)")
	cmd.Flags().StringVar(&format, "format", "text", "text, json or html")
	cmd.Flags().BoolVar(&asJSON, "json", false, "short for --format json")
	cmd.MarkFlagsMutuallyExclusive("days", "from")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	return cmd
}

// period returns the noon of its first day and of its last, since not every day has a midnight.
func period(from, to string, days int, zone *time.Location) (first, last time.Time, err error) {
	noon := func(day string) time.Time {
		t, failure := time.ParseInLocation(time.DateTime, day+" 12:00:00", zone)
		if failure != nil {
			err = fmt.Errorf("%q is not a day such as 2026-03-01", day)
		}
		return t
	}
	last = noon(cmp.Or(to, time.Now().In(zone).Format(time.DateOnly)))
	if first = last.AddDate(0, 0, 1-days); from != "" {
		first = noon(from)
	}
	if err == nil && (first.After(last) || !first.AddDate(0, 0, maxReportDays).After(last)) {
		err = errors.New("a period has from 1 to 366 days, and its first does not come after its last")
	}
	return first, last, err
}
