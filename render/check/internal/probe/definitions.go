package probe

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// Definitions finds the CustomResourceDefinitions that something else installs in a release's cluster.
type Definitions interface {
	// Of yields the files that may define a kind, likeliest first, and an error
	// for each that cannot be had. It is not asked beyond the first that does.
	Of(ctx context.Context, group, kind string) iter.Seq2[render.File, error]
}

type foreignDefinition struct {
	found  *kube.Definition
	missed error // why none was found, if one was to be expected
}

// foreign asks the Definitions once for each kind.
func (tr *Trials) foreign(o *kube.Object) foreignDefinition {
	ob, name := tr.observer, kindOf(o)
	d, known := ob.foreign[name]
	if known || ob.Definitions == nil {
		return d
	}
	group, _, _ := strings.Cut(o.APIVersion, "/")
	for file, err := range ob.Definitions.Of(tr.ctx, group, o.Kind) {
		if found := kube.FindDefinition(file.Data, o); found != nil {
			d = foreignDefinition{found: found}
			break
		}
		d.missed = cmp.Or(d.missed, err)
	}
	if ob.foreign == nil {
		ob.foreign = map[string]foreignDefinition{}
	}
	if !tr.Stopped() {
		ob.foreign[name] = d
	}
	return d
}

// MissedDefinition returns why a custom resource was not checked against the definition that its cluster has, or nil.
func (tr *Trials) MissedDefinition(o Rendered) error {
	if o.part.checkedWith != nil || o.Typed != nil {
		return nil
	}
	return tr.observer.foreign[kindOf(o.Object)].missed
}
