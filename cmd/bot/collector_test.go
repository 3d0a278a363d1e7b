package main

import (
	"testing"
	"time"
)

func TestOnlyASmallBusyHeapIsGivenRoom(t *testing.T) {
	for _, c := range []struct {
		name      string
		held      uint64
		sinceLast time.Duration
		want      int
	}{
		{"idle", 10 << 20, time.Minute, leanPercent},
		{"busy", 10 << 20, time.Millisecond, 300},
		{"busy and empty", 0, time.Millisecond, 400},
		{"busy and large", 1 << 30, time.Millisecond, leanPercent},
	} {
		if got := collectorPercent(c.held, c.sinceLast); got != c.want {
			t.Errorf("%s: %d%%, want %d%%", c.name, got, c.want)
		}
	}
}
