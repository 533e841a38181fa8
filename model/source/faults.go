package source

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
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

func fix(title string, sure bool, edits ...model.Edit) Fix { return Fix{title, sure, edits} }

func (b *builder) fault(at node, f Fault) {
	f.Place = *at.entry()
	// A fix addresses the made object, and holds for a file only if that has the same there.
	if written := at.written(); !written.path.Equal(at.path) || !model.Equal(written.value(), at.value()) {
		f.Fixes = nil
	}
	b.Faults = append(b.Faults, f)
}

// rewrite returns edits that give n a new value of another type, at a key of
// that name.
func rewrite(n node, name string, value model.Edit) []model.Edit {
	if name == n.field() {
		return []model.Edit{value}
	}
	return []model.Edit{value, model.Rename(n.path, name)}
}

// asText returns the edit that turns the object at n into a string of YAML.
func asText(n node) model.Edit { return model.Set(n.path, n.doc.Text(n.path)) }

// wantText reports an object in a field that takes a string. sibling is the
// field that takes an object, if there is one.
func (b *builder) wantText(n node, sibling string) {
	if model.TypeOf(n.value()) != model.TypeMap {
		return
	}
	f := Fault{Grade: Refused, Message: fmt.Sprintf("%s must be a string of YAML, but is an object; write `%[1]s: |`", n.field())}
	if free := sibling != "" && !n.parent().at(sibling).isSet(); free {
		f.Fixes = append(f.Fixes, fix("Rename it to "+sibling, true, model.Rename(n.path, sibling)))
	}
	f.Fixes = append(f.Fixes, fix("Make it a string", len(f.Fixes) == 0, asText(n)))
	b.fault(n, f)
}

// wantObject reports a string in a field that takes an object. sibling is the
// field that takes a string, if there is one.
func (b *builder) wantObject(n node, sibling string, grade Grade, consequence string) {
	text, isText := n.value().(string)
	if !isText {
		return
	}
	f := Fault{Grade: grade, Message: fmt.Sprintf("%s must be an object, but is a string%s", n.field(), consequence)}
	if free := sibling != "" && !n.parent().at(sibling).isSet(); free {
		f.Fixes = append(f.Fixes, fix("Rename it to "+sibling, true, model.Rename(n.path, sibling)))
	}
	if edit, err := model.SetYAML(n.path, text); err == nil && (edit.Value == nil || model.TypeOf(edit.Value) == model.TypeMap) {
		f.Fixes = append(f.Fixes, fix("Make it an object", len(f.Fixes) == 0, edit))
	}
	b.fault(n, f)
}

// nulls reports the nulls in the object at n that are meant to remove a value
// of the layers so far. sibling is the field that takes a string, if any.
func (b *builder) nulls(n node, sibling string) {
	if b.dry {
		return
	}
	var below model.Values
	for key, v := range model.Walk(n.value()) {
		if v != nil || !key.UpToList().Equal(key) {
			continue
		}
		if below == nil {
			below = model.Merge(b.chart.Defaults, b.merged())
		}
		if old, _ := model.Lookup(below, key); old == nil || model.IsLeaf(old) && slices.Contains([]model.Type{model.TypeMap, model.TypeList}, model.TypeOf(old)) {
			continue
		}
		f := Fault{Grade: Suspect, Key: key, Message: fmt.Sprintf("kubectl apply strips this null from %s unless it is run with --server-side, and the default then stays", n.field())}
		if free := sibling != "" && !n.parent().at(sibling).isSet(); free {
			f.Fixes = []Fix{fix("Write the values as a string, in "+sibling, false, rewrite(n, sibling, asText(n))...)}
		}
		b.fault(n.below(key), f)
	}
}

// bareWords reports the booleans in the object at n that only YAML 1.1 knows.
// Kustomize reads YAML 1.2, and hands them on as strings.
func (b *builder) bareWords(n node) {
	if n.made != nil {
		for _, s := range n.spots() {
			b.bareWords(s.node)
		}
		return
	}
	for key, v := range model.Walk(n.value()) {
		if model.TypeOf(v) != model.TypeBoolean {
			continue
		}
		at := n.below(key)
		spelt, _ := n.doc.Scalar(at.path)
		if !spelt.Plain || strings.EqualFold(spelt.Text, fmt.Sprint(v)) {
			continue
		}
		fixes := []Fix{fix(fmt.Sprint("Use ", v), false, model.Set(at.path, "-"), model.Set(at.path, v)), fix("Quote it", false, model.Set(at.path, spelt.Text))}
		if old, _ := model.Lookup(b.chart.Defaults, key); model.TypeOf(old) == model.TypeString {
			slices.Reverse(fixes)
		} else {
			fixes[0].Sure = model.TypeOf(old) == model.TypeBoolean
		}
		b.fault(at, Fault{Grade: Suspect, Key: key, Fixes: fixes,
			Message: fmt.Sprintf("Helm reads %s as %v, but Kustomize turns it into the string %[1]q, which templates take for true", spelt.Text, v)})
	}
}

// kustomized reports whether kustomize builds the folder of the manifest.
func (v view) kustomized() bool {
	for range v.kustomizations(v.file) {
		return true
	}
	return false
}
