package source

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
)

// variables are those of one Flux Kustomization's postBuild. Nil is none.
type variables struct {
	known map[string]variable
	// open says that a source cannot be read here, so that any name may be defined.
	open bool
	uses map[string]int // of each place that defines one, in the whole cluster
}

type variable struct {
	text   string
	at     node // not set if no file spells it
	secret bool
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
func (c *cluster) variablesOf(k node) *variables {
	post := k.at("spec", "postBuild")
	v := &variables{known: map[string]variable{}, uses: c.uses}
	define := func(data node, encoded, secret bool) {
		for name, text := range data.textMap() {
			at := data.at(name).literal()
			if plain, err := base64.StdEncoding.DecodeString(text); encoded && err == nil {
				text = string(plain)
			}
			if isEncrypted(text) {
				text = "${" + name + "}"
			}
			if at.made != nil || at.text() != text {
				at = node{}
			}
			v.known[name] = variable{strings.ReplaceAll(text, "\n", ""), at, secret || data.at(name).holdsSecret(nil, text)}
		}
	}
	for _, ref := range post.at("substituteFrom").items() {
		object, found := c.find("v1", ref.kind(), k.namespace(), ref.at("name").text())
		v.open = v.open || !found
		define(object.at("data"), ref.kind() == "Secret", ref.kind() == "Secret")
		define(object.at("stringData"), false, true)
	}
	define(post.at("substitute"), false, false)
	if len(v.known) == 0 && !v.open && post.at("substituteStrategy").text() != "Always" {
		return nil
	}
	return v
}

// count notes an object's uses of the variables.
func (v *variables) count(o *built) {
	if v == nil || o.exempt {
		return
	}
	for _, name := range variablesIn(o.text) {
		if at := v.known[name].at; at.doc != nil {
			v.uses[at.key()]++
		}
	}
}

// fill returns an object's text after substitution, and notes in m what it
// used. A variable whose value cannot be known here stays as it is written.
func (v *variables) fill(o *built, m *making) (string, error) {
	if v == nil || o.exempt || !strings.Contains(o.text, "$") {
		return o.text, nil
	}
	var defaulted []string
	for _, found := range variableDefault.FindAllStringSubmatch(o.text, -1) {
		defaulted = append(defaulted, found[1])
	}
	m.supply = func(text string) (feeds []feed) {
		for _, name := range variablesIn(cmp.Or(text, o.text)) {
			if at := v.known[name].at; at.doc != nil {
				feeds = append(feeds, feed{at, v.uses[at.key()] == 1})
			}
		}
		return feeds
	}
	text, err := envsubst.Eval(o.text, func(name string) (string, bool) {
		known, ok := v.known[name]
		if known.secret {
			m.secrets.note(name, known.text, o.text)
		}
		switch {
		case ok, slices.Contains(defaulted, name):
		case v.open:
			return "${" + name + "}", true
		default:
			m.undefined = append(m.undefined, name)
		}
		return known.text, true
	})
	if err != nil {
		return "", fmt.Errorf("Flux cannot substitute its variables: %w", err) //nolint:staticcheck // a name
	}
	return text, nil
}
