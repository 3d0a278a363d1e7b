package probe

import (
	"context"
	"slices"
	"time"

	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// quietDays is a pause in the data, such as a weekend, that says nothing about where it ends.
const quietDays = 3 * 24 * time.Hour

// coverage looks for a period that runs past the end of the data, or lies before its start.
func (p *planner) coverage() {
	var columns []column
	limits := map[column][]bound{}
	for _, e := range p.conditions() {
		for _, b := range bounds(e) {
			origin := b.column.origin()
			if kind, _ := p.timeKind(origin); kind == "" {
				continue
			}
			if limits[origin] == nil {
				columns = append(columns, origin)
			}
			limits[origin] = append(limits[origin], b)
		}
	}
	for _, c := range columns {
		hasEnd := func(b bound) bool { return b.op[0] != '>' || b.value.has(isClock) }
		hasStart := func(b bound) bool { return b.op[0] != '<' }
		closed := slices.ContainsFunc(limits[c], hasEnd)
		if slices.ContainsFunc(limits[c], hasStart) {
			p.add(Period, func(ctx context.Context) (*doubt, error) { return p.covers(ctx, c, limits[c], closed) })
		}
	}
}

// period works out the period that some bounds leave. It ends now if none of them ends it.
func (p *planner) period(ctx context.Context, limits []bound) (start, end time.Time, err error) {
	for _, b := range limits {
		_, m, ok := b.literal()
		if !ok {
			cells, err := p.row(ctx, "SELECT %s", p.text(b.value.span))
			if err != nil {
				return start, end, err
			}
			m, ok = readMoment(cells[0])
		}
		if !ok {
			continue
		}
		if b.op[0] != '<' && m.start.After(start) {
			start = m.start
		}
		if b.op == "<" {
			m.end = m.start
		}
		if b.op[0] != '>' && (end.IsZero() || m.end.Before(end)) {
			end = m.end
		}
	}
	if end.IsZero() || end.After(p.asked.now) { // what has not happened yet is not missing
		end = p.asked.now
	}
	return start, end, nil
}

func (p *planner) covers(ctx context.Context, c column, limits []bound, closed bool) (*doubt, error) {
	start, end, err := p.period(ctx, limits)
	if err != nil || start.IsZero() {
		return nil, err
	}
	if !closed || end.Before(start) {
		end = start
	}
	// Rows are added at the end, so a profile that reaches far enough is right however old it is.
	known := p.profiled(c)
	if known.Last.Add(quietDays).After(end) && known.Last.After(start) && (!closed || known.First.Before(end)) {
		return nil, nil
	}
	name, table := p.DB.Ident(c.name), p.tableOf(c)
	cells, err := p.row(ctx, "SELECT MIN(%s), MAX(%[1]s), COUNT(%[1]s) FROM %s", name, table)
	if err != nil {
		return nil, err
	}
	first, hasFirst := readMoment(cells[0])
	last, hasLast := readMoment(cells[1])
	found := func(text notice.ID, m moment) *doubt {
		return &doubt{Finding: Finding{Kind: Period, Text: p.say(text, c.String(), m.start.Format(time.DateOnly))}}
	}
	switch gap := end.Sub(last.end); {
	case hasFirst && closed && end.After(start) && !first.start.Before(end) && end.Before(p.asked.now):
		return found(notice.ProbeBeforeData, first), nil
	case !hasFirst || !hasLast:
		return nil, nil
	case start.After(last.start):
		return found(notice.ProbePastData, last), nil
	case gap <= quietDays, gap <= last.start.Sub(first.start)/time.Duration(max(count(cells[2]), 1))*7: // rows are that rare
		return nil, nil
	}
	// Rows may also come in batches, such as one for each month.
	cells, err = p.row(ctx, "SELECT MAX(%s) FROM %s WHERE %[1]s < (SELECT MAX(%[1]s) FROM %[2]s)", name, table)
	if err == nil {
		previous, _, ok := profile.ParseTime(cells[0])
		if ok && end.Sub(last.start) <= last.start.Sub(previous)+quietDays {
			return nil, nil
		}
	}
	return found(notice.ProbePastData, last), nil
}
