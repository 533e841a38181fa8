package migrate

import (
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A fieldValue is one thing that an object says, in a form that survives the ways in
// which two versions of a chart may write it.
type fieldValue struct {
	container string
	field     string // with items by their name, and a flag as a field
	value     string
}

// A fact is a fieldValue with its place.
type fact struct {
	fieldValue
	object *object
	path   model.Path // as the object has it, and on into any text that is YAML
	label  string     // the names on the way that the path lacks: an item's, a flag's
}

// An object is a manifest as facts.
type object struct {
	kind, name string
	title      string // Kind/name
	template   string // without the chart's name
	containers []string
	facts      []fact
	items      []model.Path // of the scalars in lists, with those that repeat a fact
	says       map[fieldValue]bool
}

func (o *object) id() string { return o.kind + "/" + o.name }

// family gives the kinds that charts exchange for each other one name.
func family(kind string) string {
	switch kind {
	case "Deployment", "StatefulSet", "DaemonSet":
		return "workload"
	}
	return kind
}

func withinChart(template string) string {
	_, rest, _ := strings.Cut(template, "/")
	return strings.TrimSuffix(rest, path.Ext(rest))
}

// existence is the field of the fact that an object is there.
const existence = "\x00"

func objectOf(m *render.Manifest) *object {
	o := &object{kind: family(m.Kind), name: m.Name, title: m.Kind + "/" + m.Name, template: withinChart(m.Template), says: map[fieldValue]bool{}}
	root := fact{object: o}
	root.below(existence, nil).record("")
	if doc, err := model.ParseDocument(m.Template, []byte(m.Text)); err == nil {
		root.walk(inClear(doc.Values()))
	}
	return o
}

// inClear returns an object with a Secret's entries as text, all under data.
func inClear(object model.Values) model.Values {
	if object["kind"] != "Secret" {
		return object
	}
	data := model.Values{}
	encoded, _ := object["data"].(model.Values)
	for name, v := range encoded {
		text, _ := base64.StdEncoding.DecodeString(fmt.Sprint(v))
		data[name] = string(text)
	}
	plain, _ := object["stringData"].(model.Values)
	return model.With(model.Without(object, model.Keys("stringData")), model.Keys("data"), model.Merge(data, plain))
}

func (f fact) below(name string, steps model.Path) fact {
	f.field, f.path = f.field+"/"+name, f.path.Join(steps...)
	return f
}

func (f fact) record(value string) {
	f.value = value
	if f.path.InList() {
		f.object.items = append(f.object.items, f.path)
	}
	if !f.object.says[f.fieldValue] {
		f.object.says[f.fieldValue], f.object.facts = true, append(f.object.facts, f)
	}
}

// incidental matches the labels and annotations that follow from other fields or from the version.
var incidental = regexp.MustCompile(`(?i)checksum|-hash$|^helm\.sh/chart$|^chart$|^app\.kubernetes\.io/version$`)

func (f fact) walk(v any) {
	switch node := v.(type) {
	case nil:
	case model.Values:
		isMetadata := f.path.Parent().Last().Key() == "metadata"
		for _, name := range sortedKeys(node) {
			switch below := f.below(name, model.Keys(name)); {
			case isMetadata && incidental.MatchString(name), name == "apiVersion" && len(f.path) == 0:
			case name == "args" || name == "command":
				below.field = f.field + "/args"
				below.arguments(node[name])
			case model.Equal(node[name], model.Values{}) && f.path.Last().IsIndex(): // as in emptyDir: {}
				below.record("{}")
			default:
				below.walk(node[name])
			}
		}
	case []any:
		for i, item := range node {
			f.item(i, item).walk(item)
		}
	case string:
		f.text(node)
	default:
		f.record(model.FormatInline(node))
	}
}

func (f fact) item(i int, item any) fact {
	list := f.path.Last().Key()
	f.path = f.path.Item(i)
	v, _ := model.Lookup(item, model.Keys("name"))
	switch name, _ := v.(string); {
	case list == "containers" && f.container == "":
		f.container, f.object.containers = name, append(f.object.containers, name)
	case name != "":
		f.field, f.label = f.field+"/"+name, name
	}
	return f
}

var flagPattern = regexp.MustCompile(`(?s)^--?([A-Za-z][^=\s]*)(?:=(.*))?$`)

func (f fact) arguments(v any) {
	list, isList := v.([]any)
	if !isList {
		f.walk(v)
	}
	for i := 0; i < len(list); i++ {
		at := f.item(i, nil)
		text, _ := list[i].(string)
		m := flagPattern.FindStringSubmatch(text)
		if m == nil {
			at.walk(list[i])
			continue
		}
		if !strings.Contains(text, "=") {
			m[2] = "true"
			if i+1 < len(list) && !strings.HasPrefix(fmt.Sprint(list[i+1]), "-") {
				i++
				m[2] = fmt.Sprint(list[i])
			}
		}
		at.field, at.label = at.field+"/--"+strings.ToLower(m[1]), m[1]
		at.record(m[2])
	}
}

var (
	imagePattern = regexp.MustCompile(`^(.+?)(?::([\w.+-]+))?(?:@(.+))?$`)
	assignment   = regexp.MustCompile(`^([\w.-]+)\s*=\s*(.*)$`)
)

// text records a string, in parts if it is an image's name or a file.
func (f fact) text(text string) {
	if m := imagePattern.FindStringSubmatch(text); m != nil && f.path.Last().Key() == "image" {
		// Docker Hub is the registry of a name without one.
		if rest, ok := strings.CutPrefix(m[1], "docker.io/"); ok && !strings.ContainsAny(path.Dir(rest)[1:], ".:") {
			m[1] = rest
		}
		for i, part := range []string{"name", "tag", "digest"} {
			if m[i+1] != "" {
				f.below(part, nil).record(m[i+1])
			}
		}
		return
	}
	if !strings.Contains(text, "\n") {
		f.record(text)
		return
	}
	if tree, ok := structureIn(text); ok {
		f.walk(tree)
		return
	}
	section := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		at := f
		switch m := assignment.FindStringSubmatch(line); {
		case line == "":
			continue
		case strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]"):
			section = strings.Trim(line, "[]") + "."
		case m != nil:
			at.field, at.label, line = f.field+"/"+section+m[1], section+m[1], m[2]
		}
		at.record(line)
	}
}

// structureIn returns the map or list that a text spells as YAML.
func structureIn(text string) (any, bool) {
	edit, err := model.SetYAML(nil, text)
	return edit.Value, err == nil && !model.IsLeaf(edit.Value)
}

// An output is the objects of one render.
type output struct {
	result  *render.Result
	objects []*object
	byID    map[string]*object
}

// holds reports whether the output has a value in a field of an object.
func (out *output) holds(id string, c fieldValue) bool {
	o := out.byID[id]
	return o != nil && o.says[c]
}

// beyond returns the facts of the output that the other lacks.
func (out *output) beyond(other *output) []fact {
	var facts []fact
	for _, o := range out.objects {
		if twin := other.byID[o.id()]; twin != o {
			for _, f := range o.facts {
				if twin == nil || !twin.says[f.fieldValue] {
					facts = append(facts, f)
				}
			}
		}
	}
	return facts
}
