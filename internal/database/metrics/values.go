package metrics

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	maxValues  = 1000
	fewValues  = 12
	valuesLife = 5 * time.Minute
	lookupTime = 2 * time.Second
)

// A lookup is what is known of a dimension's values.
type lookup struct {
	mu       sync.Mutex
	at       time.Time
	values   []any
	complete bool
}

// Values returns the texts among a dimension's values, up to a thousand. There
// are none if reading them needs approval or takes long, but for those that the
// definitions spell out.
func (c *Catalog) Values(ctx context.Context, d *definitions.Dimension) (texts []string) {
	values, _ := c.lookUp(ctx, d)
	for _, value := range values {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (c *Catalog) lookUp(ctx context.Context, d *definitions.Dimension) (values []any, complete bool) {
	c.mu.Lock()
	l := c.values[d.Name]
	if l == nil {
		l = &lookup{}
		c.values[d.Name] = l
	}
	c.mu.Unlock()

	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.at) < valuesLife {
		return l.values, l.complete
	}
	l.values, l.complete = c.distinct(ctx, d, nil)
	for _, value := range c.spelt(d) {
		if !slices.Contains(l.values, any(value)) {
			l.values = append(l.values, value)
		}
	}
	if ctx.Err() == nil {
		l.at = time.Now()
	}
	return l.values, l.complete
}

// spelt lists the values that a dimension's definition gives it.
func (c *Catalog) spelt(d *definitions.Dimension) []string {
	values := slices.Sorted(maps.Keys(d.Values))
	expr, _ := definitions.Scan(d.SQL) // a Set holds only what scans
	for i, t := range expr {
		fallback := i == len(expr)-2 && expr[0].Is("coalesce", "ifnull")
		if t.Kind == definitions.Text && i > 0 && (fallback || expr[i-1].Is("then", "else")) {
			values = append(values, unquoted(t))
		}
	}
	if len(expr) == 1 {
		values = append(values, c.Column(expr[0].Table, expr[0].Column).Values...)
	}
	return values
}

// distinct reads a dimension's values, or those that pass a condition.
func (c *Catalog) distinct(ctx context.Context, d *definitions.Dimension, condition func(string) string) (values []any,
	complete bool) {
	if !c.db.ShowsValues() {
		return nil, false
	}
	if c.db.Billed() {
		return c.unscanned(ctx, d)
	}
	for _, name := range definitions.Names(d.SQL) { // one of its tables leads to the others
		p := c.newPart(&definitions.Metric{Table: c.Table(cmp.Or(name.Table, d.Home())).Name})
		value := definitions.Write(p.qualify(d.Home(), d.SQL, nil))
		sql := "SELECT DISTINCT " + value + "\n" + p.from()
		if p.err != nil {
			continue
		}
		if condition != nil {
			sql += "\nWHERE " + condition(enclosed(value))
		}
		ctx, cancel := context.WithTimeout(ctx, lookupTime)
		result, err := c.db.Query(ctx, fmt.Sprintf("%s\nLIMIT %d", sql, maxValues))
		cancel()
		for _, row := range result.Rows {
			if row[0] != nil {
				values = append(values, row[0])
			}
		}
		return values, err == nil && !result.Truncated
	}
	return nil, false
}

// A test is a filter, ready to be written for its dimension's SQL.
type test struct {
	dimension *definitions.Dimension
	write     func(sql string) string
}

// Op returns the one of [Ops] that a comparison's name stands for, or "".
func Op(name string) string {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", " ")
	if slices.Contains(Ops, name) {
		return name
	}
	return map[string]string{
		"": "=", "==": "=", "in": "=", "is": "=", "eq": "=", "equals": "=",
		"<>": "!=", "not in": "!=", "is not": "!=", "not": "!=", "ne": "!=", "neq": "!=", "not equals": "!=",
		"gt": ">", "gte": ">=", "ge": ">=", "lt": "<", "lte": "<=", "le": "<=",
	}[name]
}

// test prepares a filter, and returns those of its values that no row has.
func (c *Catalog) test(ctx context.Context, d *definitions.Dimension, f Filter) (t test, unmatched []string, err error) {
	t.dimension = d
	switch op := Op(f.Op); {
	case op == "":
		err = fmt.Errorf("op must be one of: %s", strings.Join(Ops, ", "))
	case strings.HasSuffix(op, "null"):
		t.write = func(sql string) string { return sql + " " + strings.ToUpper(op) }
	case len(f.Values) == 0:
		err = fmt.Errorf("the filter on %s has no values", d.Name)
	case op == "=":
		t.write, unmatched = c.oneOf(ctx, d, f.Values)
	case op == "!=":
		var among func(string) string
		among, unmatched = c.oneOf(ctx, d, f.Values)
		t.write = func(sql string) string { return "(NOT (" + among(sql) + ") OR " + sql + " IS NULL)" }
	case len(f.Values) > 1:
		err = fmt.Errorf("%s takes one value", op)
	case op == "contains":
		t.write = func(sql string) string {
			return fmt.Sprintf(c.dialect().contains, c.lowered(sql), c.db.Literal(strings.ToLower(f.Values[0])))
		}
	default:
		var bound any = f.Values[0]
		if number().MatchString(f.Values[0]) && !c.holdsText(ctx, d) {
			bound = json.Number(f.Values[0])
		}
		t.write = func(sql string) string { return sql + " " + op + " " + c.literal(bound) }
	}
	return t, unmatched, err
}

var number = lazy.Regexp(`^-?\d+(\.\d+)?$`)

func (c *Catalog) holdsText(ctx context.Context, d *definitions.Dimension) bool {
	return len(c.Values(ctx, d)) > len(c.spelt(d))
}

func (c *Catalog) lowered(sql string) string {
	return fmt.Sprintf(c.dialect().lower, "TRIM("+fmt.Sprintf(c.dialect().text, sql)+")")
}

// oneOf writes the test for being one of the wanted values, in any of their stored spellings.
func (c *Catalog) oneOf(ctx context.Context, d *definitions.Dimension, wanted []string) (write func(string) string,
	unmatched []string) {
	wanted = slices.Clone(wanted)
	var lower []any
	for i, value := range wanted {
		wanted[i] = meant(d, value)
		lower = append(lower, strings.ToLower(strings.TrimSpace(wanted[i])))
	}
	inAnyCase := func(sql string) string { return c.among(c.lowered(sql), lower) }

	stored, complete := c.lookUp(ctx, d)
	if !complete || slices.ContainsFunc(wanted, func(value string) bool { return len(spellings(stored, value)) == 0 }) {
		// The list is cut short, or may be older than the value.
		var more []any
		more, complete = c.distinct(ctx, d, inAnyCase)
		stored = slices.Concat(stored, more)
	}
	var found []any
	for _, value := range wanted {
		own := spellings(stored, value)
		if len(own) == 0 && complete {
			unmatched = append(unmatched, value)
		}
		found = append(found, own...)
	}
	if !complete || len(found) == 0 {
		return inAnyCase, unmatched
	}
	return func(sql string) string { return c.among(sql, found) }, unmatched
}

// meant returns the stored value that the definitions give a word for, or else the word.
func meant(d *definitions.Dimension, word string) string {
	for _, value := range slices.Sorted(maps.Keys(d.Values)) {
		if slices.ContainsFunc(d.Values[value], func(other string) bool { return Key(other) == Key(word) }) {
			return value
		}
	}
	return word
}

// Key is the same for spellings of a value that differ in case, width, or the spaces, dashes and underscores between words.
func Key(value string) string {
	folded := strings.TrimSpace(terms.Fold(value))
	if number().MatchString(folded) {
		return folded
	}
	return strings.Join(strings.FieldsFunc(folded, func(r rune) bool { return unicode.IsSpace(r) || r == '_' || r == '-' }), " ")
}

func spellings(stored []any, wanted string) (found []any) {
	key := Key(wanted)
	for _, value := range stored {
		own := Key(fmt.Sprint(value))
		_, isText := value.(string)
		truths := map[string]string{"true": "1", "yes": "1", "false": "0", "no": "0"}
		same := own == key || !isText && cmp.Or(truths[own], own) == cmp.Or(truths[key], key)
		if same && !slices.Contains(found, value) {
			found = append(found, value)
		}
	}
	return found
}

func (c *Catalog) among(sql string, values []any) string {
	var literals []string
	for _, value := range values {
		literals = append(literals, c.literal(value))
	}
	if len(literals) == 1 {
		return sql + " = " + literals[0]
	}
	return sql + " IN (" + strings.Join(literals, ", ") + ")"
}

func (c *Catalog) literal(value any) string {
	if text, ok := value.(string); ok {
		return c.db.Literal(text)
	}
	return fmt.Sprint(value) // a number or a truth, as the database or a pattern gave it
}
