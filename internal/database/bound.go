package database

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// maxBound bounds the values of one statement's lists. SQLite takes 32,766 placeholders.
const maxBound = 30_000

// A list is the values of one "IN (:name)", fitted to what they are compared with.
type list struct {
	values  []any  // json.Number or string
	kind    string // the type of the column that they are compared with, in lower case, if that is known
	numeric bool   // that type is a number's
	negated bool
}

var (
	numberType = lazy.Regexp(`^(nullable\()?((u|big|small|tiny|medium)?int(eger|\d*)|float\d*|` +
		`double|real|decimal\d*|(big)?numeric|number)\b[^\[]*$`)
	numberText = lazy.Regexp(`^-?\d+(\.\d+)?([eE][-+]?\d{1,3})?$`)
)

// bind puts the lists into text, and returns the arguments that go with it.
func (p prepared) bind(text string) (_ string, args []any, err error) {
	if len(p.lists) == 0 {
		return text, nil, nil
	}
	d := p.stmt.dialect
	s, err := parse(d, text)
	if err != nil {
		return "", nil, err
	}
	var edits []edit
	total := 0
	for i, t := range s.tokens {
		if !t.is("in") || !s.at(i+1).is("(") || !s.at(i+2).is(":") || !s.at(i+4).is(")") {
			continue
		}
		values, err := listNamed(p.lists, s.written(i+3, i+4))
		if err != nil {
			return "", nil, err
		}
		if total += len(values); total > maxBound {
			return "", nil, fmt.Errorf("the statement's lists hold more than %d values in all", maxBound)
		}
		l, first := list{negated: s.at(i - 1).is("not")}, i
		if l.negated {
			first--
		}
		l.kind = s.typeAt(first-1, p.tables)
		if err := l.fill(values); err != nil {
			return "", nil, err
		}
		var sql string
		sql, args = d.bind(d, l, args)
		edits = append(edits, s.replace(first, i+5, " "+sql))
	}
	if text = s.apply(edits).sql; d.longest > 0 && len(text) > d.longest {
		return "", nil, fmt.Errorf("with its lists the statement is longer than the %d bytes that %s takes; pass fewer values", d.longest, d.name)
	}
	return text, args, nil
}

func listNamed(lists map[string][]any, name string) ([]any, error) {
	names := slices.Sorted(maps.Keys(lists))
	found := find(names, name, func(name *string) string { return *name })
	if found == nil {
		return nil, fmt.Errorf("there is no list :%s; there is :%s", name, strings.Join(names, ", :"))
	}
	return lists[*found], nil
}

// typeAt returns the type of the operand that ends at token i, if it is a stored column.
func (s statement) typeAt(i int, tables []Table) (kind string) {
	first, owner := i, ""
	if s.at(i - 1).is(".") {
		first, owner = i-2, s.at(i-2).text
	}
	before := s.at(first - 1)
	if !s.at(i).isName() || s.isAlias(s.at(i).text) || before.kind == symbol && !before.is("(", ",", "=", "<", ">") {
		return ""
	}
	uses := s.tableUses()
	owns := func(use tableUse) bool { return owner == use.table || owner != "" && owner == use.alias }
	if slices.ContainsFunc(uses, owns) {
		uses = slices.DeleteFunc(uses, func(use tableUse) bool { return !owns(use) })
	}
	for _, use := range uses {
		for _, t := range use.among(tables) {
			c := t.column(s.at(i).text)
			if c == nil {
				continue
			}
			if kind != "" && !strings.EqualFold(kind, c.Type) {
				return ""
			}
			kind = strings.ToLower(c.Type)
		}
	}
	return kind
}

// fill takes the values as the column would hold them. A text that is no number
// equals nothing in a column of numbers, and is left out.
func (l *list) fill(values []any) error {
	l.numeric = numberType().MatchString(l.kind)
	mixed := slices.ContainsFunc(values, func(v any) bool { _, isText := v.(string); return isText })
	for _, value := range values {
		text := fmt.Sprint(value)
		_, isText := value.(string)
		_, isNumber := value.(json.Number)
		switch digits := numberText().MatchString(text); {
		case !isText && (!isNumber || !digits), strings.ContainsRune(text, 0):
			return fmt.Errorf("a list holds a %T that is neither a number nor a text without NUL", value)
		case l.numeric && digits, l.kind == "" && !mixed:
			if trimmed, ok := decimalValue(text).(json.Number); ok {
				text = string(trimmed)
			}
			l.values = append(l.values, json.Number(text))
		case !l.numeric:
			l.values = append(l.values, textValue(text))
		}
	}
	return nil
}

func (l list) integers() bool {
	return !slices.ContainsFunc(l.values, func(v any) bool { _, ok := integerOf(v); return !ok })
}

func integerOf(value any) (int64, bool) {
	number, _ := value.(json.Number)
	n, err := number.Int64()
	return n, err == nil
}

// in writes the test, given the SQL for each value.
func (l list) in(items []string) string {
	inside := strings.Join(items, ", ")
	if len(items) == 0 { // IN (NULL) would make NOT IN false
		inside = "SELECT v FROM (SELECT NULL AS v) AS no_values WHERE 1 = 0"
	}
	if l.negated {
		return "NOT IN (" + inside + ")"
	}
	return "IN (" + inside + ")"
}

func (l list) placeholders() string { return l.in(slices.Repeat([]string{"?"}, len(l.values))) }

// bindValues suits SQLite, which compares a value as its column's type.
func bindValues(_ *dialect, l list, args []any) (string, []any) {
	for _, value := range l.values {
		if n, ok := integerOf(value); ok {
			value = n
		} else if number, ok := value.(json.Number); ok {
			value, _ = number.Float64() // out of range, it is an infinity
		}
		args = append(args, value)
	}
	return l.placeholders(), args
}

// bindTexts suits an engine that turns both sides into numbers if one is, so that
// 'abc' would equal 0. It gets a number only for a column of numbers.
func bindTexts(_ *dialect, l list, args []any) (string, []any) {
	for _, value := range l.values {
		if n, ok := integerOf(value); ok && l.numeric {
			args = append(args, n)
		} else {
			args = append(args, fmt.Sprint(value))
		}
	}
	return l.placeholders(), args
}

// bindArray passes PostgreSQL one array, whose type it takes from the other side.
func bindArray(_ *dialect, l list, args []any) (string, []any) {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	items := mapped(l.values, func(v any) string { return `"` + escaper.Replace(fmt.Sprint(v)) + `"` })
	args = append(args, "{"+strings.Join(items, ",")+"}")
	array := "$" + strconv.Itoa(len(args))
	switch { // a value need not fit the column
	case l.numeric && l.integers():
		array += "::bigint[]"
	case l.numeric && l.kind != "real":
		array += "::numeric[]"
	}
	if l.negated {
		return "<> ALL (" + array + ")", args
	}
	return "= ANY (" + array + ")", args
}

// bindLiterals suits an engine whose own driver would write the values into the statement.
func bindLiterals(d *dialect, l list, args []any) (string, []any) {
	if len(l.values) == 0 && d.name == "ClickHouse" { // it ignores a NULL in a list, and is strict about a subquery's type
		return l.in([]string{"NULL"}), args
	}
	return l.in(mapped(l.values, func(value any) string {
		if text, ok := value.(string); ok {
			if kind, _, _ := strings.Cut(l.kind, "("); d.typedTimes && slices.Contains([]string{"date", "timestamp", "uuid", "boolean"}, kind) {
				return "TRY_CAST(" + d.literal(text) + " AS " + l.kind + ")"
			}
			return d.literal(text)
		}
		return fmt.Sprint(value)
	})), args
}
