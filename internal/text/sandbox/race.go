//go:build race

package sandbox

// slowdown stretches the limits of time, since the race detector slows all work.
const slowdown = 10
