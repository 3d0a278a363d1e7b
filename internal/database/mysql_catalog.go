package database

import "context"

// The catalog's names compare without case, yet two tables may differ only in it.
const mysqlColumns = `
SELECT CAST(c.table_schema AS CHAR), CAST(c.table_name AS CHAR), 0, t.table_type = 'VIEW',
	CAST(IF(t.table_type = 'VIEW', '', t.table_comment) AS CHAR), CAST(c.column_name AS CHAR),
	CAST(c.column_type AS CHAR), CAST(c.column_comment AS CHAR), c.column_key = 'PRI'
FROM information_schema.columns c JOIN information_schema.tables t
	ON t.table_name = c.table_name AND HEX(t.table_name) = HEX(c.table_name)
WHERE c.table_schema = DATABASE() AND t.table_schema = DATABASE() AND c.privileges LIKE '%select%'
ORDER BY 2, HEX(c.table_name), c.ordinal_position`

const mysqlKeys = `
SELECT CAST(table_schema AS CHAR), CAST(table_name AS CHAR), CAST(constraint_name AS CHAR), CAST(column_name AS CHAR),
	CAST(referenced_table_schema AS CHAR), CAST(referenced_table_name AS CHAR), CAST(referenced_column_name AS CHAR)
FROM information_schema.key_column_usage WHERE table_schema = DATABASE() AND referenced_table_name IS NOT NULL
ORDER BY 2, 3, ordinal_position`

// A view's text is empty for an account without SHOW VIEW.
const mysqlDefinitions = `
SELECT CAST(table_schema AS CHAR), CAST(table_name AS CHAR), '', CAST(view_definition AS CHAR)
FROM information_schema.views WHERE table_schema = DATABASE()
UNION ALL SELECT CAST(table_schema AS CHAR), CAST(table_name AS CHAR), CAST(column_name AS CHAR),
	CAST(generation_expression AS CHAR)
FROM information_schema.columns WHERE table_schema = DATABASE() AND generation_expression <> ''`

func (m *mysqlEngine) catalog(ctx context.Context) (catalog, error) {
	ask := askerOf(ctx, m, m.zone)
	tables, err := ask.readTables(mysqlColumns, mysqlKeys)
	if err == nil && m.hides {
		err = ask.each(mysqlDefinitions, tables, setDefinition)
	}
	return catalog{tables: tables}, err
}
