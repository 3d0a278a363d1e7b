package dbtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
	_ "github.com/trinodb/trino-go-client/trino" // the driver "trino"
)

// Warehouses are the engines that [NewWarehouse] knows.
var Warehouses = []string{"trino", "bigquery", "snowflake"}

// A Warehouse is an empty schema, dataset or database that lasts as long as a test.
type Warehouse struct {
	Name          string
	Reader, Owner string // URLs of an account that can only read, and of one that can write
	Host          string // of the server
	// Front stands between the accounts and an emulator. It is nil for Trino, which is real.
	*Front
	// Admin is Trino's administrator.
	Admin *sql.DB

	exec func(statement string) (failure string)
}

// NewWarehouse makes one on a server that scripts/test-servers.sh started.
func NewWarehouse(t testing.TB, engine string) *Warehouse {
	t.Helper()
	u, err := url.Parse(URL(t, strings.ToUpper(engine)))
	must(t, err)
	w := &Warehouse{Host: u.Host, Name: "sb_" + strings.ToLower(rand.Text()[:12])}
	map[string]func(testing.TB, *url.URL){"trino": w.onTrino, "bigquery": w.onBigQuery, "snowflake": w.onSnowflake}[engine](t, u)
	return w
}

// Exec runs statements as the administrator.
func (w *Warehouse) Exec(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if failure := w.exec(statement); failure != "" {
			t.Fatalf("%.300s: %s", statement, failure)
		}
	}
}

func (w *Warehouse) onTrino(t testing.TB, u *url.URL) {
	var err error
	w.Admin, err = sql.Open("trino", "http://admin@"+u.Host+"?catalog=memory&schema="+w.Name)
	must(t, err)
	w.exec = func(statement string) string {
		if _, err := w.Admin.ExecContext(context.Background(), statement); err != nil {
			return err.Error()
		}
		return ""
	}
	w.Exec(t, "CREATE SCHEMA "+w.Name)
	t.Cleanup(func() {
		w.Exec(t, "DROP SCHEMA "+w.Name+" CASCADE")
		must(t, w.Admin.Close())
	})
	u.Path = "/memory/" + w.Name
	w.Owner = u.String()
	u.User = url.User("reader")
	w.Reader = u.String()
}

func (w *Warehouse) onBigQuery(t testing.TB, u *url.URL) {
	project := u.Query().Get("endpoint") + "/bigquery/v2/projects/" + u.Host
	dataset := map[string]string{"projectId": u.Host, "datasetId": w.Name}
	request(t, http.MethodPost, project+"/datasets", "", map[string]any{"datasetReference": dataset})
	t.Cleanup(func() { request(t, http.MethodDelete, project+"/datasets/"+w.Name+"?deleteContents=true", "", nil) })
	w.exec = func(statement string) string {
		if view, text, ok := strings.Cut(statement, " AS "); ok && strings.HasPrefix(view, "CREATE VIEW ") {
			w.locked(func() { w.views[strings.TrimPrefix(view, "CREATE VIEW ")] = text })
		}
		query := map[string]any{"query": statement, "useLegacySql": false, "defaultDataset": dataset}
		reply := request(t, http.MethodPost, project+"/jobs", "", map[string]any{"configuration": map[string]any{"query": query}})
		return reply.Get("status.errorResult.message").Str + reply.Get("error.message").Str
	}
	u.Path = "/" + w.Name
	w.stand(t, u, (*Front).bigquery)
}

func (w *Warehouse) onSnowflake(t testing.TB, u *url.URL) {
	server := u.Query().Get("endpoint")
	token := request(t, http.MethodPost, server+"/session/v1/login-request?schemaName=PUBLIC&databaseName="+w.Name, "",
		map[string]any{"data": map[string]any{"SESSION_PARAMETERS": map[string]any{}}}).Get("data.token").Str
	w.exec = func(statement string) string {
		return request(t, http.MethodPost, server+"/queries/v1/query-request", `Snowflake Token="`+token+`"`,
			map[string]any{"sqlText": statement}).Get("message").Str
	}
	t.Cleanup(func() { w.Exec(t, "DROP SCHEMA PUBLIC CASCADE") })
	u.Path = "/" + w.Name + "/public"
	w.stand(t, u, (*Front).snowflake)
}

func request(t testing.TB, method, address, authorization string, body any) gjson.Result {
	t.Helper()
	payload, err := json.Marshal(body)
	must(t, err)
	r, err := http.NewRequestWithContext(context.Background(), method, address, bytes.NewReader(payload))
	must(t, err)
	r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {authorization}}
	_, reply, err := exchange(r)
	must(t, err)
	return gjson.Parse(reply)
}

// exchange has an emulator serve one request at a time, among all the test
// processes. Requests side by side share a connection there, and mix up their rows.
func exchange(r *http.Request) (status int, body string, err error) {
	name := fmt.Sprintf("switchboard-emulator-%d-%s.lock", os.Getuid(), r.URL.Port())
	turn, err := os.OpenFile(filepath.Join(os.TempDir(), name), os.O_CREATE, 0o600)
	if err != nil {
		return 0, "", err
	}
	defer turn.Close()
	if err := syscall.Flock(int(turn.Fd()), syscall.LOCK_EX); err != nil {
		return 0, "", err
	}
	r = r.WithContext(context.WithoutCancel(r.Context()))
	r.Close = true
	response, err := new(http.Transport).RoundTrip(r)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return response.StatusCode, string(reply), err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
