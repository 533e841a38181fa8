package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"helm-tweak/model"
	"helm-tweak/render/internal/spelling"
)

// A Violation is one value that a schema refuses.
type Violation struct {
	Key     model.Path
	Message string
}

var yamlTypes = strings.NewReplacer("object", "map", "array", "list")

// A refusal is a schema and the values that it refused.
type refusal struct {
	*Schema
	values, defaults model.Values
}

// flatten turns the library's tree of errors into one violation per mistake.
// around holds the errors that e is a cause of.
func (r refusal) flatten(e *jsonschema.ValidationError, around []*jsonschema.ValidationError) []Violation {
	at, around := locate(e.InstanceLocation, r.values), append(slices.Clip(around), e)
	// Where some references accept anything, a complaint about matching too much may be false.
	partial := len(r.Skipped) > 0
	each := func(names []string, text string) (violations []Violation) {
		for _, name := range names {
			violations = append(violations, Violation{at.Child(name), text})
		}
		return violations
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, "required, but missing")
	case *kind.AdditionalProperties:
		return each(k.Properties, "not a key that the schema allows")
	case *kind.PropertyNames:
		return each([]string{k.Property}, "not a name that the schema allows")
	case *kind.Type:
		return []Violation{{at, yamlTypes.Replace("got " + k.Got + ", want " + strings.Join(k.Want, " or "))}}
	case *kind.Pattern:
		return []Violation{{at, r.wrongForm(k, at, around)}}
	case *kind.Not:
		if partial {
			return nil
		}
	case *kind.OneOf:
		if len(e.Causes) > 0 {
			return r.nearestAlternative(e, at, around)
		} else if partial {
			return nil
		}
	case *kind.AnyOf:
		return r.nearestAlternative(e, at, around)
	}
	if len(e.Causes) == 0 {
		return []Violation{{at, e.ErrorKind.LocalizedString(message.NewPrinter(language.English))}}
	}
	var violations []Violation
	for _, cause := range e.Causes {
		violations = append(violations, r.flatten(cause, around)...)
	}
	return violations
}

// wrongForm takes its example from the schemas that led to the pattern, or from the defaults.
func (r refusal) wrongForm(k *kind.Pattern, at model.Path, around []*jsonschema.ValidationError) string {
	var samples []any
	var accepts func(string) bool
	for _, e := range around {
		if len(e.InstanceLocation) < len(at) {
			continue
		}
		s, err := r.compiler.Compile(e.SchemaURL) // it is compiled already
		if err != nil {
			continue
		}
		if samples = append(samples, s.Examples...); s.Default != nil {
			samples = append(samples, *s.Default)
		}
		accepts = func(text string) bool { return s.Validate(text) == nil }
	}
	initial, _ := model.Lookup(r.defaults, at)
	return "it " + spelling.WrongForm(k.Got, k.Want, append(samples, initial), accepts)
}

// nearestAlternative reports the alternative that got deepest into the value,
// or, if none got into it, what each of them wanted.
func (r refusal) nearestAlternative(e *jsonschema.ValidationError, at model.Path, around []*jsonschema.ValidationError) []Violation {
	var nearest []Violation
	var messages []string
	for _, cause := range e.Causes {
		violations := r.flatten(cause, around)
		if len(violations) == 0 {
			return nil
		}
		if nearest == nil || len(violations[0].Key) > len(nearest[0].Key) {
			nearest = violations
		}
		text := violations[0].Message
		if len(messages) > 0 && strings.HasPrefix(text, "got ") && strings.HasPrefix(messages[len(messages)-1], "got ") {
			_, wanted, _ := strings.Cut(text, ", want ")
			messages[len(messages)-1] += " or " + wanted
		} else if !slices.Contains(messages, text) {
			messages = append(messages, text)
		}
	}
	if len(nearest) > 0 && len(nearest[0].Key) > len(at) {
		return nearest
	}
	return []Violation{{at, strings.Join(messages, "; or ")}}
}

func locate(tokens []string, tree any) model.Path {
	var p model.Path
	for _, token := range tokens {
		step := model.Key(token)
		if _, isList := tree.([]any); isList {
			i, _ := strconv.Atoi(token)
			step = model.Index(i)
		}
		p = append(p, step)
		tree, _ = model.Lookup(tree, model.Path{step})
	}
	return p
}
