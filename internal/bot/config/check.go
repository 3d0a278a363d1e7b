package config

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // zones must work on machines without a zone database
)

// A checker collects every problem, so that the operator sees them at once.
type checker struct{ problems []error }

func (k *checker) need(ok bool, key, format string, a ...any) {
	if !ok {
		k.problems = append(k.problems, fmt.Errorf("%s: %s", key, fmt.Sprintf(format, a...)))
	}
}

func (k *checker) oneOf(key, value string, known []string) {
	k.need(value == "" || slices.Contains(known, value), key, "%q is not one of %s", value, strings.Join(known, ", "))
}

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,31}$`)

// name checks a new name, and adds it to those taken.
func (k *checker) name(key, name string, taken *[]string) {
	k.need(name != "", key+".name", "is missing")
	k.need(!slices.Contains(*taken, name), key+".name", "%q is taken; choose another", name)
	*taken = append(*taken, name)
}

func (c *Config) check() error {
	k := &checker{}
	models := []string{c.Model.Name}
	k.prices("model", c.Model)
	for i, m := range c.Models {
		k.name(fmt.Sprintf("models[%d]", i), m.Name, &models)
		k.prices(fmt.Sprintf("models[%d]", i), m)
	}
	chosen := map[string]string{
		"router": c.Router.Model, "general": c.General.Model, "sql": c.SQL.Model, "search": c.Search.Model, "think": c.Think.Model,
	}
	for section, name := range chosen {
		k.need(name == "" || slices.Contains(models, name), section+".model", "add a [[models]] section with name = %q", name)
	}
	c.checkSources(k)
	c.checkExperts(k, models)
	c.checkChannels(k, models)
	c.checkOperation(k)
	return errors.Join(k.problems...)
}

func (c *Config) checkSources(k *checker) {
	var names []string
	for i, db := range c.Databases {
		key := fmt.Sprintf("databases[%d]", i)
		k.name(key, db.Name, &names)
		k.need(db.URL != "", key+".url", "give a file, or a server's URL such as postgres://…")
		k.need(len(db.Approvers) == 0 || len(db.ScanApprovers) == 0, key+".scan_approvers", "remove it: approvers also allow scans")
		_, err := time.LoadLocation(db.TimeZone)
		k.need(err == nil, key+".time_zone", "%q is not a zone such as Asia/Seoul", db.TimeZone)
	}
	for i, set := range c.Documents {
		key := fmt.Sprintf("documents[%d]", i)
		k.name(key, set.Name, &names)
		k.need(set.Path != "", key+".path", "give a folder")
		k.need(set.URL == "" || isPublished(set.URL), key+".url", "want an address such as https://wiki.example.com/handbook/, with no password")
	}
	if r := c.Reranker; r != nil {
		k.need(r.BaseURL != "", "reranker.base_url", "is missing; give what comes before /rerank")
		k.need(r.Name != "", "reranker.name", "is missing")
	}
	k.need(c.Search.Name != "" || c.Search.APIKey == "" && len(c.Search.Fallbacks) == 0, "search.provider", "is missing")
	for _, network := range c.Search.AllowNetworks {
		_, err := netip.ParsePrefix(network)
		k.need(err == nil, "search.allow_networks", "%q is not a range such as 10.1.0.0/16", network)
	}
	k.need(!c.Router.Semantic || c.Embeddings != nil, "router.semantic", "needs an [embeddings] section")
	k.need(c.Embeddings == nil || c.Embeddings.Name != "", "embeddings.name", "is missing")
}

var builtInExperts = []string{"sql", "search", "general", "plan", "think", "summarize"}

// expertName checks that a name can be a route, and a node of the router's graph.
func (k *checker) expertName(key, name string) {
	k.need(plainName.MatchString(name) && !slices.Contains([]string{"router", "review", "edit"}, name),
		key+".name", "use lower-case letters, digits and _, and not router, review or edit")
}

// CheckExpertNames reports each place where the config names an expert that
// does not exist. Load cannot, since only the program that embeds the bot
// knows the names of its own.
func (c *Config) CheckExpertNames(own []string) error {
	k := &checker{}
	var names []string
	for _, e := range c.Experts {
		names = append(names, e.Name)
	}
	for i, name := range own {
		key := fmt.Sprintf("Config.Experts[%d]", i)
		k.name(key, name, &names)
		k.expertName(key, name)
	}
	// The config or the program may have an expert of its own called watch or learn, so those names are not reserved.
	names = slices.Concat(builtInExperts, []string{"watch", "learn"}, names)
	for _, name := range slices.Sorted(maps.Keys(c.Router.Examples)) {
		k.oneOf("router.examples", name, names)
	}
	for i, ch := range c.Channels {
		for _, name := range ch.Experts {
			k.oneOf(fmt.Sprintf("channels[%d].experts", i), name, names)
		}
	}
	return errors.Join(k.problems...)
}

func (c *Config) checkExperts(k *checker, models []string) {
	experts := slices.Clone(builtInExperts)
	for i, e := range c.Experts {
		key := fmt.Sprintf("experts[%d]", i)
		k.name(key, e.Name, &experts)
		k.expertName(key, e.Name)
		k.need(e.Description != "", key+".description", "say what the expert is for, so that the router can choose it")
		k.oneOf(key+".model", e.Model, models)
	}
	var servers []string
	for i, s := range c.MCPServers {
		key := fmt.Sprintf("mcp_servers[%d]", i)
		k.name(key, s.Name, &servers)
		k.need(plainName.MatchString(s.Name), key+".name", "use lower-case letters, digits and _")
		k.need((len(s.Command) == 0) != (s.URL == ""), key, "give either command or url")
		k.need(len(s.Tools) > 0, key+".tools", "list the server's tools that may be used")
		for _, tool := range s.SafeTools {
			k.oneOf(key+".safe_tools", tool, s.Tools)
		}
		unsafe := slices.ContainsFunc(s.Tools, func(tool string) bool { return !slices.Contains(s.SafeTools, tool) })
		k.need(!unsafe || len(s.Approvers) > 0, key+".approvers", "name who may approve its tools, or list them all in safe_tools")
	}
}

func (c *Config) checkChannels(k *checker, models []string) {
	seen := map[string]bool{}
	for i, ch := range c.Channels {
		key := fmt.Sprintf("channels[%d]", i)
		k.need(ch.ID != "" && !seen[ch.ID], key+".id", "give the id of a channel that has no other section")
		seen[ch.ID] = true
		k.oneOf(key+".model", ch.Model, models)
		k.need((len(ch.Reviewers) == 0) == (ch.ReviewChannel == ""), key, "set reviewers and review_channel together")
		k.need(ch.ReviewChannel != ch.ID || ch.ID == "", key+".review_channel",
			"must be another channel, or the asker would see the drafts")
	}
	k.need(!c.Access.OnlyAdminsReset || len(c.Access.Admins) > 0, "access.admins", "name someone, or nobody could reset")
}

func (c *Config) checkOperation(k *checker) {
	_, err := time.LoadLocation(c.Bot.TimeZone)
	k.need(err == nil, "bot.time_zone", "%q is not a zone such as Asia/Seoul", c.Bot.TimeZone)
	scheme, _, isURL := strings.Cut(c.Memory.URL, "://")
	k.need(c.Memory.URL != "" && (!isURL || scheme == "postgres" || scheme == "postgresql"),
		"memory.url", "give a file or a postgres:// URL")
	k.need(c.Memory.HistoryTokens >= 200, "memory.history_tokens", "must be 200 or more")
	l := c.Limits
	k.need(l.ConcurrentRuns > 0, "limits.concurrent_runs", "must be 1 or more")
	least := min(l.QuestionsPerUserPerMinute, l.TokensPerUserPerDay, l.TokensPerChannelPerDay, l.TokensPerDay,
		l.QuestionCharacters, l.QueuePerConversation, l.Queue, l.SchedulesPerUser)
	k.need(least >= 0 && l.ScheduleInterval.Duration >= 0, "limits", "none may be negative; 0 lifts a limit")
	k.need(l.RunTimeout.Duration > 0 && l.PauseTimeout.Duration > 0, "limits", "run_timeout and pause_timeout must be above zero")
	if c.HTTP.Listen != "" {
		_, _, err := net.SplitHostPort(c.HTTP.Listen)
		k.need(err == nil, "http.listen", "give an address such as 127.0.0.1:8080")
	}
	overHTTP := c.Slack != nil && c.Slack.AppToken == "" && c.Slack.SigningSecret != "" && c.unconnectable == nil
	k.need(!overHTTP || c.HTTP.Listen != "", "http.listen", "is needed to take Slack's events over HTTP")
	k.need(new(slog.Level).UnmarshalText([]byte(c.Log.Level)) == nil, "log.level", "use debug, info, warn or error")
	k.oneOf("log.format", c.Log.Format, []string{"text", "json"})
}
