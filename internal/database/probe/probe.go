// Package probe reads a SELECT with a real parser, to tell what it does with the data.
package probe
