// Command expert adds an expert with one tool: go run . "Is 1000003 a prime?"
package main

import (
	"context"
	"fmt"
	"log"
	"math/big"
	"os"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/general"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/model"
	"github.com/switchboard/switchboard/router"
)

// The tool's schema is derived from the type of args.
func isPrime(_ context.Context, _ agents.Work, args struct{ N int64 }) (agents.Result, error) {
	return agents.Result{Text: fmt.Sprint(big.NewInt(args.N).ProbablyPrime(0))}, nil // exact below 2⁶⁴
}

func main() {
	m := must(model.New(model.Config{BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"),
		Name: os.Getenv("OPENAI_MODEL")}))
	primes := must(agents.New(agents.Config{
		Profile:      agents.Profile{Name: "primes", Description: "Says whether a number is prime."},
		Model:        m,
		Instructions: "Test each number with is_prime. Never guess.",
		Tools:        []agents.Tool{agents.NewTool("is_prime", "Test whether a number is prime.", isPrime)},
	}))
	r := must(router.New(router.Config{Model: m, Experts: []*agents.Expert{primes, must(general.New(general.Config{Model: m}))}}))
	q := agents.Question{Text: strings.Join(os.Args[1:], " "), Time: time.Now()}
	result := must(r.Ask(context.Background(), &graph.MemoryStore{}, q, nil))
	if result.Pause != nil { // the expert asked back; Router.Resume takes the reply
		result.Answer.Text = result.Pause.Text
	}
	fmt.Printf("%s: %s\n", result.Route, result.Answer.Text)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
