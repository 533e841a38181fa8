package envfiles

import (
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/release"
)

// noValuesFolders hold a chart's own parts, and the values of its tests.
var noValuesFolders = []string{"templates", "crds", "charts", "ci", "test", "tests", "unittests"}

// skipStrays skips the files in and beside undeployed charts that look like their values, and that no release has.
func (f *valuesFiles) skipStrays(d *release.Discovery) {
	used, seen := usedBy(d.Found.Releases), map[string]bool{}
	for _, skip := range d.Found.Skips {
		seen[skip.File] = true
	}
	for _, r := range d.Found.Releases {
		chart := r.Chart.Path
		if !r.Undeployed || seen[chart] {
			continue
		}
		seen[chart] = true
		for _, file := range f.valuesAround(chart) {
			if !seen[file] && !used()[file] && !r.InChart(file) {
				seen[file] = true
				d.Found.Skips = append(d.Found.Skips, release.Skip{File: file, Line: 1,
					Reason: "it looks like values for the chart " + r.Name + ", and no release has it; declare one under `releases:` in .helm-tweak.yaml"})
			}
		}
	}
}

// valuesAround returns the files that look like a chart's values. Those outside its folder must show it more clearly.
func (f *valuesFiles) valuesAround(chart string) (found []string) {
	above := filepath.Join(chart, "..")
	for dir, files := range f.inFolder {
		top, inside := chart, f.view.Tree.Holds(chart, dir)
		if !inside {
			top = above
		}
		steps, ok := f.stepsTo(top, dir)
		if !ok || !inside && f.view.Tree.Exists(filepath.Join(above, "Chart.yaml")) {
			continue
		}
		for _, file := range files {
			name := filepath.Base(file)
			isCalledSo := strings.Contains(name, "values")
			isNear := inside || len(steps) == 0 || slices.Contains(valuesFolders, steps[0]) || isCalledSo && len(steps) <= 2
			if !isNear || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "_test.yaml") || dir == chart && (name == "values.yaml" || name == "Chart.yaml") {
				continue
			}
			known, all := f.countKeys(file, chart)
			if 2*known > all || inside && known > 0 || isCalledSo && all > 0 && (inside || known > 0 && f.charts[above] == 1) {
				found = append(found, file)
			}
		}
	}
	return found
}

// stepsTo returns the folders that lead down from one to another, unless one is hidden, a chart, or no place for values.
func (f *valuesFiles) stepsTo(top, dir string) (steps []string, ok bool) {
	rel, err := filepath.Rel(f.view.Tree.Absolute(top), f.view.Tree.Absolute(dir))
	if err != nil || rel == "." {
		return nil, err == nil
	}
	steps = strings.Split(rel, string(filepath.Separator))
	for _, step := range steps {
		if top = filepath.Join(top, step); strings.HasPrefix(step, ".") || slices.Contains(noValuesFolders, step) || f.view.Tree.Exists(filepath.Join(top, "Chart.yaml")) {
			return nil, false
		}
	}
	return steps, true
}
