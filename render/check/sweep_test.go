package check_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/testdata/testchart"
)

func readLayers(t testing.TB, name string) (model.Layers, error) {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	document, err := model.ParseDocument(name, data)
	return model.Layers{{Name: name, Document: document}}, err
}

// TestSoundChartsAreSilent also gives each chart its own values.yaml, as
// users who start from a copy of it do.
func TestSoundChartsAreSilent(t *testing.T) {
	for _, name := range testchart.Names {
		t.Run(name, func(t *testing.T) {
			dir := testchart.Dir(t, name)
			s := open(t, dir, check.Config{})
			copied, err := readLayers(t, filepath.Join(dir, "values.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			for _, layers := range []model.Layers{nil, copied} {
				if found := alarms(s.check(layers)); len(found) > 0 {
					t.Error(describe(found))
				}
			}
		})
	}
}

// TestSweep logs every error and warning on a folder of charts, with their
// defaults, a copy of their defaults and their ci files, to be read. A chart
// whose defaults helm template refuses cannot be silent, and is counted apart.
func TestSweep(t *testing.T) {
	charts, refused, silent, files := 0, 0, 0, 0
	for _, dir := range testchart.Sweep(t) {
		if _, err := (render.LoadOptions{}).Load(dir); err != nil {
			t.Logf("%s does not load: %v", dir, err)
			continue
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			s := open(t, dir, check.Config{})
			logged := map[string]bool{}
			log := func(source string, found []check.Finding) {
				for _, f := range found {
					if name := f.Rule + f.Key.String() + f.Message; !logged[name] {
						logged[name] = true
						t.Logf("%s %s: %s [%s] %s: %s %+v", filepath.Base(dir), source, f.Severity, f.Rule, f.Key, f.Message, firstTarget(f))
					}
				}
			}
			found := alarms(s.check(nil))
			charts++
			if len(found) == 0 {
				silent++
			} else if exec.Command(testchart.Helm(t), "template", dir, "--kube-version", render.DefaultKubeVersion).Run() != nil {
				refused++
			} else if s.render(nil).Failure != nil {
				t.Errorf("Helm renders the defaults, yet they give %s", brief(found))
			}
			log("defaults", found)
			for _, name := range append(testchart.CIValues(dir), filepath.Join(dir, "values.yaml")) {
				if layers, err := readLayers(t, name); err == nil {
					files++
					log(filepath.Base(name), alarms(s.check(layers)))
				}
			}
		})
	}
	t.Logf("%d of %d charts are silent on their defaults, and Helm refuses those of %d; %d values files checked", silent, charts, refused, files)
	if silent*100 < (charts-refused)*95 {
		t.Error("fewer than 95% of the charts that render are silent")
	}
}

func firstTarget(f check.Finding) string {
	if len(f.Targets) == 0 {
		return ""
	}
	return "(" + f.Targets[0].Template + " " + f.Targets[0].Field + ")"
}
