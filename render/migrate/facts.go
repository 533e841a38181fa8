package migrate

import (
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"slices"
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
	path   model.Path // as the object has it, and on into any text
	label  string     // the names on the way that the path lacks: an item's, a flag's
	role   string     // the field, without the names of its items and flags
	inText bool       // it is a part of a file or a script
	// isPodWide says that the fact only acts through the containers, which have it too unless they override it.
	isPodWide bool
	source    *objectField // the entry that fills the variable, if the fact is such a copy
}

// setting returns the name of the flag, variable or field that has the value.
func (f fact) setting() string {
	if f.isProgramSetting() && f.label != "" {
		return f.label
	}
	return f.path.Last().Key()
}

// isProgramSetting reports whether it is the program that reads the fact, and not Kubernetes.
func (f fact) isProgramSetting() bool {
	return f.inText || f.isFlag() || strings.HasSuffix(f.role, "/env/value") || strings.HasPrefix(f.field, "/data/")
}

func (f fact) isFlag() bool { return strings.HasSuffix(f.role, "/args/--") }

// isScript reports whether the fact is a line of a script or of free text, which says how the chart does a thing and not what.
func (f fact) isScript() bool {
	return f.inText && (strings.Contains(f.field, ".sh/") || strings.HasSuffix(f.field, unnamed) || strings.Contains(f.role, "/args"))
}

// isIncidental reports whether a fact counts for an effect only where there is no other.
func (f fact) isIncidental() bool {
	return f.isScript() || f.object.isTest || f.isPodWide || f.source != nil
}

// steps returns the names on the way to a fact, with those in a flag's.
func (f fact) steps() []string {
	if f.isFlag() {
		return strings.Split(f.label, ".")
	}
	return namesOf(f.path)
}

// isDistinct reports whether the fact is more than a line of a text, or an item that came along.
func (f fact) isDistinct() bool { return f.object.counts[[2]string{f.container, f.field}] == 1 }

func (f fact) objectField() objectField { return objectFieldOf(f.object.id(), f.fieldValue) }

// where names the fact's place, for people.
func (f fact) where() string {
	switch {
	case f.isFlag():
		return "--" + f.label + " of " + f.object.title
	case f.label != "" && f.path.Last().Key() == "value":
		return f.label + " of " + f.object.title
	case len(f.path) > 0:
		return f.path.String() + " of " + f.object.title
	}
	return f.object.title
}

// An object is a manifest as facts.
type object struct {
	kind, name string
	words      []string // of its name, without those of the release and the chart
	title      string   // Kind/name
	template   string   // without the chart's name
	isTest     bool     // a hook that only helm test runs
	isAlone    bool     // the other version lacks its template
	containers []string
	starts     []fact // of its containers and init containers
	references []reference
	last       *object // with its references resolved, to the values in lastKey
	lastKey    string
	facts      []fact
	sinks      []sink       // which say nothing
	items      []model.Path // of the scalars in lists, with those that repeat a fact
	says       map[fieldValue]bool
	counts     map[[2]string]int // of the facts in each container's field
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

// isAlike reports whether a chart may move a field from one family to the other.
func isAlike(a, b string) bool {
	return a == b || a == "Secret" && b == "ConfigMap" || a == "ConfigMap" && b == "Secret"
}

func withinChart(template string) string {
	_, rest, _ := strings.Cut(template, "/")
	return strings.TrimSuffix(rest, path.Ext(rest))
}

// unnamed is the field of the lines of a text that name no setting.
const unnamed = "\x01"

// imageName ends the field of an image without its tag.
const imageName = "/image/name"

// existence is the field of the fact that an object is there.
const existence = "\x00"

const (
	claimKind      = "PersistentVolumeClaim"
	claimTemplates = "volumeClaimTemplates"
)

// objectsOf returns a manifest's object, and a claim for each of its claim templates.
func (s *side) objectsOf(m *render.Manifest) (objects []*object) {
	add := func(kind, name string, content any) {
		o := &object{kind: kind, name: name, title: m.Kind + "/" + m.Name, template: withinChart(m.Template), says: map[fieldValue]bool{}, counts: map[[2]string]int{}}
		o.isTest = m.Hook && strings.Contains(m.Template, "/test")
		o.words = filter(wordsOf(name), func(word string) bool { return !slices.Contains(s.nameWords, word) })
		o.isAlone = !s.otherTemplates[o.template] || kind != family(m.Kind) // a claim template has none
		o.sinks = filter(s.sinks, func(s sink) bool { return s.template == o.template })
		root := fact{object: o}
		root.below(existence, nil).record("")
		root.walk(content)
		o.inherit()
		objects = append(objects, o)
	}
	var content model.Values
	if doc, err := model.ParseDocument(m.Template, []byte(m.Text)); err == nil {
		content = inClear(doc.Values())
	}
	at := model.Keys("spec", claimTemplates)
	claims, _ := model.Lookup(content, at)
	add(family(m.Kind), m.Name, model.Without(content, at))
	list, _ := claims.([]any)
	for _, claim := range list {
		name, _ := model.Lookup(claim, model.Keys("metadata", "name"))
		add(claimKind, fmt.Sprint(m.Name, "-", name), claim)
	}
	return objects
}

// A sink is a place to which a chart copies all of its values, so that any key lands there.
type sink struct {
	template string
	path     model.Path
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
	f.field, f.role, f.path = f.field+"/"+name, f.role+"/"+name, f.path.Join(steps...)
	return f
}

func (f fact) record(value string) {
	if slices.ContainsFunc(f.object.sinks, func(s sink) bool { return f.path.HasPrefix(s.path) }) {
		return
	}
	f.value = value
	if f.path.InList() {
		f.object.items = append(f.object.items, f.path)
	}
	if !f.object.says[f.fieldValue] {
		f.object.says[f.fieldValue], f.object.facts = true, append(f.object.facts, f)
		f.object.counts[[2]string{f.container, f.field}]++
	}
}

// incidental matches the labels and annotations that follow from other fields or from the version.
var incidental = regexp.MustCompile(`(?i)checksum|-hash$|^helm\.sh/chart$|^chart$|^app\.kubernetes\.io/version$`)

func (f fact) walk(v any) {
	switch node := v.(type) {
	case nil:
	case model.Values:
		if f.path.Last().IsIndex() && !f.inText {
			f.noteReferences(node)
		}
		isMetadata := f.path.Parent().Last().Key() == "metadata"
		for _, name := range sortedKeys(node) {
			switch below := f.below(name, model.Keys(name)); {
			case isMetadata && incidental.MatchString(name), (name == "apiVersion" || name == "kind") && len(f.path) == 0:
			case name == "name" && len(node) > 1 && f.path.Last().IsIndex() && (node[name] == f.label || node[name] == f.container): // its other facts have it
			case name == "args" || name == "command":
				below.field, below.role = f.field+"/args", f.role+"/args"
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
	if (list == "containers" || list == "initContainers") && !f.inText {
		f.object.starts = append(f.object.starts, f)
	}
	return f
}

var flagPattern = regexp.MustCompile(`(?s)^--?([A-Za-z][^=\s]*)(?:=(.*))?$`)

// isShellCommand reports whether two arguments are like a shell's -c and its script.
func isShellCommand(flag, script any) bool {
	text := fmt.Sprint(flag)
	return strings.HasPrefix(text, "-") && len(text) <= len("-euxc") && !strings.HasPrefix(text, "--") && strings.ContainsAny(fmt.Sprint(script), " \n")
}

func (f fact) arguments(v any) {
	list, isList := v.([]any)
	if !isList {
		f.walk(v)
	}
	for i := 0; i < len(list); i++ {
		at := f.item(i, nil)
		text, _ := list[i].(string)
		m := flagPattern.FindStringSubmatch(text)
		if at.inText = f.inText || i > 0 && isShellCommand(list[i-1], text); m == nil || at.inText && !f.inText {
			at.walk(list[i])
			continue
		}
		if i+1 < len(list) && isShellCommand(text, list[i+1]) {
			continue
		}
		if !strings.Contains(text, "=") {
			m[2] = "true"
			if i+1 < len(list) && !strings.HasPrefix(fmt.Sprint(list[i+1]), "-") {
				i++
				m[2] = fmt.Sprint(list[i])
			}
		}
		name := m[1]
		if len(name) > 1 { // of one letter, the case matters
			name = strings.ToLower(name)
		}
		at.field, at.role, at.label = at.field+"/--"+name, at.role+"/--", m[1]
		at.record(m[2])
	}
}

var (
	imagePattern = regexp.MustCompile(`^(.+?)(?::([\w.+-]+))?(?:@(.+))?$`)
	assignment   = regexp.MustCompile(`^(?:- +|export +)?"?([A-Za-z_][\w./-]*)"?(?:\s*[=:]\s*|\s+)(.*?)[,;]?$`)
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
	f.inText = true
	if tree, ok := structureIn(text); ok {
		f.walk(tree)
	} else {
		f.lines(text)
	}
}

// lines records a text that is not YAML. A line's field is its name, below those of its section and of the lines that it is indented under.
func (f fact) lines(text string) {
	type block struct {
		fact
		indent int
	}
	blocks := []block{{f, -1}}
	for line := range strings.Lines(text) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		for blocks[len(blocks)-1].indent >= indent {
			blocks = blocks[:len(blocks)-1]
		}
		at := blocks[len(blocks)-1].fact
		switch m := assignment.FindStringSubmatch(line); {
		case indent == 0 && strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]"):
			name := strings.Trim(line, "[]")
			blocks = []block{{f.below(name, model.Keys(name)), -1}}
		case m == nil && strings.Trim(line, "{}[],") != "":
			at.below(unnamed, nil).record(line)
		case m == nil:
		case m[2] == "" && strings.HasSuffix(line, ":"), m[2] == "{", m[2] == "[":
			blocks = append(blocks, block{at.below(m[1], model.Keys(m[1])), indent})
		default:
			at.below(m[1], model.Keys(m[1])).record(strings.Trim(m[2], `"'`))
		}
	}
}

// section matches the start of an INI file, which would pass for a list.
var section = regexp.MustCompile(`^(?:\s*#.*\n)*\s*\[[^\n]*\]\s*\n\s*\S`)

// structureIn returns the map or list that a text spells as YAML.
func structureIn(text string) (any, bool) {
	if section.MatchString(text) {
		return nil, false
	}
	edit, err := model.SetYAML(nil, text)
	return edit.Value, err == nil && !model.IsLeaf(edit.Value)
}

// An output is the objects of one render.
type output struct {
	values  model.Values
	result  *render.Result
	objects []*object
	byID    map[string]*object
}

// holds reports whether the output has a value in a field of an object.
func (out *output) holds(id string, c fieldValue) bool {
	o := out.byID[id]
	return o != nil && o.says[c]
}

// among returns the output without the objects that another lacks.
func (out *output) among(other *output) *output {
	some := *out
	some.objects = filter(out.objects, func(o *object) bool { return other.byID[o.id()] != nil })
	return &some
}

// shows reports whether the output has an effect's value anywhere, as it does if a template has that for its own default.
func (out *output) shows(e effect) bool {
	return slices.ContainsFunc(out.objects, func(o *object) bool { return slices.ContainsFunc(o.facts, e.carries) })
}

// count returns how many values the output has in a field of an object.
func (out *output) count(id string, c fieldValue) int {
	if o := out.byID[id]; o != nil {
		return o.counts[[2]string{c.container, c.field}]
	}
	return 0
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
