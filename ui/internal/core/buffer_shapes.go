package core

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// keyIndexes holds the shapes of the charts that were asked about last.
type keyIndexes struct {
	mu     sync.Mutex
	recent []*keyIndex
}

type keyIndex struct {
	chart *render.Chart
	get   func() *shape.KeyIndex
	stop  context.CancelFunc
	// sound are the last values that were seen to render, if any. A probe learns nothing from others.
	sound atomic.Pointer[model.Values]
	// replaced says that it was begun without such values, and has made way for one that has them.
	replaced atomic.Bool
}

func (k *keyIndexes) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, ix := range k.recent {
		ix.stop()
	}
	k.recent = nil
}

// indexOf returns the shapes of a release's chart, which a survey completes in the background.
// renders says that the release is known to render.
func (b *Buffers) indexOf(m *member, s *workspace.Snapshot, renders bool) *keyIndex {
	const kept = 3
	chart := cmp.Or(m.loaded(), s.Loaded())
	k := &b.indexes
	k.mu.Lock()
	defer k.mu.Unlock()
	if i := slices.IndexFunc(k.recent, func(ix *keyIndex) bool { return ix.chart == chart }); i >= 0 {
		k.recent[0], k.recent[i] = k.recent[i], k.recent[0]
		ix := k.recent[0]
		if !renders || ix.sound.Swap(&s.User) != nil {
			return ix
		}
		ix.replaced.Store(true)
		ix.stop()
		k.recent = slices.Delete(k.recent, 0, 1)
	}
	ctx, stop := context.WithCancel(context.Background())
	ix := &keyIndex{chart: chart, get: sync.OnceValue(func() *shape.KeyIndex { return engine.New(check.Config{}).Shapes(s) }), stop: stop}
	if renders {
		ix.sound.Store(&s.User)
	}
	go func() {
		defer func() { _ = recover() }() // whoever asks for the index meets that too, and reports it
		context.AfterFunc(ctx, ix.get().Close)
		_ = ix.get().Survey(ctx, s.User, func() { b.awaitRest(ctx) }) // a key that it misses is probed when it is asked about
	}()
	if k.recent = slices.Insert(k.recent, 0, ix); len(k.recent) > kept {
		k.recent[kept].stop()
		k.recent = slices.Delete(k.recent, kept, kept+1)
	}
	return ix
}

func (b *Buffers) awaitRest(ctx context.Context) {
	const rest = 500 * time.Millisecond
	for ctx.Err() == nil && time.Since(time.Unix(0, b.lastEdit.Load())) < rest {
		time.Sleep(rest / 10)
	}
}

// shapeOf returns what may stand at a key. With landing, where it lands is wanted too.
func (b *Buffers) shapeOf(ctx context.Context, r reading, values model.Values, key model.Path, landing bool) shape.Shape {
	s := r.Snapshot
	if !s.HasChart() {
		return (*shape.KeyIndex)(nil).At(values, key)
	}
	index := b.indexOf(r.member, s, false)
	ix := index.get()
	if known := ix.At(values, key); len(key) == 0 || known.Probed() || !landing && known.NeedsNoProbe() {
		return known
	}
	// After any other failure, the other sources still speak.
	if err := ix.Probe(ctx, *cmp.Or(index.sound.Load(), &s.User), key); err != nil && index.replaced.Load() {
		return b.shapeOf(ctx, r, values, key, landing)
	}
	return ix.At(values, key)
}

// Prepare does ahead of time what the first completion would have to wait for.
func (b *Buffer) Prepare(ctx context.Context) {
	if f, err := b.feed(ctx); err == nil && len(f.members) > 0 {
		if c := f.members[0].checked.Load(); c != nil && c.snapshot != nil && c.snapshot.HasChart() {
			b.buffers.indexOf(f.members[0], c.snapshot, c.renders())
		}
	}
}
