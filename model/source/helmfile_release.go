package source

import (
	"cmp"
	"slices"
	"strings"

	"helm-tweak/model"
)

// A helmfileRelease is an item of a state's releases.
type helmfileRelease struct {
	*state
	entry node
	data  model.Values        // what its templates see
	texts map[string]string   // its templated strings, filled in, by their place
	from  []func(string) node // its own fields, then those of its templates, the strongest first
}

func (h *helmfileRelease) inherit(from node, depth int) {
	for _, item := range slices.Backward(from.at("inherit").items()) {
		h.take(item.at("template").text(), item.at("except").texts(), depth)
	}
}

// take inherits from one template.
func (h *helmfileRelease) take(name string, except []string, depth int) {
	for _, part := range h.parts {
		template := part.at("templates", name)
		if !template.isSet() || depth > maxNesting {
			continue
		}
		h.from = append(h.from, func(field string) node {
			if slices.Contains(except, field) {
				return node{}
			}
			return template.at(field)
		})
		h.inherit(template, depth+1)
	}
}

// inheritDefaults adds the state's defaultInherit, but for the templates that the release names itself.
func (h *helmfileRelease) inheritDefaults() {
	var names []string
	for _, part := range h.parts {
		if own := part.at("defaultInherit"); own.isSet() {
			names = append(own.texts(), own.text())
		}
	}
	for _, name := range slices.Backward(names) {
		if name != "" && !slices.ContainsFunc(h.entry.at("inherit").items(), func(item node) bool { return item.at("template").text() == name }) {
			h.take(name, nil, 0)
		}
	}
}

func (h *helmfileRelease) field(name string) node {
	for _, from := range h.from {
		if from(name).isSet() {
			return from(name)
		}
	}
	return h.entry.at(name)
}

// list returns a list field, after what the release's templates have there.
func (h *helmfileRelease) list(name string) (items []node) {
	for _, from := range slices.Backward(h.from) {
		items = append(items, from(name).items()...)
	}
	return items
}

// text returns a string that read has filled in.
func (h *helmfileRelease) text(n node) string { return cmp.Or(h.texts[n.key()], n.text()) }

// read returns nil for a release that is not installed.
func (h *helmfileRelease) read() (*Release, error) {
	h.from, h.texts = []func(string) node{func(field string) node { return h.entry.at(field) }}, map[string]string{}
	if h.embedded == nil { // helmfile has done that in what it prints
		h.inherit(h.entry, 0)
		h.inheritDefaults()
	}
	own := model.Values{"Labels": model.Merge(nil, h.field("labels").values())}
	h.data = model.Values{"Release": own, "Values": h.values, "StateValues": h.values, "Environment": model.Values{"Name": h.environment, "Values": h.values}}
	fill := func(n node) (err error) {
		h.texts[n.key()], err = h.fill(n.text(), h.data)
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
	for _, item := range slices.Concat(h.list("valuesTemplate"), h.list("values"), h.list("secrets"), []node{h.field("installedTemplate")}) {
		err = cmp.Or(err, fill(item))
	}
	for _, item := range h.list("setTemplate") {
		err = cmp.Or(err, fill(item.at("name")), fill(item.at("value")))
	}
	filled := map[string]node{}
	for _, item := range h.list("valuesTemplate") {
		if item.values() != nil && err == nil {
			var tree any
			tree, err = fillTree(item.value(), func(text string) (string, error) { return h.fill(text, h.data) })
			filled[item.key()], _ = madeOf(tree, &making{parts: []part{partAt(item.written(), "valuesTemplate")}})
		}
	}
	condition := h.field("condition").text()
	if err != nil || h.field("installed").value() == false || h.text(h.field("installedTemplate")) == "false" ||
		condition != "" && valueAt(h.values, model.Keys(strings.Split(condition, ".")...)) != true {
		return nil, err
	}
	r := h.view.declared(h.entry, Helmfile, h.text(h.field("name")), h.text(h.field("namespace")))
	r.Chart, r.layers = h.chart(), func(b *builder) { h.build(b, filled) }
	r.KubeVersion, r.APIVersions = h.field("kubeVersion").text(), h.field("apiVersions").texts()
	r.SkipSchemaValidation = h.field("skipSchemaValidation").isTrue()
	for _, part := range h.parts {
		r.KubeVersion, r.APIVersions = cmp.Or(r.KubeVersion, part.at("kubeVersion").text()), append(r.APIVersions, part.at("apiVersions").texts()...)
	}
	return r, nil
}

func (h *helmfileRelease) chart() Chart {
	name, version := h.text(h.field("chart")), h.text(h.field("version"))
	alias, rest, _ := strings.Cut(name, "/")
	for _, part := range h.parts {
		for _, repository := range part.at("repositories").items() {
			if url := repository.at("url").text(); repository.at("name").text() == alias && rest != "" {
				if repository.at("oci").isTrue() {
					url = "oci://" + strings.TrimPrefix(url, "oci://")
				}
				return repositoryChart(url, rest, version)
			}
		}
	}
	if strings.HasPrefix(name, ".") || h.exists(h.beside(h.file, name)) {
		return h.chartBeside(name)
	}
	return Chart{Name: name, Version: version}
}

func (h *helmfileRelease) build(b *builder, filled map[string]node) {
	handler := h.field("missingFileHandler").text()
	for _, part := range h.parts {
		handler = cmp.Or(handler, part.at("missingFileHandler").text())
	}
	items, secrets := slices.Concat(h.list("valuesTemplate"), h.list("values")), h.list("secrets")
	embedded := h.embedded[h.entry.path.String()]
	if h.embedded != nil { // helmfile has put valuesTemplate into values
		items = h.list("values")
	}
	optional := handler != "" && handler != "Error"
	for i, item := range slices.Concat(items, secrets) {
		name := h.text(item)
		matches := b.matches(location{name: b.beside(h.file, name)})
		if name != "" && optional && (len(matches) == 0 || !b.exists(matches[0].name)) && h.embedded != nil {
			continue // and it printed nothing for this one
		}
		var printed node
		if len(embedded) > 0 {
			printed, embedded = embedded[0], embedded[1:]
		}
		before := len(b.Layers)
		switch isPlain := i < len(items) && !strings.HasSuffix(name, templateSuffix); {
		case filled[item.key()].doc != nil:
			b.inline(filled[item.key()], false)
		case item.values() != nil:
			b.inline(item, false)
			h.keepWords(b, item)
		case !isPlain && printed.values() != nil:
			b.inline(printed, false)
		case i >= len(items):
			b.standIn(item, "File "+name, "is encrypted", Unchecked)
		case !isPlain:
			b.standIn(item, "File "+name, runHelmfile, Unchecked)
			b.needsProgram = true
		case len(matches) > 1:
			b.fault(item, Fault{Grade: Refused, Message: name + " matches several files, which helmfile refuses"})
		case len(matches) == 1 && matches[0].name != b.beside(h.file, name):
			b.file(matches[0].name, "")
		default:
			b.fileBeside(item, name, optional)
		}
		if i >= len(items) {
			b.markSecret(before)
			b.named = append(b.named, b.beside(h.file, name))
		} else if strings.HasSuffix(name, templateSuffix) {
			b.named = append(b.named, b.beside(h.file, name))
		}
		if len(b.Layers) > before && item.values() != nil {
			b.Layers[before].Part = item.path.String()
		}
	}
	h.addOwnLayer(b)
	b.aimAtLastWritten()
	for _, field := range []string{"setTemplate", "set", "setString"} {
		for _, item := range h.list(field) {
			h.set(b, item, field)
		}
	}
}

// addOwnLayer adds inline values that the first edit writes, unless the release ends in some.
func (h *helmfileRelease) addOwnLayer(b *builder) {
	list := h.entry.at("values")
	items := list.items()
	if h.entry.made != nil || list.doc.IsShared(list.path) || len(items) > 0 && items[len(items)-1].values() != nil {
		if len(b.Layers) == 0 {
			b.add(node{}, blank("values that helmfile computes"), nil, "")
		}
		return
	}
	if b.dry {
		b.add(list.to(list.path.Item(len(items))), blank(h.file), nil, "")
		return
	}
	at := list.to(list.path.Item(len(items)))
	doc, err := at.doc.Apply(model.Insert(at.path, nil))
	if err == nil {
		doc, err = doc.Sub(at.path)
	}
	if err == nil {
		b.add(at, doc, nil, at.path.String())
		b.Layers[len(b.Layers)-1].Name, b.unwritten = h.entry.doc.Name(), true
	}
}

// keepWords makes strings of the booleans that only YAML 1.1 knows, as helmfile reads them.
func (h *helmfileRelease) keepWords(b *builder, item node) {
	for key, v := range model.Walk(item.value()) {
		if model.TypeOf(v) != model.TypeBoolean {
			continue
		}
		if spelt := item.below(key).text(); !strings.EqualFold(spelt, model.FormatInline(v)) {
			b.compute(model.Set(key, spelt), item.below(key), nil)
		}
	}
}

var helmfileEscapes = strings.NewReplacer(`,`, `\,`, `{`, `\{`, `}`, `\}`)

func (h *helmfileRelease) set(b *builder, item node, field string) {
	name, value, kind := helmfileEscapes.Replace(h.text(item.at("name"))), item.at("value"), model.FlagSet
	if field == "setString" {
		kind = model.FlagString
	}
	e := entry{name: name, part: field, item: item, value: value, movable: true}
	fixed := func(flag *model.Flag) { e.flag = func(*model.Document) *model.Flag { return flag } }
	switch file := item.at("file"); {
	case field == "setTemplate" && value.text() != "":
		fixed(&model.Flag{Kind: kind, Arg: name + "=" + helmfileEscapes.Replace(h.text(value))})
	case value.text() != "":
		e.flag = func(doc *model.Document) *model.Flag {
			return &model.Flag{Kind: kind, Arg: name + "=" + helmfileEscapes.Replace(value.in(doc).text())}
		}
		e.spell = func(text string, v any) [][]model.Edit {
			if text == "" || !model.IsLeaf(v) {
				return nil
			}
			return [][]model.Edit{{model.Set(value.path, v)}, {model.Set(value.path, text)}}
		}
	case item.at("values").isSet():
		texts := item.at("values").texts()
		for i, text := range texts {
			texts[i] = helmfileEscapes.Replace(text)
		}
		e.value = item.at("values")
		fixed(&model.Flag{Kind: kind, Arg: name + "={" + strings.Join(texts, ",") + "}"})
	case file.isSet():
		path := b.beside(h.file, file.text())
		data, err := b.read(path)
		if err != nil || b.leaves(path) {
			b.fault(file, Fault{Grade: Refused, Message: file.text() + " is not a file of this repository"})
			return
		}
		e.value, e.movable = file, false
		fixed(&model.Flag{Kind: model.FlagFile, Arg: name + "=" + valueEscapes.Replace(path), Files: map[string]string{path: string(data)}})
	default:
		return // helmfile passes over an empty value
	}
	b.addEntry(e)
}
