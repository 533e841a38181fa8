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
}

// Resources compares two renders object by object. Key order, comments and
// quoting are not changes.
func Resources(before, after []*render.Manifest, o Options) []Change {
	return resources(before, after, o, func(_, _ *object) []model.Path { return nil })
}

func resources(before, after []*render.Manifest, o Options, behind func(old, now *object) []model.Path) []Change {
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
	add := func(old, now *object) {
		if c := compare(old, now, redactor, o.Decode); c.Hunks != "" {
			c.Keys = behind(old, now)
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

func objectsOf(m *render.Manifest, o Options) []object {
	docs, _ := model.ParseDocuments(m.Template, []byte(m.Text)) // Helm has parsed it already
	var objects []object
	for _, doc := range docs {
		text := func(keys ...string) string {
			v, _ := model.Lookup(doc.Values(), model.Keys(keys...))
			s, _ := v.(string)
			return s
		}
		namespace := text("metadata", "namespace")
		if namespace == cmp.Or(o.Namespace, render.DefaultNamespace) {
			namespace = ""
		}
		name := cmp.Or(path.Join(text("kind"), namespace, text("metadata", "name")), m.Template)
		if len(doc.Values()) > 0 {
			objects = append(objects, object{name, path.Dir(text("apiVersion")), m, doc})
		}
	}
	return objects
}

// compare hides secrets unless the redactor is nil.
func compare(old, now *object, redactor *secret.Redactor, decode bool) Change {
	var before, after model.Values
	c, like := Change{Kind: Changed}, cmp.Or(now, old)
	switch {
	case old == nil:
		c.Kind, after = Created, now.doc.Values()
	case now == nil:
		c.Kind, before = Deleted, old.doc.Values()
	default:
		before, after = old.doc.Values(), now.doc.Values()
	}
	if redactor != nil {
		a, b := hide(redactor, before), hide(redactor, after)
		before, after = a.against(b, "before"), b.against(a, "after")
	} else if decode {
		before, after = decoded(before), decoded(after)
	}
	// Both sides are written in one key order, so only values can differ.
	write := func(v model.Values) string {
		if v == nil {
			return ""
		}
		return model.Set(nil, v).Like(like.doc, nil).YAML()
	}
	a, b := write(before), write(after)
	unified, _ := udiff.ToUnified("a", "b", a, udiff.Lines(a, b), udiff.DefaultContextLines) // its own edits fit
	c.Resource, c.Hunks = like.name, strings.TrimPrefix(unified, "--- a\n+++ b\n")
	return c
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
