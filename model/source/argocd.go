package source

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
)

// An application is one Helm source of an Argo CD Application.
type application struct {
	*Release
	source node
	// helm holds the source's helm field, then those of the files that override it.
	helm []node
}

func readApplication(v view, object node) (releases []*Release) {
	sources := object.at("spec", "sources").items()
	if len(sources) == 0 {
		sources = []node{object.at("spec", "source")}
	}
	var names []string
	for _, source := range sources {
		chart := argoChart(v, source)
		// Plain manifests and Kustomize come through the same fields.
		if !source.at("chart").isSet() && chart.Path == "" && (!source.at("helm").isSet() || !source.at("path").isSet()) ||
			source.at("kustomize").isSet() || source.at("plugin").isSet() || source.at("directory").isSet() && !source.at("helm").isSet() && chart.Name == "" {
			continue
		}
		a := &application{Release: v.release(object), source: source, helm: []node{source.at("helm")}}
		for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + object.name() + ".yaml"} {
			if chart.Path != "" {
				for _, override := range v.objectsIn(filepath.Join(chart.Path, name)) {
					a.helm = append(a.helm, override.at("helm"))
				}
			}
		}
		a.Chart, a.layers = chart, a.build
		a.Name = cmp.Or(a.field("releaseName").text(), a.Name)
		a.Namespace = cmp.Or(a.field("namespace").text(), object.at("spec", "destination", "namespace").text())
		a.KubeVersion, a.APIVersions = a.field("kubeVersion").text(), a.field("apiVersions").texts()
		a.SkipTests, a.SkipSchemaValidation = a.field("skipTests").isTrue(), a.field("skipSchemaValidation").isTrue()
		name := cmp.Or(source.at("name").text(), a.field("releaseName").text(), source.at("chart").text(), path.Base(source.at("path").text()))
		if slices.Contains(names, name) {
			name = fmt.Sprint(name, "-", len(names)+1)
		}
		releases, names = append(releases, a.Release), append(names, name)
	}
	for i, r := range releases {
		if len(releases) > 1 {
			r.ID += "#" + names[i]
		}
	}
	return releases
}

func argoChart(v view, source node) Chart {
	url, name, version := source.at("repoURL").text(), source.at("chart").text(), source.at("targetRevision").text()
	switch {
	case name != "" && !strings.Contains(url, "://"):
		return repositoryChart("oci://"+url, name, version)
	case name != "", strings.HasPrefix(url, "oci://"):
		return repositoryChart(url, name, version)
	case source.at("path").text() == "":
		return Chart{}
	}
	return v.gitChart(source.at("path").text())
}

// field returns a field under helm, from the last place that sets it.
func (a *application) field(name string) node {
	for _, helm := range slices.Backward(a.helm) {
		if helm.at(name).isSet() {
			return helm.at(name)
		}
	}
	return a.helm[0].at(name)
}

func (a *application) build(b *builder) {
	lastFile := -1
	for _, item := range a.field("valueFiles").items() {
		found := false
		l, ok := a.locate(b, item)
		for _, match := range b.matches(l) {
			added := ok && b.fileAt(match)
			if added {
				found = true
				if own, _ := b.inChart("", "values.yaml"); !match.archived && match != own {
					lastFile = len(b.Layers) - 1
				}
			}
		}
		if !found {
			a.missing(b, item, ok, a.field("ignoreMissingValueFiles").isTrue())
		}
	}

	text, object := a.field("values"), a.field("valuesObject")
	b.wantText(text, object.field())
	b.wantObject(object, text.field(), Refused, "")
	if text.isSet() && !object.isSet() {
		b.inline(text, true)
	} else {
		b.nulls(object, text.field())
		if b.kustomized() {
			b.bareWords(object)
		}
		b.inline(object, false)
		a.hidden(b, text, object)
	}
	b.aim()
	if !text.isSet() && !object.isSet() && lastFile >= 0 {
		b.Target = lastFile
	}

	parameters := a.field("parameters").items()
	for _, forced := range []bool{false, true} {
		for _, p := range parameters {
			if p.at("forceString").isTrue() == forced {
				a.parameter(b, p)
			}
		}
	}
	for _, p := range a.field("fileParameters").items() {
		a.fileParameter(b, p)
	}
}

// hidden reports values that stand beside valuesObject.
func (a *application) hidden(b *builder, text, object node) {
	hidden, err := model.SetYAML(object.path, text.text())
	values, _ := hidden.Value.(model.Values)
	if strings.TrimSpace(text.text()) == "" || err == nil && len(values) == 0 {
		return
	}
	f := Fault{Grade: Suspect, Message: "Argo CD ignores values when valuesObject is set; it never merges them"}
	if shown, isObject := object.value().(model.Values); isObject && err == nil && text.doc == object.doc {
		var edits []model.Edit
		for _, key := range model.Differences(shown, model.Merge(values, shown)) {
			edits = append(edits, model.Set(object.path.Join(key...), valueAt(values, key)))
		}
		f.Fixes = append(f.Fixes, fix("Merge values into valuesObject", false, append(edits, model.Delete(text.path))...))
	}
	f.Fixes = append(f.Fixes, fix("Remove values", false, model.Delete(text.path)))
	b.fault(text, f)
}

// locate resolves a file that the source names. It reports false for one that
// lies outside the repository.
func (a *application) locate(b *builder, n node) (location, bool) {
	name := n.text()
	if ref, rest, _ := strings.Cut(name, "/"); a.hasRef(ref) {
		name = "/" + rest
	}
	name, _ = a.expand(name)
	switch {
	case strings.Contains(name, "://"):
		return location{}, false
	case strings.HasPrefix(name, "/") && (a.Chart.Name == "" || strings.HasPrefix(n.text(), "$")):
		dir, _ := b.locate(path.Dir(name))
		file, _ := b.locate(name)
		if !exists(file) && dir != "" {
			file = filepath.Join(dir, path.Base(name)) // a pattern
		}
		return location{name: file}, file != ""
	}
	return b.inChart(a.source.at("path").text(), strings.TrimLeft(name, "/"))
}

func (a *application) hasRef(word string) bool {
	return slices.ContainsFunc(a.object.at("spec", "sources").items(), func(source node) bool {
		return source.at("ref").isSet() && "$"+source.at("ref").text() == word
	})
}

// missing reports a file that was not found.
func (a *application) missing(b *builder, n node, inside, optional bool) {
	ref, _, _ := strings.Cut(n.text(), "/")
	_, blanked := a.expand(ref)
	switch {
	case strings.Contains(n.text(), "://"):
		b.fetched(n, Unchecked)
	case a.hasRef(ref) && inside && optional:
	case a.hasRef(ref) && inside:
		b.standIn(n, "File "+n.text(), "is not in this checkout", Unchecked)
	case !inside:
		b.fault(n, Fault{Grade: Refused, NeedsChart: true, Message: n.text() + " lies outside the repository, which Argo CD refuses"})
	case optional:
	case strings.HasPrefix(ref, "$") && blanked != "":
		b.fault(n, Fault{Grade: Refused, Message: fmt.Sprintf("no source has `ref: %s`, so %s does not exist", ref[1:], n.text())})
	default:
		b.fault(n, Fault{Grade: Refused, NeedsChart: true, Message: n.text() + " does not exist; paths start at the chart's folder"})
	}
}

// standInCommit takes the place of the commit that is being deployed.
const standInCommit = "abcdef0123456789abcdef0123456789abcdef01"

// expand fills in Argo CD's build variables, and names the first other one,
// which becomes empty.
func (a *application) expand(text string) (expanded, blanked string) {
	revision := cmp.Or(a.Chart.Version, standInCommit)
	known := map[string]string{
		"NAME": a.object.name(), "NAMESPACE": a.object.at("spec", "destination", "namespace").text(),
		"PROJECT_NAME": a.object.at("spec", "project").text(), "SOURCE_PATH": a.source.at("path").text(),
		"SOURCE_REPO_URL": a.source.at("repoURL").text(), "SOURCE_TARGET_REVISION": a.source.at("targetRevision").text(),
		"REVISION": revision, "REVISION_SHORT": revision[:min(len(revision), 7)], "REVISION_SHORT_8": revision[:min(len(revision), 8)],
	}
	return os.Expand(text, func(name string) string {
		short, prefixed := strings.CutPrefix(name, "ARGOCD_APP_")
		if value, ok := known[short]; ok && prefixed {
			return value
		} else if name == "$" {
			return "$"
		}
		blanked = cmp.Or(blanked, "$"+name)
		return ""
	}), blanked
}

func (a *application) parameter(b *builder, p node) {
	name, value, forced := p.at("name"), p.at("value"), p.at("forceString")
	key, _ := keyOf(name.text())
	b.quotedName(name, name.text(), func(meant string) model.Edit { return model.Set(name.path, meant) })
	if _, blanked := a.expand(value.text()); blanked != "" {
		kept := strings.NewReplacer("$$", "$$", "$ARGOCD_APP_", "$ARGOCD_APP_", "${ARGOCD_APP_", "${ARGOCD_APP_", "$", "$$").Replace(value.text())
		b.fault(value, Fault{Grade: Suspect, Key: key, Quoted: blanked,
			Message: "Argo CD replaces " + blanked + " with nothing, since it knows only the ARGOCD_APP_ variables; write $$ for a dollar sign",
			Fixes:   []Fix{fix("Write $$ for $", false, model.Set(value.path, kept))}})
	}
	if t := model.TypeOf(value.value()); t != model.TypeString && t != model.TypeNull {
		f := Fault{Grade: Refused, Key: key, Message: fmt.Sprintf("a parameter's value must be a string, but this is a %s", t)}
		if value.text() != "" {
			f.Fixes = []Fix{fix("Quote it", true, model.Set(value.path, value.text()))}
		}
		b.fault(value, f)
	}
	b.addEntry(entry{
		name: name.text(), part: "parameters", item: p, value: value, movable: true,
		flag: func(doc *model.Document) *model.Flag {
			text, _ := a.expand(value.in(doc).text())
			if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
				text = escapeCommas(text)
			}
			if forced.in(doc).isTrue() {
				return &model.Flag{Kind: model.FlagString, Arg: name.text() + "=" + text}
			}
			return &model.Flag{Kind: model.FlagSet, Arg: name.text() + "=" + text}
		},
		spell: func(text string, _ any) [][]model.Edit {
			set := model.Set(value.path, strings.ReplaceAll(text, "$", "$$"))
			return [][]model.Edit{{set}, {set, model.Set(forced.path, true)}, {set, model.Delete(forced.path)}}
		},
	})
}

func (a *application) fileParameter(b *builder, p node) {
	name, file := p.at("name"), p.at("path")
	b.quotedName(name, name.text(), func(meant string) model.Edit { return model.Set(name.path, meant) })
	l, inside := a.locate(b, file)
	data, found := b.contents(l)
	if !inside || !found {
		a.missing(b, file, inside, false)
		return
	}
	flag := &model.Flag{Kind: model.FlagFile, Arg: name.text() + "=" + valueEscapes.Replace(l.name), Files: map[string]string{l.name: string(data)}}
	b.addEntry(entry{name: name.text(), part: "the file " + file.text(), item: p, value: file, flag: func(*model.Document) *model.Flag { return flag }})
}
