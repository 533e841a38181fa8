// Package settings reads .helm-tweak.yaml. It checks the file's form, and leaves
// what the entries mean to those who use them.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	yaml "go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
)

// Name is that of the file.
const Name = ".helm-tweak.yaml"

// A File is the settings of one folder and those below it.
type File struct {
	Name string
	// These are for checks.
	Placeholders, Ignore, CRDs []yaml.Node
	Helm                       yaml.Node
	Severity                   yaml.Node // a map, or zero
	Baseline                   string

	// Exclude has patterns for paths from the file's folder.
	Exclude      []string
	Releases     []Release
	Environments []Environment // in the order of promotion
}

// A Release is one that no tool declares. Its paths start at the file's folder.
type Release struct {
	Name, Namespace, Environment string
	Chart, Repo, Version         string
	Values                       []string
	// Set is read from the file's document, as Helm reads values.
	Set map[string]yaml.Node
}

// An Environment says what is known of the cluster that its releases go to.
type Environment struct {
	Name        string
	KubeVersion string   `yaml:"kube-version"`
	APIVersions []string `yaml:"api-versions"`
	Context     string
}

// Parse reads a version of the file. Its error is no *model.SyntaxError: bad
// settings stop a command, and are no finding.
func Parse(name string, data []byte) (*File, error) {
	var top struct {
		Placeholders, Ignore, Exclude, Releases, Environments []yaml.Node
		CRDs                                                  []yaml.Node `yaml:"crds"`
		Helm, Severity                                        yaml.Node
		Baseline                                              string
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&top); err != nil && !errors.Is(err, io.EOF) {
		if mistyped, ok := errors.AsType[*yaml.TypeError](err); ok {
			line, _, _ := strings.Cut(strings.TrimPrefix(mistyped.Errors[0], "line "), ":")
			return nil, fmt.Errorf("%s:%s: the file may hold only the lists placeholders, ignore, crds, exclude, releases and environments, the map severity, the version helm and the path baseline, once each", name, line)
		}
		// The values reader names the line and the cause of a syntax error.
		if _, explained := model.ParseDocument(name, data); explained != nil {
			return nil, errors.New(explained.Error())
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := &File{Name: name, Placeholders: top.Placeholders, Ignore: top.Ignore, CRDs: top.CRDs, Helm: top.Helm, Severity: top.Severity, Baseline: top.Baseline}
	if n := top.Severity; !n.IsZero() && n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		return nil, fmt.Errorf("%s:%d: severity is a map of rules, such as {unused-key: error}", name, n.Line)
	}
	return f, errors.Join(f.Each(top.Exclude, f.addExclude), f.Each(top.Releases, f.addRelease), f.Each(top.Environments, f.addEnvironment))
}

// Each calls use for the items of a list, and returns its first error with the item's place.
func (f *File) Each(items []yaml.Node, use func(yaml.Node) error) error {
	for _, item := range items {
		if err := use(item); err != nil {
			return fmt.Errorf("%s:%d: %w", f.Name, item.Line, err)
		}
	}
	return nil
}

// WithText calls use with the text of an item that must be a string.
func WithText(n yaml.Node, use func(string) error) error {
	if n.Kind != yaml.ScalarNode {
		return errors.New("this item must be a string; put it in single quotes")
	}
	return use(n.Value)
}

func (f *File) addExclude(n yaml.Node) error {
	return WithText(n, func(pattern string) error {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a pattern such as scaffold/**", pattern)
		}
		f.Exclude = append(f.Exclude, pattern)
		return nil
	})
}

// Excludes reports whether a path from the file's folder, or a folder that it lies in, is excluded.
func (f *File) Excludes(path string) bool {
	return slices.ContainsFunc(f.Exclude, func(pattern string) bool { return Matches(pattern, path) })
}

// Matches reports whether a pattern of the settings matches a path from their folder, or a folder that it lies in.
func Matches(pattern, path string) bool {
	pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

func (f *File) addRelease(n yaml.Node) error {
	var r Release
	if err := Decode(n, &r, "a release", "name", "namespace", "environment", "chart", "repo", "version", "values", "set"); err != nil {
		return err
	}
	switch {
	case r.Name == "" || r.Chart == "":
		return errors.New("a release needs a name and a chart")
	case slices.ContainsFunc(f.Releases, func(other Release) bool {
		return other.Name == r.Name && other.Namespace == r.Namespace && other.Environment == r.Environment
	}):
		return fmt.Errorf("the release %s is declared twice; give each its namespace or environment", r.Name)
	}
	f.Releases = append(f.Releases, r)
	return nil
}

func (f *File) addEnvironment(n yaml.Node) error {
	e := Environment{Name: n.Value}
	if n.Kind != yaml.ScalarNode {
		if err := Decode(n, &e, "an environment", "name", "kube-version", "api-versions", "context"); err != nil {
			return err
		}
	}
	if _, err := chartutil.ParseKubeVersion(e.KubeVersion); err != nil && e.KubeVersion != "" {
		return fmt.Errorf("%q is not a version of Kubernetes, such as 1.34", e.KubeVersion)
	}
	switch {
	case e.Name == "":
		return errors.New("an environment needs a name")
	case slices.ContainsFunc(f.Environments, func(other Environment) bool { return other.Name == e.Name }):
		return fmt.Errorf("the environment %s is listed twice", e.Name)
	}
	f.Environments = append(f.Environments, e)
	return nil
}

// Decode reads a map that may have only some fields.
func Decode(n yaml.Node, into any, what string, known ...string) error {
	var fields map[string]yaml.Node
	if n.Decode(&fields) != nil {
		return fmt.Errorf("%s is a map of %s, once each", what, strings.Join(known, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no field %q; it has %s", what, name, strings.Join(known, ", "))
		}
	}
	if n.Decode(into) != nil {
		if !slices.Contains(known, "values") && !slices.Contains(known, "api-versions") {
			return fmt.Errorf("each field of %s is one string", what)
		}
		return fmt.Errorf("a field of %s has the wrong form: values and api-versions are lists, set is a map, and the others are strings", what)
	}
	return nil
}
