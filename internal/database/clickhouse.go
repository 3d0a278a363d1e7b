package database

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"net"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

var clickhouseDialect = &dialect{
	name:   "ClickHouse",
	starts: []string{"select", "with", "from", "explain", "describe", "desc", "show", "exists"},
	// readonly = 1 refuses these; a privileged account at readonly = 2 would not.
	banned: strings.Fields("url urlcluster file remote remotesecure s3 s3cluster gcs hdfs mysql postgresql mongodb redis sqlite odbc jdbc executable"),
	asText: "toString(%s)", prefix: "substringUTF8(%s, 1, %d)", lower: "lowerUTF8", contains: "position(%s, %s) > 0",
	quoting: "`", backticks: true, backslashes: true, dollars: true, hashComments: true, nestedComments: true, branchLimits: true,
}

const clickhouseMemory = 4 << 30 // for one query, where the account lets it be set

type clickhouseEngine struct {
	conn            driver.Conn
	database        string
	allowPrivileged bool
}

func openClickHouse(u *url.URL, cfg Config) (engine, error) {
	if u.Hostname() == "" {
		return nil, errors.New("name the host: clickhouse://user:password@host:9000/database")
	}
	if u.Port() == "" {
		port := "9000"
		if u.Query().Has("secure") && u.Query().Get("secure") != "false" {
			port = "9440"
		}
		u.Host = net.JoinHostPort(u.Hostname(), port)
	}
	options, err := clickhouse.ParseDSN(u.String())
	if err != nil {
		return nil, err
	}
	options.DialTimeout = cmp.Or(options.DialTimeout, connectTimeout)
	options.ReadTimeout = cfg.Timeout + connectTimeout
	options.MaxOpenConns, options.MaxIdleConns = 2*maxConnections, 2
	conn, err := clickhouse.Open(options)
	if err != nil {
		return nil, err
	}
	return &clickhouseEngine{conn: conn, database: cmp.Or(options.Auth.Database, "default"), allowPrivileged: cfg.AllowPrivileged}, nil
}

func (c *clickhouseEngine) query(bounded context.Context, sql string, out *collector) error {
	// The driver turns a deadline into a setting, which a read-only account
	// refuses, so it is given only the cancellation.
	ctx, cancel := context.WithCancel(context.WithoutCancel(bounded))
	defer cancel()
	defer context.AfterFunc(bounded, cancel)()

	settings, err := c.settings(ctx, serverLimit(bounded))
	if err != nil {
		return unavailable(err)
	}
	rows, err := c.conn.Query(clickhouse.Context(ctx, clickhouse.WithSettings(settings)), sql)
	if err == nil {
		err = readClickHouse(rows, out)
		cancel() // Close would otherwise read the rest
		_ = rows.Close()
	}
	var refusal *clickhouse.Exception
	var network net.Error
	switch {
	case errors.As(err, &refusal):
		return errors.New(clip(refusal.Message, maxMessage))
	case bounded.Err() == nil && (errors.As(err, &network) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		return unavailable(err)
	}
	return err
}

// settings checks the account and returns the limits that it may be sent.
func (c *clickhouseEngine) settings(ctx context.Context, limit time.Duration) (clickhouse.Settings, error) {
	var level string
	if err := c.conn.QueryRow(ctx, "SELECT value FROM system.settings WHERE name = 'readonly'").Scan(&level); err != nil {
		return nil, err
	}
	if level == "1" {
		return clickhouse.Settings{}, nil
	}
	if !c.allowPrivileged {
		return nil, privileged("its readonly setting is "+level+", not 1",
			"CREATE USER switchboard_reader IDENTIFIED BY 'choose-one' SETTINGS readonly = 1, max_execution_time = 60, max_memory_usage = 4000000000;",
			fmt.Sprintf("GRANT SELECT ON %s.* TO switchboard_reader;", clickhouseDialect.quote(c.database)))
	}
	settings := clickhouse.Settings{"max_execution_time": int(math.Ceil(limit.Seconds())), "max_memory_usage": clickhouseMemory}
	if level == "0" {
		settings["readonly"] = 1
	}
	return settings, nil
}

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

// A primary key here is a sort order, not unique, so none is reported.
const clickhouseColumns = `
SELECT database, table, 0 AS qualified, table IN (SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%View') AS is_view,
	'' AS about, name, type, comment, 0 AS in_key
FROM system.columns WHERE database = currentDatabase() AND table NOT LIKE '.inner%'`

func (c *clickhouseEngine) tables(ctx context.Context) ([]Table, error) {
	tables, err := readCatalog(ctx, c, clickhouseColumns, "")
	// Old servers have no column to order by, and no comments on tables.
	slices.SortFunc(tables, func(a, b Table) int { return cmp.Compare(a.Name, b.Name) })
	comments, _ := readAll(func(out *collector) error {
		return c.query(ctx, "SELECT name, comment FROM system.tables WHERE database = currentDatabase() AND comment != ''", out)
	})
	for _, row := range comments {
		if t := findTable(tables, row[0]); t != nil {
			t.Comment = row[1]
		}
	}
	return tables, err
}

func (c *clickhouseEngine) close() error { return c.conn.Close() }
