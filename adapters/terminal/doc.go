// Package terminal is the adapter behind `bot chat` and `bot ask`.
package terminal
