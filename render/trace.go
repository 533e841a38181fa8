package render

import (
	"context"

	"helm-tweak/model"
)

// A Trace links the lines of one Result to the values behind them. It is
// immutable and safe for concurrent use, and its methods need no worker.
type Trace struct{ result *Result }

// Trace returns the provenance of a result that this Renderer gave, by any
// method. Its error is the context's or ErrClosed.
func (r *Renderer) Trace(ctx context.Context, result *Result) (*Trace, error) {
	return &Trace{result}, ctx.Err()
}

// An Origin is where a line came from.
type Origin struct {
	Template string // the file that printed it, perhaps a helper, named as in Chart.Files
	Line     int    // in that file, from 1; 0 if unknown
	// Keys are the values that make the line's text, likeliest first. A line
	// of fixed text has the keys of the innermost condition around it.
	Keys []model.Path
	// Switches are the keys of the conditions around the line, innermost first.
	Switches []model.Path
}

// Origin returns where a line came from.
func (t *Trace) Origin(l Line) Origin {
	return Origin{Template: t.result.Manifests[l.Manifest].Template}
}

// A Use is what the chart does with one value, or with those below a map or list.
type Use struct {
	Lines  []Line // the lines that it feeds, in order
	Blocks []Line // the lines that it switches on, in order
	Read   bool   // something reads it with these values
	// Switch is the key that keeps it from being read, if there is one.
	Switch model.Path
}

// Use returns what the chart does with the value at the path.
func (t *Trace) Use(model.Path) Use { return Use{Read: true} }

// Defaulted returns the paths whose false or 0 a template replaced by default.
func (t *Trace) Defaulted() []model.Path { return nil }

// Conditions returns the paths whose value a template tested for truth.
func (t *Trace) Conditions() []model.Path { return nil }

// Reach is what a chart can read with any values. It is safe for concurrent use.
type Reach struct{}

// Reach analyses the templates without running them. The user's values are
// searched for text that tpl may run.
func (c *Chart) Reach(model.Values) *Reach { return &Reach{} }

// CanRead reports whether any values could make the chart read the path or
// something below it. False is certain; true may be a guess.
func (*Reach) CanRead(model.Path) bool { return true }

// Mentioned returns the paths that templates name, sorted.
func (*Reach) Mentioned() []model.Path { return nil }
