package database

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

func (e *bigqueryEngine) table(dataset, name string) string {
	return resource("projects", e.project, "datasets", dataset, "tables", name)
}

// inspect asks what the account may do to a table, which has the grants of its dataset and its project.
func (e *bigqueryEngine) inspect(ctx context.Context) error {
	datasets := []string{e.home}
	if e.home == "" {
		var err error
		if datasets, err = e.schemas(ctx); err != nil {
			return err
		}
	}
	return inParallel(ctx, len(datasets), func(ctx context.Context, i int) error {
		dataset := datasets[i]
		if dataset != e.home && len(e.include) > 0 && !e.include.reaches(dataset) {
			return nil
		}
		first, err := e.api.call(ctx, http.MethodGet, resource("projects", e.project, "datasets", dataset, "tables"),
			url.Values{"maxResults": {"1"}}, nil)
		name := first.Get("tables.0.tableReference.tableId").Str
		if err != nil || name == "" {
			return err
		}
		held, err := e.api.call(ctx, http.MethodPost, e.table(dataset, name)+":testIamPermissions", nil,
			object{"permissions": []string{"bigquery.tables.updateData", "bigquery.tables.update", "bigquery.tables.delete"}})
		if err != nil || !held.Get("permissions.0").Exists() {
			return err
		}
		member := fmt.Sprintf("serviceAccount:switchboard-reader@%s.iam.gserviceaccount.com", e.billing)
		return privileged(fmt.Sprintf("it has %s on %s.%s", held.Get("permissions.0").Str, dataset, name),
			"gcloud iam service-accounts create switchboard-reader --project "+e.billing,
			fmt.Sprintf("gcloud projects add-iam-policy-binding %s --member %s --role roles/bigquery.jobUser", e.billing, member),
			fmt.Sprintf("GRANT `roles/bigquery.dataViewer` ON SCHEMA `%s.%s` TO %q;", e.project, dataset, member))
	})
}

func (e *bigqueryEngine) schemas(ctx context.Context) (names []string, err error) {
	err = e.api.each(ctx, resource("projects", e.project, "datasets"), "datasets", func(dataset gjson.Result) {
		names = append(names, dataset.Get("datasetReference.datasetId").Str)
	})
	return names, err
}

func (e *bigqueryEngine) list(ctx context.Context, dataset string) (tables []Table, err error) {
	if err := e.check(ctx, e.inspect); err != nil {
		return nil, err
	}
	err = e.api.each(ctx, resource("projects", e.project, "datasets", dataset, "tables"), "tables", func(t gjson.Result) {
		tables = append(tables, Table{schema: dataset, Name: t.Get("tableReference.tableId").Str,
			View: strings.HasSuffix(t.Get("type").Str, "VIEW"), stamp: t.Get("creationTime").Str})
	})
	return tables, err
}

func (e *bigqueryEngine) describe(ctx context.Context, tables []Table) error {
	return inParallel(ctx, len(tables), func(ctx context.Context, i int) error {
		t := &tables[i]
		found, err := e.api.call(ctx, http.MethodGet, e.table(t.schema, t.Name), nil, nil)
		if err != nil {
			return unlessRefused(ctx, err)
		}
		t.layout, t.Comment = bigqueryLayout(found), found.Get("description").Str
		t.definition = cmp.Or(found.Get("view.query").Str, found.Get("materializedView.query").Str)
		for _, copied := range []string{"snapshotDefinition", "cloneDefinition"} {
			if base := found.Get(copied + ".baseTableReference"); base.Exists() {
				t.sharesRows = append(t.sharesRows, [2]string{base.Get("datasetId").Str, base.Get("tableId").Str})
			}
		}
		for _, f := range bigqueryFields(found.Get("schema")) {
			t.Columns = append(t.Columns, Column{Name: f.name, Type: f.written(), Comment: f.comment("")})
		}
		for _, column := range found.Get("tableConstraints.primaryKey.columns").Array() {
			t.PrimaryKey = append(t.PrimaryKey, column.Str)
		}
		for n, key := range found.Get("tableConstraints.foreignKeys").Array() {
			to := nameFrom(e.home, key.Get("referencedTable.datasetId").Str, key.Get("referencedTable.tableId").Str)
			for _, pair := range key.Get("columnReferences").Array() {
				t.addForeignKey(fmt.Sprint(n), pair.Get("referencingColumn").Str, to, pair.Get("referencedColumn").Str)
			}
		}
		return nil
	})
}

// bigqueryLayout tells a model which filters make a scan of the table cheaper.
func bigqueryLayout(table gjson.Result) (note string) {
	if byTime := table.Get("timePartitioning"); byTime.Exists() {
		note = partitionNote(cmp.Or(byTime.Get("field").Str, "_PARTITIONTIME"))
	} else if column := table.Get("rangePartitioning.field").Str; column != "" {
		note = partitionNote(column)
	}
	if table.Get("requirePartitionFilter").Bool() || table.Get("timePartitioning.requirePartitionFilter").Bool() {
		note += "That filter is required. "
	}
	if columns := table.Get("clustering.fields").Array(); len(columns) > 0 {
		note += "Clustered by " + strings.Join(mapped(columns, gjson.Result.String), ", ") + ". "
	}
	return note
}
