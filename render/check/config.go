package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/settings"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/check/internal/rules"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

// ConfigName is the name of the file that FindConfig looks for.
const ConfigName = settings.Name

// Config adjusts what a Checker reports. The zero Config checks everything.
type Config struct {
	// Placeholders match the tokens that a pipeline fills in at deploy time.
	Placeholders []*regexp.Regexp
	Ignore       []Ignore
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

	podSecurity rules.PodSecurity
}

// Definitions finds the CustomResourceDefinitions that something else installs in a release's cluster.
type Definitions = probe.Definitions

// An Ignore silences a rule, everywhere or at and below one key.
type Ignore struct {
	Rule string
	Key  string // as a path is typed on the command line; empty for everywhere
}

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

// AddIgnore silences a rule, on the key or, if that is empty, everywhere.
func (c *Config) AddIgnore(rule, key string) error {
	var ids []string
	for _, r := range Rules() {
		ids = append(ids, r.ID)
	}
	if !slices.Contains(ids, rule) {
		if near, ok := spelling.Closest(rule, ids); ok {
			return fmt.Errorf("there is no rule %q; did you mean %s?", rule, near)
		}
		return fmt.Errorf("there is no rule %q; the rules are %s", rule, strings.Join(ids, ", "))
	}
	if _, err := ignoredPaths(nil, key); err != nil {
		return err
	}
	c.Ignore = append(slices.Clip(c.Ignore), Ignore{rule, key})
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

// Ignores reports whether the finding is silenced. Check applies it already;
// it is for findings made elsewhere.
func (c Config) Ignores(f Finding) bool {
	return slices.ContainsFunc(c.Ignore, func(ignore Ignore) bool {
		if ignore.Rule != f.Rule {
			return false
		}
		paths, _ := ignoredPaths(f.Key, ignore.Key)
		return slices.ContainsFunc(paths, f.Key.HasPrefix)
	})
}

// ignoredPaths returns the readings of a typed key, given that the path exists.
func ignoredPaths(exists model.Path, key string) ([]model.Path, error) {
	if key == "" {
		return []model.Path{nil}, nil
	}
	path, err := model.Resolver{Values: model.With(nil, exists, true)}.Resolve(key)
	if ambiguous, ok := errors.AsType[*model.AmbiguousError](err); ok {
		return ambiguous.Readings, nil
	}
	return []model.Path{path}, err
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
	var c Config
	if !file.Helm.IsZero() {
		v, err := helm.Parse(file.Helm.Value)
		if err != nil {
			return Config{}, fmt.Errorf("%s:%d: %w", name, file.Helm.Line, err)
		}
		c.Helm = helm.Choice{Version: v, Why: "as " + ConfigName + " says"}
	}
	addCRDs := func(path string) error {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(name), path)
		}
		return c.AddCRDs(path)
	}
	err = cmp.Or(
		file.Each(file.Placeholders, func(n yaml.Node) error { return settings.WithText(n, c.AddPlaceholder) }),
		file.Each(file.Ignore, c.addIgnoreNode),
		file.Each(file.CRDs, func(n yaml.Node) error { return settings.WithText(n, addCRDs) }),
	)
	if err != nil {
		return Config{}, err
	}
	return c, nil
}

func (c *Config) addIgnoreNode(n yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return c.AddIgnore(n.Value, "")
	}
	var fields map[string]string
	if err := n.Decode(&fields); err != nil || len(fields) > 2 || len(fields) == 2 && fields["key"] == "" {
		return errors.New("an ignore item is a rule's name, or a map of rule and key")
	}
	return c.AddIgnore(fields["rule"], fields["key"])
}
