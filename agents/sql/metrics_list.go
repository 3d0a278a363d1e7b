package sql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
)

// onAList keeps a request for metrics to the rows whose Column is among those of a List. Each is "table.column".
type onAList struct {
	Column string `json:"column"`
	List   string `json:"list"`
}

// standIn is a list for the compiler, which knows only the database's own tables.
const standIn = "'\x01list'"

// compileFor writes the statement for a request, kept to a list if there is one.
func (s *source) compileFor(ctx context.Context, c *metrics.Catalog, r metrics.Request, on *onAList) (metrics.Query, error) {
	if on == nil {
		return c.Compile(ctx, r)
	}
	table, column := definitions.SplitName(on.Column)
	lender, lent := definitions.SplitName(on.List)
	stored := c.Table(table)
	if stored == nil || lender == "" {
		return metrics.Query{}, fmt.Errorf("column and list are each table.column, and the first is one of %s's", s.name)
	}
	operand, selected := s.DB.Ident(definitions.BareName(stored.Name))+"."+s.DB.Ident(column), s.DB.Ident(lent)
	if isAddress(column) { // an address is the same in any case
		operand, selected = "lower("+operand+")", "lower(trim("+selected+")) AS "+selected
	}
	narrowed := *c.Set
	narrowed.Metrics = nil
	for _, m := range c.Set.Metrics {
		own := *m
		if m.Formula == "" && m.Filter == "" {
			own.Filter = operand + " IN (" + standIn + ")"
		} else if m.Formula == "" {
			own.Filter = "(" + m.Filter + ") AND " + operand + " IN (" + standIn + ")"
		}
		narrowed.Metrics = append(narrowed.Metrics, &own)
	}
	listed, _ := metrics.New(s.DB, s.DB.Cached(), &narrowed) // most metrics may well not reach the column
	for _, name := range r.Metrics {
		if c.Metric(name) != nil && !slices.Contains(listed.Metrics, listed.Metric(name)) {
			return metrics.Query{}, fmt.Errorf("%s cannot be kept to a list of %s", name, on.Column)
		}
	}
	query, err := listed.Compile(ctx, r)
	query.SQL = strings.ReplaceAll(query.SQL, standIn, "SELECT "+selected+" FROM "+s.DB.Ident(definitions.BareName(lender)))
	return query, err
}

// listPhrase matches the words that point at an uploaded list of people or things.
var listPhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:\b(?:from|for|of|by|among|to) )?(?:(?:\b(?:the|these|those|all) )?\w+ (?:on|in) ` +
		`(?:this|that|my|the(?: attached| uploaded)?) (?:list|file|sheet|spreadsheet|csv)|\b(?:this|the attached) list(?: of \w+)?|` +
		`\b(?:these|those) (?:people|customers|users|accounts|e-?mails|addresses|ids))\b|` +
		`(?:이|첨부한?|첨부된)\s*(?:목록|명단|리스트|파일)\S*(?:\s*있는)?\s*(?:사람|고객|회원|사용자)\S*|(?:이|첨부한?|첨부된)\s*(?:목록|명단|리스트)\S*`)
})

// listFor finds a column of the newest upload that is also the database's, and that the request can be kept to.
func (e *expert) listFor(ctx context.Context, s *source, c *metrics.Catalog, r metrics.Request) *onAList {
	uploads := e.uploadedTables(ctx)
	if len(uploads) == 0 {
		return nil
	}
	var found []onAList
	for _, lent := range uploads[0].Columns {
		for _, table := range c.Tables {
			for _, column := range c.Stored(table.Name).Columns {
				on := onAList{table.Name + "." + column.Name, uploads[0].name + "." + lent.Name}
				if table.Instead != "" || !sameThing(lent, table, column.Name) {
					continue
				}
				if _, err := s.compileFor(ctx, c, metrics.Request{Metrics: r.Metrics}, &on); err == nil {
					found = append(found, on)
				}
			}
		}
	}
	if len(found) != 1 { // then it is the model's to choose
		return nil
	}
	return &found[0]
}

// sameThing reports whether an uploaded column identifies the same things as a table's: by address, or by its key.
func sameThing(lent database.Column, table *definitions.Table, column string) bool {
	if isAddress(column) {
		return isAddress(lent.Name) || slices.ContainsFunc(lent.Examples, func(value string) bool { return strings.Contains(value, "@") })
	}
	thing := strings.TrimSuffix(letters(definitions.BareName(table.Name)), "s")
	return column == table.Key && letters(lent.Name) == thing+strings.TrimPrefix(letters(column), thing)
}

func isAddress(column string) bool {
	return slices.Contains([]string{"email", "emails", "emailaddress", "이메일"}, letters(column)) || strings.HasSuffix(letters(column), "email")
}

func letters(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), ""))
}
