package render

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/manifest"
	"helm-tweak/render/internal/protocol"
)

// A Result is one render. It is immutable and safe for concurrent use.
type Result struct {
	// Manifests are in the order of helm template. After a failure they hold
	// every document that did render.
	Manifests []*Manifest
	// Failure is Helm's reason to refuse the release, or nil.
	Failure *Failure
	// Others are faults that Helm would report only once Failure is fixed,
	// such as a template's failure behind a schema's.
	Others []*Failure
	// Notes are remarks such as Helm's warnings. They never quote a value.
	Notes []string
	// NotesText is what the chart's NOTES.txt prints after an install.
	NotesText string
	// Skipped lists the schemas that were not applied in full.
	Skipped []SkippedSchema
	// Missed are the lookups that Options.Facts do not answer, and that found nothing.
	Missed []helm.Query

	input     input
	all       []*Manifest // before --show-only
	original  *Result     // before post-rendering
	session   uint64      // of the worker, which holds generated values still
	unordered []string    // templates whose output follows Go's order of maps

	layout sync.Once
	lead   string // the blank line that Helm prints when there are only hooks
	starts []int
}

// Failures returns Failure and the Others, or nil.
func (r *Result) Failures() []*Failure {
	if r.Failure == nil {
		return nil
	}
	return append([]*Failure{r.Failure}, r.Others...)
}

// A SkippedSchema is a values.schema.json with a $ref that leads out of the
// chart. Helm would fetch that; here it accepts any value.
type SkippedSchema struct {
	File      string // named as in Chart.Files
	Addresses []string
	// Whole is set if the rest of the schema could not be applied either.
	Whole bool
	// Doubts are what the schema refuses if a subchart's files stand in for those
	// addresses that lead through its name. They may be of another version.
	Doubts []Violation
}

// A Manifest is one YAML document. One that did not change between two renders
// of a Renderer is the same pointer.
type Manifest struct {
	Template   string // as in "# Source:"
	APIVersion string
	Kind       string
	Name       string
	Namespace  string
	Hook       bool
	CRD        bool   // a file from crds/, which may hold several documents
	Broken     bool   // Helm cannot parse it; Kind and Name may be empty
	Text       string // without the "---" and "# Source:" lines or a final newline

	tail      string // blank space that Helm prints after Text
	bare      bool   // printed without "# Source:"
	generated []int  // sorted

	// After post-rendering:
	head       *string // what stands above Text, if not the usual lines
	original   *Manifest
	alignment  func() manifest.Alignment
	tree       map[string]any
	keepsTypes bool // it is known that no scalar was retyped
	lines      int  // of Text, where they were counted on arrival
}

// Generated reports whether a line of Text, counted from 1, holds a random
// string, a certificate or a time, and so differs in each run of Helm.
func (m *Manifest) Generated(line int) bool {
	_, found := slices.BinarySearch(m.generated, line)
	return found
}

// Sent returns the manifest as Helm sends it. The line break that follows all
// but a hook becomes part of a block of text at its end.
func (m *Manifest) Sent() string {
	if m.Hook {
		return m.Text
	}
	return m.Text + m.tail + "\n"
}

// HasGenerated reports whether any line is Generated.
func (m *Manifest) HasGenerated() bool { return len(m.generated) > 0 }

// SharesGenerated reports whether two results drew on the same random strings,
// certificates and times, as those of one Renderer do while its worker lives.
func (r *Result) SharesGenerated(other *Result) bool {
	return r.session != 0 && r.session == other.session
}

// BeforePostRender returns the result as Helm rendered it.
func (r *Result) BeforePostRender() *Result { return cmp.Or(r.original, r) }

func (m *Manifest) lineCount() int {
	if m.lines > 0 {
		return m.lines
	}
	return 1 + strings.Count(m.Text, "\n")
}

func (m *Manifest) header() string {
	if m.head != nil {
		return *m.head
	}
	if m.bare {
		return "---\n"
	}
	return "---\n# Source: " + m.Template + "\n"
}

// Text returns the manifests as helm template prints them.
func (r *Result) Text() string {
	size := len(r.lead)
	for _, m := range r.Manifests {
		size += len(m.Template) + len(m.Text) + len(m.tail) + len("---\n# Source: \n\n")
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteString(r.lead)
	for _, m := range r.Manifests {
		b.WriteString(m.header())
		b.WriteString(m.Text)
		b.WriteString(m.tail)
		b.WriteByte('\n')
	}
	return b.String()
}

func (r *Result) lineStarts() []int {
	r.layout.Do(func() {
		line := 1 + len(r.lead)
		for _, m := range r.Manifests {
			line += strings.Count(m.header(), "\n")
			r.starts = append(r.starts, line)
			line += m.lineCount() + strings.Count(m.tail, "\n")
		}
	})
	return r.starts
}

// Start returns the line of Text, counted from 1, on which Manifests[i].Text
// begins. Its "---" and "# Source:" lines stand just above.
func (r *Result) Start(i int) int { return r.lineStarts()[i] }

// A Line is one line of one manifest.
type Line struct {
	Manifest int // index in Result.Manifests
	Line     int // in the manifest's Text, from 1
}

// Number returns where the line stands in Text, counted from 1.
func (r *Result) Number(l Line) int { return r.Start(l.Manifest) + l.Line - 1 }

// At finds a line of Text, counted from 1. A manifest's "# Source:" and "---"
// lines are its lines 0 and -1. It reports false outside the text, and on the
// blank lines between two manifests.
func (r *Result) At(number int) (Line, bool) {
	starts := r.lineStarts()
	i := sort.Search(len(starts), func(i int) bool { return starts[i]+r.Manifests[i].lineCount() > number })
	if i == len(starts) || number <= len(r.lead) || number < starts[i]-strings.Count(r.Manifests[i].header(), "\n") {
		return Line{}, false
	}
	return Line{i, number - starts[i] + 1}, true
}

// A FailureKind names the stage at which a render failed.
type FailureKind string

// The kinds of failure.
const (
	FailureChart    FailureKind = protocol.ChartFailure    // kubeVersion in Chart.yaml, a broken schema file
	FailureOptions  FailureKind = protocol.OptionsFailure  // the release's name, --show-only
	FailureMerge    FailureKind = protocol.MergeFailure    // values that cannot be laid over the defaults
	FailureSchema   FailureKind = protocol.SchemaFailure   // values.schema.json refuses the values
	FailureTemplate FailureKind = protocol.TemplateFailure // a template does not parse or run
	FailureYAML     FailureKind = protocol.YAMLFailure     // a template's output is not YAML
	FailureLimit    FailureKind = protocol.LimitFailure    // time, memory or recursion, or a worker that died

	FailurePostRender FailureKind = "post-render" // --post-renderer or Flux's Kustomize step
)

// A Failure is why a release does not render.
type Failure struct {
	Kind     FailureKind
	Message  string // one short cause
	Detail   string // Helm's own words, a few lines at most
	Template string // the file at fault, named as in Chart.Files
	Line     int    // in that file, from 1; 0 if unknown
	// Running is the template that was being rendered, which may have included that file.
	Running string
	// Keys are the likeliest values behind the failure, likeliest first.
	Keys       []model.Path
	Violations []Violation // for FailureSchema
	// Manifest is the broken document of a FailureYAML, and ManifestLine the
	// line of its Text at which the parser stopped.
	Manifest     *Manifest
	ManifestLine int
	// Lookup says that it follows from what lookup does not find without a cluster.
	Lookup bool
}

// A Violation is one value that a schema refuses.
type Violation struct {
	Key     model.Path // for a missing or forbidden property, the property itself
	Message string
}

// Error returns the place and the cause on one line.
func (f *Failure) Error() string {
	switch {
	case f.Template == "":
		return f.Message
	case f.Line == 0:
		return f.Template + ": " + f.Message
	}
	return fmt.Sprintf("%s:%d: %s", f.Template, f.Line, f.Message)
}

// Namespace returns the release's namespace, where an object that names none goes.
func (r *Result) Namespace() string { return r.input.options.Namespace }
