package release

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// A Grade says what a fault leads to.
type Grade int

// The grades.
const (
	Refused   Grade = iota // the cluster or the controller refuses the manifest
	Suspect                // it is accepted, and almost surely not what was meant
	Unchecked              // values exist that cannot be read here
	Optional               // such values may exist
)

// A Fault is a way in which a manifest fails to pass its values to Helm.
type Fault struct {
	Grade   Grade
	Message string
	Quoted  string     // the part of Message that comes from a value, which may be secret
	Key     model.Path // the values key that it is about, if it is about one
	Place   model.Entry
	Fixes   []Fix
	// NeedsChart says that it was judged by the chart's files.
	NeedsChart bool
}

// A Fix is edits to the document of its fault's Place.
type Fix struct {
	Title string
	Sure  bool // the only reading of the mistake
	Edits []model.Edit
}

// NewFix returns a fix. sure says that it is the only reading of the mistake.
func NewFix(title string, sure bool, edits ...model.Edit) Fix { return Fix{title, sure, edits} }

// Report adds a fault at the place where a node is written.
func (b *Builder) Report(at manifest.Node, f Fault) {
	f.Place = *at.Entry()
	// A fix addresses the generated object, and holds for a file only if that has the same there.
	if written := at.Written(); !written.Path.Equal(at.Path) || !model.Equal(written.Value(), at.Value()) {
		f.Fixes = nil
	}
	b.Values.Faults = append(b.Values.Faults, f)
}

// rewrite returns edits that give n a new value of another type, at a key of
// that name.
func rewrite(n manifest.Node, name string, value model.Edit) []model.Edit {
	if name == n.Field() {
		return []model.Edit{value}
	}
	return []model.Edit{value, model.Rename(n.Path, name)}
}

// asText returns the edit that turns the object at n into a string of YAML.
func asText(n manifest.Node) model.Edit { return model.Set(n.Path, n.Doc.Text(n.Path)) }

// CheckIsText reports an object in a field that takes a string. sibling is the
// field that takes an object, if there is one.
func (b *Builder) CheckIsText(n manifest.Node, sibling string) {
	if model.TypeOf(n.Value()) != model.TypeMap {
		return
	}
	f := Fault{Grade: Refused, Message: fmt.Sprintf("%s must be a string of YAML, but is an object; write `%[1]s: |`", n.Field())}
	if free := sibling != "" && !n.Parent().At(sibling).IsSet(); free {
		f.Fixes = append(f.Fixes, NewFix("Rename it to "+sibling, true, model.Rename(n.Path, sibling)))
	}
	f.Fixes = append(f.Fixes, NewFix("Make it a string", len(f.Fixes) == 0, asText(n)))
	b.Report(n, f)
}

// CheckIsObject reports a string in a field that takes an object. sibling is the
// field that takes a string, if there is one.
func (b *Builder) CheckIsObject(n manifest.Node, sibling string, grade Grade, consequence string) {
	text, isText := n.Value().(string)
	if !isText {
		return
	}
	f := Fault{Grade: grade, Message: fmt.Sprintf("%s must be an object, but is a string%s", n.Field(), consequence)}
	if free := sibling != "" && !n.Parent().At(sibling).IsSet(); free {
		f.Fixes = append(f.Fixes, NewFix("Rename it to "+sibling, true, model.Rename(n.Path, sibling)))
	}
	if edit, err := model.SetYAML(n.Path, text); err == nil && (edit.Value == nil || model.TypeOf(edit.Value) == model.TypeMap) {
		f.Fixes = append(f.Fixes, NewFix("Make it an object", len(f.Fixes) == 0, edit))
	}
	b.Report(n, f)
}

// CheckNulls reports the nulls in the object at n that are meant to remove a value
// of the layers so far. sibling is the field that takes a string, if any.
func (b *Builder) CheckNulls(n manifest.Node, sibling string) {
	if b.Dry {
		return
	}
	var below model.Values
	for key, v := range model.Walk(n.Value()) {
		if v != nil || !key.UpToList().Equal(key) {
			continue
		}
		if below == nil {
			below = model.Merge(b.Chart.Defaults, b.merged())
		}
		if old, _ := model.Lookup(below, key); old == nil || model.IsLeaf(old) && slices.Contains([]model.Type{model.TypeMap, model.TypeList}, model.TypeOf(old)) {
			continue
		}
		f := Fault{Grade: Suspect, Key: key, Message: fmt.Sprintf("kubectl apply strips this null from %s unless it is run with --server-side, and the default then stays", n.Field())}
		if free := sibling != "" && !n.Parent().At(sibling).IsSet(); free {
			f.Fixes = []Fix{NewFix("Write the values as a string, in "+sibling, false, rewrite(n, sibling, asText(n))...)}
		}
		b.Report(n.Below(key), f)
	}
}

// CheckBareWords reports the booleans in the object at n that only YAML 1.1 knows.
// Kustomize reads YAML 1.2, and hands them on as strings.
func (b *Builder) CheckBareWords(n manifest.Node) {
	if n.Origin != nil {
		for _, s := range n.PartValues() {
			b.CheckBareWords(s.Node)
		}
		return
	}
	for key, v := range model.Walk(n.Value()) {
		if model.TypeOf(v) != model.TypeBoolean {
			continue
		}
		at := n.Below(key)
		spelt, _ := n.Doc.Scalar(at.Path)
		if !spelt.Plain || strings.EqualFold(spelt.Text, fmt.Sprint(v)) {
			continue
		}
		fixes := []Fix{NewFix(fmt.Sprint("Use ", v), false, model.Set(at.Path, "-"), model.Set(at.Path, v)), NewFix("Quote it", false, model.Set(at.Path, spelt.Text))}
		if old, _ := model.Lookup(b.Chart.Defaults, key); model.TypeOf(old) == model.TypeString {
			slices.Reverse(fixes)
		} else {
			fixes[0].Sure = model.TypeOf(old) == model.TypeBoolean
		}
		b.Report(at, Fault{Grade: Suspect, Key: key, Fixes: fixes,
			Message: fmt.Sprintf("Helm reads %s as %v, but Kustomize turns it into the string %[1]q, which templates take for true", spelt.Text, v)})
	}
}
