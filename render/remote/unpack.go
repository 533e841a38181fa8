package remote

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Unpack puts a read-only copy of one file of an archive in the cache, where
// another program can show it, and returns its path.
func Unpack(name string, data []byte) (string, error) {
	dir, err := cacheDir()
	if err != nil {
		return "", err
	}
	if name, err = filepath.Localize(name); err != nil {
		return "", err
	}
	sum := sha256.Sum256(data)
	path := filepath.Join(dir, "unpacked", fmt.Sprintf("%x", sum[:8]), name)
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(data)) {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	_ = os.Remove(path) // a copy that was cut short, if any
	return path, os.WriteFile(path, data, 0o400)
}
