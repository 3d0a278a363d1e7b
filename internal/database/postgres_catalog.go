package database

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// postgresPowers lists what the account, or any role that it could switch to,
// may do besides reading. Old servers let everyone create tables in public;
// that is not held against the account. Nor is a grant in a schema that it
// cannot enter, such as those that pg_cron gives everyone.
const postgresPowers = `
WITH mine AS (SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER'))
SELECT 'it is a superuser' FROM mine WHERE rolsuper
UNION ALL SELECT 'it can create roles or databases, or replicate' FROM mine WHERE rolcreaterole OR rolcreatedb OR rolreplication
UNION ALL SELECT 'it has the role ' || rolname FROM mine WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files',
	'pg_execute_server_program', 'pg_signal_backend', 'pg_write_all_data', 'pg_maintain', 'pg_create_subscription')
UNION ALL SELECT 'it can change ' || c.oid::regclass FROM mine, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
		AND has_schema_privilege(mine.oid, n.oid, 'USAGE') AND (c.relowner = mine.oid
		OR has_table_privilege(mine.oid, c.oid, 'DELETE, TRUNCATE, TRIGGER') OR has_any_column_privilege(mine.oid, c.oid, 'INSERT, UPDATE'))
UNION ALL SELECT 'it can create tables in ' || nspname FROM mine, pg_namespace n
	WHERE nspname !~ '^pg_' AND has_schema_privilege(mine.oid, n.oid, 'CREATE') AND NOT has_schema_privilege('public', n.oid, 'CREATE')
UNION ALL SELECT 'it can create schemas' FROM mine WHERE has_database_privilege(mine.oid, current_database(), 'CREATE')
LIMIT 1`

func checkPostgresAccount(ctx context.Context, conn *pgx.Conn) error {
	powers, err := readAll(func(out *collector) error { return readPostgres(ctx, conn.PgConn(), postgresPowers, out) })
	if err != nil || len(powers) == 0 {
		return err
	}
	database := conn.Config().Database
	if database == "" {
		database = conn.Config().User
	}
	return privileged(powers[0][0],
		"CREATE ROLE switchboard_reader LOGIN PASSWORD 'choose-one';",
		fmt.Sprintf("GRANT CONNECT ON DATABASE %s TO switchboard_reader;", postgresDialect.quote(database)),
		"GRANT USAGE ON SCHEMA public TO switchboard_reader;",
		"GRANT SELECT ON ALL TABLES IN SCHEMA public TO switchboard_reader;")
}

const postgresColumns = `
SELECT n.nspname, c.relname, NOT pg_table_is_visible(c.oid), c.relkind IN ('v', 'm'), obj_description(c.oid, 'pg_class'), a.attname,
	COALESCE((SELECT 'enum(' || string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder) || ')' FROM pg_enum WHERE enumtypid = a.atttypid),
		replace(replace(format_type(a.atttypid, a.atttypmod), 'character varying', 'varchar'), ' without time zone', '')),
	col_description(c.oid, a.attnum),
	EXISTS (SELECT FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)
		AND NOT EXISTS (SELECT FROM unnest(k.conkey) part WHERE NOT has_column_privilege(c.oid, part, 'SELECT')))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
	AND a.attnum > 0 AND NOT a.attisdropped AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
	AND NOT (c.relkind = 'v' AND c.oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e'))
ORDER BY 3, 1, 2, a.attnum`

const postgresKeys = `
SELECT n.nspname, c.relname, k.conname, a.attname, tn.nspname, t.relname, ta.attname
FROM pg_constraint k CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS pair(own, other, position)
	JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
	JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace tn ON tn.oid = t.relnamespace
	JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = pair.own
	JOIN pg_attribute ta ON ta.attrelid = t.oid AND ta.attnum = pair.other
WHERE k.contype = 'f' ORDER BY 1, 2, 3, pair.position`

const postgresRowSecurity = `
SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE CASE WHEN c.relrowsecurity THEN row_security_active(c.oid) END`

const postgresDefinitions = `
SELECT n.nspname, c.relname, d.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (
	SELECT '', pg_get_viewdef(c.oid) WHERE c.relkind IN ('v', 'm')
	UNION ALL SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
		WHERE adrelid = c.oid) d
WHERE c.relkind IN ('r', 'p', 'v', 'm') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'`

const postgresInheritance = `
SELECT n.nspname, c.relname, kn.nspname, k.relname
FROM pg_inherits, LATERAL (VALUES (inhparent, inhrelid), (inhrelid, inhparent)) AS pair(own, kin)
	JOIN pg_class c ON c.oid = pair.own JOIN pg_namespace n ON n.oid = c.relnamespace
	JOIN pg_class k ON k.oid = pair.kin JOIN pg_namespace kn ON kn.oid = k.relnamespace
WHERE c.relkind = 'r' AND NOT c.relispartition ORDER BY 3, 4`

const postgresTriggers = `
SELECT n.nspname, c.relname, f.prosrc FROM pg_trigger t JOIN pg_proc f ON f.oid = t.tgfoid
	JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE NOT t.tgisinternal ORDER BY t.oid`

func (p *postgres) catalog(ctx context.Context) (catalog, error) {
	ask := askerOf(ctx, p, time.UTC)
	tables, err := ask.readTables(postgresColumns, postgresKeys)
	if err == nil {
		err = ask.each(postgresRowSecurity, tables, func(t *Table, _ []string) { t.caveat.rowSecurity = true })
	}
	if err == nil && p.hides {
		err = cmp.Or(
			ask.each(postgresDefinitions, tables, setDefinition),
			ask.each(postgresInheritance, tables, func(t *Table, kin []string) { t.sharesRows = append(t.sharesRows, [2]string(kin)) }),
			ask.each(postgresTriggers, tables, func(t *Table, body []string) { t.triggers = append(t.triggers, body[0]) }))
	}
	return catalog{tables: tables}, err
}
