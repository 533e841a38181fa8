package kustomize

import (
	"math/rand/v2"
	"slices"
	"testing"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

func TestMergesGiveWhatKustomizeDoes(t *testing.T) {
	r, direct := rand.New(rand.NewPCG(4, 1)), 0
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))*min(r.IntN(3), 1)] }
	rarely := func(texts ...string) string { return []string{pick(texts...), texts[0]}[min(r.IntN(4), 1)] }
	object := func() string {
		return rarely("", "---\n", "# note\n\n") + "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: a\n" +
			pick("", "  labels: {l: m}\n", "  annotations: {}\n", "  annotations:\n    n: 1\n", rarely("", "  namespace: default\n", "  annotations: {config.kubernetes.io/local-config: 'true'}\n")) +
			"spec:\n  values:\n" + pick("    a: b\n", "    a: 1\n", "    a: '1'\n", "    a: null\n", "    a:\n", "    a: yes\n", "    a: 1.0\n", "    a: {b: , c: d}\n", "    a: [b]\n", "    a:\n      c: e\n", "    a: &x {c: 1}\n    b: *x\n") +
			pick("", "    t: |\n      text\n", "    t: >\n      text\n      more\n", "    t: |\n      text", "# note\n", rarely("", "    $patch: replace\n", "$patch: delete\n", "    l: [null]\n", "    a: twice\n"))
	}
	for round := range 300 {
		files := map[string]string{
			"base/kustomization.yaml": "resources: [release.yaml]\n",
			"base/release.yaml":       object() + rarely("", "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: '1'}\n", "\n---\n"+object()),
			"top/one.yaml":            object(), "top/two.yaml": object(),
			"top/kustomization.yaml": "resources: [../base]\npatches:\n- path: one.yaml\n" + pick("", "- path: two.yaml\n", "- {path: two.yaml, target: {kind: HelmRelease}}\n", "- {path: two.yaml, target: {labelSelector: l=m}}\n"),
		}
		b := buildOf(t, files)
		if b.merged(b.plan.show) != nil {
			direct++
		}
		marked := b.outputOf(b.plan.show, b.withLibrary)
		if (marked.err != nil) != (b.Summary.Failure != nil) || !slices.EqualFunc(b.Objects, marked.objects, func(x, y *Object) bool { return x.Text == y.Text && slices.Equal(x.marks, y.marks) }) {
			t.Fatalf("round %d: %q gives %d objects (%v), and in the library %d (%v)", round, files, len(b.Objects), b.Summary.Failure, len(marked.objects), marked.err)
		}
		if b.Summary.Failure != nil {
			continue
		}
		// And so do the files as they are, without marks.
		plain, err := krusty.MakeKustomizer(&krusty.Options{PluginConfig: types.DisabledPluginConfig()}).Run(filesys.MakeFsOnDisk(), b.plan.dir)
		if err != nil || plain.Size() != len(b.Objects) {
			t.Fatalf("round %d: %q gives %d objects, and kustomize %v (%v)", round, files, len(b.Objects), plain, err)
		}
		for i, o := range plain.Resources() {
			if want, _ := o.AsYAML(); string(want) != b.Objects[i].Text {
				t.Fatalf("round %d: %q gives\n%s\nand kustomize\n%s", round, files, b.Objects[i].Text, want)
			}
		}
	}
	if direct < 100 {
		t.Errorf("only %d overlays were merged directly", direct)
	}
}
