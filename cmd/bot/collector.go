package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// leanPercent is below Go's 100 because the collector also leaves room in
	// proportion to the stacks, which are most of what waiting questions hold.
	leanPercent = 25
	// busyHeap is how far a small heap may grow while collections come often.
	// It would otherwise be scanned every few replies.
	busyHeap = 40 << 20
)

// paceCollector sets the collector's percentage after each collection from now on.
func paceCollector(last time.Time) {
	runtime.AddCleanup(new(*byte), func(last time.Time) {
		held := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
		metrics.Read(held)
		debug.SetGCPercent(collectorPercent(held[0].Value.Uint64()+held[1].Value.Uint64(), time.Since(last)))
		paceCollector(time.Now())
	}, last)
}

func collectorPercent(held uint64, sinceLast time.Duration) int {
	if sinceLast > time.Second {
		return leanPercent
	}
	return max(leanPercent, int(100*busyHeap/max(held, busyHeap/5))-100)
}
