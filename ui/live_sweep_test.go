//go:build integration && unix

package ui

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/testdata/testchart"
)

// riskyKeys are those whose edits can meet an immutable field, each with a value.
var riskyKeys = map[string]string{
	"nameOverride": "other", "fullnameOverride": "other", "size": "33Gi", "storageClass": "other", "clusterIP": "None", "podManagementPolicy": "OrderedReady",
	"priorityClassName": "absent", "existingClaim": "other",
}

// seededEdit returns a --set flag for a risky key, or else for any switch or number.
func seededEdit(defaults model.Values, random *rand.Rand, risky bool) string {
	var edits []string
	for key, value := range model.Walk(defaults) {
		if key.InList() || len(key) > 3 {
			continue
		}
		text, isRisky := riskyKeys[key.Last().Key()]
		switch v := value.(type) {
		case bool:
			text = fmt.Sprint(!v)
		case float64:
			text = fmt.Sprint(int(v) + 1)
		}
		if text != "" && isRisky == risky {
			edits = append(edits, key.FlagName()+"="+text)
		}
	}
	if slices.Sort(edits); len(edits) == 0 {
		return "nameOverride=other"
	}
	return edits[random.IntN(len(edits))]
}

// TestLiveChartsAreJudgedAsTheRealUpgrade installs the charts of $HELM_TWEAK_CHARTS, or
// else one of the tests' own, and upgrades each with seeded edits. No pod runs, so hooks are left out.
func TestLiveChartsAreJudgedAsTheRealUpgrade(t *testing.T) {
	dirs := []string{testchart.Dir(t, testchart.Forum)}
	if os.Getenv(testchart.SweepVariable) != "" {
		dirs = testchart.Sweep(t)
	}
	tally := map[string]int{}
	for i, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { sweepChart(newSite(t, 3+i%2), dir, rand.New(rand.NewPCG(21, uint64(i))), tally) })
	}
	t.Log(tally)
	noWrites(t)
}

func sweepChart(s *site, dir string, random *rand.Rand, tally map[string]int) {
	chart, err := render.LoadOptions{}.Load(dir)
	if err != nil {
		s.Fatal(err)
	}
	args := []string{s.namespace, dir, "--no-hooks", "--reset-then-reuse-values"}
	if out, err := s.helm("install", s.namespace, dir, "--no-hooks"); err != nil {
		s.Skipf("Helm does not install it: %.300s", out)
	}
	defer func() { _, _ = s.helm("uninstall", s.namespace, "--no-hooks") }() // its cluster-wide objects may stand in another's way
	tally["charts"]++
	own := slices.DeleteFunc(s.check(args...), func(f check.Finding) bool {
		return !slices.Contains([]string{"upgrade", "admission", "data-loss", "drift"}, f.Rule)
	})
	changes := s.all(append([]string{"diff"}, args...)...)
	installed := s.must(s.helm("get", "manifest", s.namespace))
	s.must(s.helm(append([]string{"upgrade"}, args...)...))
	stays, isSilent := installed == s.must(s.helm("get", "manifest", s.namespace)), len(own) == 0 && strings.Contains(changes, ": no changes\n")
	if tally[fmt.Sprint("same without an edit: ", stays)]++; stays != isSilent {
		s.Errorf("without an edit, the manifest stays: %v\n%+v\n%.1500s", stays, own, changes)
	}
	for round := range 4 {
		args := append(slices.Clip(args), "--set", seededEdit(chart.Defaults(), random, round%2 == 0))
		findings := s.check(args...)
		preview, _, _ := s.tweak(append([]string{"template"}, args...)...)
		again, _, _ := s.tweak(append([]string{"template"}, args...)...)
		out, err := s.helm(append([]string{"upgrade"}, args...)...)
		harmful := err != nil || s.podsRefused()
		if !harmful && slices.ContainsFunc(findings, hasNoJudge) {
			tally["pods that no controller makes here"]++
			return
		}
		tally[fmt.Sprint("harmful: ", harmful)]++
		if harmful != (check.Worst(findings) == check.Error) {
			tally["other verdict"]++
			s.Errorf("%s: Helm %d gives %v %.400s\ncheck: %+v", args[len(args)-1], s.major, err, out, findings)
		} else if harmful {
			s.Logf("%s: %q", args[len(args)-1], spell(findings, check.Error))
		}
		if err == nil && !sameButGenerated(preview, again, s.must(s.helm("get", "manifest", s.namespace))) {
			tally["other manifest"]++
			s.Errorf("%s: the preview is not the stored manifest", args[len(args)-1])
		}
		if harmful { // an upgrade that fails leaves some objects changed
			return
		}
	}
}

// hasNoJudge reports whether a finding is a refusal of pods that are not a Deployment's.
func hasNoJudge(f check.Finding) bool {
	return f.Rule == "admission" && f.Severity == check.Error && len(f.Targets) > 0 && slices.Contains([]string{"StatefulSet", "DaemonSet", "Job", "CronJob"}, f.Targets[0].Kind)
}

// sameButGenerated leaves out the lines in which two renders differ from each other.
func sameButGenerated(one, other, stored string) bool {
	lines := func(text string) []string { return regexp.MustCompile(`\n+`).Split(strings.TrimSpace(text), -1) }
	a, b, c := lines(one), lines(other), lines(stored)
	for i := range min(len(a), len(b), len(c)) {
		if a[i] == b[i] && a[i] != c[i] {
			return false
		}
	}
	return len(a) == len(c)
}

// BenchmarkLive gives the time of list --live and check --live as ratios to Helm 4's list and dry run.
func BenchmarkLive(b *testing.B) {
	timed := func(s *site, program string, args ...string) func() float64 {
		return func() float64 {
			return milliseconds(func() {
				if out, err := exec.Command(program, append(args, "-n", s.namespace)...).CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
			})
		}
	}
	helm := testchart.HelmOf(b, 4)
	for _, name := range []string{"metrics-server", "ingress-nginx", testchart.Large} {
		s, dir := newSite(b, 4), testchart.Real(b, name)
		s.must(s.helm("install", s.namespace, dir, "--no-hooks"))
		args := []string{s.namespace, dir, "--no-hooks", "--set", "commonLabels.a=b"}
		ours, peer := inTurns(5, timed(s, binary(b), slices.Concat([]string{"check", "--live"}, args)...), timed(s, helm, slices.Concat([]string{"upgrade", "--dry-run=server"}, args)...))
		b.Logf("check --live on %s: %.0f ms, %.2f of Helm's dry run", name, ours, ours/peer)
		if name != "ingress-nginx" {
			continue
		}
		record, err := s.client.CoreV1().Secrets(s.namespace).Get(b.Context(), "sh.helm.release.v1."+s.namespace+".v1", metav1.GetOptions{})
		var group errgroup.Group
		group.SetLimit(4)
		for i := 0; i < 500 && err == nil; i++ {
			group.Go(func() error { return s.copyRecord(record, fmt.Sprint("copy-", i)) })
		}
		if err := errors.Join(err, group.Wait()); err != nil {
			b.Fatal(err)
		}
		ours, peer = inTurns(5, timed(s, binary(b), "list", "--live", "-A"), timed(s, helm, "list", "-A", "--max", "0"))
		b.Logf("list --live -A on 500 releases: %.0f ms, %.2f of helm list -A", ours, ours/peer)
	}
}

// copyRecord stores a record under another name, as an install would.
func (s *site) copyRecord(record *corev1.Secret, name string) error {
	storage := driver.NewSecrets(s.client.CoreV1().Secrets(s.namespace))
	stored, err := storage.Get(record.Name)
	if err != nil {
		return err
	}
	stored.(*releasev1.Release).Name = name
	return storage.Create("sh.helm.release.v1."+name+".v1", stored)
}
