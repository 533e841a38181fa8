package core

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/model/source/tree"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// withFile opens a FileInput, with a chart if one is named or at hand, and runs
// work on it. It returns the request for what the file has turned out to be.
func (q *request) withFile(ctx context.Context, work func(*workspace.Snapshot, *engine.Engine) error) (_ *request, s *workspace.Snapshot, err error) {
	t := q.Target
	// One word in a manifest is not worth a download.
	t.Fetcher.Offline = t.Fetcher.Offline || t.ChartOverride == ""
	switch holder, err := q.holderOf(ctx, q.path()); {
	case err != nil:
		return nil, nil, err
	case holder != nil:
		t.Release = holder.FullID
		file := holder.Repository().Name(q.path())
		q = q.with(t)
		q.Kind, q.Paths, q.holder = ManifestInput, []string{holder.Root()}, file
	case q.holdsReleases(q.path()):
		q = q.with(t.WithInput(q.path()))
	default:
		q = q.with(q.withValuesFiles(q.path()))
	}
	err = q.session.engines.use(func(e *engine.Engine) (err error) {
		if q.hasReleases() {
			s, err = q.openManifest(ctx, e)
		} else {
			s, err = q.openValuesFiles(ctx, opening{}, e)
		}
		if err != nil {
			return err
		}
		return work(s, e)
	})
	return q, s, err
}

// holdsReleases reports whether a path is a folder, a manifest or a tool's own file, as opposed to a values file.
func (q *request) holdsReleases(path string) bool {
	if info, err := os.Stat(path); err == nil && info.IsDir() || model.IsHCL(path) || q.picks() && q.WithInput(path).hasReleases() {
		return true
	}
	repository := q.repository(path)
	if releases, _ := repository.Releases(path, files.Read); len(releases) > 0 {
		return true
	}
	// Finding all releases takes a while, so a plain values file is spared that.
	doc, err := q.files.Document(path)
	return (isToolFile(path) || err != nil || doc.Values()["releases"] != nil) && slices.ContainsFunc(repository.Catalog().Releases, func(r *source.Release) bool {
		return r.Tool != source.Helm && r.Declares(path)
	})
}

// isToolFile reports whether a file has a name that a tool keeps for its own.
func isToolFile(path string) bool {
	name := filepath.Base(path)
	return tree.IsKustomization(path) || name == "fleet.yaml" || strings.HasPrefix(name, "helmfile.")
}

// holderOf returns a release that takes values from inside a Kubernetes object,
// such as a ConfigMap. It refuses any other object and a kustomization, whose
// own fields are no values, and returns nil for all other files.
func (q *request) holderOf(ctx context.Context, path string) (*source.Release, error) {
	data, _ := q.files.Read(path) // whoever opens it reports that
	docs, _ := model.ParseDocuments(path, data)
	isObject := slices.ContainsFunc(docs, func(doc *model.Document) bool {
		_, named := model.Lookup(doc.Values(), model.Keys("metadata", "name"))
		return named && doc.Values()["apiVersion"] != nil && doc.Values()["kind"] != nil
	})
	if !isObject && !isToolFile(path) || q.holdsReleases(path) {
		return nil, nil
	}
	repository := q.repository(path)
	catalog, err := q.catalog(ctx, repository)
	if err != nil {
		return nil, err
	}
	var holder *source.Release
	layers := map[model.LayerID]bool{}
	for _, r := range catalog.Readers(path) {
		for _, l := range givenBy(r).layers {
			if l.Writable() && l.File() == repository.Name(path) {
				holder, layers[l.ID()] = cmp.Or(holder, r), true
			}
		}
	}
	if len(layers) != 1 {
		return nil, fmt.Errorf("%s is not a values file, and holds %s; give the folder and pick a release with --release", path, display.Count(len(layers), "layer")+" of values")
	}
	return holder, nil
}

func (q *request) openValuesFiles(ctx context.Context, o opening, e *engine.Engine) (*workspace.Snapshot, error) {
	if q.Chart != "" {
		return q.openChart(ctx, o, e)
	}
	config, _ := q.config(q.Values[0]) // nothing is checked, so a fault in it need not stop an edit
	return q.openValues(o, func(bool) (*render.Chart, error) { return workspace.NoChart() }, q.Options, config)
}

func (q *request) openManifest(ctx context.Context, e *engine.Engine) (*workspace.Snapshot, error) {
	f, err := q.find(ctx, false)
	if err != nil {
		return nil, err
	}
	// Of the releases that share a base, any will do, since the base is what changes.
	if len(f.Releases) > 1 && !q.picks() && !slices.ContainsFunc(f.Releases, func(r *source.Release) bool {
		return r.File != f.Releases[0].File || r.Line != f.Releases[0].Line || r.Environment == "" || r.Tool != source.Flux
	}) {
		f = Found{Releases: f.Releases[:1]}
	}
	r, err := f.one()
	if err != nil {
		return nil, err
	}
	return q.openRelease(ctx, listedIfShared(r), opening{chartOptional: true}, e)
}
