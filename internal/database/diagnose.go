package database

import (
	"fmt"
	"slices"
	"strings"
)

// A Diagnosis says what is wrong with a statement's names and joins.
type Diagnosis struct {
	// Advice is for the model that wrote the statement.
	Advice []string
	// Corrected is the statement put right, if the schema leaves one way to do that.
	Corrected string
}

// Diagnose compares a statement with the schema. failure is the engine's error,
// or "" for a statement that ran, whose joins may still ignore the keys.
func (s *Schema) Diagnose(sql, failure string) (d Diagnosis) {
	const mostFaults = 6
	// A model that forgets to close a JSON string goes on to close the object inside it.
	if before, _, found := strings.Cut(sql, "}}"); found && failure != "" && !strings.Contains(before, "{") {
		sql, d.Advice = before, []string{"The query ends before the braces."}
	}
	for range mostFaults {
		stmt, err := parse(s.dialect, sql)
		if err != nil {
			return d
		}
		advice, corrected := diagnostician{s, stmt, stmt.blocks(s.Tables), strings.ToLower(failure)}.firstFault()
		if advice == "" {
			if len(d.Advice) > 0 {
				d.Corrected = sql
			}
			return d
		}
		if !slices.Contains(d.Advice, advice) {
			d.Advice = append(d.Advice, advice)
		}
		if corrected == "" {
			return d
		}
		sql = corrected
	}
	return d
}

// A diagnostician looks at one statement. Its methods return advice on a fault,
// if they find one, and the statement without that fault, if they can.
type diagnostician struct {
	schema *Schema
	statement
	in      []*selectBlock
	failure string
}

func (d diagnostician) firstFault() (advice, corrected string) {
	for i, b := range d.in {
		if b == nil || !d.tokens[i].is("select") {
			continue
		}
		for n := 1; n < len(b.sources); n++ {
			if advice, corrected = d.checkJoin(b, n); advice != "" {
				return advice, corrected
			}
		}
	}
	for i, b := range d.in {
		if b == nil || !d.isColumn(i) {
			continue
		}
		check := d.checkBare
		if d.at(i - 1).is(".") {
			check = d.checkQualified
		}
		if advice, corrected = check(b, i); advice != "" {
			return advice, corrected
		}
	}
	return "", ""
}

// isColumn reports whether token i stands where a column's name would.
func (d diagnostician) isColumn(i int) bool {
	t := d.at(i)
	isSource := slices.ContainsFunc(d.in[i].sources,
		func(item *fromItem) bool { return item.start <= i && i <= item.name && item.table != nil })
	return t.isName() && !isSource && !d.at(i+1).is("(", ".") && !d.at(i-1).is("as", "from", "join") && (t.text == "" || t.text[0] > '9')
}

// checkJoin looks at a join on one equality, where it is not a key's and the keys lead another way.
func (d diagnostician) checkJoin(b *selectBlock, n int) (advice, corrected string) {
	const equality = 7 // tokens in a.x = b.y
	item := b.sources[n]
	if item.table == nil || item.on == 0 || item.end-item.on != equality || !d.at(item.on+3).is("=") {
		return "", ""
	}
	left, leftKnown := d.columnAt(b, item.on)
	right, rightKnown := d.columnAt(b, item.on+4)
	if !leftKnown || !rightKnown || left != nil && right != nil && !d.schema.mismatched(left, right) {
		return "", ""
	}
	paths := d.schema.shortestPaths(tablesOf(b.sources[:n]), func(t *Table) bool { return t == item.table })
	if len(paths) == 0 || d.passesThrough(paths[0], b) {
		return "", ""
	}
	joins, condition := d.schema.joinSQL(paths[0], d.nameOf(b, paths[0][0].from), d.raw(item.name))
	joins += d.sql[d.at(item.join).start:d.at(item.on).start] + condition
	// Rows that an outer join keeps would be lost in the tables between.
	// And a join of two real columns may be meant, whatever the keys say.
	if (left == nil || right == nil) && len(paths) == 1 && (len(paths[0]) == 1 || d.at(item.join).is("join", "inner")) {
		corrected = d.splice(d.at(item.join).start, d.at(item.end-1).end, joins)
	}
	return fmt.Sprintf("By the keys, the way to %s is: %s", item.table.fullName(), joins), corrected
}

// passesThrough reports whether a path leads by way of a table that b already has.
func (d diagnostician) passesThrough(path []link, b *selectBlock) bool {
	return slices.ContainsFunc(path[:len(path)-1], func(l link) bool { return slices.Contains(tablesOf(b.sources), l.to) })
}

// columnAt resolves the qualified name at token i. It is known, and nil, if its table lacks it.
func (d diagnostician) columnAt(b *selectBlock, i int) (c *Column, known bool) {
	item := d.source(b, d.at(i).text)
	if item == nil || item.table == nil || !d.at(i+1).is(".") {
		return nil, false
	}
	return item.table.column(d.at(i + 2).text), true
}

// mismatched reports whether a key is joined to a column that does not hold its
// values. Two columns match if one refers to the other, both refer to a third, or
// they have one name and are not each their own table's key.
func (s *Schema) mismatched(a, b *Column) bool {
	origins, primary := map[*Column][]*Column{a: {a}, b: {b}}, 0
	for i := range s.Tables {
		t := &s.Tables[i]
		if t.column(a.Name) != a && t.column(b.Name) != b {
			continue
		}
		if len(t.PrimaryKey) == 1 && origins[t.column(t.PrimaryKey[0])] != nil {
			primary++
		}
		for _, k := range s.keysOf(i) {
			for j, name := range k.Columns {
				if c := t.column(name); c == a || c == b {
					origins[c] = append(origins[c], findTable(s.Tables, k.Table).column(k.To[j]))
				}
			}
		}
	}
	keyed := primary > 0 || len(origins[a]) > 1 || len(origins[b]) > 1
	shared := slices.ContainsFunc(origins[a], func(c *Column) bool { return slices.Contains(origins[b], c) })
	return keyed && !shared && (primary == 2 || !strings.EqualFold(a.Name, b.Name))
}

func (d diagnostician) checkQualified(b *selectBlock, i int) (advice, corrected string) {
	column, item := d.at(i).text, d.source(b, d.at(i-2).text)
	if d.failure == "" || d.at(i-3).is(".") || item != nil && (item.table == nil || item.table.column(column) != nil) {
		return "", ""
	}
	// A qualifier that names a table which was never joined means that table.
	meant := findTable(d.schema.Tables, d.at(i-2).text)
	if item == nil && meant != nil && meant.column(column) != nil && !slices.Contains(tablesOf(b.sources), meant) {
		return d.lookElsewhere(b, i, i-2, meant)
	}
	owners := b.having(column)
	if len(owners) == 0 {
		return d.lookElsewhere(b, i, i-2, nil)
	}
	owner := d.raw(owners[0].name)
	if len(owners) == 1 && !d.inCondition(b, i) {
		corrected = d.splice(d.at(i-2).start, d.at(i-2).end, owner)
	}
	return fmt.Sprintf("%s is in %s: write %s.%[1]s.", d.raw(i), owners[0].table.fullName(), owner), corrected
}

func (d diagnostician) checkBare(b *selectBlock, i int) (advice, corrected string) {
	column := d.at(i).text
	if d.failure == "" || d.isAlias(column) {
		return "", ""
	}
	owners := b.having(column)
	if len(owners) > 1 && !slices.ContainsFunc(d.tokens, func(t token) bool { return t.is("using", "natural") }) {
		owner := d.raw(owners[0].name)
		if len(owners) == 2 && d.equates(b, column) {
			corrected = d.splice(d.at(i).start, d.at(i).start, owner+".")
		}
		return fmt.Sprintf("Several of these tables have %s: say whose, as in %s.%[1]s.", d.raw(i), owner), corrected
	}
	// Only the engine can tell an unknown column from a keyword.
	if b.mayHave(column) || d.at(i).is("select") || !d.blames(column) {
		return "", ""
	}
	return d.lookElsewhere(b, i, i, nil)
}

// lookElsewhere finds the column at token i, whose reference starts at token from, in the
// table that is meant or, if that is nil, in any that b lacks.
func (d diagnostician) lookElsewhere(b *selectBlock, i, from int, meant *Table) (advice, corrected string) {
	column := d.at(i).text
	paths := d.schema.shortestPaths(tablesOf(b.sources), func(t *Table) bool {
		return t == meant || meant == nil && t.column(column) != nil
	})
	if len(paths) == 0 {
		return d.schema.lookAlikes(d.raw(i), tablesOf(b.sources)), ""
	}
	path := paths[0]
	target := path[len(path)-1].to
	joins, _ := d.schema.joinSQL(path, d.nameOf(b, path[0].from), "")
	joins = strings.TrimSpace(joins)
	if d.at(i+1).is("is") && d.at(i+2).is("null") { // it looks for the rows that have no match
		joins = strings.ReplaceAll(joins, "JOIN ", "LEFT JOIN ")
	}
	if len(paths) == 1 && !d.inCondition(b, i) {
		reference := target.sqlName(d.dialect.ident) + "." + d.raw(i)
		end := d.at(b.fromEnd - 1).end
		if start := d.at(from).start; start < end {
			corrected = d.splice(start, end, reference+d.sql[d.at(i).end:end]+" "+joins)
		} else {
			corrected = d.splice(end, d.at(i).end, " "+joins+d.sql[end:start]+reference)
		}
	}
	return fmt.Sprintf("%s is in %s. To get there: %s", d.raw(i), target.fullName(), joins), corrected
}

// lookAlikes names the columns that may have been meant by one that no join reaches.
func (s *Schema) lookAlikes(name string, used []*Table) string {
	const most = 4
	fold := func(name string) string { return strings.ReplaceAll(strings.ToLower(unquoter.Replace(name)), "_", "") }
	var same, similar []string
	for _, t := range s.Tables {
		for _, c := range t.Columns {
			switch wrong, right := fold(name), fold(c.Name); {
			case wrong == right:
				same = append(same, t.fullName()+"."+c.Name)
			case len(wrong) > 3 && (wrong == fold(t.Name)+right || strings.Contains(right, wrong)):
				similar = append(similar, t.fullName()+"."+c.Name)
			}
		}
	}
	if near := slices.Concat(same, similar); len(near) > 0 {
		return "These columns exist: " + strings.Join(near[:min(len(near), most)], ", ")
	}
	return fmt.Sprintf("No table has %s. There are only: %s", name, strings.Join(mapped(used, (*Table).Outline), ", "))
}

// blames reports whether the engine's error speaks of a column by this name.
func (d diagnostician) blames(column string) bool {
	about := strings.Contains(d.failure, "column") || strings.Contains(d.failure, "identifier")
	about = about || strings.Contains(d.failure, "unrecognized name")
	return about && slices.ContainsFunc([]string{": %s", `"%s"`, "'%s'", "`%s`"}, func(form string) bool {
		return strings.Contains(d.failure+" ", fmt.Sprintf(form, column)+" ")
	})
}

func (s statement) isAlias(name string) bool {
	for i, t := range s.tokens {
		if t.text == name && s.at(i-1).is("as") {
			return true
		}
	}
	return false
}

// inCondition reports whether token i is in an ON, where changing its table would change the join.
func (d diagnostician) inCondition(b *selectBlock, i int) bool {
	return slices.ContainsFunc(b.sources, func(item *fromItem) bool { return item.on > 0 && item.on <= i && i < item.end })
}

// equates reports whether b has an inner join on a.column = b.column, so that it does not matter whose is meant.
func (d diagnostician) equates(b *selectBlock, column string) bool {
	return slices.ContainsFunc(b.sources, func(item *fromItem) bool {
		return item.on > 0 && d.at(item.join).is("join", "inner") && d.at(item.on+2).text == column && d.at(item.on+6).text == column
	})
}

// nameOf is what b calls a table that it has.
func (d diagnostician) nameOf(b *selectBlock, t *Table) string {
	return d.raw(b.sources[slices.IndexFunc(b.sources, func(item *fromItem) bool { return item.table == t })].name)
}

func tablesOf(items []*fromItem) (tables []*Table) {
	for _, item := range items {
		if item.table != nil {
			tables = append(tables, item.table)
		}
	}
	return tables
}
