package render

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/helmlog"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/schema"
	"helm-tweak/render/internal/usage"
)

const (
	metadataName   = "Chart.yaml"
	standInVersion = "0.0.0"
)

// A ChartError is a fault in a chart's own files, as opposed to a chart that
// cannot be found or read.
type ChartError struct {
	File    string // the chart's path joined with the file's name
	Line    int    // from 1; 0 if unknown
	Message string
	Syntax  bool     // the file is a values.yaml that Helm cannot parse
	Missing []string // dependencies that are declared but not in charts/
}

func (e *ChartError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
	}
	return e.File + ": " + e.Message
}

// A Placeholder is a deploy-time token that stands for the version in Chart.yaml.
type Placeholder struct {
	Token string
	File  string
	Line  int
	// Text is that line.
	Text string
}

// LoadOptions adjusts how a chart is loaded.
type LoadOptions struct {
	// IsPlaceholder is asked about a version in Chart.yaml that Helm refuses.
	// If it returns true, the chart is loaded as version 0.0.0.
	IsPlaceholder func(version string) bool
	// Helm is the version that loads, merges and renders the chart.
	Helm model.Helm
	// Fetch, if set, returns the archive of a dependency that charts/ lacks.
	// One at a file:// address is read from its folder in any case.
	Fetch func(Dependency) (archive string, err error)
	// IsLeftover, if set, is asked about each archive in charts/ that the chart
	// does not ask for in that version. If it returns true, the archive is left out.
	IsLeftover func(archive string) bool
	// Folder, if set, returns a copy to read in place of a file:// dependency's folder.
	Folder func(folder string) (string, error)
	// From, if set, is a copy to read in place of the path.
	From string
	// Within, if set, is the checkout that the chart's symbolic links must stay in.
	Within string

	isFolder bool
}

// Load reads a chart from a folder or an archive. A fault in the chart's own
// files is a *ChartError.
func (o LoadOptions) Load(path string) (*Chart, error) {
	from := cmp.Or(o.From, path)
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no chart at %s: give a chart's folder or .tgz archive", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the chart: %w", err)
	}
	if err := checkLinks(o.Within, path, from); err != nil {
		return nil, err
	}
	if o.isFolder = info.IsDir(); o.isFolder {
		// Checked first because Helm reads the whole folder before it looks.
		if _, err := os.Stat(filepath.Join(from, metadataName)); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is not a chart: it has no Chart.yaml; give the folder that holds one", path)
		}
	}
	defer helmlog.Silence()()
	c, err := helm.For(o.Helm).Load(from)
	return o.finish(path, c, err)
}

// LoadFiles loads a chart from memory. The files' names are relative to the
// chart's folder, and path is only used in messages.
func LoadFiles(path string, files []File) (*Chart, error) {
	raw := make([]*chart.File, len(files))
	for i, f := range files {
		raw[i] = &chart.File{Name: f.Name, Data: f.Data}
	}
	return LoadOptions{}.loadRaw(path, raw)
}

func (o LoadOptions) loadRaw(path string, raw []*chart.File) (*Chart, error) {
	defer helmlog.Silence()()
	c, err := helm.For(o.Helm).LoadFiles(raw)
	return o.finish(path, c, err)
}

func (c *Chart) reloadWithOtherHelm() (*Chart, error) {
	other, err := LoadOptions{Helm: c.version.Other()}.loadRaw(c.path, c.helm.Raw)
	if err != nil {
		return nil, err
	}
	other.placeholder = c.placeholder // the files hold its stand-in
	other.withOtherHelm = func() (*Chart, error) { return c, nil }
	return other, nil
}

// finish takes what Helm's loader returned, which holds the raw files even
// after a fault in one of them.
func (o LoadOptions) finish(path string, c *chart.Chart, err error) (*Chart, error) {
	if err != nil && (c == nil || len(c.Raw) == 0) {
		return nil, fmt.Errorf("cannot read the chart %s: %w", path, err)
	}
	s := &source{path: path, version: o.Helm}
	if err != nil {
		version, line := metadataField(c, "version")
		if o.IsPlaceholder != nil && version != "" && o.IsPlaceholder(version) {
			s.placeholder = Placeholder{Token: version, File: filepath.Join(path, metadataName), Line: line}
			for _, f := range c.Raw {
				if f.Name == metadataName {
					s.placeholder.Text = strings.TrimSpace(string(fieldPattern("version").Find(f.Data)))
				}
			}
			c, err = s.sdk().LoadFiles(withStandIn(c.Raw))
		}
	}
	if err != nil {
		return nil, loadError(path, c, err)
	}
	if o.isFolder {
		c, err = o.withDependencies(path, c, 0)
	}
	if err != nil {
		return nil, err
	}
	if err := checkInstallable(path, c); err != nil {
		return nil, err
	}
	sortDependencies(c)
	s.schemas = sync.OnceValue(func() *schema.Index { return schema.NewIndex(schema.FilesIn(merge.Members(c), s.path)) })
	s.schemaParts = sync.OnceValue(func() map[string][]byte { return schema.FilesIn(merge.Members(c), s.path).Ignored() })
	s.templates = untilCollected(func() *usage.Templates { return usage.Parse(merge.Members(c)) })
	s.askedAPIs = sync.OnceValue(func() []string { return findAskedAPIs(merge.Members(c)) })
	s.staleness = sync.OnceValue(func() []*ChartError { return findStaleness(path, c) })
	return newChart(s, c), nil
}

// fieldPattern finds a top-level field by text, since a token such as
// {{VERSION}} or @version@ keeps the file from parsing.
func fieldPattern(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + `:[ \t]*(.*?)(?:[ \t]+#.*|[ \t\r]*)$`)
}

func metadataField(c *chart.Chart, name string) (value string, line int) {
	for _, f := range c.Raw {
		if f.Name != metadataName {
			continue
		}
		text := string(f.Data)
		if at := fieldPattern(name).FindStringSubmatchIndex(text); at != nil {
			return strings.Trim(text[at[2]:at[3]], `"'`), 1 + strings.Count(text[:at[0]], "\n")
		}
	}
	return "", 0
}

func withStandIn(raw []*chart.File) []*chart.File {
	files := slices.Clone(raw)
	for i, f := range raw {
		if f.Name == metadataName {
			files[i] = &chart.File{Name: f.Name, Data: fieldPattern("version").ReplaceAll(f.Data, []byte("version: "+standInVersion))}
		}
	}
	return files
}

var (
	inSubchart = regexp.MustCompile(`^error unpacking subchart (\S+) in [^:]*: `)
	inFile     = regexp.MustCompile(`^cannot load (\S+): `)
	yamlLine   = regexp.MustCompile(`^line (\d+): `)
	badField   = regexp.MustCompile(`^chart\.metadata\.(\w+)`)
)

// loadError recovers the place of a fault from the text of Helm's error.
func loadError(path string, c *chart.Chart, err error) *ChartError {
	text, folder := err.Error(), path
	for m := inSubchart.FindStringSubmatch(text); m != nil; m = inSubchart.FindStringSubmatch(text) {
		text, folder = text[len(m[0]):], filepath.Join(folder, "charts", m[1])
	}
	if m := inFile.FindStringSubmatch(text); m != nil {
		if m[1] == valuesName {
			return valuesError(folder, m[1], errors.New(text[len(m[0]):]))
		}
		return yamlError(folder, m[1], text[len(m[0]):])
	}
	e := &ChartError{File: filepath.Join(folder, metadataName), Message: strings.TrimPrefix(text, "validation: ")}
	if m := badField.FindStringSubmatch(e.Message); m != nil {
		e.Message = strings.TrimPrefix(e.Message, "chart.metadata.")
		if folder == path {
			_, e.Line = metadataField(c, m[1])
		}
		if m[1] == "version" {
			e.Message += "; Helm needs a version such as 1.2.3"
		}
	}
	return e
}

func yamlError(folder, name, text string) *ChartError {
	for _, noise := range []string{"cannot unmarshal yaml document: ", "error reading yaml document: ", "error converting YAML to JSON: ", "error unmarshaling JSON: ", "while decoding JSON: ", "yaml: ", "json: "} {
		text = strings.TrimPrefix(text, noise)
	}
	e := &ChartError{File: filepath.Join(folder, name), Message: text}
	if m := yamlLine.FindStringSubmatch(text); m != nil {
		e.Line, _ = strconv.Atoi(m[1])
		e.Message = text[len(m[0]):]
	}
	return e
}

func valuesError(folder, name string, err error) *ChartError {
	e := yamlError(folder, name, err.Error())
	e.Syntax = true
	if strings.HasPrefix(e.Message, "cannot unmarshal ") {
		e.Line, e.Message = 1, "the top level must be a map of keys to values"
	}
	e.Message = helm.Reword(e.Message)
	return e
}

// checkInstallable refuses what the helm command refuses before it renders.
func checkInstallable(path string, c *chart.Chart) error {
	e := &ChartError{File: filepath.Join(path, metadataName)}
	if merge.IsLibrary(c) {
		_, e.Line = metadataField(c, "type")
		e.Message = "a library chart cannot be rendered; open a chart that depends on it"
		return e
	}
	for _, wanted := range c.Metadata.Dependencies {
		found := slices.ContainsFunc(c.Dependencies(), func(d *chart.Chart) bool { return d.Name() == wanted.Name })
		if !found && !slices.Contains(e.Missing, wanted.Name) {
			e.Missing = append(e.Missing, wanted.Name)
		}
	}
	if len(e.Missing) == 0 {
		return nil
	}
	_, e.Line = metadataField(c, "dependencies")
	e.Message = fmt.Sprintf("missing dependency in charts/: %s; pass --dependency-update or run helm dependency build", strings.Join(e.Missing, ", "))
	return e
}

// sortDependencies fixes an order that Helm's loader leaves to chance.
func sortDependencies(c *chart.Chart) {
	slices.SortFunc(c.Dependencies(), func(a, b *chart.Chart) int {
		return strings.Compare(a.Name()+" "+a.Metadata.Version, b.Name()+" "+b.Metadata.Version)
	})
	for _, d := range c.Dependencies() {
		sortDependencies(d)
	}
}
