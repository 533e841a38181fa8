package uitest

import (
	"slices"
	"time"
)

// Milliseconds times some work.
func Milliseconds(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds() * 1000
}

// Percentile sorts times, and returns the one that so many percent lie below.
func Percentile(times []float64, p int) float64 {
	slices.Sort(times)
	return times[len(times)*p/100]
}
