package core

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// An InputKind says what sort of thing a Target names.
type InputKind int

// The kinds of input.
const (
	ChartInput    InputKind = iota // a chart with its values, as helm template takes them
	ManifestInput                  // release manifests, and folders of them
	FileInput                      // a file to change, which is a values file or else holds releases
)

// A Target says what the user named. It is a value, which no operation changes.
type Target struct {
	Kind InputKind
	// Name and Chart are Helm's [NAME] CHART, and Paths are those of the other kinds.
	Name, Chart string
	Paths       []string

	// Release picks one of several releases, by name or id.
	Release string
	// Environments pick releases too or, as NAME=FILE, define those of a chart.
	Environments []string

	Values []string
	Flags  []workspace.FlagArg
	Stdin  io.Reader // for the values file "-"
	// Unsaved, if set, is read in place of the disk. Operations that write start from the disk.
	Unsaved *files.State

	// ChartOverride is the chart to use in place of a manifest's. Repo and Version are Helm's flags.
	ChartOverride, Repo, Version string
	// UpdateDependencies fills the charts folder of a chart that lacks some. One in a repository of releases has no need of that.
	UpdateDependencies bool
	Fetcher            remote.Fetcher

	Options render.Options
	// Helm, if not zero, is the version for every release.
	Helm   model.Helm
	Checks Checks
	// Live has a release held against its cluster. Without it, only the editor's key contacts one.
	Live    bool
	Cluster Cluster
	// AllNamespaces is for a list of what is installed.
	AllNamespaces bool

	// ShowSecrets leaves secrets in what operations return.
	ShowSecrets bool
	// RunHelmfile allows the user's helmfile to be run.
	RunHelmfile bool

	chartOptional bool
	// comparing says that the chart is compared with a revision, and so needs the dependencies that it asks for.
	comparing bool
}

// WithInput returns the target for a command line's arguments, which are release
// manifests and folders or else [NAME] CHART. None means the working directory.
func (t Target) WithInput(args ...string) Target {
	if len(args) == 0 {
		args = []string{"."}
	}
	t.Name, t.Chart, t.Paths = "", "", nil
	// A chart alone is of no use to a cluster, so that word is a release's name.
	if t.Live && len(args) == 1 && !t.picks() && chartutil.ValidateReleaseName(args[0]) == nil && isChart(args[0]) {
		return t.WithInstalled(args[0])
	}
	if t.Repo == "" && !slices.ContainsFunc(args, isChart) || len(args) > 2 || t.ChartOverride != "" {
		t.Kind, t.Paths = ManifestInput, args
		return t
	}
	t = t.withChart(args[len(args)-1])
	if len(args) == 2 {
		t.Name = args[0]
	}
	return t
}

// WithInstalled returns the target for a release in the cluster or, without a name, for the list of them.
func (t Target) WithInstalled(name string) Target {
	t = t.withChart(t.ChartOverride)
	t.Name = name
	return t
}

func (t Target) withChart(chart string) Target {
	t.Kind, t.Chart, t.Paths, t.ChartOverride = ChartInput, chart, nil, ""
	return t
}

func isChart(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return !source.IsManifestName(strings.TrimSuffix(path, ".gotmpl")) && !model.IsHCL(path)
	}
	_, err = os.Stat(filepath.Join(path, "Chart.yaml"))
	return err == nil
}

// path is the last thing that the target names.
func (t Target) path() string {
	if t.Kind == ChartInput {
		return t.Chart
	}
	return t.Paths[len(t.Paths)-1]
}

// hasReleases reports whether the target stands for releases that must be found:
// those of manifests, or the environments of a chart.
func (t Target) hasReleases() bool { return t.Kind == ManifestInput || len(t.Environments) > 0 }

// picks reports whether the target chooses among the releases of its input.
func (t Target) picks() bool { return t.Release != "" || len(t.Environments) > 0 }

func (t Target) wantedEnvironments() []string {
	return slices.DeleteFunc(slices.Clone(t.Environments), func(flag string) bool { return strings.Contains(flag, "=") })
}

func (t Target) pick(all []*source.Release) []*source.Release {
	if i := slices.IndexFunc(all, func(r *source.Release) bool { return r.FullID == t.Release && r.FullID != r.Name }); i >= 0 {
		all = all[i : i+1]
	}
	wanted := t.wantedEnvironments()
	all = slices.DeleteFunc(slices.Clone(all), func(r *source.Release) bool {
		return t.Release != "" && !r.Answers(t.Release) || len(wanted) > 0 && !slices.Contains(wanted, r.Environment)
	})
	// A name means the release that has it, rather than a chart that nothing deploys.
	if t.Release != "" && slices.ContainsFunc(all, func(r *source.Release) bool { return !r.Undeployed }) {
		all = slices.DeleteFunc(all, func(r *source.Release) bool { return r.Undeployed && r.Environment == "" })
	}
	return all
}

// around returns the target for the other releases of a repository. The chart,
// values and namespace that the user gave are for the release that they named.
func (t Target) around(root string) Target {
	return Target{
		Kind: ManifestInput, Paths: []string{root}, Fetcher: t.Fetcher, Helm: t.Helm, RunHelmfile: t.RunHelmfile, Checks: Checks{Placeholders: t.Checks.Placeholders},
		Options: render.Options{KubeVersion: t.Options.KubeVersion, APIVersions: t.Options.APIVersions, Timeout: t.Options.Timeout, MemoryLimit: t.Options.MemoryLimit},
	}
}

// namedChart returns the chart that the user names.
func (t Target) namedChart(name string) source.ChartRef {
	if ref := (remote.Ref{Name: name, Repo: t.Repo, Version: t.Version}); remote.Is(ref) {
		return source.ChartRef{Name: ref.Name, Repo: ref.Repo, Version: ref.Version}
	}
	return source.ChartRef{Path: name}
}

// chartFor returns the chart to use for the one that a manifest names.
func (t Target) chartFor(chart source.ChartRef) source.ChartRef {
	switch {
	case t.ChartOverride != "":
		return t.namedChart(t.ChartOverride)
	case t.Version != "":
		chart.Version, chart.OCI.Tag = t.Version, ""
	}
	return chart
}

// WithFile returns the target for a values file or a release manifest, or for a
// folder in which the target picks a release.
func (t Target) WithFile(file string) Target {
	t.Kind, t.Paths = FileInput, []string{file}
	return t
}

// WithoutChart returns the target for its values files and flags alone, or for the chart in the working directory if there is one.
func (t Target) WithoutChart() Target {
	t = t.withChart(".")
	t.chartOptional = true
	return t
}

// withValuesFiles returns the target for some values files, and the chart that --chart names, if any.
func (t Target) withValuesFiles(names ...string) Target {
	t = t.withChart(t.ChartOverride)
	t.Values, t.Environments = append(slices.Clip(t.Values), names...), nil
	return t
}
