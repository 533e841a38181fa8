// Package heap keeps the memory of a long-lived process close to what it uses.
package heap

import (
	"runtime/debug"
	"time"
)

// A Keeper gives memory back to the system whenever work pauses. From the first
// pause on, the collector also leaves less garbage lying. A process that never
// pauses, such as a command's, keeps Go's faster default.
type Keeper struct{ timer *time.Timer }

const (
	pause = 300 * time.Millisecond
	// slack is how far the heap may grow between collections, in percent.
	slack = 30
)

// Busy says that work has begun.
func (k *Keeper) Busy() {
	if k.timer != nil {
		k.timer.Stop()
	}
}

// Idle says that it has ended.
func (k *Keeper) Idle() {
	k.Busy()
	k.timer = time.AfterFunc(pause, func() {
		debug.SetGCPercent(slack)
		debug.FreeOSMemory()
	})
}
