package argocd

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/util/version"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
	"helm-tweak/model/source/tree"
)

// An application is one Helm source of an Argo CD Application.
type application struct {
	release    *release.Release
	source     manifest.Node
	dir        string // its path, if that is in this repository
	kustomized bool   // that has a kustomization
	// fields holds the source, then the files that override it.
	fields []manifest.Node
	// override is the file that does so for this Application alone. It need not exist.
	override string
}

func sourcesOf(application manifest.Node) []manifest.Node {
	if sources := application.At("spec", "sources").Items(); len(sources) > 0 {
		return sources
	}
	if dry := application.At("spec", "sourceHydrator", "drySource"); dry.IsSet() {
		return []manifest.Node{dry}
	}
	return []manifest.Node{application.At("spec", "source")}
}

// openSource reads one source with the files that override it.
func openSource(v release.View, object, source manifest.Node) *application {
	a := &application{source: source, fields: []manifest.Node{source}}
	dir, found := v.Locate(source.At("path").Text() + "/.")
	if !found || !source.At("path").IsSet() || source.At("chart").IsSet() || isOCI(source) || v.Repo.IsForeign(source.At("repoURL").Text(), "") {
		return a
	}
	a.dir = dir
	_, a.kustomized = v.Tree.KustomizationIn(dir)
	a.override = filepath.Join(dir, OverridePrefix+"-"+object.Name()+".yaml")
	a.fields = slices.Concat(a.fields, v.ObjectsIn(filepath.Join(dir, OverridePrefix+".yaml")), v.ObjectsIn(a.override))
	return a
}

func isOCI(source manifest.Node) bool {
	return strings.HasPrefix(source.At("repoURL").Text(), "oci://")
}

// isHelm tells a chart from plain manifests and Kustomize, which come through the same fields.
func (a *application) isHelm(chart release.ChartRef) bool {
	switch {
	case a.patched("kustomize").IsSet(), a.patched("plugin").IsSet():
		return false
	case a.patched("helm").IsSet():
		return a.source.At("chart").IsSet() || a.source.At("path").IsSet()
	case a.source.At("chart").IsSet():
		return true
	case isOCI(a.source): // only the artifact could tell, but a chart's tags are its versions
		return a.source.At("path").Text() == "." && chart.Version != "" && !a.patched("directory").IsSet()
	}
	return chart.Path != "" && !a.kustomized && !a.patched("directory").IsSet()
}

// unreadableSources lists the sources of an Application that may hold releases which cannot be seen from here.
func unreadableSources(v release.View, object manifest.Node) (skips []release.Skip) {
	for _, source := range sourcesOf(object) {
		a := openSource(v, object, source)
		switch {
		case a.patched("plugin").IsSet():
			skips = append(skips, release.SkipAt(source, "a plugin renders this source of %s, and only Argo CD can run it", object.Name()).About(object))
		case a.dir == "" && source.At("path").IsSet() && !a.isHelm(chartOfSource(v, source)):
			skips = append(skips, release.SkipAt(source, "the path %s of %s is not in this repository, so the releases in it are not known", source.At("path").Text(), object.Name()))
		case a.edits().Doc != nil && !isWritten(a.edits()):
			if b := kustomize.Run(v.Repo, a.dir, kustomize.Request{}, v.Read); b.Summary.Declares || len(b.Summary.Charts) > 0 {
				skips = append(skips, release.SkipAt(a.edits(), "the releases in %s are shown without the kustomize options of %s, which is generated", source.At("path").Text(), object.Name()).About(object))
			}
		}
	}
	return skips
}

// edits returns the kustomize field of a source in this repository, if that changes its objects.
func (a *application) edits() manifest.Node {
	if at := a.patched("kustomize"); a.kustomized && len(release.Known("version").Others(at)) > 0 {
		return at
	}
	return manifest.Node{}
}

// isWritten reports whether an Application's own manifest spells a field as it is.
func isWritten(n manifest.Node) bool {
	at := n.Original()
	return n.Origin == nil || at.Path.Equal(n.Path) && model.Equal(at.Value(), n.Value())
}

// overlaysOf returns the kustomizations that an Application has built.
func overlaysOf(v release.View, object manifest.Node) (overlays []release.Overlay) {
	for _, source := range sourcesOf(object) {
		a := openSource(v, object, source)
		if a.kustomized && !a.patched("plugin").IsSet() {
			overlays = append(overlays, release.Overlay{Dir: a.dir, Edits: a.edits()})
		}
	}
	return overlays
}

// The fields that are modelled, and then those that do not change what is rendered.
var (
	applicationFields = release.Known("source sources destination syncPolicy", "project ignoreDifferences info revisionHistoryLimit").
				With("sourceHydrator", release.Known("drySource", "syncSource hydrateTo"))
	sourceFields = release.Known("repoURL path targetRevision chart ref name", "directory").With("helm", release.Known(
		"valueFiles ignoreMissingValueFiles values valuesObject parameters fileParameters releaseName namespace kubeVersion apiVersions skipCrds skipTests skipSchemaValidation",
		"version passCredentials"))
	applicationSetFields = release.Known("generators template templatePatch goTemplate goTemplateOptions", "syncPolicy strategy preservedFields applyNestedSelectors ignoreApplicationDifferences")
	generatorFields      = release.Known("selector").
				With("list", release.Known("elements elementsYaml template")).
				With("git", release.Known("repoURL revision directories files pathParamPrefix values template", "requeueAfterSeconds")).
				With("clusters", release.Known("selector values flatList template")).
				With("matrix", release.Known("generators template")).
				With("merge", release.Known("generators mergeKeys template"))
)

func readApplication(v release.View, object manifest.Node) *release.Result {
	var releases []*release.Release
	var names []string
	for _, source := range sourcesOf(object) {
		a, chart := openSource(v, object, source), chartOfSource(v, source)
		if !a.isHelm(chart) {
			continue
		}
		a.release = v.NewRelease(object)
		a.release.IncludeCRDs = !a.field("skipCrds").IsTrue()
		a.release.Chart, a.release.Decl.Layers = chart, a.build
		if a.release.Decl.Version = source.At("targetRevision"); chart.Name == "" {
			a.release.Decl.Version = source.At("path")
		}
		a.release.Decl.NamespaceLabels = object.At("spec", "syncPolicy", "managedNamespaceMetadata", "labels")
		a.release.Name = cmp.Or(a.field("releaseName").Text(), a.release.Name)
		a.release.Namespace = cmp.Or(a.field("namespace").Text(), object.At("spec", "destination", "namespace").Text())
		a.release.KubeVersion, a.release.APIVersions = a.field("kubeVersion").Text(), a.field("apiVersions").Texts()
		if parsed, err := version.ParseGeneric(a.release.KubeVersion); err == nil { // Argo CD drops a suffix
			a.release.KubeVersion = parsed.String()
		}
		a.release.Decl.Unmodelled = applicationFields.Others(object.At("spec"))
		if cluster, at := destinationOf(object); cluster != inCluster && at.IsSet() {
			a.release.Decl.Placement = []manifest.Node{at}
		}
		for _, from := range a.fields {
			a.release.Decl.Unmodelled = append(a.release.Decl.Unmodelled, sourceFields.Others(from)...)
		}
		for _, name := range a.field("valueFiles").Texts() {
			word, _, _ := strings.Cut(name, "/")
			if ref, ok := a.ref(word); ok && !slices.Contains(a.release.ValuesGit, gitRefOf(ref)) {
				a.release.ValuesGit = append(a.release.ValuesGit, gitRefOf(ref))
			}
		}
		a.release.SkipTests, a.release.SkipSchemaValidation = a.field("skipTests").IsTrue(), a.field("skipSchemaValidation").IsTrue()
		name := cmp.Or(source.At("name").Text(), a.field("releaseName").Text(), source.At("chart").Text(), path.Base(source.At("path").Text()))
		if slices.Contains(names, name) {
			name = fmt.Sprint(name, "-", len(names)+1)
		}
		a.release.Environment = a.environment()
		releases, names = append(releases, a.release), append(names, name)
	}
	for i, r := range releases {
		if len(releases) > 1 {
			r.ID += "#" + names[i]
		}
	}
	return &release.Result{Releases: releases, Skips: unreadableSources(v, object)}
}

func chartOfSource(v release.View, source manifest.Node) release.ChartRef {
	url, name, revision := source.At("repoURL").Text(), source.At("chart").Text(), source.At("targetRevision").Text()
	switch {
	case isOCI(source) && strings.HasPrefix(revision, "sha256:"):
		return release.OCIChart(url, revision, "")
	case isOCI(source) && (revision == "" || isRange(revision)): // the URL names the artifact, whatever chart says
		return release.RepositoryChart(url, "", revision)
	case isOCI(source):
		return release.OCIChart(url, "", revision)
	case name != "" && !strings.Contains(url, "://"):
		return release.RepositoryChart("oci://"+url, name, revision)
	case name != "":
		return release.RepositoryChart(url, name, revision)
	case source.At("path").Text() == "":
		return release.ChartRef{}
	}
	chart := release.ChartRef{Unknown: "its chart is at " + source.At("path").Text() + " in another git repository"}
	if !v.Repo.IsForeign(url, "") {
		chart = v.GitChart(source.At("path").Text())
	}
	chart.Git = gitRefOf(source)
	return chart
}

func isRange(revision string) bool {
	_, notVersion := semver.NewVersion(revision)
	_, notRange := semver.NewConstraint(revision)
	return notVersion != nil && notRange == nil
}

// gitRefOf reads a source or a git generator.
func gitRefOf(source manifest.Node) release.GitRef {
	git := release.GitRef{URL: source.At("repoURL").Text()}
	if revision := cmp.Or(source.At("targetRevision").Text(), source.At("revision").Text()); isRange(revision) {
		git.Semver = revision
	} else if revision != "HEAD" {
		git.Revision = revision
	}
	return git
}

// patched returns a field of the source, from the last place that sets it or
// takes it away: the files that override it are JSON merge patches.
func (a *application) patched(keys ...string) manifest.Node {
	for _, from := range slices.Backward(a.fields) {
		for n := range keys {
			if v, has := from.At(keys[:n]...).Values()[keys[n]]; has && (v == nil || n == len(keys)-1) {
				return from.At(keys...)
			}
		}
	}
	return a.source.At(keys...)
}

func (a *application) field(name string) manifest.Node { return a.patched("helm", name) }

// environmentKeys are the labels and generator parameters that name an environment.
var environmentKeys = []string{"environment", "env", "stage", "cluster"}

var environmentFile = regexp.MustCompile(`^(?:values[-._](.+)|(.+)[-._]values)\.ya?ml$`)

// environment goes by convention, since Argo CD has no such thing.
func (a *application) environment() string {
	var names []string
	for _, key := range environmentKeys {
		names = append(names, a.release.Decl.Object.At("metadata", "labels", key).Text())
	}
	if cluster := a.release.Decl.Object.At("spec", "destination", "name").Text(); cluster != inCluster {
		names = append(names, cluster)
	}
	if files := a.field("valueFiles").Texts(); len(files) > 0 {
		if m := environmentFile.FindStringSubmatch(path.Base(files[len(files)-1])); m != nil && m[1]+m[2] != a.release.Chart.Label() {
			names = append(names, m[1]+m[2])
		}
	}
	return cmp.Or(names...)
}

// valueFiles adds the files, and returns the layer of the last that is the user's, or -1.
func (a *application) valueFiles(b *release.Builder) (last int) {
	items, optional := a.field("valueFiles").Items(), a.field("ignoreMissingValueFiles").IsTrue()
	// A file that is both named and matched counts only where it is named.
	taken := map[release.Location]bool{}
	for _, item := range items {
		l, _ := a.locate(b, item)
		taken[l] = !tree.IsGlob(l.Name)
	}
	own, _ := b.InChart("", "values.yaml")
	last, added := -1, map[release.Location]bool{}
	for _, item := range items {
		l, inside := a.locate(b, item)
		found := false
		for _, match := range b.Matches(l) {
			switch {
			case !inside:
			case added[match], tree.IsGlob(l.Name) && taken[match]:
				found = true
			case b.AddFileAt(match):
				found, added[match] = true, true
				if !match.Archived && match != own {
					last = len(b.Values.Layers) - 1
				}
			case optional && !match.Archived && a.release.Decl.Object.Origin != nil:
				b.AddAbsent(match.Name)
			}
		}
		if !found {
			a.missing(b, item, inside, optional)
		}
	}
	return last
}

func (a *application) build(b *release.Builder) {
	lastFile := a.valueFiles(b)
	text, object := a.field("values"), a.field("valuesObject")
	b.CheckIsText(text, object.Field())
	b.CheckIsObject(object, text.Field(), release.Refused, "")
	if text.IsSet() && !object.IsSet() {
		b.AddInline(text, true)
	} else {
		b.CheckNulls(object, text.Field())
		if !b.Dry && b.View.IsKustomized() {
			b.CheckBareWords(object)
		}
		a.valuesObject(b, object)
		a.hidden(b, text, object)
	}
	b.TargetLast()
	if !text.IsSet() && !object.IsSet() && lastFile >= 0 {
		b.Values.Target = lastFile
	}
	if a.release.Decl.Object.Origin != nil && a.override != "" && filepath.Dir(a.override) == a.dir {
		b.SetOverride(&override{b.View, a.override, text.IsSet() && !object.IsSet()})
	}

	parameters := a.field("parameters").Items()
	for _, forced := range []bool{false, true} {
		for _, p := range parameters {
			if p.At("forceString").IsTrue() == forced {
				a.parameter(b, p.Literal())
			}
		}
	}
	for _, p := range a.field("fileParameters").Items() {
		a.fileParameter(b, p.Literal())
	}
}

// valuesObject adds the inline object, into which the files that override the source merge theirs.
func (a *application) valuesObject(b *release.Builder, last manifest.Node) {
	var parts []manifest.Node
	for _, from := range a.fields {
		if part := from.At("helm", "valuesObject"); part.Values() != nil {
			parts = append(parts, part)
		} else if _, removed := from.At("helm").Values()["valuesObject"]; removed {
			parts = nil
		}
	}
	if len(parts) < 2 {
		b.AddInline(last, false)
		return
	}
	before, want := len(b.Values.Layers), parts[0].Values()
	for i, part := range parts {
		b.AddInline(part, false)
		if i > 0 {
			want = mergePatch(want, part.Values())
		}
	}
	b.Reconcile(before, want, manifest.Node{Origin: &manifest.Origin{}}, last, nil)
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
func (a *application) hidden(b *release.Builder, text, object manifest.Node) {
	if strings.TrimSpace(text.Text()) == "" {
		return
	}
	hidden, err := model.SetYAML(object.Path, text.Text())
	values, _ := hidden.Value.(model.Values)
	if err == nil && len(values) == 0 {
		return
	}
	f := release.Fault{Grade: release.Suspect, Message: "Argo CD ignores values when valuesObject is set; it never merges them"}
	if shown, isObject := object.Value().(model.Values); isObject && err == nil && text.Doc == object.Doc {
		var edits []model.Edit
		for _, key := range model.Differences(shown, model.Merge(values, shown)) {
			edits = append(edits, model.Set(object.Path.Join(key...), manifest.ValueAt(values, key)))
		}
		f.Fixes = append(f.Fixes, release.NewFix("Merge values into valuesObject", false, append(edits, model.Delete(text.Path))...))
	}
	f.Fixes = append(f.Fixes, release.NewFix("Remove values", false, model.Delete(text.Path)))
	b.Report(text, f)
}

// locate resolves a file that the source names. It reports false for one that
// lies outside the repository.
func (a *application) locate(b *release.Builder, n manifest.Node) (release.Location, bool) {
	name := n.Text()
	if ref, rest, _ := strings.Cut(name, "/"); a.hasRef(ref) {
		if a.isElsewhere(b, ref) {
			return release.Location{}, false
		}
		name = "/" + rest
	}
	name, _ = a.expand(name)
	switch {
	case strings.Contains(name, "://"):
		return release.Location{}, false
	case strings.HasPrefix(name, "/") && (a.release.Chart.Name == "" || strings.HasPrefix(n.Text(), "$")):
		fixed, pattern := doublestar.SplitPattern(name)
		file, _ := b.View.Locate(name)
		if dir, _ := b.View.Locate(fixed + "/."); file != "" && dir != "" && !b.View.Tree.Exists(file) {
			file = filepath.Join(dir, pattern)
		}
		return release.Location{Name: file}, file != "" && !b.View.Tree.LeadsOut(file)
	}
	return b.InChart(a.source.At("path").Text(), strings.TrimLeft(name, "/"))
}

func (a *application) ref(word string) (manifest.Node, bool) {
	for _, source := range sourcesOf(a.release.Decl.Object) {
		if source.At("ref").IsSet() && "$"+source.At("ref").Text() == word {
			return source, true
		}
	}
	return manifest.Node{}, false
}

func (a *application) hasRef(word string) bool {
	_, has := a.ref(word)
	return has
}

// isElsewhere reports whether a ref leads to another repository.
func (a *application) isElsewhere(b *release.Builder, word string) bool {
	source, _ := a.ref(word)
	own := ""
	if a.release.Chart.Path != "" {
		own = a.source.At("repoURL").Text()
	}
	return b.View.Repo.IsForeign(source.At("repoURL").Text(), own)
}

// missing reports a file that was not found.
func (a *application) missing(b *release.Builder, n manifest.Node, inside, optional bool) {
	ref, _, _ := strings.Cut(n.Text(), "/")
	_, blanked := a.expand(ref)
	switch {
	case strings.Contains(n.Text(), "://"):
		b.AddFetched(n, release.Unchecked)
	case a.hasRef(ref) && a.isElsewhere(b, ref):
		b.AddStandIn(n, "File "+n.Text(), "is in another repository", release.Unchecked)
	case a.hasRef(ref) && inside && optional:
	case a.hasRef(ref) && inside:
		b.AddStandIn(n, "File "+n.Text(), "is not in this checkout", release.Unchecked)
	case !inside:
		b.Report(n, release.Fault{Grade: release.Refused, NeedsChart: true, Message: n.Text() + " lies outside the repository, which Argo CD refuses"})
	case optional:
	case strings.HasPrefix(ref, "$") && blanked != "":
		b.Report(n, release.Fault{Grade: release.Refused, Message: fmt.Sprintf("no source has `ref: %s`, so %s does not exist", ref[1:], n.Text())})
	default:
		b.Report(n, release.Fault{Grade: release.Refused, NeedsChart: true, Message: n.Text() + " does not exist; paths start at the chart's folder"})
	}
}

// expand fills in Argo CD's build variables, and names the first other one,
// which becomes empty.
func (a *application) expand(text string) (expanded, blanked string) {
	revision := cmp.Or(a.release.Chart.Version, release.StandInCommit)
	known := map[string]string{
		"NAME": a.release.Decl.Object.Name(), "NAMESPACE": a.release.Decl.Object.At("spec", "destination", "namespace").Text(),
		"PROJECT_NAME": a.release.Decl.Object.At("spec", "project").Text(), "SOURCE_PATH": a.source.At("path").Text(),
		"SOURCE_REPO_URL": a.source.At("repoURL").Text(), "SOURCE_TARGET_REVISION": a.source.At("targetRevision").Text(),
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

func (a *application) parameter(b *release.Builder, p manifest.Node) {
	name, value, forced := p.At("name"), p.At("value"), p.At("forceString")
	key, _ := release.KeyOf(name.Text())
	b.CheckQuotedName(name, name.Text(), func(meant string) model.Edit { return model.Set(name.Path, meant) })
	if _, blanked := a.expand(value.Text()); blanked != "" {
		kept := strings.NewReplacer("$$", "$$", "$ARGOCD_APP_", "$ARGOCD_APP_", "${ARGOCD_APP_", "${ARGOCD_APP_", "$", "$$").Replace(value.Text())
		b.Report(value, release.Fault{Grade: release.Suspect, Key: key, Quoted: blanked,
			Message: "Argo CD replaces " + blanked + " with nothing, since it knows only the ARGOCD_APP_ variables; write $$ for a dollar sign",
			Fixes:   []release.Fix{release.NewFix("Write $$ for $", false, model.Set(value.Path, kept))}})
	}
	if t := model.TypeOf(value.Value()); t != model.TypeString && t != model.TypeNull {
		f := release.Fault{Grade: release.Refused, Key: key, Message: fmt.Sprintf("a parameter's value must be a string, but this is a %s", t)}
		if value.Text() != "" {
			f.Fixes = []release.Fix{release.NewFix("Quote it", true, model.Set(value.Path, value.Text()))}
		}
		b.Report(value, f)
	}
	b.AddSetEntry(release.SetEntry{
		Name: name.Text(), Part: "parameters", Item: p, Value: value, Movable: true,
		Flag: func(doc *model.Document) *model.Flag {
			text, _ := a.expand(value.In(doc).Text())
			if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
				text = release.EscapeCommas(text)
			}
			if forced.In(doc).IsTrue() {
				return &model.Flag{Kind: model.FlagString, Arg: name.Text() + "=" + text}
			}
			return &model.Flag{Kind: model.FlagSet, Arg: name.Text() + "=" + text}
		},
		Spell: func(text string, _ any) [][]model.Edit {
			set := model.Set(value.Path, strings.ReplaceAll(text, "$", "$$"))
			return [][]model.Edit{{set}, {set, model.Set(forced.Path, true)}, {set, model.Delete(forced.Path)}}
		},
	})
}

func (a *application) fileParameter(b *release.Builder, p manifest.Node) {
	name, file := p.At("name"), p.At("path")
	b.CheckQuotedName(name, name.Text(), func(meant string) model.Edit { return model.Set(name.Path, meant) })
	l, inside := a.locate(b, file)
	data, found := b.Contents(l)
	if !inside || !found {
		a.missing(b, file, inside, false)
		return
	}
	flag := &model.Flag{Kind: model.FlagFile, Arg: name.Text() + "=" + release.ValueEscapes.Replace(l.Name), Files: map[string]string{l.Name: string(data)}}
	b.AddSetEntry(release.SetEntry{Name: name.Text(), Part: "the file " + file.Text(), Item: p, Value: file, Flag: func(*model.Document) *model.Flag { return flag }})
}
