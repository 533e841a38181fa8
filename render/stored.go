package render

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"hash/maphash"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"

	"helm-tweak/render/internal/manifest"
)

// MostStoredBytes is the size of the Secret in which Helm keeps a release.
const MostStoredBytes = corev1.MaxSecretSize

// PrepareCheck works out what a check will likely ask of the chart alone.
func (c *Chart) PrepareCheck() {
	c.Defaults()
	c.differsByHelm()
	if c.unpackedSize() > MostStoredBytes/2 {
		c.packedSize()
	}
}

// StoredSize returns the size of the record that an install would keep, if that
// may be above MostStoredBytes, and else 0. It leaves out times and the
// subcharts' defaults, so the real record is a little larger.
func (r *Result) StoredSize() int {
	const (
		mostPacked = MostStoredBytes / 4 * 3 // before base64
		slack      = 64 << 10                // for names, metadata and the frame around them
	)
	chart, rendered := r.input.chart, len(r.NotesText)
	for _, m := range r.Manifests {
		if !m.CRD {
			rendered += len(m.Template) + len(m.Text)
		}
	}
	values, _ := json.Marshal(r.input.user) // they were decoded from YAML or JSON
	// Compressing costs more than a render, so it comes last, and at its fastest first.
	if chart.unpackedSize()+rendered+len(values)+slack < mostPacked {
		return 0
	}
	own := chart.packedSize()
	if own+rendered+len(values)+slack < mostPacked {
		return 0
	}
	if last := chart.lastPacked.Load(); last != nil && own+last.most(r)+len(values)+slack < mostPacked {
		return 0
	}
	inBlocks := 0
	rest := r.record(func(text string) string {
		return manifest.WithoutBlocks(text, compressorWindow, func(b *manifest.Block) { inBlocks += packedBlock(b) })
	})
	packed := &packedRender{size: inBlocks + packedSize(rest, gzip.BestSpeed), texts: map[uint64]bool{}}
	for _, m := range r.Manifests {
		packed.texts[maphash.String(textSeed, m.Text)] = !m.CRD
	}
	if chart.lastPacked.Store(packed); own+packed.size < mostPacked {
		return 0
	}
	record := r.record(func(text string) string { return text })
	record.Chart = chart.helm
	return base64.StdEncoding.EncodedLen(packedSize(record, gzip.BestCompression))
}

// A packedRender is an earlier render of a chart, whose size bounds that of the next edit's.
type packedRender struct {
	size  int
	texts map[uint64]bool // by their hashes
}

var textSeed = maphash.MakeSeed()

// most counts in full each manifest that the earlier render did not have.
func (p *packedRender) most(r *Result) int {
	size := p.size + len(r.NotesText)
	for _, m := range r.Manifests {
		if !m.CRD && !p.texts[maphash.String(textSeed, m.Text)] {
			size += len(m.Template) + len(m.Text)
		}
	}
	return size
}

// record is what Helm stores, but for the chart, with some part of each manifest.
func (r *Result) record(partOf func(text string) string) release.Release {
	record := release.Release{Config: r.input.user, Info: &release.Info{Notes: r.NotesText}}
	var text strings.Builder
	for _, m := range r.Manifests {
		if m.Hook {
			record.Hooks = append(record.Hooks, &release.Hook{Name: m.Name, Kind: m.Kind, Path: m.Template, Manifest: partOf(m.Text)})
		} else if !m.CRD {
			text.WriteString(m.header() + partOf(m.Text) + "\n")
		}
	}
	record.Manifest = text.String()
	return record
}

// A text of this length loses little by being compressed alone, and then serves every release that has it.
const compressorWindow = 32 << 10

func packedBlock(b *manifest.Block) int {
	type packed int
	return int(manifest.Derive(b, func() packed { return packed(packedSize(b.Text, gzip.BestSpeed)) }))
}

// unpackedSize is about that of the chart's own files in a record, which holds none of a subchart.
func (c *Chart) unpackedSize() (size int) {
	for _, f := range c.helm.Raw {
		if !strings.HasPrefix(f.Name, "charts/") {
			size += base64.StdEncoding.EncodedLen(len(f.Data))
		}
	}
	return size
}

type byteCounter int

func (n *byteCounter) Write(p []byte) (int, error) {
	*n += byteCounter(len(p))
	return len(p), nil
}

// packedSize is that of a value as gzipped JSON, which is how Helm's storage drivers write a release.
func packedSize[T any](value T, level int) int {
	var n byteCounter
	w, _ := gzip.NewWriterLevel(&n, level) // the levels are gzip's own
	_ = json.NewEncoder(w).Encode(value)   // Helm encodes the same
	_ = w.Close()
	return int(n)
}
