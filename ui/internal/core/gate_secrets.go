package core

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A leaf is a scalar that a layer of a release sets.
type leaf struct {
	release *workspace.Snapshot
	layer   model.Layer
	key     model.Path
	value   any
}

func (l leaf) hasKeyOf(other leaf) bool { return l.key.UpToList().Equal(other.key.UpToList()) }

// isMovedFrom reports whether the other is a value of the same release that is no longer there.
func (l leaf) isMovedFrom(other leaf) bool {
	return l.release.Subject() == other.release.Subject() &&
		!slices.ContainsFunc(l.release.Layers, func(layer model.Layer) bool { return layer.ID() == other.layer.ID() && layer.Sets(other.key) })
}

// isKept reports whether a layer is a Secret or its like, to this release or to another that has its file.
func (g *gate) isKept(l model.Layer) bool {
	return l.Sensitivity == model.Secret || l.Encrypted || l.Document != nil && l.Document.Outer() == nil && g.secretFiles[files.RealPath(l.File())]
}

// lost says what guards a value in one layer and would not in another, or returns "".
func (g *gate) lost(from, to model.Layer) string {
	switch {
	case g.isKept(from) && !g.isKept(to):
		return "is kept secret"
	case from.IsStandIn():
		return "cannot be read here"
	case from.Ignored && !to.Ignored && to.File() != files.Unnamed:
		return "git ignores"
	}
	return ""
}

// judgeSecrets objects to each value that arrives in a place less protected than the one that it comes from.
func (g *gate) judgeSecrets(ctx context.Context) error {
	var sources []*workspace.Snapshot
	var arrivals []leaf
	for _, sides := range g.goals {
		sources, arrivals = append(sources, sides[0]), append(arrivals, arrivalsIn(sides[0], sides[1])...)
	}
	if len(arrivals) == 0 {
		return nil
	}
	sources = append(sources, g.plan.Sources...)
	origins := originsOf(arrivals, sources)
	for _, to := range arrivals {
		from, why := g.originOf(to, origins[to.value])
		if why == "" {
			from, why = g.displaced(to)
		}
		if why == "" {
			continue
		}
		o := Objection{Kind: Exposes, Subject: idOf(to.release), Files: []string{to.layer.File()}, Key: to.key}
		o.Reason = fmt.Sprintf("%s comes from %s, which %s, and would stand in clear in %s", from.key, from.layer, why, to.layer.File())
		if isSecret, err := g.isSecret(ctx, from, to); err != nil {
			return err
		} else if isSecret {
			o.Kind = Leaks
		}
		g.object(o)
	}
	return nil
}

// arrivalsIn returns the scalars that a release's layers gain.
func arrivalsIn(before, after *workspace.Snapshot) (arrivals []leaf) {
	for _, l := range after.Layers {
		var had model.Values
		if i := slices.IndexFunc(before.Layers, func(old model.Layer) bool { return old.ID() == l.ID() }); i >= 0 {
			had = before.Layers[i].Values()
		}
		if l.IsStandIn() || l.Document == nil && l.Entry == nil {
			continue
		}
		has := l.Values()
		for _, changed := range model.Differences(had, has) {
			old, _ := model.Lookup(had, changed.UpToList())
			value, _ := model.Lookup(has, changed)
			for key, v := range scalars(changed, value) {
				// An item that has only shifted in its list is not new.
				if !key.InList() || !holds(old, v) {
					arrivals = append(arrivals, leaf{after, l, key, v})
				}
			}
		}
	}
	return arrivals
}

// scalars yields the scalars at and below a key that are not null or empty.
func scalars(at model.Path, value any) iter.Seq2[model.Path, any] {
	return func(yield func(model.Path, any) bool) {
		for p, v := range model.Walk([]any{value}) {
			if t := model.TypeOf(v); v != nil && v != "" && t != model.TypeMap && t != model.TypeList && !yield(at.Join(p[1:]...), v) {
				return
			}
		}
	}
}

func holds(tree, value any) bool {
	for _, v := range scalars(nil, tree) {
		if v == value {
			return true
		}
	}
	return false
}

// originsOf returns, by value, where the sources have what has arrived.
func originsOf(arrivals []leaf, sources []*workspace.Snapshot) map[any][]leaf {
	origins := map[any][]leaf{}
	for _, to := range arrivals {
		origins[to.value] = nil
	}
	for _, s := range sources {
		for i := 0; i < len(s.Layers) && (len(s.Layers) > 1 || len(sources) > 1); i++ {
			for key, v := range scalars(nil, s.Layers[i].Values()) {
				if known, wanted := origins[v]; wanted {
					origins[v] = append(known, leaf{s, s.Layers[i], key, v})
				}
			}
		}
	}
	return origins
}

// originOf returns the protected place that a value is taken from, and what
// protects it. A value that stands in the open already reveals nothing.
func (g *gate) originOf(to leaf, places []leaf) (from leaf, why string) {
	const telling = 8
	if same := slices.DeleteFunc(slices.Clone(places), func(l leaf) bool { return !to.hasKeyOf(l) }); len(same) > 0 {
		places = same
	} else if text, _ := to.value.(string); len(text) < telling && !slices.ContainsFunc(places, to.isMovedFrom) {
		return from, "" // under another key, an equal number or short word is chance
	}
	for _, from = range places {
		if why = g.lost(from.layer, to.layer); why == "" {
			return from, ""
		}
	}
	return from, why
}

// displaced returns the protected value that a new one takes the place of. The new one is as secret as that was.
func (g *gate) displaced(to leaf) (from leaf, why string) {
	before := g.goals[slices.IndexFunc(g.goals, func(sides [2]*workspace.Snapshot) bool { return sides[1] == to.release })][0]
	was, wasSet := before.Layers.Setter(to.key)
	now, isSet := to.release.Layers.Setter(to.key)
	if !wasSet || !isSet || to.release.Layers[now].ID() != to.layer.ID() || before.Layers[was].IsStandIn() || to.release.IsUnfilled(to.value) {
		return from, ""
	}
	return leaf{before, before.Layers[was], to.key, nil}, g.lost(before.Layers[was], to.layer)
}

// isSecret reports whether an arrival is a secret by its origin, destination, name or content.
func (g *gate) isSecret(ctx context.Context, from, to leaf) (bool, error) {
	// A switch or a small number tells nothing, wherever it comes from.
	_, isText := from.value.(string)
	const longNumber = 4
	if isLong := model.TypeOf(from.value) == model.TypeNumber && len(model.FormatInline(from.value)) >= longNumber; (isText || isLong) && (to.hasKeyOf(from) || to.isMovedFrom(from)) {
		return true, nil
	}
	manifests, err := g.engine.Manifests(ctx, to.release)
	// Without the layers, since a typed value has no origin.
	redactor := secret.NewRedactor(manifests, secret.Values{Merged: to.release.Effective()})
	return redactor.IsSecret(to.key, to.value) || redactor.IsSecret(from.key, to.value), err
}
