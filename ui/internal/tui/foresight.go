package tui

import (
	"context"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
)

// foresight finds out what an upgrade to the values on show would be refused for,
// or destroy: against HEAD, or in the cluster. It has a worker of its own, and no key waits for it.
type foresight struct {
	screen  *screen
	results *results
	side    *side

	isLive bool
	reread bool // the user has asked for the cluster as it is now
}

// follow starts on the newest values, once all else is known of them.
func (f *foresight) follow(u live.Update) mode.Effect {
	r, editing := f.results, f.screen.editing
	if r.foreseen = u.Number == r.request && !u.Snapshot.HasChart(); u.Number != r.request || r.foreseen {
		return nil
	}
	r.stop()
	ctx, cancel := context.WithCancel(context.Background())
	isLive, how := f.isLive, core.Asking
	switch {
	case r.typing:
		how = core.Remembering
	case f.reread:
		how = core.Rereading
	}
	r.stopForesight = cancel
	return mode.Work(func() mode.Then {
		var outlook check.Outlook
		var learnt *cluster.Release
		var err error
		if isLive {
			outlook, learnt, err = editing.Forecast(ctx, u.Snapshot, how)
		} else {
			outlook, err = editing.Foresee(ctx, u.Snapshot)
		}
		return func() mode.Effect {
			if ctx.Err() != nil {
				return nil
			}
			if f.reread = f.reread && how != core.Rereading; learnt != nil {
				return f.adopt(learnt)
			}
			if err != nil {
				outlook = u.Snapshot.NotForeseen(check.Info, secret.Error(err))
			}
			r.outlook, r.outlookOf, r.foreseen = outlook, u.Snapshot.Effective(), true
			showFindings(f.screen, r)
			if f.side.view == sinceDeployed {
				return f.side.refresh()
			}
			return nil
		}
	})
}

// adopt has the release rendered with what has been learnt of its cluster.
func (f *foresight) adopt(learnt *cluster.Release) mode.Effect {
	s, known := f.screen, f.screen.Now().Cluster
	next, err := s.Now().OnCluster(learnt)
	if err == nil {
		err = s.ws.Switch(next)
	}
	if err != nil {
		return mode.Complain("%s", secret.Error(err))
	}
	effects := mode.All{mode.Changed{}}
	if typist, ok := s.mode.(mode.Typist); ok {
		effects = append(effects, typist.Retype(s))
	}
	if last := learnt.Last; known != nil && last != nil && (known.Last == nil || known.Last.Number != last.Number) {
		news := mode.Say("revision %d has come, and is %s", last.Number, last.Status)
		if next.Overtaken() != "" {
			news = mode.Complain("revision %d has come, and these values would undo it; open the release again to take its own", last.Number)
		}
		effects = append(effects, news)
	}
	return effects
}

// connect starts to ask the cluster, or reads it again.
func (f *foresight) connect() mode.Effect {
	f.reread, f.isLive = f.isLive, true
	return mode.All{mode.Changed{}, f.side.set(sinceDeployed)}
}

// showFindings joins the newest check with the last outlook. Until the next one
// comes, what that said of a key holds for as long as the key keeps its value.
func showFindings(s *screen, r *results) {
	outlook := r.outlook
	if !r.foreseen && r.latest.Snapshot != nil {
		now := r.latest.Snapshot.Effective()
		outlook.Findings = slices.DeleteFunc(slices.Clone(outlook.Findings), func(f check.Finding) bool {
			was, _ := model.Lookup(r.outlookOf, f.Key)
			is, _ := model.Lookup(now, f.Key)
			return len(f.Key) > 0 && !model.Equal(was, is)
		})
	}
	r.findings = outlook.Over(r.own, r.latest.Result)
	s.tree.SetFindings(r.findings)
	s.preview.SetFindings(r.findings)
}
