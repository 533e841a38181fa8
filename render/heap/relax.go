package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Go lets as much garbage gather as the heap has live. That is too little while a
// short task starts, and too much once it meets a large input. Here it is a fixed amount.
const (
	relaxedGarbage = 72 << 20
	boundedGarbage = 36 << 20
)

var pace struct {
	sync.Mutex
	relaxed  int // callers of RelaxGC
	bounded  bool
	was      int // the percentage before either
	watching bool
}

// RelaxGC has the collector run seldom, until the returned function is called. A
// pass over a repository makes much that it would only look at in vain.
func RelaxGC() (restore func()) {
	repace(func() { pace.relaxed++ })
	return func() { repace(func() { pace.relaxed-- }) }
}

// BoundGC keeps a process from taking twice its live heap, until it is long-lived.
func BoundGC() { repace(func() { pace.bounded = true }) }

// repace makes a change, and follows it. It runs again each time that the live heap has been measured.
func repace(change func()) {
	pace.Lock()
	defer pace.Unlock()
	wasSet := pace.relaxed > 0 || pace.bounded
	change()
	pace.bounded = pace.bounded && !IsLongLived()
	garbage, least := uint64(boundedGarbage), uint64(30)
	switch {
	case pace.relaxed > 0:
		garbage, least = relaxedGarbage, 40
	case !pace.bounded:
		if wasSet {
			debug.SetGCPercent(pace.was)
		}
		return
	}
	const most = 300 // these are percentages
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	// Before the first collection nothing has been measured, and the ballast is most of the heap.
	if was := debug.SetGCPercent(int(min(max(100*garbage/max(live[0].Value.Uint64(), ballastSize), least), most))); !wasSet {
		pace.was = was
	}
	if !pace.watching {
		pace.watching = true
		runtime.AddCleanup(new(*byte), func(struct{}) { repace(func() { pace.watching = false }) }, struct{}{})
	}
}
