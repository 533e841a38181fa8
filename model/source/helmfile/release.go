package helmfile

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/gotemplate"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// A stateRelease is an item of a state's releases.
type stateRelease struct {
	state     *state
	entry     manifest.Node
	data      model.Values                 // what its templates see
	texts     map[string]string            // its templated strings, filled in, by their place
	from      []func(string) manifest.Node // its own fields, then those of its templates, the strongest first
	inherited []manifest.Node              // those templates
	unlocked  string                       // the lock file, if there is one and it lacks the chart
}

func (h *stateRelease) inherit(from manifest.Node, depth int) {
	for _, item := range slices.Backward(from.At("inherit").Items()) {
		h.take(item.At("template").Text(), item.At("except").Texts(), depth)
	}
}

// take inherits from one template.
func (h *stateRelease) take(name string, except []string, depth int) {
	for _, part := range h.state.parts {
		template := part.At("templates", name)
		if !template.IsSet() || depth > release.MaxNesting {
			continue
		}
		h.from = append(h.from, func(field string) manifest.Node {
			if slices.Contains(except, field) {
				return manifest.Node{}
			}
			return template.At(field)
		})
		h.inherited = append(h.inherited, template)
		h.inherit(template, depth+1)
	}
}

// inheritDefaults adds the state's defaultInherit, but for the templates that the release names itself.
func (h *stateRelease) inheritDefaults() {
	var names []string
	for _, part := range h.state.parts {
		if own := part.At("defaultInherit"); own.IsSet() {
			names = append(own.Texts(), own.Text())
		}
	}
	for _, name := range slices.Backward(names) {
		if name != "" && !slices.ContainsFunc(h.entry.At("inherit").Items(), func(item manifest.Node) bool { return item.At("template").Text() == name }) {
			h.take(name, nil, 0)
		}
	}
}

func (h *stateRelease) field(name string) manifest.Node {
	if name == "namespace" || name == "chart" { // the state's own replace every release's
		if own := h.state.setting(name); own.Text() != "" {
			return own
		}
	}
	for _, from := range h.from {
		if from(name).IsSet() {
			return from(name)
		}
	}
	return h.entry.At(name)
}

// list returns a list field, after what the release's templates have there.
func (h *stateRelease) list(name string) (items []manifest.Node) {
	for _, from := range slices.Backward(h.from) {
		items = append(items, from(name).Items()...)
	}
	return items
}

// option returns a field for which helmDefaults has a default.
func (h *stateRelease) option(name string) manifest.Node {
	if own := h.field(name); own.IsSet() {
		return own
	}
	return h.state.setting("helmDefaults", name)
}

// text returns a string that read has filled in.
func (h *stateRelease) text(n manifest.Node) string { return cmp.Or(h.texts[n.Key()], n.Text()) }

// read returns nil for a release that is not installed.
func (h *stateRelease) read() (*release.Release, error) {
	h.from, h.texts = []func(string) manifest.Node{func(field string) manifest.Node { return h.entry.At(field) }}, map[string]string{}
	if h.state.embedded == nil { // helmfile has done that in what it prints
		h.inherit(h.entry, 0)
		h.inheritDefaults()
	}
	own := model.Values{"Labels": model.Merge(nil, h.field("labels").Values())}
	h.data = model.Values{"Release": own, "Values": h.state.values, "StateValues": h.state.values, "Environment": model.Values{"Name": h.state.environment, "Values": h.state.values}}
	fill := func(n manifest.Node) (err error) {
		h.texts[n.Key()], err = h.state.templates.Fill(n.Text(), h.data)
		return err
	}
	var err error
	for range 2 { // each may use the others
		err = nil
		for _, name := range []string{"Name", "Namespace", "Chart", "Version"} {
			err = cmp.Or(err, fill(h.field(strings.ToLower(name))))
			own[name] = h.text(h.field(strings.ToLower(name)))
		}
	}
	for _, item := range slices.Concat(h.list("valuesTemplate"), h.list("values"), h.list("secrets"), []manifest.Node{h.field("installedTemplate"), h.field("conditionTemplate")}) {
		err = cmp.Or(err, fill(item))
	}
	for _, item := range h.list("setTemplate") {
		err = cmp.Or(err, fill(item.At("name")), fill(item.At("value")))
	}
	filled := map[string]manifest.Node{}
	for _, item := range h.list("valuesTemplate") {
		if item.Values() != nil && err == nil {
			var tree any
			tree, err = gotemplate.FillTree(item.Value(), func(text string) (string, error) { return h.state.templates.Fill(text, h.data) })
			filled[item.Key()], _ = manifest.FromValues(tree, &manifest.Origin{Parts: []manifest.Part{manifest.PartAt(item.Written(), "valuesTemplate")}})
		}
	}
	if err != nil || h.field("installed").Value() == false || h.text(h.field("installedTemplate")) == "false" || !h.isSelected() {
		return nil, err
	}
	if enabled, err := h.isEnabled(); !enabled {
		return nil, err
	}
	r := h.state.view.NewEntryRelease(h.entry, Tool, h.text(h.field("name")), h.text(h.field("namespace")))
	r.Chart, r.Decl.Layers = h.chart(), func(b *release.Builder) { h.build(b, filled) }
	r.KubeVersion, r.APIVersions = h.field("kubeVersion").Text(), h.field("apiVersions").Texts()
	r.SkipSchemaValidation = h.option("skipSchemaValidation").IsTrue()
	r.Decl.Unmodelled = h.unmodelled()
	r.Decl.Placement = slices.DeleteFunc([]manifest.Node{
		h.field("kubeContext"), h.state.setting("kubeContext"), h.state.setting("helmDefaults", "kubeContext"), h.state.setting("environments", h.state.environment, "kubeContext"),
	}, func(n manifest.Node) bool { return !n.IsSet() })
	h.addPatches(r)
	for _, part := range h.state.parts {
		r.KubeVersion, r.APIVersions = cmp.Or(r.KubeVersion, part.At("kubeVersion").Text()), append(r.APIVersions, part.At("apiVersions").Texts()...)
	}
	return r, nil
}

// isEnabled reads the release's condition. Its error says that encrypted state values may decide.
func (h *stateRelease) isEnabled() (bool, error) {
	switch condition := cmp.Or(h.text(h.field("conditionTemplate")), h.field("condition").Text()); strings.ToLower(condition) {
	case "", "true":
		return true, nil
	case "false":
		return false, nil
	default:
		v := manifest.ValueAt(h.state.values, model.Keys(strings.Split(condition, ".")...))
		if v == nil && h.state.embedded == nil && h.state.setting("environments", h.state.environment, "secrets").IsSet() {
			return false, errors.New("its condition may be among the environment's secrets")
		}
		return v == true, nil
	}
}

// isSelected reports whether the release meets all the terms of any of the state's selectors.
func (h *stateRelease) isSelected() bool {
	labels := h.state.setting("commonLabels").TextMap()
	for _, from := range slices.Backward(h.from) {
		maps.Copy(labels, from("labels").TextMap())
	}
	labels["name"], labels["namespace"], labels["chart"] = h.text(h.field("name")), h.text(h.field("namespace")), path.Base(h.text(h.field("chart")))
	return len(h.state.selectors) == 0 || slices.ContainsFunc(h.state.selectors, func(selector string) bool {
		return !slices.ContainsFunc(strings.Split(selector, ","), func(term string) bool {
			key, value, _ := strings.Cut(term, "=")
			key, negated := strings.CutSuffix(key, "!")
			return (labels[key] == value) == negated
		})
	})
}

// addPatches adds those that helmfile applies to the chart's output, in its order, as far as they are no templates.
func (h *stateRelease) addPatches(r *release.Release) {
	for _, fields := range [][2]string{{"jsonPatches", "patchesJson6902"}, {"strategicMergePatches", "patchesStrategicMerge"}} {
		var patches []any
		for _, item := range h.list(fields[0]) {
			written := []manifest.Node{item}
			if file := h.state.view.Tree.Beside(h.state.view.File, item.Text()); item.Text() != "" {
				if written = nil; !strings.HasSuffix(file, templateSuffix) && !h.state.view.Tree.LeadsOut(file) {
					written = h.state.view.ObjectsIn(file)
				}
			}
			if list := item.Parent(); len(written) == 0 && !slices.ContainsFunc(r.Decl.Unmodelled, func(n manifest.Node) bool { return n.Key() == list.Key() }) {
				r.Decl.Unmodelled = append(r.Decl.Unmodelled, list)
			}
			for _, patch := range written {
				patches = append(patches, patch.Value())
			}
		}
		if patches != nil {
			r.AddPostRenderer(model.Values{fields[1]: patches})
		}
	}
}

// lockedVersion returns the version that the state's lock file has for a chart of one of its repositories.
func (h *stateRelease) lockedVersion(chart, versions string) string {
	v := h.state.view
	name := strings.TrimSuffix(filepath.Base(v.File), templateSuffix)
	file := v.Tree.Beside(v.File, cmp.Or(h.state.setting("lockFilePath").Text(), strings.TrimSuffix(name, filepath.Ext(name))+".lock"))
	allowed, err := semver.NewConstraint(cmp.Or(versions, "*"))
	if err != nil || v.Tree.LeadsOut(file) {
		return versions
	}
	for _, lock := range v.ObjectsIn(file) {
		for _, dependency := range lock.At("dependencies").Items() {
			locked, err := semver.NewVersion(dependency.At("version").Text())
			if err == nil && path.Base(dependency.At("name").Text()) == path.Base(chart) && allowed.Check(locked) {
				return locked.Original()
			}
		}
		h.unlocked = filepath.Base(file)
	}
	return versions
}

func (h *stateRelease) chart() release.ChartRef {
	name, version := h.text(h.field("chart")), h.text(h.field("version"))
	alias, rest, _ := strings.Cut(name, "/")
	unpinned := ""
	if h.option("devel").IsTrue() {
		unpinned = release.AnyVersion
	}
	for _, part := range h.state.parts {
		for _, repository := range part.At("repositories").Items() {
			if url := repository.At("url").Text(); repository.At("name").Text() == alias && rest != "" {
				if repository.At("oci").IsTrue() {
					url = "oci://" + strings.TrimPrefix(url, "oci://")
				}
				chart := release.RepositoryChart(url, rest, cmp.Or(h.lockedVersion(rest, version), unpinned))
				chart.PlainHTTP = repository.At("plainHttp").IsTrue() || h.option("plainHttp").IsTrue()
				return chart
			}
		}
	}
	if strings.HasPrefix(name, ".") || h.state.view.Tree.Exists(h.state.view.Tree.Beside(h.state.view.File, name)) {
		return h.state.view.ChartBeside(name)
	}
	return release.ChartRef{Name: name, Version: cmp.Or(version, unpinned), PlainHTTP: h.option("plainHttp").IsTrue()}
}

// valsToken matches a reference that helmfile resolves before Helm sees the values.
var valsToken = regexp.MustCompile(`\b(secret)?ref\+\w+://[^\s+]*\+?`)

func (h *stateRelease) build(b *release.Builder, filled map[string]manifest.Node) {
	b.Values.Tokens = append(b.Values.Tokens, valsToken)
	if h.unlocked != "" {
		b.Report(h.field("chart"), release.Fault{Grade: release.Refused, Message: h.unlocked + " has no version of this chart that fits, which helmfile refuses; run `helmfile deps`"})
	}
	handler := h.field("missingFileHandler").Text()
	for _, part := range h.state.parts {
		handler = cmp.Or(handler, part.At("missingFileHandler").Text())
	}
	items, secrets := slices.Concat(h.list("valuesTemplate"), h.list("values")), h.list("secrets")
	embedded := h.state.embedded[h.entry.Path.String()]
	if h.state.embedded != nil { // helmfile has put valuesTemplate into values
		items = h.list("values")
	}
	optional := handler != "" && handler != "Error"
	for i, item := range slices.Concat(items, secrets) {
		name := h.text(item)
		if name != "" {
			name = h.field("valuesPathPrefix").Text() + name
		}
		matches := b.Matches(release.Location{Name: b.View.Tree.Beside(h.state.view.File, name)})
		if name != "" && optional && (len(matches) == 0 || !b.View.Tree.Exists(matches[0].Name)) && h.state.embedded != nil {
			continue // and it printed nothing for this one
		}
		var printed manifest.Node
		if len(embedded) > 0 {
			printed, embedded = embedded[0], embedded[1:]
		}
		before := len(b.Values.Layers)
		switch isPlain := i < len(items) && !strings.HasSuffix(name, templateSuffix); {
		case filled[item.Key()].Doc != nil:
			b.AddInline(filled[item.Key()], false)
		case item.Values() != nil:
			b.AddInline(item, false)
			h.keepWords(b, item)
		case !isPlain && printed.Values() != nil:
			b.AddInline(printed, false)
		case i >= len(items):
			b.AddStandIn(item, "File "+name, "is encrypted", release.Unchecked)
		case !isPlain:
			b.AddStandIn(item, "File "+name, needsRun, release.Unchecked)
			b.NeedsProgram = true
		case len(matches) > 1:
			b.Report(item, release.Fault{Grade: release.Refused, Message: name + " matches several files, which helmfile refuses"})
		case len(matches) == 1 && matches[0].Name != b.View.Tree.Beside(h.state.view.File, name):
			b.AddFile(matches[0].Name, "")
		default:
			b.AddFileBeside(item, name, optional)
		}
		if i >= len(items) {
			b.MarkSecret(before)
			b.DependOn(b.View.Tree.Beside(h.state.view.File, name))
		} else if strings.HasSuffix(name, templateSuffix) {
			b.DependOn(b.View.Tree.Beside(h.state.view.File, name))
		}
		if len(b.Values.Layers) > before && item.Values() != nil {
			b.Values.Layers[before].Part = item.Path.String()
		}
	}
	h.addOwnLayer(b)
	b.TargetLastWritten()
	for _, field := range []string{"setTemplate", "set", "setString"} {
		for _, item := range h.list(field) {
			h.set(b, item, field)
		}
	}
}

// addOwnLayer adds inline values that the first edit writes, unless the release ends in some.
func (h *stateRelease) addOwnLayer(b *release.Builder) {
	list := h.entry.At("values")
	items := list.Items()
	if h.entry.Origin != nil || list.Doc.IsShared(list.Path) || len(items) > 0 && items[len(items)-1].Values() != nil {
		if len(b.Values.Layers) == 0 {
			b.Add(manifest.Node{}, manifest.EmptyDocument("values that helmfile computes"), nil, "")
		}
		return
	}
	if b.Dry {
		b.Add(list.To(list.Path.Item(len(items))), manifest.EmptyDocument(h.state.view.File), nil, "")
		return
	}
	at := list.To(list.Path.Item(len(items)))
	doc, err := at.Doc.Apply(model.Insert(at.Path, nil))
	if err == nil {
		doc, err = doc.Sub(at.Path)
	}
	if err == nil {
		b.AddUnwritten(at, doc, at.Path.String())
	}
}

// keepWords makes strings of the booleans that only YAML 1.1 knows, as helmfile reads them.
func (h *stateRelease) keepWords(b *release.Builder, item manifest.Node) {
	for key, v := range model.Walk(item.Value()) {
		if model.TypeOf(v) != model.TypeBoolean {
			continue
		}
		if spelt := item.Below(key).Text(); !strings.EqualFold(spelt, model.FormatInline(v)) {
			b.AddComputed(model.Set(key, spelt), item.Below(key), nil)
		}
	}
}

var setEscapes = strings.NewReplacer(`,`, `\,`, `{`, `\{`, `}`, `\}`)

func (h *stateRelease) set(b *release.Builder, item manifest.Node, field string) {
	name, value, kind := setEscapes.Replace(h.text(item.At("name"))), item.At("value"), model.FlagSet
	if field == "setString" {
		kind = model.FlagString
	}
	e := release.SetEntry{Name: name, Part: field, Item: item, Value: value, Movable: true}
	fixed := func(flag *model.Flag) { e.Flag = func(*model.Document) *model.Flag { return flag } }
	switch file := item.At("file"); {
	case field == "setTemplate" && value.Text() != "":
		fixed(&model.Flag{Kind: kind, Arg: name + "=" + setEscapes.Replace(h.text(value))})
	case value.Text() != "":
		e.Flag = func(doc *model.Document) *model.Flag {
			return &model.Flag{Kind: kind, Arg: name + "=" + setEscapes.Replace(value.In(doc).Text())}
		}
		e.Spell = func(text string, v any) [][]model.Edit {
			if text == "" || !model.IsLeaf(v) {
				return nil
			}
			return [][]model.Edit{{model.Set(value.Path, v)}, {model.Set(value.Path, text)}}
		}
	case item.At("values").IsSet():
		texts := item.At("values").Texts()
		for i, text := range texts {
			texts[i] = setEscapes.Replace(text)
		}
		e.Value = item.At("values")
		fixed(&model.Flag{Kind: kind, Arg: name + "={" + strings.Join(texts, ",") + "}"})
	case file.IsSet():
		path := b.View.Tree.Beside(h.state.view.File, file.Text())
		data, err := b.View.Read(path)
		if err != nil || b.View.Tree.LeadsOut(path) {
			b.Report(file, release.Fault{Grade: release.Refused, Message: file.Text() + " is not a file of this repository"})
			return
		}
		e.Value, e.Movable = file, false
		fixed(&model.Flag{Kind: model.FlagFile, Arg: name + "=" + release.ValueEscapes.Replace(path), Files: map[string]string{path: string(data)}})
	default:
		return // helmfile passes over an empty value
	}
	b.AddSetEntry(e)
}
