//go:build !unix

package files

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// keepOwner does nothing here: a new file inherits its folder's access list.
func keepOwner(*os.File, fs.FileInfo) {}

// isRunning reports whether a process has this number.
func isRunning(pid int) bool {
	p, err := os.FindProcess(pid)
	return err == nil && p.Release() == nil
}

// otherLinks does not count hard links here.
func otherLinks(string) int { return 0 }

// folderLock locks a file that stands for the folder, as a folder takes no lock here.
func folderLock(folder string) *flock.Flock {
	sum := sha256.Sum256([]byte(strings.ToLower(folder)))
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("helm-tweak-%x.lock", sum[:12])))
}
