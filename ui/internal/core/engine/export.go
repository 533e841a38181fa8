package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/render"
	"helm-tweak/render/diff"
	"helm-tweak/render/trial"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A Scope says which values an export holds.
type Scope int

// The scopes.
const (
	ScopeOwn     Scope = iota // the user's layers, merged
	ScopeMinimal              // without what equals a default
	ScopeMerged               // with the defaults
)

// An Export is a request for the values in another form.
type Export struct {
	Form  export.Form
	Shell export.Shell
	Scope Scope
}

// Command is the form that is no form of the values: the helm upgrade that a snapshot on a cluster shows.
const Command export.Form = "upgrade"

// Forms lists those that a snapshot can be exported in.
func Forms(s *workspace.Snapshot) []export.Form {
	if s.HasCommand() {
		return append([]export.Form{Command}, export.Forms()...)
	}
	return export.Forms()
}

// About says what a form is, and the extension of its files.
func About(form export.Form) (doc, extension string) {
	if form == Command {
		return "The helm upgrade command that does what is shown", ".sh"
	}
	return form.Doc(), form.Extension()
}

func (e *Engine) command(ctx context.Context, s *workspace.Snapshot, shell export.Shell) (out export.Output, err error) {
	args, notes, err := s.UpgradeCommand()
	if err != nil {
		return out, err
	}
	if stored := s.Cluster.Current; stored != nil && s.HasFoundChart() {
		result, err := e.Render(ctx, s.WithUser(stored.Values))
		if err != nil {
			return out, err
		}
		if objects := unreproduced(stored.Manifests, result, s.Cluster.Namespace); objects != nil {
			notes = append(notes, fmt.Sprintf("even with the values of revision %d, the command changes %s; if a post-renderer made that revision, pass it again", stored.Number, display.Some(objects)))
		}
	}
	line, err := shell.Line(args...)
	return export.Output{Text: "helm " + line + "\n", Notes: notes}, err
}

// unreproduced names the stored objects that a result lacks or has otherwise, but for those that differ at every render.
func unreproduced(stored []*render.Manifest, result *render.Result, namespace string) (objects []string) {
	if result.Failure != nil {
		return nil
	}
	steady := func(manifests []*render.Manifest) []*render.Manifest {
		return slices.DeleteFunc(slices.Clone(manifests), func(m *render.Manifest) bool {
			return m.Hook || m.CRD || slices.ContainsFunc(result.Manifests, func(now *render.Manifest) bool { return now.HasGenerated() && now.Kind == m.Kind && now.Name == m.Name })
		})
	}
	for _, c := range diff.Resources(steady(stored), steady(result.Manifests), diff.Options{ShowSecrets: true, Namespace: namespace, Hazards: []upgrade.Hazard{}}) {
		objects = append(objects, c.Resource)
	}
	return objects
}

// Export writes a snapshot's values in a form.
func (e *Engine) Export(ctx context.Context, s *workspace.Snapshot, request Export) (export.Output, error) {
	if request.Form == Command {
		return e.command(ctx, s, request.Shell)
	}
	borrowed := s.Borrowed
	s, err := s.WithoutBorrowed()
	if err == nil {
		s, err = s.Without(func(l model.Layer) bool { return l.IsStandIn() }) // their tokens are nobody's values
	}
	if err != nil {
		return export.Output{}, err
	}
	values, options := s.User, export.Options{Shell: request.Shell, Sources: sources(s), Helm: s.Chart.Helm()}
	switch request.Scope {
	case ScopeMinimal:
		values = equivalent(s, withoutDefaults(s.User, s.Defaults()))
	case ScopeMerged:
		values = equivalent(s, s.Shown())
		options.IsDefault = func(p model.Path) bool {
			_, set := model.Lookup(s.User, p)
			return !set
		}
	}
	options.SameManifests = e.sameAs(ctx, s, nil, values)
	out, err := export.Write(request.Form, values, options)
	if len(borrowed) > 0 && err == nil {
		out.Notes = append(out.Notes, "what only the cluster knows of "+display.Some(display.Names(borrowed))+" may be secret, and is left out")
	}
	for _, l := range s.Layers {
		if l.Encrypted && err == nil {
			out.Notes = append(out.Notes, "the values from "+l.Name+" are still encrypted; export what sops decrypt prints to get them in clear")
		}
	}
	return out, err
}

// sources returns the documents whose order and comments an export keeps.
func sources(s *workspace.Snapshot) model.Layers {
	for doc := range s.Chart.Documents(nil) {
		return append(model.Layers{{Document: doc, Kind: model.ChartDefaults}}, s.Layers...)
	}
	return s.Layers
}

// FlagsFor returns the --set flags that give one key its effective value. A
// list is set whole, since a flag for one item would drop the others.
func (e *Engine) FlagsFor(ctx context.Context, s *workspace.Snapshot, p model.Path) (string, error) {
	if slices.ContainsFunc(s.Borrowed, p.UpToList().Overlaps) {
		return "", fmt.Errorf("%s holds what only the cluster knows, which may be secret", p.UpToList())
	}
	v, _ := model.Lookup(s.Shown(), p.UpToList())
	values := model.With(nil, p.UpToList(), v)
	out, err := export.Write(export.Set, values, export.Options{Sources: s.Layers, Helm: s.Chart.Helm(), SameManifests: e.sameAs(ctx, s, s.User, values)})
	return out.Text, err
}

// sameAs returns a test of whether other values, over base, render as these do.
// Nothing is rendered unless the test is used.
func (e *Engine) sameAs(ctx context.Context, s *workspace.Snapshot, base, values model.Values) func(model.Values) bool {
	if !s.HasChart() {
		return nil // an empty chart stands in, which can tell nothing
	}
	renderWith := func(v model.Values) (*render.Result, error) {
		if err := e.follow(s); err != nil {
			return nil, err
		}
		return e.renderer.Render(ctx, model.Merge(base, v))
	}
	want := sync.OnceValues(func() (*render.Result, error) { return renderWith(values) })
	return func(other model.Values) bool {
		a, errA := want()
		b, errB := renderWith(other)
		return errA == nil && errB == nil && trial.Same(a, b)
	}
}

func withoutDefaults(user, defaults model.Values) model.Values {
	rest := model.Values{}
	for k, v := range user {
		def, hasDefault := defaults[k]
		inner, isMap := v.(model.Values)
		below, overMap := def.(model.Values)
		switch {
		case isMap && overMap:
			if inner = withoutDefaults(inner, below); len(inner) > 0 {
				rest[k] = inner
			}
		case !hasDefault || !model.Equal(v, def):
			rest[k] = v
		}
	}
	return rest
}

// equivalent corrects values until Helm's merge makes of them what it makes of
// the user's. Nulls and globals keep "equal to the default" from meaning "no effect".
func equivalent(s *workspace.Snapshot, values model.Values) model.Values {
	for _, p := range model.Differences(s.Stack().Over(values), s.Effective()) {
		if v, ok := model.Lookup(s.User, p.UpToList()); ok {
			values = model.With(values, p.UpToList(), v)
		} else {
			values = model.Without(values, p.UpToList())
		}
	}
	if !model.Equal(s.Stack().Over(values), s.Effective()) {
		return s.User
	}
	return values
}
