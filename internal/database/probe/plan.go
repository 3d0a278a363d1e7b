package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A planner reads a statement and lists the probes that it calls for. It reads no data itself.
type planner struct {
	Request
	*statement
	say    func(id notice.ID, args ...any) string
	asked  *question
	rules  map[string][]*rule // the definitions' conditions that have been parsed
	values map[string]func(context.Context) (valueList, error)
	unique map[*block][][]string // the keys that have been worked out
	probes []*probe
}

func plan(ctx context.Context, r Request) ([]*probe, error) {
	s, err := parse(r.Schema, r.SQL)
	if err != nil {
		return nil, err
	}
	p := &planner{
		Request: r, statement: s, asked: newQuestion(r.Question, r.DB.Zone()),
		say:    func(id notice.ID, args ...any) string { return id.Text(ctx, args...) },
		unique: map[*block][][]string{}, rules: map[string][]*rule{}, values: map[string]func(context.Context) (valueList, error){},
	}
	if r.Compiled {
		p.coverage()
		return p.probes, nil
	}
	// Those that most often find something go first, in case time runs out.
	for _, check := range []func(){p.noTable, p.definitions, p.spellings, p.periods, p.fanOuts, p.nulls, p.lossyJoins, p.coverage} {
		check()
	}
	return p.probes, nil
}

func (p *planner) add(kind Kind, run func(context.Context) (*doubt, error)) {
	p.probes = append(p.probes, &probe{kind: kind, run: run})
}

// report adds a finding that needs no measuring.
func (p *planner) report(f Finding) {
	p.add(f.Kind, func(context.Context) (*doubt, error) { return &doubt{Finding: f}, nil })
}

// suspect adds a finding that stands only if the edits are seen to change the result.
func (p *planner) suspect(f Finding, edits ...edit) {
	p.add(f.Kind, func(ctx context.Context) (*doubt, error) {
		d, err := p.correct(ctx, f, edits...)
		if err != nil {
			return nil, err
		}
		return d, nil
	})
}

// correct runs the statement with the edits that would put a finding right. It returns the doubt even with an error.
func (p *planner) correct(ctx context.Context, f Finding, edits ...edit) (*doubt, error) {
	if slices.ContainsFunc(p.tokens, func(t token) bool { return t.word == "random" || t.word == "rand" }) {
		return &doubt{Finding: f}, errors.New("no two runs of the statement agree")
	}
	result, err := p.DB.Query(ctx, p.edited(edits...))
	if err != nil {
		return &doubt{Finding: f}, err
	}
	return &doubt{Finding: f, corrected: &result}, nil
}

// row returns the cells of a statement's first row as text, with "" for NULL and for no row.
func (p *planner) row(ctx context.Context, format string, args ...any) ([]string, error) {
	result, err := p.DB.Query(ctx, fmt.Sprintf(format, args...))
	cells := make([]string, len(result.Columns))
	for i := range cells {
		if len(result.Rows) > 0 && result.Rows[0][i] != nil {
			cells[i] = fmt.Sprint(result.Rows[0][i])
		}
	}
	return cells, err
}

func count(cell string) notice.Grouped {
	n, _ := strconv.ParseFloat(cell, 64)
	return notice.Grouped(n)
}

// ref writes a column as its block may name it.
func (p *planner) ref(c column) string {
	shared := func(r *relation) bool { return containsFold(r.using, c.name) }
	if p.DB.Dialect() == "Trino" && !c.rel.optional && slices.ContainsFunc(c.rel.block.relations, shared) {
		return p.DB.Ident(c.name) // there a column of USING belongs to neither side
	}
	return strings.TrimPrefix(c.rel.written+"."+p.DB.Ident(c.name), ".")
}

// tableOf writes the name of the table that a stored column belongs to.
func (p *planner) tableOf(c column) string { return p.DB.TableName(*c.rel.table) }

// profiled returns what the profile says of a stored column, which may be nothing.
func (p *planner) profiled(c column) profile.Column {
	if known := p.Profile.Column(c.rel.tableName, c.name); known != nil {
		return *known
	}
	return profile.Column{}
}

// relations lists those of every block.
func (s *statement) relations() (all []*relation) {
	for _, b := range s.blocks {
		all = append(all, b.relations...)
	}
	return all
}

// conditions lists those of every block.
func (s *statement) conditions() (all []*expr) {
	for _, b := range s.blocks {
		all = append(all, b.conditions()...)
	}
	return all
}

// parts lists those of every block.
func (s *statement) parts() (all []*expr) {
	for _, b := range s.blocks {
		all = append(all, b.parts()...)
	}
	return all
}

// reads reports whether e reads a column whose origin matches.
func (e *expr) reads(match func(origin column) bool) bool {
	return slices.ContainsFunc(e.columns(), func(c column) bool { return c.origin().known() && match(c.origin()) })
}

func (p *planner) noTable() {
	if !slices.ContainsFunc(p.relations(), func(r *relation) bool { return r.stored }) {
		p.report(Finding{NoTable, p.say(notice.ProbeNoTable), "Read the figures from the tables. For arithmetic, use calculate."})
	}
}
