package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/gotemplate"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// An applicationSet is one that is being expanded.
type applicationSet struct {
	view       release.View
	object     manifest.Node
	goTemplate bool
	templates  gotemplate.Engine
	// wouldMatch tests files against its git generators, which a new one may join.
	wouldMatch []func(file string) bool
	// used holds the generators, nested ones too, that the current one has evaluated.
	used []manifest.Node
}

// A paramSet is what a generator gives for one Application.
type paramSet struct {
	values model.Values
	// from holds the maps in files that the values were taken from.
	from []manifest.Node
	// environment is the name of the cluster that it is for.
	environment string
}

// readApplicationSet returns the Applications of an ApplicationSet. One generator that
// cannot be evaluated leaves the others alone.
func readApplicationSet(v release.View, object manifest.Node) *release.Result {
	spec, e := object.At("spec"), &release.Result{}
	s := &applicationSet{view: v, object: object, goTemplate: spec.At("goTemplate").IsTrue(), templates: gotemplate.Engine{Options: spec.At("goTemplateOptions").Texts()}}
	seen := map[string]bool{}
	var generated []release.Skip // each reads what its own Application does, and not what the template might
	for _, generator := range spec.At("generators").Items() {
		s.used = nil
		sets, err := s.generate(generator, 0)
		unmodelled, sources := applicationSetFields.Others(spec), []release.GitRef(nil)
		for _, g := range s.used {
			unmodelled = append(unmodelled, generatorFields.Others(g)...)
			if git := g.At("git"); git.IsSet() && !slices.Contains(sources, gitRefOf(git)) {
				sources = append(sources, gitRefOf(git))
			}
		}
		for _, set := range sets {
			var application manifest.Node
			application, err = s.application(generator, set)
			if err != nil {
				break
			}
			if seen[application.Name()] {
				e.Skips = append(e.Skips, release.AsBroken(release.SkipAt(generator, "%s generates two Applications called %s, which Argo CD refuses", object.Name(), application.Name())))
				continue
			}
			seen[application.Name()] = true
			own := v.Evaluate(application)
			for _, r := range own.Releases {
				r.Line, r.Environment = object.At("kind").Original().Line(), cmp.Or(set.named(), set.environment, r.Environment)
				r.Decl.Unmodelled, r.ValuesGit = append(r.Decl.Unmodelled, unmodelled...), append(r.ValuesGit, sources...)
				r.Decl.Inputs = s.addMatching
				for _, from := range set.from {
					r.Decl.Via = append(r.Decl.Via, from.File())
				}
			}
			e.Releases = append(e.Releases, own.Releases...)
			for _, skip := range own.Skips {
				generated = append(generated, skip.About(application).Reading(func(files *release.FileSet) {
					for _, from := range set.from {
						files.Add(from.File())
					}
				}))
			}
		}
		if skip, ok := errors.AsType[release.Skip](err); ok {
			e.Skips = append(e.Skips, skip)
		} else if err != nil {
			e.Skips = append(e.Skips, release.AsBroken(release.SkipAt(generator, "the ApplicationSet %s cannot be evaluated: %v", object.Name(), err)))
		}
	}
	for i, skip := range e.Skips {
		e.Skips[i] = skip.About(object)
	}
	e.Skips = append(e.Skips, generated...)
	return e
}

func (s *applicationSet) addMatching(set *release.FileSet) {
	for _, test := range s.wouldMatch {
		set.AddIf(test)
	}
}

func (p paramSet) named() (name string) {
	for _, key := range environmentKeys {
		text, _ := p.values[key].(string)
		name = cmp.Or(name, text)
	}
	return name
}

var fastTag = regexp.MustCompile(`\{\{(.*?)\}\}`)

// filler fills a text with parameters, in the set's template language.
func (s *applicationSet) filler(values model.Values) func(string) (string, error) {
	return func(text string) (string, error) {
		if s.goTemplate {
			return s.templates.Fill(text, values)
		}
		return fastTag.ReplaceAllStringFunc(text, func(tag string) string {
			if value, ok := values[strings.TrimSpace(tag[2:len(tag)-2])].(string); ok {
				return value
			}
			return tag
		}), nil
	}
}

func (s *applicationSet) application(generator manifest.Node, set paramSet) (manifest.Node, error) {
	spec := s.object.At("spec")
	m := &manifest.Origin{Variables: s.supplier(set), Secrets: s.object.PassedSecrets()}
	templates := []manifest.Node{spec.At("template")}
	for _, name := range slices.Sorted(maps.Keys(generator.Values())) {
		if own := generator.At(name, "template"); own.IsSet() {
			templates = append(templates, own)
		}
	}
	tree := model.Values{"apiVersion": argoGroup + "/v1alpha1", "kind": "Application"}
	for i, template := range templates {
		if template.Below(valuesObject).IsSet() { // to Argo CD's merge it is one text
			tree = model.Without(tree, valuesObject)
		}
		tree = model.Merge(tree, withoutBlanks(template.Values(), i > 0))
		partValues := []manifest.PartValue{{Node: template}}
		if template.Origin != nil {
			partValues = append(template.PartValues(), manifest.PartValue{Node: template.Written()})
			partValues = partValues[:max(len(partValues)-1, 1)]
		}
		for _, at := range partValues {
			m.Parts = append(m.Parts, manifest.PartAt(at.Node, cmp.Or(at.Label, []string{"", "generator's template"}[min(i, 1)])))
		}
	}
	fill := s.filler(set.values)
	filled, err := gotemplate.FillTree(tree, fill)
	if err != nil {
		return manifest.Node{}, err
	}
	tree = withoutNulls(filled).(model.Values)
	if at := spec.At("templatePatch"); at.IsSet() {
		text, err := fill(at.Text())
		if err != nil {
			return manifest.Node{}, err
		}
		patch, err := model.ParseDocument(at.File(), []byte(text))
		if err != nil {
			return manifest.Node{}, errors.New("its templatePatch gives no YAML")
		}
		own, _ := manifest.ValueAt(tree, valuesObject).(model.Values)
		added, _ := manifest.ValueAt(patch.Values(), valuesObject).(model.Values)
		for _, key := range slices.Sorted(maps.Keys(added)) {
			if t := model.TypeOf(added[key]); t == model.TypeOf(own[key]) && (t == model.TypeMap || t == model.TypeList) {
				return manifest.Node{}, release.AsBroken(release.SkipAt(at, "both the template and the templatePatch of %s have %s in valuesObject, and Argo CD cannot merge below its top keys", s.object.Name(), key))
			}
		}
		tree = mergePatch(tree, patch.Values())
		m.SetByTemplate = func(path model.Path) (manifest.Node, bool) {
			_, sets := model.Lookup(patch.Values(), path)
			return at.Written(), sets
		}
	}
	if namespace := s.object.Namespace(); namespace != "" {
		tree = model.With(tree, model.Keys("metadata", "namespace"), namespace)
	}
	return manifest.FromValues(tree, m)
}

var valuesObject = model.Keys("spec", "source", "helm", "valuesObject")

// withoutNulls drops the keys that are null, as Argo CD does when it fills in a template.
func withoutNulls(tree any) any {
	switch tree := tree.(type) {
	case model.Values:
		kept := make(model.Values, len(tree))
		for key, v := range tree {
			if v != nil {
				kept[key] = withoutNulls(v)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(tree))
		for i, v := range tree {
			kept[i] = withoutNulls(v)
		}
		return kept
	}
	return tree
}

// withoutBlanks leaves out the empty fields of a generator's template, which
// the API requires and which override nothing.
func withoutBlanks(tree model.Values, drop bool) model.Values {
	for key, v := range model.Walk(tree) {
		if drop && v == "" && !key.InList() {
			tree = model.Without(tree, key)
		}
	}
	return tree
}

// supplier finds the parameters that a text names, by their last key.
func (s *applicationSet) supplier(set paramSet) func(string) []manifest.Variable {
	return func(text string) (suppliers []manifest.Variable) {
		whole := model.FormatJSON([]any{s.object.At("spec", "template").Value(), s.object.At("spec", "templatePatch").Value()}, "")
		count := func(text, name string) (n int) {
			for _, tag := range fastTag.FindAllString(text, -1) {
				if slices.Contains(strings.FieldsFunc(tag, func(r rune) bool { return strings.ContainsRune(`{} .|"\()`, r) }), name) {
					n++
				}
			}
			return n
		}
		for _, from := range set.from {
			for key, v := range model.Walk(from.Value()) {
				if name := key.Last().Key(); model.IsLeaf(v) && (text == "" || count(text, name) > 0) {
					if at := from.Below(key).Literal(); at.Origin == nil {
						suppliers = append(suppliers, manifest.Variable{At: at, Exclusive: text != "" && count(whole, name) == 1})
					}
				}
			}
		}
		return suppliers
	}
}

// flattened spells nested parameters with dots, and all values as text.
func flattened(values model.Values) model.Values {
	flat := model.Values{}
	for key, v := range model.Walk(values) {
		if !model.IsLeaf(v) {
			continue
		}
		steps := make([]string, len(key))
		for i, step := range key {
			steps[i] = step.Key()
			if step.IsIndex() {
				steps[i] = fmt.Sprint(step.Index())
			}
		}
		flat[strings.Join(steps, ".")] = fmt.Sprint(v)
	}
	return flat
}
