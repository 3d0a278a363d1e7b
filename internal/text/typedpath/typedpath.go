// Package typedpath reads a path as it is typed at a prompt, or as a terminal writes it when a file is dropped there.
package typedpath

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// Cut returns the path that text starts with, without the quotes or backslashes that a terminal adds, and the rest.
func Cut(text string) (path, rest string) {
	for _, quote := range []string{`"`, `'`} {
		if inner, quoted := strings.CutPrefix(text, quote); quoted {
			path, rest, _ = strings.Cut(inner, quote)
			return path, strings.TrimSpace(rest)
		}
	}
	var name strings.Builder
	escaped := false
	for i, r := range text {
		if !escaped && unicode.IsSpace(r) {
			return name.String(), strings.TrimSpace(text[i:])
		}
		if escaped = !escaped && r == '\\' && filepath.Separator != '\\'; !escaped {
			name.WriteRune(r)
		}
	}
	return name.String(), ""
}

// Expand puts the home folder in place of a leading ~.
func Expand(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}
