package database

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// undecodable matches the types that the driver reads wrongly: it takes a time in
// a Dynamic for a date, gives raw bytes for one's overflow, and hangs on a JSON's.
var undecodable = lazy.Regexp(`(^|[( ])(JSON|Dynamic|Variant|Time|Time64)($|[(),])`)

// withTextColumns has the server write the columns of such types as text. It
// returns the statement to run, and which of its columns those are.
func (c *clickhouseEngine) withTextColumns(ctx context.Context, sql string) (_ string, asText []string) {
	if !c.hasDynamic.Load() {
		return sql, nil
	}
	described, err := readAll(func(out *collector) error {
		rows, err := c.conn.Query(ctx, "DESCRIBE ("+sql+"\n)")
		if err != nil {
			return err
		}
		defer rows.Close()
		return readClickHouse(rows, nil, out)
	})
	if err != nil { // it is no SELECT, or will report its own mistake
		return sql, nil
	}
	var replacements []string
	for _, column := range described {
		if undecodable().MatchString(column[1]) {
			asText = append(asText, column[0])
			name := clickhouseDialect.quote(column[0])
			replacements = append(replacements, fmt.Sprintf("if(isNull(%s), NULL, toString(%[1]s)) AS %[1]s", name))
		}
	}
	if asText == nil {
		return sql, nil
	}
	return fmt.Sprintf("SELECT * REPLACE (%s) FROM (%s\n)", strings.Join(replacements, ", "), sql), asText
}

func readClickHouse(rows driver.Rows, asText []string, out *collector) error {
	types := rows.ColumnTypes()
	out.begin(rows.Columns())
	for rows.Next() {
		row := mapped(types, func(t driver.ColumnType) any {
			return reflect.New(cmp.Or(t.ScanType(), reflect.TypeFor[any]())).Interface()
		})
		if err := rows.Scan(row...); err != nil {
			return fmt.Errorf("%w; convert that column with toString", err)
		}
		for i, target := range row {
			row[i] = clickhouseValue(types[i].DatabaseTypeName(), reflect.ValueOf(target))
			if text, ok := row[i].(string); ok && slices.Contains(asText, types[i].Name()) && decimalValue(text) == json.Number(text) {
				row[i] = json.Number(text)
			}
			if reflect.ValueOf(row[i]).Kind() == reflect.Slice || reflect.ValueOf(row[i]).Kind() == reflect.Map {
				text, err := json.Marshal(row[i])
				if err != nil {
					return err
				}
				row[i] = string(text)
			}
		}
		if !out.add(row) {
			return nil
		}
	}
	return rows.Err()
}

// clickhouseValue returns a result value, or a slice or map of them.
func clickhouseValue(kind string, v reflect.Value) any {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() {
		return nil
	}
	switch value := v.Interface().(type) {
	case bool:
		return value
	case float32:
		return floatValue(float64(value), 32)
	case float64:
		return floatValue(value, 64)
	case big.Int:
		return json.Number(value.String())
	case string:
		if !utf8.ValidString(value) {
			return binaryValue([]byte(value))
		}
		if strings.Contains(kind, "FixedString") {
			return strings.TrimRight(value, "\x00")
		}
		return value
	case time.Time:
		if strings.Contains(kind, "DateTime") {
			return value.Format("2006-01-02 15:04:05.999999999")
		}
		return value.Format(time.DateOnly)
	case fmt.Stringer:
		if strings.Contains(kind, "Decimal") {
			return decimalValue(value.String())
		}
		return value.String()
	}
	return clickhouseComposite(kind, v)
}

func clickhouseComposite(kind string, v reflect.Value) any {
	switch {
	case v.CanInt(), v.CanUint():
		return json.Number(fmt.Sprint(v))
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = clickhouseValue(kind, v.Index(i))
		}
		return items
	case v.Kind() == reflect.Map:
		items := map[string]any{}
		for key, item := range v.Seq2() {
			items[fmt.Sprint(clickhouseValue(kind, key))] = clickhouseValue(kind, item)
		}
		return items
	}
	return fmt.Sprint(v)
}
