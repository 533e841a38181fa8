package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"helm-tweak/model/helm"
	"helm-tweak/model/source"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
)

// liveFlags holds the flags of helm upgrade that need reading.
type liveFlags struct {
	set                *pflag.FlagSet
	reset, reuse, both bool
	serverSide         string
	forceReplace       bool
}

// clusterFlags adds --live, and the flags that choose a cluster.
func (in *input) clusterFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&in.target.Live, "live", false, usage)
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SortFlags, in.liveOnly = false, f
	f.StringVar(&in.target.Cluster.Kubeconfig, "kubeconfig", "", "with --live: the kubeconfig `file`")
	f.StringVar(&in.target.Cluster.Context, "kube-context", "", "with --live: the `context` to use")
	cmd.Flags().AddFlagSet(f)
}

// needsLive refuses a flag that only a cluster gives a meaning, lest an answer without one be taken for the cluster's.
func (in *input) needsLive() (err error) {
	if in.liveOnly != nil && !in.target.Live {
		in.liveOnly.VisitAll(func(f *pflag.Flag) {
			if f.Changed && err == nil {
				err = fmt.Errorf("--%s goes with --live; without that, no cluster is asked", f.Name)
			}
		})
	}
	return err
}

// passedFlags are those of helm upgrade that change no verdict, each with the value that it has when it is given none.
var passedFlags = map[string]string{
	"wait": "true", "wait-for-jobs": "true", "atomic": "true", "rollback-on-failure": "true", "cleanup-on-fail": "true", "debug": "true", "devel": "true",
	"hide-notes": "true", "render-subchart-notes": "true", "disable-openapi-validation": "true",
	"timeout": "", "history-max": "", "description": "", "labels": "",
}

// upgradeFlags is clusterFlags with the rest of helm upgrade's, so that a user can paste theirs.
func (in *input) upgradeFlags(cmd *cobra.Command, usage string) {
	in.clusterFlags(cmd, usage)
	f, u := in.liveOnly, &in.target.Cluster.Upgrade
	l := &liveFlags{set: cmd.Flags()}
	in.live = l
	f.BoolVarP(&u.Install, "install", "i", false, "as in helm upgrade: install the release if it is not there")
	f.BoolVar(&u.CreateNamespace, "create-namespace", false, "as in helm upgrade: create the namespace for an install")
	f.BoolVar(&l.reuse, "reuse-values", false, "as in helm upgrade: keep the stored values and the old defaults")
	f.BoolVar(&l.reset, "reset-values", false, "as in helm upgrade: drop the stored values")
	f.BoolVar(&l.both, "reset-then-reuse-values", false, "as in helm upgrade: keep the stored values, over the new defaults")
	f.BoolVar(&u.TakeOwnership, "take-ownership", false, "as in helm upgrade: adopt objects that are another's")
	f.BoolVar(&u.ForceConflicts, "force-conflicts", false, "as in helm upgrade: overrule other managers under server-side apply")
	f.BoolVar(&l.forceReplace, "force-replace", false, "as in helm upgrade: send each object whole")
	f.StringVar(&l.serverSide, "server-side", "auto", "as in helm upgrade: `true`, false or auto")
	f.BoolVar(&u.SkipCRDs, "skip-crds", false, "as in helm upgrade: leave the crds folder out of an install")
	if l.set.Lookup("force") == nil { // Helm 3's name
		f.Bool("force", false, "")
		f.Lookup("force").Hidden = true
	}
	for _, name := range slices.Sorted(maps.Keys(passedFlags)) {
		f.String(name, "", "")
		f.Lookup(name).NoOptDefVal, f.Lookup(name).Hidden = passedFlags[name], true
	}
	l.set.AddFlagSet(f)
}

// read completes a target. As in Helm, --reset-values beats the others.
func (l *liveFlags) read(t *core.Target) error {
	if l == nil {
		return nil
	}
	c := &t.Cluster
	switch {
	case l.reset:
		c.Values = helm.ResetValues
	case l.reuse:
		c.Values = helm.ReuseValues
	case l.both:
		c.Values = helm.ResetThenReuseValues
	}
	// check has a --force of its own, which goes only with --fix.
	c.Replace = l.forceReplace || t.Live && l.set.Changed("force")
	if l.serverSide != "auto" {
		is, err := strconv.ParseBool(l.serverSide)
		if err != nil {
			return fmt.Errorf("--server-side %s is not true, false or auto", l.serverSide)
		}
		c.ServerSide = &is
	}
	l.set.VisitAll(func(f *pflag.Flag) {
		_, isPassed := passedFlags[f.Name]
		switch isAlsoHelms := slices.Contains([]string{"no-hooks", "skip-schema-validation", "post-renderer", "plain-http"}, f.Name); {
		case !f.Changed || !isPassed && !isAlsoHelms:
		case f.Value.String() == f.NoOptDefVal:
			c.Passed = append(c.Passed, "--"+f.Name)
		default:
			c.Passed = append(c.Passed, "--"+f.Name+"="+f.Value.String())
		}
	})
	for _, arg := range t.Options.PostRenderer[min(len(t.Options.PostRenderer), 1):] {
		c.Passed = append(c.Passed, "--post-renderer-args="+arg)
	}
	return nil
}

type installedRelease struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// StorageNamespace holds the record, if that is another, and Flux is the HelmRelease that owns it.
	StorageNamespace string    `json:"storageNamespace,omitempty"`
	Flux             string    `json:"flux,omitempty"`
	Source           string    `json:"source"`
	Revision         int       `json:"revision"`
	Status           string    `json:"status"`
	Updated          time.Time `json:"updated"`
	Chart            struct {
		Name       string `json:"name"`
		Version    string `json:"version"`
		AppVersion string `json:"appVersion,omitempty"`
	} `json:"chart"`
}

// listInstalled is list --live.
func (a *App) listInstalled(cmd *cobra.Command, t core.Target, asJSON bool) error {
	found, err := a.session.Installed(cmd.Context(), t)
	if err != nil {
		return err
	}
	list := struct {
		Context  string             `json:"context"`
		Releases []installedRelease `json:"releases"`
		Skipped  []source.Skip      `json:"skipped"`
	}{found.Context, []installedRelease{}, []source.Skip{}}
	rows, remarks := [][]string{{"NAME", "NAMESPACE", "REVISION", "STATUS", "CHART", "VERSION", "UPDATED"}}, ""
	for _, r := range found.Releases {
		l := installedRelease{ID: r.Home + "/" + r.Name, Name: r.Name, Namespace: r.Home, Flux: r.Flux, Source: "cluster", Revision: r.Number, Status: r.Status.String(), Updated: r.Created}
		if r.Err != nil {
			list.Skipped, remarks = append(list.Skipped, source.Skip{File: l.ID, Reason: r.Err.Error()}), remarks+display.Line(l.ID+": skipped: "+r.Err.Error())+"\n"
			continue
		}
		l.Chart.Name, l.Chart.Version, l.Chart.AppVersion = r.Chart, r.Version, r.AppVersion
		if r.Namespace != r.Home {
			l.StorageNamespace = r.Namespace
		}
		if remark := r.Remark(); remark != "" {
			remarks += display.Line(l.ID+": "+remark) + "\n"
		}
		list.Releases = append(list.Releases, l)
		rows = append(rows, []string{r.Name, r.Home, strconv.Itoa(r.Number), l.Status, r.Chart, r.Version, r.Created.Local().Format(time.DateTime)})
	}
	if asJSON {
		return report.WriteJSON(a.Stdout, list)
	}
	summary := fmt.Sprintf("%s in %s of %s, skipped %d", display.Count(len(list.Releases), "release"), cmp.Or(found.Namespace, "all namespaces"), found.Context, len(list.Skipped))
	return a.print(table(rows) + "\n" + remarks + display.Line(summary) + "\n")
}
