package core

import (
	"errors"
	"reflect"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// given is what a release gives Helm, as far as that can be told without its chart.
type given struct {
	release *source.Release // nil if the files do not hold it
	layers  model.Layers
	user    model.Values
	base    model.Values
	faults  []string
	err     error
}

func givenBy(r *source.Release) given {
	values, err := r.Values(source.ChartFiles{Dir: r.Chart.Path})
	user, mergeErr := values.Layers.Merge()
	g := given{release: r, layers: values.Layers, user: user, err: errors.Join(err, mergeErr)}
	for _, f := range values.Faults {
		g.faults = append(g.faults, f.Message)
	}
	if g.err != nil {
		g.faults = append(g.faults, g.err.Error())
	}
	if values.Base != nil {
		g.base = values.Base.Values()
	} else if len(g.layers) > 0 && (g.layers[0].IsDefaults() || g.layers[0].IsWrapper()) {
		g.base = g.layers[0].Document.Values()
	}
	return g
}

// givenIn is givenBy for a release as some files have it.
func givenIn(f *files.State, r *source.Release) given {
	next, err := r.Rebuild(f.Read)
	if err != nil {
		return given{err: err}
	}
	return givenBy(next)
}

func (a given) same(b given) bool {
	return a.release != nil && b.release != nil && sameSetup(a.release, b.release) && reflect.DeepEqual(a.faults, b.faults) &&
		reflect.DeepEqual(a.user, b.user) && reflect.DeepEqual(a.base, b.base) && workspace.SameOverUnread(a.layers, b.layers)
}

// sameSetup reports whether two versions of a release agree in all but their values.
func sameSetup(a, b *source.Release) bool {
	x, y := a.Helm(), b.Helm()
	return a.Chart == b.Chart && slices.Equal(a.ValuesGit, b.ValuesGit) && a.Build == b.Build && x.Version == y.Version && x.Apply == y.Apply &&
		reflect.DeepEqual(workspace.OptionsOf(a, render.Options{}, ""), workspace.OptionsOf(b, render.Options{}, ""))
}

// Differs reports whether two states of the files give a release other values.
func Differs(r *source.Release, a, b *files.State) bool { return !givenIn(a, r).same(givenIn(b, r)) }
