package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

const namespaceVariable = "HELM_NAMESPACE"

// An opening says how a release is read.
type opening struct {
	// editing and asHelm are those of workspace.Arguments.
	editing, asHelm bool
	// chartOptional takes a chart that cannot be had to be empty.
	chartOptional bool
	// onMissing, if set, is told why.
	onMissing func(error)
	// files are the request's unless they are set, and at is the revision of the chart, if it has one.
	files *files.State
	at    *revision
	// comparing says that the release is one side of a diff.
	comparing bool
	// withCRDs renders the chart's crds folder too.
	withCRDs bool
	// cluster is where the target's chart is installed, and needsStored says that its values there are what is asked for.
	cluster     *cluster.Release
	needsStored bool
	// address is that chart as Helm would be given it.
	address workspace.Address
	// basis is the revision whose values the editor starts from.
	basis *cluster.Record
}

// asDeployed reports whether the release is only rendered, so that its values files need not be those that the user can edit.
func (o opening) asDeployed() bool { return o.asHelm || o.comparing }

func (o opening) noChart(why error) (*render.Chart, error) {
	if o.onMissing != nil {
		o.onMissing(why)
	}
	return workspace.NoChart()
}

// withRelease opens the target's chart or its one release, and runs work on it.
func (q *request) withRelease(ctx context.Context, o opening, work func(*workspace.Snapshot, *engine.Engine) error) error {
	render.Warm()
	return q.session.engines.use(func(e *engine.Engine) error {
		s, err := q.open(ctx, o, e)
		if err != nil {
			return err
		}
		return work(s, e)
	})
}

func (q *request) open(ctx context.Context, o opening, e *engine.Engine) (*workspace.Snapshot, error) {
	if !q.hasReleases() && q.Live {
		return q.openLive(ctx, o, e)
	} else if !q.hasReleases() {
		return q.openChart(ctx, o, e)
	}
	f, err := q.find(ctx, false)
	if err != nil {
		return nil, err
	}
	r, err := f.one()
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(f.Skipped) && !q.picks(); i++ { // one of those may be what was meant
		q.notice(fmt.Sprintf("%s:%d: skipped: %s", f.Skipped[i].File, f.Skipped[i].Line, f.Skipped[i].Reason))
	}
	s, err := q.openRelease(ctx, r, o, e)
	if err != nil || !q.Live {
		return s, err
	}
	return q.connect(ctx, s, e)
}

// openChart reads [NAME] CHART with its values, while the engine's worker loads the chart.
func (q *request) openChart(ctx context.Context, o opening, e *engine.Engine) (*workspace.Snapshot, error) {
	defer q.progress("")
	if q.Release != "" {
		return nil, errors.New("--release goes with a release manifest; for a chart, give NAME before it")
	}
	options, start := q.Options, q.settingsStart()
	options.Namespace, options.ReleaseName = cmp.Or(options.Namespace, os.Getenv(namespaceVariable)), q.Name
	if len(q.Values) > 0 {
		go q.ignoredIn(start) // while the chart loads
	}
	config, err := q.config(start)
	if err != nil {
		return nil, err
	}
	caller := &caller{ctx: ctx, request: q}
	defer caller.leave()
	var address workspace.Address
	installed := sync.OnceValues(func() (chart *render.Chart, err error) {
		chart, address, err = q.installedChart(ctx, o.cluster.Current, config)
		return chart, err
	})
	load := func(afresh bool) (chart *render.Chart, err error) {
		if ctx, q := caller.now(); o.cluster != nil && q.Chart == "" {
			chart, err = installed()
		} else {
			chart, err = q.loadChart(ctx, q.namedChart(q.Chart), config, afresh)
		}
		if err != nil && o.chartOptional && (o.onMissing == nil || isMissing(err)) {
			return o.noChart(err)
		}
		return chart, err
	}
	chart, err := load(false)
	if err == nil {
		err = e.Prepare(chart, options)
	}
	if err != nil {
		return nil, err
	}
	if q.Chart != "" {
		address = q.address(chart)
	}
	o.address = address
	s, err := q.openValues(o, load, options, config)
	if err != nil || o.cluster == nil {
		return s, err
	}
	return s.OnCluster(o.cluster)
}

func (q *request) openValues(o opening, chart func(afresh bool) (*render.Chart, error), options render.Options, config check.Config) (*workspace.Snapshot, error) {
	dir := ""
	if o.editing {
		dir = q.namedChart(q.Chart).Path
	}
	return workspace.OpenArguments(workspace.Arguments{
		Chart: chart, Options: options, Files: q.Values, Flags: q.Flags, Stdin: q.Stdin, Editing: o.editing, AsHelm: o.asHelm, Helm: config.Helm, Checks: &config, IsIgnored: q.isIgnored,
		Repository: q.repository(q.Chart), Dir: dir, Address: o.address, Basis: o.basis, Passed: q.Cluster.Passed,
	}, cmp.Or(o.files, q.files))
}

// A caller is the request on whose behalf a snapshot loads its chart. Snapshots
// outlive the request that opened them, and then each load is a request of its own.
type caller struct {
	ctx     context.Context
	request *request
	left    atomic.Bool
}

func (c *caller) leave() { c.left.Store(true) }

func (c *caller) now() (context.Context, *request) {
	if c.left.Load() {
		return context.WithoutCancel(c.ctx), c.request.renewed()
	}
	return c.ctx, c.request
}

// openRelease is loadRelease for a release that is to be rendered, and says which one lacks its chart.
func (q *request) openRelease(ctx context.Context, r *source.Release, o opening, e *engine.Engine) (*workspace.Snapshot, error) {
	defer q.progress("")
	s, err := q.loadRelease(ctx, r, o)
	if isMissing(err) {
		err = placed(r, err)
	}
	if err == nil {
		err = e.Prepare(s.Chart, s.Options)
	}
	if err != nil {
		return nil, err
	}
	return e.Assume(ctx, s)
}

// placed says which release an error is about.
func placed(r *source.Release, err error) error {
	return fmt.Errorf("%s:%d: %s: %w", r.File, r.Line, r.FullID, err)
}

// loadRelease reads a release, with the configuration that applies to its file.
func (q *request) loadRelease(ctx context.Context, r *source.Release, o opening) (*workspace.Snapshot, error) {
	config, err := q.configOf(r)
	if err != nil {
		return nil, err
	}
	stronger := config.Helm
	config.Helm = stronger.Over(r.Helm())
	around := &surroundings{q, r}
	around.addTo(&config)
	caller := &caller{ctx: ctx, request: q}
	defer caller.leave()
	load := func(named source.ChartRef, afresh bool) (chart *render.Chart, err error) {
		ctx, q := caller.now()
		chart, err = q.loadDeclared(ctx, r, o.at, q.chartFor(named), config, afresh)
		switch {
		case !isMissing(err) || q.ChartOverride != "":
		case o.chartOptional:
			return o.noChart(err)
		case !lacksDependencies(err):
			err = fmt.Errorf("%w; --chart says where a copy is", err)
		}
		return chart, err
	}
	manifest := workspace.Manifest{Declared: r, Chart: load, Options: q.Options, Namespace: os.Getenv(namespaceVariable), Helm: stronger, Checks: &config, IsIgnored: q.isIgnored}
	manifest.Options.IncludeCRDs = q.Options.IncludeCRDs || o.withCRDs
	manifest.Installed, manifest.Notes = around.installedAPIs(), q.pinNotes(r, o.asDeployed())
	for _, f := range q.Flags {
		flag, err := model.NewFlagWithHelm(config.Helm.Version, f.Kind, f.Arg, files.Read)
		if err != nil {
			return nil, err
		}
		manifest.Flags = append(manifest.Flags, model.Layer{Name: "--" + string(f.Kind), Flag: flag})
	}
	if o.asDeployed() {
		return workspace.Open(manifest, q.withPinnedValues(r, cmp.Or(o.files, q.files)))
	}
	return workspace.Open(manifest, cmp.Or(o.files, q.files))
}

// aimedAt sends edits to the file that the user named, where that is a base or
// one patch among several.
func (q *request) aimedAt(s *workspace.Snapshot) (*workspace.Snapshot, error) {
	if q.holder != "" {
		return choosingIn(s, q.holder)
	}
	file := q.namedManifest(s.Declared)
	if file == "" || !s.Declared.IsPatched() || s.Target >= 0 && s.File() == file {
		return s, nil
	}
	return choosingIn(s, file)
}

// namedManifest returns the one file that the target names, if that spells a part of a release, and else "".
func (q *request) namedManifest(r *source.Release) string {
	if r == nil || len(q.Paths) != 1 || len(q.Environments) > 0 || !r.Declares(q.Paths[0]) {
		return ""
	}
	return r.Repository().Name(q.Paths[0])
}

// choosingIn sends every edit to a release's strongest layer in a file, if it has one there.
func choosingIn(s *workspace.Snapshot, file string) (*workspace.Snapshot, error) {
	for i, l := range slices.Backward(s.Layers) {
		if l.Writable() && l.Document.Name() == file {
			return s.Choosing(i)
		}
	}
	return s, nil
}

// limitsOf says what keeps a release's output from being the controller's.
func limitsOf(s *workspace.Snapshot) (notes []string) {
	for _, fault := range s.Faults() {
		if fault.Severity != check.Info {
			notes = append(notes, fmt.Sprintf("%s:%d: %s", fault.File, fault.Line, fault.Message))
		}
	}
	return notes
}

func (q *request) noteLimits(s *workspace.Snapshot) {
	for _, note := range limitsOf(s) {
		q.notice(note)
	}
}
