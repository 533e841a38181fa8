package render

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"helm-tweak/render/internal/schema"
)

// Digest sums up all that was loaded: the files of the chart and its subcharts,
// those that its schemas take from beside it, and the version of Helm. Its place does not count.
func (c *Chart) Digest() [sha256.Size]byte {
	h := sha256.New()
	add := func(name string, data []byte) {
		fmt.Fprintf(h, "%q %d\n", name, len(data))
		h.Write(data)
	}
	add(c.Helm().String(), nil)
	for _, f := range c.Files() {
		add(f.Name, f.Data)
	}
	for _, beside := range []map[string][]byte{c.schemaParts(), schema.FilesIn(c.members(), c.path).Prose()} {
		for _, name := range slices.Sorted(maps.Keys(beside)) {
			add(name, beside[name])
		}
	}
	return [sha256.Size]byte(h.Sum(nil))
}
