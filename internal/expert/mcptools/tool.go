package mcptools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const (
	maxNameBytes        = 64 // the longest that model servers accept
	maxDescriptionRunes = 1000
	maxResultTokens     = 6000
)

// ToolName is what the model calls one of the server's tools: SERVER_TOOL, in
// the characters that a model server accepts.
func (s *Server) ToolName(tool string) string {
	name := strings.Map(func(r rune) rune {
		if r == '-' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, s.cfg.Name+"_"+tool)
	return name[:min(len(name), maxNameBytes)]
}

func (s *Server) tool(t *mcp.Tool) agents.Tool {
	// Model servers refuse an object without properties, which MCP allows.
	schema := map[string]any{"type": "object", "properties": map[string]any{}}
	given, _ := t.InputSchema.(map[string]any)
	for key, value := range given {
		if value != nil && key != "$schema" {
			schema[key] = value
		}
	}
	parameters, _ := json.Marshal(schema) // it came from JSON
	return agents.Tool{
		Tool: model.Tool{Name: s.ToolName(t.Name), Description: clip.Runes(t.Description, maxDescriptionRunes), Parameters: parameters},
		Run: func(ctx context.Context, _ agents.Work, arguments json.RawMessage) (agents.Result, error) {
			return s.run(ctx, t.Name, arguments)
		},
	}
}

func (s *Server) run(ctx context.Context, tool string, arguments json.RawMessage) (agents.Result, error) {
	var shown bytes.Buffer
	if json.Indent(&shown, bytes.TrimSpace(arguments), "", "  ") != nil || shown.Bytes()[0] != '{' {
		return agents.Result{}, errors.New("the arguments must be one JSON object")
	}
	// This comes first so that an approval is not spent on a dead session.
	l, err := s.answering(ctx, patience)
	if err != nil {
		return failed(ctx, notice.ToolServerDown, s.cfg.Name, tool), nil
	}
	if !slices.Contains(s.cfg.SafeTools, tool) {
		action := notice.ApproveTool.Text(ctx, markdown.Escape(tool), markdown.Escape(s.cfg.Name))
		action += "\n" + markdown.Code("json", visible(shown.String()))
		if err := agents.Approve(ctx, action, s.cfg.Approvers); err != nil {
			return agents.Result{}, err
		}
	}
	agents.Status(ctx, "%s", notice.RunningTool.Text(ctx, tool, s.cfg.Name))
	call, cancel := context.WithTimeout(ctx, s.cfg.Timeout)
	defer cancel()
	reply, err := l.session.CallTool(call, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	switch {
	case err == nil:
		return result(reply), nil
	case ctx.Err() != nil:
		return agents.Result{}, ctx.Err()
	case call.Err() != nil:
		return failed(ctx, notice.ToolTimedOut, tool, s.cfg.Name, s.cfg.Timeout), nil
	case refused(err):
		return agents.Result{Evidence: agents.Evidence{Private: true}}, s.redact(err.Error())
	}
	l.drop()
	return failed(ctx, notice.ToolConnectionLost, s.cfg.Name, tool), nil
}

// failed tells both the model and the person.
func failed(ctx context.Context, why notice.ID, a ...any) agents.Result {
	text := why.Text(ctx, a...)
	return agents.Result{Text: "Error: " + text, Evidence: agents.Evidence{Notes: []string{text}}}
}

// refused reports whether err is the answer of a live server.
func refused(err error) bool {
	// The SDK gives these codes to its own errors for a closed or failed transport.
	const first, last = -32005, -32003
	var wire *jsonrpc.Error
	return errors.As(err, &wire) && (wire.Code < first || wire.Code > last)
}

// visible escapes the characters of a JSON text that would hide or reorder
// what an approver reads. The value stays the same.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\n' || unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

func result(reply *mcp.CallToolResult) agents.Result {
	var texts, remarks []string
	for _, content := range reply.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, c.Text)
		case *mcp.ResourceLink:
			texts = append(texts, c.Name+" "+c.URI)
		case *mcp.EmbeddedResource:
			if c.Resource != nil {
				texts = append(texts, cmp.Or(c.Resource.Text, c.Resource.URI))
			}
		}
	}
	if len(texts) < len(reply.Content) {
		remarks = append(remarks, "Content that is not text was left out.")
	}
	if len(texts) == 0 && reply.StructuredContent != nil {
		data, _ := json.Marshal(reply.StructuredContent) // it came from JSON
		texts = append(texts, string(data))
	}
	whole := strings.Join(texts, "\n")
	data := clip.Tokens(whole, maxResultTokens)
	if data != whole {
		remarks = append(remarks, "The result was cut for length, so it is partial.")
	}
	switch {
	case reply.IsError:
		remarks = append(remarks, "The tool reported an error.")
	case reply.NeedsInput():
		remarks = append(remarks, "The tool did not finish: it asked for further input, which the bot cannot give.")
	}
	return agents.Result{Text: strings.Join(remarks, " "), Data: data, Evidence: agents.Evidence{Facts: []string{data}, Private: true}}
}
