package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// order writes ORDER BY and LIMIT. Ties go by the keys, so that a result is the same each time.
func (k *compiler) order() (string, error) {
	name, direction := SplitOrder(k.Order)
	if k.Limit < 0 {
		return "", errors.New("limit cannot be negative")
	}
	columns, keys := k.query.Columns, k.keys()
	if len(keys) == 0 {
		return "", nil
	}
	first := slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	switch {
	case first >= 0:
	case name != "":
		return "", fmt.Errorf("order: %q is not one of the request's metrics or splits", name)
	case direction == "" && k.Limit == 0:
		first = slices.IndexFunc(keys, func(c Column) bool { return k.Dimension(c.Name) == nil })
	}
	if first < 0 {
		first = len(keys)
	}
	terms := []string{strconv.Itoa(first + 1)}
	if direction == "desc" || direction == "" && columns[first].Metric {
		terms[0] += " DESC"
	}
	if columns[first].Metric {
		terms[0] = k.nullsLast(terms[0], columns[first].Name)
	}
	for i := range keys {
		if i != first {
			terms = append(terms, strconv.Itoa(i+1))
		}
	}
	sql := "\nORDER BY " + strings.Join(terms, ", ")
	if k.Limit > 0 {
		sql += "\nLIMIT " + strconv.Itoa(k.Limit)
	}
	return sql, nil
}

// nullsLast keeps a row without a value from ranking as the highest or the lowest.
func (k *compiler) nullsLast(term, column string) string {
	descending := strings.HasSuffix(term, "DESC")
	switch dialect := k.db.Dialect(); {
	case (dialect == "PostgreSQL" || dialect == "Snowflake") && descending, (dialect == "SQLite" || dialect == "BigQuery") && !descending:
		return term + " NULLS LAST"
	case dialect == "MySQL" && !descending:
		return "(" + k.written[column] + ") IS NULL, " + term
	}
	return term
}

// SplitOrder reads [Request.Order], also as "-name". The direction is "asc", "desc" or empty.
func SplitOrder(order string) (name, direction string) {
	for word := range strings.FieldsSeq(strings.ToLower(order)) {
		switch {
		case word == "asc", word == "ascending":
			direction = "asc"
		case word == "desc", word == "descending":
			direction = "desc"
		case strings.HasPrefix(word, "-"):
			name, direction = word[1:], "desc"
		default:
			name = strings.TrimSpace(name + " " + word)
		}
	}
	return name, direction
}
