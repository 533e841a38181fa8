// Package parallel spreads numbered work over the cores.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// For calls work with each number below n, on every core.
func For(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// A goroutine takes several numbers, since a new one must grow its stack again to parse YAML.
	step := 1 + n/(8*runtime.GOMAXPROCS(0))
	for first := 0; first < n; first += step {
		group.Go(func() error {
			for i := first; i < min(first+step, n); i++ {
				work(i)
			}
			return nil
		})
	}
	_ = group.Wait() // no work fails
}
