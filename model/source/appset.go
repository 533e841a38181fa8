package source

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

// An applicationSet is one that is being expanded.
type applicationSet struct {
	view
	object     node
	goTemplate bool
	templater
}

// A paramSet is what a generator gives for one Application.
type paramSet struct {
	values model.Values
	// from holds the maps in files that the values were taken from.
	from []node
	// environment is the name of the cluster that it is for.
	environment string
}

// expand returns the Applications of an ApplicationSet. One generator that
// cannot be evaluated leaves the others alone.
func (v view) expand(object node) *evaluation {
	v.file = object.at("kind").first().doc.Name()
	spec, e := object.at("spec"), &evaluation{}
	s := &applicationSet{view: v, object: object, goTemplate: spec.at("goTemplate").isTrue(), templater: templater{options: spec.at("goTemplateOptions").texts()}}
	seen := map[string]bool{}
	for _, generator := range spec.at("generators").items() {
		sets, err := s.generate(generator, 0)
		for _, set := range sets {
			var application node
			application, err = s.application(generator, set)
			if err != nil {
				break
			}
			if seen[application.name()] {
				e.skips = append(e.skips, broken(skipAt(generator, "%s generates two Applications called %s, which Argo CD refuses", object.name(), application.name())))
				continue
			}
			seen[application.name()] = true
			own := v.evaluate(application)
			for _, r := range own.releases {
				r.Line, r.Environment = object.at("kind").first().line(), cmp.Or(set.named(), set.environment, r.Environment)
				for _, from := range set.from {
					r.via = append(r.via, from.file())
				}
			}
			e.releases, e.skips = append(e.releases, own.releases...), append(e.skips, own.skips...)
		}
		if skip, ok := errors.AsType[Skip](err); ok {
			e.skips = append(e.skips, skip)
		} else if err != nil {
			e.skips = append(e.skips, broken(skipAt(generator, "the ApplicationSet %s cannot be evaluated: %v", object.name(), err)))
		}
	}
	for i, skip := range e.skips {
		e.skips[i] = skip.about(object)
	}
	return e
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
			return s.fill(text, values)
		}
		return fastTag.ReplaceAllStringFunc(text, func(tag string) string {
			if value, ok := values[strings.TrimSpace(tag[2:len(tag)-2])].(string); ok {
				return value
			}
			return tag
		}), nil
	}
}

func (s *applicationSet) application(generator node, set paramSet) (node, error) {
	spec := s.object.at("spec")
	m := &making{supply: s.supplier(set), secrets: s.object.passedSecrets()}
	templates := []node{spec.at("template")}
	for _, name := range sortedKeys(generator.values()) {
		if own := generator.at(name, "template"); own.isSet() {
			templates = append(templates, own)
		}
	}
	tree := model.Values{"apiVersion": argoGroup + "/v1alpha1", "kind": "Application"}
	for i, template := range templates {
		tree = model.Merge(tree, withoutBlanks(template.values(), i > 0))
		spots := []spot{{node: template}}
		if template.made != nil {
			spots = append(template.spots(), spot{node: template.written()})
			spots = spots[:max(len(spots)-1, 1)]
		}
		for _, at := range spots {
			m.parts = append(m.parts, partAt(at.node, cmp.Or(at.label, []string{"", "generator's template"}[min(i, 1)])))
		}
	}
	fill := s.filler(set.values)
	filled, err := fillTree(tree, fill)
	if err != nil {
		return node{}, err
	}
	tree = filled.(model.Values)
	if at := spec.at("templatePatch"); at.isSet() {
		text, err := fill(at.text())
		if err != nil {
			return node{}, err
		}
		patch, err := model.ParseDocument(at.file(), []byte(text))
		if err != nil {
			return node{}, errors.New("its templatePatch gives no YAML")
		}
		tree = mergePatch(tree, patch.Values())
		m.blind = func(path model.Path) (node, bool) {
			_, sets := model.Lookup(patch.Values(), path)
			return at.written(), sets
		}
	}
	if namespace := s.object.namespace(); namespace != "" {
		tree = model.With(tree, model.Keys("metadata", "namespace"), namespace)
	}
	return madeOf(tree, m)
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
func (s *applicationSet) supplier(set paramSet) func(string) []feed {
	return func(text string) (feeds []feed) {
		whole := model.FormatJSON([]any{s.object.at("spec", "template").value(), s.object.at("spec", "templatePatch").value()}, "")
		count := func(text, name string) (n int) {
			for _, tag := range fastTag.FindAllString(text, -1) {
				if slices.Contains(strings.FieldsFunc(tag, func(r rune) bool { return strings.ContainsRune(`{} .|"\()`, r) }), name) {
					n++
				}
			}
			return n
		}
		for _, from := range set.from {
			for key, v := range model.Walk(from.value()) {
				if name := key.Last().Key(); model.IsLeaf(v) && (text == "" || count(text, name) > 0) {
					if at := from.below(key).literal(); at.made == nil {
						feeds = append(feeds, feed{at, text != "" && count(whole, name) == 1})
					}
				}
			}
		}
		return feeds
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
