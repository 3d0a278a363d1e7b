package database_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
)

func TestWarehouseSettingsAreChecked(t *testing.T) {
	t.Parallel()
	for want, cfg := range map[string]database.Config{
		"the catalog":            {URL: "trino://ada@127.0.0.1"},
		"only with TLS":          {URL: "trino://ada:hunter2@127.0.0.1/lake?tls=false"},
		`unknown option "role"`:  {URL: "trino://ada@127.0.0.1/lake?role=x"},
		"needs credentials":      {URL: "bigquery://acme/sales"},
		"a loopback address":     {URL: "bigquery://acme/sales?endpoint=http://bigquery.invalid"},
		"a private key's file":   {URL: "snowflake://ada@acme/sales"},
		"auth=token|oauth":       {URL: "snowflake://ada:hunter2@acme/sales?auth=browser"},
		"take a key file":        {URL: "shop.sqlite", Credentials: "key.json"},
		"cannot say what a":      {URL: "shop.sqlite", MaxScanBytes: 1},
		"include: want a patter": {URL: "shop.sqlite", Include: []string{"[a"}},
	} {
		_, err := database.Open(cfg)
		wantText(t, fmt.Sprint(err), want)
		wantNone(t, want, fmt.Sprint(err), "hunter2")
	}
}

func TestInclude(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{Include: []string{"ORD*", "numbers"}})
		must(t, db.Check(t.Context()))
		wantText(t, f.folded(asJSON(schemaOf(t, db).Names())), `["numbers","orders"]`)
		wantText(t, fmt.Sprint(f.open(t, database.Config{Include: []string{"orders", "fct_*"}}).Check(t.Context())), "matches fct_*")
	})
}

func TestAViewThatIsNotIncludedStillPassesOnWhatIsHidden(t *testing.T) {
	eachBilled(t, func(t *testing.T, f *fixture) {
		f.exec(t, "CREATE VIEW pay AS SELECT salary AS amount FROM customers", "CREATE VIEW report AS SELECT amount FROM pay")
		db := f.open(t, database.Config{Include: []string{"report", "orders"}, Hide: []string{"customers.salary"}})
		wantText(t, f.folded(asJSON(schemaOf(t, db).Names())), `["orders"]`)
	})
}

func privateKey(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// savedOnWindows writes a file with a byte order mark and CRLF.
func savedOnWindows(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "key")
	must(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600))
	return path
}

func TestBigQuerySignsInWithAKeyFile(t *testing.T) {
	t.Parallel()
	f := newBigQuery(t)
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "granted", "token_type": "Bearer", "expires_in": 3600}`)
	}))
	defer tokens.Close()
	key := asJSON(map[string]string{"type": "service_account", "client_email": "a@b", "private_key": privateKey(t), "token_uri": tokens.URL})
	wantRows(t, f.open(t, database.Config{Credentials: savedOnWindows(t, key)}), sumQuery, "[[742]]")
	wantText(t, f.Seen(), "/jobs Bearer granted")
	wantError(t, f.open(t, database.Config{Credentials: savedOnWindows(t, `{"type": "other"}`)}), sumQuery, "not the JSON key")
}

func TestSnowflakeSignsInWithoutLookingAround(t *testing.T) {
	t.Parallel()
	f := newSnowflake(t)
	u, err := url.Parse(f.reader)
	must(t, err)
	wantRows(t, f.open(t, database.Config{URL: f.reader + "&auth=token"}), sumQuery, "[[742]]")
	u.User = url.User("reader")
	wantRows(t, f.open(t, database.Config{URL: u.String(), Credentials: savedOnWindows(t, privateKey(t))}), sumQuery, "[[742]]")
	wantText(t, f.Seen(), "PROGRAMMATIC_ACCESS_TOKEN", "SNOWFLAKE_JWT", `"PLATFORM":["disabled"]`)
	wantError(t, f.open(t, database.Config{URL: u.String(), Credentials: savedOnWindows(t, "hunter2")}), sumQuery, "not an unencrypted RSA")
}

func TestBigQuerysCatalog(t *testing.T) {
	t.Parallel()
	f := newBigQuery(t)
	f.Answer("/tables/orders", `{"description": "one for each basket", "timePartitioning": {"field": "placed"}, "requirePartitionFilter": true,
		"schema": {"fields": [{"name": "id", "type": "INTEGER"}, {"name": "customer_id", "type": "INTEGER", "description": "who paid"},
			{"name": "placed", "type": "DATE"}, {"name": "items", "type": "RECORD", "mode": "REPEATED",
				"fields": [{"name": "sku", "type": "STRING", "description": "as on the label"}]}]},
		"tableConstraints": {"primaryKey": {"columns": ["id"]}, "foreignKeys": [{
			"referencedTable": {"datasetId": "`+f.name+`", "tableId": "customers"},
			"columnReferences": [{"referencingColumn": "customer_id", "referencedColumn": "id"}]}]}}`)
	f.Answer("/tables/orders/data", `{"totalRows": "0"}`)
	schema := schemaOf(t, f.open(t, database.Config{}))
	wantText(t, schema.Describe("orders"), "Partitioned by placed", "required", "one for each basket", "id INT64 PRIMARY KEY",
		"REFERENCES customers(id)", "who paid", "items ARRAY<STRUCT<sku STRING>>", "UNNEST", "sku: as on the label")
	short, _, _ := schema.Pick("", len(schema.Describe())-1, func(text string) int { return len(text) })
	wantText(t, short, "items ARRAY<STRUCT<sku STRING>>) -- Partitioned by placed")
	wantNone(t, "the schema", schemaOf(t, f.open(t, database.Config{Hide: []string{"orders.placed"}})).Describe(), "placed")
}

func TestSnowflakesCatalog(t *testing.T) {
	t.Parallel()
	f := newSnowflake(t)
	f.Answer("SHOW TABLES", `SELECT 'ORDERS' AS name, 'one for each basket' AS comment, 'LINEAR(ID)' AS cluster_by
		UNION ALL SELECT 'CUSTOMERS', '', ''`)
	f.Answer(`."ORDERS"`, `SELECT 'ID' AS "name", 'NUMBER(38,0)' AS "type", 'Y' AS "primary key", '' AS "comment"
		UNION ALL SELECT 'CUSTOMER_ID', 'NUMBER(38,0)', 'N', 'who paid'`)
	f.Answer("SHOW IMPORTED KEYS", `SELECT 'K' AS fk_name, 'PUBLIC' AS fk_schema_name, 'ORDERS' AS fk_table_name,
		'CUSTOMER_ID' AS fk_column_name, 'PUBLIC' AS pk_schema_name, 'CUSTOMERS' AS pk_table_name, 'ID' AS pk_column_name`)
	wantText(t, schemaOf(t, open(t, database.Config{URL: f.reader})).Describe("orders"),
		"Clustered by (ID)", "one for each basket", "ID INTEGER PRIMARY KEY", "REFERENCES CUSTOMERS(ID)", "who paid")
}
