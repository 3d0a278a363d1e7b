package sql

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

// onAList keeps a request for metrics to the rows whose Column is among those of a List. Each is "table.column".
type onAList struct {
	Column string `json:"column"`
	List   string `json:"list"`
	// outside keeps it to the other rows instead. Only the question's words set it.
	outside bool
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
	kept := operand + " IN (" + standIn + ")"
	if on.outside { // NOT IN alone would lose the rows that have no value
		kept = "(" + operand + " NOT IN (" + standIn + ") OR " + operand + " IS NULL)"
	}
	narrowed := *c.Set
	narrowed.Metrics = nil
	for _, m := range c.Set.Metrics {
		own := *m
		if m.Formula == "" && m.Filter == "" {
			own.Filter = kept
		} else if m.Formula == "" {
			own.Filter = "(" + m.Filter + ") AND " + kept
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

const (
	denial = `\b(?:not|never|except|excluding|without|outside|off|besides|missing|absent|other than|a(?:part|side) from|` +
		`(?:are|is|were)n['’]t)`
	koreanDenial = `(?:없는|(?:있|포함되|속하)지\s*않[은는]|아닌|제외|빼고|뺀|말고|이?외|밖)(?:하고|하면|한|의|에)?`
	koreanList   = `(?:이|첨부한?|첨부된)\s*(?:목록|명단|리스트`
	listedThings = `people|customers|users|accounts|e-?mails|addresses|ids`
	particles    = `[들에서의은는이가을를만중]*`
	listLead     = `(?:` + denial + ` )?(?:\b(?:from|for|of|by|among|to) )?`
	deniedAfter  = `(?:\s*` + koreanDenial + `)?`
)

var (
	denials = lazy.AnyCase(denial + `\b|` + koreanDenial)
	// listPhrase matches the words that point at an uploaded list, with any that deny it.
	// Its one group is the words up to an English noun for what the list holds.
	listPhrase = lazy.AnyCase(`(` + listLead + `(?:\b(?:the|these|those|all) )?\b\w+) (?:(?:who|that) (?:are |is |were )?)?` +
		`(?:` + denial + ` )?(?:on|in) (?:this|that|my|the(?: attached| uploaded)?) (?:list|file|sheet|spreadsheet|csv)\b|` +
		listLead + `\b(?:(?:this|the attached) list(?: of \w+)?|(?:these|those) (?:` + listedThings + `))\b|` +
		koreanList + `|파일)` + particles + `(?:\s*있는)?` + deniedAfter +
		`\s*(?:사람|고객|회원|사용자)` + particles + deniedAfter + `(?:\PL|$)|` +
		koreanList + `)` + particles + deniedAfter)
	listNoun = lazy.Regexp(`^(?:` + listedThings + `|person|clients|members|contacts|names|(?:every|any)(?:one|body)|those|ones)$`)
)

// withoutList takes the words for an uploaded list out of a text, and reports whether they ask for what is outside it.
// Words that may say more, as in "VIPs on this list", stay to be read or doubted. So does a text that asks for both sides.
func withoutList(c *metrics.Catalog, text string) (rest string, outside bool) {
	sides := map[bool]bool{}
	rest = listPhrase().ReplaceAllStringFunc(text, func(phrase string) string {
		kept := listPhrase().FindStringSubmatch(phrase)[1]
		noun := strings.ToLower(kept[strings.LastIndex(kept, " ")+1:])
		if listNoun().MatchString(noun) || denials().MatchString(noun) || c.Table(noun) != nil && c.Metric(noun) == nil {
			kept = ""
		}
		outside = len(denials().FindAllString(phrase[len(kept):], -1))%2 == 1
		sides[outside] = true
		return " " + kept + " "
	})
	if len(sides) > 1 {
		return text, false
	}
	return rest, outside
}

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
				on := onAList{Column: table.Name + "." + column.Name, List: uploads[0].name + "." + lent.Name}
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
