package files

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const lockPatience = 10 * time.Second

// Lock keeps every other helm-tweak from saving the files until unlock is
// called. It locks their folders, because a save replaces the file itself.
func Lock(names ...string) (unlock func(), err error) {
	var folders []string
	for _, name := range names {
		folders = append(folders, filepath.Dir(RealPath(name)))
	}
	slices.Sort(folders) // one order for all, so that no two wait for each other
	var held []*flock.Flock
	unlock = func() {
		for _, lock := range held {
			_ = lock.Close() // closing the descriptor releases it in any case
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	for _, folder := range slices.Compact(folders) {
		lock := folderLock(folder)
		if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
			unlock()
			if ctx.Err() != nil {
				return nil, fmt.Errorf("cannot save in %s: another program has held its lock for %v", folder, lockPatience)
			}
			return nil, fmt.Errorf("cannot save in %s: %w", folder, cause(err))
		}
		held = append(held, lock)
	}
	return unlock, nil
}
