// Package project opens what the user names: a chart with its values, a
// release manifest or a folder of those. The editor and the commands share it.
package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// An Opener holds what the command line says about every release that it opens.
type Opener struct {
	Files   []string
	Flags   []workspace.FlagArg
	Stdin   io.Reader
	Options render.Options
	Charts  Charts
	Checks  Checks
	// Helm, if not zero, is the version for every release.
	Helm model.Helm
	Choice
	// RunHelmfile allows the user's helmfile to be run.
	RunHelmfile bool

	// Editing and AsHelm are those of workspace.Arguments.
	Editing, AsHelm bool
	// ChartOptional takes a chart that cannot be had to be empty.
	ChartOptional bool
	// Browsing opens none of several releases, and leaves the choice to the user.
	Browsing bool
	// anyEnvironment takes any of the releases that share a base, since that is what will change.
	anyEnvironment bool
	// Progress is told what is being done, and "" at the end.
	Progress func(what string)

	configs      sync.Map // by the path that the search starts at
	repositories sync.Map // by root
	chartTexts   sync.Map // by a chart's folder, for mayDefine
	installed    sync.Map // by release, for definitionsOf
	parents      parents
	state        atomic.Pointer[files.State]
}

// Checks are the command line's additions to .helm-tweak.yaml.
type Checks struct {
	Placeholders, Ignored, CRDs []string
	PodSecurity                 string
	ShowSecrets                 bool
}

// A Session is an open release. Whoever opened it closes its engine.
type Session struct {
	Snapshot *workspace.Snapshot
	Engine   *engine.Engine
	// Repository is nil for a chart with its values.
	Repository *Repository
	// Upgrader is set by Open.
	Upgrader *Upgrader
}

const namespaceVariable = "HELM_NAMESPACE"

// Open loads [NAME] CHART, or the one release in some manifests and folders.
func (o *Opener) Open(ctx context.Context, args []string) (Session, error) {
	render.Warm()
	open := o.OpenChart
	if o.AreReleases(args) {
		open = o.openRelease
	}
	s, err := open(ctx, args)
	s.Upgrader = &Upgrader{o, args[len(args)-1]}
	return s, err
}

// OpenChart is Open for [NAME] CHART.
func (o *Opener) OpenChart(ctx context.Context, args []string) (Session, error) {
	defer o.Progress("")
	if o.Release != "" {
		return Session{}, errors.New("--release goes with a release manifest; for a chart, give NAME before it")
	}
	options, path := o.Options, args[len(args)-1]
	options.Namespace = cmp.Or(options.Namespace, os.Getenv(namespaceVariable))
	if len(args) == 2 {
		options.ReleaseName = args[0]
	}
	start := path
	if n := len(o.Files); n > 0 && o.Files[n-1] != "-" {
		start = o.Files[n-1]
	}
	config, err := o.config(start)
	if err != nil {
		return Session{}, err
	}
	load := func(afresh bool) (*render.Chart, error) {
		chart, err := o.Charts.load(ctx, o.Charts.named(path), config, afresh)
		if err != nil && o.ChartOptional {
			return workspace.NoChart()
		}
		return chart, err
	}
	chart, err := load(false)
	if err != nil {
		return Session{}, err
	}
	s := Session{Engine: engine.New(config)}
	if err := s.Engine.Prepare(chart, options); err != nil {
		return Session{}, err
	}
	s.Snapshot, err = workspace.OpenArguments(o.arguments(load, options, config.Helm))
	return s.unless(err)
}

func (o *Opener) arguments(chart func(afresh bool) (*render.Chart, error), options render.Options, helm model.HelmChoice) workspace.Arguments {
	return workspace.Arguments{Chart: chart, Options: options, Files: o.Files, Flags: o.Flags, Stdin: o.Stdin, Editing: o.Editing, AsHelm: o.AsHelm, Helm: helm}
}

// unless returns the session, or closes it and returns the error.
func (s Session) unless(err error) (Session, error) {
	if err != nil {
		s.Engine.Close()
		return Session{}, err
	}
	return s, nil
}

// OpenFile opens a values file or a release manifest in order to change it,
// with a chart if one is named or at hand.
func (o *Opener) OpenFile(ctx context.Context, file string) (Session, error) {
	if releases, _ := o.repository(file).Releases(file, files.Read); len(releases) > 0 || o.namesRelease(file) {
		o.anyEnvironment = o.Release == "" && len(o.Environments) == 0
		// One word in a manifest is not worth a download.
		o.ChartOptional, o.Charts.Fetcher.Offline = true, o.Charts.Fetcher.Offline || o.Charts.Override == ""
		return o.openRelease(ctx, []string{file})
	}
	return o.openValues(ctx, file)
}

// OpenFiles opens two values files in order to change them. The second may be missing.
func (o *Opener) OpenFiles(ctx context.Context, first, second string) (Session, error) {
	for _, file := range []string{first, second} {
		if releases, _ := source.Open(file).Releases(file, files.Read); len(releases) > 0 {
			return Session{}, fmt.Errorf("%s is a release manifest; open it in the editor to move a key between its layers", file)
		}
	}
	o.Editing = true
	return o.openValues(ctx, first, second)
}

func (o *Opener) openValues(ctx context.Context, names ...string) (Session, error) {
	o.Files = names
	if o.Charts.Override != "" {
		return o.OpenChart(ctx, []string{o.Charts.Override})
	}
	config, _ := o.config(names[0]) // nothing is checked, so a fault in it need not stop an edit
	s, err := workspace.OpenArguments(o.arguments(func(bool) (*render.Chart, error) { return workspace.NoChart() }, o.Options, config.Helm))
	return Session{Snapshot: s, Engine: engine.New(check.Config{})}.unless(err)
}

func (o *Opener) openRelease(ctx context.Context, paths []string) (Session, error) {
	defer o.Progress("")
	f, err := o.find(paths, false)
	if err != nil {
		return Session{}, err
	}
	if o.Browsing && len(f.Releases) > 1 {
		return browse(o, f)
	}
	r, err := o.choose(f)
	if err != nil {
		return Session{}, err
	}
	// Other releases may have its values files too.
	if o.Browsing && slices.ContainsFunc(r.Files(), func(file string) bool { return file != r.File }) {
		r = r.Listed()
	}
	snapshot, config, err := o.loadRelease(ctx, opening{r, &o.Charts, files.Open(files.Read), o.ChartOptional})
	if err == nil && len(paths) == 1 && r.Declares(paths[0]) && len(o.Environments) == 0 {
		snapshot, err = aimedAt(snapshot, o.repository(paths[0]).Name(paths[0]))
	}
	if isMissing(err) {
		err = placed(r, err)
	}
	if err != nil {
		return Session{}, err
	}
	s := Session{Engine: engine.New(config), Repository: around(o, r)}
	if err := s.Engine.Prepare(snapshot.Chart, snapshot.Options); err != nil {
		return Session{}, err
	}
	s.Snapshot, err = s.Engine.Assume(ctx, snapshot)
	return s.unless(err)
}

// namesRelease reports whether the command line picks a release in a folder, or in a tool's own file.
func (o *Opener) namesRelease(path string) bool {
	return (o.Release != "" || len(o.Environments) > 0) && o.AreReleases([]string{path})
}

func (o *Opener) choose(f Found) (*source.Release, error) {
	switch {
	case len(f.Releases) == 1 && o.Editing:
		return f.Releases[0], nil

	case len(f.Releases) > 1 && o.anyEnvironment && !slices.ContainsFunc(f.Releases, func(r *source.Release) bool {
		return r.File != f.Releases[0].File || r.Line != f.Releases[0].Line || r.Environment == "" || r.Tool != source.Flux
	}):
		return f.Releases[0], nil
	}
	return f.One()
}

// aimedAt sends edits to the file that the user named, where that is a base or
// one patch among several.
func aimedAt(s *workspace.Snapshot, file string) (*workspace.Snapshot, error) {
	if !s.Declared.IsPatched() || s.Layers[s.Target].Name == file {
		return s, nil
	}
	for i, l := range slices.Backward(s.Layers) {
		if l.Name == file && l.Writable() {
			return s.Choosing(i)
		}
	}
	return s, nil
}

// placed says which release an error is about.
func placed(r *source.Release, err error) error {
	return fmt.Errorf("%s:%d: %s: %w", r.File, r.Line, r.FullID, err)
}

// files returns the files on disk, for those who change none.
func (o *Opener) files() *files.State {
	o.state.CompareAndSwap(nil, files.Open(files.Read))
	return o.state.Load()
}

// An opening is a release, and where its chart and files are taken from.
type opening struct {
	release       *source.Release
	charts        *Charts
	files         *files.State
	chartOptional bool
}

// loadRelease reads a release, with the configuration that applies to its file.
func (o *Opener) loadRelease(ctx context.Context, from opening) (*workspace.Snapshot, check.Config, error) {
	r := from.release
	config, err := o.config(filepath.Dir(r.File))
	if err != nil {
		return nil, config, err
	}
	stronger := config.Helm
	config.Helm = stronger.Over(r.Helm())
	(&surroundings{o, r}).addTo(&config)
	load := func(named source.ChartRef, afresh bool) (*render.Chart, error) {
		chart, err := from.charts.load(ctx, o.Charts.of(named), config, afresh)
		switch {
		case !isMissing(err) || o.Charts.Override != "":
		case from.chartOptional:
			return workspace.NoChart()
		case !lacksDependencies(err):
			err = fmt.Errorf("%w; --chart says where a copy is", err)
		}
		return chart, err
	}
	manifest := workspace.Manifest{Declared: r, Chart: load, Options: o.Options, Namespace: os.Getenv(namespaceVariable), Helm: stronger, Checks: &config}
	for _, f := range o.Flags {
		flag, err := model.NewFlagWithHelm(config.Helm.Version, f.Kind, f.Arg, files.Read)
		if err != nil {
			return nil, config, err
		}
		manifest.Flags = append(manifest.Flags, model.Layer{Name: "--" + string(f.Kind), Flag: flag})
	}
	s, err := workspace.Open(manifest, from.files)
	return s, config, err
}

// config reads .helm-tweak.yaml, found upward from start, and adds the Checks and
// the version of Helm that the command was given or called by.
func (o *Opener) config(start string) (check.Config, error) {
	read, _ := o.configs.LoadOrStore(start, sync.OnceValues(func() (check.Config, error) {
		config, err := o.Checks.over(start)
		config.Helm = helmOver(o.Helm, config.Helm)
		return config, err
	}))
	return read.(func() (check.Config, error))()
}

func (c Checks) over(start string) (check.Config, error) {
	config, err := check.FindConfig(start)
	config.ShowSecrets = c.ShowSecrets
	for _, pattern := range c.Placeholders {
		err = cmp.Or(err, config.AddPlaceholder(pattern))
	}
	for _, rule := range c.Ignored {
		err = cmp.Or(err, config.AddIgnore(rule, ""))
	}
	if c.PodSecurity != "" {
		err = cmp.Or(err, config.SetPodSecurity(c.PodSecurity))
	}
	for _, path := range c.CRDs {
		err = cmp.Or(err, config.AddCRDs(path))
	}
	return config, err
}
