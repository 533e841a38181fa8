package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
)

// A making says how an object that no file spells came about: kustomize built
// it, or a template gave it. Its values are those that the tool computes. Its
// layers are those that people wrote, and then one for each value in which the
// two differ.
type making struct {
	parts []part // in the order that they apply
	// supply returns the variables or parameters that a text at a place uses.
	supply func(text string) []feed
	// hosts are where another patch could go, the last to apply last.
	hosts     []host
	generated map[string]generated // by the key of a ConfigMap's or Secret's data
	// holders returns the places whose maps a template copied to a field.
	holders func(n node) []spot
	// blind knows the fields that a last patch sets whose text is a template as a whole.
	blind func(model.Path) (node, bool)
	// undefined are the variables that nothing gives a value.
	undefined []string
	// fixed says that the parts only show where to look, and hold no values.
	fixed   bool
	secrets secrets
}

// A part is a manifest, a template or a patch.
type part struct {
	file, label string
	// find returns the top of the object, or of a JSON patch its list of operations.
	find  func() node
	isOps bool
}

func partAt(n node, label string) part {
	return part{file: n.doc.Name(), label: label, find: func() node { return n }}
}

// A feed is a variable or a generator's parameter.
type feed struct {
	at node
	// exclusive says that one place uses it, so that to change it changes one value.
	exclusive bool
}

// A spot is what one part has at some place.
type spot struct {
	node
	label       string
	readOnly    bool
	sensitivity model.Sensitivity
}

// spots returns the places that spell values for a made node, weakest first.
func (n node) spots() (spots []spot) {
	if n.made.holders != nil {
		return n.made.holders(n)
	}
	for i, p := range n.made.parts {
		if p.isOps || n.made.fixed {
			continue
		}
		if at := p.find().below(n.path); at.isSet() || i == 0 && at.parent().isSet() {
			spots = append(spots, spot{node: at, label: p.label})
		}
	}
	return spots
}

// first returns a made node's place in the manifest that the object began as.
func (n node) first() node {
	if n.made == nil {
		return n
	}
	if n.made.fixed {
		return n.made.parts[0].find()
	}
	return n.made.parts[0].find().below(n.path)
}

// written returns the place in a file that a node comes from.
func (n node) written() node {
	if n.made == nil || n.made.fixed {
		return n.first()
	}
	if n.made.blind != nil && (model.IsLeaf(n.value()) || n.path.InList()) {
		if at, sets := n.made.blind(n.path); sets {
			return at
		}
	}
	for _, p := range slices.Backward(n.made.parts) {
		if p.isOps {
			if at, ok := operationOn(p.find(), n); ok {
				return at
			}
		} else if at := p.find().below(n.path); at.exists() {
			return at
		}
	}
	return n.first()
}

func (n node) exists() bool {
	_, ok := model.Lookup(n.doc.Values(), n.path)
	return ok
}

// literal returns the place in a file that spells a node as it is, or else the node.
func (n node) literal() node {
	if at := n.written(); at.exists() && model.Equal(at.value(), n.value()) {
		return at
	}
	return n
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func pointerStep(s model.Step) string {
	if s.IsIndex() {
		return strconv.Itoa(s.Index())
	}
	return pointerEscapes.Replace(s.Key())
}

// operationOn returns the last operation of a JSON patch that sets or removes a
// node: the place in its value, if it has one.
func operationOn(ops node, n node) (node, bool) {
	for _, op := range slices.Backward(ops.items()) {
		steps := strings.Split(op.at("path").text(), "/")[1:]
		shared := min(len(steps), len(n.path))
		leads := op.at("op").text() != "test"
		for i, step := range n.path[:shared] {
			// Which item "-" added shows only in its value.
			leads = leads && (steps[i] == pointerStep(step) ||
				steps[i] == "-" && step.IsIndex() && alike(op.at("value").value(), n.to(n.path[:i+1]).value()))
		}
		at := op.at("value").below(n.path[shared:])
		switch {
		case !leads:
		case len(steps) > len(n.path):
			if model.TypeOf(n.value()) == model.TypeList && len(steps) == len(n.path)+1 {
				return op.at("path"), true
			}
		case at.exists():
			return at, true
		default:
			return op.at("path"), true
		}
	}
	return node{}, false
}

// alike compares a value as written with one after substitution.
func alike(written, made any) bool {
	return !slices.ContainsFunc(model.Differences(model.Values{"": written}, model.Values{"": made}), func(p model.Path) bool {
		text, _ := valueAt(model.Values{"": written}, p).(string)
		return !strings.Contains(text, "${")
	})
}

// feedsOf returns the places that supply a value whole, where at spells a text with variables.
func (m *making) feedsOf(at node, value any) (feeds []node) {
	text, isText := at.value().(string)
	if m.supply == nil || !isText {
		return nil
	}
	for _, f := range m.supply(text) {
		if f.exclusive && (model.Equal(f.at.value(), value) || f.at.text() == model.FormatInline(value) || f.at.text() == value) {
			feeds = append(feeds, f.at)
		}
	}
	return feeds
}

// traced adds the layers of the values at a made node.
func (b *builder) traced(n node, asText bool) {
	before, spots := len(b.Layers), n.spots()
	if _, isText := n.value().(string); isText || asText {
		spots = spots[max(len(spots)-1, 0):] // a patch replaces a string whole
	} else if b.inlined.doc == nil {
		b.inlined = n
	}
	for _, s := range spots {
		// A template's text need not parse before it is filled in.
		if doc, err := b.layerAt(s.node, asText); err == nil {
			b.add(s.node, doc, nil, cmp.Or(s.label, n.field()))
			added := &b.Layers[len(b.Layers)-1]
			added.ReadOnly, added.Sensitivity = s.readOnly, s.sensitivity
		}
	}
	if len(b.Layers) == before {
		b.add(n.written(), blank(n.field()), nil, "")
		b.Layers[before].Name, b.Layers[before].Part, b.Layers[before].ReadOnly = n.file(), n.field(), true
	}
	doc, err := b.layerAt(n, asText)
	b.err = cmp.Or(b.err, err)
	if err == nil && !b.dry {
		b.reconcile(before, doc.Values(), n, n.written(), func(key model.Path) (node, bool) {
			return n.below(key).written(), n.values() != nil && n.made.holders == nil
		})
	}
}

// reconcile adds a layer for each value in which the layers from first on
// differ from want, which is what the tool makes of them at field. find, if not nil,
// may know what set a key. Else it is the layer that has the key, or around.
func (b *builder) reconcile(first int, want model.Values, field, around node, find func(model.Path) (node, bool)) {
	below, _ := b.Layers[:first].Merge() // the caller merges them too, and reports
	written := b.Layers[first:len(b.Layers):len(b.Layers)]
	for _, edit := range corrections(b.merged(), model.Merge(below, want), nil) {
		at, found := node{}, false
		if find != nil {
			at, found = find(edit.Path)
		}
		if i, set := written.Setter(edit.Path); !found && set && written[i].Document != nil {
			at = node{doc: written[i].Document, path: edit.Path, home: b.places[first+i].key()}
		} else if !found {
			at = around
		}
		b.undefined(at, edit.Path, field.made)
		b.compute(edit, at, field.made.feedsOf(at, edit.Value))
		if edit.Op == model.OpSet && field.holdsSecret(edit.Path, edit.Value) {
			b.markSecret(len(b.Layers) - 1)
		}
	}
}

// compute adds the layer of a value that is not written as it reaches Helm.
func (b *builder) compute(edit model.Edit, at node, feeds []node) {
	i := len(b.Layers)
	switch {
	case len(feeds) == 1:
		at = feeds[0]
	case edit.Op == model.OpSet && at.exists() && model.Equal(at.value(), edit.Value):
		feeds = []node{at}
	}
	b.places[i], b.feeds[i] = at, feeds
	flag := &model.Flag{Kind: model.FlagJSON, Arg: edit.Path.FlagName() + "=" + model.FormatJSON(edit.Value, ""), Edit: &edit}
	b.Layers = append(b.Layers, model.Layer{Name: at.doc.Name(), Part: "computed " + edit.Path.String(), Kind: model.Computed, Flag: flag, Entry: at.entry()})
}

func (b *builder) undefined(at node, key model.Path, m *making) {
	text, _ := at.value().(string)
	for _, name := range variablesIn(text) {
		if slices.Contains(m.undefined, name) {
			b.fault(at, Fault{Grade: Suspect, Key: key,
				Message: fmt.Sprintf("no postBuild source defines %s, so Flux leaves it empty, or fails since kustomize-controller 1.9; write $${%[1]s} to keep the text", name)})
		}
	}
}

// corrections returns the edits that turn got into want, as deep as they go.
func corrections(got, want any, at model.Path) (edits []model.Edit) {
	gotMap, _ := got.(model.Values)
	wantMap, _ := want.(model.Values)
	gotList, _ := got.([]any)
	wantList, _ := want.([]any)
	switch {
	case model.Equal(got, want):
	case len(wantMap) > 0 && (gotMap != nil || !at.InList()), gotMap != nil && wantMap != nil:
		for _, key := range sortedKeys(gotMap) {
			if _, kept := wantMap[key]; !kept {
				edits = append(edits, model.Delete(at.Child(key)))
			}
		}
		for _, key := range sortedKeys(wantMap) {
			if _, had := gotMap[key]; !had && wantMap[key] == nil {
				edits = append(edits, model.Set(at.Child(key), nil))
			}
			edits = append(edits, corrections(gotMap[key], wantMap[key], at.Child(key))...)
		}
	case len(gotList) > 0 && len(wantList) >= len(gotList):
		for i, item := range wantList {
			if i < len(gotList) {
				edits = append(edits, corrections(gotList[i], item, at.Item(i))...)
			} else {
				edits = append(edits, model.Set(at.Item(i), item))
			}
		}
	default:
		edits = []model.Edit{model.Set(at, want)}
	}
	return edits
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
