package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/switchboard/switchboard/internal/text/clip"
)

var postgresDialect = &dialect{
	name:   "PostgreSQL",
	starts: []string{"select", "with", "values", "table", "explain", "show"},
	banned: strings.Fields(`set_config pg_terminate_backend pg_cancel_backend pg_reload_conf pg_read_file pg_read_binary_file
		pg_ls_dir lo_import lo_export dblink dblink_exec dblink_connect query_to_xml pg_logical_emit_message`),
	asText: "CAST(%s AS text)", prefix: "left(%s, %d)", lower: "lower", contains: "strpos(%s, %s) > 0",
	quoting: `"`, foldsCase: true, dollars: true, nestedComments: true, bind: bindArray,
	day: "%s::date", fromUTC: "(TIME_IN_UTC AT TIME ZONE 'UTC' AT TIME ZONE ZONE_NAME)",
	isInstant: func(kind string) bool {
		return strings.HasPrefix(kind, "timestamp") && strings.HasSuffix(kind, "with time zone")
	},
}

type postgres struct {
	config   *pgxpool.Config
	maxBytes int
	hides    bool

	mu     sync.Mutex
	pool   *pgxpool.Pool // made on first use
	closed bool
}

func openPostgres(u *url.URL, cfg Config) (engine, error) {
	config, err := pgxpool.ParseConfig(u.String())
	if err != nil {
		return nil, err
	}
	config.MaxConns, config.MinConns, config.MaxConnIdleTime = maxConnections, 0, time.Minute
	config.MaxConnLifetime = 10 * time.Minute // the account is checked on connecting
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return true }
	config.PingTimeout = connectTimeout
	if !cfg.AllowPrivileged {
		config.AfterConnect = checkPostgresAccount
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	conn.RuntimeParams["client_encoding"] = "UTF8"
	conn.RuntimeParams["application_name"] = "switchboard"
	conn.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		frontend := pgproto3.NewFrontend(r, w)
		frontend.SetMaxBodyLen(cfg.MaxBytes + 1<<20) // else one row may take a gigabyte
		return frontend
	}
	return &postgres{config: config, maxBytes: cfg.MaxBytes, hides: len(cfg.Hide) > 0}, nil
}

func (p *postgres) acquire(ctx context.Context) (conn *pgxpool.Conn, err error) {
	p.mu.Lock()
	if p.closed {
		err = errClosed
	} else if p.pool == nil {
		p.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), p.config)
	}
	pool := p.pool
	p.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return pool.Acquire(ctx)
}

func (p *postgres) query(ctx context.Context, sql string, session *time.Location, out *collector, args ...any) error {
	pooled, err := p.acquire(ctx)
	if err != nil {
		return unavailable(err)
	}
	defer pooled.Release()
	conn := pooled.Conn().PgConn()
	defer resetPostgres(conn)

	// The string syntax is fixed so that the server reads what the lexer read.
	begin := fmt.Sprintf(`BEGIN READ ONLY; SET LOCAL statement_timeout = %d; SET LOCAL standard_conforming_strings = on;
		SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3; SET LOCAL TimeZone = %s`,
		serverLimit(ctx).Milliseconds(), postgresDialect.literal(session.String()))
	if err := conn.Exec(ctx, begin).Close(); err != nil {
		return unavailable(err)
	}
	return p.explain(ctx, readPostgres(ctx, conn, sql, out, args...))
}

// resetPostgres undoes whatever a statement did, or else drops the connection.
func resetPostgres(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	if conn.IsClosed() {
		stopPostgres(ctx, conn)
	} else if conn.Exec(ctx, "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all()").Close() != nil {
		_ = conn.Close(ctx) // the server ends the transaction either way
	}
}

// stopPostgres cancels an abandoned statement until the server hangs up. The
// driver asks once, and a request that arrives as the statement starts is lost.
func stopPostgres(ctx context.Context, conn *pgconn.PgConn) {
	for {
		select {
		case <-conn.CleanupDone():
			return
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
			_ = conn.CancelRequest(ctx) // statement_timeout is the last resort
		}
	}
}

// readPostgres uses the extended protocol, in which the server refuses a second
// statement. When ctx ends, the driver cancels the statement on the server.
func readPostgres(ctx context.Context, conn *pgconn.PgConn, sql string, out *collector, args ...any) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader := conn.ExecParams(ctx, sql, mapped(args, func(arg any) []byte { return []byte(arg.(string)) }), nil, nil, nil)
	fields := reader.FieldDescriptions()
	out.begin(mapped(fields, func(f pgconn.FieldDescription) string { return f.Name }))
	for reader.NextRow() {
		row := make([]any, len(fields))
		for i, raw := range reader.Values() {
			row[i] = postgresValue(fields[i].DataTypeOID, raw)
		}
		if !out.add(row) {
			cancel()
			_, _ = reader.Close() // it fails because of the cancellation
			return nil
		}
	}
	_, err := reader.Close()
	return err
}

func postgresValue(oid uint32, raw []byte) any {
	if raw == nil {
		return nil
	}
	text := string(raw)
	switch oid {
	case pgtype.BoolOID:
		return text == "t"
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.NumericOID:
		return decimalValue(text)
	case pgtype.Float4OID, pgtype.Float8OID:
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return floatValue(f, 64)
		}
	case pgtype.ByteaOID:
		return "0x" + strings.TrimPrefix(text, `\x`)
	}
	return textValue(text)
}

func (p *postgres) explain(ctx context.Context, err error) error {
	var refusal *pgconn.PgError
	var oversized *pgproto3.ExceededMaxBodyLenErr
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case errors.As(err, &oversized):
		return rowTooLarge(p.maxBytes)
	case !errors.As(err, &refusal) || refusal.SeverityUnlocalized == "FATAL":
		return unavailable(err)
	case refusal.Code == "25006":
		return errReadOnly
	}
	return errors.New(clip.Line(strings.Join([]string{refusal.Message + ".", refusal.Detail, refusal.Hint}, " "), maxMessage))
}

func (p *postgres) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.pool != nil {
		p.pool.Close()
	}
	return nil
}
