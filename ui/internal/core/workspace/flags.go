package workspace

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/ui/internal/core/files"
)

// A FlagArg is one --set flag as it was given.
type FlagArg struct {
	Kind model.FlagKind
	Arg  string
}

// Arguments name a chart and its values, as those of helm template do.
type Arguments struct {
	// Chart loads the chart; with afresh, from the disk again.
	Chart func(afresh bool) (*render.Chart, error)
	// Dir is the chart's folder, if it is named by one. It serves where the chart itself cannot be had.
	Dir     string
	Options render.Options
	Files   []string
	Flags   []FlagArg // in the order that Helm applies them
	Stdin   io.Reader // for the file "-"
	// Helm may name no version.
	Helm model.HelmChoice

	// Checks is the Release's.
	Checks *check.Config
	// IsIgnored, if set, reports whether git ignores a file.
	IsIgnored func(file string) bool
	// Repository, if set, is the one around the chart, and knows whether that is a wrapper.
	Repository *source.Repository
	// Address is the chart as helm upgrade would be given it, and Passed are more flags for that.
	Address Address
	Passed  []string
	// Basis, if set, is the revision whose values the unnamed file starts with.
	Basis *cluster.Record
	// Editing lets the last file be missing, and adds an unnamed file if there
	// is none to write to.
	Editing bool
	// AsHelm takes every file as Helm does: the chart's own values.yaml is
	// overrides of itself, and the block that SOPS adds is values.
	AsHelm bool
}

// commandLine is the Source of a release that Arguments declare.
type commandLine struct {
	Arguments
	// layers are complete but for the documents of the files that can be saved.
	layers model.Layers
}

// OpenArguments reads the arguments into a first snapshot.
func OpenArguments(args Arguments, state *files.State) (*Snapshot, error) {
	chart, err := args.Chart(false)
	if err != nil {
		return nil, err
	}
	c := &commandLine{Arguments: args}
	dir := cmp.Or(chart.Path(), args.Dir)
	own := filepath.Join(dir, "values.yaml")
	isWrapper := !args.AsHelm && args.Repository != nil && dir != "" && args.Repository.IsWrapper(dir)
	if _, err := os.Stat(own); err == nil && isWrapper && len(args.Files) == 0 {
		args.Files = []string{own}
	}
	for i, name := range args.Files {
		layer, err := c.openFile(state, name, args.Editing && i == len(args.Files)-1)
		if err != nil {
			return nil, err
		}
		if !args.AsHelm && i == 0 && dir != "" && sameFile(name, own) {
			layer.Kind = model.ChartDefaults
			if isWrapper {
				layer.Kind = model.Wrapper
			}
		}
		c.layers = append(c.layers, layer)
	}
	for _, f := range args.Flags {
		flag, err := model.NewFlagWithHelm(args.Helm.Version, f.Kind, f.Arg, c.readOnce)
		if err != nil {
			return nil, err
		}
		c.layers = append(c.layers, model.Layer{Name: "--" + string(f.Kind), Flag: flag})
	}
	return Open(c, state)
}

func (c *commandLine) openFile(state *files.State, name string, mayBeNew bool) (model.Layer, error) {
	if i := slices.IndexFunc(c.layers, func(l model.Layer) bool { return sameFile(l.Name, name) }); i >= 0 {
		name = c.layers[i].Name // one file has one name
	}
	// A pipe can be read once and never written.
	if info, err := os.Stat(name); c.isStdin(name) || err == nil && !info.Mode().IsRegular() {
		data, err := c.readOnce(name)
		if err != nil {
			return model.Layer{}, err
		}
		doc, err := model.ParseDocument(name, data)
		return model.Layer{Name: name, Document: doc, ReadOnly: true}, err
	}
	_, err := state.Read(name)
	if err == nil || mayBeNew && errors.Is(err, fs.ErrNotExist) {
		_, err = state.Document(name)
	}
	return model.Layer{Name: name}, err
}

func (c *commandLine) isStdin(name string) bool {
	return strings.TrimSpace(name) == "-" && c.Stdin != nil
}

func (c *commandLine) readOnce(name string) ([]byte, error) {
	if c.isStdin(name) {
		return model.ReadAll("standard input", c.Stdin)
	}
	return files.Read(name)
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// LoadChart implements Source.
func (c *commandLine) LoadChart(_ *files.State, afresh bool) (*render.Chart, error) {
	return c.Chart(afresh)
}

// Release implements Source.
func (c *commandLine) Release(f *files.State, chart *LoadedChart) (Release, error) {
	r := Release{Chart: chart.Chart, Options: c.Options, Layers: slices.Clone(c.layers), Target: -1, Home: chart.Path(), Review: asFound, Checks: c.Checks}
	r.Helm = c.Helm.Over(helm.Default())
	for i := range r.Layers {
		l := &r.Layers[i]
		if l.Flag != nil {
			continue
		}
		var err error
		if !l.ReadOnly {
			l.Document, err = f.Document(l.Name)
		}
		if err == nil && l.IsDefaults() {
			r.Chart, err = chart.withDefaults(l.Document.Bytes())
		}
		if err != nil {
			return r, err
		}
		l.Ignored = !c.AsHelm && !l.ReadOnly && l.Kind == model.Written && c.IsIgnored != nil && c.IsIgnored(l.Name)
		l.Encrypted = !c.AsHelm && l.Document.Encrypted()
		if !l.Encrypted || !c.Editing {
			r.Target = i
		}
	}
	if c.Editing {
		if err := r.addNewFile(f); err != nil {
			return r, err
		}
		if len(c.Files) > 0 || !r.Layers[0].IsWrapper() {
			r.Home = cmp.Or(r.Layers[r.Target].Document.Name(), r.Home)
		}
	}
	r.Layers = r.Layers.Distinct()
	for _, key := range f.Released() {
		r.Layers, _ = r.Layers.Release(key)
	}
	var err error
	if r.isWrapper = len(r.Layers) > 0 && r.Layers[0].IsWrapper(); r.isWrapper {
		r.Chart, err = chart.withDefaults(c.Repository.WrapperDefaults(r.Layers[0].Document, r.Layers))
	}
	return r, err
}

// addNewFile gives the release a target that can be saved, if it has none.
func (r *Release) addNewFile(f *files.State) error {
	stack := model.Stack{Layers: r.Layers, Target: r.Target}.WithTarget()
	if len(stack.Layers) == len(r.Layers) {
		return nil
	}
	doc, err := f.Document(f.NewFile())
	r.Layers, r.Target = stack.Layers, stack.Target
	r.Layers[r.Target].Document, r.Layers[r.Target].Name = doc, cmp.Or(f.NewFile(), r.Layers[r.Target].Name)
	return err
}

func asFound(_ check.Config, findings []check.Finding, _ *render.Result) []check.Finding {
	return findings
}

// Blank returns a snapshot of no release, which holds the files until one is opened.
func Blank(f *files.State) (*Snapshot, error) {
	doc, err := model.ParseDocument("no release", nil)
	if err != nil {
		return nil, err
	}
	noChart := func(bool) (*render.Chart, error) { return NoChart() }
	return Open(&commandLine{Arguments{Chart: noChart}, model.Layers{{Name: doc.Name(), Document: doc, ReadOnly: true}}}, f)
}
