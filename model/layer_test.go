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
