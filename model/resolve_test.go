package model_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/testdata/hard"
)

func TestResolve(t *testing.T) {
	r := model.Resolver{
		Values: parse(t, `
grafana.ini: {server: {}}
grafana: {}
podLabels: {app: web}
annotations: {pod: {}}
config: {index.refresh: 1}
meta: {}
`).Values(),
		HoldsLabels: func(p model.Path) bool { return p.String() == "meta" },
	}
	for text, want := range map[string]string{
		`a["x.io/y"]`:                         `a["x.io/y"]`,
		`a."x.io/y"`:                          `a["x.io/y"]`,
		`a.x\.io/y`:                           `a["x.io/y"]`,
		`a."x\.io/y"`:                         `a["x.io/y"]`,
		`a['x.y'].z`:                          `a["x.y"].z`,
		`list[0].name`:                        `list[0].name`,
		`.a.b`:                                `a.b`,
		`grafana.ini.server.port`:             `["grafana.ini"].server.port`,
		`podAnnotations.prometheus.io/port`:   `podAnnotations["prometheus.io/port"]`,
		`a.b.annotations.x.io/y`:              `a.b.annotations["x.io/y"]`,
		`podLabels.app.kubernetes.io/name`:    `podLabels["app.kubernetes.io/name"]`,
		`annotations.pod.x.io/y`:              `annotations.pod["x.io/y"]`,
		`nodeSelector.kubernetes.io/os`:       `nodeSelector["kubernetes.io/os"]`,
		`selector.matchLabels.x.io/y`:         `selector.matchLabels["x.io/y"]`,
		`meta.x.io/y`:                         `meta["x.io/y"]`,
		`config.index.refresh`:                `config["index.refresh"]`,
		`tolerations[0].annotations.x.io/y`:   `tolerations[0].annotations["x.io/y"]`,
		`selector.matchExpressions[0].values`: `selector.matchExpressions[0].values`,
	} {
		if got, err := r.Resolve(text); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string][]string{
		`extra.example.com/key`:  {`extra["example.com/key"]`, `extra.example["com/key"]`},
		`files.app.yaml`:         {`files["app.yaml"]`, `files.app["yaml"]`},
		`config.index.size`:      {`config["index.size"]`, `config.index["size"]`},
		`.files.app.yaml`:        {`files["app.yaml"]`, `files.app["yaml"]`},
		`config.index.refresh.x`: {`config.index["refresh"]["x"]`},
		`a..b`:                   {"between two dots"},
		`a["b`:                   {"brackets hold"},
		`a."b`:                   {"never closed"},
		``:                       {"empty"},
	} {
		_, err := r.Resolve(text)
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: got %v; want %s", text, err, part)
			}
		}
	}
}

func TestAPathThatExistsReadsBackAsItself(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		p := model.Keys(hard.String(r), hard.String(r)).Item(r.IntN(2)).Child(hard.String(r))
		got, err := model.Resolver{Values: model.With(nil, p, 1.0)}.Resolve(p.String())
		if err != nil || !got.Equal(p) {
			t.Fatalf("%s: got %v, %v", p, got, err)
		}
	}
}

func TestAPathOfTooManyPartsIsRefused(t *testing.T) {
	if p, err := (model.Resolver{}).Resolve("a" + strings.Repeat(".a", 199)); err != nil || len(p) != 200 {
		t.Errorf("200 parts give %d steps, %v", len(p), err)
	}
	if _, err := (model.Resolver{}).Resolve("a" + strings.Repeat(".a", 50_000)); err == nil || !strings.Contains(err.Error(), "more than 200 parts") {
		t.Errorf("got %.200v", err)
	}
}
