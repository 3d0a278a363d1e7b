// Command load measures the bot, and optionally the LangGraph baseline, on the
// simulated Slack and a scripted model. It reads /proc, so it needs Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
)

func main() {
	bot := flag.String("bot", "./bot", "the built bot")
	baseline := flag.String("baseline", "", "the baseline's command, without `run`")
	flag.Parse()
	path, err := filepath.Abs(*bot)
	check(err)

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer out.Flush()
	ours, theirs := speed([]string{path}), []figure(nil)
	if *baseline != "" {
		theirs = speed(strings.Fields(*baseline))
	}
	fmt.Fprintln(out, "\tSwitchboard\tBaseline")
	for i, f := range append(ours, growth([]string{path})...) {
		other := "-"
		if i < len(theirs) {
			other = fmt.Sprintf("%.2f", theirs[i].value)
		}
		fmt.Fprintf(out, "%s\t%.2f\t%s\n", f.name, f.value, other)
	}
}

type figure struct {
	name  string
	value float64
}

// check panics, so that deferred calls stop the bot under test.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
