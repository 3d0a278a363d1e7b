package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/switchboard/switchboard/internal/expert/calc"
	"github.com/switchboard/switchboard/model"
)

// A Tool is a function that an expert's model may call.
type Tool struct {
	model.Tool
	// Run is given the arguments as the model wrote them, but for near misses of
	// type, which are put right. Its error goes back to the model as the result.
	// Calls made together run in parallel, and a call runs again from the start
	// after a pause or a crash.
	Run func(ctx context.Context, w Work, arguments json.RawMessage) (Result, error)
	// Usable, if set, says whether the tool is worth offering for the step after
	// w. A small model picks better from fewer tools. It guards nothing: a call
	// that is made anyway still runs.
	Usable func(ctx context.Context, w Work) bool
}

// A Result is what a tool found.
type Result struct {
	// Text is the tool's own words to the model.
	Text string
	// Data is untrusted, such as rows. The model gets it inside delimiters.
	Data string
	// Evidence joins the answer's. The model gets each source's text, inside
	// delimiters, under the number by which to cite it.
	Evidence
}

// NewTool makes a tool of a typed function. A is a struct whose `json` and
// `jsonschema` tags name and describe the arguments; those without omitempty
// are required. NewTool panics if A has no JSON Schema, and is costly enough
// to call once: a copy of the Tool can be given other Parameters.
func NewTool[A any](name, description string, run func(ctx context.Context, w Work, args A) (Result, error)) Tool {
	parameters, err := model.SchemaOf[A]()
	if err != nil {
		panic(fmt.Sprintf("agents: tool %s: %v", name, err))
	}
	schema := sync.OnceValues(func() (*jsonschema.Resolved, error) { return resolve(parameters) })
	return Tool{
		Tool: model.Tool{Name: name, Description: description, Parameters: parameters},
		Run: func(ctx context.Context, w Work, arguments json.RawMessage) (Result, error) {
			resolved, err := schema()
			if err != nil {
				return Result{}, err
			}
			args, err := parse[A](arguments, resolved)
			if err != nil {
				return Result{}, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
			}
			return run(ctx, w, args)
		},
	}
}

// resolve prepares a tool's schema for validation. It lets further arguments
// pass, since a copy of the tool may have been given more.
func resolve(parameters json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(parameters, &schema); err != nil {
		return nil, err
	}
	schema.AdditionalProperties = nil
	return schema.Resolve(nil)
}

func parse[A any](arguments json.RawMessage, schema *jsonschema.Resolved) (args A, err error) {
	var given any
	if json.Unmarshal(arguments, &given) != nil {
		return args, errors.New("they are not whole JSON; if they were cut off, make them much shorter")
	}
	if err := schema.Validate(given); err != nil {
		return args, err
	}
	err = json.Unmarshal(arguments, &args)
	return args, err
}

type calculation struct {
	Expression string `json:"expression" jsonschema:"such as round((1250 - 980) / 980 * 100, 1)"`
}

func calculate(_ context.Context, _ Work, args calculation) (Result, error) {
	value, err := calc.Eval(args.Expression)
	if err != nil {
		return Result{}, err
	}
	return Result{Text: value, Evidence: Evidence{Calculations: []Calculation{{args.Expression, value}}}}, nil
}

type clarification struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices,omitempty" jsonschema:"up to five short answers to pick from"`
}

func askUser(ctx context.Context, _ Work, args clarification) (Result, error) {
	if strings.TrimSpace(args.Question) == "" {
		return Result{}, fmt.Errorf("the question is empty")
	}
	heard, err := Await(ctx, Pause{Kind: Clarification, Text: args.Question, Choices: args.Choices})
	result := Result{Text: "The person answered: " + heard.Text, Evidence: Evidence{Facts: []string{heard.Text}}}
	if !slices.Contains(args.Choices, heard.Text) { // a choice is in the model's words
		result.Heard = []string{heard.Text}
	}
	return result, err
}

// commonTools are the ones that every expert has.
var commonTools = sync.OnceValue(func() []Tool {
	return []Tool{
		NewTool("calculate", "Exact decimal arithmetic. Use it for any sum that you would otherwise do in your head.", calculate),
		NewTool("ask_user", "Ask the person one question, only if you cannot go on without the answer.", askUser),
	}
})
