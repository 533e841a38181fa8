package manifest

import (
	"slices"
	"strings"

	"helm-tweak/model"
)

// Secrets are the texts out of Secrets that went into a generated object.
type Secrets struct {
	Texts []string
	// At, if set, knows where they went. Otherwise a value is secret if it holds one.
	At func(model.Path) bool
}

// SecretsIn returns what the secret ones among some layers may pass on through a template.
func SecretsIn(layers model.Layers) (s Secrets) {
	for _, l := range layers {
		if !l.IsSecret() {
			continue
		}
		for _, v := range model.Walk(l.Values()) {
			if text, ok := v.(string); ok {
				s.Texts = append(s.Texts, text)
			}
		}
	}
	return s
}

// PassedSecrets returns what an object may pass on to those that its templates give.
func (n Node) PassedSecrets() Secrets {
	if n.Origin == nil {
		return Secrets{}
	}
	return Secrets{Texts: n.Origin.Secrets.Texts}
}

// HoldsSecret reports whether text from a Secret went into a value, which is at a key of the values at n.
func (n Node) HoldsSecret(key model.Path, value any) bool {
	if n.Origin == nil || n.Origin.Secrets.Texts == nil {
		return false
	}
	s := n.Origin.Secrets
	if s.At != nil {
		return s.At(n.Path.Join(key...))
	}
	spelt := model.FormatJSON(value, "")
	return slices.ContainsFunc(s.Texts, func(text string) bool {
		return text != "" && strings.Contains(spelt, strings.Trim(model.FormatJSON(text, ""), "\"\n"))
	})
}
