package database

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

func readClickHouse(rows driver.Rows, out *collector) error {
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
	case interface{ Any() any }: // a Variant or Dynamic
		return clickhouseValue(kind, reflect.ValueOf(value.Any()))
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
	pointer := reflect.New(v.Type()) // the JSON type marshals through a pointer
	pointer.Elem().Set(v)
	if text, err := json.Marshal(pointer.Interface()); err == nil {
		return string(text)
	}
	return fmt.Sprint(v)
}
