package database

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// What Trino, BigQuery and Snowflake share, besides the shelf.

// checkOptions refuses what a URL's query has beyond the known options.
func checkOptions(u *url.URL, known ...string) error {
	for _, option := range slices.Sorted(maps.Keys(u.Query())) {
		if !slices.Contains(known, option) {
			return fmt.Errorf("unknown option %q; %s:// takes %s", option, u.Scheme, strings.Join(known, ", "))
		}
	}
	return nil
}

// pathOf returns the first two parts of a URL's path, and whether those are all.
func pathOf(u *url.URL) (first, second string, ok bool) {
	first, second, _ = strings.Cut(strings.Trim(u.Path, "/"), "/")
	return first, second, !strings.Contains(second, "/")
}

// endpointOf returns the address that takes the place of a service's own, or nil.
// Credentials go to it, so it has to be encrypted or on this machine.
func endpointOf(u *url.URL) (*url.URL, error) {
	if !u.Query().Has("endpoint") {
		return nil, nil
	}
	endpoint, err := url.Parse(u.Query().Get("endpoint"))
	if err == nil && endpoint.Hostname() != "" {
		address, _ := netip.ParseAddr(endpoint.Hostname())
		if endpoint.Scheme == "https" || endpoint.Scheme == "http" && (address.IsLoopback() || endpoint.Hostname() == "localhost") {
			return endpoint, nil
		}
	}
	return nil, errors.New("endpoint: want https://host, or http:// and a loopback address")
}

// An account remembers for a while that it was found to do no more than read.
type account struct {
	allowPrivileged bool
	checked         atomic.Pointer[time.Time]
}

func (a *account) check(ctx context.Context, inspect func(context.Context) error) error {
	if at := a.checked.Load(); a.allowPrivileged || at != nil && time.Since(*at) < 10*time.Minute {
		return nil
	}
	if err := inspect(ctx); err != nil {
		return unavailable(err)
	}
	a.checked.Store(new(time.Now()))
	return nil
}

// wallClock is how a time is written in a result.
const wallClock = "2006-01-02 15:04:05.999999999"

// flat returns a value as it is, or as JSON text if it is a list or an object.
func flat(value any) any {
	switch value.(type) {
	case nil, bool, string, json.Number:
		return value
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

// partitionNote tells a model how to scan less of a table.
func partitionNote(columns ...string) string {
	return "Partitioned by " + strings.Join(columns, ", ") + ": filter on that to scan less. "
}

// byID indexes tables for the rows that describe them.
func byID(tables []Table) map[tableID]*Table {
	index := make(map[tableID]*Table, len(tables))
	for i := range tables {
		index[tables[i].id()] = &tables[i]
	}
	return index
}

// nameFrom is what [Schema.Names] calls a table, for a key that refers to it.
func nameFrom(home, schema, table string) string {
	return (&Table{schema: schema, Name: table, qualified: schema != home}).fullName()
}

func firstCells(rows [][]string) []string {
	return mapped(rows, func(row []string) string { return row[0] })
}

func newTransport() *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: connectTimeout, MaxIdleConnsPerHost: maxConnections, IdleConnTimeout: time.Minute,
	}
}

// readRows passes a driver's rows to out, and closes them. If out wants no more, it calls stop first.
func readRows(rows *sql.Rows, out *collector, convert func(kind string, value any) any, stop func()) error {
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	out.begin(mapped(types, (*sql.ColumnType).Name))
	for rows.Next() {
		row, targets := make([]any, len(types)), make([]any, len(types))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range row {
			row[i] = flat(convert(types[i].DatabaseTypeName(), value))
		}
		if !out.add(row) {
			stop()
			return nil
		}
	}
	return rows.Err()
}
