package discord

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
)

const (
	// tabAsSent is what Discord's apps make of a tab, and so of the border between two pasted cells.
	tabAsSent = "    "
	// longPaste is the file in which they send a paste that is too long for a message. It keeps its tabs.
	longPaste = "message.txt"
	// pasteSample is how many bytes of it show whether it is a table.
	pasteSample = 16 << 10
	// leastRows counts the header. Two lines with a gap in each are too often something else.
	leastRows = 3
)

// pastedTables returns each table in a message's text as a CSV file, so that it can be
// queried. The names differ from message to message, so that none replaces an earlier one.
func pastedTables(id, text string) (files []adapters.Attachment) {
	if !strings.ContainsAny(text, "\t|") && !strings.Contains(text, tabAsSent) {
		return nil
	}
	for _, lines := range paragraphs(text) {
		rows := pipedRows(lines)
		if rows == nil {
			rows = tabbedRows(lines)
		}
		if rows == nil {
			continue
		}
		var content strings.Builder
		_ = csv.NewWriter(&content).WriteAll(rows) // a Builder does not fail
		name := pasteName(id, len(files)+1) + ".csv"
		files = append(files, adapters.Attachment{ID: id + "/" + name, Name: name, Size: int64(content.Len()), Content: content.String()})
	}
	return files
}

func pasteName(id string, n int) string {
	return fmt.Sprintf("pasted_%06d_%d", parseID(id).time().UnixMilli()%1e6, n)
}

// paragraphs divides text at its empty lines and code fences.
func paragraphs(text string) (all [][]string) {
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "```", "\n\n"), "\n\n") {
		all = append(all, strings.Split(paragraph, "\n"))
	}
	return all
}

// pipedRows reads a Markdown table, or returns nil.
func pipedRows(lines []string) (rows [][]string) {
	rule := slices.IndexFunc(lines, func(line string) bool {
		return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: ") == ""
	})
	if rule < 1 {
		return nil
	}
	for _, line := range slices.Concat(lines[rule-1:rule], lines[rule+1:]) {
		if !strings.Contains(line, "|") {
			break
		}
		line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "\n") // no line holds that otherwise
		cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), "\n", "|")
		}
		rows = append(rows, cells)
	}
	return rectangle(rows)
}

// tabbedRows reads cells that were copied from a spreadsheet, or returns nil.
func tabbedRows(lines []string) [][]string {
	border := "\t"
	hasBorder := func(line string) bool { return strings.Contains(line, border) }
	if !slices.ContainsFunc(lines, hasBorder) {
		border = tabAsSent
	}
	for len(lines) > 0 && !hasBorder(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && !hasBorder(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	text := strings.ReplaceAll(strings.Join(lines, "\n"), border, "\t")
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = '\t', true, -1
	rows, err := reader.ReadAll()
	if err != nil || len(rows) < leastRows {
		return nil
	}
	// Discord trims a message, which takes an empty corner from a table that begins it.
	if len(rows[0]) == len(rows[1])-1 {
		rows[0] = slices.Insert(rows[0], 0, "")
	}
	// A question may stand before the first cell, on its line.
	if i := max(strings.LastIndex(rows[0][0], ": "), strings.LastIndex(rows[0][0], "? ")); i >= 0 {
		rows[0][0] = rows[0][0][i+2:]
	}
	return rectangle(rows)
}

// rectangle pads short rows. It returns nil for what is no table, such as indented
// code, or text that is lined up with spaces, whose cells would land in wrong columns.
func rectangle(rows [][]string) [][]string {
	if len(rows) < leastRows {
		return nil
	}
	width, filled := len(rows[0]), 0
	for i, row := range rows {
		if len(row) > width || slices.ContainsFunc(row[1:], func(cell string) bool { return strings.HasPrefix(cell, " ") }) {
			return nil
		}
		if len(slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" })) > 1 {
			filled++
		}
		rows[i] = append(row, make([]string, width-len(row))...)
	}
	if 2*filled <= len(rows) {
		return nil
	}
	return rows
}

// Complete gives a long paste of cells the name of a spreadsheet, so that it can be queried.
func (a *Adapter) Complete(ctx context.Context, m adapters.Message) adapters.Message {
	i := slices.IndexFunc(m.Attachments, func(f adapters.Attachment) bool { return f.Name == longPaste })
	if i < 0 {
		return m
	}
	sample, _ := a.fetch(ctx, m.Attachments[i].URL, pasteSample) // the download of the whole file reports a failure
	lines := strings.Split(string(sample), "\n")
	if len(sample) > pasteSample {
		lines = lines[:len(lines)-1]
	}
	if first, _, _ := bytes.Cut(sample, []byte("\n")); bytes.ContainsRune(first, '\t') && tabbedRows(lines) != nil {
		m.Attachments = slices.Clone(m.Attachments)
		m.Attachments[i].Name = pasteName(m.ID, 0) + ".tsv"
	}
	return m
}
