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
)

// A Violation is one value that a schema refuses.
type Violation struct {
	Key     model.Path
	Message string
}

// flatten turns the library's tree of errors into one violation per mistake.
// With partial set, some references accept anything, so a complaint about
// matching too much may be false.
func flatten(e *jsonschema.ValidationError, values model.Values, partial bool) []Violation {
	at := locate(e.InstanceLocation, values)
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
	case *kind.Not:
		if partial {
			return nil
		}
	case *kind.OneOf:
		if len(e.Causes) > 0 {
			return nearestAlternative(e, at, values, partial)
		} else if partial {
			return nil
		}
	case *kind.AnyOf:
		return nearestAlternative(e, at, values, partial)
	}
	if len(e.Causes) == 0 {
		return []Violation{{at, e.ErrorKind.LocalizedString(message.NewPrinter(language.English))}}
	}
	var violations []Violation
	for _, cause := range e.Causes {
		violations = append(violations, flatten(cause, values, partial)...)
	}
	return violations
}

// nearestAlternative reports the alternative that got deepest into the value,
// or, if none got into it, what each of them wanted.
func nearestAlternative(e *jsonschema.ValidationError, at model.Path, values model.Values, partial bool) []Violation {
	var nearest []Violation
	var messages []string
	for _, cause := range e.Causes {
		violations := flatten(cause, values, partial)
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
