package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/cluster"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/display"
)

// An Address is a chart as Helm would be given it.
type Address struct {
	// Args are nil if they cannot be told.
	Args []string
	// IsFound says that the user did not name the chart, and Notes are what is in doubt about it then.
	IsFound bool
	Notes   []string
}

// HasFoundChart reports whether the chart is taken to be the installed one, and not named by the user.
func (s *Snapshot) HasFoundChart() bool {
	given, isGiven := s.recipe.source.(*commandLine)
	return isGiven && given.Address.IsFound && s.HasChart()
}

// Overtaken says what an upgrade would undo of a revision that has come since the editor took the stored values, or is empty.
func (s *Snapshot) Overtaken() string {
	given, isGiven := s.recipe.source.(*commandLine)
	if !isGiven || given.Basis == nil || s.Cluster == nil || s.Cluster.Current == nil {
		return ""
	}
	now := s.Cluster.Current
	var undone []string
	for _, key := range model.Differences(s.User, now.Values) {
		was, _ := model.Lookup(given.Basis.Values, key)
		if own, _ := model.Lookup(s.User, key); model.Equal(own, was) {
			undone = append(undone, key.String())
		}
	}
	if name, version := now.ChartName(); given.Address.IsFound && s.HasChart() && (name != s.Chart.Name() || version != s.Chart.Version()) {
		undone = append(undone, "the chart")
	}
	if undone == nil {
		return ""
	}
	return fmt.Sprintf("revision %d has come since these values were read from revision %d, and an upgrade with them undoes its change to %s", now.Number, given.Basis.Number, display.Some(undone))
}

// HasCommand reports whether the release is one that a user upgrades with helm itself.
func (r *Release) HasCommand() bool { return r.Cluster != nil && r.Declared == nil }

// UpgradeCommand returns the arguments of the helm upgrade that the snapshot shows, and what else the user must know.
func (s *Snapshot) UpgradeCommand() (args, notes []string, err error) {
	given, isGiven := s.recipe.source.(*commandLine)
	if !isGiven || s.Cluster == nil {
		return nil, nil, errors.New("the command needs a chart, and --live")
	}
	c, chart := s.Cluster, given.Address.Args
	if r := c.Current; r != nil && r.Home() != r.Namespace {
		owner := "the tool that installed it"
		if r.Flux() != "" {
			owner = "Flux's HelmRelease " + r.Flux()
		}
		return nil, nil, fmt.Errorf("the objects of %s are in %s and its record is in %s, so helm upgrade would make a second copy; change it in %s", c.Name, r.Home(), r.Namespace, owner)
	}
	notes = slices.Clone(given.Address.Notes)
	if setting := cluster.DriverSetting(); setting != "" {
		notes = append(notes, "run it with "+setting+" in the environment, or Helm does not find the release")
	}
	if overtaken := s.Overtaken(); overtaken != "" {
		notes = append(notes, overtaken)
	}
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
