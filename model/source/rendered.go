package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

var namesApplication = kindPattern(`Application(Set)?`)

// maxNesting limits how many charts in a row may render the next one's Application.
const maxNesting = 10

// applicationTemplates returns the text of a chart's templates that hold Applications.
func (r *Repository) applicationTemplates(chart string) string {
	if known, ok := r.parents.Load(chart); ok {
		return known.(string)
	}
	var found strings.Builder
	_ = filepath.WalkDir(filepath.Join(chart, "templates"), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() { // whoever loads the chart reports what cannot be read
			if data, _ := r.read(name); bytes.Contains(data, []byte(argoGroup)) && mentions(namesApplication, data) {
				found.Write(data)
			}
		}
		return nil
	})
	r.parents.Store(chart, found.String())
	return found.String()
}

func (r *Repository) rendersApplications(chart string) bool {
	return r.applicationTemplates(chart) != ""
}

// isSwitchedOff reports whether one of some charts has an Application for a folder, which it does not render.
func (r *Repository) isSwitchedOff(dir string, charts []string) bool {
	names := regexp.MustCompile(`(?m)^\s*path: *["']?` + regexp.QuoteMeta(r.fromRoot(dir)) + `/?["']?\s*$`)
	return slices.ContainsFunc(charts, func(chart string) bool { return chart != "" && names.MatchString(r.applicationTemplates(chart)) })
}

// children adds the Applications that the releases from first on render, and so on down.
func (s *survey) children(first int) {
	parents := map[*Release]*Release{}
	for i := first; i < len(s.releases); i++ {
		parent := s.releases[i]
		if parent.Chart.Path == "" || !s.rendersApplications(parent.Chart.Path) {
			continue
		}
		var line []string
		for r := parent; r != nil; r = parents[r] {
			line = append(line, r.Kind+r.ID)
		}
		skip := Skip{File: parent.File, Line: parent.Line, Broken: true}
		if len(line) > maxNesting || len(s.releases) > maxGenerated {
			skip.Reason = fmt.Sprintf("the Applications form a loop, or pass the limits of %d charts in a row and %d releases", maxNesting, maxGenerated)
			s.skips = append(s.skips, skip.reading(parent.addChildrensInputs))
			continue
		}
		e := parent.offspring(s.read)
		s.skips = append(s.skips, e.skips...)
		for _, child := range e.releases {
			if slices.Contains(line, child.Kind+child.ID) {
				s.skips = append(s.skips, Skip{File: child.File, Line: child.Line,
					Reason: fmt.Sprintf("the Applications form a loop: %s renders %s, which leads to it, and is followed once", parent.ID, child.ID)})
				continue
			}
			parents[child], s.releases = parent, append(s.releases, child)
		}
	}
}

// offspring evaluates the Applications that a release renders.
func (r *Release) offspring(read ReadFunc) *evaluation {
	key := strings.Join([]string{r.File, r.Environment, r.ID, r.variant}, "\x00")
	return r.view.files.get(key, read, func(read ReadFunc) *evaluation {
		e := &evaluation{}
		manifests, values, err := r.render(read)
		if err != nil {
			e.skips = []Skip{Skip{File: r.File, Line: r.Line, Reason: fmt.Sprintf("the Applications that %s renders are not known: %v", r.ID, err)}.reading(r.addChildrensInputs)}
		}
		v := view{Repository: r.view.Repository, read: read, scope: r.view.scope}
		for _, m := range manifests {
			file := v.tidy(filepath.Join(r.Chart.Path, m.Template))
			doc, err := model.ParseDocument(file, []byte(m.Text))
			if err != nil {
				continue // the check of the parent reports it
			}
			made := &making{fixed: true, parts: []part{partAt(node{doc: blank(file), home: file}, "")}, holders: values.holdersOf, secrets: secretsIn(values.Layers)}
			own := v.evaluate(node{doc: doc, made: made})
			e.releases = append(e.releases, own.releases...)
			for _, skip := range own.skips {
				e.skips = append(e.skips, skip.reading(r.addAllInputs))
			}
		}
		for _, child := range e.releases {
			child.Environment, child.variant = cmp.Or(r.Environment, child.Environment), key
			child.via, child.parent = slices.Concat(r.manifests(), r.via), r
			child.again = func(read ReadFunc) ([]*Release, error) {
				e := r.offspring(read)
				if len(e.releases) == 0 && len(e.skips) > 0 {
					return nil, e.skips[0]
				}
				return e.releases, nil
			}
		}
		return e
	})
}

// render returns a release's manifests, and its layers over its chart's values.yaml.
func (r *Release) render(read ReadFunc) ([]Rendered, *Values, error) {
	if r.view.Programs.Render == nil {
		return nil, nil, errors.New("nothing here renders charts")
	}
	now, err := r.Reread(read)
	if err != nil {
		return nil, nil, err
	}
	b := now.build(ChartFiles{Dir: r.Chart.Path}, false)
	values, err := b.Layers.Merge()
	if err := cmp.Or(b.err, err); err != nil {
		return nil, nil, errors.New("its values cannot be read")
	}
	own := &builder{view: now.view, Values: Values{places: map[int]node{}}}
	if own.file(b.tidy(filepath.Join(r.Chart.Path, "values.yaml")), "") && own.err == nil {
		values = model.Merge(b.unsavedDefaults(own.Layers[0].Document), values)
		own.Layers[0].ReadOnly = true // the chart was loaded with it
		b.insert(0, own.Layers[0])
		b.places[0] = own.places[0]
	}
	manifests, err := r.view.Programs.Render(now, values)
	return manifests, &b.Values, err
}

// unsavedDefaults returns the overrides that turn a chart's saved values.yaml,
// with which it is loaded, into another version of that file.
func (r *Repository) unsavedDefaults(now *model.Document) model.Values {
	overrides := model.Values{}
	data, _ := r.read(now.Name()) // a chart need not have one
	if bytes.Equal(data, now.Bytes()) {
		return overrides
	}
	saved, err := model.ParseDocument(now.Name(), data)
	if err != nil {
		return overrides // and the chart does not load
	}
	for _, edit := range corrections(saved.Values(), now.Values(), nil) {
		key := edit.Path.UpToList()
		overrides = model.With(overrides, key, valueAt(now.Values(), key))
	}
	return overrides
}

// addChildrensInputs adds what the Applications that a release renders may read.
func (r *Release) addChildrensInputs(set *fileSet) {
	r.addAllInputs(set)
	set.addNamedInText("", r.view.applicationTemplates(r.Chart.Path))
	// A template may take the paths from its values.
	files := r.outline().named
	for _, file := range append(slices.Clip(files), filepath.Join(r.Chart.Path, "values.yaml")) {
		data, _ := r.view.read(file) // a missing one names nothing
		set.addNamedInText("", string(data))
	}
}

// holdersOf finds the one key of a parent's values that a template copied to a
// child's field, and returns that key in each of the parent's layers.
func (v *Values) holdersOf(n node) (spots []spot) {
	doc, err := documentAt(n, false)
	if err != nil || len(doc.Values()) == 0 {
		return nil
	}
	all, _ := v.Layers.Merge() // they have rendered
	var keys, named []model.Path
	for key, value := range model.Walk(all) {
		if key.InList() || !model.Equal(value, doc.Values()) {
			continue
		}
		keys = append(keys, key)
		if slices.ContainsFunc(key, func(s model.Step) bool { return strings.Contains(n.to(nil).name(), s.Key()) }) {
			named = append(named, key)
		}
	}
	if len(keys) > 1 {
		keys = named
	}
	for i, l := range v.Layers {
		if len(keys) == 1 && l.Document != nil && !l.IsStandIn() {
			at := node{doc: l.Document, path: keys[0], home: v.places[i].key()}
			spots = append(spots, spot{at, keys[0].String(), l.ReadOnly, l.Sensitivity})
		}
	}
	return spots
}
