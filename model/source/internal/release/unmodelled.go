package release

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// Fields is a table of a tool's fields that are modelled, or known not to affect a
// release. It need not go deeper than that takes.
type Fields struct {
	names []string
	below map[string]Fields
}

// Known returns the table of some names, which spaces separate.
func Known(names ...string) Fields { return Fields{names: strings.Fields(strings.Join(names, " "))} }

// With adds a field whose own fields, or those of its items, have a table too.
func (f Fields) With(name string, inner Fields) Fields {
	below := map[string]Fields{name: inner}
	maps.Copy(below, f.below)
	return Fields{f.names, below}
}

// Others returns the fields of a map that are set and not in the table. False and empty count as unset.
func (f Fields) Others(n manifest.Node) (others []manifest.Node) {
	var names []string
	for name, v := range n.Values() {
		if !slices.Contains(f.names, name) && !isZero(v) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		inner, known := f.below[name]
		if !known {
			others = append(others, n.At(name))
			continue
		}
		for _, each := range append(n.At(name).Items(), n.At(name)) {
			others = append(others, inner.Others(each)...)
		}
	}
	return others
}

func isZero(v any) bool {
	switch v := v.(type) {
	case model.Values:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return v == nil || v == false || v == ""
}

// An Unmodelled is a field that may change a release, and that is not applied here.
type Unmodelled struct {
	Field string
	Place
}

// Unmodelled lists the release's such fields. Values has a fault for each.
func (r *Release) Unmodelled() (fields []Unmodelled) {
	for _, at := range r.Decl.Unmodelled {
		fields = append(fields, unmodelledAt(at))
	}
	return fields
}

func unmodelledAt(at manifest.Node) Unmodelled {
	return Unmodelled{at.Field(), Place{at.File(), at.Line()}}
}

// UnmodelledChanges returns the unmodelled fields that only one of two versions of a
// release has, or that differ in their value or in a file which they name. With
// any, the two may differ even if they render the same.
func UnmodelledChanges(before, after *Release) (changes []Unmodelled) {
	return slices.Concat(
		changedFields(before.Decl.Unmodelled, after.Decl.Unmodelled, func(old, now manifest.Node) bool {
			return slices.EqualFunc(before.contentsNamedBy(old), after.contentsNamedBy(now), bytes.Equal)
		}),
		changedFields(before.Decl.Placement, after.Decl.Placement, func(_, _ manifest.Node) bool { return true }))
}

// changedFields returns those that the other side has no equal of. alike is a further test of that.
func changedFields(before, after []manifest.Node, alike func(old, now manifest.Node) bool) (changes []Unmodelled) {
	left := slices.Clone(before)
	for _, now := range after {
		i := slices.IndexFunc(left, func(old manifest.Node) bool {
			return old.Field() == now.Field() && model.Equal(old.Value(), now.Value()) && alike(old, now)
		})
		if i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			changes = append(changes, unmodelledAt(now))
		}
	}
	for _, old := range left {
		if gone := unmodelledAt(old); !slices.ContainsFunc(changes, func(c Unmodelled) bool { return c.Field == gone.Field && c.File == gone.File }) {
			changes = append(changes, gone)
		}
	}
	return changes
}

func (r *Release) contentsNamedBy(at manifest.Node) (contents [][]byte) {
	for _, file := range r.filesNamedBy(at) {
		data, _ := r.Decl.View.Read(file) // one that cannot be read is as good as empty
		contents = append(contents, data)
	}
	return contents
}

// filesNamedBy takes each text in a field for a path from the field's own file. A folder stands for all that it holds.
func (r *Release) filesNamedBy(at manifest.Node) (files []string) {
	t := r.Decl.View.Tree
	for _, v := range model.Walk(model.Values{"": at.Value()}) {
		name, _ := v.(string)
		if name == "" || strings.Contains(name, "\n") {
			continue
		}
		if _, path, named := strings.Cut(name, "="); named && path != "" && !t.Exists(t.Beside(at.File(), name)) { // as in a generator's key=file
			name = path
		}
		switch file := t.Beside(at.File(), name); {
		case !t.Exists(file) || t.LeadsOut(file):
		case t.IsFolder(file):
			files = append(files, t.FilesIn(file)...)
		default:
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

func (b *Builder) reportUnmodelled(r *Release) {
	for _, at := range r.Decl.Unmodelled {
		f := Fault{Grade: Optional, Message: fmt.Sprintf("%s may change the release, which is shown and checked without it", unmodelledAt(at).Field)}
		if name := at.Field(); name != "values" && levenshtein.ComputeDistance(strings.ToLower(name), "values") <= 1 {
			f = Fault{Grade: Suspect, Message: fmt.Sprintf("there is no field %s, so Helm gets nothing of it; did you mean values?", name)}
		}
		b.Report(at, f)
	}
}
