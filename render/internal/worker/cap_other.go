//go:build !linux || race

package worker

// capMemory leaves the limit to the watchdog. macOS does not enforce limits on
// data, and the race detector needs address space without bound.
func capMemory(int64) {}
