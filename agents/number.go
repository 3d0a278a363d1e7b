package agents

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/expert/prompt"
)

// number adds sources to the evidence and lays them out for the model. It
// happens here because tools that run in parallel cannot agree on numbers.
func (w *Work) number(sources []Source) string {
	var b strings.Builder
	for _, source := range sources {
		i := slices.IndexFunc(w.Sources, func(s Source) bool { return s.URL == source.URL && (s.URL != "" || s.Title == source.Title) })
		if i < 0 {
			i, w.Sources = len(w.Sources), append(w.Sources, source)
		} else if !strings.Contains(w.Sources[i].Text, source.Text) {
			w.Sources[i].Text += "\n" + source.Text
		}
		fmt.Fprintf(&b, "\nSource [%d]\n%s", i+1, prompt.Quote(strings.TrimSpace(source.Title+" "+source.URL)+"\n"+source.Text))
	}
	return b.String()
}

// name settles the names that a tool proposes for its results, for the same
// reason, and tells them to the model. A statement that is repeated keeps its name.
func (w *Work) name(proposed []Query) (named []Query, told string) {
	var names []string
	for _, q := range proposed {
		taken := slices.Concat(w.Queries, named)
		if i := slices.IndexFunc(taken, func(old Query) bool {
			return old.SQL == q.SQL && old.Database == q.Database && old.AsOf.Equal(q.AsOf)
		}); i >= 0 {
			q.Name = taken[i].Name
		} else if n, err := strconv.Atoi(strings.TrimPrefix(q.Name, "r")); err == nil {
			for ; slices.ContainsFunc(taken, func(old Query) bool { return old.Name == q.Name }); q.Name = fmt.Sprint("r", n) {
				n++
			}
		}
		if named = append(named, q); q.Name != "" && !q.Aside {
			names = append(names, q.Name)
		}
	}
	if names == nil {
		return named, ""
	}
	return named, "\nKept as " + strings.Join(names, ", ") + "."
}
