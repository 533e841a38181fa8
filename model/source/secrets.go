package source

import (
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
)

// secrets are the texts out of Secrets that went into a generated object.
type secrets struct {
	texts []string
	// variables stood for the texts in unfilled, which is the object before
	// substitution. Without them, a value is secret if it holds one of the texts.
	variables []string
	unfilled  func() any
}

// note records a variable that was filled into an object's text.
func (s *secrets) note(variable, value, object string) {
	s.variables, s.texts = append(s.variables, variable), append(s.texts, value)
	s.unfilled = sync.OnceValue(func() any { return parsedOrText(object) })
}

func parsedOrText(text string) any {
	if doc, err := model.ParseDocument("", []byte(text)); err == nil {
		return doc.Values()
	}
	return text
}

// secretsIn returns what the secret ones among some layers may pass on through a template.
func secretsIn(layers model.Layers) (s secrets) {
	for _, l := range layers {
		if !l.IsSecret() {
			continue
		}
		for _, v := range model.Walk(l.Values()) {
			if text, ok := v.(string); ok {
				s.texts = append(s.texts, text)
			}
		}
	}
	return s
}

// passedSecrets returns what an object may pass on to those that its templates give.
func (n node) passedSecrets() secrets {
	if n.made == nil {
		return secrets{}
	}
	return secrets{texts: n.made.secrets.texts}
}

// holdsSecret reports whether text from a Secret went into a value, which is at a key of the values at n.
func (n node) holdsSecret(key model.Path, value any) bool {
	if n.made == nil || n.made.secrets.texts == nil {
		return false
	}
	s := n.made.secrets
	if s.unfilled == nil {
		spelt := model.FormatJSON(value, "")
		return slices.ContainsFunc(s.texts, func(text string) bool {
			return text != "" && strings.Contains(spelt, strings.Trim(model.FormatJSON(text, ""), "\"\n"))
		})
	}
	written := s.unfilled()
	for _, step := range n.path.Join(key...) {
		if text, ok := written.(string); ok {
			written = parsedOrText(text)
		}
		inner, found := below(written, step)
		if !found { // a variable gave the key, or all that is around it
			if m, ok := written.(model.Values); ok {
				written = strings.Join(sortedKeys(m), " ")
			}
			break
		}
		written = inner
	}
	return slices.ContainsFunc(variablesIn(model.FormatJSON(written, "")), func(name string) bool { return slices.Contains(s.variables, name) })
}

func below(tree any, step model.Step) (any, bool) {
	return model.Lookup(model.Values{"": tree}, model.Path{model.Key(""), step})
}
