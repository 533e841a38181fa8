package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/workspace"
)

// An input holds the flags that say which chart to render with which values.
type input struct {
	app *App

	files   []string
	sets    map[model.FlagKind]*[]string
	options render.Options
	memory  string

	charts       charts
	release      string
	postRenderer string

	placeholders, ignored, crds []string
	configs                     sync.Map // by the path that the search starts at

	editing       bool // as in workspace.Input
	chartOptional bool // a chart that cannot be had is taken to be empty
	plainDefault  bool // the chart's values.yaml after -f is overrides, as it is to Helm
}

var flagKinds = []struct {
	kind  model.FlagKind
	usage string
}{
	{model.FlagJSON, "set a value as JSON, as Helm does (`key=json`)"},
	{model.FlagSet, "set values, as Helm does (`key=value`)"},
	{model.FlagString, "set strings, as Helm does (`key=value`)"},
	{model.FlagFile, "set a value to a file's contents, as Helm does (`key=path`)"},
	{model.FlagLiteral, "set a string verbatim, as Helm does (`key=value`)"},
}

// input adds Helm's flags to a command.
func (a *App) input(cmd *cobra.Command) *input {
	in := &input{app: a, sets: map[model.FlagKind]*[]string{}}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringSliceVarP(&in.files, "values", "f", nil, "values `file`, or - for standard input; later ones win")
	for _, k := range flagKinds {
		in.sets[k.kind] = f.StringArray(string(k.kind), nil, k.usage)
	}
	o := &in.options
	f.StringVarP(&o.Namespace, "namespace", "n", "", "the release's `namespace` (default $HELM_NAMESPACE, or \"default\")")
	f.StringVar(&o.KubeVersion, "kube-version", "", "Kubernetes `version` to render and check for (default "+render.DefaultKubeVersion+")")
	f.StringSliceVarP(&o.APIVersions, "api-versions", "a", nil, "more API `versions` for Capabilities.APIVersions")
	f.BoolVar(&o.IncludeCRDs, "include-crds", false, "render the chart's crds folder too")
	f.StringArrayVarP(&o.ShowOnly, "show-only", "s", nil, "keep only the manifests of this `template`")
	f.BoolVar(&o.SkipTests, "skip-tests", false, "leave out the chart's tests")
	f.BoolVar(&o.NoHooks, "no-hooks", false, "leave out the chart's hooks")
	f.BoolVar(&o.SkipSchemaValidation, "skip-schema-validation", false, "do not apply values.schema.json")
	f.StringVar(&in.postRenderer, "post-renderer", "", "`program` that rewrites the manifests, as in Helm")
	f.StringArrayVar(&o.PostRenderer, "post-renderer-args", nil, "an `argument` for that program")
	f.StringVar(&in.release, "release", "", "the `name` of one of several releases in a manifest")
	in.charts.addFlags(cmd)
	in.charts.fetcher.Progress = func(what string) { a.progress("fetching %s", safe.Line(what)) }
	f.StringArrayVar(&in.placeholders, "placeholder", nil, "`regex` of tokens that a pipeline fills in at deploy time")
	f.DurationVar(&o.Timeout, "render-timeout", render.DefaultTimeout, "time limit of one render")
	f.StringVar(&in.memory, "render-memory", "1Gi", "memory limit of one render, as a `quantity`")
	return in
}

// checkFlags adds the flags that adjust findings.
func (in *input) checkFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringSliceVar(&in.ignored, "ignore", nil, "`rule` to leave out")
	f.StringArrayVar(&in.crds, "crds", nil, "file or folder (`path`) of CRDs to check custom resources against")
}

// config reads .helm-tweak.yaml, found upward from start, and the flags.
func (in *input) config(start string) (check.Config, error) {
	read, _ := in.configs.LoadOrStore(start, sync.OnceValues(func() (check.Config, error) { return in.readConfig(start) }))
	return read.(func() (check.Config, error))()
}

func (in *input) readConfig(start string) (check.Config, error) {
	config, err := check.FindConfig(start)
	config.ShowSecrets = in.app.showSecrets
	for _, pattern := range in.placeholders {
		err = cmp.Or(err, config.AddPlaceholder(pattern))
	}
	for _, rule := range in.ignored {
		err = cmp.Or(err, config.AddIgnore(rule, ""))
	}
	for _, path := range in.crds {
		err = cmp.Or(err, config.AddCRDs(path))
	}
	return config, err
}

const namespaceVariable = "HELM_NAMESPACE"

func (in *input) renderOptions() (render.Options, error) {
	o := in.options
	if o.PostRenderer = nil; in.postRenderer != "" {
		program, err := exec.LookPath(in.postRenderer)
		if err != nil {
			return o, fmt.Errorf("--post-renderer %s is not a program that can be run", in.postRenderer)
		}
		o.PostRenderer = append([]string{program}, in.options.PostRenderer...)
	}
	memory, err := resource.ParseQuantity(in.memory)
	if err != nil || memory.Sign() <= 0 {
		return o, fmt.Errorf("--render-memory %s is not a size such as 2Gi", in.memory)
	}
	if o.MemoryLimit = memory.Value(); o.Timeout <= 0 {
		return o, fmt.Errorf("--render-timeout must be above zero")
	}
	return o, nil
}

func (in *input) flagArgs() []workspace.FlagArg {
	var flags []workspace.FlagArg
	for _, k := range flagKinds {
		for _, arg := range *in.sets[k.kind] {
			flags = append(flags, workspace.FlagArg{Kind: k.kind, Arg: arg})
		}
	}
	return flags
}

// orHere makes the working directory the input if there is no other.
func orHere(args []string) []string {
	if len(args) == 0 {
		return []string{"."}
	}
	return args
}

// open loads a command's input. The caller closes the session's engine.
func (in *input) open(ctx context.Context, args []string) (Session, error) {
	defer in.app.progress("")
	render.Warm()
	if args = orHere(args); in.areManifests(args) {
		return in.openRelease(ctx, args)
	}
	return in.openChart(ctx, args)
}

// openChart is open for [NAME] CHART.
func (in *input) openChart(ctx context.Context, args []string) (Session, error) {
	options, err := in.renderOptions()
	if err != nil {
		return Session{}, err
	}
	if in.release != "" {
		return Session{}, errors.New("--release goes with a release manifest; for a chart, give NAME before it")
	}
	options.Namespace = cmp.Or(options.Namespace, os.Getenv(namespaceVariable))
	path := args[len(args)-1]
	if len(args) == 2 {
		options.ReleaseName = args[0]
	}
	start := path
	if n := len(in.files); n > 0 && in.files[n-1] != "-" {
		start = in.files[n-1]
	}
	config, err := in.config(start)
	if err != nil {
		return Session{}, err
	}
	named := in.charts.named(path)
	load := func(changed bool) (*render.Chart, error) {
		if !changed {
			return nil, nil
		}
		in.charts.forget(named)
		return in.charts.load(ctx, named, render.LoadOptions{IsPlaceholder: config.IsPlaceholder})
	}
	chart, err := load(true)
	if in.chartOptional && err != nil {
		chart, err = emptyChart()
	}
	if err != nil {
		return Session{}, err
	}
	engine, err := workspace.NewEngine(chart, options, config)
	if err != nil {
		return Session{}, err
	}
	snapshot, err := workspace.Load(workspace.Input{
		Chart: chart, Options: options, Files: in.files, Flags: in.flagArgs(),
		Stdin: in.app.Stdin, Editing: in.editing, OwnDefaults: !in.plainDefault,
	})
	if err != nil {
		engine.Close()
		return Session{}, err
	}
	return Session{Snapshot: snapshot, Engine: engine, Reload: load}, nil
}
