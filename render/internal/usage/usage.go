// Package usage finds the keys that a chart can read with any values, by
// following every branch of its templates without running them.
//
// It errs one way only. Whatever it cannot follow counts as reading all of the
// values involved, so a key that it calls unreadable is so for certain.
package usage

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/tracer"
)

// Templates are a chart's parsed templates, those of all subcharts included.
type Templates struct {
	members     []merge.Member
	files       []file                  // in the order in which Helm runs them
	definitions map[string][]definition // any of a name's may win, depending on which subcharts are on
	names       []string                // of the definitions, sorted
	fragments   []string                // files and constants that tpl may run
	broken      bool
}

type definition struct {
	tree *parse.Tree
	file string
}

type file struct {
	definition
	member int
	text   string
}

// Parse parses the members' templates.
func Parse(members []merge.Member) *Templates {
	t := &Templates{members: members, definitions: map[string][]definition{}}
	for i, m := range members {
		for _, f := range m.Chart.Templates {
			t.files = append(t.files, file{definition{file: path.Join(m.Folder, f.Name)}, i, string(f.Data)})
		}
		for _, f := range m.Chart.Files {
			// Documentation shows examples of keys, and is never given to tpl.
			if !strings.HasSuffix(f.Name, ".md") && !strings.HasSuffix(f.Name, ".md.gotmpl") && !strings.HasPrefix(f.Name, "ci/") {
				t.fragments = Scripts(t.fragments, string(f.Data))
			}
		}
	}
	slices.SortFunc(t.files, func(a, b file) int {
		return cmp.Or(strings.Count(b.file, "/")-strings.Count(a.file, "/"), strings.Compare(b.file, a.file))
	})
	// Backwards, so that of several copies of a library the one that wins in
	// Helm gives its name to the branches.
	parsed := map[string]*parse.Tree{}
	for i := len(t.files) - 1; i >= 0; i-- {
		f := &t.files[i]
		text := f.text
		f.tree = parsed[text]
		if f.tree == nil {
			trees, err := tracer.Parse(f.file, text)
			t.broken = t.broken || err != nil
			for name, tree := range trees {
				if name != f.file {
					t.definitions[name] = append(t.definitions[name], definition{tree, f.file})
				}
			}
			f.tree, parsed[text] = trees[f.file], trees[f.file]
		}
		t.definitions[f.file] = append(t.definitions[f.file], f.definition)
	}
	for name := range t.definitions {
		t.names = append(t.names, name)
	}
	slices.Sort(t.names)
	return t
}

// Scripts returns the sorted scripts together with the strings in the tree,
// keys included, that hold template actions.
func Scripts(scripts []string, tree any) []string {
	scripts = appendScripts(slices.Clone(scripts), tree)
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

func appendScripts(scripts []string, tree any) []string {
	switch v := tree.(type) {
	case string:
		if strings.Contains(v, "{{") {
			return append(scripts, v)
		}
	case []any:
		for _, item := range v {
			scripts = appendScripts(scripts, item)
		}
	case model.Values:
		for key, inner := range v {
			scripts = appendScripts(appendScripts(scripts, key), inner)
		}
	}
	return scripts
}

// A Branch is the body of an if, with, range or else.
type Branch struct {
	File   string
	Offset int
}

// An Analysis is what a chart can read. It is safe for concurrent use.
type Analysis struct {
	members []merge.Member
	root    *key
}

// Analyse follows the templates, given the strings that tpl may be asked to run.
func (t *Templates) Analyse(scripts []string) *Analysis {
	root := new(key)
	finished := !t.broken && newWalker(t, root, scripts).all()
	if !finished {
		root.whole = true
	}
	for _, m := range t.members {
		root.at(m.Prefix)
		for _, condition := range m.Conditions {
			root.at(condition)
		}
		for _, tag := range m.Tags {
			root.at(model.Keys("tags", tag))
		}
		for _, imported := range importedPaths(m) {
			root.at(imported).whole = true
		}
	}
	return &Analysis{t.members, root}
}

func importedPaths(m merge.Member) []model.Path {
	var paths []model.Path
	for _, d := range m.Chart.Metadata.Dependencies {
		for _, entry := range d.ImportValues {
			child, _ := entry.(string)
			child = "exports." + child
			if pair, ok := entry.(map[string]any); ok {
				child, _ = pair["child"].(string)
			}
			paths = append(paths, m.Prefix.Child(cmp.Or(d.Alias, d.Name)).Join(model.Keys(strings.Split(child, ".")...)...))
		}
	}
	return paths
}

// copies returns p and, if it is a global, its copies in the subcharts below.
func (a *Analysis) copies(p model.Path) []model.Path {
	paths := []model.Path{p}
	for _, owner := range a.members {
		if n := len(owner.Prefix); p.HasPrefix(owner.Prefix.Child(chartutil.GlobalKey)) {
			for _, m := range a.members {
				if len(m.Prefix) > n && m.Prefix.HasPrefix(owner.Prefix) {
					paths = append(paths, m.Prefix.Join(p[n:]...))
				}
			}
		}
	}
	return paths
}

// readers returns the keys at or above the path whose reading reads it.
func (a *Analysis) readers(p model.Path) []*key {
	var readers []*key
	for _, p := range a.copies(p) {
		level := []*key{a.root}
		for _, step := range p {
			var next []*key
			for _, k := range level {
				// A map that is only tested is read by way of having entries.
				if k.whole || k.tested && len(k.children) == 0 {
					readers = append(readers, k)
				}
				if c := k.children[step.Key()]; c != nil && !step.IsIndex() {
					next = append(next, c)
				}
				if c := k.children[wildcard]; c != nil {
					next = append(next, c)
				}
			}
			level = next
		}
		readers = append(readers, level...)
	}
	return readers
}

// CanRead reports whether the chart might read the path or something below it.
func (a *Analysis) CanRead(p model.Path) bool { return len(a.readers(p)) > 0 }

// Routes returns some of the ways to a read of the path, each as the branches
// to be taken, outermost first.
func (a *Analysis) Routes(p model.Path) [][]Branch { return routesOf(a.readers(p)) }

// OwnRoutes is Routes without the reads of a map above the path, or by a walk that could end anywhere.
func (a *Analysis) OwnRoutes(p model.Path) [][]Branch {
	n := a.Root()
	for _, step := range p {
		n = n.Below(step)
	}
	return routesOf(n.keys)
}

func routesOf(keys []*key) (routes [][]Branch) {
	for _, k := range keys {
		for _, r := range k.routes {
			var branches []Branch
			for ; r != nil; r = r.outer {
				branches = append(branches, r.Branch)
			}
			slices.Reverse(branches)
			routes = append(routes, branches)
		}
	}
	return routes
}

// Mentioned returns the paths that the templates spell out, in no order.
func (a *Analysis) Mentioned() []model.Path {
	var paths []model.Path
	var visit func(*key, model.Path)
	visit = func(k *key, at model.Path) {
		for name, c := range k.children {
			if name != wildcard {
				paths = append(paths, merge.Aliases(a.members, at.Child(name))...)
				visit(c, at.Child(name))
			}
		}
	}
	visit(a.root, nil)
	return paths
}
