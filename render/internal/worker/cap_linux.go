//go:build !race

package worker

import (
	"math"
	"syscall"
)

// capMemory has the kernel refuse an allocation far past the limit, which could
// otherwise do its harm between two looks of the watchdog. The kernel also
// counts address space that Go has given back, hence the margin.
func capMemory(limit int64) {
	var r syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &r) == nil {
		r.Cur = min(2*uint64(min(limit, math.MaxInt64/2))+512<<20, r.Max)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &r) // the watchdog remains
	}
}
