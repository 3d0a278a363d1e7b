// Command bot is all of Switchboard, as config.toml sets it up, with one more expert.
package main

import (
	"context"
	"fmt"
	"log"
	"math/big"

	"github.com/switchboard/switchboard"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/model"
)

// The tool's schema is derived from the type of args.
func isPrime(_ context.Context, _ agents.Work, args struct{ N int64 }) (agents.Result, error) {
	return agents.Result{Text: fmt.Sprint(big.NewInt(args.N).ProbablyPrime(0))}, nil // exact below 2⁶⁴
}

func primes(m model.Model) (*agents.Expert, error) {
	return agents.New(agents.Config{
		Profile:      agents.Profile{Name: "primes", Description: "Says whether a number is prime."},
		Model:        m,
		Instructions: "Test each number with is_prime. Never guess.",
		Tools:        []agents.Tool{agents.NewTool("is_prime", "Test whether a number is prime.", isPrime)},
	})
}

func main() {
	bot, err := switchboard.New(switchboard.Config{Experts: []switchboard.Expert{primes}})
	if err != nil {
		log.Fatal(err)
	}
	if err := bot.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
