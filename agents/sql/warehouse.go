package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/approval"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// scanLimit is the kind of the warning that a query was held back for what it would scan.
const scanLimit = "scan_limit"

// errScanRejected marks an approver's refusal of a scan.
var errScanRejected = errors.New("the query scans too much")

// scanDeciders are those who may allow a query to pass the scan limits.
func (s *source) scanDeciders() []string {
	if s.needsApproval() {
		return s.Approvers
	}
	return s.ScanApprovers
}

// allow is approve for a statement that may also scan too much. The first time
// that happens the model is told, so that it can narrow it. After that an approver is asked.
func (t target) allow(ctx context.Context, w agents.Work, sql string) (context.Context, error) {
	if !t.db.Billed() || len(t.scanDeciders()) == 0 {
		return t.approve(ctx, notice.ApproveQuery, sql)
	}
	over, err := t.weighOnce(ctx, sql)
	switch {
	case err != nil:
		return ctx, err
	case over.Estimate == 0:
		return t.approve(ctx, notice.ApproveQuery, sql)
	case scanRejected(ctx, w):
		return ctx, &over
	case !slices.ContainsFunc(w.Warnings, func(w agents.Warning) bool { return w.Kind == scanLimit }):
		return ctx, fmt.Errorf("%w If no narrower query can answer, send this one again, and an approver will be asked", &over)
	}
	sql, _ = t.statement(sql)
	action := notice.ApproveScan.Text(ctx, t.name, database.Bytes(over.Estimate), database.Bytes(over.Limit))
	action += "\n\n" + markdown.Code("sql", sql)
	if t.bound != nil {
		action += t.bound.forApprover(ctx)
	}
	if err = approval.Ask(ctx, sql+t.inputs(), action, t.scanDeciders()); errors.Is(err, graph.ErrPaused) {
		return ctx, err
	} else if err != nil {
		return ctx, fmt.Errorf("%w: %w", errScanRejected, err)
	}
	return database.AllowScan(database.Approved(ctx, sql), sql, over.Estimate), nil
}

// weigh returns how a statement would pass the limits, or the zero value. It scans nothing.
func (t target) weigh(ctx context.Context, sql string) (database.ScanError, error) {
	text, lists := t.statement(sql)
	err := t.db.Weigh(database.Approved(ctx, text), text, lists)
	if over, ok := errors.AsType[*database.ScanError](err); ok {
		return *over, nil
	}
	if errors.Is(err, database.ErrUnavailable) {
		return database.ScanError{}, err
	}
	return database.ScanError{}, ctx.Err() // a mistake in the statement is reported when it is run
}

// weighOnce is weigh as a saved step. A tool starts again after a pause, and an
// approver's answer has to meet the estimate that they were shown.
func (t target) weighOnce(ctx context.Context, sql string) (over database.ScanError, failure error) {
	over, err := approval.Once(ctx, "scan", func(ctx context.Context) (over database.ScanError) {
		over, failure = t.weigh(ctx, sql)
		return over
	})
	return over, errors.Join(err, failure)
}

func scanRejected(ctx context.Context, w agents.Work) bool {
	return slices.ContainsFunc(w.Warnings, func(w agents.Warning) bool {
		return w.Kind == scanLimit && w.Text == notice.ScanRejected.Text(ctx)
	})
}

// scanWarnings tells the person of a failure, if it is about what a query would scan.
func scanWarnings(ctx context.Context, name string, err error) []agents.Warning {
	var text string
	switch over, ok := errors.AsType[*database.ScanError](err); {
	case errors.Is(err, errScanRejected):
		text = notice.ScanRejected.Text(ctx)
	case !ok:
		return nil
	case over.Estimate == 0 && over.Limit > 0:
		text = notice.ScanStopped.Text(ctx, name, database.Bytes(over.Limit))
	case over.Daily:
		text = notice.OverDailyScans.Text(ctx, name, database.Bytes(over.Estimate), database.Bytes(over.Limit))
	default:
		text = notice.OverScanLimit.Text(ctx, name, database.Bytes(over.Estimate), database.Bytes(over.Limit))
	}
	return []agents.Warning{{Kind: scanLimit, Text: text}}
}

// tooCostlyToExport returns the warning for a query whose second run, for all its rows, would pass the limits.
func (e *expert) tooCostlyToExport(ctx context.Context, q agents.Query) []agents.Warning {
	s, err := e.source(ctx, q.Database)
	if err != nil || s.DB == nil || !s.DB.Billed() {
		return nil
	}
	return scanWarnings(ctx, s.name, s.DB.Weigh(database.Approved(ctx, q.SQL), q.SQL, nil))
}

// noteScans says how much an answer's queries scanned, those that were set aside included.
func noteScans(ctx context.Context, a *agents.Answer) {
	var total int64
	for _, q := range a.Queries {
		if !q.Derived {
			total += q.ScannedBytes
		}
	}
	if total > 0 {
		a.Notes = append(a.Notes, notice.Scanned.Text(ctx, database.Bytes(total)))
	}
}
