// Package declared reads the releases that .helm-tweak.yaml lists, for whatever
// no tool declares.
package declared

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/settings"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

const tool release.Tool = "declared"

// Driver finds the releases of every settings file.
var Driver = release.Driver{Tool: tool, Find: find, PassesFiles: true}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^{}]+\}`) })

func find(d *release.Discovery) {
	for _, file := range d.View.Tree.FilesCalled(settings.Name) {
		releases, err := releasesIn(d.View.Repo.View(d.View.Read, file))
		if data, _ := d.View.Read(file); err != nil && bytes.Contains(data, []byte("releases")) {
			d.Unreadable[file] = err
		}
		d.Found.Releases = append(d.Found.Releases, releases...)
	}
}

func releasesIn(v release.View) (releases []*release.Release, err error) {
	data, err := v.Read(v.File)
	if err != nil {
		return nil, err
	}
	file, err := settings.Parse(v.File, data)
	if err != nil || len(file.Releases) == 0 {
		return nil, err
	}
	doc, err := v.Repo.Parser.Parse(v.File, data).Values()
	if err != nil {
		return nil, err
	}
	for i, declared := range file.Releases {
		entry := manifest.Node{Doc: doc, Path: model.Keys("releases").Item(i), Home: v.File}
		r := v.NewEntryRelease(entry, tool, declared.Name, declared.Namespace)
		r.Environment, r.Decl.Variant, r.Chart = declared.Environment, declared.Environment, chartOf(v, declared)
		r.Decl.Layers = func(b *release.Builder) { addLayers(b, entry) }
		r.Decl.Reevaluate = func(read tree.ReadFunc) ([]*release.Release, error) { return releasesIn(v.Repo.View(read, v.File)) }
		releases = append(releases, r)
	}
	return releases, nil
}

func chartOf(v release.View, r settings.Release) release.ChartRef {
	if r.Repo != "" {
		return release.RepositoryChart(r.Repo, r.Chart, r.Version)
	}
	local := v.ChartBeside(r.Chart)
	if isNamed := r.Version != "" && !strings.HasPrefix(r.Chart, "."); local.Path == "" && (isNamed || strings.Contains(r.Chart, "://")) {
		return release.ChartRef{Name: r.Chart, Version: r.Version}
	}
	return local
}

func addLayers(b *release.Builder, entry manifest.Node) {
	b.Values.Tokens = append(b.Values.Tokens, variable())
	for _, file := range entry.At("values").Items() {
		b.AddFileBeside(file, file.Text(), false)
	}
	set := entry.At("set")
	if len(b.Values.Layers) == 0 { // new keys have no other place than set
		b.Values.Layers = model.Layers{{Name: entry.File(), Part: "set", Document: manifest.EmptyDocument(entry.File()), ReadOnly: true}}
		b.TakeEditsWith(func(edit model.Edit) (*model.Document, error) {
			if edit.Op != model.OpSet || edit.Path.InList() {
				return nil, nil
			}
			return entry.Doc.Apply(model.Set(set.At(edit.Path.FlagName()).Path, edit.Value))
		})
	}
	b.PinTarget(b.LastDocument())
	for _, name := range entry.Doc.Keys(set.Path) {
		value := set.At(name)
		b.AddSetEntry(release.SetEntry{
			Name: name, Part: "set " + name, Item: value, Value: value, Movable: true,
			Flag: func(doc *model.Document) *model.Flag {
				return &model.Flag{Kind: model.FlagJSON, Arg: name + "=" + model.FormatJSON(value.In(doc).Value(), "")}
			},
			Spell: func(_ string, v any) [][]model.Edit { return [][]model.Edit{{model.Set(value.Path, v)}} },
		})
	}
}
