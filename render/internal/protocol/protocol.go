// Package protocol is what a renderer and its worker say to each other. Each
// side remembers what the other has, so a message holds only what changed.
package protocol

import (
	"time"

	"helm-tweak/model"
	"helm-tweak/model/helm"
)

// A Mode is the kind of answer that a request wants.
type Mode uint8

// The modes.
const (
	Fast    Mode = iota // render with the tracer
	Exact               // render with Helm's engine; let the tracer explain a failure
	Verdict             // render with Helm's engine alone
	Traced              // as Fast, with provenance
	Lenient             // as Traced, going on past the actions that fail
	// End has no answer. It says that a session can be forgotten.
	End
	// Abandon has no answer of its own. It asks the tracer to stop short in the
	// request before it, which nobody waits for any more.
	Abandon
)

// Traces reports whether the answer has provenance.
func (m Mode) Traces() bool { return m == Traced || m == Lenient }

// A Request asks for one render.
type Request struct {
	Session  uint64 // a worker keeps each one's chart and values apart
	Mode     Mode
	Chart    *PackedChart // if the worker does not have it
	Helm     helm.Version // that loaded the chart
	Defaults Patch        // to the top chart's values
	User     Patch
	Options  Options
	Only     string // for Lenient, how the names of the templates to run begin
	Limits   Limits
	Known    []uint64 // the runs whose traces the renderer holds
	// SchemaParts come with Chart: the files that its schemas refer to and it lacks.
	SchemaParts map[string][]byte
	// Facts replace those that the worker has, if NewFacts is set. They may be nil.
	Facts    *Facts
	NewFacts bool
	// LongLived says that the parent is long-lived, and the worker with it.
	LongLived bool
}

// Options are those of package render that the worker applies.
type Options struct {
	ReleaseName, Namespace, KubeVersion                   string
	APIVersions                                           []string
	IncludeCRDs, SkipSchemaValidation, SkipTests, NoHooks bool
	// ServedAPIs adds those of the Kubernetes version, and NoHelmAPIs leaves out those that helm template assumes.
	ServedAPIs, NoHelmAPIs bool
}

// Limits bound one request.
type Limits struct {
	Time   time.Duration
	Memory int64
}

// A Response is one render.
type Response struct {
	Order     []uint64   // the documents' IDs, as helm template prints them
	New       []Document // those not sent before
	Dropped   []uint64   // those that will not be named again
	Failures  []Failure  // in the order in which Helm would meet them
	Notes     []string
	NotesText string // the output of NOTES.txt
	Skipped   []Skipped
	// Unordered lists the templates whose output follows Go's order of maps.
	Unordered []string

	// Missed are the lookups that the facts do not answer.
	Missed []helm.Query
	// Abandoned says that the tracer stopped short, so that only Dropped counts.
	Abandoned bool

	// For Traced:
	Places   []Place  // parallel to Order
	Runs     []uint64 // every run of the render
	NotesRun uint64   // the one that printed NotesText
	Traces   []Trace  // of the runs that were not Known
	Disabled []string // the folders of the subcharts that are switched off
}

// Skipped is what validation left out of one schema.
type Skipped struct {
	File      string
	Addresses []string
	Whole     bool
	Doubts    []Violation
}

// A Document is one manifest.
type Document struct {
	ID                                          uint64
	Template, APIVersion, Kind, Name, Namespace string
	Hook, CRD, Broken                           bool
	Text, Tail                                  string
	Generated                                   []int // lines, from 1
}

// A Place is where a document begins in a run's output.
type Place struct {
	Run  uint64 // zero for a file from crds/
	Line int    // from 0
}

// The kinds of failure, which package render exports.
const (
	ChartFailure    = "chart"
	OptionsFailure  = "options"
	MergeFailure    = "merge"
	SchemaFailure   = "schema"
	TemplateFailure = "template"
	YAMLFailure     = "yaml"
	LimitFailure    = "limit"
)

// A Failure is one reason for Helm to refuse a release.
type Failure struct {
	Kind, Message, Detail, Template string
	Running                         string
	Line                            int
	Keys                            []Path
	Violations                      []Violation
	Document                        uint64
	DocumentLine                    int
	Lookup                          bool
}

// A Violation is one value that a schema refuses.
type Violation struct {
	Key     Path
	Message string
}

// A Trace is the provenance of one run. Keys are given as indexes in Keys.
type Trace struct {
	Run       uint64
	Template  string
	Keys      []Path
	Files     []string
	Lines     []Line
	Guards    []Guard
	Reads     []Source
	Skips     []Skip
	Defaulted []int32
	Tested    []int32
}

// A Source is a key and its provenance.Rank.
type Source struct {
	Key  int32
	Rank uint8
}

// A Line is the origin of one line of output.
type Line struct {
	File, Line int32
	Sources    []Source
	Guards     []int32 // the innermost of each chain
}

// A Guard is a condition around some lines. Its parent comes before it.
type Guard struct {
	Keys   []int32
	Parent int32 // -1 for none
}

// A Skip is a branch that was not taken, and the keys of its condition.
type Skip struct {
	File   string
	Offset int
	Keys   []int32
}

// A Path is a model.Path that gob can carry.
type Path []Step

// A Step is a model.Step that gob can carry.
type Step struct {
	Key  string
	Item int // one more than the index
}

// PathOf converts a path for sending.
func PathOf(p model.Path) Path {
	steps := make(Path, len(p))
	for i, s := range p {
		steps[i] = Step{s.Key(), s.Index() + 1}
	}
	return steps
}

// Model converts a path that was received.
func (p Path) Model() model.Path {
	steps := make(model.Path, len(p))
	for i, s := range p {
		steps[i] = model.Key(s.Key)
		if s.Item > 0 {
			steps[i] = model.Index(s.Item - 1)
		}
	}
	return steps
}
