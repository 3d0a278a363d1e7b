package database

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"github.com/trinodb/trino-go-client/trino"

	"github.com/switchboard/switchboard/internal/text/clip"
)

var trinoDialect = &dialect{
	name:   "Trino",
	starts: []string{"select", "with", "values", "table"},
	// These hand a statement to the database behind a connector, outside the read-only transaction.
	banned: []string{"query", "native_query", "raw_query", "procedure"},
	asText: "CAST(%s AS varchar)", nestedText: "json_format(CAST(%s AS json))",
	prefix: "substr(%s, 1, %d)", lower: "lower", contains: "strpos(%s, %s) > 0",
	quoting: `"`, typedTimes: true, loneReturns: true, bind: bindLiterals, longest: 1_000_000,
	keywords: ` current_path deallocate execute extract json_array json_exists json_object json_query json_value listagg
		normalize prepare rollup skip trim uescape unnest `,
	day: "date(%s)", fromUTC: "CAST(at_timezone(with_timezone(TIME_IN_UTC, 'UTC'), ZONE_NAME) AS timestamp)",
	isInstant: postgresDialect.isInstant,
}

type trinoEngine struct {
	*shelf
	account
	config    trino.Config
	transport *http.Transport
}

func openTrino(u *url.URL, cfg Config) (engine, error) {
	if err := checkOptions(u, "tls", "auth"); err != nil {
		return nil, err
	}
	catalog, schema, ok := pathOf(u)
	if !ok || catalog == "" || u.Hostname() == "" || u.User.Username() == "" {
		return nil, errors.New("name the user, the host and the catalog: trino://user@host:port/catalog/schema")
	}
	secret, _ := u.User.Password()
	tls, auth := u.Query().Get("tls"), u.Query().Get("auth")
	server := url.URL{Scheme: "http", User: u.User, Host: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "8080"))}
	switch {
	case tls != "" && tls != "true" && tls != "false", auth != "" && auth != "token":
		return nil, errors.New("trino:// takes tls=true|false and auth=token")
	case secret != "" && tls == "false":
		return nil, errors.New("a password or a token is sent to Trino only with TLS; remove tls=false")
	case secret != "" || tls == "true" || tls == "" && strings.HasSuffix(u.Port(), "443"):
		server.Scheme, server.Host = "https", u.Host
	}
	e := &trinoEngine{account: account{allowPrivileged: cfg.AllowPrivileged}, transport: newTransport()}
	// The driver stays in UTC, where every time of day exists. The exchange tells the server the session's zone.
	e.config = trino.Config{Source: "switchboard", Catalog: strings.ToLower(catalog), Schema: strings.ToLower(schema), TimeZone: "UTC",
		RequestRetryMaxAttempts: new(3)}
	if auth == "token" {
		server.User, e.config.AccessToken = url.User(u.User.Username()), secret
	}
	e.config.ServerURI = server.String()
	e.shelf = newShelf(e, e.config.Schema, cfg)
	return e, nil
}

func (e *trinoEngine) query(ctx context.Context, statement string, session *time.Location, out *collector, _ ...any) error {
	if err := e.check(ctx, e.inspect); err != nil {
		return err
	}
	x := &trinoExchange{zone: session, readOnly: true}
	if out.budget != nil {
		plan, err := readAll(func(plan *collector) error {
			return e.run(ctx, "EXPLAIN (TYPE IO, FORMAT JSON) "+statement, &trinoExchange{zone: session}, plan)
		})
		if err != nil {
			return err
		}
		var estimate int64
		for _, size := range gjson.Get(plan[0][0], "inputTableColumnInfos.#.estimate.outputSizeInBytes").Array() {
			estimate += int64(size.Num) // "NaN" without statistics, and then only the ceiling holds
		}
		if x.ceiling, err = out.budget(ctx, estimate); err != nil {
			return err
		}
	}
	err := e.run(ctx, statement, x, out)
	if x.scanned > 0 { // a connector that makes up its rows, or asks another database, may count none
		out.scanned = &x.scanned
	}
	return err
}

// run gives each statement a session of its own, which to Trino is only a set of headers.
func (e *trinoEngine) run(ctx context.Context, statement string, x *trinoExchange, out *collector) error {
	x.next = e.transport
	config := e.config
	config.HTTPClient = &http.Client{Transport: x}
	config.SessionProperties = map[string]string{"query_max_execution_time": fmt.Sprint(serverLimit(ctx).Milliseconds(), "ms")}
	if x.ceiling > 0 {
		config.SessionProperties["query_max_scan_physical_bytes"] = fmt.Sprint(x.ceiling, "B")
	}
	connector, err := trino.NewConnector(&config)
	if err != nil {
		return unavailable(err)
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	reading, cancel := context.WithCancel(ctx)
	defer cancel()

	query := db.QueryContext
	if x.readOnly {
		tx, err := db.BeginTx(reading, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return unavailable(err)
		}
		defer func() { _ = tx.Rollback() }() // the server ends an idle transaction by itself
		query = tx.QueryContext
	}
	rows, err := query(reading, statement)
	if err == nil {
		err = readRows(rows, out, trinoValue, func() { x.abandon(ctx); cancel() })
	}
	x.abandon(ctx)

	refusal, refused := errors.AsType[*trino.ErrTrino](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case !refused:
		return unavailable(err)
	case refusal.ErrorName == "READ_ONLY_VIOLATION":
		return errReadOnly
	case refusal.ErrorName == "EXCEEDED_SCAN_LIMIT" && x.ceiling > 0:
		return errScanStopped
	case strings.HasPrefix(refusal.ErrorName, "SERVER_S"), refusal.ErrorName == "NO_NODES_AVAILABLE": // starting up, shutting down
		return unavailable(refusal)
	}
	return errors.New(clip.Line(refusal.Message, maxMessage))
}

// A trinoExchange watches the requests of one statement. The driver drops some
// reports of progress, and does not always cancel a statement that it leaves.
type trinoExchange struct {
	next     http.RoundTripper
	zone     *time.Location
	readOnly bool
	ceiling  int64

	mu      sync.Mutex
	cancel  *http.Request // stops the statement, if that is running
	scanned int64
	ended   bool
}

func (x *trinoExchange) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("X-Trino-Time-Zone", x.zone.String())
	response, err := x.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK || !strings.Contains(request.URL.Path, "/v1/statement") {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))

	x.mu.Lock()
	defer x.mu.Unlock()
	if x.ended {
		return response, nil
	}
	x.cancel, x.scanned = nil, max(x.scanned, gjson.GetBytes(body, "stats.physicalInputBytes").Int())
	if next, err := url.Parse(gjson.GetBytes(body, "nextUri").Str); err == nil && next.Path != "" {
		x.cancel = &http.Request{Method: http.MethodDelete, URL: request.URL.ResolveReference(&url.URL{Path: next.Path}), Header: request.Header}
	}
	return response, nil
}

// abandon stops the statement if it is still running. If that fails, the server's own time limit does.
func (x *trinoExchange) abandon(ctx context.Context) {
	x.mu.Lock()
	request := x.cancel
	x.cancel, x.ended = nil, true
	x.mu.Unlock()
	if request == nil {
		return
	}
	ctx, cancel := afterwards(ctx)
	defer cancel()
	if response, err := x.next.RoundTrip(request.WithContext(ctx)); err == nil {
		_ = response.Body.Close()
	}
}

func trinoValue(kind string, value any) any {
	switch v := value.(type) {
	case string:
		if kind == "DECIMAL" {
			return decimalValue(v)
		}
	case int64:
		return decimalValue(fmt.Sprint(v))
	case float64:
		return floatValue(v, 64)
	case []byte:
		return binaryValue(v)
	case time.Time:
		return v.Format(cmp.Or(map[string]string{
			"DATE": time.DateOnly, "TIME": "15:04:05.999999999", "TIME WITH TIME ZONE": "15:04:05.999999999-07:00",
			"TIMESTAMP WITH TIME ZONE": wallClock + "-07:00",
		}[kind], wallClock))
	case []any:
		return mapped(v, func(item any) any { return trinoValue("", item) })
	case map[string]any:
		for key, item := range v {
			v[key] = trinoValue("", item)
		}
	case trino.Row:
		fields := map[string]any{}
		for i := range v.Len() {
			fields[cmp.Or(v.Name(i), fmt.Sprint(i+1))] = trinoValue("", v.Value(i))
		}
		return fields
	}
	return value
}

// inZone is needed because a time with a zone keeps its own, whatever the
// session's. That of a lake's files is UTC, and leaving it lets partitions be skipped.
func (e *trinoEngine) inZone(c Column, zone *time.Location) string {
	if isUTC(zone) || !trinoDialect.isInstant(strings.ToLower(c.Type)) {
		return ""
	}
	return fmt.Sprintf("at_timezone(%s, %s)", trinoDialect.quote(c.Name), trinoDialect.literal(zone.String()))
}

func (e *trinoEngine) zoneEdits(statement, *time.Location) []edit { return nil }

func (e *trinoEngine) close() error {
	e.stop()
	e.transport.CloseIdleConnections()
	return nil
}
