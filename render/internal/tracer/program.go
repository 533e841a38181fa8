package tracer

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"
	"text/template/parse"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/provenance"
)

// A program is the templates of one set of switched-on charts. Helpers share
// one namespace, so switching a subchart can change what any name means.
type program struct {
	signature   string
	chart       *chart.Chart // the last one seen with this signature
	sharedState *sharedState
	files       []*file
	definitions map[string]definition
	unparsed    []*Run
}

type file struct {
	name  string
	data  []byte
	scope *scope
	self  any    // .Template
	runs  []*Run // most recent first
}

type definition struct {
	tree *parse.Tree
	unit *provenance.Unit
}

type parsedFile struct {
	unit  *provenance.Unit
	trees map[string]*parse.Tree
	err   error
}

func signature(c *chart.Chart) string {
	s := c.Name() + " " + c.Metadata.Version + "("
	for _, d := range c.Dependencies() {
		s += signature(d)
	}
	return s + ")"
}

func (t *Tracer) program(c *chart.Chart) *program {
	if len(t.programs) > 0 && t.programs[0].chart == c {
		return t.programs[0]
	}
	s := signature(c)
	if i := slices.IndexFunc(t.programs, func(p *program) bool { return p.signature == s }); i >= 0 {
		toFront(t.programs, i)
	} else {
		t.programs = slices.Insert(t.programs[:min(len(t.programs), keptPrograms-1)], 0, t.compile(c))
	}
	t.programs[0].signature, t.programs[0].chart = s, c
	return t.programs[0]
}

func (t *Tracer) compile(c *chart.Chart) *program {
	p := &program{sharedState: &sharedState{sdk: t.sdk}, definitions: map[string]definition{}}
	byName := map[string]*file{}
	p.sharedState.top = p.sharedState.newScope(c, helmContext(t.sdk, c), t.root, byName)
	var files []*file
	for _, f := range byName {
		files = append(files, f)
	}
	// Helm's order: the deepest files first, then backwards by name. Later
	// definitions win, which lets a parent replace a subchart's helper.
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(strings.Count(b.name, "/")-strings.Count(a.name, "/"), strings.Compare(b.name, a.name))
	})
	t.parseAll(files)
	for _, f := range files {
		parsed := t.parsed[f.name]
		if parsed.err != nil {
			run := t.newRun(f.name)
			run.Fault = parseFault(f.name, parsed.err)
			p.unparsed = append(p.unparsed, run)
			continue
		}
		define(p.definitions, parsed.trees, parsed.unit)
		if !strings.HasPrefix(path.Base(f.name), "_") {
			p.files = append(p.files, f)
		}
	}
	return p
}

// define adds templates to a namespace. An empty one replaces nothing.
func define(definitions map[string]definition, trees map[string]*parse.Tree, unit *provenance.Unit) {
	for name, tree := range trees {
		if _, exists := definitions[name]; !exists || !parse.IsEmptyTree(tree.Root) {
			definitions[name] = definition{tree, unit}
		}
	}
}

func (t *Tracer) parseAll(files []*file) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		if t.parsed[f.name] != nil {
			continue
		}
		parsed := &parsedFile{unit: &provenance.Unit{Name: f.name, Text: string(f.data)}}
		t.parsed[f.name] = parsed
		group.Go(func() error {
			parsed.trees, parsed.err = t.parse(f.name, parsed.unit.Text)
			return nil
		})
	}
	_ = group.Wait() // each file keeps its own error
}

// Parse parses template text that may call the functions of any Helm.
func Parse(name, text string) (map[string]*parse.Tree, error) {
	return dialectOf(helm.Newest).parse(name, text)
}

func (d *dialect) parse(name, text string) (map[string]*parse.Tree, error) {
	return parse.Parse(name, text, "", "", d.names)
}

// A scope is what the templates of one chart get as their dot.
type scope struct {
	name     string
	folder   string
	context  map[string]any
	key      *provenance.Key
	at       *location
	children []*scope
}

func (w *sharedState) newScope(c *chart.Chart, context map[string]any, key *provenance.Key, files map[string]*file) *scope {
	s := &scope{name: c.Name(), folder: c.ChartFullPath(), context: context, key: key}
	s.at = &location{context: context, holds: key}
	subcharts, _ := context["Subcharts"].(map[string]any)
	for _, d := range c.Dependencies() {
		inner, _ := subcharts[d.Name()].(map[string]any)
		s.children = append(s.children, w.newScope(d, inner, key.Below(model.Key(d.Name())), files))
	}
	for _, f := range c.Templates {
		if !merge.IsLibrary(c) || strings.HasPrefix(path.Base(f.Name), "_") {
			name := path.Join(s.folder, f.Name)
			files[name] = &file{name: name, data: f.Data, scope: s, self: w.sdk.Typed(map[string]any{"Name": name, "BasePath": path.Join(s.folder, "templates")})}
		}
	}
	return s
}
