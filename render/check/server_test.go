//go:build integration

package check_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/internal/differential"
	"helm-tweak/testdata/testchart"
)

// A tally counts spoils that changed a chart's output.
type tally struct {
	spoils, charts           int
	refused, caught, blamed  int // by the server
	accepted, falseAlarms    int
	failed, failuresBlamed   int // refused by Helm
	several                  int
	fixes, brokenFixes       int // a broken one does not apply, or leaves its finding
	soleFixes, fixesAccepted int // of a spoil's only error, and then accepted by Helm and the server
	notes                    int
}

// TestSpoiltValues spoils one value of a real chart at a time and compares the
// findings with the server's verdict. It takes the charts under
// $HELM_TWEAK_CHARTS if that is set, and $HELM_TWEAK_SPOILS spoils of each.
func TestSpoiltValues(t *testing.T) {
	server := differential.Connect(t)
	var dirs []string
	if os.Getenv(testchart.SweepVariable) != "" {
		dirs = testchart.Sweep(t)
	} else {
		dirs = []string{shopChart, testchart.Dir(t, testchart.Gateway), testchart.Dir(t, testchart.Archiver), testchart.Dir(t, testchart.Forum)}
	}
	count, err := strconv.Atoi(os.Getenv("HELM_TWEAK_SPOILS"))
	if err != nil {
		count = 70
	}
	var n tally
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { spoilChart(t, server, dir, count, &n) })
	}
	t.Logf("Kubernetes %s: %+v", server.Version, n)
	if n.refused == 0 || n.caught*100 < n.refused*97 || n.blamed*100 < n.refused*95 || n.falseAlarms+n.brokenFixes > 0 || n.fixesAccepted < n.soleFixes {
		t.Error("of what the server refuses, 97% must be errors and 95% blame the key; nothing it accepts may be an error; fixes must work")
	}
}

func treeOf(text string) (tree map[string]any) {
	_ = yaml.Unmarshal([]byte(text), &tree) // what is not an object has no kind that the server serves
	return tree
}

// startingValues returns the ci file, or none, that is sound and renders the most.
func startingValues(s *session, dir string) (best model.Values, ok bool) {
	candidates := []model.Layers{nil}
	for _, name := range testchart.CIValues(dir) {
		if layers, err := readLayers(s, name); err == nil {
			candidates = append(candidates, layers)
		}
	}
	// Charts without ci files get their usual features switched on.
	defaults, _ := s.chart.Effective(nil)
	switched := model.Values{}
	for key, value := range model.Walk(defaults) {
		features := []string{"ingress", "autoscaling", "hpa", "metrics", "pdb", "podDisruptionBudget", "networkPolicy", "persistence", "startupProbe"}
		if value == false && len(key) > 1 && key.Last().Key() == "enabled" && slices.Contains(features, key.Parent().Last().Key()) {
			switched = model.With(switched, key, true)
		}
	}
	candidates = append(candidates, file(s, model.FormatYAML(switched)))
	most := 0
	for _, layers := range candidates {
		if size := len(s.render(layers).Text()); size > most && check.Worst(s.check(layers)) != check.Error {
			best, _ = layers.Merge()
			most = size
		}
	}
	return best, most > 0
}

// defineCustomKinds installs the chart's definitions of the kinds that it renders.
func defineCustomKinds(s *session, server *differential.Server, base *render.Result) {
	documents := strings.Split(base.Text(), "\n---")
	for _, f := range s.chart.Files() {
		if strings.Contains(f.Name, "/crds/") && !strings.Contains(f.Name, "/templates/") {
			documents = append(documents, strings.Split(string(f.Data), "\n---")...)
		}
	}
	for _, document := range documents {
		if !strings.Contains(document, "kind: CustomResourceDefinition") {
			continue
		}
		crd := treeOf(document)
		kind, _ := model.Lookup(crd, model.Keys("spec", "names", "kind"))
		if i := slices.IndexFunc(base.Manifests, func(m *render.Manifest) bool { return m.Kind == kind }); i >= 0 && !server.Serves(treeOf(base.Manifests[i].Text)) {
			server.Define(s, crd)
		}
	}
}

func spoilChart(t *testing.T, server *differential.Server, dir string, count int, n *tally) {
	s := open(t, dir, check.Config{KubeVersion: server.Version})
	start, ok := startingValues(s, dir)
	if !ok {
		t.Skip("the chart has errors with all the values tried")
	}
	base := s.render(file(t, model.FormatYAML(start)))
	defineCustomKinds(s, server, base)
	known := map[string]bool{}
	for _, m := range base.Manifests {
		known[m.Text] = true
		if tree := treeOf(m.Text); server.Serves(tree) && m.Kind != "CustomResourceDefinition" && server.Refusal(tree) != "" {
			t.Fatalf("missed before any spoil: %s", server.Refusal(tree))
		}
	}
	effective, _ := s.chart.Effective(start)
	var keys []model.Path
	for key, value := range model.Walk(effective) {
		if _, isList := value.([]any); isList || model.IsLeaf(value) {
			keys = append(keys, key)
		}
	}
	seed := fnv.New64()
	seed.Write([]byte(filepath.Base(dir)))
	random := rand.New(rand.NewPCG(seed.Sum64(), 1))
	n.charts++
	for tries, done := 0, 0; done < count && tries < 30*count; tries++ {
		key := keys[random.IntN(len(keys))]
		old, _ := model.Lookup(effective, key)
		spoils := differential.BadValues(old)
		spoil := spoils[random.IntN(len(spoils))]
		list, _ := model.Lookup(effective, key.UpToList())
		layers := file(t, model.FormatYAML(model.With(model.With(start, key.UpToList(), list), key, spoil)))
		result := s.render(layers)
		if result.Failure == nil && !slices.ContainsFunc(result.Manifests, func(m *render.Manifest) bool { return !known[m.Text] }) {
			continue
		}
		name := fmt.Sprintf("%s %s = %.24s", filepath.Base(dir), key, model.FormatJSON(spoil, ""))
		if result.Failure == nil { // what Helm refuses is counted besides
			done++
			n.spoils++
		}
		spoiledChart{s, server, known, n, name, layers}.judge(key, result)
	}
}

// A spoiledChart is one spoil of one chart.
type spoiledChart struct {
	*session
	server *differential.Server
	known  map[string]bool // the documents that the server accepted before any spoil
	n      *tally
	name   string
	layers model.Layers
}

// note logs a disagreement. With -artifacts, the values behind it are kept.
func (t spoiledChart) note(what, detail string) {
	t.n.notes++
	kept := filepath.Join(t.ArtifactDir(), fmt.Sprint(t.n.notes, ".yaml"))
	if err := os.WriteFile(kept, t.layers[0].Document.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Logf("%s: %s: %s (%s)", what, t.name, detail, filepath.Base(kept))
}

// verdict returns why the server refuses the documents that changed, and the
// templates of those whose kind it does not serve.
func (t spoiledChart) verdict(result *render.Result) (refusal string, unserved []string) {
	for _, m := range result.Manifests {
		if t.known[m.Text] {
			continue
		}
		if tree := treeOf(m.Text); t.server.Serves(tree) {
			refusal += t.server.Refusal(tree)
		} else if tree != nil && (m.Kind == "" || !strings.Contains(m.APIVersion, ".")) && !strings.HasSuffix(m.Kind, "List") {
			refusal += "no such kind"
		} else {
			unserved = append(unserved, m.Template)
		}
	}
	return refusal, unserved
}

// judgeFix applies a fix as the editor does, and checks the file again.
func (t spoiledChart) judgeFix(f check.Finding, fix check.Fix, sole bool) {
	t.n.fixes++
	if sole {
		t.n.soleFixes++
	}
	stack, err := fix.Apply(model.NewStack(t.layers, t.chart))
	if err != nil {
		t.n.brokenFixes++
		t.note("fix does not apply", fmt.Sprintf("%s: %v", fix.Title, err))
		return
	}
	if slices.ContainsFunc(t.check(stack.Layers), func(left check.Finding) bool { return left.Message == f.Message && left.Key.Equal(f.Key) }) {
		t.n.brokenFixes++
		t.note("fix leaves its finding", fix.Title)
		return
	}
	if !sole {
		return
	}
	result := t.render(stack.Layers)
	refusal, _ := t.verdict(result)
	if result.Failure != nil {
		refusal = result.Failure.Error()
	}
	if refusal == "" {
		t.n.fixesAccepted++
	} else {
		t.note("still refused after a fix", fmt.Sprintf("%s: %.200s", fix.Title, refusal))
	}
}

func (t spoiledChart) judge(key model.Path, result *render.Result) {
	n, note := t.n, t.note
	errs := slices.DeleteFunc(t.check(t.layers), func(f check.Finding) bool { return f.Severity != check.Error })
	// A key inside a spoilt map or list is as good as its own.
	blamed := slices.ContainsFunc(errs, func(f check.Finding) bool { return f.Key.HasPrefix(key) })
	if len(errs) > 1 {
		n.several++
		note("several", brief(errs))
	}
	for _, f := range errs {
		for _, fix := range f.Fixes {
			t.judgeFix(f, fix, len(errs) == 1)
		}
	}
	if result.Failure != nil {
		n.failed++
		if blamed {
			n.failuresBlamed++
		} else {
			note("failure misblamed", brief(errs))
		}
		return
	}
	refusal, templates := t.verdict(result)
	unserved := slices.ContainsFunc(errs, func(f check.Finding) bool {
		return len(f.Targets) > 0 && slices.Contains(templates, f.Targets[0].Template)
	})
	switch {
	case refusal == "" && unserved: // the server has no opinion
	case refusal == "":
		n.accepted++
		if len(errs) > 0 {
			n.falseAlarms++
			note("false alarm", brief(errs))
		}
	case len(errs) == 0:
		n.refused++
		note("missed", fmt.Sprintf("%.300s", refusal))
	default:
		n.refused++
		n.caught++
		if blamed {
			n.blamed++
		} else {
			note("misblamed", brief(errs))
		}
	}
}
