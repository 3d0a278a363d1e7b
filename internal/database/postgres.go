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

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

var postgresDialect = &dialect{
	name:   "PostgreSQL",
	starts: []string{"select", "with", "values", "table", "explain", "show"},
	banned: strings.Fields(`set_config pg_terminate_backend pg_cancel_backend pg_reload_conf pg_read_file pg_read_binary_file
		pg_ls_dir lo_import lo_export dblink dblink_exec dblink_connect query_to_xml pg_logical_emit_message`),
	asText: "CAST(%s AS text)", prefix: "left(%s, %d)", lower: "lower", contains: "strpos(%s, %s) > 0",
	quoting: `"`, foldsCase: true, dollars: true, nestedComments: true,
}

type postgres struct {
	config   *pgxpool.Config
	maxBytes int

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
	return &postgres{config: config, maxBytes: cfg.MaxBytes}, nil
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

func (p *postgres) query(ctx context.Context, sql string, out *collector) error {
	pooled, err := p.acquire(ctx)
	if err != nil {
		return unavailable(err)
	}
	defer pooled.Release()
	conn := pooled.Conn().PgConn()
	defer resetPostgres(conn)

	// The string syntax is fixed so that the server reads what the lexer read.
	begin := fmt.Sprintf(`BEGIN READ ONLY; SET LOCAL statement_timeout = %d; SET LOCAL standard_conforming_strings = on;
		SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3`, serverLimit(ctx).Milliseconds())
	if err := conn.Exec(ctx, begin).Close(); err != nil {
		return unavailable(err)
	}
	return p.explain(ctx, readPostgres(ctx, conn, sql, out))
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
func readPostgres(ctx context.Context, conn *pgconn.PgConn, sql string, out *collector) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader := conn.ExecParams(ctx, sql, nil, nil, nil, nil)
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
	return errors.New(clip(strings.Join([]string{refusal.Message + ".", refusal.Detail, refusal.Hint}, " "), maxMessage))
}

// postgresPowers lists what the account, or any role that it could switch to,
// may do besides reading. Old servers let everyone create tables in public;
// that is not held against the account.
const postgresPowers = `
WITH mine AS (SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER'))
SELECT 'it is a superuser' FROM mine WHERE rolsuper
UNION ALL SELECT 'it can create roles or databases, or replicate' FROM mine WHERE rolcreaterole OR rolcreatedb OR rolreplication
UNION ALL SELECT 'it has the role ' || rolname FROM mine WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files',
	'pg_execute_server_program', 'pg_signal_backend', 'pg_write_all_data', 'pg_maintain', 'pg_create_subscription')
UNION ALL SELECT 'it can change ' || c.oid::regclass FROM mine, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)' AND (c.relowner = mine.oid
		OR has_table_privilege(mine.oid, c.oid, 'DELETE, TRUNCATE, TRIGGER') OR has_any_column_privilege(mine.oid, c.oid, 'INSERT, UPDATE'))
UNION ALL SELECT 'it can create tables in ' || nspname FROM mine, pg_namespace n
	WHERE nspname !~ '^pg_' AND has_schema_privilege(mine.oid, n.oid, 'CREATE') AND NOT has_schema_privilege('public', n.oid, 'CREATE')
UNION ALL SELECT 'it can create schemas' FROM mine WHERE has_database_privilege(mine.oid, current_database(), 'CREATE')
LIMIT 1`

func checkPostgresAccount(ctx context.Context, conn *pgx.Conn) error {
	powers, err := readAll(func(out *collector) error { return readPostgres(ctx, conn.PgConn(), postgresPowers, out) })
	if err != nil || len(powers) == 0 {
		return err
	}
	database := conn.Config().Database
	if database == "" {
		database = conn.Config().User
	}
	return privileged(powers[0][0],
		"CREATE ROLE switchboard_reader LOGIN PASSWORD 'choose-one';",
		fmt.Sprintf("GRANT CONNECT ON DATABASE %s TO switchboard_reader;", postgresDialect.quote(database)),
		"GRANT USAGE ON SCHEMA public TO switchboard_reader;",
		"GRANT SELECT ON ALL TABLES IN SCHEMA public TO switchboard_reader;")
}

const postgresColumns = `
SELECT n.nspname, c.relname, NOT pg_table_is_visible(c.oid), c.relkind IN ('v', 'm'), obj_description(c.oid, 'pg_class'), a.attname,
	COALESCE((SELECT 'enum(' || string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder) || ')' FROM pg_enum WHERE enumtypid = a.atttypid),
		replace(replace(format_type(a.atttypid, a.atttypmod), 'character varying', 'varchar'), ' without time zone', '')),
	col_description(c.oid, a.attnum),
	EXISTS (SELECT FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)
		AND NOT EXISTS (SELECT FROM unnest(k.conkey) part WHERE NOT has_column_privilege(c.oid, part, 'SELECT')))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
	AND a.attnum > 0 AND NOT a.attisdropped AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
ORDER BY 3, 1, 2, a.attnum`

const postgresKeys = `
SELECT n.nspname, c.relname, k.conname, a.attname, tn.nspname, t.relname, ta.attname
FROM pg_constraint k CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS pair(own, other, position)
	JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
	JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace tn ON tn.oid = t.relnamespace
	JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = pair.own
	JOIN pg_attribute ta ON ta.attrelid = t.oid AND ta.attnum = pair.other
WHERE k.contype = 'f' ORDER BY 1, 2, 3, pair.position`

func (p *postgres) tables(ctx context.Context) ([]Table, error) {
	return readCatalog(ctx, p, postgresColumns, postgresKeys)
}

func (p *postgres) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.pool != nil {
		p.pool.Close()
	}
	return nil
}
