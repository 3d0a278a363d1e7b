package config

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Size is a limit in bytes, written as a number, as "50 GB", or as "unlimited", which is -1.
type Size struct{ Bytes int64 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "unlimited") {
		s.Bytes = -1
		return nil
	}
	// The parser would read "1,5 GB" as 15 GB. Zero could be taken for no scans or for no limit.
	n, err := humanize.ParseBytes(strings.ReplaceAll(string(text), "_", ""))
	if err != nil || n == 0 || n > math.MaxInt64/2 || strings.Contains(string(text), ",") {
		return fmt.Errorf(`%s is not a size such as "500 MB", "1.5 TB" or "unlimited"`, text)
	}
	s.Bytes = int64(n)
	return nil
}
