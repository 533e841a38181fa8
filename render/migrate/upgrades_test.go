package migrate

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/shape"
	"helm-tweak/render/trial"
	"helm-tweak/testdata/testchart"
)

// upgradesVariable names a folder that holds NAME/old and NAME/new, and perhaps the
// major versions between in NAME/between, for each NAME.yaml in testdata/upgrades/SET.
const upgradesVariable = "HELM_TWEAK_UPGRADES"

const sweptKube = "1.33.0"

// A label is a line of NAME.homes: an old key, and its homes apart by " | ". A home is
// keys apart by " + ", each with "=" and a value unless that is the old one. The home "-" is none.
// A line that starts with "+" has values that the new chart needs besides. Other overrides stay as they are.
type label struct {
	key   model.Path
	homes [][]shape.Setting
}

// A realUpgrade is a pair of public charts, with values and labels.
type realUpgrade struct {
	dir, text string
	from, to  *render.Chart
	user      model.Values
	labels    []label
	needed    model.Values
}

func sweepUpgrades(t *testing.T, each func(*testing.T, realUpgrade), done func(t *testing.T)) {
	root := os.Getenv(upgradesVariable)
	if root == "" {
		t.Skip("set " + upgradesVariable + " to a folder of charts in two versions")
	}
	for _, set := range must(os.ReadDir("testdata/upgrades")) {
		t.Run(set.Name(), func(t *testing.T) {
			for _, file := range must(filepath.Glob(filepath.Join("testdata/upgrades", set.Name(), "*.yaml"))) {
				name := strings.TrimSuffix(filepath.Base(file), ".yaml")
				t.Run(name, func(t *testing.T) { each(t, readUpgrade(filepath.Join(root, name), file)) })
			}
			done(t)
		})
	}
}

func loaded(dir string) *render.Chart { return must(render.LoadOptions{}.Load(dir)) }

func readUpgrade(dir, file string) realUpgrade {
	u := realUpgrade{dir: dir, text: string(must(os.ReadFile(file))), from: loaded(filepath.Join(dir, "old")), to: loaded(filepath.Join(dir, "new"))}
	u.user = must(layersOf(u.text).Merge())
	for line := range strings.Lines(string(must(os.ReadFile(strings.TrimSuffix(file, "yaml") + "homes")))) {
		name, homes, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name == "" || name == "#" {
			continue
		}
		var l label
		if name != "+" {
			l.key = must(model.Resolver{Values: u.user}.Resolve(name))
		}
		for home := range strings.SplitSeq(homes, " | ") {
			var settings []shape.Setting
			for setting := range strings.SplitSeq(home, " + ") {
				key, text, isGiven := strings.Cut(setting, "=")
				value, _ := model.Lookup(u.user, l.key)
				if isGiven {
					value = must(model.SetYAML(nil, text)).Value
				}
				if key != "-" {
					settings = append(settings, shape.Setting{Key: must(model.Resolver{Values: u.to.Defaults()}.Resolve(key)), Value: value})
				}
			}
			l.homes = append(l.homes, settings)
		}
		if name == "+" {
			u.needed = withSettings(u.needed, l.homes[0])
		} else if u.labels = append(u.labels, l); !has(u.user, l.key) {
			panic(file + " does not set " + name)
		}
	}
	return u
}

func withSettings(values model.Values, settings []shape.Setting) model.Values {
	for _, s := range settings {
		values = destination{key: s.Key}.into(values, s.Value)
	}
	return values
}

// labelled returns the values with every label's first home.
func (u realUpgrade) labelled() model.Values {
	values := u.user
	for _, l := range u.labels {
		values = without(values, l.key)
	}
	for _, l := range u.labels {
		values = withSettings(values, l.homes[0])
	}
	return model.Merge(values, u.needed)
}

// helmLines counts the lines that Helm prints, with a Secret's data decoded. It is nil if Helm fails.
func helmLines(t *testing.T, chart string, values model.Values) (map[string]int, error) {
	cmd := exec.CommandContext(t.Context(), testchart.Helm(t), "template", chart, "--kube-version", sweptKube, "-f", "-")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(model.FormatJSON(values, "")), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	lines := map[string]int{}
	for line := range strings.Lines(string(out)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if data, err := base64.StdEncoding.DecodeString(strings.Trim(value, `"`)); err == nil {
			value += " " + string(data)
		}
		lines[name+": "+value]++
	}
	return lines, nil
}

// helmEffect returns a function that gives the lines in which Helm's output for other values differs, but for those that it generates.
func helmEffect(t *testing.T, chart string, values model.Values) func(model.Values) string {
	first, err := helmLines(t, chart, values)
	if err != nil {
		t.Fatal(err)
	}
	nameOf := func(line string) string { name, _, _ := strings.Cut(line, ":"); return name }
	generated := map[string]bool{}
	for line := range must(helmLines(t, chart, values)) {
		generated[nameOf(line)] = generated[nameOf(line)] || first[line] == 0
	}
	return func(other model.Values) (effect string) {
		second, _ := helmLines(t, chart, other) // without a value that it requires, all lines go
		for _, lines := range []map[string]int{first, second} {
			for line := range lines {
				if first[line] != second[line] && !generated[nameOf(line)] && !incidental.MatchString(nameOf(line)) {
					effect += line + "\n"
				}
			}
		}
		return effect
	}
}

func withOthers(values model.Values, settings []shape.Setting) model.Values {
	for _, s := range settings {
		if other, ok := alternative(s.Value); ok {
			values = model.With(values, s.Key, other)
		} else {
			values = without(values, s.Key)
		}
	}
	return values
}

// Helm must take the labelled values, each old key and its home must change its output, and a text that showed before must show again.
func TestSweepLabelsHoldInHelm(t *testing.T) {
	sweepUpgrades(t, func(t *testing.T, u realUpgrade) {
		next := u.labelled()
		before, after := helmEffect(t, filepath.Join(u.dir, "old"), u.user), helmEffect(t, filepath.Join(u.dir, "new"), next)
		for _, l := range filter(u.labels, func(l label) bool { return l.homes[0] != nil }) {
			value, _ := model.Lookup(u.user, l.key)
			was, now := before(withOthers(u.user, []shape.Setting{{Key: l.key, Value: value}})), after(withOthers(next, l.homes[0]))
			shows := func(effect string) bool {
				return slices.ContainsFunc(textsIn(value), func(text string) bool { return strings.Contains(effect, text) })
			}
			if was == "" || now == "" || shows(was) && !shows(now) && model.Equal(value, l.homes[0][0].Value) {
				t.Errorf("%s changes %d bytes of the old output, and its home %d of the new", l.key, len(was), len(now))
			}
		}
	}, func(*testing.T) {})
}

func TestSweepRealUpgrades(t *testing.T) {
	var made, asked, silent, wrong int
	sweepUpgrades(t, func(t *testing.T, u realUpgrade) {
		options := render.Options{KubeVersion: sweptKube}
		upgrade := Upgrade{From: u.from, To: u.to, Options: options, Layers: layersOf(u.text), Between: chartsIn(filepath.Join(u.dir, "between"))}
		start := time.Now()
		plan, layers := carriedOut(t, upgrade)
		took, got, want := time.Since(start), must(layers.Merge()), u.labelled()

		options.SkipSchemaValidation = true
		renderer := must(render.NewRenderer(u.to, options))
		defer renderer.Close()
		// A home that no label names is right if the output is that of the labelled one.
		isRight := func(c Change) bool {
			values, covered := want, filter(u.labels, func(l label) bool { return slices.ContainsFunc(c.Sources(), l.key.Overlaps) })
			for _, l := range covered {
				for _, s := range l.homes[0] {
					values = without(values, s.Key)
				}
			}
			for _, key := range c.Sources() {
				if !slices.ContainsFunc(u.labels, func(l label) bool {
					return slices.ContainsFunc(l.homes[0], func(s shape.Setting) bool { return s.Key.Overlaps(key) })
				}) {
					values = without(values, key)
				}
			}
			for _, key := range c.Destinations() {
				value, _ := model.Lookup(got, key)
				values = merged(values, key, value)
			}
			return trial.SameButDigests(must(renderer.Render(t.Context(), want)), must(renderer.Render(t.Context(), values)))
		}
		hasArrived := func(l label) bool {
			return slices.ContainsFunc(l.homes, func(home []shape.Setting) bool { return home != nil && model.Equal(withSettings(got, home), got) })
		}
		isAbout := func(l label) func(Change) bool {
			return func(c Change) bool { return slices.ContainsFunc(c.Sources(), l.key.Overlaps) }
		}
		var mistaken []Change
		for _, c := range filter(plan.Changes, func(c Change) bool { return c.Proven }) {
			covered := filter(u.labels, func(l label) bool { return isAbout(l)(c) })
			if (len(covered) == 0 || len(filter(covered, hasArrived)) < len(covered)) && !isRight(c) {
				mistaken = append(mistaken, c)
				t.Errorf("wrong write: %s %s: %s", c.Kind, c.Title(), c.Message)
			}
		}
		var own [3]int
		for _, l := range u.labels {
			changes := filter(plan.Changes, isAbout(l))
			switch question := slices.IndexFunc(changes, Change.NeedsDecision); {
			case slices.ContainsFunc(mistaken, isAbout(l)):
			case question >= 0 && l.homes[0] != nil:
				own[1]++
				t.Logf("asked: %s: %s", changes[question].Title(), changes[question].Message)
			case question < 0 && !slices.ContainsFunc(changes, func(c Change) bool { return c.Proven }) && !hasArrived(l):
				own[2]++
				t.Errorf("%s is kept in silence", l.key)
			case l.homes[0] != nil:
				own[0]++
			}
		}
		for _, c := range filter(plan.Changes, Change.NeedsDecision) {
			if !slices.ContainsFunc(u.labels, func(l label) bool { return isAbout(l)(c) }) {
				t.Logf("needless question: %s: %s", c.Title(), c.Message)
			}
		}
		const runs = 3
		testchart.Helm(t)
		start = time.Now()
		for range runs {
			must(helmLines(t, filepath.Join(u.dir, "new"), want))
		}
		t.Logf("%s to %s: %d made, %d asked, %d silent, %d wrong; %.1f s, or %.0f renders by Helm", u.from.Version(), u.to.Version(),
			own[0], own[1], own[2], len(mistaken), took.Seconds(), runs*took.Seconds()/time.Since(start).Seconds())
		made, asked, silent, wrong = made+own[0], asked+own[1], silent+own[2], wrong+len(mistaken)
	}, func(t *testing.T) {
		t.Logf("in all: %d made, %d asked, %d silent, %d wrong", made, asked, silent, wrong)
		made, asked, silent, wrong = 0, 0, 0, 0
	})
}
