package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
)

// An input holds the flags that say which chart to render with which values.
// Most go straight into the target; the rest need reading first.
type input struct {
	app    *App
	target core.Target

	sets             map[model.FlagKind]*[]string
	memory           string
	postRenderer     string
	postRendererArgs []string
	live             *liveFlags     // nil for a command without those of helm upgrade
	liveOnly         *pflag.FlagSet // those that are refused without --live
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
	f.StringSliceVarP(&in.target.Values, "values", "f", nil, "values `file`, or - for standard input; later ones win")
	for _, k := range flagKinds {
		in.sets[k.kind] = f.StringArray(string(k.kind), nil, k.usage)
	}
	o := &in.target.Options
	f.StringVarP(&o.Namespace, "namespace", "n", "", "the release's `namespace` (default $HELM_NAMESPACE, or \"default\")")
	helmFlag(cmd, &in.target.Helm)
	f.StringVar(&o.KubeVersion, "kube-version", "", "Kubernetes `version` to render and check for (default "+render.DefaultKubeVersion+")")
	f.StringSliceVarP(&o.APIVersions, "api-versions", "a", nil, "more API `versions` for Capabilities.APIVersions")
	f.BoolVar(&o.IncludeCRDs, "include-crds", false, "render the chart's crds folder too")
	f.StringArrayVarP(&o.ShowOnly, "show-only", "s", nil, "keep only the manifests of this `template`")
	f.BoolVar(&o.SkipTests, "skip-tests", false, "leave out the chart's tests")
	f.BoolVar(&o.NoHooks, "no-hooks", false, "leave out the chart's hooks")
	f.BoolVar(&o.SkipSchemaValidation, "skip-schema-validation", false, "do not apply values.schema.json")
	f.StringVar(&in.postRenderer, "post-renderer", "", "`program` that rewrites the manifests, as in Helm")
	f.StringArrayVar(&in.postRendererArgs, "post-renderer-args", nil, "an `argument` for that program")
	releaseFlags(f, &in.target)
	f.BoolVar(&in.target.RunHelmfile, "run-helmfile", false, "let your helmfile evaluate templated state files, which can run programs")
	chartFlags(f, &in.target)
	f.StringArrayVar(&in.target.Checks.Placeholders, "placeholder", nil, "`regex` of tokens that a pipeline fills in at deploy time")
	f.DurationVar(&o.Timeout, "render-timeout", render.DefaultTimeout, "time limit of one render")
	f.StringVar(&in.memory, "render-memory", "1Gi", "memory limit of one render, as a `quantity`")
	return in
}

// checkFlags adds the flags that adjust findings.
func (in *input) checkFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringSliceVar(&in.target.Checks.Ignored, "ignore", nil, "`rule` to leave out")
	f.StringVar(&in.target.Checks.PodSecurity, "pod-security", "", "Pod Security `level` that the cluster enforces: baseline or restricted")
	in.crdsFlag(cmd)
}

func (in *input) crdsFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&in.target.Checks.CRDs, "crds", nil, "file or folder (`path`) of CRDs to check custom resources against")
}

func releaseFlags(f *pflag.FlagSet, o *core.Target) {
	f.StringVar(&o.Release, "release", "", "the `name` or id of one of several releases")
	f.StringArrayVar(&o.Environments, "env", nil, "the `environment` to take; NAME=FILE defines one for a chart")
}

func chartFlags(f *pflag.FlagSet, c *core.Target) {
	f.StringVar(&c.ChartOverride, "chart", "", "where the `chart` of a release manifest is")
	f.StringVar(&c.Version, "version", "", "the chart's `version` or a range; the default is the latest")
	f.StringVar(&c.Repo, "repo", "", "the `URL` of the chart's repository")
	f.BoolVar(&c.UpdateDependencies, "dependency-update", false, "fetch the chart's dependencies if any is missing")
	f.StringVar(&c.Fetcher.Username, "username", "", "user `name` for the chart's repository")
	f.StringVar(&c.Fetcher.Password, "password", "", "`password` for the chart's repository")
	f.StringVar(&c.Fetcher.CAFile, "ca-file", "", "`file` of certificates to trust when fetching")
	f.StringVar(&c.Fetcher.CertFile, "cert-file", "", "`file` of the client's certificate for fetching")
	f.StringVar(&c.Fetcher.KeyFile, "key-file", "", "`file` of that certificate's key")
	f.BoolVar(&c.Fetcher.PassCredentials, "pass-credentials", false, "send the credentials to other hosts than the repository's too")
	f.BoolVar(&c.Fetcher.Insecure, "insecure-skip-tls-verify", false, "do not verify certificates when fetching")
	f.BoolVar(&c.Fetcher.PlainHTTP, "plain-http", false, "reach an OCI registry without TLS")
	offlineFlag(f, c)
	f.DurationVar(&c.Fetcher.Timeout, "fetch-timeout", remote.DefaultTimeout, "time limit for fetching a chart")
}

func offlineFlag(f *pflag.FlagSet, c *core.Target) {
	f.BoolVar(&c.Fetcher.Offline, "offline", false, "fetch nothing; use the charts that were fetched before")
}

// read returns the target that the flags and some arguments name.
func (in *input) read(args []string) (core.Target, error) {
	o := in.target.WithInput(args...)
	o.Stdin, o.ShowSecrets = in.app.Stdin, in.app.showSecrets
	for _, k := range flagKinds {
		for _, arg := range *in.sets[k.kind] {
			o.Flags = append(o.Flags, workspace.FlagArg{Kind: k.kind, Arg: arg})
		}
	}
	if in.postRenderer != "" {
		program, err := exec.LookPath(in.postRenderer)
		if err != nil {
			return o, fmt.Errorf("--post-renderer %s is not a program that can be run", in.postRenderer)
		}
		o.Options.PostRenderer = append([]string{program}, in.postRendererArgs...)
	}
	memory, err := resource.ParseQuantity(in.memory)
	if err != nil || memory.Sign() <= 0 {
		return o, fmt.Errorf("--render-memory %s is not a size such as 2Gi", in.memory)
	}
	o.Options.MemoryLimit = memory.Value()
	if o.Options.Timeout <= 0 {
		return o, errors.New("--render-timeout must be above zero")
	}
	err = cmp.Or(in.needsLive(), in.live.read(&o))
	return o, err
}
