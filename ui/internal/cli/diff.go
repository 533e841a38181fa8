package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
	"helm-tweak/ui/internal/tui/theme"
)

func diffCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [INPUT]",
		Short: "Show what the working tree changes in the manifests, against a git revision",
		Long: `Show, for each resource, what the chart and values in the working tree change
against a git revision. Generated values and key order are not changes.
Given a folder, show that for every release that the change reaches.
With --against-helm, show what moving from Helm 3 to Helm 4 changes, and which
values are behind that.
Standard output is a unified diff; the summary and warnings go to standard error.`,
		Args: between(0, 2),
	}
	against := cmd.Flags().String("against", "HEAD", "the git `revision` to compare with")
	var againstHelm model.Helm
	addVersionFlag(cmd, &againstHelm, "against-helm", "compare with this `version` of Helm, 3 or 4, instead")
	cmd.MarkFlagsMutuallyExclusive("against", "against-helm")
	exitCode := cmd.Flags().Bool("exit-code", false, "exit with 1 if there are changes")
	output := outputFlag(cmd, "text", "json", "markdown")
	a.secretsFlag(cmd)
	in := a.input(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := in.read()
		if err != nil {
			return err
		}
		d := &differ{App: a, opener: o, Changes: report.Changes{Against: *against, Releases: []report.ReleaseChange{}, Skipped: []source.Skip{}}}
		compare := d.chart
		if o.AreReleases(orHere(args)) {
			compare = d.releases
		}
		if againstHelm != 0 {
			compare = switcher{d, againstHelm}.compare
		}
		if err := compare(cmd.Context(), orHere(args)); err != nil {
			return err
		}
		switch output.value {
		case "json":
			err = report.WriteJSON(a.Stdout, d.Changes)
		case "markdown":
			err = a.print(d.Markdown())
		default:
			err = d.text()
		}
		if *exitCode && len(d.Releases) > 0 {
			d.status = cmp.Or(d.status, exitFound)
		}
		if err == nil && d.status != 0 {
			err = exitError{status: d.status}
		}
		return err
	}
	return cmd
}

// A differ is one run of diff.
type differ struct {
	*App
	report.Changes
	opener *core.Opener
	// several says that the input has more than one release, so that each must be named.
	several bool
	status  int
}

func (d *differ) chart(ctx context.Context, args []string) error {
	s, err := d.opener.Open(ctx, args)
	if err != nil {
		return err
	}
	defer s.Engine.Close()
	before, err := s.Snapshot.At(d.Against)
	if err != nil {
		return err
	}
	change := report.ReleaseChange{ID: cmp.Or(s.Snapshot.Options.ReleaseName, s.Snapshot.Chart.Name()), Kind: diff.Changed}
	if before == nil {
		change.Kind = diff.Created
	} else if from, to := before.Chart.Version(), s.Snapshot.Chart.Version(); from != to {
		change.Chart = &report.ChartChange{Name: s.Snapshot.Chart.Name(), From: from, To: to}
	}
	err = d.compare(ctx, &change, s.Engine, before, s.Snapshot)
	d.add(change)
	return err
}

func (d *differ) add(c report.ReleaseChange) {
	if len(c.Resources) > 0 || c.Chart != nil || c.Error != "" || len(c.Refused) > 0 || c.Kind != diff.Changed {
		c.Resources = append([]report.ResourceChange{}, c.Resources...)
		d.Releases = append(d.Releases, c)
	}
}

func (d *differ) releases(ctx context.Context, args []string) error {
	defer d.progress("")
	render.Warm()
	c, err := d.opener.Changed(args, d.Against)
	if err != nil {
		return err
	}
	if c.Total <= 1 && len(c.Broken) > 0 {
		return c.Broken[0]
	}
	d.Skipped = c.Skips(d.showSecrets)
	d.several = c.Total+len(d.Skipped) > 1
	if slices.ContainsFunc(d.Skipped, func(s source.Skip) bool { return s.Broken }) {
		d.status = exitUsage
	}
	with := engine.New(check.Config{})
	defer with.Close()
	for i, p := range c.Pairs {
		r := p.Release()
		d.progress(fmt.Sprintf("comparing %d of %d: %s", i+1, len(c.Pairs), r.FullID))
		change := d.outline(p)
		before, now, err := d.opener.OpenPair(ctx, c, p, with)
		if err == nil {
			err = d.compare(ctx, &change, with, before, now)
		}
		if err != nil && !d.several && change.Chart == nil {
			return err
		}
		if exit, failed := errors.AsType[exitError](err); failed {
			change.Error, d.status = d.errorText(exit.err), exit.status
		} else if err != nil {
			change.Error, d.status = d.errorText(err), cmp.Or(d.status, exitUsage)
		}
		d.add(change)
	}
	return nil
}

// outline says what can be said of a release without its chart.
func (d *differ) outline(p core.Pair) report.ReleaseChange {
	c := report.ReleaseChange{ID: p.Release().FullID, Environment: p.Release().Environment, Kind: diff.Changed}
	switch {
	case p.Before == nil:
		c.Kind = diff.Created
	case p.Now == nil:
		c.Kind = diff.Deleted
	default:
		was, from := p.Before.ChartName()
		name, to := p.Now.ChartName()
		if was != name {
			from, to = was+" "+from, name+" "+to
		}
		if from != to {
			c.Chart = &report.ChartChange{Name: name, From: from, To: to}
		}
		if from != to && d.opener.Charts.Override+d.opener.Charts.Version != "" {
			c.Note = "both sides are rendered with the chart that the command line names, so what the new version changes does not show"
		}
	}
	return c
}

// compare fills in what happens to a release. Its error is that of the manifests.
func (d *differ) compare(ctx context.Context, c *report.ReleaseChange, with *engine.Engine, before, now *workspace.Snapshot) (err error) {
	if c.Stranded, err = core.Stranded(ctx, before, now, check.Config{}); err != nil {
		return err
	}
	for _, f := range c.Stranded { // they may be why the render fails
		d.say("%s: %s %s", c.ID, f.Key, f.Message)
	}
	c.Resources, err = d.resources(ctx, with, before, now)
	return err
}

// resources compares two snapshots, either of which may be nil.
func (d *differ) resources(ctx context.Context, with *engine.Engine, before, now *workspace.Snapshot) ([]report.ResourceChange, error) {
	options, result := diff.Options{ShowSecrets: d.showSecrets}, &render.Result{}
	var err error
	if before != nil {
		_, err = with.Confirm(ctx, before)
	}
	if now != nil && err == nil {
		d.noteLimits(now)
		options.Values = []secret.Values{now.Secrets()}
		result, err = with.Confirm(ctx, now)
		result, err = d.renderedFor(now, result, err)
	}
	if err != nil {
		return nil, err
	}
	changes, err := with.Changes(ctx, before, result, options)
	if err != nil && before != nil && !d.showSecrets {
		err = errors.New(secret.NewRedactor(result.Manifests, before.Secrets()).Message(err.Error()))
	}
	if err != nil {
		return nil, Failed(err)
	}
	return resourceChanges(changes), nil
}

func resourceChanges(changes []diff.Change) []report.ResourceChange {
	resources := make([]report.ResourceChange, len(changes))
	for i, c := range changes {
		resources[i] = report.ResourceChange(c)
	}
	return resources
}

func (d *differ) text() error {
	for _, r := range d.Releases {
		for _, c := range r.Resources {
			if d.several {
				c.Resource = r.ID + "/" + c.Resource
			}
			if err := d.printChange(c); err != nil {
				return err
			}
			for _, reason := range c.Refused {
				d.say("%s: %s", c.Resource, reason)
			}
			if cause := diff.Change(c).Cause(); cause != "" {
				d.say("%s: %s", c.Resource, cause)
			}
		}
		for _, reason := range r.Refused {
			d.say("%s: would be refused: %s", r.ID, reason)
		}
	}
	summary := diff.Summary(nil)
	for _, r := range d.Releases {
		summary = r.Summary()
		if d.several {
			fmt.Fprintln(d.Stderr, display.Line(r.ID+": "+summary))
		}
	}
	for _, s := range d.Skipped {
		fmt.Fprintln(d.Stderr, display.Line(fmt.Sprintf("%s:%d: skipped: %s", s.File, s.Line, s.Reason)))
	}
	if d.several {
		summary = fmt.Sprintf("%s changed, skipped %d", display.Count(len(d.Releases), "release"), len(d.Skipped))
	}
	fmt.Fprintln(d.Stderr, display.Line("Against "+d.Against+": "+summary))
	return nil
}

func (a *App) printChange(c report.ResourceChange) error {
	from, to := "a/"+display.Line(c.Resource), "b/"+display.Line(c.Resource)
	switch c.Kind {
	case diff.Created:
		from = "/dev/null"
	case diff.Deleted:
		to = "/dev/null"
	}
	heading := "--- " + from + "\n+++ " + to + "\n"
	if !isTerminal(a.Stdout) || os.Getenv("NO_COLOR") != "" {
		return a.print(heading + c.Hunks)
	}
	th := theme.New(theme.Auto)
	var b strings.Builder
	for line := range strings.Lines(heading) {
		fmt.Fprintln(&b, th.Strong.Apply(strings.TrimSuffix(line, "\n")))
	}
	for line := range strings.Lines(display.Text(c.Hunks)) {
		fmt.Fprintln(&b, th.DiffLine(line).Apply(strings.TrimSuffix(line, "\n")))
	}
	_, err := fmt.Fprint(a.Stdout, b.String())
	return err
}
