package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// An interview builds a config from answers. Secrets are never asked for, only named.
type interview struct {
	answers *bufio.Scanner
	// ended is set once the input has. Each question is then answered by its suggestion.
	ended bool
	// headings are the config's sections in order, and keys holds the lines under each.
	headings []string
	keys     map[string]string
	current  string
	links    strings.Builder
	unset    []string
}

func (w *interview) ask(question, suggestion string) string {
	if w.ended {
		return suggestion
	}
	if suggestion != "" {
		question += " [" + suggestion + "]"
	}
	fmt.Print(question + ": ")
	w.ended = !w.answers.Scan()
	return cmp.Or(strings.Trim(w.answers.Text(), " \t\r\"'"), suggestion)
}

// askUntil asks again for as long as check has an objection.
func (w *interview) askUntil(question, suggestion string, check func(answer string) error) string {
	for {
		answer := w.ask(question, suggestion)
		err := check(answer)
		if err == nil || w.ended {
			return answer
		}
		fmt.Printf("  Please %v.\n", err)
	}
}

func (w *interview) askOneOf(question, suggestion string, choices ...string) string {
	return strings.ToLower(w.askUntil(question, suggestion, func(answer string) error {
		if !slices.Contains(choices, strings.ToLower(answer)) {
			return fmt.Errorf("answer with one of: %s", strings.Join(choices, ", "))
		}
		return nil
	}))
}

// askNumber takes commas or underscores between the digits.
func (w *interview) askNumber(question, suggestion string, least int) (n int) {
	w.askUntil(question, suggestion, func(answer string) (err error) {
		if n, err = strconv.Atoi(strings.NewReplacer(",", "", "_", "").Replace(answer)); err != nil || n < least {
			return fmt.Errorf("give a whole number, %d or more", least)
		}
		return nil
	})
	return n
}

func (w *interview) yes(question string) bool {
	return strings.HasPrefix(w.askOneOf(question+" (y/n)", "n", "y", "yes", "n", "no"), "y")
}

func (w *interview) has(heading string) bool { return slices.Contains(w.headings, heading) }

// section has the next keys go under a heading, which may have some already.
func (w *interview) section(heading string) {
	if w.current = heading; !w.has(heading) {
		w.headings = append(w.headings, heading)
	}
}

func (w *interview) line(format string, a ...any) {
	w.keys[w.current] += fmt.Sprintf(format, a...) + "\n"
}

func (w *interview) set(key, value string) { w.line("%s = %q", key, value) }

func (w *interview) secret(key, variable string) {
	w.set(key, "${"+variable+"}")
	if os.Getenv(variable) == "" {
		w.unset = append(w.unset, variable)
	}
}

func (w *interview) toml() string {
	var sections []string
	for _, heading := range w.headings {
		sections = append(sections, heading+"\n"+w.keys[heading])
	}
	return strings.Join(sections, "\n")
}
