package database

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

var bigqueryDialect = &dialect{
	name:   "BigQuery",
	starts: []string{"select", "with"},
	banned: []string{"external_query"},
	asText: "CAST(%s AS STRING)", nestedText: "TO_JSON_STRING(%s)", prefix: "SUBSTR(%s, 1, %d)",
	lower: "LOWER", contains: "STRPOS(%s, %s) > 0",
	quoting: "`", backticks: true, backslashes: true, nameEscapes: true, doubleIsString: true, hashComments: true, loneReturns: true,
	googleQuotes: true, bind: bindUnnest,
	keywords: ` assert_rows_modified at contains current define enum exclude extract following hash lookup merge new no nulls
		preceding proto respect rollup struct treat unbounded unnest within `,
	day: "DATE(%s)", fromUTC: "DATETIME(TIMESTAMP(TIME_IN_UTC, 'UTC'), ZONE_NAME)",
	isInstant: func(kind string) bool { return kind == "timestamp" },
	scans:     scanLimits{query: 10e9, day: 100e9},
}

const (
	bigqueryPage = 10_000 // rows
	// bigqueryRounding is room in the server's ceiling, since it bills at least 10 MB for each table.
	bigqueryRounding = 100 << 20
)

type bigqueryEngine struct {
	*shelf
	account
	api      *bigqueryAPI
	project  string // that holds the data
	billing  string // the project that runs the jobs
	location string
	zone     *time.Location
}

// An object is a part of a request.
type object = map[string]any

func openBigQuery(u *url.URL, cfg Config) (engine, error) {
	if err := checkOptions(u, "location", "billing_project", "endpoint"); err != nil {
		return nil, err
	}
	dataset, rest, _ := pathOf(u)
	if u.Host == "" || u.User != nil || rest != "" {
		return nil, errors.New("want bigquery://project/dataset, with the key file in credentials")
	}
	api, err := newBigQueryAPI(u, cfg.Credentials)
	if err != nil {
		return nil, err
	}
	e := &bigqueryEngine{account: account{allowPrivileged: cfg.AllowPrivileged}, api: api, zone: cfg.Zone,
		project: u.Host, billing: u.Host, location: u.Query().Get("location")}
	if u.Query().Has("billing_project") {
		e.billing = u.Query().Get("billing_project")
	}
	e.shelf = newShelf(e, dataset, cfg)
	return e, nil
}

func (e *bigqueryEngine) query(ctx context.Context, statement string, session *time.Location, out *collector, args ...any) error {
	if err := e.check(ctx, e.inspect); err != nil {
		return err
	}
	query := object{"query": statement, "useLegacySql": false,
		"connectionProperties": []object{{"key": "time_zone", "value": session.String()}}}
	if e.home != "" {
		query["defaultDataset"] = object{"projectId": e.project, "datasetId": e.home}
	}
	if len(args) > 0 {
		query["parameterMode"], query["queryParameters"] = "NAMED", args
	}
	jobs, reference := resource("projects", e.billing, "jobs"), object{"projectId": e.billing}
	if e.location != "" {
		reference["location"] = e.location
	}
	dry, err := e.api.call(ctx, http.MethodPost, jobs, nil,
		object{"jobReference": reference, "configuration": object{"query": query, "dryRun": true}})
	if err != nil {
		return err
	}
	if dry.Get("statistics.query.statementType").Str != "SELECT" {
		return errReadOnly
	}
	if out.budget != nil {
		ceiling, err := out.budget(ctx, dry.Get("statistics.query.totalBytesProcessed").Int())
		if err != nil {
			return err
		}
		query["maximumBytesBilled"] = strconv.FormatInt(max(ceiling, ceiling+bigqueryRounding), 10)
	}

	// The job is named here, so that it can be cancelled even if the reply is lost.
	id, where := "switchboard_"+rand.Text(), url.Values{}
	reference["jobId"] = id
	if location := dry.Get("jobReference.location").Str; location != "" {
		reference["location"] = location
		where.Set("location", location)
	}
	_, err = e.api.call(ctx, http.MethodPost, jobs, nil, object{"jobReference": reference, "configuration": object{
		"query": query, "jobTimeoutMs": strconv.FormatInt(serverLimit(ctx).Milliseconds(), 10), "labels": object{"application": "switchboard"},
	}})
	if err == nil || errors.Is(err, errJobExists) {
		err = e.read(ctx, id, where, session, out)
	}
	switch {
	case errors.Is(err, errScanStopped):
		out.scanned = new(int64(0))
	case ctx.Err() != nil || errors.Is(err, ErrUnavailable):
		ctx, cancel := afterwards(ctx)
		defer cancel()
		_, _ = e.api.call(ctx, http.MethodPost, jobs+resource(id, "cancel"), where, object{}) // else jobTimeoutMs stops it
	}
	return err
}

// read waits for a job, and passes its rows to out a page at a time.
func (e *bigqueryEngine) read(ctx context.Context, job string, where url.Values, session *time.Location, out *collector) error {
	options := url.Values{"location": where["location"], "timeoutMs": {"10000"}, "formatOptions.useInt64Timestamp": {"true"},
		"maxResults": {strconv.Itoa(min(out.maxRows, bigqueryPage-1) + 1)}}
	for {
		page, err := e.api.call(ctx, http.MethodGet, resource("projects", e.billing, "queries", job), options, nil)
		if err != nil {
			return err
		}
		if !page.Get("jobComplete").Bool() {
			continue
		}
		fields := bigqueryFields(page.Get("schema"))
		if !options.Has("pageToken") {
			out.begin(mapped(fields, func(f bigqueryField) string { return f.name }))
			if scanned := page.Get("totalBytesProcessed"); scanned.Exists() {
				out.scanned = new(scanned.Int())
			}
		}
		token := page.Get("pageToken").Str
		if !addBigQueryRows(out, fields, page, session) || token == "" {
			return nil
		}
		options.Set("pageToken", token)
	}
}

func addBigQueryRows(out *collector, fields []bigqueryField, page gjson.Result, zone *time.Location) (wantsMore bool) {
	for _, row := range page.Get("rows").Array() {
		if !out.add(mapped(bigqueryRow(fields, row, zone), flat)) {
			return false
		}
	}
	return true
}

func (e *bigqueryEngine) preview(ctx context.Context, t *Table, out *collector) (int64, error) {
	table, err := e.api.call(ctx, http.MethodGet, e.table(t.schema, t.Name), nil, nil)
	if err != nil {
		return 0, err
	}
	page, err := e.api.call(ctx, http.MethodGet, e.table(t.schema, t.Name)+"/data",
		url.Values{"maxResults": {strconv.Itoa(out.maxRows + 1)}, "formatOptions.useInt64Timestamp": {"true"}}, nil)
	if err != nil {
		return 0, err
	}
	fields := bigqueryFields(table.Get("schema"))
	out.begin(mapped(fields, func(f bigqueryField) string { return f.name }))
	addBigQueryRows(out, fields, page, e.zone)
	return page.Get("totalRows").Int(), nil
}

// bindUnnest passes BigQuery one array, which has to be of the other side's type.
func bindUnnest(_ *dialect, l list, args []any) (string, []any) {
	kind, _, _ := strings.Cut(strings.ToUpper(l.kind), "(")
	numbers := l.numeric
	if kind == "" && len(l.values) > 0 {
		_, isText := l.values[0].(string)
		numbers = !isText
	}
	switch {
	case numbers && l.integers():
		kind = "INT64"
	case numbers && (kind == "" || kind == "INT64"):
		kind = "FLOAT64"
	case kind == "":
		kind = "STRING"
	}
	name := fmt.Sprint("list", len(args)+1)
	args = append(args, object{
		"name": name, "parameterType": object{"type": "ARRAY", "arrayType": object{"type": kind}},
		"parameterValue": object{"arrayValues": mapped(l.values, func(v any) object { return object{"value": fmt.Sprint(v)} })},
	})
	if l.negated {
		return "NOT IN UNNEST(@" + name + ")", args
	}
	return "IN UNNEST(@" + name + ")", args
}

func (e *bigqueryEngine) close() error {
	e.stop()
	e.api.transport.CloseIdleConnections()
	return nil
}
