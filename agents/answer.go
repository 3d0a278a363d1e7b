package agents

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"
)

// A Question is what an expert is asked.
type Question struct {
	Text    string `json:"text"`
	Speaker string `json:"speaker,omitempty"`
	// Time is when it was asked, and Zone the IANA name of the asker's time zone.
	Time time.Time `json:"time"`
	Zone string    `json:"zone,omitempty"`
	// Original is the person's own words, when a model wrote Text from them.
	Original string `json:"original,omitempty"`
	// Context is untrusted text that the question refers to: the talk around
	// it, or the answers to earlier steps of a plan.
	Context string `json:"context,omitempty"`
	// Facts are texts that the answer may take figures from.
	Facts []string `json:"facts,omitempty"`
	// Private reports that Text or Context may hold rows or documents of the team's.
	Private bool `json:"private,omitempty"`
	// Uploads are the ids of the files in the [Scope] that came with the question.
	Uploads []string `json:"uploads,omitempty"`
}

// Local returns the question's time in the asker's zone.
func (q Question) Local() time.Time {
	zone, err := time.LoadLocation(q.Zone)
	if err != nil {
		zone = time.UTC
	}
	return q.Time.In(zone)
}

// When spells out the question's local time for a prompt.
func (q Question) When() string {
	local := q.Local()
	return local.Format("Monday 2006-01-02 15:04 ") + local.Location().String()
}

// An Answer is an expert's Markdown and what stands behind it.
type Answer struct {
	Text string `json:"text"`
	Evidence
}

// Evidence is what code, not the model, knows about an answer. The bot renders
// it under the text.
type Evidence struct {
	// Queries are the statements that ran without error, in order.
	Queries []Query `json:"queries,omitempty"`
	// Sources are what was read. The citation [1] is the first.
	Sources []Source `json:"sources,omitempty"`
	Files   []File   `json:"files,omitempty"`
	// Notes are shown to the person: what was skipped, say, or is unverified.
	Notes        []string      `json:"notes,omitempty"`
	Calculations []Calculation `json:"calculations,omitempty"`
	// Warnings are what is still in doubt about the answer.
	Warnings []Warning `json:"warnings,omitempty"`
	// Facts are further texts that figures may come from.
	Facts []string `json:"facts,omitempty"`
	// Heard are what the person typed in answer to questions that the expert asked back.
	Heard []string `json:"heard,omitempty"`
	// Seen are the ids of the images that the model was shown.
	Seen []string `json:"seen,omitempty"`
	// Private reports that the model saw rows or documents of the team's.
	Private bool `json:"private,omitempty"`
	// Unchecked reports that the text holds figures that no evidence supports.
	Unchecked bool `json:"unchecked,omitempty"`
}

// Add appends other to e, leaving out repeated notes and warnings.
func (e *Evidence) Add(other Evidence) {
	e.Queries = append(e.Queries, other.Queries...)
	e.Sources = append(e.Sources, other.Sources...)
	e.Files = append(e.Files, other.Files...)
	e.Facts = append(e.Facts, other.Facts...)
	e.Calculations = append(e.Calculations, other.Calculations...)
	e.Heard = append(e.Heard, other.Heard...)
	e.Seen = append(e.Seen, other.Seen...)
	e.Notes = appendNew(e.Notes, other.Notes)
	e.Warnings = appendNew(e.Warnings, other.Warnings)
	e.Private = e.Private || other.Private
	e.Unchecked = e.Unchecked || other.Unchecked
}

func appendNew[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// A Warning is a doubt that code has measured, in words for the person.
type Warning struct {
	// Kind is for programs: "spelling", "fan_out", "definition", "period",
	// "null", "no_table", "figure", "question", "unit", "partial", "spreadsheet",
	// "scan_limit", or a later addition.
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// A Calculation is a use of the calculate tool.
type Calculation struct {
	Expression string `json:"expression"`
	Value      string `json:"value"`
}

// A Query is a statement that ran, and its result.
type Query struct {
	Database string   `json:"database"`
	SQL      string   `json:"sql"`
	Columns  []string `json:"columns"`
	Rows     Rows     `json:"rows"`
	// Truncated reports that the result reached a limit, the statement's or the bot's.
	Truncated bool `json:"truncated"`
	// Limited reports that the limit was the statement's own. If the question asked for it, the result is not Truncated.
	Limited bool `json:"limited,omitempty"`
	// Inputs, unless empty, stands for the uploads, or the values of other results, that the statement read.
	Inputs string `json:"inputs,omitempty"`
	// ScannedBytes is what a warehouse read for it, or estimated that it would. It is zero if that is not known.
	ScannedBytes int64 `json:"scanned_bytes,omitempty"`
	// Meanings, unless empty, has one entry for each of the Columns.
	Meanings []Meaning `json:"meanings,omitempty"`
	// Doubts is nil unless the statement was checked against the data.
	Doubts *Doubts `json:"doubts,omitempty"`

	// Name, such as "r3", is what the conversation calls the result, and Title says what it holds.
	Name  string `json:"name,omitempty"`
	Title string `json:"title,omitempty"`
	// Metric is the request that the statement was compiled from, if it was.
	Metric json.RawMessage `json:"metric,omitempty"`
	// Derived reports that no statement ran for these rows: they are an earlier
	// answer's, or code has worked them out from other results.
	Derived bool `json:"derived,omitempty"`
	// AsOf, unless zero, is when an earlier answer read the data that the rows come from.
	AsOf time.Time `json:"as_of,omitzero"`
	// Aside reports that the answer does not rest on the result. Cited are the rows, from 0, that it quotes.
	Aside bool  `json:"aside,omitempty"`
	Cited []int `json:"cited,omitempty"`
}

// Doubts tie warnings and notes to the query that they are about, so that they can go if it is corrected.
type Doubts struct {
	// Texts are those of the warnings and notes.
	Texts []string `json:"texts,omitempty"`
	// Seen is how many of the answer's queries had returned when this one was written.
	Seen int `json:"seen,omitempty"`
	// Raised says that the model was asked to correct the query.
	Raised bool `json:"raised,omitempty"`
	// Withdrawn says that a later query took its place, so its rows are not shown.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// A Meaning is what code knows about a column of a result. The zero Meaning says nothing.
type Meaning struct {
	// Unit is a currency code such as "USD", "%", or a word such as "seconds".
	Unit string `json:"unit,omitempty"`
	// Scale turns a cell into the Unit: 0.01 for cents, and 1 for dollars. Zero means unknown.
	Scale float64 `json:"scale,omitempty"`
	// Names are other words for the column, such as a metric's synonyms.
	Names []string `json:"names,omitempty"`
	// Typed reports that the cells come from what the model wrote in the statement, not from stored data.
	Typed bool `json:"typed,omitempty"`
}

// Rows hold exact values: each is nil, a bool, a json.Number or a string.
type Rows [][]any

// UnmarshalJSON keeps every digit of a number.
func (r *Rows) UnmarshalJSON(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode((*[][]any)(r))
}

// A Source is a passage that was read.
type Source struct {
	// Title names a page, or a file and the heading or page within it.
	Title string `json:"title"`
	// URL is empty for a document of the team's.
	URL  string `json:"url,omitempty"`
	Text string `json:"text,omitempty"`
	// Link is where people can open a document of the team's. The model is not given it.
	Link string `json:"link,omitempty"`
	// Quote is what of Text best bears out the claims that cite it, as code picked it.
	Quote string `json:"quote,omitempty"`
}

// A File is attached to an answer.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
	// SQL is that of the query whose rows the file shows, if any. With no Data, the
	// file is yet to be written from all of those rows: see [Profile.Stream].
	SQL string `json:"sql,omitempty"`
	// Database is that query's.
	Database string `json:"database,omitempty"`
}
