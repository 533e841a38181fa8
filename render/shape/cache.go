package shape

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"
)

// A Cache keeps on disk what surveys have found. An entry is sealed with the digest
// of all that it was made from, so it tells nothing to whoever lacks the chart,
// and damage shows. Whatever goes wrong, the entry is merely missing. So is every entry of a nil Cache.
type Cache struct {
	Dir string
	// Size is how many bytes it may hold. The entries that were used longest ago go first.
	Size int64
	// Program tells this build from every other.
	Program string
}

// UserCache returns the cache in the user's cache folder, or nil if there is none.
func UserCache() *Cache {
	const size = 64 << 20
	dir, err := os.Getenv("XDG_CACHE_HOME"), error(nil)
	if !filepath.IsAbs(dir) {
		dir, err = os.UserCacheDir()
	}
	self, _ := os.Executable() // then Stat fails
	file, missing := os.Stat(self)
	build, built := debug.ReadBuildInfo()
	if err != nil || missing != nil || !built {
		return nil
	}
	// Builds from a working tree share a version.
	return &Cache{filepath.Join(dir, "helm-tweak", "shapes"), size, fmt.Sprint(build.Main.Version, file.Size(), file.ModTime().UnixNano())}
}

// entry returns the file and the seal for what is made from a subject.
func (c *Cache) entry(subject string) (string, cipher.AEAD) {
	key := sha256.Sum256([]byte(c.Program + "\n" + subject))
	name := sha256.Sum256(key[:])
	block, _ := aes.NewCipher(key[:])              // the key has a valid size
	seal, _ := cipher.NewGCMWithRandomNonce(block) // and that is AES
	return filepath.Join(c.Dir, hex.EncodeToString(name[:16])), seal
}

func (c *Cache) load(subject string) ([]byte, bool) {
	if c == nil {
		return nil, false
	}
	name, seal := c.entry(subject)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > c.Size {
		return nil, false
	}
	data, err := os.ReadFile(name)
	if err == nil {
		data, err = seal.Open(data[:0], nil, data, nil)
	}
	if err != nil {
		return nil, false
	}
	_ = os.Chtimes(name, time.Time{}, time.Now()) // or it is evicted sooner
	return data, true
}

func (c *Cache) store(subject string, data []byte) {
	if c == nil || os.MkdirAll(c.Dir, 0o700) != nil {
		return
	}
	name, seal := c.entry(subject)
	file, err := os.CreateTemp(c.Dir, "new-")
	if err != nil {
		return
	}
	// A short write leaves a damaged entry, which is harmless.
	_, _ = file.Write(seal.Seal(nil, nil, data, nil))
	if file.Close() != nil || os.Rename(file.Name(), name) != nil {
		_ = os.Remove(file.Name())
	}
	c.evict()
}

func (c *Cache) evict() {
	entries, _ := os.ReadDir(c.Dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, f := range files {
		if size+f.Size() > c.Size {
			_ = os.Remove(filepath.Join(c.Dir, f.Name())) // another run may have
		} else {
			size += f.Size()
		}
	}
}
