// Package config reads the operator's TOML file. config.example.toml explains each key.
package config

import (
	"fmt"
	"time"
)

// Config is the whole file. A nil section is switched off.
type Config struct {
	Bot        Bot         `toml:"bot"`
	Model      Model       `toml:"model"`
	Models     []Model     `toml:"models"`
	Embeddings *Embeddings `toml:"embeddings"`
	Reranker   *Reranker   `toml:"reranker"`
	Router     Router      `toml:"router"`
	General    Tuning      `toml:"general"`
	SQL        SQL         `toml:"sql"`
	Search     Search      `toml:"search"`
	Think      Think       `toml:"think"`
	Memory     Memory      `toml:"memory"`
	Slack      *Slack      `toml:"slack"`
	Discord    *Discord    `toml:"discord"`
	Databases  []Database  `toml:"databases"`
	Documents  []Documents `toml:"documents"`
	Experts    []Expert    `toml:"experts"`
	MCPServers []MCPServer `toml:"mcp_servers"`
	Access     Access      `toml:"access"`
	Channels   []Channel   `toml:"channels"`
	Limits     Limits      `toml:"limits"`
	HTTP       HTTP        `toml:"http"`
	Log        Log         `toml:"log"`

	Transcription *Transcription `toml:"transcription"`

	// file is where the config was read from, if anywhere.
	file string
	// unconnectable names the variables that a platform's section wants and the environment lacks.
	unconnectable error
}

// Bot is [bot].
type Bot struct {
	TimeZone string `toml:"time_zone"`
	Prompts  string `toml:"prompts"`
	Font     string `toml:"font"`
	// FollowThreads answers an asker's follow-ups in a thread without a mention.
	FollowThreads bool `toml:"follow_threads"`
	// FeedbackChannel is told of each thumbs down on an answer whose sources it may see.
	FeedbackChannel string `toml:"feedback_channel"`
	Voice
}

// Voice is how the bot speaks, everywhere or in one channel.
type Voice struct {
	Instructions string `toml:"instructions"`
	Tone         string `toml:"tone"`
	Audience     string `toml:"audience"`
}

// Model is [model], one of its fallbacks, or one of [[models]].
type Model struct {
	BaseURL         string            `toml:"base_url"`
	APIKey          string            `toml:"api_key"`
	Headers         map[string]string `toml:"headers"`
	Name            string            `toml:"name"`
	API             string            `toml:"api"`
	Tools           string            `toml:"tools"`
	ContextTokens   int               `toml:"context_tokens"`
	MaxOutputTokens int               `toml:"max_output_tokens"`
	Timeout         Duration          `toml:"timeout"`
	ReasoningEffort string            `toml:"reasoning_effort"`
	Temperature     *float64          `toml:"temperature"`
	Vision          bool              `toml:"vision"`
	Fallbacks       []Model           `toml:"fallbacks"`
	// The prices are for a million tokens.
	InputPrice  *float64 `toml:"input_price"`
	OutputPrice *float64 `toml:"output_price"`
}

// Reranker is [reranker].
type Reranker struct {
	BaseURL string            `toml:"base_url"`
	APIKey  string            `toml:"api_key"`
	Headers map[string]string `toml:"headers"`
	Name    string            `toml:"name"`
}

// Embeddings is [embeddings].
type Embeddings struct {
	BaseURL        string            `toml:"base_url"`
	APIKey         string            `toml:"api_key"`
	Headers        map[string]string `toml:"headers"`
	Name           string            `toml:"name"`
	QueryPrefix    string            `toml:"query_prefix"`
	DocumentPrefix string            `toml:"document_prefix"`
}

// Router is [router].
type Router struct {
	Model          string              `toml:"model"`
	Speculate      bool                `toml:"speculate"`
	Plan           bool                `toml:"plan"`
	Semantic       bool                `toml:"semantic"`
	SemanticMargin float64             `toml:"semantic_margin"`
	Examples       map[string][]string `toml:"examples"`
}

// Tuning is what can be set for every expert.
type Tuning struct {
	Model    string `toml:"model"`
	MaxSteps int    `toml:"max_steps"`
}

// SQL is [sql].
type SQL struct {
	Tuning
	SchemaTokens int `toml:"schema_tokens"`
	Candidates   int `toml:"candidates"`
}

// Search is [search].
type Search struct {
	Tuning
	Provider
	Fallbacks        []Provider `toml:"fallbacks"`
	AllowNetworks    []string   `toml:"allow_networks"`
	AllowPrivateData bool       `toml:"allow_private_data"`
}

// Provider is a web search service.
type Provider struct {
	Name     string `toml:"provider"`
	APIKey   string `toml:"api_key"`
	BaseURL  string `toml:"base_url"`
	Language string `toml:"language"`
}

// Think is [think].
type Think struct {
	Model   string `toml:"model"`
	Breadth int    `toml:"breadth"`
	Depth   int    `toml:"depth"`
}

// Memory is [memory].
type Memory struct {
	URL           string   `toml:"url"`
	Index         string   `toml:"index"`
	Retention     Duration `toml:"retention"`
	HistoryTokens int      `toml:"history_tokens"`
}

// Slack is [slack].
type Slack struct {
	BotToken      string `toml:"bot_token"`
	AppToken      string `toml:"app_token"`
	SigningSecret string `toml:"signing_secret"`
	APIURL        string `toml:"api_url"`
	AgentView     bool   `toml:"agent_view"`
}

// Discord is [discord].
type Discord struct {
	Token          string   `toml:"token"`
	MessageContent bool     `toml:"message_content"`
	APIURL         string   `toml:"api_url"`
	ShardID        int      `toml:"shard_id"`
	ShardCount     int      `toml:"shard_count"`
	Threads        bool     `toml:"threads"`
	Forums         []string `toml:"forums"`
}

// Source is what databases and document sets have in common.
type Source struct {
	Name        string   `toml:"name"`
	Description string   `toml:"description"`
	Channels    []string `toml:"channels"`
	Users       []string `toml:"users"`
}

// Database is one of [[databases]].
type Database struct {
	Source
	URL             string   `toml:"url"`
	Timeout         Duration `toml:"timeout"`
	MaxRows         int      `toml:"max_rows"`
	MaxBytes        int      `toml:"max_bytes"`
	MaxExportRows   int      `toml:"max_export_rows"`
	AllowPrivileged bool     `toml:"allow_privileged"`
	Hide            []string `toml:"hide"`
	TimeZone        string   `toml:"time_zone"`
	StoredTimes     string   `toml:"stored_times"`
	Glossary        string   `toml:"glossary"`
	Definitions     string   `toml:"definitions"`
	DBT             string   `toml:"dbt"`
	Approvers       []string `toml:"approvers"`
	Reviewers       []string `toml:"reviewers"`
	Decimal         string   `toml:"decimal"`
	DateOrder       string   `toml:"date_order"`
	Encoding        string   `toml:"encoding"`

	Credentials        string   `toml:"credentials"`
	Include            []string `toml:"include"`
	MaxScanBytes       Size     `toml:"max_scan_bytes"`
	MaxScanBytesPerDay Size     `toml:"max_scan_bytes_per_day"`
	ScanApprovers      []string `toml:"scan_approvers"`
}

// Documents is one of [[documents]].
type Documents struct {
	Source
	Path   string `toml:"path"`
	URL    string `toml:"url"`
	Raptor bool   `toml:"raptor"`
}

// Expert is one of [[experts]].
type Expert struct {
	Tuning
	Name           string   `toml:"name"`
	Description    string   `toml:"description"`
	Examples       []string `toml:"examples"`
	Instructions   string   `toml:"instructions"`
	Tools          []string `toml:"tools"`
	OutputSchema   string   `toml:"output_schema"`
	OutputTemplate string   `toml:"output_template"`
}

// MCPServer is one of [[mcp_servers]].
type MCPServer struct {
	Name      string            `toml:"name"`
	Command   []string          `toml:"command"`
	Env       map[string]string `toml:"env"`
	URL       string            `toml:"url"`
	Headers   map[string]string `toml:"headers"`
	Tools     []string          `toml:"tools"`
	SafeTools []string          `toml:"safe_tools"`
	Approvers []string          `toml:"approvers"`
	Timeout   Duration          `toml:"timeout"`
	// Dir is the config file's folder, in which Command runs.
	Dir string `toml:"-"`
}

// Access is [access].
type Access struct {
	AllowUsers      []string `toml:"allow_users"`
	DenyUsers       []string `toml:"deny_users"`
	AllowChannels   []string `toml:"allow_channels"`
	DenyChannels    []string `toml:"deny_channels"`
	AllowWorkspaces []string `toml:"allow_workspaces"`
	DenyWorkspaces  []string `toml:"deny_workspaces"`
	AllowRoles      []string `toml:"allow_roles"`
	DenyRoles       []string `toml:"deny_roles"`
	DirectMessages  bool     `toml:"direct_messages"`
	ExternalUsers   bool     `toml:"external_users"`
	Admins          []string `toml:"admins"`
	OnlyAdminsReset bool     `toml:"only_admins_reset"`
	// A nil right is everyone's.
	Model     *Right `toml:"model"`
	Reset     *Right `toml:"reset"`
	Schedules *Right `toml:"schedules"`
}

// A Right names those who, beside the admins, may do something.
type Right struct {
	Users []string `toml:"users"`
	Roles []string `toml:"roles"`
}

// Channel is one of [[channels]].
type Channel struct {
	Voice
	ID            string   `toml:"id"`
	Model         string   `toml:"model"`
	Experts       []string `toml:"experts"`
	Reviewers     []string `toml:"reviewers"`
	ReviewChannel string   `toml:"review_channel"`
}

// Limits is [limits]. Zero lifts a limit that is a count.
type Limits struct {
	ConcurrentRuns            int      `toml:"concurrent_runs"`
	QuestionsPerUserPerMinute int      `toml:"questions_per_user_per_minute"`
	TokensPerUserPerDay       int      `toml:"tokens_per_user_per_day"`
	TokensPerChannelPerDay    int      `toml:"tokens_per_channel_per_day"`
	TokensPerDay              int      `toml:"tokens_per_day"`
	QuestionCharacters        int      `toml:"question_characters"`
	QueuePerConversation      int      `toml:"queue_per_conversation"`
	Queue                     int      `toml:"queue"`
	SchedulesPerUser          int      `toml:"schedules_per_user"`
	ScheduleInterval          Duration `toml:"schedule_interval"`
	RunTimeout                Duration `toml:"run_timeout"`
	PauseTimeout              Duration `toml:"pause_timeout"`
	RefusalWindow             Duration `toml:"refusal_window"`
	ShutdownTimeout           Duration `toml:"shutdown_timeout"`
}

// HTTP is [http].
type HTTP struct {
	Listen string `toml:"listen"`
}

// Log is [log].
type Log struct {
	Level  string `toml:"level"`
	Format string `toml:"format"`
	Text   bool   `toml:"message_text"`
}

// A Duration is written as "90s", "2h" or "30d".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if n := len(text); n > 1 && text[n-1] == 'd' {
		d.Duration, err = time.ParseDuration(string(text[:n-1]) + "h")
		d.Duration *= 24
	} else {
		d.Duration, err = time.ParseDuration(string(text))
	}
	if err != nil || d.Duration < 0 {
		return fmt.Errorf(`%s is not a duration such as "90s", "2h" or "30d"`, text)
	}
	return nil
}

// Default returns the config of an empty file.
func Default() *Config {
	return &Config{
		Bot:    Bot{TimeZone: "UTC"},
		Router: Router{Speculate: true, Plan: true},
		Memory: Memory{URL: "switchboard.db", Index: "switchboard-index.db", HistoryTokens: 6000},
		Access: Access{DirectMessages: true},
		Limits: Limits{
			ConcurrentRuns: 64, QuestionsPerUserPerMinute: 20, QuestionCharacters: 12000, QueuePerConversation: 20, Queue: 10000,
			RunTimeout: Duration{20 * time.Minute}, PauseTimeout: Duration{24 * time.Hour}, ShutdownTimeout: Duration{25 * time.Second},
			RefusalWindow: Duration{time.Minute},
		},
		Log: Log{Level: "info", Format: "text"},
	}
}
