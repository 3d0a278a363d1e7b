package dbtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Endless is a statement that runs behind a [Front] until it is cancelled.
const Endless = "SELECT 'endless' AS n FROM numbers"

// A Front adds what the emulators of BigQuery and Snowflake lack: accounts,
// estimates, a ceiling on bytes, and statements that run until they are
// cancelled. It follows the vendors' documents, and proves nothing about their servers.
type Front struct {
	// Estimate is what each statement is said to scan before it runs, and Scans what BigQuery then finds that it does.
	Estimate, Scans atomic.Int64
	// Running counts the [Endless] statements that have not been cancelled.
	Running atomic.Int64
	// Down drops every connection.
	Down atomic.Bool

	emulator *url.URL
	mu       sync.Mutex
	seen     []string
	ran      []string
	answers  [][2]string
	views    map[string]string // their texts, which BigQuery's emulator does not give back
	jobs     map[string]string // the reply for each that the emulator did not get; empty while it runs
}

// Answer replaces the reply to BigQuery's requests whose path ends in part with
// JSON, or Snowflake's statements that hold part with another statement.
func (f *Front) Answer(part, with string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.answers = slices.Insert(f.answers, 0, [2]string{part, with})
}

// Seen returns the path, the Authorization header and the body of each request so far.
func (f *Front) Seen() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.seen, "\n")
}

// Ran returns the statements that would have been billed.
func (f *Front) Ran() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.ran)
}

// A call is one request to a Front.
type call struct {
	*http.Request
	body  string
	owner bool
}

func (w *Warehouse) stand(t testing.TB, u *url.URL, serve func(*Front, call) (int, string)) {
	emulator, err := url.Parse(u.Query().Get("endpoint"))
	must(t, err)
	f := &Front{emulator: emulator, jobs: map[string]string{}, views: map[string]string{}}
	address := func(owner bool) string {
		server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if f.Down.Load() {
				panic(http.ErrAbortHandler)
			}
			body, _ := io.ReadAll(r.Body) // the emulator refuses half a request
			f.locked(func() { f.seen = append(f.seen, r.URL.Path+" "+r.Header.Get("Authorization")+" "+string(body)) })
			status, reply := serve(f, call{r, string(body), owner})
			out.Header().Set("Content-Type", "application/json")
			out.WriteHeader(status)
			_, _ = io.WriteString(out, reply) // the client may have gone
		}))
		t.Cleanup(server.Close)
		u.RawQuery = "endpoint=" + server.URL
		return u.String()
	}
	w.Front, w.Reader, w.Owner = f, address(false), address(true)
}

func (f *Front) locked(fn func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fn()
}

func (f *Front) answer(matches func(part string) bool) (with string) {
	f.locked(func() {
		if i := slices.IndexFunc(f.answers, func(a [2]string) bool { return matches(a[0]) }); i >= 0 {
			with = f.answers[i][1]
		}
	})
	return with
}

func (f *Front) pass(c call) (int, string) {
	r := c.Clone(c.Context())
	r.URL.Scheme, r.URL.Host, r.RequestURI = f.emulator.Scheme, f.emulator.Host, ""
	r.Body, r.ContentLength = io.NopCloser(strings.NewReader(c.body)), int64(len(c.body))
	r.Header.Del("Accept-Encoding")
	status, reply, err := exchange(r)
	if err != nil {
		return http.StatusBadGateway, "{}"
	}
	return status, reply
}

// begin notes a statement, and reports whether it is to run until its id is cancelled.
func (f *Front) begin(id, statement string) (endless bool) {
	endless = strings.Contains(statement, "'endless'")
	f.locked(func() {
		if f.ran = append(f.ran, statement); endless {
			f.jobs[id] = ""
			f.Running.Add(1)
		}
	})
	return endless
}

func (f *Front) cancel(id string) {
	f.locked(func() {
		if reply, ok := f.jobs[id]; ok && reply == "" {
			delete(f.jobs, id)
			f.Running.Add(-1)
		}
	})
}

func with(document, path string, value any) string {
	document, _ = sjson.Set(document, path, value) // the paths are this file's own
	return document
}

func (f *Front) bigquery(c call) (int, string) {
	path, parts := c.URL.Path, strings.Split(c.URL.Path, "/")
	if reply := f.answer(func(part string) bool { return strings.HasSuffix(path, part) }); reply != "" {
		return int(cmp.Or(gjson.Get(reply, "error.code").Int(), http.StatusOK)), reply
	}
	switch {
	case strings.HasSuffix(path, ":testIamPermissions") && c.owner:
		return http.StatusOK, c.body
	case strings.HasSuffix(path, ":testIamPermissions"):
		return http.StatusOK, "{}"
	case strings.HasSuffix(path, "/cancel"):
		f.cancel(parts[len(parts)-2])
		return http.StatusOK, "{}"
	case strings.HasSuffix(path, "/jobs"):
		return f.bigqueryJob(c)
	case !strings.Contains(path, "/queries/"):
		status, reply := f.pass(c)
		if gjson.Get(reply, "type").Str == "VIEW" {
			f.locked(func() { reply = with(reply, "view.query", f.views[parts[len(parts)-1]]) })
		}
		return status, reply
	}
	var reply string
	var held bool
	f.locked(func() { reply, held = f.jobs[parts[len(parts)-1]] })
	if held && reply == "" {
		<-c.Context().Done()
		return http.StatusOK, `{"jobComplete": false}`
	} else if held {
		return http.StatusBadRequest, reply
	}
	status, reply := f.pass(c)
	return status, with(reply, "totalBytesProcessed", fmt.Sprint(f.Scans.Load()))
}

func (f *Front) bigqueryJob(c call) (int, string) {
	job := gjson.Parse(c.body)
	id, query := job.Get("jobReference.jobId").Str, job.Get("configuration.query")
	if job.Get("configuration.dryRun").Bool() {
		status, reply := f.pass(c)
		return status, with(reply, "statistics.query.totalBytesProcessed", fmt.Sprint(f.Estimate.Load()))
	}
	if ceiling := query.Get("maximumBytesBilled"); ceiling.Exists() && f.Scans.Load() > ceiling.Int() {
		f.locked(func() { f.jobs[id] = with("{}", "error.errors.0.reason", "bytesBilledLimitExceeded") })
		return http.StatusOK, "{}"
	}
	if f.begin(id, query.Get("query").Str) {
		return http.StatusOK, "{}"
	}
	return f.pass(c)
}

func (f *Front) snowflake(c call) (int, string) {
	switch c.URL.Path {
	case "/session/v1/login-request":
		if strings.Contains(c.body, "hunter2") {
			return http.StatusOK, `{"success": false, "code": "390100", "message": "Incorrect username or password was specified."}`
		}
	case "/queries/v1/abort-request":
		f.cancel(gjson.Get(c.body, "requestId").Str)
	case "/queries/v1/query-request":
		return f.snowflakeStatement(c)
	}
	return f.pass(c)
}

func (f *Front) snowflakeStatement(c call) (int, string) {
	statement := gjson.Get(c.body, "sqlText").Str
	instead := f.answer(func(part string) bool { return strings.Contains(statement, part) })
	switch verb, _, _ := strings.Cut(statement, " "); {
	case instead != "":
	case strings.HasPrefix(statement, "ALTER SESSION"):
		instead = "SELECT 1"
	case strings.HasPrefix(statement, "SELECT CURRENT_ROLE()"):
		instead = `SELECT 'ANALYST' AS main, '{"roles": "", "value": ""}' AS others`
	case strings.HasPrefix(statement, "SHOW GRANTS"):
		instead = fmt.Sprintf(`SELECT '%s' AS "privilege", 'ACCOUNT' AS "granted_on", 'TEST' AS "name"`,
			map[bool]string{false: "MONITOR USAGE", true: "CREATE DATABASE"}[c.owner])
	case verb == "EXPLAIN":
		instead = fmt.Sprintf(`SELECT '{"GlobalStats": {"bytesAssigned": %d}}' AS content`, f.Estimate.Load())
	case verb != "SHOW" && verb != "DESCRIBE" && f.begin(c.URL.Query().Get("requestId"), statement):
		<-c.Context().Done()
	}
	if instead != "" {
		c.body = with("{}", "sqlText", instead)
	}
	status, reply := f.pass(c)
	if status == http.StatusInternalServerError { // the emulator's word for many a mistake in a statement
		return http.StatusOK, with(reply, "code", "001003")
	}
	return status, reply
}
