package core

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A gate is one plan under judgement. It evaluates the releases with the edits
// laid over the files, and takes nobody's word for what an edit reaches.
type gate struct {
	request *request
	plan    Plan
	engine  *engine.Engine
	touched []string
	// goals holds each goal's release before and after.
	goals [][2]*workspace.Snapshot
	// secretFiles holds the real paths of the files that some release takes as a Secret.
	secretFiles map[string]bool
	review      Review
}

// judge returns the objections to a plan. Without others, it looks only at the releases of the goals.
func (q *request) judge(ctx context.Context, p Plan, others bool) (Review, error) {
	g := &gate{request: q, plan: p, touched: p.After.Differing(p.Before), secretFiles: map[string]bool{}, review: Review{sides: map[string]loadSides{}}}
	if len(g.touched) == 0 {
		return Review{}, nil
	}
	err := q.session.engines.use(func(e *engine.Engine) error {
		g.engine = e
		g.judgeGoals(ctx)
		if others {
			if err := g.judgeOthers(ctx); err != nil {
				return err
			}
		}
		return g.judgeSecrets(ctx)
	})
	g.review.Named = len(p.Named) > 0
	// Whoever names a shared file has no one release in mind.
	for _, sides := range g.goals {
		if r := sides[0].Declared; r != nil && g.review.Named && len(g.review.Reaches) > 0 && !workspace.SameValues(sides[0], sides[1]) {
			g.review.Reaches = append(g.review.Reaches, r.FullID)
		}
	}
	slices.Sort(g.review.Reaches)
	g.review.Reaches = slices.Compact(g.review.Reaches)
	g.listChanged()
	return g.review, cmp.Or(ctx.Err(), err)
}

func (g *gate) object(o Objection) {
	if o.Files == nil && o.Key == nil {
		o.Files = g.touched
	}
	switch {
	case o.Kind == Leaks || !slices.ContainsFunc(g.plan.Accepted, o.is):
		g.review.Objections = append(g.review.Objections, o)
	case o.Kind == ChangesOther:
		g.review.Reaches = append(g.review.Reaches, o.Subject)
	}
}

// idOf names a release in an objection.
func idOf(s *workspace.Snapshot) string {
	if s.Declared != nil {
		return s.Declared.FullID
	}
	return cmp.Or(s.Options.ReleaseName, s.Home)
}

// judgeUnchanged objects if a release would render differently, or may.
func (g *gate) judgeUnchanged(ctx context.Context, before, after *workspace.Snapshot, through []string) {
	id := idOf(before)
	unknown := func(why string) {
		g.object(Objection{Kind: Unknown, Subject: id, Files: through, Reason: fmt.Sprintf("that may change %s too, through %s: %s", id, display.Some(through), why)})
	}
	before, errBefore := withUnsavedChart(before)
	after, errAfter := withUnsavedChart(after)
	switch {
	case errBefore != nil || errAfter != nil:
		unknown(secret.Error(cmp.Or(errBefore, errAfter)))
	case !before.HasChart() && before.Declared != nil && slices.ContainsFunc(through, before.Declared.InChart):
		through = slices.DeleteFunc(slices.Clone(through), func(name string) bool { return !before.Declared.InChart(name) })
		unknown("its chart takes that in, and cannot be loaded here")
	case workspace.SameValues(before, after) && sameButDefaults(before.Chart, after.Chart):
	case !before.HasChart():
		g.object(Objection{Kind: ChangesOther, Subject: id, Files: through})
	default:
		same, err := g.engine.RenderAlike(ctx, before, after)
		switch {
		case err != nil:
			unknown(secret.Error(err))
		case !same:
			g.object(Objection{Kind: ChangesOther, Subject: id, Files: through})
		case before.CanAssume() && !workspace.SameValues(before, after): // what that layer holds may switch the difference on
			unknown("some of its values cannot be read here")
		case !workspace.SameValues(before, after):
			g.review.Reaches = append(g.review.Reaches, id)
		}
	}
}

// withUnsavedChart returns a release with the edits to its chart's files, those of its dependencies included.
func withUnsavedChart(s *workspace.Snapshot) (*workspace.Snapshot, error) {
	if s.Declared == nil || !s.HasChart() {
		return s, nil
	}
	edited := map[string][]byte{}
	for _, name := range s.Files.Unsaved() {
		if s.Declared.InChart(name) {
			edited[files.RealPath(name)], _ = s.Files.Read(name) // it is in memory
		}
	}
	if len(edited) == 0 {
		return s, nil
	}
	chart, err := s.Chart.WithUnsaved(func(path string) ([]byte, bool) {
		data, ok := edited[files.RealPath(path)]
		return data, ok
	})
	if err != nil || chart == s.Chart {
		return s, err
	}
	return s.WithChart(chart)
}

// sameButDefaults reports whether two charts differ in nothing but their values.yaml files.
func sameButDefaults(a, b *render.Chart) bool {
	rest := func(c *render.Chart) []render.File {
		return slices.DeleteFunc(c.Files(), func(f render.File) bool {
			return slices.ContainsFunc(c.ValuesFiles(), func(values render.ValuesFile) bool { return values.Name == f.Name })
		})
	}
	return a == b || slices.EqualFunc(rest(a), rest(b), func(x, y render.File) bool { return x.Name == y.Name && bytes.Equal(x.Data, y.Data) })
}
