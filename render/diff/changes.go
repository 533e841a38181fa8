package diff

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/manifest"
	"helm-tweak/render/secret"
	"helm-tweak/render/trial"
	"helm-tweak/render/upgrade"
)

// A Kind says what happens to a resource.
type Kind string

// The kinds of change.
const (
	Created Kind = "added"
	Changed Kind = "changed"
	Deleted Kind = "removed"
)

// A Change is one resource that differs.
type Change struct {
	Resource string // Kind/name, or Kind/namespace/name outside the release's namespace
	Kind     Kind
	Hunks    string   // of a unified diff, without the file names
	Refused  []string // why an upgrade would fail
	Lost     []string // the data that it would destroy
	// Keys are the values behind the change. Only Versions gives them.
	Keys []model.Path
	// Explanation is nil unless Explained gives it.
	Explanation *Explanation
}

// Options adjust a comparison.
type Options struct {
	ShowSecrets bool
	// Decode shows a Secret's data as text, where secrets are shown.
	Decode bool
	// Values are those of both sides. They show which texts are secret outside
	// Secrets and the fields that are named so.
	Values []secret.Values
	// Namespace is the release's, which objects without one go to.
	Namespace string
	// Hazards, if set, are those of the upgrade. Otherwise they are worked out for helm upgrade.
	Hazards []upgrade.Hazard
}

// An object is one parsed document of a render.
type object struct {
	name, group string
	manifest    *render.Manifest
	doc         *model.Document
	root        model.Path // in the manifest: empty, unless it is an item of a List
	values      model.Values
}

// Resources compares two renders object by object. Key order, comments and
// quoting are not changes.
func Resources(before, after []*render.Manifest, o Options) []Change {
	return resources(before, after, o, func(*Change, *object, *object, writer) {})
}

// A writer returns two versions of an object as they are shown. Either may be nil.
type writer func(old, now *object) (a, b string)

// resources lets complete add to each change.
func resources(before, after []*render.Manifest, o Options, complete func(c *Change, old, now *object, write writer)) []Change {
	gone, come := trial.Unshared(before, after)
	var olds, news []object
	for _, m := range gone {
		olds = append(olds, objectsOf(m, o)...)
	}
	for _, m := range come {
		news = append(news, objectsOf(m, o)...)
	}
	var redactor *secret.Redactor
	if !o.ShowSecrets && len(news)+len(olds) > 0 {
		redactor = secret.NewRedactor(slices.Concat(before, after), o.Values...)
	}
	if o.Hazards == nil {
		o.Hazards = upgrade.Compare(upgrade.Side{Manifests: gone, Namespace: o.Namespace}, upgrade.Side{Manifests: come, Namespace: o.Namespace}, upgrade.Method{})
	}
	var changes []Change
	write := func(old, now *object) (a, b string) { return written(old, now, redactor, o.Decode) }
	add := func(old, now *object) {
		if c := compare(old, now, write); c.Hunks != "" {
			complete(&c, old, now, write)
			c.take(o.Hazards, cmp.Or(now, old), redactor)
			changes = append(changes, c)
		}
	}
	pairs := manifest.Pair(news, olds, manifest.Criterion[object]{Key: func(o object) string { return o.group + "\x00" + o.name }})
	matched := make([]bool, len(olds))
	for i, j := range pairs {
		var old *object
		if j >= 0 {
			old, matched[j] = &olds[j], true
		}
		add(old, &news[i])
	}
	for i := range olds {
		if !matched[i] {
			add(&olds[i], nil)
		}
	}
	return changes
}

// take adds the grave hazards of the change's object.
func (c *Change) take(hazards []upgrade.Hazard, o *object, redactor *secret.Redactor) {
	for _, h := range hazards {
		if h.Grade == upgrade.Notable || h.Object.Kind != upgrade.Text(o.doc.Values(), "kind") || h.Object.Name != upgrade.Text(o.doc.Values(), "metadata", "name") {
			continue
		}
		list := &c.Refused
		if h.Rule == upgrade.RuleDataLoss {
			list = &c.Lost
		}
		if redactor != nil {
			h.Message = redactor.Message(h.Message)
		}
		if !slices.Contains(*list, h.Message) {
			*list = append(*list, h.Message)
		}
	}
}

func objectsOf(m *render.Manifest, o Options) (objects []object) {
	docs, _ := model.ParseDocuments(m.Template, []byte(m.Text)) // Helm has parsed it already
	for _, doc := range docs {
		objects = append(objects, objectsIn(m, doc, nil, o)...)
	}
	return objects
}

// objectsIn returns the object that a document is, or the items of a List.
func objectsIn(m *render.Manifest, doc *model.Document, root model.Path, o Options) (objects []object) {
	text := func(keys ...string) string { return upgrade.Text(doc.Values(), keys...) }
	if items, has := doc.Values()["items"].([]any); text("kind") == "List" || has && strings.HasSuffix(text("kind"), "List") {
		for i := range items {
			if item, err := doc.Sub(model.Keys("items").Item(i)); err == nil {
				objects = append(objects, objectsIn(m, item, root.Child("items").Item(i), o)...)
			}
		}
		return objects
	}
	if len(doc.Values()) == 0 {
		return nil
	}
	namespace := text("metadata", "namespace")
	if namespace == cmp.Or(o.Namespace, render.DefaultNamespace) {
		namespace = ""
	}
	name := cmp.Or(path.Join(text("kind"), namespace, text("metadata", "name")), m.Template)
	return []object{{name, path.Dir(text("apiVersion")), m, doc, root, doc.Values()}}
}

func compare(old, now *object, write writer) Change {
	c := Change{Resource: cmp.Or(now, old).name, Kind: Changed}
	if old == nil {
		c.Kind = Created
	} else if now == nil {
		c.Kind = Deleted
	}
	a, b := write(old, now)
	c.Hunks = hunks(a, udiff.Lines(a, b))
	return c
}

func hunks(text string, edits []udiff.Edit) string {
	unified, _ := udiff.ToUnified("a", "b", text, edits, udiff.DefaultContextLines) // its own edits fit
	return strings.TrimPrefix(unified, "--- a\n+++ b\n")
}

// written is a writer, which hides secrets unless the redactor is nil.
func written(old, now *object, redactor *secret.Redactor, decode bool) (a, b string) {
	before, after := cmp.Or(old, &object{}).values, cmp.Or(now, &object{}).values
	if redactor != nil {
		x, y := hide(redactor, before), hide(redactor, after)
		before, after = x.against(y, "before"), y.against(x, "after")
	} else if decode {
		before, after = decoded(before), decoded(after)
	}
	// Both sides are written in one key order, so only values can differ.
	write := func(v model.Values) string {
		if v == nil {
			return ""
		}
		return model.Set(nil, v).Like(cmp.Or(now, old).doc, nil).YAML()
	}
	return write(before), write(after)
}

// decoded moves the text in a Secret's data to stringData, which means the same.
func decoded(object model.Values) model.Values {
	entries, _ := object["data"].(model.Values)
	if object["kind"] != "Secret" || len(entries) == 0 {
		return object
	}
	for name, v := range entries {
		encoded, _ := v.(string)
		data, err := base64.StdEncoding.DecodeString(encoded)
		if _, overridden := model.Lookup(object, model.Keys("stringData", name)); err == nil && utf8.Valid(data) && !overridden {
			object = model.With(model.Without(object, model.Keys("data", name)), model.Keys("stringData", name), string(data))
		}
	}
	if model.IsLeaf(object["data"]) {
		return model.Without(object, model.Keys("data"))
	}
	return object
}

// Summary counts the changes in one line.
func Summary(changes []Change) string {
	counts := map[Kind]int{}
	refused, lost := 0, 0
	for _, c := range changes {
		counts[c.Kind]++
		if len(c.Refused) > 0 {
			refused++
		}
		if len(c.Lost) > 0 {
			lost++
		}
	}
	var parts []string
	for _, kind := range []Kind{Changed, Created, Deleted} {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	if len(parts) == 0 {
		return "no changes"
	}
	summary := strings.Join(parts, ", ")
	if refused > 0 {
		summary += fmt.Sprintf("; an upgrade would refuse %d", refused)
	}
	if lost > 0 {
		summary += fmt.Sprintf("; data would be lost in %d", lost)
	}
	return summary
}
