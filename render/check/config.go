package check

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	yaml "go.yaml.in/yaml/v3"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/settings"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/check/internal/rules"
	"helm-tweak/render/internal/kube"
)

// ConfigName is the name of the file that FindConfig looks for.
const ConfigName = settings.Name

// Config adjusts what a Checker reports. The zero Config checks everything.
type Config struct {
	// Placeholders match the tokens that a pipeline fills in at deploy time.
	Placeholders []*regexp.Regexp
	Policy
	// CRDs are files of CustomResourceDefinitions, besides the chart's own.
	CRDs []render.File
	// KubeVersion is the cluster's version; empty is render.DefaultKubeVersion.
	KubeVersion string
	// Helm is the version that installs the release, and how it does. FindConfig
	// gives the one that the file names. If there is none, the chart's is a guess.
	Helm model.HelmChoice
	// ShowSecrets leaves secrets in the findings as they are.
	ShowSecrets bool
	// Definitions, if set, is asked for the CRDs that neither CRDs nor the chart has.
	Definitions Definitions

	// Owners, if set, is asked whether another release has an object too.
	Owners Owners
	// Sync is set if a tool applies what helm template prints.
	Sync        *helm.Sync
	podSecurity rules.PodSecurity
}

// Definitions finds the CustomResourceDefinitions that something else installs in a release's cluster.
type Definitions = probe.Definitions

// AddPlaceholder declares the tokens that a regular expression matches.
func (c *Config) AddPlaceholder(pattern string) error {
	token, err := regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("placeholder %q: %w", pattern, err)
	}
	if token.MatchString("") {
		return fmt.Errorf("placeholder %q matches the empty text, so it would not pick out a token", pattern)
	}
	c.Placeholders = append(slices.Clip(c.Placeholders), token)
	return nil
}

// AddCRDs reads CustomResourceDefinitions from a file, or from the YAML and
// JSON files in and below a folder.
func (c *Config) AddCRDs(path string) error {
	found := false
	root := path
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		root += string(filepath.Separator) // so that a link to a folder is followed
	}
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name != root && !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			return err
		}
		data, err := model.ReadFile(name)
		if err != nil {
			return err
		}
		count, err := kube.CountDefinitions(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if count > 0 {
			found, c.CRDs = true, append(slices.Clip(c.CRDs), render.File{Name: name, Data: data})
		}
		return nil
	})
	if err == nil && !found {
		return fmt.Errorf("%s holds no CustomResourceDefinition of apiextensions.k8s.io/v1", path)
	}
	return err
}

// IsPlaceholder reports whether the text holds a declared token. It suits
// render.LoadOptions, so that a chart whose version is a token still loads;
// Check then reports that token.
func (c Config) IsPlaceholder(text string) bool {
	return slices.ContainsFunc(c.Placeholders, func(token *regexp.Regexp) bool { return token.MatchString(text) })
}

// FindConfig reads the nearest .helm-tweak.yaml in or above start, which is a
// values file or a folder. Without one, it returns the zero Config.
func FindConfig(start string) (Config, error) {
	dir, err := filepath.Abs(start)
	if err != nil {
		return Config{}, err
	}
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ConfigName)); err == nil {
			return readConfig(filepath.Join(dir, ConfigName))
		}
		if dir == filepath.Dir(dir) {
			return Config{}, nil
		}
	}
}

func readConfig(name string) (Config, error) {
	data, err := model.ReadFile(name)
	if err != nil {
		return Config{}, err
	}
	file, err := settings.Parse(name, data)
	if err != nil {
		return Config{}, err
	}
	c := Config{Policy: Policy{Settings: name}}
	if !file.Helm.IsZero() {
		v, err := helm.Parse(file.Helm.Value)
		if err != nil {
			return Config{}, fmt.Errorf("%s:%d: %w", name, file.Helm.Line, err)
		}
		c.Helm = helm.Choice{Version: v, Why: "as " + ConfigName + " says"}
	}
	beside := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(filepath.Dir(name), path)
	}
	c.Baseline = beside(file.Baseline)
	addCRDs := func(path string) error { return c.AddCRDs(beside(path)) }
	err = cmp.Or(
		file.Each(file.Placeholders, func(n yaml.Node) error { return settings.WithText(n, c.AddPlaceholder) }),
		file.Each(file.Ignore, c.addIgnoreNode),
		c.readSeverities(file),
		file.Each(file.CRDs, func(n yaml.Node) error { return settings.WithText(n, addCRDs) }),
	)
	if err != nil {
		return Config{}, err
	}
	return c, nil
}

func (c *Config) addIgnoreNode(n yaml.Node) error {
	var entry struct{ Rule, Key, File, Release string }
	if n.Kind == yaml.ScalarNode {
		entry.Rule = n.Value
	} else if err := settings.Decode(n, &entry, "an ignore item", "rule", "key", "file", "release"); err != nil {
		return err
	}
	return c.AddIgnore(Ignore{Rule: entry.Rule, Key: entry.Key, File: entry.File, Release: entry.Release, At: Place{File: c.Settings, Line: n.Line}})
}

func (c *Config) readSeverities(file *settings.File) error {
	for pair := range slices.Chunk(file.Severity.Content, 2) {
		rule, severity := pair[0].Value, Severity(pair[1].Value)
		err := knownRule(rule)
		if err == nil && severity != Error && severity != Warning && severity != Info {
			err = fmt.Errorf("the severity of %s must be error, warning or info; to switch the rule off, list it under ignore", rule)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", file.Name, pair[0].Line, err)
		}
		if c.Severity == nil {
			c.Severity = map[string]Severity{}
		}
		c.Severity[rule] = severity
	}
	return nil
}
