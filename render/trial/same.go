// Package trial renders a release with a value changed, and says what came of
// it: where a marker lands, and whether the output is the same.
package trial

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/yaml"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
)

// Same reports whether two renders give the same output: both fail or neither
// does, and they hold the same objects with the same content. The order of
// documents and of keys, comments, quoting and the names of templates do not count.
//
// Nor do generated values: random strings, certificates, times, and checksums
// of them. One Renderer holds those still, even across a Switch, so between
// its results every line is compared. Otherwise a line that is generated on both
// sides is left out whole. Helm's engine does not say which lines those are, so
// results of Renderer.Exact differ if the chart generates any.
//
// Two failures are the same if what did render is. That proves little about
// what did not.
func Same(a, b *render.Result) bool { return same(a, b, object.equals) }

// SameButDigests is Same for asking whether a value has any effect of its own.
// A chart that puts a checksum of all its values on a pod gives every key that
// one. It does restart the pod, so this is no test of whether an edit is harmless.
func SameButDigests(a, b *render.Result) bool {
	return same(a, b, func(x, y object) bool { return x.Kind == y.Kind && linesDifferByDigests(x.Text, y.Text) || x.equals(y) })
}

func same(a, b *render.Result, equal func(x, y object) bool) bool {
	if (a.Failure == nil) != (b.Failure == nil) {
		return false
	}
	onlyA, onlyB := Unshared(a.Manifests, b.Manifests)
	skipGenerated := !a.SharesGenerated(b)
	ours, theirs := objectsOf(onlyA, skipGenerated), objectsOf(onlyB, skipGenerated)
	if len(ours) != len(theirs) {
		return false
	}
	for _, o := range ours {
		i := slices.IndexFunc(theirs, func(other object) bool { return equal(o, other) })
		if i < 0 {
			return false
		}
		theirs = slices.Delete(theirs, i, i+1)
	}
	return true
}

// Unshared returns the manifests of each side whose text the other lacks. Only those need to be parsed.
func Unshared(a, b []*render.Manifest) (onlyA, onlyB []*render.Manifest) {
	for len(a) > 0 && len(b) > 0 && a[0].Text == b[0].Text {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1].Text == b[len(b)-1].Text {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return lacking(a, b), lacking(b, a)
}

func lacking(own, other []*render.Manifest) (rest []*render.Manifest) {
	count := make(map[string]int, len(other))
	for _, m := range other {
		count[m.Text]++
	}
	for _, m := range own {
		if count[m.Text]--; count[m.Text] < 0 {
			rest = append(rest, m)
		}
	}
	return rest
}

// An object is a manifest that is parsed on first use.
type object struct {
	*render.Manifest
	content func() model.Values // nil if it is not one YAML map
}

// objectsOf leaves out the documents that hold only comments.
func objectsOf(manifests []*render.Manifest, skipGenerated bool) (objects []object) {
	for _, m := range manifests {
		o := object{m, sync.OnceValue(func() model.Values { return contentOf(m, skipGenerated) })}
		if m.Kind != "" || o.content() == nil || len(o.content()) > 0 {
			objects = append(objects, o)
		}
	}
	return objects
}

func (o object) equals(other object) bool {
	mayBeOne := o.Kind == other.Kind && (o.Name == other.Name || o.HasGenerated())
	return mayBeOne && o.content() != nil && reflect.DeepEqual(o.content(), other.content())
}

// generated stands for a scalar with generated lines, and holds its other lines.
type generated string

// contentOf reads a manifest as the API server would, which keeps large integers whole.
func contentOf(m *render.Manifest, skipGenerated bool) model.Values {
	content := model.Values{}
	// The line break that Helm adds becomes part of a block of text at the end.
	if m.CRD || yaml.Unmarshal([]byte(m.Text+"\n"), &content) != nil {
		return nil
	}
	if content == nil {
		return model.Values{}
	}
	if !skipGenerated || !m.HasGenerated() {
		return content
	}
	outline := fields.Parse(m.Text)
	for s := range outline.All() {
		var fixed strings.Builder
		found := false
		for n, last := s.Lines(); n <= last; n++ {
			if !m.Generated(n) {
				fixed.WriteString(outline.Line(n) + "\n")
			} else if found = true; !m.Generated(n-1) || fixed.Len() == 0 { // a certificate's length varies
				fixed.WriteString("\x00")
			}
		}
		if _, present := model.Lookup(content, s.Path); found && present {
			content = model.With(content, s.Path, generated(fixed.String()))
		}
	}
	return content
}
