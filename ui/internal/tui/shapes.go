package tui

import (
	"context"
	"sync/atomic"
	"time"

	"helm-tweak/render"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// shapes works out in the background what may stand under each key.
type shapes struct {
	screen *screen
	open   func(*workspace.Snapshot) *shape.KeyIndex

	chart     *render.Chart // that the screen's key index is, or will be, about
	ctx       context.Context
	cancel    context.CancelFunc
	waiting   []mode.Learn // for the key index
	surveying bool
	lastKey   atomic.Int64 // when, in Unix nanoseconds
}

func (h *shapes) close() {
	if h.cancel != nil {
		h.cancel()
	}
	if h.screen.keyIndex != nil {
		h.screen.keyIndex.Close()
	}
}

// forget drops the key index of another release.
func (h *shapes) forget() {
	h.close()
	h.chart, h.screen.keyIndex, h.waiting, h.surveying = nil, nil, nil, false
	h.screen.tree.SetShapes(nil, nil)
}

// follow starts on the present chart, unless that has been done. Edits of a
// chart's own defaults make a new chart each, and keep the key index.
func (h *shapes) follow() mode.Effect {
	now := h.screen.Now()
	if h.chart == now.Chart || h.chart != nil && now.Layers[0].IsDefaults() {
		return nil
	}
	h.close()
	h.chart, h.screen.keyIndex, h.surveying = now.Chart, nil, true
	h.ctx, h.cancel = context.WithCancel(context.Background())
	ctx := h.ctx
	return mode.Work(func() mode.Then {
		keyIndex := h.open(now)
		return func() mode.Effect {
			if ctx.Err() != nil {
				return nil
			}
			h.screen.keyIndex = keyIndex
			h.screen.tree.SetShapes(keyIndex, nil)
			effects := mode.All{h.index(), h.survey()}
			for _, l := range h.waiting {
				effects = append(effects, l)
			}
			h.waiting = nil
			return effects
		}
	})
}

// learn probes a key, and then does what waited for it.
func (h *shapes) learn(l mode.Learn) mode.Effect {
	keyIndex, now, ctx := h.screen.keyIndex, h.screen.Now(), h.ctx
	if keyIndex == nil {
		h.waiting = append(h.waiting, l)
		return h.follow()
	}
	if s := keyIndex.At(now.Effective(), l.Key); len(l.Key) == 0 || s.Probed() || !l.Landing && s.NeedsNoProbe() {
		return l.Then
	}
	return mode.Work(func() mode.Then {
		_ = keyIndex.Probe(ctx, now.User, l.Key) // without it, the other sources still speak
		return l.Then
	})
}

// resting returns a function that waits until the keyboard rests.
func (h *shapes) resting() func() {
	const rest = 250 * time.Millisecond
	ctx := h.ctx
	return func() {
		for ctx.Err() == nil && time.Since(time.Unix(0, h.lastKey.Load())) < rest {
			time.Sleep(rest / 5)
		}
	}
}

// survey probes every key.
func (h *shapes) survey() mode.Effect {
	keyIndex, user, ctx, wait := h.screen.keyIndex, h.screen.Now().User, h.ctx, h.resting()
	return mode.Await(func() mode.Then {
		_ = keyIndex.Survey(ctx, user, wait) // Reachers says that it is incomplete
		return func() mode.Effect {
			if ctx.Err() != nil {
				return nil
			}
			h.surveying = false
			return h.index()
		}
	})
}

// index gives the search what is known of every key so far.
func (h *shapes) index() mode.Effect {
	keyIndex := h.screen.keyIndex
	if keyIndex == nil {
		return nil
	}
	values, wait := h.screen.Now().Effective(), h.resting()
	return mode.Work(func() mode.Then {
		about := tree.NewAbout(keyIndex.Index(values, wait))
		return func() mode.Effect {
			if keyIndex == h.screen.keyIndex {
				h.screen.tree.SetShapes(keyIndex, about)
			}
			if f, searching := h.screen.mode.(*mode.SearchField); searching {
				f.Outdate()
			}
			return nil
		}
	})
}
