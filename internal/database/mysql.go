package database

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/switchboard/switchboard/internal/text/clip"
)

var mysqlDialect = &dialect{
	name:   "MySQL",
	starts: []string{"select", "with", "values", "table", "explain", "describe", "desc", "show"},
	banned: []string{"load_file", "get_lock"},
	asText: "CAST(%s AS CHAR)", prefix: "LEFT(%s, %d)", lower: "LOWER", contains: "INSTR(%s, %s) > 0",
	quoting: "`", backticks: true, backslashes: true, doubleIsString: true, hashComments: true, spacedDashes: true,
	day: "DATE(%s)", fromUTC: "CONVERT_TZ(TIME_IN_UTC, '+00:00', ZONE_NAME)", bind: bindTexts,
	isInstant: func(kind string) bool { return strings.HasPrefix(kind, "timestamp") },
}

// mysqlEngine serves MySQL and MariaDB.
type mysqlEngine struct {
	db              *sql.DB
	database        string
	allowPrivileged bool
	hides           bool
	zone            *time.Location
	knowsZones      atomic.Bool // the server took the reporting zone by its name
}

func openMySQL(u *url.URL, cfg Config) (engine, error) {
	c := mysql.NewConfig()
	c.Net, c.Addr = "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	c.User, c.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
	c.Passwd, _ = u.User.Password()
	c.TLSConfig, c.Timeout, c.Logger = "preferred", connectTimeout, &mysql.NopLogger{}
	// The driver's other options could allow several statements or local files.
	for option, values := range u.Query() {
		switch option {
		case "tls":
			c.TLSConfig = values[0]
		case "socket":
			c.Net, c.Addr = "unix", values[0]
		default:
			return nil, fmt.Errorf("unknown option %q; mysql:// takes tls=true|skip-verify|preferred|false and socket=PATH", option)
		}
	}
	if c.DBName == "" || u.Hostname() == "" && c.Net == "tcp" {
		return nil, errors.New("name the host and the database: mysql://user:password@host:port/database")
	}
	connector, err := mysql.NewConnector(c)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(0) // a SELECT can set @variables, which must not reach another's query
	return &mysqlEngine{
		db: db, database: c.DBName, allowPrivileged: cfg.AllowPrivileged, hides: len(cfg.Hide) > 0, zone: cfg.Zone,
	}, nil
}

func (m *mysqlEngine) query(ctx context.Context, statement string, session *time.Location, out *collector, args ...any) error {
	conn, id, err := m.connect(ctx, session)
	if err != nil {
		return unavailable(err)
	}
	defer conn.Close()
	err = readMySQL(ctx, conn, statement, out, func() { m.kill(id) }, args...)

	var refusal *mysql.MySQLError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &refusal):
		return explainMySQL(refusal)
	case ctx.Err() != nil:
		m.kill(id)
		return err
	}
	return unavailable(err)
}

func explainMySQL(refusal *mysql.MySQLError) error {
	const shuttingDown, readOnly, connectionKilled = 1053, 1792, 1927
	switch refusal.Number {
	case readOnly:
		return errReadOnly
	case shuttingDown, connectionKilled:
		return unavailable(refusal)
	}
	return errors.New(clip.Line(refusal.Message, maxMessage))
}

// kill stops a statement, which runs on after its connection is closed. If this
// fails, the server's own time limit stops it.
func (m *mysqlEngine) kill(id string) {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	_, _ = m.db.ExecContext(ctx, "KILL QUERY "+id)
}

// connect returns a new connection in a read-only transaction, and its id.
func (m *mysqlEngine) connect(ctx context.Context, session *time.Location) (_ *sql.Conn, id string, err error) {
	limit := serverLimit(ctx)
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := m.db.Conn(ctx)
	if err != nil {
		return nil, "", err
	}
	defer func() {
		if err != nil {
			_ = conn.Close() // err says more
		}
	}()
	var version, mode string
	if err := conn.QueryRowContext(ctx, "SELECT CONNECTION_ID(), VERSION(), @@sql_mode").Scan(&id, &version, &mode); err != nil {
		return nil, "", err
	}
	if err := m.checkAccount(ctx, conn); err != nil {
		return nil, "", err
	}
	if err := m.setZone(ctx, conn, session); err != nil {
		return nil, "", err
	}
	timeout := fmt.Sprintf("max_execution_time = %d", limit.Milliseconds())
	if strings.Contains(version, "MariaDB") {
		timeout = fmt.Sprintf("max_statement_time = %.3f", limit.Seconds())
	}
	// These modes would make the server read quotes otherwise than the lexer did.
	modes := slices.DeleteFunc(strings.Split(mode, ","), func(mode string) bool {
		return slices.Contains([]string{"NO_BACKSLASH_ESCAPES", "ANSI_QUOTES", "ANSI", "DB2", "MAXDB", "MSSQL", "ORACLE", "POSTGRESQL"}, mode)
	})
	for _, setting := range []string{
		// By default GROUP_CONCAT silently cuts its result at 1,024 bytes on MySQL.
		fmt.Sprintf("SET NAMES utf8mb4, SESSION %s, sql_mode = '%s', group_concat_max_len = 16777216", timeout, strings.Join(modes, ",")),
		"SET SESSION TRANSACTION READ ONLY",
		"START TRANSACTION READ ONLY",
	} {
		if _, err := conn.ExecContext(ctx, setting); err != nil {
			return nil, "", err
		}
	}
	return conn, id, nil
}

func (m *mysqlEngine) checkAccount(ctx context.Context, conn *sql.Conn) error {
	if m.allowPrivileged {
		return nil
	}
	grants, err := readAll(func(out *collector) error { return readMySQL(ctx, conn, "SHOW GRANTS", out, func() {}) })
	for _, grant := range grants {
		if power := m.beyondSelect(grant[0]); power != "" {
			return privileged("it has "+strings.ToUpper(power),
				"CREATE USER 'switchboard_reader'@'%' IDENTIFIED BY 'choose-one';",
				fmt.Sprintf("GRANT SELECT ON %s.* TO 'switchboard_reader'@'%%';", mysqlDialect.quote(m.database)))
		}
	}
	return err
}

// beyondSelect returns the first privilege in a line of SHOW GRANTS that does
// more than read. The line itself is never repeated: it may hold a password hash.
func (m *mysqlEngine) beyondSelect(grant string) string {
	tokens, err := lex(mysqlDialect, grant)
	if err != nil {
		return "a grant that cannot be parsed"
	}
	s := statement{tokens: tokens}
	on := slices.IndexFunc(tokens, func(t token) bool { return t.is("on") })
	// A role's privileges have lines of their own. A new MariaDB server opens
	// its databases named test… to everyone.
	if !s.at(0).is("grant") || on < 0 ||
		s.at(len(tokens)-1).is("public") && strings.HasPrefix(s.at(on+1).text, "test") && !strings.HasPrefix(m.database, "test") {
		return ""
	}
	var words []string
	for i, t := range tokens[:on+1] {
		switch {
		case i == on || t.is(",") && t.depth == 0:
			if name := strings.Join(words, " "); !slices.Contains([]string{"usage", "select", "show view", "show databases"}, name) {
				return name
			}
			words = nil
		case i > 0 && t.kind == word && t.depth == 0:
			words = append(words, t.text)
		}
	}
	if strings.Contains(grant, " WITH GRANT OPTION") {
		return "grant option"
	}
	return ""
}

// readMySQL calls stop when out is full, since closing the rows reads the rest.
func readMySQL(ctx context.Context, conn *sql.Conn, statement string, out *collector, stop func(), args ...any) error {
	rows, err := conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	return readRows(rows, out, mysqlValue, stop)
}

func mysqlValue(kind string, value any) any {
	switch v := value.(type) {
	case int64, uint64:
		return json.Number(fmt.Sprint(v))
	case float32:
		return floatValue(float64(v), 32)
	case float64:
		return floatValue(v, 64)
	case []byte:
		switch {
		case kind == "DECIMAL", kind == "UNSIGNED BIGINT":
			return decimalValue(string(v))
		case kind == "BIT":
			return json.Number(new(big.Int).SetBytes(v).String())
		case kind == "GEOMETRY", kind == "VECTOR", strings.HasSuffix(kind, "BLOB"), strings.HasSuffix(kind, "BINARY"):
			return binaryValue(v)
		}
		return textValue(string(v))
	}
	return nil
}

func (m *mysqlEngine) close() error { return m.db.Close() }
