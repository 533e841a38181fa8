package check

import (
	"fmt"
	"path"
	"strings"

	"helm-tweak/model"
)

// refusedArgument returns the type of the value that a template function
// refused where it needs text, or "" if the symptom is something else.
func refusedArgument(s *symptom) model.Type {
	got, ok := strings.CutPrefix(s.Message, "wrong type for value; expected string; got ")
	if !ok || s.failure == nil {
		return ""
	}
	return map[string]model.Type{
		"bool": model.TypeBoolean, "float64": model.TypeNumber, "int64": model.TypeNumber, "interface {}": model.TypeNull,
		"[]interface {}": model.TypeList, "map[string]interface {}": model.TypeMap,
	}[got]
}

// wholeArgument moves the blame from an entry up to the map or list that a function refused.
func (p *pass) wholeArgument(o *observation, s *symptom, c cause) cause {
	refused := refusedArgument(s)
	for key := c.key; len(key) > 0 && (refused == model.TypeMap || refused == model.TypeList); key = key.Parent() {
		if model.TypeOf(valueAt(o.user, key)) != refused {
			continue
		}
		if cure := model.Set(key, "x1"); !key.Equal(c.key) && o.outcome(s, p.probe(o, cure)) == cured {
			return cause{key: key, cure: &cure}
		}
		break
	}
	return c
}

func explainArgument(s *symptom, c cause) string {
	if c.value == nil {
		return fmt.Sprintf("this has no value, but %s needs a string", path.Base(s.failure.Template))
	}
	return fmt.Sprintf("this is a %s, but %s needs a string", model.TypeOf(c.value), path.Base(s.failure.Template))
}
