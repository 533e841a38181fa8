package core

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/git"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// An audience is a catalog whose releases may read the edited files.
type audience struct {
	request    *request // opens its releases
	repository *source.Repository
	catalog    *source.Catalog
	// named are the real paths of the files whose readers may change.
	named []string
	// intended holds the ids of the releases that the goals cover.
	intended map[string]bool
}

// judgeOthers looks at everything else that reads an edited file.
func (g *gate) judgeOthers(ctx context.Context) error {
	audiences, err := g.audiences(ctx)
	if err != nil {
		return err
	}
	for _, a := range audiences {
		g.judgeSkips(a)
		if err := g.judgeReaders(ctx, a); err != nil {
			return err
		}
	}
	return nil
}

// audiences returns the repository around the edited files and, for a chart
// that was opened with its environments, the catalog of those.
func (g *gate) audiences(ctx context.Context) (all []*audience, err error) {
	q, roots := g.request, []string{}
	var named []string
	for _, name := range g.plan.Named {
		named = append(named, files.RealPath(name))
	}
	var declared []*source.Release
	for _, goal := range g.plan.Goals {
		if r := goal.Release.Declared; r != nil {
			declared = append(declared, r)
			if r.Undeployed && goal.Expect != NoChange { // an environment is its file, whatever pipeline deploys that
				named = append(named, files.RealPath(r.File))
			}
		}
	}
	if q.Kind == ChartInput && len(declared) > 0 {
		own := &audience{request: q, repository: declared[0].Repository(), catalog: declared[0].Catalog(), named: named, intended: map[string]bool{}}
		for _, goal := range g.plan.Goals {
			if r := goal.Release.Declared; r != nil {
				own.intended[r.FullID] = true
				if goal.Expect != NoChange { // an environment is its file, whoever else deploys that
					named = append(slices.Clip(named), files.RealPath(r.File))
				}
			}
		}
		all, declared = append(all, own), nil
	}
	for _, r := range declared {
		roots = append(roots, r.Root())
	}
	if q.Kind == ManifestInput {
		roots = append(roots, q.repository(q.path()).Root())
	}
	for _, name := range g.touched {
		if _, inCheckout := git.Root(name); inCheckout && name != files.Unnamed && len(declared) == 0 {
			roots = append(roots, q.repository(name).Root())
		}
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		a := &audience{request: q.with(q.around(root)), repository: q.repository(root), named: named, intended: map[string]bool{}}
		if a.catalog, err = q.catalog(ctx, a.repository); err != nil {
			return nil, err
		}
		for _, r := range a.catalog.Releases {
			// Where no tool deploys a chart, its environments are in both catalogs.
			a.intended[r.FullID] = slices.ContainsFunc(declared, func(own *source.Release) bool { return isSameRelease(own, r) }) ||
				len(all) > 0 && r.Tool == source.Helm && slices.ContainsFunc(all[0].catalog.Releases, func(own *source.Release) bool {
					return files.RealPath(own.File) == files.RealPath(r.File) && files.RealPath(own.Chart.Path) == files.RealPath(r.Chart.Path)
				})
		}
		all = append(all, a)
	}
	return all, nil
}

// isSameRelease matches a release with its entry in a catalog. One that was read
// from its file alone does not know its environment yet.
func isSameRelease(own, listed *source.Release) bool {
	return own.File == listed.File && own.Kind == listed.Kind && own.ID == listed.ID && (own.FullID == listed.FullID || own.FullID == own.ID)
}

func (a *audience) areNamed(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(a.named, files.RealPath(name)) })
}

// family returns the releases that change along with the goals: the Applications
// that a goal's chart renders, and the releases whose charts render a goal.
func (g *gate) family(a *audience) map[string]bool {
	parents, changing, family := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, r := range a.catalog.Releases {
		parents[r.FullID] = r.Parent()
		changing[r.FullID] = a.intended[r.FullID] && slices.ContainsFunc(g.plan.Goals, func(goal Goal) bool {
			return goal.Expect != NoChange && goal.Release.Declared != nil && (isSameRelease(goal.Release.Declared, r) || r.Tool == source.Helm)
		})
	}
	for id := range parents {
		// The catalog refuses loops, so the chain of parents ends.
		for above := parents[id]; above != ""; above = parents[above] {
			family[id], family[above] = family[id] || changing[above], family[above] || changing[id]
		}
	}
	return family
}

func (g *gate) judgeReaders(ctx context.Context, a *audience) error {
	var readers []*source.Release
	through, family := map[*source.Release][]string{}, g.family(a)
	for _, name := range g.touched {
		for _, r := range a.catalog.Readers(a.repository.Name(name)) {
			if through[r] == nil && !a.intended[r.FullID] {
				readers = append(readers, r)
			}
			through[r] = append(through[r], name)
		}
	}
	// One state at a time, since an evaluation remembers the last text of each file.
	states := [2]*files.State{byAnyName(g.plan.Before), byAnyName(g.plan.After)}
	var gives [2][]given
	for side, state := range states {
		for _, r := range readers {
			if err := ctx.Err(); err != nil {
				return err
			}
			gives[side] = append(gives[side], givenIn(state, r))
		}
	}
	for i, r := range readers {
		before, after := gives[0][i], gives[1][i]
		for _, l := range before.layers {
			if l.Sensitivity == model.Secret && l.Document != nil {
				g.secretFiles[files.RealPath(l.File())] = true
			}
		}
		g.review.sides[r.FullID] = func(ctx context.Context) (before, after *workspace.Snapshot, err error) {
			if before, err = g.openReader(ctx, a, r, states[0]); err == nil {
				after, err = g.openReader(ctx, a, r, states[1])
			}
			return before, after, err
		}
		inChart := slices.ContainsFunc(through[r], func(name string) bool { return r.InChart(a.repository.Name(name)) })
		switch {
		case before.same(after) && !inChart, errors.Is(before.err, source.ErrGone) && errors.Is(after.err, source.ErrGone):
		case before.err == nil && after.err != nil && !errors.Is(after.err, source.ErrGone):
			g.object(Objection{Kind: ChangesOther, Subject: r.FullID, Files: through[r], Reason: fmt.Sprintf("%s could no longer be read: %s", r.FullID, secret.Error(after.err))})
		case family[r.FullID] && (r.Parent() == "" || inChart):
		case family[r.FullID] || a.areNamed(through[r]):
			g.review.Reaches = append(g.review.Reaches, r.FullID)
		case before.release != nil && after.release != nil && before.release.Chart != after.release.Chart:
			g.object(Objection{Kind: ChangesOther, Subject: r.FullID, Files: through[r],
				Reason: fmt.Sprintf("%s takes its chart from %s too, and would get another one with its old values", r.FullID, display.Some(through[r]))})
		case errors.Is(before.err, source.ErrGone) || errors.Is(after.err, source.ErrGone):
			g.object(Objection{Kind: ChangesOther, Subject: r.FullID, Files: through[r]})
		default:
			g.judgeReader(ctx, a, r, states, through[r])
		}
	}
	return nil
}

func (g *gate) openReader(ctx context.Context, a *audience, r *source.Release, f *files.State) (*workspace.Snapshot, error) {
	q := a.request
	// A copy that the user has pointed to serves every release of that chart.
	if own := g.request; own.ChartOverride != "" && slices.ContainsFunc(g.plan.Goals, func(goal Goal) bool {
		return goal.Release.Declared != nil && goal.Release.Declared.Chart == r.Chart
	}) {
		q = q.with(q.Target)
		q.ChartOverride, q.Repo, q.Version = own.ChartOverride, own.Repo, own.Version
	}
	return q.loadRelease(ctx, r, opening{files: f, chartOptional: true})
}

func (g *gate) judgeReader(ctx context.Context, a *audience, r *source.Release, states [2]*files.State, through []string) {
	before, err := g.openReader(ctx, a, r, states[0])
	after := before
	if err == nil {
		after, err = before.On(states[1])
	}
	if err != nil {
		g.object(Objection{Kind: Unknown, Subject: r.FullID, Files: through,
			Reason: fmt.Sprintf("that may change %s too, through %s: %s", r.FullID, display.Some(through), secret.Error(err))})
		return
	}
	g.judgeUnchanged(ctx, before, after, through)
}

// byAnyName returns the files with their edits under every name that leads to them.
func byAnyName(f *files.State) *files.State {
	edited := map[string]string{}
	for _, name := range f.Unsaved() {
		edited[files.RealPath(name)] = name
	}
	if len(edited) == 0 {
		return f
	}
	state := files.Open(func(name string) ([]byte, error) {
		if known, ok := edited[files.RealPath(name)]; ok && known != name {
			return f.Read(known)
		}
		return f.Saved().Read(name)
	})
	for _, name := range edited {
		data, _ := f.Read(name) // it is in memory
		if next, err := state.WithText(name, data); err == nil {
			state = next
		}
	}
	return state
}

// judgeSkips objects to each skip that reads an edited file: unknown is not unchanged.
func (g *gate) judgeSkips(a *audience) {
	for _, name := range g.touched {
		known := a.repository.Name(name)
		skips := slices.Concat(a.catalog.SkipsReading(known), g.unusedEnvironments(a, known))
		for _, r := range a.catalog.UnseenReaders(known) {
			if !a.intended[r.FullID] {
				skips = append(skips, source.Skip{File: r.File, Line: r.Line, Reason: r.FullID + " has a values template that cannot be evaluated here"})
			}
		}
		for _, skip := range skips {
			switch {
			case skip.File == known && (g.declaresGoal(skip) || !reachesLine(g.plan, name, skip.Line)):
			case model.IsHCL(name) && !a.catalog.MayChange(skip, byAnyName(g.plan.Before).Read, byAnyName(g.plan.After).Read):
			case a.areNamed([]string{name}):
				g.review.Unchecked = append(g.review.Unchecked, skip)
			default:
				place := fmt.Sprint(skip.File, ":", skip.Line)
				g.object(Objection{Kind: Unknown, Subject: place, Files: []string{name},
					Reason: fmt.Sprintf("%s is also read by %s, which was skipped: %s", name, place, skip.Reason)})
			}
		}
	}
}

// declaresGoal reports whether a skip is of a release that the user has opened all the same.
func (g *gate) declaresGoal(skip source.Skip) bool {
	return slices.ContainsFunc(g.plan.Goals, func(goal Goal) bool {
		r := goal.Release.Declared
		return r != nil && r.File == skip.File && r.Line == skip.Line
	})
}

// unusedEnvironments returns a skip for each environment's file beside a chart's
// values.yaml that no release reads. It lies over those defaults once it is switched on.
func (g *gate) unusedEnvironments(a *audience, name string) (skips []source.Skip) {
	if filepath.Base(name) != "values.yaml" || g.request.Kind == ChartInput && a.request != g.request {
		return nil
	}
	for _, e := range a.repository.EnvironmentsIn(filepath.Dir(name)) {
		if !slices.ContainsFunc(a.catalog.Readers(e.File), func(r *source.Release) bool { return slices.Contains(r.Files(), e.File) }) {
			skips = append(skips, source.Skip{File: e.File, Line: 1, Reason: "no release has these values now"})
		}
	}
	return skips
}
