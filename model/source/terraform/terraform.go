// Package terraform reads the helm_release resources of Terraform and OpenTofu,
// with HashiCorp's library for their language and without running either.
package terraform

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/parallel"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

const tool release.Tool = "terraform"

const resource = "helm_release"

// Driver finds the releases of every root module.
var Driver = release.Driver{Tool: tool, Find: find, Helm: func(*release.Release) model.HelmChoice {
	return helm.Choice{Version: helm.Three, Why: "which Terraform's provider is built on"}
}}

var (
	// helmModule matches the source of a module that is known for installing charts, and moduleSource any that may be.
	helmModule   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)helm|blueprints-addon`) })
	moduleSource = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`source\s*=\s*"(?:\.|[^"]*(?i:helm|blueprints-addon)[^"]*/|[^"]*/[^"]*/[^"]*(?i:helm|blueprints-addon))`)
	})
)

func find(d *release.Discovery) {
	files := filesByFolder(d.View.Repo)
	declares, calls := map[string]bool{}, map[string][]string{}
	for _, dir := range slices.Sorted(maps.Keys(files)) {
		for _, name := range files[dir] {
			scan(d, name, declares, calls)
		}
	}
	// A folder leads to releases if one that it calls does.
	called := map[string]bool{}
	for grown := true; grown; {
		grown = false
		for dir, modules := range calls {
			for _, module := range modules {
				called[module] = called[module] || module != dir
				if declares[module] && !declares[dir] {
					declares[dir], grown = true, true
				}
			}
		}
	}
	var roots []root
	for _, dir := range slices.Sorted(maps.Keys(declares)) {
		if !called[dir] {
			roots = append(roots, rootsIn(d.View.Repo, dir)...)
		}
	}
	results := make([]*outcome, len(roots))
	parallel.For(len(roots), func(i int) {
		results[i] = releasesOf(d.View, roots[i], func(_, dir string) bool { return dir == "" || declares[dir] })
	})
	for i, result := range results {
		// What another root or environment switches on is accounted for there.
		for _, skip := range result.off {
			if hasUnseenVariables(d.View.Tree, roots[i].dir) && !slices.ContainsFunc(results, func(other *outcome) bool { return other.on[place{skip.File, skip.Line}] }) {
				result.Skips = append(result.Skips, skip)
			}
		}
		d.Found.Add(&result.Result)
	}
	if slices.ContainsFunc(results, func(o *outcome) bool { return len(o.Releases)+len(o.Skips) > 0 }) {
		skipTerragrunt(d)
		skipStrayVariables(d, roots)
	}
}

// hasUnseenVariables reports whether a root has a sample such as prod.tfvars.example, whose real file is kept out of the repository.
func hasUnseenVariables(t *tree.Tree, dir string) bool {
	return slices.ContainsFunc(t.Listing().Files, func(name string) bool {
		return strings.Contains(filepath.Base(name), ".tfvars.") && filepath.Ext(name) != ".json" && t.Holds(dir, name)
	})
}

// scan notes whether a file may declare releases, and the local modules that it calls.
func scan(d *release.Discovery, name string, declares map[string]bool, calls map[string][]string) {
	if !isConfiguration(strings.TrimSuffix(name, ".json")) || d.View.Repo.Excludes(name) {
		return
	}
	data, _ := d.View.Read(name) // what cannot be read declares nothing
	text, _ := model.DecodeText(data)
	dir, mentions := filepath.Dir(name), manifest.ContainsAny(text, releaseResources)
	if !isConfiguration(name) {
		if strings.Contains(text, resource) {
			d.Found.Skips = append(d.Found.Skips, skipAt(name, 1, "Terraform's JSON syntax is not read; declare its releases under `releases:` in .helm-tweak.yaml").Reading(inputsOf(dir, name)))
		}
		return
	}
	if !mentions && !moduleSource().MatchString(text) {
		return
	}
	f, err := parse(d.View, name, configuration)
	if err != nil { // the evaluation reports it
		declares[dir] = true
		return
	}
	for _, b := range f.body.Blocks {
		switch source, module := sourceOf(d.View.Tree, newBlock(b, f, "")); {
		case b.Type == "resource" && len(b.Labels) > 0 && slices.Contains(releaseResources, b.Labels[0]), b.Type == "module" && module == "" && helmModule().MatchString(source):
			declares[dir] = true
		case b.Type == "module" && module != "":
			calls[dir] = append(calls[dir], module)
		}
	}
}

func skipTerragrunt(d *release.Discovery) {
	for _, name := range d.View.Tree.FilesCalled("terragrunt.hcl") {
		skip := skipAt(name, 1, "Terragrunt is not evaluated, so the releases of its module are shown without its inputs")
		d.Found.Skips = append(d.Found.Skips, skip.Reading(func(set *release.FileSet) {
			set.AddIf(model.IsHCL)
			data, _ := set.View.Read(name) // a missing one names nothing
			set.AddNamedInText("", string(data))
		}))
	}
}

// skipStrayVariables lists the tfvars files that lie below no configuration, and
// set a variable of a root. Only a pipeline knows which roots they are given to.
func skipStrayVariables(d *release.Discovery, roots []root) {
	files := filesByFolder(d.View.Repo)
	for _, dir := range slices.Sorted(maps.Keys(files)) {
		owner := dir
		for !slices.ContainsFunc(files[owner], isConfiguration) && owner != filepath.Dir(owner) && d.View.Tree.Holds(d.View.Tree.Root, filepath.Dir(owner)) {
			owner = filepath.Dir(owner)
		}
		for _, name := range files[dir] {
			if slices.ContainsFunc(files[owner], isConfiguration) || !isVariables(name) || d.View.Repo.Excludes(name) {
				continue
			}
			if slices.ContainsFunc(roots, func(r root) bool { return mayFeed(d.View, name, r.dir) }) {
				skip := skipAt(name, 1, "these variables are in no root's folder, so the releases are shown without them")
				d.Found.Skips = append(d.Found.Skips, skip.Reading(func(set *release.FileSet) { set.Add(name) }))
			}
		}
	}
}

// mayFeed reports whether a tfvars file sets a variable that a folder declares, or cannot be read.
func mayFeed(v release.View, variables, dir string) bool {
	e, err := evaluate(v, root{dir, variables})
	if err != nil {
		return true
	}
	for name, given := range e.top.inputs {
		if given.scope.file.name == variables && e.top.blocks["var."+name] != nil {
			return true
		}
	}
	return false
}

// isVariables reports whether a file can be given to -var-file.
func isVariables(name string) bool {
	return filepath.Ext(strings.TrimSuffix(name, ".json")) == ".tfvars" && !isForBackend(name)
}

// rootsIn returns a folder once for each tfvars file that is not loaded by itself, or else once.
func rootsIn(r *release.Repository, dir string) (roots []root) {
	files := filesByFolder(r)
	for _, inner := range slices.Sorted(maps.Keys(files)) {
		owner := inner
		for !slices.ContainsFunc(files[owner], isConfiguration) && owner != dir && r.Tree.Holds(dir, owner) {
			owner = filepath.Dir(owner)
		}
		for _, name := range files[inner] {
			if owner == dir && isVariables(name) && (inner != dir || !isAutomatic(name)) && !r.Excludes(name) {
				roots = append(roots, root{dir, name})
			}
		}
	}
	if len(roots) == 0 {
		return []root{{dir: dir}}
	}
	return roots
}

// isForBackend tells the files that are given to -backend-config.
func isForBackend(name string) bool {
	return strings.Contains(filepath.Base(name), "backend") || strings.HasPrefix(filepath.Base(filepath.Dir(name)), "backend")
}

// environment names the root's tfvars file, by its folder if others there share its name.
func (r root) environment(repository *release.Repository) string {
	if r.variables == "" {
		return ""
	}
	base := filepath.Base(r.variables)
	isShared := slices.ContainsFunc(rootsIn(repository, r.dir), func(other root) bool { return other != r && filepath.Base(other.variables) == base })
	if filepath.Dir(r.variables) != r.dir && (isShared || isAutomatic(base)) {
		return filepath.Base(filepath.Dir(r.variables))
	}
	return stem(strings.TrimSuffix(base, ".json"))
}

func skipAt(file string, line int, format string, args ...any) release.Skip {
	return release.Skip{File: file, Line: line, Reason: fmt.Sprintf(format, args...)}
}

// inputsOf adds some files, and any that Terraform would read beside them or in their root, were it there.
func inputsOf(dir string, names ...string) func(*release.FileSet) {
	return func(set *release.FileSet) {
		set.AddIf(func(file string) bool {
			isBeside := func(name string) bool { return isConfiguration(name) && filepath.Dir(name) == filepath.Dir(file) }
			return filepath.Dir(file) == dir && isAutomatic(file) || isConfiguration(file) && (filepath.Dir(file) == dir || slices.ContainsFunc(names, isBeside))
		})
		for _, name := range names {
			set.Add(name)
		}
	}
}

// A filter says whether the block at an address is of interest. dir is the folder of a local module, and else empty.
type filter func(address, dir string) bool

// An outcome is what a root declares.
type outcome struct {
	release.Result
	// off has a skip for each block without instances, and on the places of those that may have some.
	off []release.Skip
	on  map[place]bool
}

type place struct {
	file string
	line int
}

// releasesOf evaluates those of a root's resources that pass a filter.
func releasesOf(v release.View, r root, wanted filter) *outcome {
	found := &outcome{}
	e, err := evaluate(v, r)
	if err == nil {
		found.on = e.on
		err = e.top.walk(wanted, func(i instance) {
			if declared, skip := newRelease(i); declared != nil {
				found.Releases = append(found.Releases, declared)
			} else {
				found.Skips = append(found.Skips, skip)
			}
		}, func(i instance, skip release.Skip) {
			if all, known := i.scope.module.instancesOf(i.block); known && len(all) == 0 {
				found.off = append(found.off, skip)
			} else {
				found.Skips = append(found.Skips, skip)
			}
		})
	}
	if err != nil {
		skip := skipAt(filesByFolder(v.Repo)[r.dir][0], 1, "%v", err)
		if syntax, ok := errors.AsType[*model.SyntaxError](err); ok {
			skip = skipAt(syntax.File, syntax.Line, "%s", syntax.Message)
		}
		found.Skips = append(found.Skips, release.AsBroken(skip).Reading(func(set *release.FileSet) {
			set.AddIf(func(file string) bool { return v.Tree.Holds(r.dir, file) })
		}))
	}
	return found
}

// walk visits the instances of helm_release in a module and in those that it calls.
func (m *module) walk(wanted filter, visit func(instance), skip func(instance, release.Skip)) error {
	var blocks []*block
	for _, kind := range releaseResources {
		blocks = append(blocks, m.called(kind)...)
	}
	for _, b := range append(blocks, m.called("module")...) {
		source, dir := "", ""
		if b.Type == "module" {
			source, dir = sourceOf(m.evaluation.view.Tree, b)
		}
		if !wanted(m.address+b.address, dir) || b.Type == "module" && dir == "" && !helmModule().MatchString(source) {
			continue
		}
		bare := instance{block: b, scope: m.scopeOf(b.file, b.address)}
		if b.Type != "module" && b.Labels[0] != resource {
			if bare.appliesReleases() {
				skip(bare, bare.skip("%s applies an object that may install charts, which is not evaluated; declare them under `releases:` in .helm-tweak.yaml", b.address))
			}
			continue
		}
		all, known := m.instancesOf(b)
		if !known || len(all) > 0 {
			m.evaluation.on[place{b.file.name, b.TypeRange.Start.Line}] = true
		}
		switch {
		case known && len(all) == 0:
			skip(bare, bare.skip("%s is switched off: with the variables that are known here, it has no instance", b.address))
		case !known:
			t, counted := bare.argument("count")
			if !counted {
				t, _ = bare.argument("for_each")
			}
			skip(bare, bare.skip("the number of instances of %s %s", b.address, t.whyUnknown()))
			continue
		case b.Type == "module" && dir == "":
			skip(bare, bare.skip("%s may install charts, and its source is not in this repository; declare them under `releases:` in .helm-tweak.yaml", b.address))
			continue
		}
		for _, i := range all {
			if !wanted(i.address(), dir) {
				continue
			}
			if b.Type != "module" {
				visit(i)
				continue
			}
			child, err := m.child(i)
			if err == nil {
				err = child.walk(wanted, visit, skip)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// skip returns one at a block, which reads what can be told of its arguments.
func (i instance) skip(format string, args ...any) release.Skip {
	view, at := i.scope.module.evaluation.view, address{i.scope.module.evaluation.root, i.address()}
	again := func(read tree.ReadFunc) (instance, error) { return at.find(view.Repo.View(read, "")) }
	skip := skipAt(i.file.name, i.TypeRange.Start.Line, format, args...).Reading(func(set *release.FileSet) {
		for _, file := range tree.FilesAskedBy(set.View.Read, func(read tree.ReadFunc) {
			if i, err := again(read); err == nil {
				i.addInputs(set)
			}
		}) {
			set.Add(file)
		}
	})
	return skip.Digested(func(read tree.ReadFunc) string {
		i, err := again(read)
		if err != nil {
			return ""
		}
		return digest(append(fingerprintsIn(i.Body, i.scope), i.scope.module.fingerprintOf(i.block.address))...)
	})
}

// addInputs evaluates what it can of a block, and adds the files that the rest may name.
func (i instance) addInputs(set *release.FileSet) {
	m := i.scope.module
	inputsOf(m.evaluation.dir, i.file.name)(set)
	for name := range i.arguments {
		t, _ := i.argument(name)
		t.value()
	}
	m.fingerprintOf(i.block.address)
	if chart, _ := chartOf(i); chart.Path != "" {
		set.AddChart(chart.Path)
	}
	if _, dir := sourceOf(set.View.Tree, i.block); dir != "" {
		set.AddIf(func(file string) bool { return set.View.Tree.Holds(dir, file) })
	}
}

// An address tells an instance from all others of its repository.
type address struct {
	root
	path string
}

func (a address) wants(path, _ string) bool { return strings.HasPrefix(a.path, path) }

func (a address) reevaluate(v release.View, read tree.ReadFunc) ([]*release.Release, error) {
	result := releasesOf(v.Repo.View(read, ""), a.root, a.wants)
	return result.Releases, result.Failure()
}

// find evaluates the instance, or the block that is skipped, as some files have it.
func (a address) find(v release.View) (found instance, err error) {
	e, err := evaluate(v, a.root)
	if err != nil {
		return found, err
	}
	visit := func(i instance) {
		if i.address() == a.path {
			found = i
		}
	}
	err = e.top.walk(a.wants, visit, func(i instance, _ release.Skip) { visit(i) })
	if err == nil && found.block == nil {
		err = release.ErrGone
	}
	return found, err
}
