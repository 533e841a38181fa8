package kustomize

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// randomOverlay writes apps in groups, with patches of every kind at both levels.
func randomOverlay(r *rand.Rand) map[string]string {
	const groups, apps = 3, 10
	files := map[string]string{}
	head := func(kind, name string) string {
		return fmt.Sprintf("{apiVersion: helm.toolkit.fluxcd.io/v2, kind: %s, metadata: {name: %s}", kind, name)
	}
	patches := func(first, count int) (text string) {
		for i := range r.IntN(5) {
			name := fmt.Sprint("app-", first+r.IntN(count))
			merge := fmt.Sprintf("%s, spec: {values: {k%d: v%d}}}", head("HelmRelease", name), r.IntN(2), i)
			text += "- " + []string{
				fmt.Sprintf("{patch: '%s'}", merge),
				fmt.Sprintf("{target: {name: %s}, patch: '%s'}", name, merge),
				fmt.Sprintf("{target: {name: pre-%s}, patch: '%s'}", name, merge),
				fmt.Sprintf("{target: {name: 'app-.*1'}, patch: '%s'}", merge),
				fmt.Sprintf(`{target: {kind: HelmRelease}, patch: '[{"op": "add", "path": "/spec/values/n", "value": %d}]'}`, i),
				fmt.Sprintf("{patch: '%s, $patch: delete}'}", head("HelmRelease", name)),
			}[r.IntN(6)] + "\n"
		}
		return "patches:\n" + text
	}
	extras := []string{"", "", "", "", "", "namePrefix: pre-\n", "namespace: own\n", "configMapGenerator: [{name: map-%d, literals: [a=b]}]\n"}
	top := "resources:\n"
	for g := range groups {
		group := "resources:\n"
		for n := g * apps; n < (g+1)*apps; n++ {
			name, extra := fmt.Sprint("app-", n), extras[r.IntN(len(extras))]
			if extra == extras[len(extras)-1] {
				extra = fmt.Sprintf(extra, n)
			}
			files[name+"/kustomization.yaml"] = "resources: [release.yaml]\n" + extra
			files[name+"/release.yaml"] = head("HelmRelease", fmt.Sprint("app-", n-apps*(r.IntN(300)/299))) + ", spec: {values: {a: b}}}\n"
			group += "- ../" + name + "\n"
		}
		files[fmt.Sprint("group-", g, "/kustomization.yaml")] = group + patches(g*apps, apps)
		top += fmt.Sprint("- ../group-", g, "\n")
	}
	files["top/kustomization.yaml"] = top + patches(0, groups*apps+1) + []string{"", "namespace: all\n"}[r.IntN(2)]
	return files
}

// buildOf writes some files, and builds their folder called top.
func buildOf(t *testing.T, files map[string]string) *Build {
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tools := release.NewRegistry(release.Driver{Kinds: []release.Kind{{Group: "helm.toolkit.fluxcd.io", Name: "HelmRelease", Role: release.IsRelease}}})
	return Run(release.NewRepository(tree.Open(dir), tools), filepath.Join(dir, "top"), Request{}, os.ReadFile)
}

func TestShardsGiveWhatTheWholeBuildDoes(t *testing.T) {
	r, compared := rand.New(rand.NewPCG(3, 1)), 0
	for round := range 20 {
		b := buildOf(t, randomOverlay(r))
		whole := b.outputOf(b.plan.show, b.withLibrary)
		same := func(x, y *Object) bool { return x.Text == y.Text && slices.Equal(x.marks, y.marks) }
		if (whole.err != nil) != (b.Summary.Failure != nil) || !slices.EqualFunc(b.Objects, whole.objects, same) {
			t.Fatalf("round %d: %d objects (%v) in shards, and %d (%v) whole", round, len(b.Objects), b.Summary.Failure, len(whole.objects), whole.err)
		}
		if shards, _ := b.plan.split(); shards != nil && whole.err == nil {
			compared++
		}
	}
	if compared < 10 {
		t.Errorf("only %d builds were split", compared)
	}
}
