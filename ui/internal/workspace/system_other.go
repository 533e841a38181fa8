//go:build !unix

package workspace

import (
	"io/fs"
	"os"
)

// keepOwner does nothing here: a new file inherits its folder's access list.
func keepOwner(*os.File, fs.FileInfo) {}

// isRunning reports whether a process has this number.
func isRunning(pid int) bool {
	p, err := os.FindProcess(pid)
	return err == nil && p.Release() == nil
}
