package database

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The catalog is read with SHOW and DESCRIBE. INFORMATION_SCHEMA would wake a warehouse, which is billed.

// snowflakePage is the most rows that one SHOW gives.
const snowflakePage = 10_000

// show returns a statement's rows by the names of their columns, in lower case.
func (e *snowflakeEngine) show(ctx context.Context, format string, args ...any) ([]map[string]string, error) {
	conn, err := e.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var result *Result
	rows, err := readAll(func(out *collector) error {
		result = &out.result
		return readSnowflake(ctx, conn, fmt.Sprintf(format, args...), time.UTC, out)
	})
	return mapped(rows, func(row []string) map[string]string {
		named := map[string]string{}
		for i, name := range result.Columns {
			named[strings.ToLower(name)] = row[i]
		}
		return named
	}), err
}

func (e *snowflakeEngine) named(parts ...string) string {
	return strings.Join(mapped(append([]string{snowflakeName(e.config.Database)}, parts...), snowflakeDialect.quote), ".")
}

// inspect follows the session's roles, and those that they hold, to a grant that changes the database or the account.
func (e *snowflakeEngine) inspect(ctx context.Context) error {
	rows, err := e.show(ctx, "SELECT CURRENT_ROLE() AS main, CURRENT_SECONDARY_ROLES() AS others")
	if err != nil {
		return err
	}
	var roles []string
	for _, name := range append(strings.Split(gjson.Get(rows[0]["others"], "roles").Str, ","), rows[0]["main"], "PUBLIC") {
		if role := "ROLE " + snowflakeDialect.ident(name); name != "" && !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
	}
	database := snowflakeDialect.ident(snowflakeName(e.config.Database))
	changes := strings.Fields("OWNERSHIP ALL INSERT UPDATE DELETE TRUNCATE WRITE MODIFY CREATE MANAGE APPLY")
	for i := 0; i < len(roles); i++ {
		grants, err := e.show(ctx, "SHOW GRANTS TO %s", roles[i])
		if err != nil {
			return err
		}
		for _, grant := range grants {
			on, name := grant["granted_on"], grant["name"]
			verb, _, _ := strings.Cut(grant["privilege"], " ")
			ours := strings.HasPrefix(name+".", database+".")
			if slices.Contains(changes, verb) && (ours || on == "ACCOUNT") {
				return e.refuse(fmt.Sprintf("the %s has %s on %s", strings.Replace(roles[i], "ROLE", "role", 1), grant["privilege"], name), database)
			}
			role := strings.ReplaceAll(on, "_", " ") + " " + name
			if verb == "USAGE" && (on == "ROLE" || on == "DATABASE_ROLE" && ours) && !slices.Contains(roles, role) {
				roles = append(roles, role)
			}
		}
	}
	return nil
}

func (e *snowflakeEngine) refuse(power, database string) error {
	const to = " TO ROLE switchboard_reader;"
	fix := []string{
		"CREATE ROLE switchboard_reader;",
		"GRANT USAGE ON WAREHOUSE " + cmp.Or(e.config.Warehouse, "<warehouse>") + to,
		"GRANT USAGE ON DATABASE " + database + to,
	}
	for _, grant := range []string{"USAGE ON %s SCHEMAS", "SELECT ON %s TABLES", "SELECT ON %s VIEWS"} {
		for _, which := range []string{"ALL", "FUTURE"} {
			fix = append(fix, "GRANT "+fmt.Sprintf(grant, which)+" IN DATABASE "+database+to)
		}
	}
	return privileged(power, append(fix,
		"CREATE USER switchboard TYPE = SERVICE DEFAULT_ROLE = switchboard_reader RSA_PUBLIC_KEY = '<public key>';",
		"GRANT ROLE switchboard_reader TO USER switchboard;")...)
}

func (e *snowflakeEngine) schemas(ctx context.Context) ([]string, error) {
	rows, err := e.show(ctx, "SHOW SCHEMAS IN DATABASE %s", e.named())
	if err != nil {
		return nil, unavailable(err)
	}
	return mapped(rows, func(row map[string]string) string { return row["name"] }), nil
}

func (e *snowflakeEngine) list(ctx context.Context, schema string) (tables []Table, err error) {
	if err := e.check(ctx, e.inspect); err != nil {
		return nil, err
	}
	for _, kind := range []string{"TABLES", "VIEWS"} {
		for after := ""; ; {
			rows, err := e.show(ctx, "SHOW %s IN SCHEMA %s LIMIT %d%s", kind, e.named(schema), snowflakePage, after)
			if err != nil {
				return nil, unavailable(err)
			}
			for _, row := range rows {
				// A dynamic table is made from others, as a view is, but its text is not listed.
				t := Table{schema: schema, Name: row["name"], Comment: row["comment"], View: kind == "VIEWS" || row["is_dynamic"] == "Y",
					definition: row["text"], stamp: row["created_on"] + row["text"] + row["comment"]}
				if keys := row["cluster_by"]; keys != "" {
					t.layout = "Clustered by " + strings.TrimPrefix(keys, "LINEAR") + ": filter on that to scan less. "
				}
				tables = append(tables, t)
			}
			if len(rows) < snowflakePage {
				break
			}
			after = " FROM " + snowflakeDialect.literal(rows[len(rows)-1]["name"])
		}
	}
	return tables, nil
}

func (e *snowflakeEngine) describe(ctx context.Context, tables []Table) error {
	err := inParallel(ctx, len(tables), func(ctx context.Context, i int) error {
		t := &tables[i]
		rows, err := e.show(ctx, "DESCRIBE TABLE %s", e.named(t.schema, t.Name))
		for _, row := range rows {
			kind := strings.NewReplacer("NUMBER(38,0)", "INTEGER", "(16777216)", "").Replace(row["type"])
			t.Columns = append(t.Columns, Column{Name: row["name"], Type: kind, Comment: row["comment"], formula: row["expression"]})
			if row["primary key"] == "Y" {
				t.PrimaryKey = append(t.PrimaryKey, row["name"])
			}
		}
		return unlessRefused(ctx, err)
	})
	if err != nil {
		return err
	}
	rows, err := e.show(ctx, "SHOW IMPORTED KEYS IN SCHEMA %s", e.named(tables[0].schema))
	place := func(row map[string]string) int { n, _ := strconv.Atoi(row["key_sequence"]); return n }
	slices.SortStableFunc(rows, func(a, b map[string]string) int {
		return cmp.Or(cmp.Compare(a["fk_name"], b["fk_name"]), place(a)-place(b))
	})
	index := byID(tables)
	for _, row := range rows {
		if t := index[tableID{row["fk_schema_name"], row["fk_table_name"]}]; t != nil && row["pk_database_name"] == row["fk_database_name"] {
			to := nameFrom(e.home, row["pk_schema_name"], row["pk_table_name"])
			t.addForeignKey(row["fk_name"], row["fk_column_name"], to, row["pk_column_name"])
		}
	}
	return unlessRefused(ctx, err)
}
