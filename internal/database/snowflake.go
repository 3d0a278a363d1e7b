package database

import (
	"cmp"
	"context"
	"crypto/rsa"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"
	"github.com/tidwall/gjson"
	"golang.org/x/crypto/ssh"

	"github.com/switchboard/switchboard/internal/database/snowcache"
	"github.com/switchboard/switchboard/internal/text/clip"
)

func init() { snowcache.Restore() }

var snowflakeDialect = &dialect{
	name:   "Snowflake",
	starts: []string{"select", "with"},
	// The first two read other people's statements and results, since everyone shares the account.
	banned: []string{"result_scan", "query_history", "query_history_by_user", "query_history_by_session", "to_query", "get_presigned_url"},
	asText: "TO_VARCHAR(%s)", prefix: "LEFT(%s, %d)", lower: "LOWER", contains: "POSITION(%[2]s IN %[1]s) > 0",
	quoting: `"`, raisesCase: true, backslashes: true, slashComments: true, loneReturns: true, bind: bindTexts,
	keywords: ` account connect connection current following gscluster increment issue minus organization sample start try_cast
		view whenever `,
	day: "TO_DATE(%s)", fromUTC: "CONVERT_TIMEZONE('UTC', ZONE_NAME, TIME_IN_UTC)",
	isInstant: func(kind string) bool {
		return strings.HasPrefix(kind, "timestamp_ltz") || strings.HasPrefix(kind, "timestamp_tz")
	},
	scans: scanLimits{query: 100e9, day: 1000e9},
}

// quietSnowflake must run before the driver makes a connector. Without it the
// driver probes the metadata addresses of three clouds, unpacks and loads a
// native library, and logs to standard error. Only the environment can say so.
var quietSnowflake = sync.OnceValue(func() error {
	return errors.Join(os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), os.Setenv("SF_DISABLE_MINICORE", "true"),
		gosnowflake.GetLogger().SetLogLevel("OFF"))
})

type snowflakeEngine struct {
	*shelf
	account
	config    gosnowflake.Config
	keyFile   string
	transport *http.Transport

	poolMu sync.Mutex
	pool   *sql.DB // made on first use
}

func openSnowflake(u *url.URL, cfg Config) (engine, error) {
	if err := errors.Join(checkOptions(u, "warehouse", "role", "auth", "endpoint"), quietSnowflake()); err != nil {
		return nil, err
	}
	database, schema, ok := pathOf(u)
	if !ok || database == "" || u.Hostname() == "" || u.User.Username() == "" {
		return nil, errors.New("name the user, the account and the database: snowflake://user@organization-account/database/schema")
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".snowflakecomputing.com")
	name, _, _ := strings.Cut(host, ".") // the rest is a region
	transport := newTransport()
	c := gosnowflake.Config{
		Account: name, Host: host + ".snowflakecomputing.com", User: u.User.Username(), Database: database, Schema: schema,
		Warehouse: u.Query().Get("warehouse"), Role: u.Query().Get("role"), Application: "switchboard",
		// With a transport of ours, the driver asks nobody about certificates. It is wrapped,
		// since each new connection would write to a bare one while others use it.
		Transporter: struct{ http.RoundTripper }{transport}, DisableOCSPChecks: true,
		LoginTimeout: 2 * connectTimeout, CleanupTimeout: connectTimeout, MaxRetryCount: 1,
		Params: map[string]*string{
			"CLIENT_TELEMETRY_ENABLED": new("false"), "MULTI_STATEMENT_COUNT": new("1"), "QUERY_TAG": new("switchboard"),
			"DATE_OUTPUT_FORMAT": new("YYYY-MM-DD"), // whatever the account's own, since metrics are labelled by it
		},
	}
	endpoint, err := endpointOf(u)
	if err != nil {
		return nil, err
	}
	if endpoint != nil {
		c.Protocol, c.Host = endpoint.Scheme, endpoint.Hostname()
		c.Port, _ = strconv.Atoi(endpoint.Port()) // none means 443
	}
	secret, _ := u.User.Password()
	switch auth := u.Query().Get("auth"); {
	case (secret == "") == (cfg.Credentials == ""):
		return nil, errors.New("give either a private key's file in credentials, or a token in the place of the password with auth=token")
	case cfg.Credentials != "":
		c.Authenticator = gosnowflake.AuthTypeJwt
	case auth == "token":
		c.Authenticator, c.Token = gosnowflake.AuthTypePat, secret
	case auth == "oauth":
		c.Authenticator, c.Token = gosnowflake.AuthTypeOAuth, secret
	case auth == "":
		c.Password = secret
	default:
		return nil, errors.New("snowflake:// takes auth=token|oauth")
	}
	e := &snowflakeEngine{account: account{allowPrivileged: cfg.AllowPrivileged}, config: c, keyFile: cfg.Credentials, transport: transport}
	e.shelf = newShelf(e, snowflakeName(schema), cfg)
	return e, nil
}

// snowflakeName returns a name as the catalog has it.
func snowflakeName(written string) string {
	if strings.HasPrefix(written, `"`) {
		return strings.Trim(written, `"`)
	}
	return strings.ToUpper(written)
}

func readRSAKey(path string) (*rsa.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("credentials: %w", err)
	}
	parsed, _ := ssh.ParseRawPrivateKey([]byte(strings.TrimPrefix(string(text), "\ufeff"))) // its error may quote the file
	key, ok := parsed.(*rsa.PrivateKey)
	if !ok {
		return nil, fmt.Errorf("credentials: %s is not an unencrypted RSA private key; openssl pkcs8 -topk8 -nocrypt -in KEY writes one", path)
	}
	return key, nil
}

func (e *snowflakeEngine) connect(ctx context.Context) (conn *sql.Conn, err error) {
	e.poolMu.Lock()
	if e.pool == nil && e.keyFile != "" {
		e.config.PrivateKey, err = readRSAKey(e.keyFile)
	}
	if e.pool == nil && err == nil {
		e.pool = sql.OpenDB(snowflakeConnector{e.config})
		e.pool.SetMaxIdleConns(maxConnections)
		e.pool.SetConnMaxLifetime(10 * time.Minute) // well within a session's own
	}
	pool := e.pool
	e.poolMu.Unlock()
	if err == nil {
		conn, err = pool.Conn(ctx)
	}
	if err != nil {
		return nil, unavailable(err)
	}
	return conn, nil
}

// A snowflakeConnector gives each connection its own parameters, since the driver writes to them.
type snowflakeConnector struct{ config gosnowflake.Config }

func (c snowflakeConnector) Connect(ctx context.Context) (driver.Conn, error) {
	c.config.Params = maps.Clone(c.config.Params)
	return gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, c.config).Connect(ctx)
}

func (snowflakeConnector) Driver() driver.Driver { return gosnowflake.SnowflakeDriver{} }

// query has no read-only transaction to run in: the role is what keeps it to reading.
func (e *snowflakeEngine) query(ctx context.Context, statement string, session *time.Location, out *collector, args ...any) error {
	if err := e.check(ctx, e.inspect); err != nil {
		return err
	}
	conn, err := e.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, fmt.Sprintf("ALTER SESSION SET TIMEZONE = %s STATEMENT_TIMEOUT_IN_SECONDS = %d",
		snowflakeDialect.literal(session.String()), int(math.Ceil(serverLimit(ctx).Seconds())))); err != nil {
		return unavailable(err)
	}
	if out.budget != nil {
		plan, err := readAll(func(plan *collector) error {
			return readSnowflake(ctx, conn, "EXPLAIN USING JSON "+statement, session, plan, args...)
		})
		if err != nil {
			return err
		}
		// This is all of each partition that may be read, so never too little.
		estimate := gjson.Get(plan[0][0], "GlobalStats.bytesAssigned")
		if !estimate.Exists() {
			return unavailable(errors.New("the plan does not say what the query would scan"))
		}
		if _, err := out.budget(ctx, estimate.Int()); err != nil {
			return err
		}
	}
	return readSnowflake(ctx, conn, statement, session, out, args...)
}

// readSnowflake runs a statement. When ctx ends, the driver cancels it on the server.
func readSnowflake(ctx context.Context, conn *sql.Conn, statement string, zone *time.Location, out *collector, args ...any) error {
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := conn.QueryContext(reading, statement, args...)
	if err == nil {
		err = readRows(rows, out, func(kind string, value any) any { return snowflakeValue(kind, value, zone) }, cancel)
	}
	const noWarehouse, firstOfTheDriver = 606, 260000 // the driver's own failures, and those of logging in, come after
	refusal, refused := errors.AsType[*gosnowflake.SnowflakeError](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case !refused || refusal.Number == noWarehouse || refusal.Number >= firstOfTheDriver:
		return unavailable(err)
	}
	return errors.New(clip.Line(refusal.Message, maxMessage))
}

// snowflakeValue takes what the driver makes of either format of a result: Arrow's types, or JSON's texts.
func snowflakeValue(kind string, value any, zone *time.Location) any {
	switch v := value.(type) {
	case nil:
		return nil
	case []byte:
		return binaryValue(v)
	case time.Time:
		if kind == "TIMESTAMP_LTZ" || kind == "TIMESTAMP_TZ" {
			return v.In(zone).Format(wallClock + "-07:00")
		}
		return v.Format(cmp.Or(map[string]string{"DATE": time.DateOnly, "TIME": "15:04:05.999999999"}[kind], wallClock))
	}
	text := fmt.Sprint(value)
	switch kind {
	case "FIXED":
		return decimalValue(text)
	case "REAL":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return floatValue(number, 64)
		}
	case "BOOLEAN":
		return text == "1" || strings.EqualFold(text, "true")
	case "VARIANT", "OBJECT", "ARRAY":
		return textValue(cmp.Or(gjson.Get(text, "@ugly").Raw, text))
	}
	return textValue(text)
}

// inZone is needed for a TIMESTAMP_TZ, which keeps its own offset whatever the session's zone.
func (e *snowflakeEngine) inZone(c Column, zone *time.Location) string {
	if !strings.HasPrefix(c.Type, "TIMESTAMP_TZ") {
		return ""
	}
	return fmt.Sprintf("CONVERT_TIMEZONE(%s, %s)", snowflakeDialect.literal(zone.String()), snowflakeDialect.quote(c.Name))
}

func (e *snowflakeEngine) zoneEdits(statement, *time.Location) []edit { return nil }

// actsOnSnowflake reports whether token i writes after a WITH, chains another statement, calls
// a procedure or is a system function. No read-only transaction would refuse these.
func (s statement) actsOnSnowflake(i int) bool {
	t := s.at(i)
	return t.is("insert", "update", "delete", "merge") && s.at(i-1).is("(", ")", "for") && !s.at(i+1).is("(", ")", ",", "from") ||
		t.is("delete") && s.at(i+1).is("from") && !s.at(i-1).is(".") ||
		t.is("-") && s.at(i+1).is(">") && s.at(i+2).is(">") || t.is("procedure") && s.at(i-1).is("as") ||
		t.is("call") && s.at(i-1).is(")") && s.at(i+1).isName() && s.at(i+2).is("(", ".") && !s.at(i+1).is("from") ||
		t.isName() && strings.HasPrefix(t.text, "system$") || t.is("nextval") && s.at(i-1).is(".")
}

func (e *snowflakeEngine) close() error {
	e.stop()
	e.poolMu.Lock()
	defer e.poolMu.Unlock()
	defer e.transport.CloseIdleConnections()
	if e.pool == nil {
		return nil
	}
	return e.pool.Close()
}
