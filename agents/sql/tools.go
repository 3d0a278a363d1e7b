package sql

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/sjson"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
)

type toolbox struct{ metrics, change, run, find, list, describe, join, draw, pivot, export agents.Tool }

func (e *expert) newToolbox() toolbox {
	t := toolbox{
		metrics:  databaseTool(e, metricsTool, "Compute defined metrics. Prefer it to SQL where it can answer.", e.queryMetrics),
		change:   databaseTool(e, changeTool, "Break a metric's change between two periods down by every dimension.", e.explainChange),
		run:      databaseTool(e, "run_sql", "Run one read-only SQL query.", e.runSQL),
		find:     databaseTool(e, "find_values", "See how a name or other text is spelt in a column.", findValues),
		list:     databaseTool(e, "list_tables", "List the names of the tables.", listTables),
		describe: databaseTool(e, "describe_tables", "Show the columns and keys of tables.", describeTables),
		join: agents.NewTool(joinTool, "Run SQLite SQL over results (r1, r2…) and uploaded tables: to cut one down, or to join sources.",
			e.queryResults),
		draw:   agents.NewTool(chartTool, "Attach a chart of a result.", e.drawChart),
		pivot:  agents.NewTool(pivotTool, "Show a result with one column's values across the top.", pivotResult),
		export: agents.NewTool(exportTool, "Attach all rows of a result as a file, if one is asked for.", e.exportResult),
	}
	hasRows := func(ctx context.Context, w agents.Work) bool {
		return len(w.Queries) > 0 || !e.cramped(ctx) && len(results.From(ctx)) > 0
	}
	// Where these are not offered, code makes the calls.
	roomy := func(ctx context.Context, w agents.Work) bool { return !e.cramped(ctx) && hasRows(ctx, w) }
	t.draw.Usable, t.pivot.Usable, t.export.Usable = hasRows, roomy, roomy
	t.change.Usable = func(ctx context.Context, _ agents.Work) bool { return !e.held(ctx) }
	t.join.Usable = func(ctx context.Context, w agents.Work) bool {
		return roomy(ctx, w) || len(spreadsheets(ctx)) > 1 || namesResult(ctx, w.Question)
	}
	return t
}

// cramped reports whether the conversation's model is too small, or its window too short, for tools that are seldom needed.
func (e *expert) cramped(ctx context.Context) bool {
	const roomy = 8192
	return e.held(ctx) || agents.ScopeOf(ctx).ModelOr(e.Model).Info().ContextTokens < roomy
}

// offer returns the tools for a conversation. partial says that the prompt lacks some tables,
// and cramped that the model should be spared what is optional.
func (t toolbox) offer(sources []*source, partial, cramped bool) []agents.Tool {
	if len(sources) == 0 {
		return nil
	}
	if cramped {
		t.run.Parameters, _ = sjson.DeleteBytes(t.run.Parameters, "properties.title") // the schema is the package's own
	}
	tools := append(t.offerMetrics(sources), t.run)
	if slices.ContainsFunc(sources, func(s *source) bool { return !s.needsApproval() }) {
		tools = append(tools, t.find)
	}
	if partial {
		tools = append(tools, t.list, t.describe)
	}
	if len(sources) > 1 {
		for i := range tools {
			tools[i].Parameters = withDatabase(tools[i].Parameters, names(sources))
		}
	}
	return append(tools, t.join, t.draw, t.pivot, t.export)
}

// withDatabase adds a first, required argument that names one of the databases.
func withDatabase(parameters json.RawMessage, databases []string) json.RawMessage {
	// Neither conversion can fail: the schema is the package's own.
	var schema jsonschema.Schema
	_ = json.Unmarshal(parameters, &schema)
	choice := &jsonschema.Schema{Type: "string"}
	for _, name := range databases {
		choice.Enum = append(choice.Enum, name)
	}
	schema.Properties["database"] = choice
	schema.Required = slices.Insert(schema.Required, 0, "database")
	schema.PropertyOrder = schema.Required
	parameters, _ = json.Marshal(&schema)
	return parameters
}

// A target is the database that a tool call is for, open while the call lasts.
type target struct {
	*source
	db *database.DB
	// bound, if set, is how the call's statement runs.
	bound *binding
	// copied has the ids of the uploads that a workspace holds.
	copied []string
}

// inputs is the [agents.Query.Inputs] of the call's statement.
func (t target) inputs() string {
	var lists map[string][]any
	if t.bound != nil {
		lists = t.bound.values
	}
	if lists == nil && t.copied == nil && t.upload.ID == "" {
		return ""
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", t.upload.ID, t.copied, lists)))
}

// addressed is the argument that every tool on a database takes. The model is
// shown it only where there are several to choose from.
type addressed struct {
	Database string `json:"database,omitempty"`
}

func (a addressed) address() string { return a.Database }

// databaseTool makes a tool that acts on the database that its call names. A embeds [addressed].
func databaseTool[A interface{ address() string }](
	e *expert, name, description string, run func(context.Context, target, agents.Work, A) (agents.Result, error),
) agents.Tool {
	tool := agents.NewTool(name, description, func(ctx context.Context, w agents.Work, args A) (result agents.Result, err error) {
		s, err := e.source(ctx, args.address())
		if err != nil {
			return result, err
		}
		db, release, err := s.open(ctx)
		if err == nil {
			defer release()
			result, err = run(ctx, target{source: s, db: db}, w, args)
			label(ctx, w, result.Queries)
			result.Warnings = append(result.Warnings, scanWarnings(ctx, s.name, err)...)
		}
		if errors.Is(err, database.ErrUnavailable) {
			err = unavailable(ctx, s, err)
			result.Notes = []string{err.Error()}
		}
		return result, err
	})
	tool.Parameters, _ = sjson.DeleteBytes(tool.Parameters, "properties.database") // the schema is the package's own
	return tool
}

type valueSearch struct {
	addressed
	Table  string `json:"table"`
	Column string `json:"column"`
	Text   string `json:"text"`
}

func findValues(ctx context.Context, t target, _ agents.Work, args valueSearch) (agents.Result, error) {
	agents.Status(ctx, "%s", notice.LookingUpValues.Text(ctx, t.name))
	values, err := t.db.FindValues(database.About(ctx, "", args.Table), args.Table, args.Column, args.Text)
	if err != nil || len(values) == 0 {
		return agents.Result{Text: "No stored value is like that."}, err
	}
	list := strings.Join(values, "\n")
	return agents.Result{Text: "Some stored values, closest first:", Data: list, Evidence: agents.Evidence{Facts: []string{list}}}, nil
}

// maxLookupTokens bounds what a look at the schema adds to the prompt.
const maxLookupTokens = 2000

type tableFilter struct {
	addressed
	Containing string `json:"containing,omitempty" jsonschema:"part of a name"`
}

func listTables(ctx context.Context, t target, _ agents.Work, args tableFilter) (agents.Result, error) {
	schema, err := t.schema(database.About(ctx, args.Containing), t.db)
	if err != nil {
		return agents.Result{}, err
	}
	matching := slices.DeleteFunc(slices.Clone(t.described(schema).Names()), func(name string) bool {
		return !strings.Contains(strings.ToLower(name), strings.ToLower(args.Containing))
	})
	count := fmt.Sprintf("%d of %d tables.", len(matching), len(schema.Tables))
	if n := schema.Pending(); n > 0 {
		count += fmt.Sprintf(" Another %d are still being read.", n)
	}
	return agents.Result{Text: count, Data: clip.Tokens(strings.Join(matching, ", "), maxLookupTokens),
		Evidence: agents.Evidence{Facts: []string{count}}}, nil
}

type tableList struct {
	addressed
	Tables []string `json:"tables"`
}

func describeTables(ctx context.Context, t target, _ agents.Work, args tableList) (agents.Result, error) {
	if len(args.Tables) == 0 {
		return agents.Result{}, errors.New("name at least one table")
	}
	schema, err := t.schema(database.About(ctx, "", args.Tables...), t.db)
	if err != nil {
		return agents.Result{}, err
	}
	schema = t.Profile.Annotate(ctx, t.described(schema))
	return agents.Result{Data: clip.Tokens(schema.Describe(args.Tables...), maxLookupTokens)}, nil
}
