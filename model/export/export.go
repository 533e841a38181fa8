// Package export writes values in the forms that other tools take. Each export
// is read back the way its tool would read it, and refused if that gives other
// values.
package export

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
)

// A Form is a way to hand values to a tool.
type Form string

// The forms.
const (
	Values Form = "values"
	JSON   Form = "json"
	Set    Form = "set"
)

// Options adjust an export. The zero value is valid.
type Options struct {
	// Shell is the shell that the Set form is quoted for; the default is Sh.
	Shell Shell
	// SameManifests, if set, reports whether the chart renders other values as
	// it renders the exported ones. A file gives a template 1e+06 where --set
	// gives it 1000000, so only the chart can say whether a spelling will do.
	SameManifests func(model.Values) bool
}

// A form writes values and checks its own output.
type form struct {
	name      Form
	doc       string
	extension string
	write     func(model.Values, Options) (string, error)
}

var forms = []form{
	{Values, "a values file for -f", ".yaml", writeYAML},
	{JSON, "a JSON values file for -f", ".json", writeJSON},
	{Set, "--set flags for a shell", ".txt", writeFlags},
}

// Forms lists the forms in the order that people are offered them.
func Forms() []Form {
	names := make([]Form, len(forms))
	for i, f := range forms {
		names[i] = f.name
	}
	return names
}

func (f Form) lookup() form {
	if i := slices.IndexFunc(forms, func(known form) bool { return known.name == f }); i >= 0 {
		return forms[i]
	}
	return form{}
}

// Doc describes the form in a few words.
func (f Form) Doc() string { return f.lookup().doc }

// Extension returns the usual ending of a file in this form, with its dot.
func (f Form) Extension() string { return f.lookup().extension }

// Write returns the values in a form, ending in a newline. A value that the
// form cannot carry is a *Refusal.
func Write(f Form, values model.Values, o Options) (string, error) {
	known := f.lookup()
	if known.write == nil {
		return "", fmt.Errorf("no export form is called %q; choose %s", f, oneOf(Forms()))
	}
	return known.write(values, o)
}

func oneOf[T ~string](names []T) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// A Refusal names a value that a form cannot carry.
type Refusal struct {
	Key     model.Path
	Reason  string
	Instead Form // a form that can carry it; empty if none can
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("cannot export %s: %s", r.Key, r.Reason)
	if r.Instead != "" {
		text += fmt.Sprintf("; the form %q can carry it", r.Instead)
	}
	return text
}

// verify refuses an export that reads back as other values.
func verify(got, want model.Values, instead Form) error {
	if paths := model.Differences(got, want); len(paths) > 0 {
		return &Refusal{Key: paths[0], Reason: "it would be read back as another value", Instead: instead}
	}
	return nil
}
