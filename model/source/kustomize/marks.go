package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// markPrefix begins the top-level field that carries a mark through a build. Marks
// are numbered in the order in which kustomize applies what has them.
const markPrefix = "helm-tweak-mark-"

// A mark stands for one object or patch.
type mark struct {
	part    manifest.Part
	isPatch bool
	source  string          // its file, or the key of the string that holds it
	chain   []manifest.Node // of an object, the kustomizations that lead to it
	// inFlux is the path of a patch in the spec of the Flux Kustomization. Several
	// of those may share a build, so each finds the patch in its own.
	inFlux model.Path
}

// A markable is YAML with a blank for a mark in each object or JSON patch.
type markable struct {
	text   string
	blanks []markBlank
}

type markBlank struct {
	document int
	isOps    bool
}

const blankField = markPrefix + "blank"

// marked fills in the blanks.
func (p *buildPlan) marked(m markable, markFor func(i int, isOps bool) mark) string {
	var out strings.Builder
	rest := m.text
	for _, b := range m.blanks {
		var before string
		before, rest, _ = strings.Cut(rest, blankField)
		fmt.Fprint(&out, before, markPrefix, len(p.marks))
		p.marks = append(p.marks, markFor(b.document, b.isOps))
	}
	return out.String() + rest
}

// markAt returns the number of the mark that a field is.
func (p *buildPlan) markAt(field string) (int, bool) {
	number, isMark := strings.CutPrefix(field, markPrefix)
	i, err := strconv.Atoi(number)
	return i, isMark && err == nil && i >= 0 && i < len(p.marks)
}

// newMarkable leaves what does not parse for kustomize to refuse.
func newMarkable(text string) markable {
	var out strings.Builder
	var blanks []markBlank
	field := func(i int, isOps bool) string {
		blanks = append(blanks, markBlank{i, isOps})
		return blankField
	}
	decoder, count := kyaml.NewDecoder(strings.NewReader(text)), 0
	for {
		var doc kyaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return markable{out.String(), blanks}
		} else if err != nil {
			return markable{text: text}
		}
		top := kyaml.NewRNode(&doc)
		objects := []*kyaml.RNode{top}
		switch {
		case top.YNode().Kind == kyaml.SequenceNode:
			op := kyaml.MustParse(fmt.Sprintf(`{"op": "add", "path": "/%s", "value": "x"}`, field(count, true)))
			top.YNode().Content, objects = append(top.YNode().Content, op.YNode()), nil
			// Kustomize reads a patch that starts with "[" as JSON.
			top.YNode().Style = 0
		case top.YNode().Kind != kyaml.MappingNode:
			objects = nil
		case top.GetKind() == "List" && top.Field("items") != nil:
			objects, _ = top.Field("items").Value.Elements()
		}
		for _, object := range objects {
			if y := object.YNode(); y.Kind == kyaml.MappingNode && len(y.Content) > 0 {
				y.Content = append(y.Content, kyaml.NewStringRNode(field(count, false)).YNode(), kyaml.NewStringRNode("x").YNode())
			}
			count++
		}
		keepEmpty(top.YNode(), false)
		written, err := top.String()
		written = strings.ReplaceAll(written, emptyValue, "")
		if err != nil {
			return markable{text: text}
		}
		if out.Len() > 0 {
			out.WriteString("---\n")
		}
		out.WriteString(written)
	}
}

const emptyValue = markPrefix + "empty"

// keepEmpty gives a stand-in to each null that is spelt as nothing in braces, which would be written as an empty string.
func keepEmpty(n *kyaml.Node, inBraces bool) {
	for i, inner := range n.Content {
		inBraces := inBraces || n.Style&kyaml.FlowStyle != 0
		if inBraces && n.Kind == kyaml.MappingNode && i%2 == 1 && inner.Tag == kyaml.NodeTagNull && inner.Value == "" {
			inner.Tag, inner.Value = kyaml.NodeTagString, emptyValue
		}
		keepEmpty(inner, inBraces)
	}
}

// objectPart is the ith object of a file.
func (p *buildPlan) objectPart(file string, data []byte, i int) manifest.Part {
	return manifest.Part{File: file, Find: sync.OnceValue(func() manifest.Node {
		if objects, _ := p.view.Repo.Parser.Objects(file, data); i < len(objects) {
			return objects[i]
		}
		return manifest.Node{Doc: manifest.EmptyDocument(file), Home: file}
	})}
}

// inlinePatch is the ith document of the patch in the string at a node.
func inlinePatch(at manifest.Node, isOps bool, i int) manifest.Part {
	at = at.Written()
	return manifest.Part{File: at.Doc.Name(), Label: manifest.PatchLabel(at), IsJSONPatch: isOps, Find: sync.OnceValue(func() manifest.Node {
		if doc, err := model.EmbeddedList(at.Doc, at.Path); isOps && err == nil {
			return at.Inside(doc).At(model.ListKey)
		}
		if doc, err := at.Doc.Embedded(at.Path); err == nil && i == 0 && at.IsSet() {
			return at.Inside(doc)
		}
		return at
	})}
}

// patch returns the marked text of a patch, which is in a file or else at a node.
func (s planStep) patch(name, text string, at manifest.Node) string {
	if name == "" {
		if s.plan.request.only.leavesOut(at.Key()) {
			return ""
		}
		return s.plan.marked(newMarkable(text), func(i int, isOps bool) mark {
			return mark{part: inlinePatch(at, isOps, i), isPatch: true, source: at.Key()}
		})
	}
	s.refuseURLs(name)
	file := s.plan.view.Tree.Beside(s.file, name)
	if s.plan.request.only.leavesOut(file) {
		return ""
	}
	if s.plan.view.Tree.LeadsOut(file) {
		s.plan.fail(s.mention(name), "%s lies outside the repository", name)
		return ""
	}
	data, err := s.plan.view.Read(file)
	if err != nil {
		s.plan.fail(s.mention(name), "the patch %s cannot be read", name)
	}
	s.plan.summary.Used = append(s.plan.summary.Used, file)
	return s.plan.marked(s.plan.markable(file, data), func(i int, isOps bool) mark {
		if !isOps {
			return mark{part: s.plan.objectPart(file, data, i), isPatch: true, source: file}
		}
		return mark{isPatch: true, source: file, part: manifest.Part{File: file, IsJSONPatch: true, Find: sync.OnceValue(func() manifest.Node {
			doc, err := model.ParseList(file, data)
			if err != nil {
				doc = manifest.EmptyDocument(file)
			}
			return manifest.Node{Doc: doc, Home: file}.At(model.ListKey)
		})}}
	})
}

// patches marks a kustomization's patches, and adds those of the Flux Kustomization.
//
//nolint:staticcheck // repositories still use the deprecated fields
func (s planStep) patches(k *types.Kustomization, flux manifest.Node) {
	item := func(field string, i int) manifest.Node { return s.at.At(field).To(s.at.At(field).Path.Item(i)) }
	for i, entry := range k.PatchesStrategicMerge {
		name := string(entry)
		if strings.ContainsAny(name, "\n{") {
			name = ""
		}
		k.PatchesStrategicMerge[i] = types.PatchStrategicMerge(s.patch(name, string(entry), item("patchesStrategicMerge", i)))
	}
	inline := func(field string, patches []types.Patch) []types.Patch {
		for i, p := range patches {
			patches[i].Path, patches[i].Patch = "", s.patch(p.Path, p.Patch, item(field, i).At("patch"))
		}
		// A file of comments patches nothing.
		return slices.DeleteFunc(patches, func(p types.Patch) bool { return strings.TrimSpace(p.Patch) == "" })
	}
	k.Patches = inline("patches", k.Patches)
	for _, entry := range flux.At("patches").Items() {
		var p types.Patch
		if err := json.Unmarshal([]byte(model.FormatJSON(entry.Value(), "")), &p); err != nil {
			s.plan.fail(entry, "Flux cannot read this patch: %v", err)
		}
		if p.Path != "" { // only Argo CD takes a file
			if p.Path, p.Patch = "", s.patch(p.Path, "", entry); p.Patch != "" || s.plan.request.only == nil {
				k.Patches = append(k.Patches, p)
			}
			continue
		}
		inFlux := entry.At("patch").Path[len(flux.Path):]
		if s.plan.request.only.leavesOut(inFlux.String()) {
			continue
		}
		p.Patch = s.plan.marked(newMarkable(p.Patch), func(_ int, isOps bool) mark {
			return mark{part: manifest.Part{IsJSONPatch: isOps}, isPatch: true, inFlux: inFlux, source: inFlux.String()}
		})
		k.Patches = append(k.Patches, p)
	}
	k.PatchesJson6902 = inline("patchesJson6902", k.PatchesJson6902)
	var images []types.Image
	_ = json.Unmarshal([]byte(model.FormatJSON(flux.At("images").Value(), "")), &images)                        // the API server checks their form
	for _, image := range slices.DeleteFunc(images, func(image types.Image) bool { return image.Name == "" }) { // Argo CD's are texts
		k.Images = append(slices.DeleteFunc(k.Images, func(own types.Image) bool { return own.Name == image.Name }), image)
	}
}

type markableKey struct{}

func (p *buildPlan) markable(file string, data []byte) markable {
	return tree.Cached(&p.view.Repo.Parser.Parse(file, data).Cache, markableKey{}, func() markable {
		text, _ := model.DecodeText(data)
		if objects, err := p.view.Repo.Parser.Objects(file, data); err == nil && len(objects) == 1 && len(objects[0].Path) == 0 && objects[0].Kind() != "List" && isOneBlockMap(text) {
			return markable{text + blankField + ": x\n", []markBlank{{}}}
		}
		return newMarkable(text)
	})
}

// isOneBlockMap reports whether a line can be added to the object in a text.
func isOneBlockMap(text string) bool {
	begun := false
	for line := range strings.Lines(text) {
		switch c := line[0]; {
		case !strings.HasSuffix(line, "\n"):
			return false
		case c == '#' || c == '\n' || !begun && line == "---\n":
		case 'a' <= c && c <= 'z':
			begun = true
		case !begun || c != ' ':
			return false
		}
	}
	return begun && !strings.ContainsAny(text, "\r\u0085\u2028\u2029")
}
