package render

import (
	"context"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/protocol"
)

const fallbackNote = "The fast preview disagreed with Helm on this chart, so Helm's engine now renders each edit, without provenance"

// Confirm checks the tracer against Helm's engine, generated values aside, and
// returns the result to show. If they agree, that is Render's. If not, it is
// Helm's, with a note, and so is every later Render of this chart.
//
// It is meant for idle time. Helm's engine runs in a session of its own, and a
// Preview called meanwhile does not wait. Errors are as for Render.
func (r *Renderer) Confirm(ctx context.Context, user model.Values) (*Result, error) {
	result, err := r.confirm(ctx, user)
	return r.post.finish(ctx, result, err)
}

func (r *Renderer) confirm(ctx context.Context, user model.Values) (*Result, error) {
	in := r.input(user)
	r.mu.Lock()
	fast := r.last
	r.mu.Unlock()
	trusted := r.trusts(in.chart)
	if !trusted || fast == nil || fast.input.chart != in.chart || fast.input.options != in.options || !merge.Equal(fast.input.user, user) {
		var err error
		fast, err = r.render(ctx, in, asked)
		if err != nil {
			return nil, err
		}
	}
	if !trusted || fast.failure(FailureLimit) != nil {
		return fast, nil
	}
	// The schema is checked by the same code either way.
	lean := *in.options
	lean.SkipSchemaValidation = true
	exact, err := r.second.render(ctx, input{chart: in.chart, options: &lean, user: user}, protocol.Verdict, asked)
	if err != nil {
		return nil, err
	}
	if exact.failure(FailureLimit) != nil || difference(fast, exact) == "" {
		return fast, nil
	}
	r.mu.Lock()
	r.distrusted[in.chart.source] = true
	r.mu.Unlock()
	exact, err = r.second.render(ctx, in, protocol.Verdict, asked)
	if err == nil {
		exact.Notes = append(exact.Notes, fallbackNote)
	}
	return exact, err
}

func (r *Result) failure(kind FailureKind) *Failure {
	for _, f := range r.Failures() {
		if f.Kind == kind {
			return f
		}
	}
	return nil
}

// difference says where the tracer's result departs from Helm's, or "" if it
// does not.
func difference(fast, exact *Result) string {
	for _, kind := range []FailureKind{FailureMerge, FailureTemplate, FailureYAML} {
		switch a, b := fast.failure(kind), exact.failure(kind); {
		case a != nil && b != nil:
			return ""
		case a != nil:
			return "only the tracer fails: " + a.Error()
		case b != nil:
			return "only Helm fails: " + b.Error()
		}
	}
	if len(fast.all) != len(exact.all) {
		return "the number of documents differs"
	}
	for i, a := range fast.all {
		b := exact.all[i]
		if a.Template != b.Template {
			return "the order differs at " + a.Template
		}
		if a.Text != b.Text && !slices.Contains(fast.unordered, a.Template) && !sameButGenerated(a, b.Text) {
			return "the text differs in " + a.Template
		}
	}
	return ""
}

// sameButGenerated reports whether the text has the manifest's fixed lines, in
// order, with other lines only where it has generated ones. Their number may
// differ, since a certificate's length varies.
func sameButGenerated(m *Manifest, text string) bool {
	stretches := []string{"\n"}
	for i, line := range strings.Split(m.Text, "\n") {
		if last := len(stretches) - 1; !m.Generated(i + 1) {
			stretches[last] += line + "\n"
		} else if !m.Generated(i) {
			stretches = append(stretches, "\n")
		}
	}
	rest, last := "\n"+text+"\n", len(stretches)-1
	if last == 0 || !strings.HasPrefix(rest, stretches[0]) {
		return rest == stretches[0]
	}
	for _, stretch := range stretches[:last] {
		at := strings.Index(rest, stretch)
		if at < 0 {
			return false
		}
		rest = rest[at+len(stretch)-1:]
	}
	return strings.HasSuffix(rest, stretches[last])
}
