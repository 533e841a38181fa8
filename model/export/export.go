// Package export writes values in the forms that other tools take. Each export
// is read back the way its tool would read it, and refused if that gives other
// values.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
)

// A Form is a way to hand values to a tool.
type Form string

// The forms.
const (
	Values           Form = "values"
	JSON             Form = "json"
	Set              Form = "set"
	ArgoCD           Form = "argocd"
	ArgoCDParameters Form = "argocd-parameters"
	Flux             Form = "flux"
	Terraform        Form = "terraform"
	Helmfile         Form = "helmfile"
)

// A form is all that the command, the editor and the tests know of a Form.
type form struct {
	name      Form
	doc       string
	extension string
	// write spells the values. It need not look for what the tool would spoil.
	write func(model.Values, Options) (Output, error)
	// read returns the values that the tool hands to Helm, given that text.
	read func(text string, o Options) (model.Values, error)
	// sibling, if set, is the form to offer first for a value that is refused.
	sibling Form
}

var forms = []form{
	{Values, "a values file for -f", ".yaml", writeYAML, readFile, ""},
	{JSON, "a JSON values file for -f", ".json", writeJSON, readFile, ""},
	{Set, "--set flags for a shell", ".txt", writeFlags, readFlags, ""},
	{ArgoCD, "valuesObject of an Argo CD Application", ".yaml", writeArgoCD, readArgoCD, ArgoCDParameters},
	{ArgoCDParameters, "parameters of an Argo CD Application", ".yaml", writeParameters, readParameters, ArgoCD},
	{Flux, "values of a Flux HelmRelease", ".yaml", writeFlux, readFlux, ""},
	{Terraform, "values of a Terraform helm_release", ".tf", writeTerraform, readTerraform, ""},
	{Helmfile, "values of a release in a helmfile", ".yaml", writeHelmfile, readHelmfile, ""},
}

// Options adjust an export. The zero value is valid.
type Options struct {
	// Shell is the shell that the Set form is quoted for; the default is Sh.
	Shell Shell
	// SameManifests, if set, reports whether the chart renders other values as
	// it renders the exported ones. A file gives a template 1e+06 where --set
	// gives it 1000000, so only the chart can say whether a spelling will do.
	SameManifests func(model.Values) bool
	// IsDefault, if set, reports whether the chart supplies the value at a path
	// anyway. Such a value is left out if the form cannot carry it.
	IsDefault func(model.Path) bool
	// Sources are the layers that the values come from, weakest first. The export
	// keeps their order of keys and, where the form can hold them, their comments.
	// A layer of Defaults only orders the keys that no other has.
	Sources model.Layers
	// Helm is the version that will read the export.
	Helm model.Helm

	layout model.Layout
}

// An Output is an export.
type Output struct {
	Text string // ends in a newline
	// Notes say what the user must know for the tool to get the same values.
	// They name keys, never values.
	Notes []string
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

// Write returns the values in a form. A value that the form cannot carry is a
// *Refusal.
func Write(name Form, values model.Values, o Options) (Output, error) {
	f := name.lookup()
	if f.write == nil {
		return Output{}, fmt.Errorf("no export form is called %q; choose %s", name, listed(Forms(), "or"))
	}
	o.Shell, o.layout = cmp.Or(o.Shell, Sh), model.NewLayout(values, o.Sources)
	if !slices.Contains(Shells(), o.Shell) {
		return Output{}, fmt.Errorf("no shell is called %q; choose %s", o.Shell, listed(Shells(), "or"))
	}
	out, err := f.verified(values, o)
	if err != nil && o.IsDefault != nil {
		if rest, left := f.withoutHardDefaults(values, o); len(left) > 0 {
			values = rest
			out, err = f.verified(values, o)
			out.Notes = append(out.Notes, "left out defaults that this form cannot carry and the chart supplies anyway: "+someKeys(left))
		}
	}
	if err == nil {
		return out, nil
	}
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		refusal = &Refusal{Key: f.culprit(nil, nil, values, o), Reason: "the tool would fail to read it"}
	}
	refusal.Instead = f.alternative(values, refusal.Key, o)
	return Output{}, refusal
}

// listed joins words as a sentence does.
func listed[T ~string](names []T, last string) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	if len(words) == 1 {
		return words[0]
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + last + " " + words[len(words)-1]
}

// someKeys names the first few paths, and counts the rest.
func someKeys(paths []model.Path) string {
	const few = 3
	var words []string
	for _, p := range paths[:min(len(paths), few)] {
		words = append(words, p.String())
	}
	if len(paths) > few {
		words = append(words, fmt.Sprint(len(paths)-few, " more"))
	}
	return listed(words, "and")
}
