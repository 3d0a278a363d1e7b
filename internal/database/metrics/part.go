package metrics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
)

// A part is one SELECT, over the rows of one table. Writing an expression for
// it adds the joins which that needs. It remembers its first error.
type part struct {
	*Catalog
	home, filter, time string
	via                []string
	bases              []*definitions.Metric

	joins      []definitions.Join
	used       map[string][]string // columns, by table
	conditions []string
	err        error
}

func (c *Catalog) newPart(m *definitions.Metric) *part {
	p := &part{Catalog: c, home: m.Table, filter: m.Filter, time: c.timeOf(m), bases: []*definitions.Metric{m},
		used: map[string][]string{m.Table: nil}}
	p.via = m.Via
	p.require(p.home, m.Filter)
	return p
}

func (c *Catalog) timeOf(m *definitions.Metric) string { return cmp.Or(m.Time, c.Table(m.Table).Time) }

func (p *part) fail(err error) { p.err = cmp.Or(p.err, err) }

// alias is what a table is called in a statement.
func (c *Catalog) alias(table string) string {
	if c.Table(definitions.BareName(table)) != c.Table(table) { // two schemas have a table of that name
		return c.db.Ident(strings.ReplaceAll(table, ".", "_"))
	}
	return c.db.Ident(c.tables[table].Name)
}

// column writes a column of a table, which it joins if need be.
func (p *part) column(table, name string, via []string) (string, database.Column) {
	table = p.Table(table).Name
	p.join(table, via)
	return p.joinedColumn(table, name)
}

func (p *part) joinedColumn(table, name string) (string, database.Column) {
	columns := p.tables[table].Columns
	column := columns[slices.IndexFunc(columns, func(c database.Column) bool { return strings.EqualFold(c.Name, name) })]
	if !slices.Contains(p.used[table], column.Name) {
		p.used[table] = append(p.used[table], column.Name)
	}
	return p.alias(table) + "." + p.db.Ident(column.Name), column
}

// qualify scans an expression in which a column without a table is home's.
func (p *part) qualify(home, sql string, via []string) []definitions.Token {
	tokens, _ := definitions.Scan(sql) // a Set holds only what scans
	for i, t := range tokens {
		if t.Kind != definitions.Name {
			continue
		}
		// A subquery stays as it is written, but for the columns that it takes from outside.
		if t.Subquery > 0 {
			own := definitions.Sources(tokens, t.Subquery)
			if t.Table == "" || own[strings.ToLower(t.Table)] != "" || own[strings.ToLower(t.Raw)] != "" {
				continue
			}
		}
		tokens[i].Raw, _ = p.column(cmp.Or(t.Table, home), t.Column, via)
	}
	return tokens
}

func (p *part) dimension(d *definitions.Dimension) string {
	return definitions.Write(p.qualify(d.Home(), d.SQL, d.Via))
}

func (p *part) aggregate(m *definitions.Metric) string {
	tokens := p.qualify(p.home, m.SQL, m.Via)
	p.dialect().aggregates(tokens)
	return p.divideSafely(tokens)
}

// require adds a condition of the given table, unless the part has it already.
func (p *part) require(table, sql string) {
	for _, condition := range p.conjuncts(table, sql) {
		if !slices.Contains(p.conditions, condition) {
			p.conditions = append(p.conditions, condition)
		}
	}
}

// way lists the tables through which one is joined, and that table.
// For the part's own table, they are those that its metric goes through.
func (p *part) way(table string) []string {
	if table == p.home {
		return p.via
	}
	return p.chain(table)
}

func (p *part) chain(table string) []string {
	for _, j := range p.joins {
		if j.To == table {
			return append(p.chain(j.From), table)
		}
	}
	return nil
}

// conjuncts splits a condition at its ANDs, into pieces that are safe to join with AND.
func (p *part) conjuncts(table, sql string) (pieces []string) {
	tokens := p.qualify(table, sql, p.way(table))
	if len(tokens) == 0 {
		return nil
	}
	if len(splitAt(tokens, "or", "xor", "|")) > 1 {
		return []string{"(" + definitions.Write(tokens) + ")"}
	}
	if len(splitAt(tokens, "between")) > 1 {
		return []string{definitions.Write(tokens)}
	}
	for _, piece := range splitAt(tokens, "and") {
		pieces = append(pieces, strings.TrimSpace(definitions.Write(piece)))
	}
	return pieces
}

// from writes the FROM clause, and adds the always conditions of its tables.
// Call it after every expression is written.
func (p *part) from() string {
	p.require(p.home, p.Table(p.home).Always)
	var on []string
	for i := 0; i < len(p.joins); i++ { // a condition may add joins
		j := p.joins[i]
		var pairs []string
		var key string
		for k := range j.FromColumns {
			from, _ := p.joinedColumn(j.From, j.FromColumns[k])
			key, _ = p.joinedColumn(j.To, j.ToColumns[k])
			pairs = append(pairs, key+" = "+from)
		}
		on = append(on, strings.Join(pairs, " AND "))
		if p.Table(j.To).Withheld {
			p.fail(fmt.Errorf("it needs the table %s, whose always condition cannot be used", j.To))
		}
		// A row that refers to one that never counts is left out, but not a row that refers to none.
		for _, condition := range p.conjuncts(j.To, p.Table(j.To).Always) {
			switch {
			case slices.Contains(p.conditions, condition):
			case strings.Count(condition, " ") == 2 && strings.HasSuffix(strings.ToLower(condition), " is null"):
				p.conditions = append(p.conditions, condition)
			default:
				p.conditions = append(p.conditions, "("+condition+" OR "+key+" IS NULL)")
			}
		}
	}
	clause := "FROM " + p.named(p.db.TableName(p.tables[p.home]), p.home)
	for i, j := range p.joins {
		clause += "\nLEFT JOIN " + p.named(p.joined(j.To), j.To) + " ON " + on[i]
	}
	return clause
}

func (p *part) named(source, table string) string {
	if source == p.alias(table) {
		return source
	}
	return source + " AS " + p.alias(table)
}

// joined writes the right side of a LEFT JOIN.
func (p *part) joined(table string) string {
	name := p.db.TableName(p.tables[table])
	if p.dialect().nullable == "" {
		return name
	}
	var columns []string
	for _, column := range p.used[table] {
		columns = append(columns, fmt.Sprintf(p.dialect().nullable, p.db.Ident(column))+" AS "+p.db.Ident(column))
	}
	return "(SELECT " + strings.Join(columns, ", ") + " FROM " + name + ")"
}
