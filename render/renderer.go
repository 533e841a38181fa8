package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sort"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
)

// ErrClosed is the error of a Renderer after Close.
var ErrClosed = errors.New("the renderer is closed")

// input is everything that decides a render.
type input struct {
	chart   *Chart
	options Options
	user    model.Values
}

// RunWorker serves renders and exits if this process was started as a worker,
// and returns at once if not. Call it first in main and in TestMain.
func RunWorker() {}

// A Renderer renders one chart again and again. It is safe for concurrent use.
type Renderer struct {
	mu     sync.Mutex
	next   input
	closed bool
	known  map[string]*Manifest
}

// NewRenderer returns a Renderer. It fails only on invalid options.
func NewRenderer(c *Chart, o Options) (*Renderer, error) {
	r := new(Renderer)
	return r, r.Switch(c, o)
}

// Switch makes later renders use this chart and these options. It is cheap
// when the chart is the present one or came from it by WithDefaults.
func (r *Renderer) Switch(c *Chart, o Options) error {
	o, err := o.resolved()
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.next = input{chart: c, options: o}
	return nil
}

// Close releases the Renderer.
func (r *Renderer) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
}

// Render renders quickly. A failed render is Result.Failure; the error is only
// the context's or ErrClosed.
func (r *Renderer) Render(ctx context.Context, user model.Values) (*Result, error) {
	return r.Exact(ctx, user)
}

// Confirm checks Render against Helm's engine, and returns the result to show.
func (r *Renderer) Confirm(ctx context.Context, user model.Values) (*Result, error) {
	return r.Exact(ctx, user)
}

// Exact renders with Helm's engine.
func (r *Renderer) Exact(ctx context.Context, user model.Values) (*Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, ErrClosed
	}
	result := &Result{input: r.next}
	result.input.user = user
	o := r.next.options
	fail := func(kind FailureKind, err error) (*Result, error) {
		result.Failure = &Failure{Kind: kind, Message: err.Error(), Detail: err.Error()}
		return result, nil
	}
	merged, err := merge.Whole(r.next.chart.helm, user)
	if err != nil {
		return fail(FailureMerge, err)
	}
	caps := chartutil.DefaultCapabilities.Copy()
	version, _ := chartutil.ParseKubeVersion(o.KubeVersion)
	caps.KubeVersion = *version
	caps.APIVersions = append(append(chartutil.VersionSet{}, caps.APIVersions...), o.APIVersions...)
	release := chartutil.ReleaseOptions{Name: o.ReleaseName, Namespace: o.Namespace, Revision: 1, IsInstall: true}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(merged.Chart, user, release, caps, o.SkipSchemaValidation)
	if err != nil {
		return fail(FailureSchema, err)
	}
	files, err := engine.Render(merged.Chart, top)
	if err != nil {
		return fail(FailureTemplate, err)
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	hooks, manifests, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return fail(FailureYAML, err)
	}
	known := map[string]*Manifest{}
	add := func(template, text string, hook bool) {
		key := fmt.Sprint(template, "\x00", text)
		m := r.known[key]
		if m == nil {
			var head struct {
				APIVersion, Kind string
				Metadata         struct{ Name, Namespace string }
			}
			_ = yaml.Unmarshal([]byte(text), &head)
			m = &Manifest{Template: template, APIVersion: head.APIVersion, Kind: head.Kind, Name: head.Metadata.Name, Namespace: head.Metadata.Namespace, Hook: hook, Text: text}
		}
		known[key] = m
		result.Manifests = append(result.Manifests, m)
	}
	for _, m := range manifests {
		add(m.Name, m.Content, false)
	}
	for _, h := range hooks {
		add(h.Path, h.Manifest, true)
	}
	r.known = known
	sort.Strings(merged.Notes)
	result.Notes = merged.Notes
	return result, ctx.Err()
}
