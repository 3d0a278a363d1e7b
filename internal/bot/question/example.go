package question

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/router"
)

// sourcesUsed names the databases and document sets that an answer drew on.
// Where its evidence does not say which, it names all the open ones that it could be.
func (a *asking) sourcesUsed(answer agents.Answer, open []string) []string {
	used := []string{}
	for _, q := range answer.Queries {
		if q.Database != results.Joined {
			used = append(used, q.Database)
		}
		if q.Database == results.Joined || q.Inputs != "" {
			used = append(used, a.memory.Used...)
		}
		if q.Inputs != "" {
			for _, upload := range a.scope.Uploads {
				used = append(used, upload.ID)
			}
		}
	}
	if slices.ContainsFunc(answer.Sources, func(s agents.Source) bool { return s.URL == "" }) {
		for _, set := range a.request.Config.Documents {
			if slices.Contains(open, set.Name) {
				used = append(used, set.Name)
			}
		}
	}
	if len(used) == 0 && answer.Private {
		used = append(used, open...)
	}
	used = append(used, a.carried.Drawn...)
	slices.Sort(used)
	return slices.Compact(used)
}

// example returns what a reviewer's thumbs up on the answer would verify, or
// nil if there is no such thing or no such reviewer.
func (a *asking) example(ended router.Result, used []string) *record.Example {
	queries := ended.Answer.Queries
	delegated := slices.ContainsFunc(a.request.Experts, func(e *agents.Expert) bool { return e.Name == ended.Route && e.Delegates })
	if len(queries) == 0 || delegated {
		return nil
	}
	last := queries[len(queries)-1]
	if last.Derived || len(a.request.Policy.Reviewers(last.Database)) == 0 {
		return nil
	}
	question := strings.Join(append([]string{ended.Question.Text}, ended.Answer.Heard...), " ")
	// "And by month?" means nothing without the question before it, if that was about the same database.
	if turns := a.memory.Turns; len(turns) > 0 && slices.Equal(a.memory.LastUsed, []string{last.Database}) {
		question = record.FollowUp(turns[len(turns)-1].Question, question)
	}
	needs := []string{}
	if last.Inputs != "" { // no other conversation has the tables of its lists
		needs = append(needs, results.Joined)
	}
	for _, source := range slices.Concat(a.memory.Used, used) {
		if source != last.Database && !slices.Contains(needs, source) {
			needs = append(needs, source)
		}
	}
	return &record.Example{Example: agents.Example{Question: question, SQL: last.SQL}, Database: last.Database, Needs: needs}
}
