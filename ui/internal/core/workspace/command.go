package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model/helm"
	"helm-tweak/ui/internal/core/files"
)

// HasCommand reports whether the release is one that a user upgrades with helm itself.
func (r *Release) HasCommand() bool { return r.Cluster != nil && r.Declared == nil }

// UpgradeCommand returns the arguments of the helm upgrade that the snapshot shows, and what else the user must know.
func (s *Snapshot) UpgradeCommand() (args, notes []string, err error) {
	given, isGiven := s.recipe.source.(*commandLine)
	if !isGiven || s.Cluster == nil {
		return nil, nil, errors.New("the command needs a chart, and --live")
	}
	c, chart := s.Cluster, given.Address
	if chart == nil {
		chart = []string{"CHART", "--version", s.Chart.Version()}
		notes = append(notes, fmt.Sprintf("Helm does not store where %s came from; put its address in place of CHART, or pass --chart", s.Chart.Name()))
	}
	args = slices.Concat([]string{"upgrade", c.Name}, chart, []string{"--namespace", c.Namespace}, c.Client.Flags(), upgradeFlags(c.Upgrade, s.Helm.Version), given.Passed)
	for _, l := range s.Layers {
		switch {
		case l.Flag != nil && len(l.Flag.Released) > 0:
			return nil, nil, fmt.Errorf("an edit has taken %s from a --%s flag; export the values, and pass those", l.Flag.Released[0], l.Flag.Kind)
		case l.Flag != nil && l.Flag.Edit == nil:
			args = append(args, "--"+string(l.Flag.Kind), l.Flag.Arg)
		case l.Flag != nil, l.IsDefaults(), l.IsWrapper(), c.Current != nil && l.Name == c.Current.Title():
		case l.Document.Name() != files.Unnamed:
			args = append(args, "--values", l.Document.Name())
		case len(l.Values()) > 0:
			return nil, nil, errors.New("save the values first, so that the command has a file to name")
		}
	}
	if unsaved := s.Files.Unsaved(); len(unsaved) > 0 {
		notes = append(notes, "save "+strings.Join(unsaved, " and ")+" first")
	}
	return args, notes, nil
}

func upgradeFlags(u helm.Upgrade, v helm.Version) (flags []string) {
	for _, f := range []struct {
		flag string
		isOn bool
	}{
		{"--install", u.Install}, {"--create-namespace", u.CreateNamespace}, {"--skip-crds", u.SkipCRDs},
		{"--reset-values", u.Values == helm.ResetValues}, {"--reuse-values", u.Values == helm.ReuseValues}, {"--reset-then-reuse-values", u.Values == helm.ResetThenReuseValues},
		{"--take-ownership", u.TakeOwnership}, {"--force-conflicts", u.ForceConflicts}, {helm.For(v).ReplaceFlag(), u.Replace},
	} {
		if f.isOn {
			flags = append(flags, f.flag)
		}
	}
	if u.ServerSide != nil {
		flags = append(flags, fmt.Sprint("--server-side=", *u.ServerSide))
	}
	return flags
}
