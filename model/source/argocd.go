package source

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"helm-tweak/model"
)

const argoGroup = "argoproj.io"

// An application is one Helm source of an Argo CD Application.
type application struct {
	*Release
	source node
	dir    string // its path, if that is in this repository
	// fields holds the source, then the files that override it.
	fields []node
	// override is the file that does so for this Application alone. It need not exist.
	override string
}

func sourcesOf(application node) []node {
	if sources := application.at("spec", "sources").items(); len(sources) > 0 {
		return sources
	}
	return []node{application.at("spec", "source")}
}

// openSource reads one source with the files that override it.
func (v view) openSource(object, source node) *application {
	a := &application{source: source, fields: []node{source}}
	dir, found := v.locate(source.at("path").text() + "/.")
	if !found || !source.at("path").isSet() || source.at("chart").isSet() || v.isForeign(source.at("repoURL").text(), "") {
		return a
	}
	a.dir = dir
	a.override = filepath.Join(dir, overridePrefix+"-"+object.name()+".yaml")
	a.fields = slices.Concat(a.fields, v.objectsIn(filepath.Join(dir, overridePrefix+".yaml")), v.objectsIn(a.override))
	return a
}

// isHelm tells a chart from plain manifests and Kustomize, which come through the same fields.
func (a *application) isHelm(v view, chart Chart) bool {
	_, kustomized := v.kustomizationIn(a.dir)
	switch {
	case a.patched("kustomize").isSet(), a.patched("plugin").isSet():
		return false
	case a.patched("helm").isSet():
		return a.source.at("chart").isSet() || a.source.at("path").isSet()
	case a.source.at("chart").isSet():
		return true
	}
	return chart.Path != "" && !kustomized && !a.patched("directory").isSet()
}

// unread lists the sources of an Application that may hold releases which cannot be seen from here.
func (v view) unread(object node) (skips []Skip) {
	for _, source := range sourcesOf(object) {
		a := v.openSource(object, source)
		switch {
		case a.patched("plugin").isSet():
			skips = append(skips, skipAt(source, "a plugin renders this source of %s, and only Argo CD can run it", object.name()).about(object))
		case a.dir == "" && source.at("path").isSet() && !a.isHelm(v, Chart{}):
			skips = append(skips, skipAt(source, "the path %s of %s is not in this repository, so the releases in it are not known", source.at("path").text(), object.name()))
		}
	}
	return skips
}

func readApplication(v view, object node) (releases []*Release) {
	var names []string
	for _, source := range sourcesOf(object) {
		a, chart := v.openSource(object, source), argoChart(v, source)
		if !a.isHelm(v, chart) {
			continue
		}
		a.Release = v.release(object)
		a.IncludeCRDs = !a.field("skipCrds").isTrue()
		a.Chart, a.layers = chart, a.build
		a.Name = cmp.Or(a.field("releaseName").text(), a.Name)
		a.Namespace = cmp.Or(a.field("namespace").text(), object.at("spec", "destination", "namespace").text())
		a.KubeVersion, a.APIVersions = a.field("kubeVersion").text(), a.field("apiVersions").texts()
		a.SkipTests, a.SkipSchemaValidation = a.field("skipTests").isTrue(), a.field("skipSchemaValidation").isTrue()
		name := cmp.Or(source.at("name").text(), a.field("releaseName").text(), source.at("chart").text(), path.Base(source.at("path").text()))
		if slices.Contains(names, name) {
			name = fmt.Sprint(name, "-", len(names)+1)
		}
		a.Environment = a.environment()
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
	case v.isForeign(url, ""):
		return Chart{Unknown: "its chart is at " + source.at("path").text() + " in another git repository"}
	}
	return v.gitChart(source.at("path").text())
}

// patched returns a field of the source, from the last place that sets it or
// takes it away: the files that override it are JSON merge patches.
func (a *application) patched(keys ...string) node {
	for _, from := range slices.Backward(a.fields) {
		for n := range keys {
			if v, has := from.at(keys[:n]...).values()[keys[n]]; has && (v == nil || n == len(keys)-1) {
				return from.at(keys...)
			}
		}
	}
	return a.source.at(keys...)
}

func (a *application) field(name string) node { return a.patched("helm", name) }

// environmentKeys are the labels and generator parameters that name an environment.
var environmentKeys = []string{"environment", "env", "stage", "cluster"}

var environmentFile = regexp.MustCompile(`^(?:values[-._](.+)|(.+)[-._]values)\.ya?ml$`)

// environment goes by convention, since Argo CD has no such thing.
func (a *application) environment() string {
	var names []string
	for _, key := range environmentKeys {
		names = append(names, a.object.at("metadata", "labels", key).text())
	}
	if cluster := a.object.at("spec", "destination", "name").text(); cluster != inCluster {
		names = append(names, cluster)
	}
	if files := a.field("valueFiles").texts(); len(files) > 0 {
		if m := environmentFile.FindStringSubmatch(path.Base(files[len(files)-1])); m != nil && m[1]+m[2] != a.Chart.Label() {
			names = append(names, m[1]+m[2])
		}
	}
	return cmp.Or(names...)
}

// valueFiles adds the files, and returns the layer of the last that is the user's, or -1.
func (a *application) valueFiles(b *builder) (last int) {
	items, optional := a.field("valueFiles").items(), a.field("ignoreMissingValueFiles").isTrue()
	// A file that is both named and matched counts only where it is named.
	taken := map[location]bool{}
	for _, item := range items {
		l, _ := a.locate(b, item)
		taken[l] = !l.isPattern()
	}
	own, _ := b.inChart("", "values.yaml")
	last, added := -1, map[location]bool{}
	for _, item := range items {
		l, inside := a.locate(b, item)
		found := false
		for _, match := range b.matches(l) {
			switch {
			case !inside:
			case added[match], l.isPattern() && taken[match]:
				found = true
			case b.fileAt(match):
				found, added[match] = true, true
				if !match.archived && match != own {
					last = len(b.Layers) - 1
				}
			case optional && !match.archived && a.object.made != nil:
				b.absent(match.name)
			}
		}
		if !found {
			a.missing(b, item, inside, optional)
		}
	}
	return last
}

func (a *application) build(b *builder) {
	lastFile := a.valueFiles(b)
	text, object := a.field("values"), a.field("valuesObject")
	b.wantText(text, object.field())
	b.wantObject(object, text.field(), Refused, "")
	if text.isSet() && !object.isSet() {
		b.inline(text, true)
	} else {
		b.nulls(object, text.field())
		if !b.dry && b.kustomized() {
			b.bareWords(object)
		}
		a.valuesObject(b, object)
		a.hidden(b, text, object)
	}
	b.aim()
	if !text.isSet() && !object.isSet() && lastFile >= 0 {
		b.Target = lastFile
	}
	if a.object.made != nil && a.override != "" && filepath.Dir(a.override) == a.dir {
		b.override = &override{b.view, a.override, text.isSet() && !object.isSet()}
	}

	parameters := a.field("parameters").items()
	for _, forced := range []bool{false, true} {
		for _, p := range parameters {
			if p.at("forceString").isTrue() == forced {
				a.parameter(b, p.literal())
			}
		}
	}
	for _, p := range a.field("fileParameters").items() {
		a.fileParameter(b, p.literal())
	}
}

// valuesObject adds the inline object, into which the files that override the source merge theirs.
func (a *application) valuesObject(b *builder, last node) {
	var parts []node
	for _, from := range a.fields {
		if part := from.at("helm", "valuesObject"); part.values() != nil {
			parts = append(parts, part)
		} else if _, removed := from.at("helm").values()["valuesObject"]; removed {
			parts = nil
		}
	}
	if len(parts) < 2 {
		b.inline(last, false)
		return
	}
	before, want := len(b.Layers), parts[0].values()
	for i, part := range parts {
		b.inline(part, false)
		if i > 0 {
			want = mergePatch(want, part.values())
		}
	}
	b.reconcile(before, want, node{made: &making{}}, last, nil)
}

// mergePatch is model.Merge, but a null takes its key away.
func mergePatch(values, patch model.Values) model.Values {
	values = model.Merge(values, patch)
	for key, v := range model.Walk(patch) {
		if v == nil && !key.InList() {
			values = model.Without(values, key)
		}
	}
	return values
}

// hidden reports values that stand beside valuesObject.
func (a *application) hidden(b *builder, text, object node) {
	if strings.TrimSpace(text.text()) == "" {
		return
	}
	hidden, err := model.SetYAML(object.path, text.text())
	values, _ := hidden.Value.(model.Values)
	if err == nil && len(values) == 0 {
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
		if a.isElsewhere(b, ref) {
			return location{}, false
		}
		name = "/" + rest
	}
	name, _ = a.expand(name)
	switch {
	case strings.Contains(name, "://"):
		return location{}, false
	case strings.HasPrefix(name, "/") && (a.Chart.Name == "" || strings.HasPrefix(n.text(), "$")):
		fixed, pattern := doublestar.SplitPattern(name)
		file, _ := b.locate(name)
		if dir, _ := b.locate(fixed + "/."); file != "" && dir != "" && !b.exists(file) {
			file = filepath.Join(dir, pattern)
		}
		return location{name: file}, file != "" && !b.leaves(file)
	}
	return b.inChart(a.source.at("path").text(), strings.TrimLeft(name, "/"))
}

func (a *application) ref(word string) (node, bool) {
	for _, source := range sourcesOf(a.object) {
		if source.at("ref").isSet() && "$"+source.at("ref").text() == word {
			return source, true
		}
	}
	return node{}, false
}

func (a *application) hasRef(word string) bool {
	_, has := a.ref(word)
	return has
}

// isElsewhere reports whether a ref leads to another repository.
func (a *application) isElsewhere(b *builder, word string) bool {
	source, _ := a.ref(word)
	own := ""
	if a.Chart.Path != "" {
		own = a.source.at("repoURL").text()
	}
	return b.isForeign(source.at("repoURL").text(), own)
}

// missing reports a file that was not found.
func (a *application) missing(b *builder, n node, inside, optional bool) {
	ref, _, _ := strings.Cut(n.text(), "/")
	_, blanked := a.expand(ref)
	switch {
	case strings.Contains(n.text(), "://"):
		b.fetched(n, Unchecked)
	case a.hasRef(ref) && a.isElsewhere(b, ref):
		b.standIn(n, "File "+n.text(), "is in another repository", Unchecked)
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
