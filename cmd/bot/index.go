package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/app"
	"github.com/switchboard/switchboard/internal/bot/progress"
	"github.com/switchboard/switchboard/internal/documents"
)

func (c *cli) index() *cobra.Command {
	return &cobra.Command{Use: "index", Short: "Bring the document index up to date", Args: cobra.NoArgs,
		RunE: c.withApp(func(s session, a *app.App, _ []string) error {
			if a.Index == nil {
				return wrongCall{errors.New("there is nothing to index: add a [[documents]] section")}
			}
			r, err := updateIndex(s.ctx, a)
			for _, problem := range r.Problems {
				if problem.Partial {
					fmt.Println("Read in part", problem)
				} else {
					fmt.Println("Could not read", problem)
				}
			}
			for _, line := range r.SkippedByKind() {
				fmt.Println("Skipped", line)
			}
			fmt.Printf("%d added, %d changed, %d removed, %d unchanged; %d passages in all.\n",
				r.Added, r.Changed, r.Removed, r.Unchanged, r.Passages)
			if len(r.Problems)+len(r.Skipped) > 0 {
				fmt.Printf("%d could not be read, %d read in part, %d skipped (withheld, or of a kind that is not read).\n",
					r.Unread(), len(r.Problems)-r.Unread(), len(r.Skipped))
			}
			return err
		})}
}

func updateIndex(ctx context.Context, a *app.App) (documents.Report, error) {
	bar := progress.New()
	defer bar.Clear()
	return a.Index.Update(ctx, func(p documents.Progress) { bar.Show(p.Set+": "+string(p.Stage), p.Done, p.Total) })
}
