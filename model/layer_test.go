package model_test

import (
	"strings"
	"testing"

	"helm-tweak/model"
)

func flag(kind model.FlagKind, arg string, released ...model.Path) model.Layer {
	return model.Layer{Flag: &model.Flag{Kind: kind, Arg: arg, Released: released}}
}

func TestLayersMergeAsHelmDoes(t *testing.T) {
	base := parse(t, "a: {b: 1, c: 2}\nl: [{k: 1}, {k: 2}]\nm: [1]\n")
	layers := model.Layers{
		{Document: parse(t, "ignored: 1"), Kind: model.ChartDefaults},
		{Document: base},
		{Document: parse(t, "a: {c: 3}\nm: []\n")},
		flag(model.FlagSet, "l[1].k=9"),
	}
	got, err := layers.Merge()
	if want := parse(t, "a: {b: 1, c: 3}\nl: [{k: 1}, {k: 9}]\nm: []\n").Values(); err != nil || !model.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if v, _ := model.Lookup(base.Values(), at("l[1].k")); v != 2.0 {
		t.Errorf("the flag changed a document: %v", v)
	}
	for path, want := range map[string]int{"a.b": 1, "a.c": 2, "l[0]": 1, "l[1].k": 3, "m[0]": -1, "z": -1} {
		if i, ok := layers.Setter(at(path)); ok != (want >= 0) || ok && i != want {
			t.Errorf("%s is set by %d, %v; want %d", path, i, ok, want)
		}
	}
}

func TestAReleasedKeyIsLeftToTheFiles(t *testing.T) {
	layers := model.Layers{
		{Document: parse(t, "a: file\n")},
		flag(model.FlagSet, "a.x=1,b.c.d=2,e=3", at("a"), at("b.c.d")),
	}
	if got, err := layers.Merge(); err != nil || !model.Equal(got, model.Values{"a": "file", "e": 3.0}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFlagAgainstAScalarNamesTheKey(t *testing.T) {
	_, err := model.Layers{{Document: parse(t, "a: null")}, flag(model.FlagSet, "a.b=1")}.Merge()
	if err == nil || !strings.Contains(err.Error(), "treats a as a map") {
		t.Errorf("got %v", err)
	}
}

func TestALayersIDIsItsPlaceAndNotItsLabel(t *testing.T) {
	file := func(name, label, text string) model.Layer {
		doc, err := model.ParseDocument(name, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return model.Layer{Name: label, Document: doc}
	}
	flag := func(kind model.FlagKind, arg string) model.Layer {
		return model.Layer{Flag: &model.Flag{Kind: kind, Arg: arg}}
	}
	layers := model.Layers{
		file("a.yaml", "x", "a: 1"), file("b.yaml", "x", "a: 1"), file("", "", ""), file("a.yaml", "x", "a: 1"),
		flag(model.FlagSet, "a=1"), flag(model.FlagSet, "a=2"), flag(model.FlagString, "a=1"),
	}.Distinct()
	seen := map[model.LayerID]bool{{}: true}
	for i, l := range layers {
		if seen[l.ID()] {
			t.Errorf("layer %d has no ID of its own", i)
		}
		seen[l.ID()] = true
	}
	if file("a.yaml", "y", "b: 2").ID() != layers[0].ID() || (model.Layer{}).ID() != (model.LayerID{}) {
		t.Error("an ID depends on a label or on values")
	}
}
