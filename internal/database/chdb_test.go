package database_test

import (
	"testing"

	"github.com/switchboard/switchboard/internal/database"
)

func TestACurrentClickHouse(t *testing.T) {
	t.Parallel()
	f := clickHouseAt(t, "CHDB")
	f.exec(t, `CREATE TABLE events (id Int32, at DateTime64(3, 'UTC'), secret String, body JSON(max_dynamic_paths = 1), extra Dynamic(max_types = 0))
		ENGINE = ReplacingMergeTree ORDER BY id`,
		`INSERT INTO events SELECT 1, '2026-02-28 23:00:00.250', 'x', '{"seen":"2026-03-01 08:15:30","n":9007199254740993,"s":"한글<"}',
			toDateTime('2026-03-01 08:15:30')
		UNION ALL SELECT 2, '2026-03-01 06:00:00', 'y', '{}', NULL`)
	db := f.open(t, database.Config{Zone: zoneNamed(t, "Asia/Seoul"), Hide: []string{"events.secret"}})
	for query, want := range map[string]string{
		"SELECT body.seen, body.n, body.s, extra FROM events FINAL ORDER BY id DESC": `[[null,null,null,null],` +
			`["2026-03-01 08:15:30",9007199254740993,"한글\u003c","2026-03-01 08:15:30"]]`,
		"SELECT body FROM events WHERE id = 1":                                               asJSON([][]string{{`{"n":9007199254740993,"s":"한글<","seen":"2026-03-01 08:15:30"}`}}),
		"SELECT '007'::Dynamic, 1.25::Dynamic, 'a'::Variant(String, Date), '08:15:30'::Time": `[["007",1.25,"a","08:15:30"]]`,

		"SELECT at FROM events WHERE id = 1":                                                                 `[["2026-03-01 08:00:00.25"]]`,
		"SELECT count() FROM events WHERE at::Date = '2026-03-01'":                                           "[[2]]",
		"SELECT count() FROM events WHERE at >= '2026-03-01' AND at < '2026-03-02 00:00:00'":                 "[[2]]",
		"SELECT count() FROM events WHERE at >= toDate('2026-03-01')":                                        "[[2]]",
		"SELECT COLUMNS('^(id|sec)') FROM events WHERE id = 1":                                               "[[1]]",
		"FROM events SELECT max(length(toString(tuple(*)))) > 0, countIf(toString(tuple(*)) LIKE '%''x''%')": "[[1,0]]",
	} {
		wantRows(t, db, query, want)
	}
	r, err := db.QueryWith(t.Context(), "SELECT id FROM events WHERE id IN (:ids) AND id NOT IN (:none)",
		map[string][]any{"ids": {"2", "x", "3000000000"}, "none": {}})
	if got := asJSON(r.Rows); err != nil || got != "[[2]]" {
		t.Errorf("with lists: %s, %v", got, err)
	}
	wantText(t, schemaOf(t, db).Describe("events"), "ReplacingMergeTree")
}
