// Package finding holds what a check reports, and the list in which one check collects it.
package finding

import (
	"helm-tweak/model"
	"helm-tweak/render"
)

// Severity says how sure and how grave a finding is.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // Helm or the API server refuses it
	Warning Severity = "warning" // both accept it, and it is almost surely not meant
	Info    Severity = "info"    // worth showing; never affects the exit status
)

// Above reports whether s is graver than other.
func (s Severity) Above(other Severity) bool {
	return s != other && (s == Error || s == Warning && other != Error || other == "")
}

// A Finding is one mistake, however many objects it reaches. Secret values are
// already masked in its texts.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Key is the value at fault. It is empty if the fault lies in a template.
	Key model.Path `json:"key,omitempty"`
	// File is the values file that sets Key or, without a key, the chart's
	// file at fault. It is empty for a key that a flag sets.
	File    string   `json:"file,omitempty"`
	Line    int      `json:"line,omitempty"`
	Column  int      `json:"column,omitempty"`
	Targets []Target `json:"targets,omitempty"`
	Fixes   []Fix    `json:"fixes,omitempty"`
	// Release names the release, where it comes from a GitOps manifest.
	Release string `json:"release,omitempty"`
	// Releases holds the ids of all the releases that it is in.
	Releases []string `json:"releases,omitempty"`
	// Untraced says that it has no Key only because the check had spent its renders.
	Untraced bool `json:"untraced,omitempty"`
	// Source is the text of that line, or the flag that sets Key.
	Source string `json:"-"`
	// Unchecked marks one that tells of something which could not be checked.
	Unchecked bool `json:"-"`

	// These are set when a policy is applied.

	// ID tells it from the other findings of its file and release, nearly always. It holds no value,
	// and stays the same when lines move.
	ID string `json:"-"`
	// Home is where its release is declared, and Own says that File is one of that release's values files or manifests.
	Home Place `json:"-"`
	Own  bool  `json:"-"`
	// Usual is its severity without the settings.
	Usual Severity `json:"-"`
}

// A Place is a line of a file, or with line 0 the whole file.
type Place struct {
	File string
	Line int
}

// A Target is a place in the rendered output that a finding reaches.
type Target struct {
	Kind     string `json:"kind,omitempty"`
	Name     string `json:"name,omitempty"`
	Field    string `json:"field,omitempty"`
	Template string `json:"template,omitempty"`
	// Manifest is one of the checked result's manifests, and Line the line of
	// its Text. Manifest is nil if a failed render keeps the object from showing.
	Manifest *render.Manifest `json:"-"`
	Line     int              `json:"-"`
}

// A Fix removes its finding. Its edits address the effective values, and are
// applied in order as one step.
type Fix struct {
	Title string       `json:"title"`
	Edits []model.Edit `json:"-"`
	// Sure marks a fix that is the only reading of the mistake.
	Sure bool `json:"-"`
	// In, if set, is the manifest that the edits address instead.
	In *model.Document `json:"-"`
}

// Apply returns the stack with the fix written to its files. A check proves
// its fixes with this, so whoever applies one must use it too.
func (f Fix) Apply(stack model.Stack) (model.Stack, error) {
	if f.In == nil {
		return stack.ApplyFix(f.Edits...)
	}
	document, err := f.In.Apply(f.Edits...)
	if err != nil {
		return stack, err
	}
	return stack.Write(document)
}

// Worst returns the gravest severity among the findings, or "" for none.
func Worst(findings []Finding) (worst Severity) {
	for _, f := range findings {
		if f.Severity.Above(worst) {
			worst = f.Severity
		}
	}
	return worst
}

// Compare orders findings by severity, gravest first.
func Compare(a, b Finding) int {
	switch {
	case a.Severity.Above(b.Severity):
		return -1
	case b.Severity.Above(a.Severity):
		return 1
	}
	return 0
}
