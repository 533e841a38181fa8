package flux

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/envsubst"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
)

// variables are those of one Flux Kustomization's postBuild. Nil is none.
type variables struct {
	known map[string]variable
	// open says that a source cannot be read here, so that any name may be defined.
	open bool
	// encrypted says that some variable is.
	encrypted bool
	uses      map[string]int // of each place that defines one, in the whole cluster
}

type variable struct {
	text   string
	at     manifest.Node // not set if no file spells it
	secret bool
	// encrypted says that the text is the variable's own name, in place of its value.
	encrypted bool
}

var (
	variableName    = regexp.MustCompile(`\$\$|\$\{#?([A-Za-z_]\w*)`)
	variableDefault = regexp.MustCompile(`\$\{([A-Za-z_]\w*)(?::=|:-|=)`)
)

func variablesIn(text string) (names []string) {
	for _, m := range variableName.FindAllStringSubmatch(text, -1) {
		if m[1] != "" {
			names = append(names, m[1])
		}
	}
	return names
}

// variablesOf reads a Kustomization's postBuild from what the cluster has so far.
func (e *evaluation) variablesOf(k manifest.Node) *variables {
	post := k.At("spec", "postBuild")
	v := &variables{known: map[string]variable{}, uses: e.uses}
	define := func(data manifest.Node, encoded, secret bool) {
		for name, text := range data.TextMap() {
			at := data.At(name).Literal()
			if plain, err := base64.StdEncoding.DecodeString(text); encoded && err == nil {
				text = string(plain)
			}
			encrypted := release.IsEncrypted(text)
			if encrypted {
				text, v.encrypted = "${"+name+"}", true
			}
			if at.Origin != nil || at.Text() != text {
				at = manifest.Node{}
			}
			v.known[name] = variable{strings.ReplaceAll(text, "\n", ""), at, secret || data.At(name).HoldsSecret(nil, text), encrypted}
		}
	}
	for _, ref := range post.At("substituteFrom").Items() {
		object, found := e.Find("v1", ref.Kind(), k.Namespace(), ref.At("name").Text())
		v.open, e.suppliers[ref.At("name").Text()] = v.open || !found, true
		e.noteStructure(object)
		define(object.At("data"), ref.Kind() == "Secret", ref.Kind() == "Secret")
		define(object.At("stringData"), false, true)
	}
	define(post.At("substitute"), false, false)
	if len(v.known) == 0 && !v.open && post.At("substituteStrategy").Text() != "Always" {
		return nil
	}
	return v
}

// isUnknown reports whether a variable may have a value that cannot be read here.
func (v *variables) isUnknown(name string) bool {
	known, ok := v.known[name]
	return known.encrypted || !ok && v.open
}

// count notes an object's uses of the variables.
func (v *variables) count(o *kustomize.Object) {
	if v == nil || isExempt(o) {
		return
	}
	for _, name := range variablesIn(o.Text) {
		if at := v.known[name].at; at.Doc != nil {
			v.uses[at.Key()]++
		}
	}
}

// fill returns an object's text after substitution, and notes in m what it
// used. A variable whose value cannot be known here stays as it is written.
func (v *variables) fill(o *kustomize.Object, m *manifest.Origin) (string, error) {
	if v == nil || isExempt(o) {
		return o.Text, nil
	}
	if v.open || v.encrypted {
		m.Fills = func(text string) bool { return slices.ContainsFunc(variablesIn(text), v.isUnknown) }
	}
	if !strings.Contains(o.Text, "$") {
		return o.Text, nil
	}
	var defaulted, undefined, secret []string
	for _, found := range variableDefault.FindAllStringSubmatch(o.Text, -1) {
		defaulted = append(defaulted, found[1])
	}
	m.Variables = func(text string) (suppliers []manifest.Variable) {
		for _, name := range variablesIn(cmp.Or(text, o.Text)) {
			if at := v.known[name].at; at.Doc != nil {
				suppliers = append(suppliers, manifest.Variable{At: at, Exclusive: v.uses[at.Key()] == 1})
			}
		}
		return suppliers
	}
	text, err := envsubst.Eval(o.Text, func(name string) (string, bool) {
		known, ok := v.known[name]
		if known.secret {
			secret, m.Secrets.Texts = append(secret, name), append(m.Secrets.Texts, known.text)
		}
		switch {
		case ok, slices.Contains(defaulted, name):
		case v.open:
			return "${" + name + "}", true
		default:
			undefined = append(undefined, name)
		}
		return known.text, true
	})
	if err != nil {
		return "", fmt.Errorf("Flux cannot substitute its variables: %w", err) //nolint:staticcheck // a name
	}
	m.Warnings = func(text string) (messages []string) {
		for _, name := range variablesIn(text) {
			if slices.Contains(undefined, name) {
				messages = append(messages, fmt.Sprintf("no postBuild source defines %s, so Flux leaves it empty, or fails since kustomize-controller 1.9; write $${%[1]s} to keep the text", name))
			}
		}
		return messages
	}
	unfilled := sync.OnceValue(func() any { return parsedOrText(o.Text) })
	m.Secrets.At = func(path model.Path) bool {
		return slices.ContainsFunc(variablesAt(unfilled(), path), func(name string) bool { return slices.Contains(secret, name) })
	}
	return text, nil
}

// variablesAt returns the variables that go into the value at a path of an
// object. The path may lead into YAML that a string holds.
func variablesAt(written any, path model.Path) []string {
	for _, step := range path {
		if text, ok := written.(string); ok {
			written = parsedOrText(text)
		}
		inner, found := model.Lookup(model.Values{"": written}, model.Path{model.Key(""), step})
		if !found { // a variable gave the key, or all that is around it
			if m, ok := written.(model.Values); ok {
				written = strings.Join(slices.Sorted(maps.Keys(m)), " ")
			}
			break
		}
		written = inner
	}
	return variablesIn(model.FormatJSON(written, ""))
}

// isExempt reports whether an object asks to be left as it is.
func isExempt(o *kustomize.Object) bool {
	const key = kustomizeGroup + "/substitute"
	return o.Labels[key] == "disabled" || o.Annotations[key] == "disabled"
}

func parsedOrText(text string) any {
	if doc, err := model.ParseDocument("", []byte(text)); err == nil {
		return doc.Values()
	}
	return text
}
