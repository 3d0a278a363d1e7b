package metrics

import (
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
)

// A dialect is how one engine writes what metrics need. Its texts are formats of one expression.
type dialect struct {
	// grains write the label of the day, week and so on that a time is in. A week's is its Monday.
	grains map[string]string
	// These make a local time: of Unix seconds, of a number such as 20260131, of
	// ISO text, and of a time with a zone of its own. ZONE is the reporting zone.
	epoch, digits, parse, rezone string

	// date writes a day, given in quotes, where a text is not compared with a time.
	date string

	text     string // casts to text
	lower    string // for letters of any alphabet
	contains string // takes a text and its part
	// one is the 1 that makes a division keep all of its fraction.
	one string
	// decimals says that 0.01 is exact.
	decimals bool
	// nullable is set where a LEFT JOIN gives zeros, not NULLs, for columns that cannot be NULL.
	nullable string
	// noNumber is a NULL that a UNION takes for a number.
	noNumber string
	// openings replace aggregates, with their parenthesis, that would round or give a number for no rows.
	openings map[string]string
}

func (c *Catalog) dialect() *dialect { return dialects[c.db.Dialect()] }

var dialects = map[string]*dialect{
	"SQLite": {
		grains: map[string]string{
			"day": "date(%s)", "week": "date(%s, '-6 days', 'weekday 1')", "month": "strftime('%%Y-%%m', %s)",
			"quarter": "strftime('%%Y-Q', %[1]s) || ((strftime('%%m', %[1]s) + 2) / 3)", "year": "strftime('%%Y', %s)",
		},
		epoch:  "datetime(%s, 'unixepoch', 'localtime')",
		digits: "printf('%%04d-%%02d-%%02d', %[1]s / 10000, %[1]s / 100 %% 100, %[1]s %% 100)",
		text:   "%s", lower: "unicode_lower(%s)", contains: "instr(%s, %s) > 0", one: "1.0", noNumber: "NULL",
	},
	"PostgreSQL": {
		grains: map[string]string{
			"day": "to_char(%s, 'YYYY-MM-DD')", "week": "to_char(date_trunc('week', %s), 'YYYY-MM-DD')",
			"month":   "to_char(%s, 'YYYY-MM')",
			"quarter": `to_char(%s, 'YYYY-"Q"Q')`, "year": "to_char(%s, 'YYYY')",
		},
		epoch: "to_timestamp(%s)", parse: "CAST(%s AS timestamp)", digits: "to_date(CAST(%s AS text), 'YYYYMMDD')",
		text: "CAST(%s AS text)", lower: "lower(%s)", contains: "strpos(%s, %s) > 0", one: "1.0", decimals: true,
		noNumber: "CAST(NULL AS numeric)",
	},
	"MySQL": {
		grains: map[string]string{
			"day": "DATE_FORMAT(%s, '%%Y-%%m-%%d')", "week": "DATE_FORMAT(SUBDATE(%[1]s, WEEKDAY(%[1]s)), '%%Y-%%m-%%d')",
			"month": "DATE_FORMAT(%s, '%%Y-%%m')", "quarter": "CONCAT(YEAR(%[1]s), '-Q', QUARTER(%[1]s))",
			"year": "DATE_FORMAT(%s, '%%Y')",
		},
		epoch:  "CONVERT_TZ(TIMESTAMPADD(SECOND, FLOOR(%s), TIMESTAMP '1970-01-01 00:00:00'), '+00:00', ZONE)",
		digits: "DATE(%s)",
		text:   "%s", lower: "LOWER(%s)", contains: "INSTR(%s, %s) > 0", one: "1e0", decimals: true, noNumber: "NULL",
		openings: map[string]string{"avg": "AVG(1e0 * "},
	},
	"ClickHouse": {
		grains: map[string]string{
			"day": "toString(toDate(%s))", "week": "toString(toMonday(%s))", "month": "formatDateTime(%s, '%%Y-%%m')",
			"quarter": "formatDateTime(%s, '%%Y-Q%%Q')", "year": "formatDateTime(%s, '%%Y')",
		},
		epoch: "toDateTime(toInt64(%s), ZONE)", digits: "YYYYMMDDToDate(%s)",
		parse: "parseDateTimeBestEffortOrNull(%s, ZONE)", rezone: "toTimeZone(%s, ZONE)",
		text: "toString(%s)", lower: "lowerUTF8(%s)", contains: "position(%s, %s) > 0", one: "1.0",
		nullable: "toNullable(%s)", noNumber: "NULL",
		openings: map[string]string{"sum": "sumOrNull(", "avg": "avgOrNull(", "min": "minOrNull(", "max": "maxOrNull("},
	},
	"Trino": {
		grains: map[string]string{
			"day": "date_format(%s, '%%Y-%%m-%%d')", "week": "date_format(date_trunc('week', %s), '%%Y-%%m-%%d')",
			"month": "date_format(%s, '%%Y-%%m')", "quarter": "format('%%d-Q%%d', year(%[1]s), quarter(%[1]s))",
			"year": "date_format(%s, '%%Y')",
		},
		epoch: "from_unixtime(%s, ZONE)", digits: "date_parse(CAST(%s AS varchar), '%%Y%%m%%d')", date: "DATE %s",
		parse: "CAST(replace(substr(%s, 1, 19), 'T', ' ') AS timestamp)",
		text:  "CAST(%s AS varchar)", lower: "lower(%s)", contains: "strpos(%s, %s) > 0", one: "1e0", decimals: true, noNumber: "NULL",
		openings: map[string]string{"avg": "AVG(1e0 * "},
	},
	"BigQuery": {
		grains: map[string]string{
			"day":   "FORMAT_DATE('%%Y-%%m-%%d', DATE(%s))",
			"week":  "FORMAT_DATE('%%Y-%%m-%%d', DATE_SUB(DATE(%[1]s), INTERVAL MOD(EXTRACT(DAYOFWEEK FROM DATE(%[1]s)) + 5, 7) DAY))",
			"month": "FORMAT_DATE('%%Y-%%m', DATE(%s))", "year": "FORMAT_DATE('%%Y', DATE(%s))",
			"quarter": "CONCAT(FORMAT_DATE('%%Y-Q', DATE(%[1]s)), CAST(EXTRACT(QUARTER FROM DATE(%[1]s)) AS STRING))",
		},
		epoch:  "DATETIME(TIMESTAMP_SECONDS(CAST(FLOOR(%s) AS INT64)), ZONE)",
		digits: "PARSE_DATE('%%Y%%m%%d', CAST(%s AS STRING))", parse: "CAST(SUBSTR(%s, 1, 19) AS DATETIME)",
		text: "CAST(%s AS STRING)", lower: "LOWER(%s)", contains: "STRPOS(%s, %s) > 0", one: "1.0", noNumber: "NULL",
	},
	"Snowflake": {
		grains: map[string]string{
			// DATE_TRUNC would follow the account's own start of the week.
			"day": "TO_VARCHAR(TO_DATE(%s))", "week": "TO_VARCHAR(TO_DATE(DATEADD(day, 1 - DAYOFWEEKISO(%[1]s), %[1]s)))",
			"month": "LEFT(TO_VARCHAR(TO_DATE(%s)), 7)", "quarter": "YEAR(%[1]s) || '-Q' || QUARTER(%[1]s)", "year": "TO_VARCHAR(YEAR(%s))",
		},
		epoch:  "convert_timezone('UTC', ZONE, DATEADD(second, FLOOR(%s), '1970-01-01'::TIMESTAMP_NTZ))",
		digits: "TO_DATE(CAST(%s AS VARCHAR), 'YYYYMMDD')", parse: "CAST(LEFT(%s, 19) AS TIMESTAMP_NTZ)",
		text: "CAST(%s AS VARCHAR)", lower: "LOWER(%s)", contains: "CONTAINS(%s, %s)", one: "1::FLOAT", decimals: true, noNumber: "NULL",
		openings: map[string]string{"avg": "AVG(1::FLOAT * "},
	},
}

// aggregates applies the openings.
func (d *dialect) aggregates(expr tokens) {
	for i, t := range expr {
		opening := d.openings[strings.ToLower(t.Raw)]
		if t.Kind == definitions.Function && opening != "" && !expr[i+2].Is("distinct", "all", "not") {
			name, rest, _ := strings.Cut(opening, "(")
			expr[i].Raw, expr[i+2].Raw = name, rest+expr[i+2].Raw
		}
	}
}
