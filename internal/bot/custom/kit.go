package custom

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/mcptools"
)

var (
	// sqlTools all come with run_sql, whose instructions rely on the others.
	sqlTools    = []string{"run_sql", "find_values", "list_tables", "describe_tables"}
	searchTools = []string{"web_search", "read_page", "search_documents"}
	commonTools = []string{"calculate", "ask_user"}
	builtIn     = slices.Concat(sqlTools[:1], searchTools, []string{"summarize"}, commonTools)
)

// A kit is the tools of one expert.
type kit struct {
	lenders []lender
	tools   []agents.Tool
	remotes []remote
}

// A lender is a built-in expert, and which of its tools are borrowed.
type lender struct {
	agents.Config
	names []string
}

// A remote is an MCP server, and the model's names for the tools taken from it.
type remote struct {
	name   string
	server *mcptools.Server
	names  []string
}

// CheckOwn refuses a tool of the program's that cannot run, or that the model could not tell from another.
func (t Toolbox) CheckOwn() error {
	taken := slices.Concat(builtIn, sqlTools, []string{"schedule"})
	for i, tool := range t.Own {
		if tool.Name == "" || tool.Run == nil {
			return fmt.Errorf("Config.Tools[%d]: it needs a Name and a Run; agents.NewTool sets both", i)
		}
		if slices.Contains(taken, tool.Name) {
			return fmt.Errorf("Config.Tools[%d]: another tool is called %q", i, tool.Name)
		}
		taken = append(taken, tool.Name)
	}
	return nil
}

func (t Toolbox) pick(names []string) (k kit, err error) {
	var sql, search []string
	taken := map[string][]string{} // by server
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		server, tool, one := strings.Cut(name, ".")
		own := slices.IndexFunc(t.Own, func(own agents.Tool) bool { return own.Name == name })
		switch s := t.Servers[server]; {
		case own >= 0:
			k.tools = append(k.tools, t.Own[own])
		case t.Unavailable[name] != "":
			return k, fmt.Errorf("%s needs %s", name, t.Unavailable[name])
		case name == "run_sql":
			sql = sqlTools
		case slices.Contains(searchTools, name):
			search = append(search, name)
		case name == "summarize" && t.Summarize.Run == nil:
			return k, fmt.Errorf("%s is not set up", name)
		case name == "summarize":
			k.tools = append(k.tools, t.Summarize)
		case slices.Contains(commonTools, name):
		case s == nil:
			return k, fmt.Errorf("%q is unknown; use %s, or the name of one of [[mcp_servers]], alone or as SERVER.TOOL",
				name, strings.Join(builtIn, ", "))
		case !one:
			taken[server] = append(taken[server], s.Allowed()...)
		case slices.Contains(s.Allowed(), tool):
			taken[server] = append(taken[server], tool)
		default:
			return k, fmt.Errorf("%q is not allowed; add %q to mcp_servers.tools of %s", name, tool, server)
		}
	}
	// Figures are checked against all that was read, so before uncited sources are dropped.
	if err := k.borrow(t.SQL, sql, "[[databases]]"); err != nil {
		return k, err
	}
	if err := k.borrow(t.Search, search, "[search] or [[documents]]"); err != nil {
		return k, err
	}
	return k, k.connect(t.Servers, taken)
}

func (k *kit) borrow(from *agents.Expert, names []string, section string) error {
	if len(names) == 0 {
		return nil
	}
	if from != nil {
		if cfg, ok := from.Config(); ok && cfg.Brief != nil {
			k.lenders = append(k.lenders, lender{cfg, names})
			return nil
		}
	}
	return fmt.Errorf("%s needs %s", names[0], section)
}

// connect refuses tools that the model could not tell apart.
func (k *kit) connect(servers map[string]*mcptools.Server, taken map[string][]string) error {
	used := slices.Concat(builtIn, sqlTools)
	for _, name := range slices.Sorted(maps.Keys(taken)) {
		r := remote{name: name, server: servers[name]}
		for _, tool := range slices.Compact(slices.Sorted(slices.Values(taken[name]))) {
			called := r.server.ToolName(tool)
			if slices.Contains(used, called) {
				return fmt.Errorf("%s.%s would be called %s, as another tool is; rename the server or drop one", name, tool, called)
			}
			used, r.names = append(used, called), append(r.names, called)
		}
		k.remotes = append(k.remotes, r)
	}
	return nil
}

// open lists the lenders that have something for this conversation.
func (k *kit) open(ctx context.Context) []lender {
	return slices.DeleteFunc(slices.Clone(k.lenders), func(l lender) bool {
		if l.Offer == nil {
			return false
		}
		_, open := l.Offer(ctx)
		// A link that a person wrote can be read with no search provider.
		return !open && !slices.Contains(l.names, "read_page")
	})
}

func (l lender) brief(ctx context.Context, q agents.Question, tokens int) (agents.Brief, error) {
	brief, err := l.Brief(ctx, q, tokens)
	if err != nil {
		return brief, err
	}
	var withheld []string
	offered := slices.Concat(brief.Tools, l.Tools)
	brief.Tools = nil
	for _, tool := range offered {
		if slices.Contains(l.names, tool.Name) {
			brief.Tools = append(brief.Tools, tool)
		} else {
			withheld = append(withheld, tool.Name)
		}
	}
	if len(brief.Tools) == 0 {
		return agents.Brief{}, nil
	}
	brief.Instructions, err = lentPrompt.Render(ctx, lent{join(l.Instructions, brief.Instructions), strings.Join(withheld, ", ")})
	return brief, err
}

// called reports whether the model used one of the borrowed tools.
func (l lender) called(w agents.Work) bool {
	for _, message := range w.Messages {
		for _, call := range message.Calls {
			if slices.Contains(l.names, call.Name) {
				return true
			}
		}
	}
	return false
}

// remoteTools asks the servers side by side, and names those that gave nothing.
func (k *kit) remoteTools(ctx context.Context) (tools []agents.Tool, down []string) {
	found := make([][]agents.Tool, len(k.remotes))
	var wg sync.WaitGroup
	for i, r := range k.remotes {
		wg.Go(func() {
			found[i] = slices.DeleteFunc(r.server.Tools(ctx), func(t agents.Tool) bool { return !slices.Contains(r.names, t.Name) })
		})
	}
	wg.Wait()
	for i, r := range k.remotes {
		if len(found[i]) == 0 {
			down = append(down, r.name)
		}
	}
	return slices.Concat(found...), down
}
