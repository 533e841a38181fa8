package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
)

// A PatchList is a list of patches: a kustomization's, or a Flux Kustomization's.
type PatchList struct{ List func() Node }

// Key stands for the objects that a patch there would select.
func (h PatchList) Key(object Node, byNamespace bool) string {
	key := h.List().Key() + "\x00" + object.Kind() + "/" + object.Name()
	if byNamespace {
		key += "/" + object.Namespace()
	}
	return key
}

// add returns the place of the text of a new patch, which selects the object of a field.
func (h PatchList) add(field Node, text string) (Node, error) {
	list, object := h.List(), field.To(nil).Original()
	target := fmt.Sprintf("target:\n  kind: %s\n  name: %s\n", object.Kind(), model.FormatInline(quoteName(object.Name())))
	if object.Namespace() != "" {
		target += "  namespace: " + model.FormatInline(quoteName(object.Namespace())) + "\n"
	}
	item := list.Path.Item(len(list.Items()))
	edit, err := model.SetYAML(item, target+"patch: |\n  "+strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")+"\n")
	if err != nil {
		return Node{}, err
	}
	edit.Op = model.OpInsert
	doc, err := list.Doc.Apply(edit)
	return list.In(doc).To(item).At("patch"), err
}

var variableUse = regexp.MustCompile(`\\\$\\\{.*?\\\}`)

// quoteName makes a selector of a name. A variable in it must not be spelt,
// since the patch may be substituted before the object is.
func quoteName(name string) string { return variableUse.ReplaceAllString(regexp.QuoteMeta(name), ".*") }

// MergePatch returns the values of a new merge patch, and its label.
func (h PatchList) MergePatch(field Node) (*model.Document, string, error) {
	if field.Path.InList() {
		return nil, "", errors.New("a merge patch would replace the list")
	}
	object := field.To(nil)
	at, err := h.add(field, fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", object.At("apiVersion").Text(), object.Kind(), model.FormatInline(object.Name())))
	if err != nil {
		return nil, "", err
	}
	doc, err := at.Doc.Embedded(at.Path)
	if err == nil {
		doc, err = doc.Sub(field.Path)
	}
	return doc, PatchLabel(at.Parent()), err
}

// JSONPatch returns the document of the list with a new JSON patch, which unlike a merge patch
// can write a null, change a type and leave the rest of a list alone.
func (h PatchList) JSONPatch(field Node, edit model.Edit) (*model.Document, error) {
	path, value := field.Path.Join(edit.Path...), edit.Value
	for !field.To(path.Parent()).IsSet() && len(path) > 1 {
		path, value = path.Parent(), model.With(nil, path[len(path)-1:], value)
	}
	op, rest := "add", "  value: "+model.FormatInline(value)
	if edit.Op == model.OpDelete {
		op, rest = "remove", ""
	} else if field.To(path).Exists() && edit.Op == model.OpSet {
		op = "replace"
	}
	at, err := h.add(field, fmt.Sprintf("- op: %s\n  path: %s\n%s", op, model.FormatInline(PointerTo(path)), rest))
	return at.Doc, err
}

// PointerTo spells a path as a JSON pointer.
func PointerTo(p model.Path) (pointer string) {
	for _, step := range p {
		pointer += "/" + pointerStep(step)
	}
	return pointer
}

// PatchLabel names, for people, the item of a list of patches that holds a node.
func PatchLabel(item Node) string {
	for len(item.Path) > 0 && !item.Path.Last().IsIndex() {
		item = item.Parent()
	}
	return fmt.Sprint("patch ", item.Path.Last().Index()+1)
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
func operationOn(ops Node, n Node) (Node, bool) {
	for _, op := range slices.Backward(ops.Items()) {
		steps := strings.Split(op.At("path").Text(), "/")[1:]
		shared := min(len(steps), len(n.Path))
		leads := op.At("op").Text() != "test"
		for i, step := range n.Path[:shared] {
			// Which item "-" added shows only in its value.
			leads = leads && (steps[i] == pointerStep(step) ||
				steps[i] == "-" && step.IsIndex() && alike(op.At("value").Value(), n.To(n.Path[:i+1]).Value()))
		}
		at := op.At("value").Below(n.Path[shared:])
		switch {
		case !leads:
		case len(steps) > len(n.Path):
			if model.TypeOf(n.Value()) == model.TypeList && len(steps) == len(n.Path)+1 {
				return op.At("path"), true
			}
		case at.Exists():
			return at, true
		default:
			return op.At("path"), true
		}
	}
	return Node{}, false
}

// alike compares a value as written with one after substitution.
func alike(written, made any) bool {
	return !slices.ContainsFunc(model.Differences(model.Values{"": written}, model.Values{"": made}), func(p model.Path) bool {
		text, _ := ValueAt(model.Values{"": written}, p).(string)
		return !strings.Contains(text, "${")
	})
}

// AsMerge spells an edit as a merge patch does, where a null deletes.
func AsMerge(edit model.Edit) model.Edit {
	if edit.Op == model.OpDelete {
		return model.Set(edit.Path, nil)
	}
	return edit
}
