//go:build unix

package files

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// keepOwner gives a new file the owner and group of the one that it replaces,
// as far as the user may: only root can give a file away.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid))
	}
}

// isRunning reports whether one of the user's processes has this number.
func isRunning(pid int) bool {
	if pid <= 0 || syscall.Kill(pid, 0) != nil {
		return false
	}
	// Linux still answers for a killed process until its parent has noticed.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return !bytes.Contains(stat, []byte(") Z "))
}

// otherLinks returns how many more names a file has.
func otherLinks(name string) int {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return int(info.Sys().(*syscall.Stat_t).Nlink) - 1
}

// folderLock locks the folder itself, which leaves no file behind in it.
func folderLock(folder string) *flock.Flock { return flock.New(folder, flock.SetFlag(os.O_RDONLY)) }
