// Package installed finds which release of a controller a repository installs, and
// so which Helm renders its charts.
package installed

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// A Finder knows how a repository shows which release of a controller runs.
type Finder struct {
	Pins []Pin
	// Gate, if set, finds a feature gate that changes how the controller uses Helm.
	Gate manifest.Pattern
	// Words are the kinds or charts that install it, of which VersionsIn finds the
	// versions in an object. They are those of controller.
	Words      []string
	VersionsIn func(object manifest.Node) []string
	Controller helm.Controller
}

// A Pin is an image or address that holds a controller's release.
type Pin struct {
	pattern    manifest.Pattern
	controller helm.Controller
}

// NewPin takes the text that names the controller, and an expression for what stands between that and the version.
func NewPin(word, between string, c helm.Controller) Pin {
	return Pin{manifest.Pattern{Word: word, Line: regexp.MustCompile(`^[^#]*` + word + between + `(v\d+\.\d+\.\d+)`)}, c}
}

// Mentions reports whether a text could show an installation.
func (in *Finder) Mentions(text string) bool {
	return manifest.ContainsAny(text, in.Words) || in.Gate.Word != "" && strings.Contains(text, in.Gate.Word) ||
		slices.ContainsFunc(in.Pins, func(p Pin) bool { return strings.Contains(text, p.pattern.Word) })
}

// An installation is a file that shows a release of the controller, or else its feature gate.
type installation struct {
	file       string
	folders    []string // of its absolute path
	release    string
	controller helm.Controller
	gate       bool
}

// Nearest returns what the installations that share the most folders with the
// release, or its cluster, agree on. Otherwise the guess stands.
func (in *Finder) Nearest(r *release.Release, guess model.HelmChoice) (choice model.HelmChoice, gate bool) {
	nearest, gate := in.nearest(r)
	for n, i := range nearest {
		own, _ := i.controller.At(i.release) // it has no version if the release is left open
		if n == 0 {
			choice = own
			choice.Why += " (" + r.Decl.View.Tree.FromRoot(i.file) + ")"
		} else if own.Version != choice.Version {
			return guess, gate
		}
	}
	return choice.Over(guess), gate
}

// NearestReleases returns the controller's releases in those installations.
func (in *Finder) NearestReleases(r *release.Release) (releases []string, gate bool) {
	nearest, gate := in.nearest(r)
	for _, i := range nearest {
		releases = append(releases, i.release)
	}
	return releases, gate
}

func (in *Finder) nearest(r *release.Release) (nearest []installation, gate bool) {
	from := r.File
	if r.Decl.View.Scope != nil {
		from = cmp.Or(r.Decl.View.Scope.ClusterFolder(), from)
	}
	own, most := foldersOf(r.Decl.View.Tree, from), -1
	for _, i := range tree.Cached(r.Decl.View.Repo.Cache, in, func() []installation { return in.find(r.Decl.View.Repo) }) {
		shared := 0
		for shared < min(len(own), len(i.folders)) && own[shared] == i.folders[shared] {
			shared++
		}
		switch {
		case shared < most:
		case i.gate:
			gate = true
		case shared > most:
			nearest, most = []installation{i}, shared
		default:
			nearest = append(nearest, i)
		}
	}
	return nearest, gate
}

func foldersOf(t *tree.Tree, name string) []string {
	return strings.Split(t.Absolute(name), string(filepath.Separator))
}

func (in *Finder) find(r *release.Repository) (found []installation) {
	namesInstaller := regexp.MustCompile(`(?m)^[^#\n]*\b(kind|chart|name|url|repoURL)["']?: *["']?(\S*/)?(` + strings.Join(in.Words, "|") + `)["']?,?\s*(#.*)?$`)
	for _, file := range slices.Sorted(maps.Keys(r.Index.Texts())) {
		data := r.Index.Texts()[file]
		text, _ := model.DecodeText(data)
		add := func(c helm.Controller, version string) {
			found = append(found, installation{file: file, folders: foldersOf(r.Tree, file), release: version, controller: c})
		}
		for _, p := range in.Pins {
			for _, version := range p.versions(text) {
				add(p.controller, version)
			}
		}
		if in.Gate.Word != "" && in.Gate.In(text) {
			found = append(found, installation{file: file, folders: foldersOf(r.Tree, file), gate: true})
		}
		if manifest.ContainsAny(text, in.Words) && namesInstaller.MatchString(text) {
			objects, _ := r.Parser.Objects(file, data) // the check of that file reports its faults
			for _, object := range objects {
				for _, version := range in.VersionsIn(object) {
					add(in.Controller, version)
				}
			}
		}
	}
	return found
}

func (p Pin) versions(text string) (versions []string) {
	if !strings.Contains(text, p.pattern.Word) {
		return nil
	}
	for line := range strings.Lines(text) {
		if strings.Contains(line, p.pattern.Word) {
			if m := p.pattern.Line.FindStringSubmatch(line); m != nil {
				versions = append(versions, m[1])
			}
		}
	}
	return versions
}
