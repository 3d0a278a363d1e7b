package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/switchboard/switchboard/internal/text/clip"
)

var clickhouseDialect = &dialect{
	name:   "ClickHouse",
	starts: []string{"select", "with", "from", "explain", "describe", "desc", "show", "exists"},
	// readonly = 1 refuses these; a privileged account at readonly = 2 would not.
	banned: strings.Fields("url urlcluster file remote remotesecure s3 s3cluster gcs hdfs mysql postgresql mongodb redis sqlite odbc jdbc executable"),
	asText: "toString(%s)", prefix: "substringUTF8(%s, 1, %d)", lower: "lowerUTF8", contains: "position(%s, %s) > 0",
	quoting: "`", backticks: true, backslashes: true, nameEscapes: true, dollars: true, hashComments: true,
	nestedComments: true, branchLimits: true,
	inTable: true, day: "toDate(%s)", bind: bindLiterals, longest: 256 << 10,
	isInstant: func(kind string) bool { return strings.HasPrefix(strings.TrimPrefix(kind, "nullable("), "datetime") },
}

const clickhouseMemory = 4 << 30 // for one query, where the account lets it be set

type clickhouseEngine struct {
	conn            driver.Conn
	database        string
	allowPrivileged bool
	hides           bool
	zone            atomic.Value // the name of the zone that the account's sessions run in
	hasDynamic      atomic.Bool  // the server has the JSON, Dynamic and Variant types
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
	database := cmp.Or(options.Auth.Database, "default")
	return &clickhouseEngine{conn: conn, database: database, allowPrivileged: cfg.AllowPrivileged, hides: len(cfg.Hide) > 0}, nil
}

func (c *clickhouseEngine) query(bounded context.Context, sql string, _ *time.Location, out *collector, _ ...any) error {
	// The driver turns a deadline into a setting, which a read-only account
	// refuses, so it is given only the cancellation.
	ctx, cancel := context.WithCancel(context.WithoutCancel(bounded))
	defer cancel()
	defer context.AfterFunc(bounded, cancel)()

	settings, err := c.settings(ctx, serverLimit(bounded))
	if err != nil {
		return unavailable(err)
	}
	ctx = clickhouse.Context(ctx, clickhouse.WithSettings(settings))
	sql, asText := c.withTextColumns(ctx, sql)
	rows, err := c.conn.Query(ctx, sql)
	if err == nil {
		err = readClickHouse(rows, asText, out)
		cancel() // Close would otherwise read the rest
		_ = rows.Close()
	}
	var refusal *clickhouse.Exception
	var network net.Error
	switch {
	case errors.As(err, &refusal):
		return errors.New(clip.Line(refusal.Message, maxMessage))
	case bounded.Err() == nil && (errors.As(err, &network) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		return unavailable(err)
	}
	return err
}

// settings checks the account and returns the limits that it may be sent.
func (c *clickhouseEngine) settings(ctx context.Context, limit time.Duration) (clickhouse.Settings, error) {
	var level, version string
	row := c.conn.QueryRow(ctx, "SELECT value, version() FROM system.settings WHERE name = 'readonly'")
	if err := row.Scan(&level, &version); err != nil {
		return nil, err
	}
	major, _, _ := strings.Cut(version, ".")
	year, _ := strconv.Atoi(major)
	c.hasDynamic.Store(year >= 24)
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

func (c *clickhouseEngine) close() error { return c.conn.Close() }
