package eval

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// A Score counts questions, or conversations.
type Score struct {
	Total   int `json:"total"`
	Correct int `json:"correct"`
}

func (s Score) plus(correct bool) Score {
	if s.Total++; correct {
		s.Correct++
	}
	return s
}

func (s Score) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", s.Correct, s.Total, 100*float64(s.Correct)/float64(max(1, s.Total)))
}

// A Report sums up the questions that were scored.
type Report struct {
	Task  Task   `json:"task"`
	Model string `json:"model,omitempty"`
	Score
	// Unfinished questions were not reached, and are in no other figure.
	Unfinished int `json:"unfinished,omitempty"`
	// Errors are the misses that came to no answer that could be compared.
	Errors int `json:"errors,omitempty"`
	// Unwarned are the misses whose query ran, and whose answer had no warning.
	Unwarned int `json:"unwarned,omitempty"`
	// Fallbacks are the misses that the router's model did not classify.
	Fallbacks   int     `json:"fallbacks,omitempty"`
	MeanTokens  float64 `json:"mean_tokens"`
	MeanSeconds float64 `json:"mean_seconds"`
	// MedianSeconds is the time of a warm question, since few are the first on their database.
	MedianSeconds float64 `json:"median_seconds"`

	// Conversations are correct when all their turns are.
	Conversations Score            `json:"conversations,omitzero"`
	ByTurn        map[string]Score `json:"by_turn,omitempty"`
	ByDifficulty  map[string]Score `json:"by_difficulty,omitempty"`
	// ByRoute is keyed by the expert that answered, and ByDecision by what chose it.
	ByRoute    map[string]Score `json:"by_route,omitempty"`
	ByDecision map[string]Score `json:"by_decision,omitempty"`
	// First and TopFive say where the right passage came, for each kind of search.
	First   map[string]Score `json:"first,omitempty"`
	TopFive map[string]Score `json:"top_five,omitempty"`
	// Answers says what held of the search expert's answers.
	Answers map[string]Score `json:"answers,omitempty"`
	// Confusion counts questions by their label, and then by the router's choice.
	Confusion map[string]map[string]int `json:"confusion,omitempty"`
	// Misses are listed for verified examples only.
	Misses []Miss `json:"misses,omitempty"`
}

// A Miss is a verified example that the bot got wrong.
type Miss struct {
	Question string `json:"question"`
	Want     string `json:"want"`
	Got      string `json:"got,omitempty"`
	Error    string `json:"error,omitempty"`
}

func (e *Evaluation) report() Report {
	r := Report{Task: e.task, Model: e.model, Confusion: map[string]map[string]int{}}
	var seconds []float64
	for _, l := range e.lines {
		var whole Score
		for i := range l.Turns {
			o, ok := e.journal.done[place{l.number, i + 1}]
			if !ok {
				r.Unfinished++
				continue
			}
			r.add(o)
			seconds = append(seconds, o.Seconds)
			whole = whole.plus(o.Correct)
			if e.suite.verified && !o.Correct {
				r.Misses = append(r.Misses, Miss{o.Question, o.Want, o.Got, o.Error})
			}
		}
		if e.task == Conversations && whole.Total == len(l.Turns) {
			r.Conversations = r.Conversations.plus(whole.Correct == whole.Total)
		}
	}
	slices.Sort(seconds)
	if len(seconds) > 0 {
		r.MedianSeconds = math.Round(1000*seconds[len(seconds)/2]) / 1000
	}
	n := float64(max(1, r.Total))
	r.MeanTokens, r.MeanSeconds = math.Round(r.MeanTokens/n), math.Round(1000*r.MeanSeconds/n)/1000
	return r
}

// add leaves sums in the means.
func (r *Report) add(o outcome) {
	r.Score = r.plus(o.Correct)
	r.MeanTokens += float64(o.Tokens)
	r.MeanSeconds += o.Seconds
	if o.Error != "" && !o.Correct {
		r.Errors++
	}
	if r.Task.runsSQL() && !o.Correct && o.Error == "" && len(o.Warnings) == 0 {
		r.Unwarned++
	}
	if o.By == byFallback {
		r.Fallbacks++
	}
	count(&r.ByDifficulty, o.Difficulty, o.Correct)
	count(&r.ByRoute, o.Route, o.Correct)
	count(&r.ByDecision, o.By, o.Correct)
	for kind, rank := range o.Ranks {
		count(&r.First, kind, rank == 1)
		count(&r.TopFive, kind, rank > 0)
	}
	for check, held := range o.Checks {
		count(&r.Answers, check, held)
	}
	switch r.Task {
	case Conversations:
		count(&r.ByTurn, fmt.Sprint(o.Turn), o.Correct)
	case Routing:
		if r.Confusion[o.Want] == nil {
			r.Confusion[o.Want] = map[string]int{}
		}
		r.Confusion[o.Want][o.Got]++
	}
}

func count(scores *map[string]Score, key string, correct bool) {
	if key == "" {
		return
	}
	if *scores == nil {
		*scores = map[string]Score{}
	}
	(*scores)[key] = (*scores)[key].plus(correct)
}

// String lays the report out for a terminal.
func (r Report) String() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	row := func(show bool, name string, value any) {
		if show {
			fmt.Fprintf(w, "%s\t%v\n", name, value)
		}
	}
	row(true, "Task", r.Task)
	row(r.Model != "", "Model", r.Model)
	row(true, "Correct", r.Score)
	row(r.Conversations.Total > 0, "Whole conversations", r.Conversations)
	row(r.Errors > 0, "Errors", r.Errors)
	row(r.Unwarned > 0, "Wrong, with no warning", r.Unwarned)
	row(r.Fallbacks > 0, "Fallbacks", r.Fallbacks)
	row(r.Unfinished > 0, "Unfinished", r.Unfinished)
	row(true, "Mean", fmt.Sprintf("%.0f tokens, %g s", r.MeanTokens, r.MeanSeconds))
	row(true, "Median", fmt.Sprintf("%g s", r.MedianSeconds))
	group := func(title string, scores map[string]Score) {
		if len(scores) > 0 {
			fmt.Fprintf(w, "\n%s\n", title)
		}
		for _, key := range slices.Sorted(maps.Keys(scores)) {
			row(true, "  "+key, scores[key])
		}
	}
	group("By turn", r.ByTurn)
	group("By difficulty", r.ByDifficulty)
	group("By route", r.ByRoute)
	group("Routed by", r.ByDecision)
	group("Right passage first", r.First)
	group("Right passage in the top five", r.TopFive)
	group("The answer", r.Answers)
	r.writeConfusion(w)
	_ = w.Flush() // a Builder takes everything
	for _, m := range r.Misses {
		fmt.Fprintf(&b, "\nMissed: %s\n  want: %s\n  got:  %s\n", clip.Line(m.Question, 200), clip.OneLine(m.Want),
			clip.OneLine(m.Got+" "+m.Error))
	}
	return b.String()
}

func (r Report) writeConfusion(w *tabwriter.Writer) {
	if len(r.Confusion) == 0 {
		return
	}
	labels := slices.Sorted(maps.Keys(r.Confusion))
	choices := slices.Clone(labels)
	for _, row := range r.Confusion {
		choices = slices.AppendSeq(choices, maps.Keys(row))
	}
	slices.Sort(choices)
	choices = slices.Compact(choices)
	fmt.Fprintf(w, "\nLabel \\ choice\t%s\n", strings.Join(choices, "\t"))
	for _, label := range labels {
		fmt.Fprint(w, "  ", label)
		for _, choice := range choices {
			fmt.Fprint(w, "\t", r.Confusion[label][choice])
		}
		fmt.Fprintln(w)
	}
}
