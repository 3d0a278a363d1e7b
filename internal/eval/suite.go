// Package eval scores the bot's routing, SQL and retrieval on labelled
// questions. It leaves the bot's memory and document index untouched.
package eval

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/extract"
	"github.com/switchboard/switchboard/internal/text/textfile"
)

// A Task is what a run measures.
type Task string

// The tasks. A file's lines describe one of the first four.
const (
	Routing       Task = "routing"
	SQL           Task = "sql"
	Conversations Task = "conversations"
	Retrieval     Task = "retrieval"
	Tables        Task = "tables"
)

// A Suite is the labelled questions of one task.
type Suite struct {
	task Task
	// dir is where the relative paths in lines start.
	dir   string
	file  string
	lines []line
	// verified keeps every configured database on offer, as it is to the team.
	verified bool
}

type turn struct {
	Question string `json:"question"`
	Gold     string `json:"gold_sql"`
	Evidence string `json:"evidence"`
}

// A line is one question, or one conversation. Once checked, Turns holds its questions either way.
type line struct {
	turn
	Turns      []turn   `json:"turns"`
	Route      string   `json:"route"`
	Database   string   `json:"database"`
	Difficulty string   `json:"difficulty"`
	Tables     []string `json:"tables"`
	Document   string   `json:"document"`
	Answer     string   `json:"answer"`
	number     int
}

// Read reads a JSONL file and tells its task from the keys of its lines.
func Read(path string) (*Suite, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	s := &Suite{dir: filepath.Dir(path), file: path}
	err = eachLine(text, func(number int, l line) error {
		task, err := l.check()
		if err != nil {
			return err
		}
		if s.task = cmp.Or(s.task, task); task != s.task {
			return fmt.Errorf("this is a %s line in a %s file; keep one task to a file", task, s.task)
		}
		l.number = number
		s.lines = append(s.lines, l)
		return nil
	})
	if err == nil && s.lines == nil {
		err = errors.New("there are no questions")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// AddVerified adds a configured database's verified examples to a Suite that began as the zero Suite.
func (s *Suite) AddVerified(database string, examples []agents.Example) {
	s.task, s.verified = SQL, true
	for _, e := range examples {
		s.lines = append(s.lines, line{Turns: []turn{{Question: e.Question, Gold: e.SQL}}, Database: database, number: len(s.lines) + 1})
	}
}

// digest identifies the questions and their labels.
func (s *Suite) digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, s.lines)))
}

// eachLine decodes the lines that are not blank. They are numbered from 1, as in an editor.
func eachLine[T any](text string, fn func(number int, value T) error) error {
	for i, raw := range strings.Split(text, "\n") {
		if blank(raw) {
			continue
		}
		if !utf8.ValidString(raw) {
			return fmt.Errorf("line %d: this line is not UTF-8; save the file as UTF-8", i+1)
		}
		var value T
		err := json.Unmarshal([]byte(raw), &value)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			err = fmt.Errorf("%q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "turn."), wrong.Value)
		} else if err != nil {
			err = fmt.Errorf("want one JSON object on each line: %w", err)
		} else {
			err = fn(i+1, value)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

func (l *line) check() (task Task, err error) {
	switch {
	case len(l.Turns) > 0:
		task = Conversations
	case l.Gold != "":
		task = SQL
	case l.Route != "":
		task = Routing
	case l.Document != "":
		task = Retrieval
	default:
		return "", errors.New(`want a "route", "gold_sql", "turns" or "document" to score against`)
	}
	if task != Conversations {
		l.Turns = []turn{l.turn}
	}
	for i, t := range l.Turns {
		l.Turns[i] = turn{Question: norm.NFC.String(t.Question), Gold: norm.NFC.String(t.Gold), Evidence: norm.NFC.String(t.Evidence)}
		switch {
		case blank(t.Question):
			return "", errors.New(`"question" is missing`)
		case task == Retrieval && extract.Tidy(l.Answer) == "":
			return "", errors.New(`"answer" is missing`)
		case task.runsSQL() && blank(t.Gold):
			return "", errors.New(`"gold_sql" is missing`)
		case task.runsSQL() && blank(l.Database):
			return "", errors.New(`"database" is missing`)
		}
	}
	return task, nil
}

func (t Task) runsSQL() bool { return t == SQL || t == Conversations }

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// text is what the bot is asked.
func (t turn) text() string {
	if blank(t.Evidence) {
		return t.Question
	}
	return t.Question + "\nHint: " + t.Evidence
}

// path makes a line's path absolute.
func (s *Suite) path(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.dir, name)
	}
	return filepath.Abs(name)
}
