package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/switchboard/switchboard/agents"
)

// A place names a question by its line, and its turn there. Both count from 1.
type place struct {
	Line int `json:"line"`
	Turn int `json:"turn"`
}

// An outcome is how one question went.
type outcome struct {
	// Run says what was measured, on which questions and with which model.
	Run string `json:"run"`
	place
	Question string `json:"question"`
	Correct  bool   `json:"correct"`
	// Want and Got are routes, statements, tables or documents.
	Want       string `json:"want"`
	Got        string `json:"got"`
	Error      string `json:"error,omitempty"`
	Route      string `json:"route,omitempty"`
	By         string `json:"by,omitempty"`
	Difficulty string `json:"difficulty,omitempty"`
	// Warnings are those that stood under the bot's answer.
	Warnings []string `json:"warnings,omitempty"`
	// Ranks says where each kind of search put the right passage: from 1, or 0 for nowhere.
	Ranks map[string]int `json:"ranks,omitempty"`
	// Checks says what held of an expert's answer.
	Checks  map[string]bool `json:"checks,omitempty"`
	Tokens  int             `json:"tokens"`
	Seconds float64         `json:"seconds"`
	// Memory lets a conversation be resumed between two turns.
	Memory *agents.Turn `json:"memory,omitempty"`
}

// A journal holds a run's outcomes and, if it has a file, keeps them there.
type journal struct {
	run  string
	done map[place]outcome
	file *os.File
}

func (j *journal) open(path string) (err error) {
	if j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	data, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	// A line without its end is from a run that was killed while writing it.
	end := strings.LastIndexByte(string(data), '\n') + 1
	foreign := errors.New("`bot eval` did not write this file; name another")
	const start = `{"run":"`
	if torn := string(data[end:]); !strings.HasPrefix(torn, start) && !strings.HasPrefix(start, torn) {
		return foreign
	}
	err = eachLine(string(data[:end]), func(_ int, o outcome) error {
		switch o.Run {
		case j.run:
			j.done[o.place] = o
			return nil
		case "":
			return foreign
		}
		return fmt.Errorf("it holds %s, but this run is %s; name another file", o.Run, j.run)
	})
	if err != nil {
		return err
	}
	return j.file.Truncate(int64(end))
}

func (j *journal) add(o outcome) error {
	o.Run = j.run
	j.done[o.place] = o
	if j.file == nil {
		return nil
	}
	out := json.NewEncoder(j.file)
	out.SetEscapeHTML(false)
	return out.Encode(o)
}

func (j *journal) close() error {
	if j.file == nil {
		return nil
	}
	return j.file.Close()
}
