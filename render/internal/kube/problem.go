// Package kube says what a strictly validating Kubernetes API server would
// refuse in a rendered document, without a server. It knows nothing of values
// or charts.
package kube

//go:generate go run ./gen

import (
	"encoding/json"
	"fmt"
	"strings"

	"helm-tweak/model"
)

// The rules that problems are reported under.
const (
	RuleAnnotation = "annotation"
	RuleDocument   = "document"
	RuleField      = "field"
	RuleLabel      = "label"
	RuleName       = "name"
	RuleQuantity   = "quantity"
	RuleReference  = "reference"
	RuleType       = "type"
)

// A Fault is the way in which a field is wrong.
type Fault int

// The faults.
const (
	BadValue  Fault = iota // the value is of the right type, but not allowed
	BadKey                 // the map key is not allowed
	WrongType              // the value is not of the type Problem.Want
	Unknown                // the type has no such field
	Missing                // the field is absent or empty
	Conflict               // the field cannot go with the Related ones
	Duplicate              // the value was already given at Related
	Unserved               // the cluster's version does not have the API
	Dangling               // the value names something that is not there
)

// A Shape is a JSON type, as a phrase for messages.
type Shape string

// The shapes.
const (
	String  Shape = "a string"
	Integer Shape = "a whole number"
	Number  Shape = "a number"
	Boolean Shape = "true or false"
	List    Shape = "a list"
	Map     Shape = "a map"
)

// A Problem is one thing wrong with one field.
type Problem struct {
	Rule    string
	Fault   Fault
	Warning bool         // the server accepts it
	Field   model.Path   // from the root of the object
	Related []model.Path // other fields that take part in the fault
	Value   any          // what stands at Field, if anything
	Message string       // one sentence; it spells values only through Show

	Want    Shape      // for WrongType
	Use     []any      // likely replacements for the value or, for BadKey, the key
	Sure    bool       // the first of Use is the only reading
	Belongs model.Path // for Unknown: the field that was probably meant
}

// Show spells a value for a message: on one line, short, and quoted unless it
// is a plain word. Maps and lists are only named.
func Show(value any) string {
	const limit = 60
	switch v := value.(type) {
	case map[string]any:
		return string(Map)
	case []any:
		return string(List)
	case string:
		if runes := []rune(v); len(runes) > limit {
			v = string(runes[:limit-20]) + "…"
		}
		return fmt.Sprintf("%q", v)
	case nil, float64:
		text, _ := json.Marshal(v)
		return string(text)
	}
	return fmt.Sprint(value)
}

// Describe names a value with its type, as in "the number 5".
func Describe(value any) string {
	switch value.(type) {
	case string:
		return "the string " + Show(value)
	case bool:
		return "the boolean " + Show(value)
	case int64, float64:
		return "the number " + Show(value)
	}
	return Show(value)
}

// Either joins words as in "a, b or c".
func Either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// FieldName names a field by its last key and the indexes after it.
func FieldName(field model.Path) string {
	for i := len(field) - 1; i >= 0; i-- {
		if !field[i].IsIndex() {
			return field[i].Key() + field[i+1:].String()
		}
	}
	return "the document"
}
