package release

import (
	"fmt"
	"slices"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// A Skip is something that declares releases, or may, and cannot be evaluated.
type Skip struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	// Broken says that its own tool would fail too.
	Broken bool `json:"-"`
	// Cause is the line that breaks it, if that is known and another.
	Cause Place `json:"-"`

	// inputs and digest are nil in the skips that a Catalog gives out, so that they compare by what they say.
	inputs  *func(*FileSet)
	digest  *func(tree.ReadFunc) string
	mayPass bool
}

func (s Skip) Error() string { return fmt.Sprintf("%s:%d: %s", s.File, s.Line, s.Reason) }

// SkipAt returns a skip at the place where a node is written.
func SkipAt(at manifest.Node, format string, args ...any) Skip {
	return Skip{File: at.File(), Line: at.Line(), Reason: fmt.Sprintf(format, args...)}
}

// AsBroken returns the skip of something that its own tool would fail on too.
func AsBroken(s Skip) Skip {
	s.Broken = true
	return s
}

// Reading returns the skip with a way to find more files that it names.
func (s Skip) Reading(add func(*FileSet)) Skip {
	before := s.inputs
	s.inputs = new(func(set *FileSet) {
		if before != nil {
			(*before)(set)
		}
		add(set)
	})
	return s
}

// Digested returns the skip with a way to tell whether a change to some files concerns it: then the digest changes too.
func (s Skip) Digested(digest func(tree.ReadFunc) string) Skip {
	s.digest = &digest
	return s
}

// MayChange reports whether what a skip declares may differ between two versions of the files that it reads.
func (c *Catalog) MayChange(skip Skip, before, after tree.ReadFunc) bool {
	return len(c.digests[skip]) == 0 || slices.ContainsFunc(c.digests[skip], func(digest func(tree.ReadFunc) string) bool {
		return digest(before) != digest(after)
	})
}

// About is reading for what an object names.
func (s Skip) About(object manifest.Node) Skip {
	return s.Reading(func(set *FileSet) { set.AddNamedBy(object) })
}

// AsTemporary returns the skip of a failure that need not happen again with the same files.
func (s Skip) AsTemporary() Skip {
	s.mayPass = true
	return s
}

// A Result is what some files declare.
type Result struct {
	Releases []*Release
	Skips    []Skip
}

// Only returns the evaluation that has one release.
func Only(r *Release) *Result { return &Result{Releases: []*Release{r}} }

// Add adds another's releases and skips.
func (e *Result) Add(other *Result) {
	e.Releases, e.Skips = append(e.Releases, other.Releases...), append(e.Skips, other.Skips...)
}

// Failure returns the first reason why a release may be missing that is a fault of the files.
func (e *Result) Failure() error {
	for _, skip := range e.Skips {
		if skip.Broken {
			return skip
		}
	}
	return nil
}

func (e *Result) mayPass() bool {
	return slices.ContainsFunc(e.Skips, func(s Skip) bool { return s.mayPass })
}
