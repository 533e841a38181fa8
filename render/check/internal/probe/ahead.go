package probe

import (
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// readAhead does on every core the slow part of a first check: parsing the documents,
// and reading the definitions of the custom kinds among them. No other definition is read.
func (tr *Trials) readAhead(result *render.Result) {
	const worthwhile = 20
	unread := slices.DeleteFunc(slices.Clone(result.Manifests), func(m *render.Manifest) bool {
		_, known := tr.observer.documents.Get(m.Text)
		return known || m.CRD || m.Broken
	})
	if len(unread) < worthwhile {
		return
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	start := func(work func()) {
		group.Go(func() error {
			defer func() { _ = recover() }() // what is left undone is done again, where a panic is reported
			if tr.ctx.Err() == nil {
				work()
			}
			return nil
		})
	}
	type lookup struct {
		definition *kube.Definition
		done       bool
	}
	lookups, documents := map[string]*lookup{}, make([]*document, len(unread))
	for _, m := range unread {
		o := &kube.Object{APIVersion: m.APIVersion, Kind: m.Kind}
		key := kindOf(o)
		_, known := tr.Chart.definitions[key]
		if known || lookups[key] != nil || m.Kind == "" || !strings.Contains(m.APIVersion, ".") || kube.NewTyped(schema.FromAPIVersionAndKind(m.APIVersion, m.Kind)) != nil {
			continue
		}
		l := &lookup{}
		lookups[key] = l
		start(func() {
			if l.definition = tr.Chart.findDefinition(o, tr.observer.CRDs); l.definition != nil {
				l.definition.Prepare(o.APIVersion)
			}
			l.done = true
		})
	}
	const batch = 8 // a new goroutine must grow its stack again to parse YAML
	for first := 0; first < len(unread); first += batch {
		start(func() {
			for i := first; i < min(first+batch, len(unread)); i++ {
				documents[i] = tr.observer.parse(unread[i])
			}
		})
	}
	_ = group.Wait() // no work fails
	for key, l := range lookups {
		if l.done {
			tr.Chart.definitions[key] = l.definition
		}
		if l.done && l.definition != nil { // which is for one goroutine at a time
			start(func() { validateAll(documents, key, l.definition) })
		}
	}
	_ = group.Wait()
	for i, d := range documents {
		if d != nil {
			tr.observer.documents.Once(tr, unread[i].Text, func() *document { return d })
		}
	}
}

func kindOf(o *kube.Object) string { return o.APIVersion + " " + o.Kind }

// validateAll takes documents of which some may be nil.
func validateAll(documents []*document, kind string, with *kube.Definition) {
	for _, d := range documents {
		for i := 0; d != nil && i < len(d.parts); i++ {
			if kindOf(d.parts[i].object) == kind {
				d.parts[i].validate(with)
			}
		}
	}
}
