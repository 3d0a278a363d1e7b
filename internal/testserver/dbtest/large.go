package dbtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"testing"
)

// A LargeCatalog is a BigQuery dataset of 10,000 empty tables with 20 columns each, such
// as "billing_refund_weekly_eu". It needs no emulator, and answers each query with 742.
type LargeCatalog struct {
	URL string
	// Held, if set, returns a channel that a request for a table's columns waits on.
	Held func(table string) <-chan struct{}
}

var nameParts = [4][]string{
	strings.Fields("billing sales support marketing finance product shipping hiring security partner"),
	strings.Fields("refund order ticket campaign invoice session parcel contract incident payment"),
	strings.Fields("raw staged hourly daily weekly monthly snapshot history summary audit"),
	strings.Fields("us eu uk kr jp br india canada mexico global"),
}

func largeName(n int) string {
	return nameParts[0][n/1000] + "_" + nameParts[1][n/100%10] + "_" + nameParts[2][n/10%10] + "_" + nameParts[3][n%10]
}

// NewLargeCatalog serves one until the test ends.
func NewLargeCatalog(t testing.TB) *LargeCatalog {
	c := &LargeCatalog{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, c.reply(r)) // the client may have gone
	}))
	t.Cleanup(server.Close)
	c.URL = "bigquery://test/main?endpoint=" + server.URL
	return c
}

func (c *LargeCatalog) reply(r *http.Request) string {
	var items []string
	switch folder, name := path.Split(r.URL.Path); {
	case name == "tables":
		from, _ := strconv.Atoi(r.URL.Query().Get("pageToken"))
		for n := from; n < from+1000; n++ {
			items = append(items, fmt.Sprintf(`{"type": "TABLE", "tableReference": {"tableId": %q}}`, largeName(n)))
		}
		next := strings.Replace(fmt.Sprint(from+1000), "10000", "", 1)
		return fmt.Sprintf(`{"tables": [%s], "nextPageToken": %q}`, strings.Join(items, ","), next)
	case name == "jobs":
		return `{"statistics": {"query": {"statementType": "SELECT"}}}`
	case strings.HasSuffix(folder, "/queries/"):
		return `{"jobComplete": true, "schema": {"fields": [{"name": "n", "type": "INTEGER"}]}, "rows": [{"f": [{"v": "742"}]}]}`
	case r.Method == http.MethodGet && strings.HasSuffix(folder, "/tables/"):
		if c.Held != nil {
			select {
			case <-c.Held(name):
			case <-r.Context().Done():
			}
		}
		for i, word := range nameParts[1] {
			items = append(items, fmt.Sprintf(`{"name": "%s_id", "type": "INTEGER", "description": "The %[1]s that it belongs to"}`, word),
				fmt.Sprintf(`{"name": "%s_%s_amount", "type": "NUMERIC"}`, nameParts[0][i], strings.Split(name, "_")[1]))
		}
		return fmt.Sprintf(`{"description": "Rows of %s", "schema": {"fields": [%s]}}`,
			strings.ReplaceAll(name, "_", " "), strings.Join(items, ","))
	}
	return "{}"
}
