package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// Config describes an expert that runs on the tool-calling loop. Beside the
// tools given here it has calculate and ask_user.
type Config struct {
	Profile
	Model model.Model
	// Instructions open the system message.
	Instructions string
	Tools        []Tool
	// MaxSteps bounds the model calls that may use tools; one more writes the
	// answer from what was found, as it does once a step repeats the last. Zero means 8.
	MaxSteps int
	// Quiet keeps drafts from the person, for an answer that Finish transforms.
	Quiet bool
	// NeverAsks withholds ask_user.
	NeverAsks bool

	// Brief, if set, adds what depends on the conversation or the question, in
	// about the given number of tokens. It is called before every model and
	// tool call, perhaps before the router has chosen this expert, so it
	// should be quick and must change nothing.
	Brief func(ctx context.Context, q Question, tokens int) (Brief, error)
	// Steer, if set, is asked before every model call, and may settle in code
	// what the model would otherwise decide. Like Brief, it must change nothing.
	// spent says that MaxSteps has been reached.
	Steer func(ctx context.Context, w Work, spent bool) Move
	// Fill, if set, turns what the model wrote into what the person reads, and
	// returns any evidence that this gave. It is also called on each draft.
	Fill func(w Work, text string) (string, Evidence)
	// Check, if set, may object to an answer. The model is given one
	// objection for each question, and answers again.
	Check func(ctx context.Context, w Work, answer string) (objection string)
	// Finish, if set, has the last word on the answer and its evidence.
	Finish func(ctx context.Context, w Work, a Answer) (Answer, error)
}

// A Brief is what an expert is told and given for one question.
type Brief struct {
	// Instructions follow those of the Config. Keep them the same from question
	// to question where possible, so that servers can cache the prompt.
	Instructions string
	// Hints go last, beside the question.
	Hints string
	Tools []Tool
	// MustCall makes the model begin with a tool call, where its server can.
	MustCall bool
	// Past, unless nil, stands before the question in place of the conversation's
	// turns, if it fits. It lets an expert show a small model what to imitate.
	Past []model.Message
	// Timeless leaves the clock out from beside the question, where a small
	// model takes it for part of what is asked.
	Timeless bool
	// Evidence joins the answer's.
	Evidence Evidence
	// Schema is the answer's JSON Schema, if the instructions ask for JSON. It is
	// enforced only on a model whose steps are held to a schema.
	Schema json.RawMessage
}

// A Move is what code has settled about an expert's next step. The zero Move
// leaves it all to the model.
type Move struct {
	// Answer, if set, ends the work with no further model call.
	Answer string
	// Call, if set, is made with no model call.
	Call *model.ToolCall
	// Without names tools that are not offered for this step.
	Without []string
	// MustCall makes the step a tool call, where the model's server can.
	MustCall bool
	// Varied asks for a step unlike the model's likeliest.
	Varied bool
	// Afresh keeps the question's earlier steps from the model.
	Afresh bool
	// Vet, if set, returns what is said in place of an answer that the model
	// gives at this step. No draft of such an answer is shown.
	Vet func(ctx context.Context, answer string) string
}

// Work is the state of the loop: what has happened for one question so far.
type Work struct {
	Question Question `json:"question"`
	// Messages are the model's calls and their results.
	Messages []model.Message `json:"messages,omitempty"`
	Evidence
}

type state struct {
	Work
	Steps    int     `json:"steps,omitempty"`
	Objected bool    `json:"objected,omitempty"`
	Answer   *Answer `json:"answer,omitempty"`
}

// An update is saved with the run, so later releases must be able to read it.
type update struct {
	Question  *Question      `json:"question,omitempty"`
	Reply     *model.Message `json:"reply,omitempty"`
	Objection string         `json:"objection,omitempty"`
	Result    *model.Message `json:"result,omitempty"`
	Evidence  Evidence       `json:"evidence,omitzero"`
	Answer    *Answer        `json:"answer,omitempty"`
}

type toolTask struct {
	Work Work
	Call model.ToolCall
}

type loop struct{ Config }

// New makes an expert that calls tools until it can answer.
func New(cfg Config) (*Expert, error) {
	if cfg.Name == "" || cfg.Model == nil {
		return nil, errors.New("an expert needs a name and a model")
	}
	cfg.MaxSteps = cmp.Or(cfg.MaxSteps, 8)
	l := &loop{cfg}

	b := graph.New(reduce)
	b.Node("model", l.think)
	graph.FanOut(b, "tools", pendingCalls, l.act)
	b.Edge(graph.Start, "model")
	b.Branch("model", next, "tools", "model", graph.End)
	b.Edge("tools", "model")
	g, err := b.Compile(graph.Config{MaxSteps: 2*cfg.MaxSteps + 4})
	if err != nil {
		return nil, fmt.Errorf("expert %s: %w", cfg.Name, err)
	}
	e := FromGraph(cfg.Profile, g, func(q Question) update { return update{Question: &q} }, func(s state) Answer { return *s.Answer })
	e.loop = l
	return e, nil
}

func reduce(s *state, updates []update) error {
	for _, u := range updates {
		switch {
		case u.Question != nil:
			s.Question = *u.Question
		case u.Answer != nil:
			s.Answer = u.Answer
		case u.Reply != nil:
			s.Steps++
			s.Messages = append(s.Messages, *u.Reply)
		case u.Result != nil:
			result := *u.Result
			var named string
			u.Evidence.Queries, named = s.name(u.Evidence.Queries)
			result.Text = cmp.Or(strings.TrimSpace(result.Text+s.number(u.Evidence.Sources)+named), "Done.")
			s.Messages = append(s.Messages, result)
		}
		if u.Objection != "" {
			s.Objected = true
			s.Messages = append(s.Messages, model.Message{Role: model.User, Text: u.Objection})
		}
		u.Evidence.Sources = nil
		s.Add(u.Evidence)
	}
	return nil
}

func next(s state) []string {
	switch {
	case s.Answer != nil:
		return []string{graph.End}
	case len(pendingCalls(s)) > 0:
		return []string{"tools"}
	}
	return []string{"model"}
}

func pendingCalls(s state) (tasks []toolTask) {
	for _, call := range s.Messages[len(s.Messages)-1].Calls {
		tasks = append(tasks, toolTask{s.Work, call})
	}
	return tasks
}

// think is one model call, and the checks on it if it is the answer. Those have a
// function of their own, which keeps their values off the stack of every waiting question.
func (l *loop) think(ctx context.Context, s state) (update, error) {
	if l.Quiet {
		ctx = Quiet(ctx)
	}
	out, err := l.callOrAdopt(ctx, &s)
	if err != nil {
		return update{}, err
	}
	return l.actOn(ctx, &s, out)
}

// actOn turns a step's outcome into tool calls, an objection or the answer.
func (l *loop) actOn(ctx context.Context, s *state, out *outcome) (_ update, err error) {
	reply := out.reply
	if len(reply.Calls) > 0 && !l.spent(*s, out.move) {
		drafter(ctx)(Progress{Restart: true})
		return update{Reply: &reply.Message, Evidence: out.evidence}, nil
	}
	reply.Calls = nil
	s.Add(out.evidence)
	text, cited := l.filled(s.Work, strings.TrimSpace(reply.Text))
	s.Add(cited)
	switch {
	case out.move.Answer != "":
		text = out.move.Answer
	case text == "":
		text = notice.OutOfSteps.Text(ctx)
	default:
		if objection := l.objection(ctx, *s, text); objection != "" {
			drafter(ctx)(Progress{Restart: true, Status: notice.CheckingAnswer.Text(ctx)})
			return update{Reply: &reply.Message, Objection: objection}, nil
		}
		if out.move.Vet != nil {
			text = out.move.Vet(ctx, text)
		}
	}
	answer := Answer{Text: text, Evidence: s.Evidence}
	if reply.CutOff {
		answer.Notes = append(answer.Notes, notice.AnswerCutOff.Text(ctx))
	}
	if l.Finish != nil {
		answer, err = l.Finish(ctx, s.Work, answer)
	}
	return update{Answer: &answer}, err
}

// objection is what Check has against an answer, the first time.
func (l *loop) objection(ctx context.Context, s state, answer string) string {
	if l.Check == nil || s.Objected {
		return ""
	}
	return l.Check(ctx, s.Work, answer)
}

// spent reports whether the model must now answer: it has used its steps, or
// has made the same calls twice running and been told the same, and is not starting afresh.
func (l *loop) spent(s state, move Move) bool {
	var steps []string
	for _, m := range s.Messages {
		for i, call := range m.Calls {
			if i == 0 {
				steps = append(steps, "")
			}
			steps[len(steps)-1] += call.Name + call.Arguments
		}
		if m.Role == model.ToolResult {
			steps[len(steps)-1] += m.Text
		}
	}
	n := len(steps)
	return s.Steps >= l.MaxSteps || n > 1 && steps[n-1] == steps[n-2] && !move.Afresh
}

// act runs one tool call.
func (l *loop) act(ctx context.Context, t toolTask) (update, error) {
	result, err := l.runTool(ctx, t)
	switch {
	case errors.Is(err, graph.ErrPaused):
		return update{}, err
	case ctx.Err() != nil:
		return update{}, ctx.Err()
	case err != nil:
		// A database's or a server's error can quote anything that it holds.
		result.Text, result.Data = "Error:", err.Error()
	}
	if result.Data != "" {
		result.Text += "\n" + prompt.Quote(result.Data)
	}
	return update{Result: &model.Message{Role: model.ToolResult, CallID: t.Call.ID, Text: result.Text}, Evidence: result.Evidence}, nil
}

func (l *loop) runTool(ctx context.Context, t toolTask) (result Result, err error) {
	brief, err := l.brief(ctx, t.Work.Question, room(ScopeOf(ctx).ModelOr(l.Model)))
	if err != nil {
		return result, err
	}
	i := slices.IndexFunc(brief.Tools, func(tool Tool) bool { return tool.Name == t.Call.Name })
	if i < 0 {
		return result, fmt.Errorf("there is no tool called %q", t.Call.Name)
	}
	defer observe(ctx, t.Call.Name)(&err)
	tool := brief.Tools[i]
	return tool.Run(ctx, t.Work, conform(cmp.Or(t.Call.Arguments, "{}"), tool.Parameters))
}
