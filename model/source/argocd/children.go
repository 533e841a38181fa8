package argocd

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

var namesApplication = manifest.KindPattern("Application", "ApplicationSet")

type templatesKey string

// applicationTemplates returns the text of a chart's templates that hold Applications.
func applicationTemplates(r *release.Repository, chart string) string {
	return tree.Cached(r.Cache, templatesKey(chart), func() string {
		var found strings.Builder
		_ = filepath.WalkDir(filepath.Join(chart, "templates"), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() { // whoever loads the chart reports what cannot be read
				if data, _ := r.Tree.Read(name); bytes.Contains(data, []byte(argoGroup)) && manifest.Mentions(namesApplication, data) {
					found.Write(data)
				}
			}
			return nil
		})
		return found.String()
	})
}

// RendersApplications reports whether a local chart's templates hold an Application or ApplicationSet.
func RendersApplications(r *release.Repository, chart string) bool {
	return applicationTemplates(r, chart) != ""
}

// IsSwitchedOff reports whether one of some charts has an Application for a folder, which it does not render.
func IsSwitchedOff(r *release.Repository, dir string, charts []string) bool {
	names := regexp.MustCompile(`(?m)^\s*path: *["']?` + regexp.QuoteMeta(r.Tree.FromRoot(dir)) + `/?["']?\s*$`)
	return slices.ContainsFunc(charts, func(chart string) bool { return chart != "" && names.MatchString(applicationTemplates(r, chart)) })
}

// AddChildren adds the Applications that the releases from first on render, and so on down.
func AddChildren(d *release.Discovery, first int) {
	for i := first; i < len(d.Found.Releases); i++ {
		parent := d.Found.Releases[i]
		if parent.Chart.Path == "" || !RendersApplications(d.View.Repo, parent.Chart.Path) {
			continue
		}
		var line []string
		for r := parent; r != nil; r = r.Decl.Parent {
			line = append(line, r.Kind+r.ID)
		}
		skip := release.Skip{File: parent.File, Line: parent.Line, Broken: true}
		if len(line) > release.MaxNesting || len(d.Found.Releases) > release.MaxGenerated {
			skip.Reason = fmt.Sprintf("the Applications form a loop, or pass the limits of %d charts in a row and %d releases", release.MaxNesting, release.MaxGenerated)
			d.Found.Skips = append(d.Found.Skips, skip.Reading(childrensInputs(parent)))
			continue
		}
		e := childrenOf(parent, d.View.Read)
		d.Found.Skips = append(d.Found.Skips, e.Skips...)
		for _, child := range e.Releases {
			if slices.Contains(line, child.Kind+child.ID) {
				d.Found.Skips = append(d.Found.Skips, release.Skip{File: child.File, Line: child.Line,
					Reason: fmt.Sprintf("the Applications form a loop: %s renders %s, which leads to it, and is followed once", parent.ID, child.ID)})
				continue
			}
			own := *child // evaluations are remembered, and so shared
			own.Decl.Parent, d.Found.Releases = parent, append(d.Found.Releases, &own)
		}
	}
}

// childrenOf evaluates the Applications that a release renders.
func childrenOf(r *release.Release, read tree.ReadFunc) *release.Result {
	key := strings.Join([]string{r.File, r.Environment, r.ID, r.Decl.Variant}, "\x00")
	return r.Decl.View.Repo.Memoized("children\x00"+key, read, func(read tree.ReadFunc) *release.Result {
		e := &release.Result{}
		objects, err := r.RenderObjects(read)
		if err != nil {
			e.Skips = []release.Skip{release.Skip{File: r.File, Line: r.Line, Reason: fmt.Sprintf("the Applications that %s renders are not known: %v", r.ID, err)}.Reading(childrensInputs(r)).AsTemporary()}
		}
		v := r.Decl.View.Repo.View(read, "")
		v.Scope = r.Decl.View.Scope
		for _, object := range objects {
			own := v.Evaluate(object)
			e.Releases = append(e.Releases, own.Releases...)
			for _, skip := range own.Skips {
				e.Skips = append(e.Skips, skip.Reading(r.AddAllInputs))
			}
		}
		for _, child := range e.Releases {
			child.Environment, child.Decl.Variant = cmp.Or(r.Environment, child.Environment), key
			child.Decl.Via = slices.Concat(r.Manifests(), r.Decl.Via)
			child.Decl.Reevaluate = func(read tree.ReadFunc) ([]*release.Release, error) {
				e := childrenOf(r, read)
				if len(e.Releases) == 0 && len(e.Skips) > 0 {
					return nil, e.Skips[0]
				}
				return e.Releases, nil
			}
		}
		return e
	})
}

// childrensInputs finds what the Applications that a release renders may read.
func childrensInputs(r *release.Release) func(*release.FileSet) {
	return func(set *release.FileSet) {
		r.AddAllInputs(set)
		set.AddNamedInText("", applicationTemplates(r.Decl.View.Repo, r.Chart.Path))
		// A template may take the paths from its values.
		for _, file := range append(r.ValuesFiles(), filepath.Join(r.Chart.Path, "values.yaml")) {
			data, _ := r.Decl.View.Read(file) // a missing one names nothing
			set.AddNamedInText("", string(data))
		}
	}
}
