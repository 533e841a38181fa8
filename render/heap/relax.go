package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

var relaxed struct {
	sync.Mutex
	users    int
	was      int // the percentage before the first
	watching bool
}

// RelaxGC lets a fixed amount of garbage gather between collections, until the returned
// function is called. A pass over a repository makes much that the collector would
// only look at in vain, and a large one must not take several times its size.
func RelaxGC() (restore func()) {
	relaxed.Lock()
	defer relaxed.Unlock()
	was := debug.SetGCPercent(relaxedPercent())
	if relaxed.users++; relaxed.users == 1 {
		relaxed.was = was
	}
	if !relaxed.watching {
		relaxed.watching = true
		afterCollection()
	}
	return func() {
		relaxed.Lock()
		defer relaxed.Unlock()
		if relaxed.users--; relaxed.users == 0 {
			debug.SetGCPercent(relaxed.was)
		}
	}
}

func relaxedPercent() int {
	const garbage, least, most = 72 << 20, 40, 300
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return int(min(max(100*garbage/(live[0].Value.Uint64()+1), least), most))
}

// afterCollection sets the pace anew each time that the live heap has been measured.
func afterCollection() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		relaxed.Lock()
		defer relaxed.Unlock()
		if relaxed.watching = relaxed.users > 0; relaxed.watching {
			debug.SetGCPercent(relaxedPercent())
			afterCollection()
		}
	}, struct{}{})
}
