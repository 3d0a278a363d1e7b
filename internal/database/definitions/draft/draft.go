// Package draft writes a first definitions file from a database's schema and profile.
package draft

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	patience  = 2 * time.Minute
	fewValues = 30
)

// Write returns a file that loads as it is. What only the team can know, such
// as units and which rows count, is suggested in comments.
func Write(ctx context.Context, db *database.DB) (string, error) {
	schema, err := db.Schema(ctx)
	if err != nil {
		return "", err
	}
	keeper := profile.Keep(db, "")
	defer keeper.Close()
	d := &drafter{schema: schema, profile: keeper.Profile(ctx), taken: slices.Clone(definitions.Grains)}
	for end := time.Now().Add(patience); profile.Possible(db, schema) && len(d.profile) < len(schema.Tables) && time.Now().Before(end); {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(time.Second):
		}
		d.profile = keeper.Profile(ctx)
	}
	d.line("# A draft. Delete what nobody will ask for, and settle the lines that begin with #. docs/definitions.md explains the keys.")
	for i, name := range schema.Names() {
		d.table(name, schema.Tables[i])
	}
	return d.String(), nil
}

type drafter struct {
	strings.Builder
	schema  *database.Schema
	profile profile.Profile
	taken   []string // names of metrics and dimensions
}

func (d *drafter) line(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

// known returns what the profile has on a column, which may be nothing.
func (d *drafter) known(table, column string) profile.Column {
	if c := d.profile.Column(table, column); c != nil {
		return *c
	}
	return profile.Column{}
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(terms.SplitNames(name)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
}

func named(name, anyOf string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(strings.Fields(anyOf), word) })
}

// key writes a TOML key.
func key(name string) string {
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	return strconv.Quote(name)
}

// name returns the first of the wanted names that is free.
func (d *drafter) name(wanted ...string) string {
	for n := 0; ; n++ {
		name := strings.Join(words(wanted[min(n, len(wanted)-1)]), "_")
		if n >= len(wanted) {
			name += "_" + strconv.Itoa(n)
		}
		if name == "" || unicode.IsDigit([]rune(name)[0]) {
			name = "_" + name
		}
		if !slices.Contains(d.taken, name) {
			d.taken = append(d.taken, name)
			return key(name)
		}
	}
}

func (d *drafter) table(name string, t database.Table) {
	d.line("\n[tables.%s]", key(name))
	if original := d.originalOf(t); original != "" {
		d.line("# instead = %q", original)
		return
	}
	if len(t.PrimaryKey) == 1 {
		d.line("key = %q", t.PrimaryKey[0])
	}
	dated := slices.IndexFunc(t.Columns, func(c database.Column) bool { return d.dates(name, c) })
	if dated >= 0 {
		d.line("time = %q", t.Columns[dated].Name)
	}
	for _, c := range t.Columns {
		switch {
		case !named(c.Name, "deleted removed void voided archived test"):
		case d.known(name, c.Name).Nulls > 0.5:
			d.line("# always = %q", definitions.Quote(c.Name)+" IS NULL")
		default:
			d.line("# always = %q", "NOT "+definitions.Quote(c.Name))
		}
	}
	amounts := slices.DeleteFunc(slices.Clone(t.Columns), func(c database.Column) bool { return !isAmount(c) })
	for _, c := range amounts {
		if named(c.Name, money) {
			d.line(`# columns.%s = { unit = "USD", scale = 0.01 } # if it is in cents`, key(c.Name))
		}
	}
	d.joins(name, t)
	if dated >= 0 {
		d.metric(d.name(t.Name+" count"), name, "COUNT(*)")
		for _, c := range amounts {
			d.metric(d.name(t.Name+" "+c.Name), name, "SUM("+definitions.Quote(name+"."+c.Name)+")")
		}
	}
	for _, c := range t.Columns {
		d.dimension(name, t, c)
	}
}

func (d *drafter) metric(name, table, sql string) {
	d.line("\n[metrics.%s]\ntable = %q\nsql = %q", name, table, sql)
}

// originalOf returns the table that t looks like a copy of.
func (d *drafter) originalOf(t database.Table) string {
	for i, name := range d.schema.Names() {
		rest, ok := strings.CutPrefix(t.Name, d.schema.Tables[i].Name+"_")
		if ok && named(rest, "backup bak old copy tmp temp") {
			return name
		}
	}
	return ""
}

// dates reports whether a column could date its table's rows.
func (d *drafter) dates(table string, c database.Column) bool {
	known := d.known(table, c.Name)
	isTime := known.Kind == profile.Date || known.Kind == profile.Time || named(c.Type, "date timestamp datetime")
	return isTime && known.Nulls < 0.1 && !named(c.Name, "updated modified deleted birth born expires")
}

const money = "amount total revenue cost spend fee fare gross net cents"

func isAmount(c database.Column) bool {
	numeric := named(c.Type, "int integer bigint smallint numeric decimal real double float")
	return numeric && named(c.Name, money+" qty quantity units minutes hours") && !named(c.Name, "id")
}

// joins suggests one for each column that is named after another table, and has no foreign key.
func (d *drafter) joins(name string, t database.Table) {
	for _, c := range t.Columns {
		thing, isID := strings.CutSuffix(strings.Join(words(c.Name), "_"), "_id")
		if !isID || slices.ContainsFunc(t.ForeignKeys, func(k database.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) }) {
			continue
		}
		var analyzer terms.Analyzer
		for i, other := range d.schema.Names() {
			to := d.schema.Tables[i]
			target := slices.IndexFunc(to.Columns, func(k database.Column) bool { return k.Name == c.Name || strings.EqualFold(k.Name, "id") })
			if other == name || target < 0 || !slices.Equal(analyzer.Terms(thing), analyzer.Terms(to.Name)) {
				continue
			}
			if column := to.Columns[target].Name; !d.known(other, column).Repeats {
				d.line("\n[[joins]]\nfrom = %q\nto = %q", definitions.Quote(name+"."+c.Name), definitions.Quote(other+"."+column))
			}
		}
	}
}

// dimension writes one for a column of a few texts, in lower case if they come in several spellings.
func (d *drafter) dimension(table string, t database.Table, c database.Column) {
	known, isLabel := d.known(table, c.Name), named(c.Name, "name title label") && len(words(c.Name)) == 1
	if known.Kind != profile.Text || len(known.Values) == 0 || len(known.Values) > fewValues || !known.Repeats && !isLabel {
		return
	}
	sql, wanted := definitions.Quote(table+"."+c.Name), []string{c.Name, t.Name + " " + c.Name}
	if isLabel {
		wanted[0] = t.Name
	}
	if len(profile.Spellings(known.Values)) > 0 {
		sql = "lower(trim(" + sql + "))"
	}
	d.line("\n[dimensions.%s]\nsql = %q", d.name(wanted...), sql)
}
