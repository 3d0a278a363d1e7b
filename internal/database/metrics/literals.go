package metrics

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
)

// checkLiterals finds a text in one of home's conditions that no row holds, while a near spelling is stored or declared.
func (c *Catalog) checkLiterals(ctx context.Context, home, condition string) error {
	tokens, _ := definitions.Scan(condition) // a Set holds only what scans
	for i, t := range tokens {
		if t.Kind != definitions.Name || t.Subquery > 0 {
			continue
		}
		operand, rest := t.Raw, tokens[i+1:]
		if t.Table == "" {
			operand = `"` + strings.ReplaceAll(home, `"`, `""`) + `".` + operand
		}
		if i > 1 && tokens[i-2].Is("lower", "upper", "trim") && len(rest) > 0 && rest[0].Is(")") {
			operand, rest = tokens[i-2].Raw+"("+operand+")", rest[1:]
		}
		d, texts := &definitions.Dimension{Name: operand, SQL: operand}, comparedTexts(rest)
		for _, text := range texts {
			known := c.Values(ctx, d)
			near := slices.IndexFunc(known, func(value string) bool { return isNear(text, value) && !slices.Contains(texts, value) })
			if near < 0 || slices.Contains(known, text) || database.Private(t.Column, known) || !c.lacks(ctx, d, text) {
				continue
			}
			return fmt.Errorf("no row has %s in %s, but there is %s; correct it, or list it among the column's values",
				c.db.Literal(text), t.Raw, c.db.Literal(known[near]))
		}
	}
	return nil
}

// comparedTexts returns the texts of the =, <>, != or [NOT] IN that tokens begin with.
func comparedTexts(tokens []definitions.Token) (texts []string) {
	operator := ""
	for len(tokens) > 0 && tokens[0].Is("=", "<", ">", "!", "not", "in", "(") {
		operator, tokens = operator+strings.ToLower(tokens[0].Raw), tokens[1:]
	}
	if !slices.Contains([]string{"=", "==", "<>", "!=", "in(", "notin("}, operator) {
		return nil
	}
	for _, t := range tokens {
		if t.Kind == definitions.Text {
			texts = append(texts, unquoted(t))
		} else if !t.Is(",") || !strings.HasSuffix(operator, "(") {
			break
		}
	}
	return texts
}

func unquoted(text definitions.Token) string {
	return strings.ReplaceAll(text.Raw[1:len(text.Raw)-1], "''", "'")
}

// isNear reports whether text may be a slip for value. "unpaid" is none for "paid", nor "tier_2" for "tier_1".
func isNear(text, value string) bool {
	longer := utf8.RuneCountInString(text) - utf8.RuneCountInString(value)
	slip := max(longer, -longer) <= 1 && !strings.ContainsFunc(text, unicode.IsDigit) && database.Similarity(text, value) >= 0.75
	return slip || Key(text) == Key(value)
}

// lacks reports whether it is sure that no row has a text which is not among d's known values.
func (c *Catalog) lacks(ctx context.Context, d *definitions.Dimension, text string) bool {
	if c.db.Billed() || !c.db.ShowsValues() {
		_, complete := c.lookUp(ctx, d)
		return complete || len(c.spelt(d)) > 0
	}
	// The database decides, since it may compare in any case.
	held, complete := c.distinct(ctx, d, func(sql string) string { return c.among(sql, []any{text}) })
	return complete && len(held) == 0
}
