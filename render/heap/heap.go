// Package heap paces the garbage collector: seldom while a process starts, and
// often once it turns out to be a long-lived one.
package heap

import (
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// ballast is never touched, and so takes no memory. The collector counts it,
// which spares the start of every process several collections.
var ballast atomic.Pointer[[ballastSize]byte]

const ballastSize = 24 << 20

func init() { ballast.Store(new([ballastSize]byte)) }

// SetLongLived says that the process is here to stay, so that memory counts for more
// than the time to collect it.
func SetLongLived() { ballast.Store(nil) }

// IsLongLived reports whether SetLongLived was called.
func IsLongLived() bool { return ballast.Load() == nil }

// Trim has a long-lived process give memory back to the system, after work that is not about to recur.
func Trim() {
	if IsLongLived() {
		go debug.FreeOSMemory()
	}
}

// A Keeper has a long-lived process leave little garbage lying, and give memory
// back to the system whenever work pauses.
type Keeper struct {
	// Large is the live heap, in bytes, from which a collection takes so long
	// that making more of them than Go would slows every key press.
	Large uint64

	timer *time.Timer
}

// Busy says that work has begun.
func (k *Keeper) Busy() {
	if k.timer != nil {
		k.timer.Stop()
	}
}

// Idle says that it has ended.
func (k *Keeper) Idle() {
	const pause = 300 * time.Millisecond
	k.Busy()
	if IsLongLived() {
		k.pace()
		k.timer = time.AfterFunc(pause, debug.FreeOSMemory)
	}
}

// pace sets how far the heap may grow between collections.
func (k *Keeper) pace() {
	const tight, usual = 30, 100
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if live[0].Value.Uint64() < k.Large {
		debug.SetGCPercent(tight)
	} else {
		debug.SetGCPercent(usual)
	}
}
