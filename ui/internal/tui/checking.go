package tui

import (
	"context"
	"maps"
	"time"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/releases"
)

// This file fills in the list of releases, in the background.

// A sweep is one pass over the list. Its news are changes to the entries, to be
// made on the editor's goroutine.
type sweep struct {
	ctx  context.Context
	news chan func()
}

func (b *browser) stop() {
	if b.cancel != nil {
		b.cancel()
	}
	if b.stopNewer != nil {
		b.stopNewer()
	}
}

// check starts on the releases that have not been checked as the files now give them.
func (b *browser) check() mode.Effect {
	b.stop()
	if !b.shown {
		return nil
	}
	w := sweep{news: make(chan func(), 2*len(b.list.Entries))}
	w.ctx, b.cancel = context.WithCancel(context.Background())
	repository, now, entries, checkedOn := b.screen.repository, b.screen.Now().Files, b.list.Entries, maps.Clone(b.checkedOn)
	pass := mode.Await(func() mode.Then {
		defer close(w.news)
		var stale []*releases.Entry
		var list []*source.Release
		saved, edited := now.Saved(), len(now.Unsaved()) > 0
		for _, e := range entries {
			if e.Release == nil || w.ctx.Err() != nil {
				continue
			}
			unsaved := edited && core.Differs(e.Release, saved, now)
			was := checkedOn[e]
			holds := was == now || was != nil && !core.Differs(e.Release, was, now)
			var chart, version string
			if !holds {
				stale, list = append(stale, e), append(list, e.Release)
			}
			if !holds && (edited || was != nil) {
				if r, err := e.Release.Reread(now.Read); err == nil {
					chart, version = r.ChartName()
				}
			}
			w.news <- func() {
				if e.Unsaved = unsaved; chart != "" {
					b.list.SetChart(e, chart, version)
				}
				if holds {
					b.checkedOn[e] = now
				} else {
					e.Checked, e.Findings, e.Skipped = false, nil, ""
					delete(b.checkedOn, e)
				}
			}
		}
		repository.Check(w.ctx, list, now, func(i int, v core.Verdict) {
			w.news <- func() {
				b.checkedOn[stale[i]] = now
				record(stale[i], v)
			}
		})
		return nil
	})
	return mode.All{pass, w.await(), b.findNewer()}
}

// await takes in all the news that there are, a few times a second.
func (w sweep) await() mode.Effect {
	return mode.Await(func() mode.Then {
		first, open := <-w.news
		if !open {
			return nil
		}
		const gathering = 30 * time.Millisecond
		time.Sleep(gathering)
		return func() mode.Effect {
			if w.ctx.Err() != nil {
				return nil
			}
			first()
			for range len(w.news) {
				(<-w.news)()
			}
			return w.await()
		}
	})
}

// record keeps what the list shows of a verdict, and lets go of the manifests.
func record(e *releases.Entry, v core.Verdict) {
	e.Checked = v.Checked > 0
	if len(v.Skipped) > 0 {
		e.Skipped = v.Skipped[0].Reason
	}
	if len(v.Skipped) > len(v.Untold) { // the last finding says the same
		v.Findings = v.Findings[:len(v.Findings)-1]
	}
	for _, f := range v.Findings {
		e.Findings = append(e.Findings, check.Finding{Severity: f.Severity, Key: f.Key, Message: f.Message})
	}
}
