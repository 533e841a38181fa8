package release

import (
	"bytes"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/parallel"
	"helm-tweak/model/source/tree"
)

// A Discovery is a catalog in the making.
type Discovery struct {
	View  View
	Found Result
	// Unreadable holds the errors of files that name a release kind.
	Unreadable map[string]error
	// Claimed holds the manifests that a tool has dealt with. The others are read by themselves.
	Claimed map[string]bool
}

func (r *Repository) discover() *Catalog {
	defer r.Tree.RememberStats()()
	type answer struct {
		data []byte
		err  error
	}
	known, answers := r.Index.Texts(), new(sync.Map)
	defer answers.Clear()
	d := &Discovery{Claimed: map[string]bool{}, Unreadable: map[string]error{}}
	d.View = r.View(func(name string) ([]byte, error) {
		if data, ok := known[name]; ok {
			return data, nil
		} else if !r.Tree.IsRemembering() {
			return r.Tree.Read(name)
		} else if a, ok := answers.Load(name); ok {
			return a.(answer).data, a.(answer).err
		}
		data, err := r.Tree.Read(name)
		if err != nil || filepath.Base(name) == "Chart.yaml" { // each of its releases asks
			answers.Store(name, answer{data, err})
		}
		return data, err
	}, "")
	d.parseAll()
	if err := r.Tree.Listing().Err; err != nil {
		d.Unreadable[r.Tree.Root] = err
	}
	for _, tool := range r.Tools.drivers {
		if tool.Find != nil {
			tool.Find(d)
		}
	}
	d.addUnclaimed()
	for _, tool := range r.Tools.drivers {
		if tool.FindLast != nil {
			d.dropExcluded()
			tool.FindLast(d)
		}
	}
	d.dropExcluded()
	return newCatalog(r, d.Found, d.Unreadable)
}

// parseAll does on every core what the drivers would do file by file.
func (d *Discovery) parseAll() {
	files := slices.Sorted(maps.Keys(d.View.Repo.Index.Texts()))
	parallel.For(len(files), func(i int) {
		if tree.IsKustomization(files[i]) || manifest.Mentions(d.View.Repo.Tools.NamesDeclaration, d.View.Repo.Index.Texts()[files[i]]) {
			d.View.ObjectsIn(files[i])
		}
	})
}

// addUnclaimed reads the files that no build takes in.
func (d *Discovery) addUnclaimed() {
	var loose []string
	for _, file := range slices.Sorted(maps.Keys(d.View.Repo.Index.Texts())) {
		data := d.View.Repo.Index.Texts()[file]
		if !manifest.Mentions(d.View.Repo.Tools.NamesDeclaration, data) {
			continue
		}
		objects, err := d.View.Repo.Parser.Objects(file, data)
		if reason := WhyTemplate(d.View.Tree.FromRoot(file), data, err); reason != "" {
			skip := Skip{File: file, Line: 1, Reason: reason}
			d.Found.Skips = append(d.Found.Skips, skip.Reading(func(set *FileSet) { set.AddNamedInText("", string(data)) }))
			continue
		}
		if err != nil && (manifest.Mentions(d.View.Repo.Tools.namesRelease, data) || !tree.IsKustomization(file)) {
			d.Unreadable[file] = err
		}
		d.noteMisspelt(objects)
		if !d.Claimed[file] {
			loose = append(loose, file)
		}
	}
	evaluations := make([]*Result, len(loose))
	parallel.For(len(loose), func(i int) { evaluations[i] = d.View.Repo.evaluateFile(loose[i], d.View.Read) })
	for _, e := range evaluations {
		d.Found.Add(e)
	}
}

// noteMisspelt skips the objects whose kind is all but one that declares releases.
func (d *Discovery) noteMisspelt(objects []manifest.Node) {
	for _, o := range objects {
		for _, k := range d.View.Repo.Tools.allKinds {
			if o.Kind() != k.Name && o.Is(k.Group, o.Kind()) && strings.EqualFold(strings.TrimRight(o.Kind(), ".,; "), k.Name) {
				d.Found.Skips = append(d.Found.Skips, AsBroken(SkipAt(o.At("kind"), "the cluster knows no kind %q; write %s", o.Kind(), k.Name)))
			}
		}
	}
}

// templatedName matches an object's name or namespace that begins with a template's action, which is no YAML.
var templatedName = regexp.MustCompile(`(?m)^metadata:\s*\n(?:[ \t].*\n)*?  (?:name|namespace): *\{\{`)

// WhyTemplate says why a file is taken for a template rather than a faulty manifest,
// given the error of parsing it. It returns "" for any other.
func WhyTemplate(file string, data []byte, err error) string {
	switch {
	case err == nil || !bytes.Contains(data, []byte("{{")):
	case slices.Contains(strings.Split(filepath.ToSlash(file), "/"), "templates"):
		return "it is a template, and no Chart.yaml stands beside its templates folder"
	case templatedName.Match(data):
		return "it is a template, and what fills it in is not known"
	}
	return ""
}
